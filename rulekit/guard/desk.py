"""What every front of the guard shares: its episodes, its worker, and what a fault leads to."""

import asyncio
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any, TypeVar

from rulekit.beliefs.belief import Update
from rulekit.beliefs.events import Answered
from rulekit.errors import InputError, RulekitError
from rulekit.exchange.calls.call import Call, Reply
from rulekit.exchange.calls.conversation import Pending
from rulekit.exchange.calls.fields import of_arguments
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.outcomes import error_in
from rulekit.exchange.calls.values import cleaned
from rulekit.guard.checks import Check
from rulekit.guard.episodes import LiveEpisode, OpenCall
from rulekit.guard.pleas import Plea
from rulekit.guard.policies import flaws
from rulekit.guard.reasons import Case
from rulekit.guard.referee import Referee
from rulekit.guard.replies import plain
from rulekit.guard.worker import Worker
from rulekit.language.facts import Fact, excerpt
from rulekit.language.program import Program
from rulekit.loop.risk.approval import Approver

T = TypeVar("T")
Deciding = Callable[[Answered | None, Referee], T | Plea[T]]
"""A job for the worker. If it returns a plea, it is done again with the answer."""

REMEMBERED_EPISODES = 1000
_VETTED_TOOLS = 1000  # a model may make up any number of names

logger = logging.getLogger("rulekit")


class Desk:
    """Any thread may call these methods, but `ask`, which is for the worker's jobs."""

    def __init__(
        self,
        worker: Worker[Referee],
        mapping: Mapping,
        today: Callable[[], date],
        approver: Approver,
        *,
        fails_closed: bool,
    ) -> None:
        self.worker, self._approver = worker, approver
        self._mapping, self._today, self._fails_closed = mapping, today, fails_closed
        self._owner = object()
        self._shared = self.episode(None, None)
        self._named: OrderedDict[str, LiveEpisode] = OrderedDict()
        self._lock = threading.Lock()
        self._flaws: set[str] = set()
        self._vetted: dict[str, Program] = {}

    @property
    def current(self) -> LiveEpisode:
        """The episode that the caller has entered, or else the one that all other calls share."""
        return LiveEpisode.current(self._owner) or self._shared

    def episode(self, name: str | int | None, group: str | int | None) -> LiveEpisode:
        episode = LiveEpisode(self._owner, self._mapping, name, group)
        if name is None:
            return episode
        with self._lock:
            episode = self._named.setdefault(str(name), episode)
            self._named.move_to_end(str(name))
            if len(self._named) > REMEMBERED_EPISODES:
                self._named.popitem(last=False)
        if group is not None and str(group) != str(episode.group):
            raise InputError(f"episode {excerpt(str(name))} has begun, so its group cannot change")
        return episode

    def ask(self, episode: LiveEpisode, call: Call) -> Pending:
        return episode.conversation.ask(call, f"{self._today():%Y-%m-%d}")

    def checking(self, tool: str, arguments: Any, defaults: Any, warn: bool) -> Deciding[Check]:
        if not (isinstance(tool, str) and tool):
            raise InputError(f"a tool is named by a string, not {excerpt(repr(tool))}")
        call = Call(tool, plain(arguments))
        return partial(self._check, self.current, call, plain(defaults), warn)

    def decide(self, job: Deciding[T]) -> T:
        """Have the worker do a job. Any question is put in this thread, with no lock held."""
        first = self.worker.run(partial(job, None))
        return self._settle(job, first) if isinstance(first, Plea) else first

    async def adecide(self, job: Deciding[T]) -> T:
        first = await asyncio.wrap_future(self.worker.submit(partial(job, None)))
        if isinstance(first, Plea):
            return await asyncio.to_thread(self._settle, job, first)
        return first

    def vet(self, tool: str, parameters: Collection[str] | None) -> None:
        """Warn, once, of each policy that cannot work on a tool."""
        self.worker.submit(partial(self._vet, tool, parameters))

    def check_case(self, episode: LiveEpisode, case: Case) -> Check:
        try:
            return self.decide(lambda answer, referee: referee.check(episode, case, True, answer))
        except Exception as fault:
            return self.after_fault(case.subject, fault)

    def recording(
        self, subject: str, job: Callable[[Referee], list[Update]]
    ) -> Future[list[Update]]:
        """Nobody need wait for it, so a failure is logged."""

        def report(done: Future[list[Update]]) -> None:
            if fault := done.exception():
                logger.warning("the guard could not record %s; %s", subject, _told(fault))

        future = self.worker.submit(job, is_cancellable=False)
        future.add_done_callback(report)
        return future

    def record_call(
        self, call: OpenCall | None, reply: Reply | None, referee: Referee
    ) -> list[Update]:
        if call is None:
            return []
        if call.is_recorded:
            raise InputError("this call was recorded already")
        call.is_recorded = True
        if reply and self._is_own_doing(call, reply):
            reply = None
        answered = call.episode.conversation.answer(call.pending, reply)
        return referee.record(call.episode, call.pending.before, call.pending.action, *answered)

    def is_ignored(self, tool: str) -> bool:
        return self._mapping.is_ignored(tool)

    def after_fault(self, subject: str, fault: Exception) -> Check:
        outcome = "vetoed" if self._fails_closed else "allowed"
        logger.warning(
            "the guard could not check %s, and %s it; %s", subject, outcome, _told(fault)
        )
        return Check(subject, "veto" if self._fails_closed else "allow", fault=_told(fault))

    def _settle(self, job: Deciding[T], plea: Plea[T]) -> T:
        """The answer is recorded whatever follows. Neither a no nor a fault lets a call by."""
        answer = self._approver.answer(plea.number, plea.request)
        try:
            self.worker.run(lambda referee: referee.budget.hear(answer))
            decided = self.worker.run(partial(job, answer))
        except Exception as fault:
            logger.warning("the guard could not retry %s; %s", plea.request.name, _told(fault))
            return plea.otherwise
        if isinstance(decided, Check) and decided.is_allowed and not answer.granted:
            return plea.otherwise  # the rule fell while the question was open
        return decided.otherwise if isinstance(decided, Plea) else decided

    def _check(
        self,
        episode: LiveEpisode,
        call: Call,
        defaults: Any,
        warn: bool,
        answer: Answered | None,
        referee: Referee,
    ) -> Check | Plea[Check]:
        self._vet(call.tool, None, referee)
        if self.is_ignored(call.tool):
            return Check(call.tool)
        pending = self.ask(episode, call)
        left_out = self._left_out(pending, defaults)
        case = Case(pending.before, pending.action, call.tool, left_out, pending.arguments)
        try:
            check = referee.check(episode, case, warn, answer)
        except Exception as fault:  # what the call reveals still matters to later ones
            if answer:
                raise
            check = self.after_fault(call.tool, fault)
        if isinstance(check, Plea):
            return check
        (episode.vetoed.discard if check.is_allowed else episode.vetoed.add)(pending.action)
        return replace(check, call=OpenCall(episode, pending))

    def _is_own_doing(self, call: OpenCall, reply: Reply) -> bool:
        """A refusal that a veto brought about would let the rule confirm itself."""
        if (action := call.pending.action) not in call.episode.vetoed:
            return False
        return error_in(action.name, reply.content, reply.is_error, self._mapping) is not None

    def _left_out(self, pending: Pending, defaults: Any) -> frozenset[Fact]:
        """The facts of those defaults that the call does not override."""
        if not defaults:
            return frozenset()
        values = cleaned(defaults, self._mapping)
        if not isinstance(values, dict):
            raise InputError("`defaults` is a dict of arguments")
        given = pending.arguments or {}
        unset = {key: value for key, value in values.items() if key not in given and value != ""}
        return frozenset(of_arguments(str(pending.action.args[0]), unset, self._mapping).facts)

    def _vet(self, tool: str, parameters: Collection[str] | None, referee: Referee) -> None:
        definitions = referee.knowledge.definitions
        if parameters is None and self._vetted.get(tool) is definitions:
            return
        if len(self._vetted) >= _VETTED_TOOLS:
            self._vetted.clear()
        self._vetted[tool] = definitions
        for flaw in flaws(definitions, tool, parameters, self._mapping):
            if flaw not in self._flaws:
                self._flaws.add(flaw)
                logger.warning("%s", flaw)


def _told(fault: BaseException) -> str:
    return str(fault) if isinstance(fault, RulekitError) else f"{type(fault).__name__}: {fault}"
