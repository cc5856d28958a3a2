"""Deciding about an action, and writing down what shaped the decision. It is for one thread."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from rulekit.beliefs.belief import Belief, Update
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Answered, Decided, Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import STOPPED
from rulekit.engine.policies import violations
from rulekit.engine.prediction import Prediction, predict_each
from rulekit.errors import InputError
from rulekit.guard.checks import Check, Reason
from rulekit.guard.episodes import LiveEpisode
from rulekit.guard.pleas import Plea
from rulekit.guard.policies import readings
from rulekit.guard.reasons import Case, against, forbidding
from rulekit.guard.retries import EXPERIMENT, VETO, Retries
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.states import State, Transition
from rulekit.loop.risk.account import Account
from rulekit.loop.risk.approval import Request
from rulekit.loop.risk.budget import Budget, Limits
from rulekit.loop.trust import Trust

Mode = Literal["enforce", "approve", "watch"]
T = TypeVar("T")

MAX_HUNCHES = 3
"""Warnings from one version of a rule without authority. An agent that heeds them tests nothing."""

_WARNING, _HUNCH, _APPROVAL, _WITHDRAWAL = "warning", "suggestion", "approved", "approval withdrawn"
_APPROVALS = "(approvals)"  # the episode that they are kept in, which has no steps
_STILL_IN_FORCE = (
    "policy %s is not in the rules that were given, and stays in force in the ledger; "
    "`withdraw_policy`, or `rulekit mcp --withdraw-policy`, ends it"
)

logger = logging.getLogger("rulekit")


@dataclass(frozen=True)
class Referee:
    beliefs: Beliefs
    mode: Mode
    retries: Retries
    budget: Budget

    @classmethod
    @contextmanager
    def opened(
        cls,
        ledger: Callable[[], Beliefs],
        rules: Program | None,
        mode: Mode,
        every: Retries,
        limits: Limits,
    ) -> Iterator["Referee"]:
        with ledger() as beliefs:
            if rules:
                beliefs.add(rules)
                given = {policy.name for policy in rules.policies}
                for name in (p.name for p in beliefs.committed().policies if p.name not in given):
                    logger.warning(_STILL_IN_FORCE, name)
            yield cls(beliefs, mode, every, Budget(beliefs.store, limits))

    @property
    def knowledge(self) -> Knowledge:
        return self.beliefs.store.knowledge

    def caught_up(self) -> Beliefs:
        """The beliefs, with all that other processes have written."""
        self.beliefs.store.seek(None)
        return self.beliefs

    def check(
        self, episode: LiveEpisode, case: Case, warn: bool, answer: Answered | None
    ) -> Check | Plea[Check]:
        """Decide, and record the decision. In watch mode, only log what it would have been.

        After a plea, call it again with the answer.
        """
        if self.mode == "watch":
            self.caught_up()
            if reasons := self.review([case], warn=False)[0].reasons:
                logger.warning("the guard would have vetoed %s\n%s", case.subject, reasons[0])
            return Check(case.subject)
        try:
            with self.beliefs.store.writing():  # one transaction, so that processes share a budget
                (check,) = self.review([case], warn=warn)
                if self.is_due(check, case):
                    if answer is None and (plea := self.plead(episode, case, check, check)):
                        return plea
                    check = self.relent(check, case, is_approved=bool(answer and answer.granted))
                self.announce(episode, check, case.action)
                self.charge(episode, check, case)
        except Exception as fault:
            if not (standing := self.standing([case])[0]):
                raise
            logger.warning("the guard could not record a veto of %s; %s", case.subject, fault)
            return standing
        return check

    def review(self, cases: Sequence[Case], *, warn: bool) -> list[Check]:
        """What an enforcing guard would say, but for retries. Nothing is written: show nobody."""
        pairs = [(case.state, case.action) for case in cases]
        expected = predict_each(self.beliefs.committed(), pairs)
        checks = []
        for case, prediction, veto in zip(cases, expected, self.forbidden(cases), strict=True):
            check = veto or self._review(case, prediction, warn)
            for name in prediction.stopped:
                logger.warning("rule %s was stopped as too costly for %s", name, case.subject)
            checks.append(
                replace(check, stopped=prediction.stopped) if prediction.stopped else check
            )
        return checks

    def is_due(self, check: Check, case: Case) -> bool:
        """Whether it is the turn of a veto by rules to give way."""
        if not self.may_give_way(check, case):
            return False
        vetoing = (self.knowledge.beliefs[reason.name] for reason in check.reasons)
        return all(self.retries.is_due(belief, self.knowledge.provenance) for belief in vetoing)

    def may_give_way(self, check: Check, case: Case) -> bool:
        is_by_rules = not (check.is_allowed or any(reason.is_policy for reason in check.reasons))
        return is_by_rules and self.retries.every(case.action.name) > 0

    def plead(self, episode: LiveEpisode, case: Case, veto: Check, otherwise: T) -> Plea[T] | None:
        """Put a request for a retry on record, if it needs one and one may be made."""
        if case.action.name not in self.budget.marks.irreversible:
            return None
        request = self._request(episode, case, tuple(reason.name for reason in veto.reasons))
        number = self.budget.ask(request)
        return None if number is None else Plea(number, request, otherwise)

    def relent(self, veto: Check, case: Case, *, is_approved: bool) -> Check:
        """A retry in place of the veto, unless its risk forbids."""
        name, marks = case.action.name, self.budget.marks
        is_unapproved = name in marks.irreversible and not is_approved
        if name in marks and (is_unapproved or not self.budget.allowance().covers([name])):
            return veto
        retried = tuple(reason.name for reason in veto.reasons)
        return Check(veto.subject, retried=retried, stopped=veto.stopped)

    def charge(self, episode: LiveEpisode, check: Check, case: Case) -> None:
        if check.retried and case.action.name in self.budget.marks:
            self.budget.charge(self._request(episode, case, check.retried))

    def standing(self, cases: Sequence[Case]) -> list[Check | None]:
        """The vetoes that hold when the ledger cannot be written: no retry could be paid for."""
        vetoes = self.forbidden(cases)
        for place, case in enumerate(cases):
            if case.action.name in self.budget.marks:
                (check,) = self.review([case], warn=False)
                vetoes[place] = None if check.is_allowed else check
        return vetoes

    def forbidden(self, cases: Sequence[Case]) -> list[Check | None]:
        """The vetoes of policies, which need nothing from the ledger's file."""
        definitions = self.knowledge.definitions
        if not definitions.policies:
            return [None] * len(cases)
        read = [
            (place, case if state is case.state else replace(case, state=state))
            for place, case in enumerate(cases)
            for state in readings(definitions, case)
        ]
        found = violations(definitions, [(case.state, case.action) for _, case in read])
        vetoes: dict[int, Check] = {}
        for (place, case), broken in zip(read, found, strict=True):
            if broken and place not in vetoes:
                reasons = forbidding(self.knowledge, broken, case)
                vetoes[place] = Check(case.subject, "veto", reasons)
        return list(map(vetoes.get, range(len(cases))))

    def announce(self, episode: LiveEpisode, check: Check, action: Fact | None) -> None:
        """Record that the agent is told this."""
        if check.retried:
            self.decide(episode, EXPERIMENT, check.retried, action)
        purposes: dict[str, list[str]] = {}
        for reason in check.reasons:
            if reason.is_policy:
                purposes[f"{VETO} by policy {reason.name}"] = []
            else:
                purposes.setdefault(self._purpose(check, reason), []).append(reason.name)
        for purpose, names in purposes.items():
            self.decide(episode, purpose, names, action)

    def predict(self, episode: LiveEpisode, cases: Sequence[Case]) -> list[Prediction]:
        """What the committed rules expect, for the agent to see. Nothing in watch mode."""
        if self.mode == "watch":
            return [Prediction() for _ in cases]
        expected = predict_each(self.caught_up().committed(), [(c.state, c.action) for c in cases])
        if names := [name for prediction in expected for name in prediction.rules]:
            self.decide(episode, "prediction", names, cases[0].action if len(cases) == 1 else None)
        return expected

    def decide(
        self, episode: LiveEpisode, purpose: str, names: Iterable[str], action: Fact | None
    ) -> None:
        with self.beliefs.store.writing() as knowledge:
            rules, text = knowledge.versions_of(tuple(names)), action and str(action)
            knowledge.add(Decided(episode.name, self._next_step(episode), purpose, text, rules))

    def record(
        self,
        episode: LiveEpisode,
        before: State,
        action: Fact,
        after: State,
        ok: bool | None,
        error: str | None,
    ) -> list[Update]:
        with self.beliefs.store.writing():
            step = self._next_step(episode)
            taken = Transition(episode.name, step, before, action, after, ok, error, episode.group)
            updates = self.beliefs.record([taken])
        for update in updates:
            if update.event == Status.RETIRED and update.reason.startswith(STOPPED):
                logger.warning("rule %s was retired; %s", update.rule.name, update.reason)
        return updates

    def account(self) -> Account:
        self.caught_up()
        return self.budget.account()

    def awaiting_approval(self) -> list[Belief]:
        committed = (b for b in self.caught_up() if b.status is Status.COMMITTED)
        return [b for b in committed if b.rule.can_veto and not self._is_approved(b)]

    def approve(self, name: str, version: int | None, *, is_granted: bool) -> None:
        with self.beliefs.store.writing() as knowledge:
            current = len(knowledge.belief(name).versions)
            if version not in (None, current):
                raise InputError(f"`{name}` is now at version {current}; read it again")
            purpose = _APPROVAL if is_granted else _WITHDRAWAL
            knowledge.add(Decided(_APPROVALS, 0, purpose, None, {name: current}))

    def _next_step(self, episode: LiveEpisode) -> int:
        latest = self.knowledge.latest.get(episode.name)
        return latest.step + 1 if latest else 0

    def _request(self, episode: LiveEpisode, case: Case, rules: tuple[str, ...]) -> Request:
        name, step = case.action.name, self._next_step(episode)
        cost = self.budget.marks.cost(name)
        return Request(episode.name, step, name, str(case), "retry", rules, cost)

    def _review(self, case: Case, prediction: Prediction, warn: bool) -> Check:
        knowledge = self.knowledge
        speakers = [knowledge.beliefs[name] for name in prediction.rules]
        if prediction.ok is False:
            entitled = [b for b in speakers if self.mode != "approve" or self._is_approved(b)]
            if reasons := against(knowledge, entitled, case):
                return Check(case.subject, "veto", reasons)
        if not warn or prediction.ok:
            return Check(case.subject)
        reasons = against(knowledge, [*speakers, *self._hunches(case.action)], case)
        return Check(case.subject, "warn" if reasons else "allow", reasons)

    def _hunches(self, action: Fact) -> Iterator[Belief]:
        """A rule without authority may warn once it has the independent support that it needs."""
        trust = Trust(self.knowledge)
        for belief in trust.hunches(about=action.signature):
            if belief.streak or not belief.evidence.supports or trust.is_withheld(belief):
                continue
            if len(self._latest(belief, _HUNCH, MAX_HUNCHES)) < MAX_HUNCHES:
                yield belief

    def _purpose(self, check: Check, reason: Reason) -> str:
        if check.decision == "veto":
            return VETO
        is_committed = self.knowledge.beliefs[reason.name].status is Status.COMMITTED
        return _WARNING if is_committed else _HUNCH

    def _is_approved(self, belief: Belief) -> bool:
        return self._latest(belief, _APPROVAL, 1) > self._latest(belief, _WITHDRAWAL, 1)

    def _latest(self, belief: Belief, purpose: str, most: int) -> list[int]:
        """The numbers of the latest decisions that the present version of a rule has shaped."""
        provenance, version = self.knowledge.provenance, len(belief.versions)
        numbers = provenance.numbers(belief.name, purpose)[-most:]
        return [n for n in numbers if provenance.decision(n).rules[belief.name] == version]
