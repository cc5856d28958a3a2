"""Living through a ledger again, to see whether its verdicts and statuses follow from its evidence.

What was observed, decided, defined, proposed and edited is taken as given. clingo judges each
transition anew and the lifecycle draws the consequences, which must be the very records that come
next. A narrowing is checked and not searched for again, as the search differs between releases.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from rulekit.beliefs import editing, repeats
from rulekit.beliefs.belief import Belief
from rulekit.beliefs.encoding import UNREADABLE
from rulekit.beliefs.events import (
    Configured,
    Defined,
    Event,
    Judged,
    Moved,
    Narrowed,
    Observed,
    Opened,
    Proposed,
    Reheard,
    Reinstated,
    Settled,
    Status,
    Struck,
    Succeeded,
    Superseded,
    Surprised,
    Withdrawn,
)
from rulekit.beliefs.explaining import Explainer, supporting
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import admit, weigh
from rulekit.beliefs.lookahead import Lookahead
from rulekit.beliefs.offers import INDUCER
from rulekit.beliefs.trust import Source, grant
from rulekit.engine.narrowing import Narrowing, confirm
from rulekit.engine.statistics import share
from rulekit.engine.trials import Trials
from rulekit.errors import RunError
from rulekit.language.facts import Signature
from rulekit.language.states import Transition

_WINDOW = 500  # transitions judged at a time
_AHEAD = 20 * _WINDOW  # records held to find them in
_ROUNDING = 1e-9


class Fault(Exception):
    """The first record, counted from 1, that is not as it should be."""

    def __init__(self, record: int, reason: str) -> None:
        super().__init__(f"record {record} {reason}")
        self.record = record


class Retrial(Knowledge):
    """Knowledge to which the lifecycle can add only what the ledger has next.

    `applied` is told of each record, once it is part of the knowledge.
    """

    def __init__(self, records: Iterable[Event], applied: Callable[[Knowledge], None]) -> None:
        super().__init__()
        self._records, self._applied = iter(records), applied
        self._ahead: deque[Event] = deque()
        self._due = self.about
        """The rules that have yet to be weighed against the transitions from `_next` on."""
        self._next = 0
        self._window: Lookahead | None = None
        self._window_end = 0
        self._portions = 0.0
        self._explainer = _OnRecord(self._peek)

    def run(self) -> None:
        """Go through every record. Raises `Fault`."""
        try:
            while event := self._peek():
                before = self.events
                self._account_for(event)
                if self.events == before:
                    raise self._fault(f"has {_told(event)}, which the evidence does not give")
            self._weigh_until(len(self.transitions))
        except RunError:
            raise
        except (*UNREADABLE, ArithmeticError) as error:
            raise self._fault("does not fit the records before it") from error

    def add(self, event: Event) -> None:
        if isinstance(event, Succeeded):
            return  # no status depends on it, and the inducer names successors too
        while isinstance(stored := self._peek(), Succeeded) and self._is_possible(stored):
            self._take()
        if stored is None:
            raise self._fault(f"is missing: the evidence gives {_told(event)}")
        if _gist(stored) != _gist(event):
            given = _told(event) if _told(event) != _told(stored) else "other particulars"
            raise self._fault(f"has {_told(stored)}, but the evidence gives {given}")
        self._take()

    def _account_for(self, event: Event) -> None:
        """Take the record, or have the lifecycle go on to where it would write one."""
        if isinstance(event, Configured) != (self.events == 0):
            raise self._fault("is out of place: the gate is set by the first record, and no other")
        match event:
            case Judged(position=at):
                self._weigh_until(min(at + 1, len(self.transitions)))
            case Proposed():
                self._proposed(event)
            case Moved(name, at, Status.RETIRED) if at is not None:
                self._weigh_until(at)
                if _may_be_withdrawn(self.beliefs[name]):
                    self._take()
            case Moved(name, None, Status.COMMITTED, reason) if "trusted from a pack" in reason:
                self._weigh_until(len(self.transitions))
                grant(self, [self.beliefs[name]], Source("", ""))
            case Succeeded():
                if self._is_possible(event):
                    self._take()
            case Surprised(at):
                self._weigh_until(at + 1)
                self._take()
            case Withdrawn():
                self._turn_to(self.about, len(self.transitions))
                editing.withdraw(self, event)
            case Struck() | Reinstated():
                self._turn_to(self.about, len(self.transitions))
                editing.correct(self, event, self._explainer)
                self._window = None
            case Moved() | Narrowed() | Superseded() | Opened() | Reheard() | Settled():
                self._weigh_until(len(self.transitions))
            case _:
                self._turn_to(self.about, len(self.transitions))
                if isinstance(event, Defined):
                    self._window = None
                self._take()

    def _is_possible(self, succession: Succeeded) -> bool:
        heir, old = self.beliefs[succession.name], self.beliefs[succession.predecessor]
        return heir.status is Status.COMMITTED and not old.is_live

    def _proposed(self, proposal: Proposed) -> None:
        """A rule whose evidence starts in the past catches up, with those that arrive with it."""
        start = 0 if proposal.origin is None else proposal.origin + 1
        if proposal.rule.name in self.beliefs or not 0 <= start <= len(self.transitions):
            raise self._fault("proposes a rule under a name that is taken, or without its origin")
        if start < self._next:
            self._turn_to(defaultdict(list), start)
        self._weigh_until(start)
        following = self._peek(1)
        belief = admit(self, proposal, following.portion if isinstance(following, Opened) else None)
        if self._due is not self.about:
            self._due[belief.rule.action.signature].append(belief)

    def _turn_to(self, due: dict[Signature, list[Belief]], start: int) -> None:
        """Finish with the rules that were due, and weigh these from `start` on."""
        self._weigh_until(len(self.transitions))
        self._next = start
        if due is not self._due:
            self._due, self._window = due, None

    def _weigh_until(self, end: int) -> None:
        for at in range(self._next, end):
            for belief, version, verdict in self._window_at(at).verdicts(at):
                try:
                    weigh(self, belief, version, at, verdict, self._explainer)
                except Fault as fault:
                    if not verdict.stopped:
                        raise
                    # A release with no limit on a rule's work may have judged it.
                    reason = f"`{belief.name}` is stopped there: {verdict.stopped}"
                    raise RunError(f"record {fault.record} cannot be checked; {reason}") from None
            self._next = at + 1

    def _window_at(self, at: int) -> Lookahead:
        if not self._window or at >= self._window_end:
            chunk = list(self.transitions[at : at + _WINDOW])
            chunk += islice(self._coming(), _WINDOW - len(chunk))
            self._window, self._window_end = Lookahead(self, self._due, chunk, at), at + len(chunk)
        return self._window

    def _coming(self) -> Iterator[Transition]:
        self._peek(_AHEAD)
        return (event.transition for event in self._ahead if isinstance(event, Observed))

    def _peek(self, skip: int = 0) -> Event | None:
        if skip >= len(self._ahead):
            self._ahead += islice(self._records, skip + 1 - len(self._ahead))
        return self._ahead[skip] if skip < len(self._ahead) else None

    def _take(self) -> None:
        event, number = self._ahead.popleft(), self.events + 1
        if isinstance(event, Opened) and not self.beliefs[event.name].spare_portion:
            self._portions += event.portion
            allowed = (self.tests + 1) * share(0, among=self.tests + 1)
            if not (event.portion > 0 and self._portions <= allowed + _ROUNDING):
                raise Fault(number, f"gives the test of `{event.name}` more than its part of alpha")
        try:
            self.apply(event)
        except UNREADABLE as error:
            raise Fault(number, "does not fit the records before it") from error
        self._applied(self)

    def _fault(self, reason: str) -> Fault:
        return Fault(self.events + 1, reason)


class _OnRecord(Explainer):
    """It answers from the records to come."""

    def __init__(self, peek: Callable[[int], Event | None]) -> None:
        self._peek = peek

    def narrowing(self, knowledge: Knowledge, belief: Belief, at: int) -> Narrowing | None:
        return self._confirmed(knowledge, belief, [knowledge.transitions[at]])

    def could_narrow(self, knowledge: Knowledge, belief: Belief, at: int) -> bool:
        """The demotion says, which follows the setting aside of any support."""
        demotion = self._peek(int(isinstance(self._peek(0), Superseded)))
        return isinstance(demotion, Moved) and not demotion.unexplained

    def split(
        self, knowledge: Knowledge, belief: Belief, trials: Trials, *, is_urgent: bool
    ) -> Narrowing | None:
        return self._confirmed(knowledge, belief, [])

    def _confirmed(
        self, knowledge: Knowledge, belief: Belief, excluded: list[Transition]
    ) -> Narrowing | None:
        if not isinstance(record := self._peek(0), Narrowed):
            return None
        supports = supporting(knowledge, belief)
        return confirm(knowledge.definitions, belief.versions[0], record.rule, supports, excluded)


def _may_be_withdrawn(belief: Belief) -> bool:
    """The inducer may take back a proposal of its own at any time, for a better one."""
    is_proposal = belief.origin is not None or belief.status is Status.CANDIDATE
    return belief.is_live and is_proposal and belief.author in (INDUCER, repeats.AUTHOR)


def _gist(event: Event) -> Event:
    """Without its wording, which a later release may improve."""
    match event:
        case Narrowed() | Superseded() | Moved() | Settled():
            return replace(event, reason="")
    return event


def _told(event: Event) -> str:
    match event:
        case Judged(name, _, position, finding):
            return f"the verdict `{finding}` on `{name}` for transition {position}"
        case Moved(name, _, status):
            return f"`{name}` {status}"
        case Narrowed(rule):
            return f"`{rule.name}` narrowed"
        case Superseded(name):
            return f"the support of `{name}` superseded"
        case Opened(name):
            return f"a new test of `{name}`"
        case Reheard(name):
            return f"`{name}` reheard"
        case Settled(name, status):
            return f"`{name}` {status} after its rehearing"
        case Succeeded(name, _, predecessor):
            return f"`{name}` succeeding `{predecessor}`"
        case Observed():
            return "a transition"
    return f"the kind `{type(event).__name__.lower()}`"
