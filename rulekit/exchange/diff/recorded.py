"""The real transitions on which two programs disagree."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from rulekit.exchange.diff.bearing import Bearing
from rulekit.exchange.diff.edits import Edit
from rulekit.exchange.diff.examples import Example
from rulekit.exchange.diff.expectations import Expectation, Oracle, disputed, slot_of
from rulekit.exchange.diff.observing import Verdict, verdict
from rulekit.exchange.diff.referee import Referee, Weight, only, weight
from rulekit.exchange.diff.shrinking import shrunk
from rulekit.language.facts import Fact, Pattern, Signature
from rulekit.language.states import UNOBSERVED, State, Transition

_CHUNK = 2000
_MAX_KINDS = 5000  # of disagreement, of each of which one transition is kept
_MAX_HEARD = 200  # of those, for one edit


@dataclass
class Tally:
    """How many real transitions there are, and who was right where the two sides disagree.

    One that two sources share counts once. A difference in chance alone is no disagreement.
    """

    transitions: int = 0
    right: Counter[Verdict] = field(default_factory=Counter)

    @property
    def disagreements(self) -> int:
        return self.right.total()

    def to_json(self) -> dict[str, Any]:
        return {
            "transitions": self.transitions,
            "disagreements": self.disagreements,
            "right": {each.value: self.right[each] for each in Verdict},
        }


class _Dispute(NamedTuple):
    source: str
    step: Transition
    old: Expectation
    new: Expectation
    verdict: Verdict


class Record:
    """Goes through transitions once, and keeps the first of each kind of disagreement.

    Only about the `actions` can the two programs disagree.
    """

    def __init__(self, bearing: Bearing, actions: Collection[Signature]) -> None:
        self.tally = Tally()
        self._bearing, self._actions = bearing, actions
        self._oracles = [Oracle(only(program, actions)) for program in bearing.programs]
        self._kinds: dict[Hashable, _Dispute] = {}

    def read(self, sources: Sequence[tuple[str, Iterable[Transition]]]) -> None:
        earlier: set[int] = set()
        for number, (source, transitions) in enumerate(sources, 1):
            remaining, own = iter(transitions), set[int]()
            while steps := list(islice(remaining, _CHUNK)):
                if number < len(sources):
                    own.update(map(_mark, steps))
                self._take(source, [s for s in steps if not (earlier and _mark(s) in earlier)])
            earlier |= own

    def example(self, edit: Edit, referee: Referee) -> Example | None:
        """A disagreement that the edit has a part in, if possible one that shows who is right."""
        old, new = ({each.name for each in side} for side in self._bearing.speakers(edit))
        near = [
            each
            for each in self._kinds.values()
            if old.intersection(each.old.speakers) or new.intersection(each.new.speakers)
        ]
        near = sorted(near, key=_clarity, reverse=True)[:_MAX_HEARD]
        hearings = referee.hear([(each.step.before, each.step.action) for each in near])
        weights = [hearing.weight for hearing in hearings]
        if max(weights, default=Weight.NONE) <= Weight.CHANCE:
            return None
        return self._cut_down(near[weights.index(max(weights))], max(weights), referee)

    def _take(self, source: str, steps: Sequence[Transition]) -> None:
        self.tally.transitions += len(steps)
        steps = [step for step in steps if step.action.signature in self._actions]
        cases = [(step.before, step.action) for step in steps]
        olds, news = (oracle.expect(cases) for oracle in self._oracles)
        for step, old, new in zip(steps, olds, news, strict=True):
            if (heft := weight(step.before, disputed(old, new))) > Weight.CHANCE:
                self.tally.right[right := verdict(step, old, new)] += 1
                kind = step.action.signature, old.speakers, new.speakers, heft, right
                if kind not in self._kinds and len(self._kinds) < _MAX_KINDS:
                    self._kinds[kind] = _Dispute(source, step, old, new, right)

    def _cut_down(self, dispute: _Dispute, heft: Weight, referee: Referee) -> Example:
        """Both sides expect of the smaller state just what they did of the whole."""
        source, step, old, new, right = dispute

        def judge(parts: Sequence[State]) -> list[bool]:
            return [
                (hearing.old, hearing.new, hearing.weight) == (old, new, heft)
                and all(hearing.case[0].truth(f) == step.before.truth(f) for f in _facts(old, new))
                for hearing in referee.hear([(part, step.action) for part in parts])
            ]

        before = shrunk(step.before, judge)
        cut = replace(step, before=before, after=_afterwards(step, before, old, new))
        return Example(cut, old, new, source, right)


def _mark(step: Transition) -> int:
    return hash((step.episode, step.step, step.action, step.before.true, step.after.true, step.ok))


def _clarity(dispute: _Dispute) -> tuple[bool, int]:
    voices = len(dispute.old.speakers) + len(dispute.new.speakers)
    return dispute.verdict in (Verdict.OLD, Verdict.NEW), -voices


def _facts(*expectations: Expectation) -> set[Fact]:
    return {fact for e in expectations for fact in (*e.prediction.add, *e.prediction.remove)}


def _afterwards(step: Transition, before: State, old: Expectation, new: Expectation) -> State:
    """What became of the facts that were kept, and what is new of the predicates in question."""
    if (after := step.after) == UNOBSERVED:
        return after
    stated, trends = _facts(old, new), old.prediction.trends | new.prediction.trends
    patterns = {*old.reveals, *new.reveals, *(slot_of(trend.atom) for trend in trends)}
    names = {name for name, _ in (*stated, *patterns)}
    news = (fact for fact in after.true - step.before.true if fact.name in names)
    facts = {*before.true, *before.false, *stated, *news}
    unknown = {Pattern(*fact) for fact in facts if after.truth(fact) is None}
    unknown.update(filter(after.is_open, patterns))
    denied = (fact for fact in after.false if any(pattern.overlaps(fact) for pattern in unknown))
    return State(after.true & facts, frozenset(denied), frozenset(unknown))
