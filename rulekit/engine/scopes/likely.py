"""The likeliest schemas, where facts may be unknown or misread.

Each lifted fact plays one of seven roles in its action, and each role gives the readings around
the action's uses a likelihood, as in NOLAM (Lamanna and Serafini, 2024). Here a fact also persists
until an effect changes it, so all its readings between two changes are readings of one value. What
the effects are decides where those stretches end, so the roles are weighed again in rounds.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from math import exp, log
from typing import NamedTuple

from rulekit.engine.scopes.schemas import Lifted, Schema, liftings, plainness
from rulekit.engine.scopes.timelines import Timeline, weight
from rulekit.language.facts import Fact, Signature, Value
from rulekit.language.states import Transition

_ROUNDS = 4
_RATES = (0.1, 0.3, 0.5, 0.7, 0.9)  # at which a fact that is no condition may happen to hold
_SURE = 16.0  # log odds beyond which more readings add nothing
_SURE_OF_CAUSE = 8.0  # that a fact is as an effect left it
_SURE_OF_CHANGE = 0.25  # that it was the other way before, in readings
_DOUBT = 0.1  # an effect at least this likely interrupts persistence
_REPEAT = 0.05  # for changing a fact twice running, the same way
_CONSTANT = 0.01  # for each constant in an effect


class _Role(Enum):
    """Whether the fact holds before every use (None: before some), what becomes of it, a prior."""

    ABSENT = False, None, 0.40
    INCIDENTAL = None, None, 0.15
    NEEDED = True, None, 0.15
    USED_UP = True, False, 0.12
    MADE = False, True, 0.12
    ENSURED = None, True, 0.03
    CLEARED = None, False, 0.03

    def __init__(self, before: bool | None, after: bool | None, prior: float) -> None:
        self.before, self.after, self.prior = before, after, prior


class _Stretch(NamedTuple):
    """The log odds of a fact just before a use, and from then until something else changes it."""

    before: float
    after: float
    is_used_again: bool = False


@dataclass(eq=False)
class _Track:
    """One fact in one timeline, and the steps at which each candidate is that fact."""

    votes: list[int]
    touches: dict["_Candidate", list[int]] = field(default_factory=dict)


@dataclass(eq=False)
class _Candidate:
    """A lifted fact of one action, with how likely it is to be needed, added and removed."""

    lifted: Lifted
    tracks: list[_Track] = field(default_factory=list)
    needed: float = 0
    added: float = 0
    removed: float = 0

    @property
    def changed(self) -> float:
        return self.added + self.removed

    def weigh(self, stretches: Sequence[_Stretch]) -> None:
        price = _CONSTANT**self.lifted.constants
        scores = {
            role: log(role.prior * (1 if role.after is None else price)) + _fit(role, stretches)
            for role in _Role
        }
        total = _log_sum(list(scores.values()))
        odds = {role: exp(score - total) for role, score in scores.items()}
        self.needed = sum(p for role, p in odds.items() if role.before)
        self.added = sum(p for role, p in odds.items() if role.after)
        self.removed = sum(p for role, p in odds.items() if role.after is False)

    def left(self) -> float:
        """The log odds that the fact holds after a use, from this candidate's role alone."""
        true = min(max((1 + self.added - self.removed) / 2, 1e-9), 1 - 1e-9)
        return _within(log(true / (1 - true)), _SURE_OF_CAUSE)


def likely_schemas(lines: Sequence[Timeline], noise: float) -> dict[Signature, Schema]:
    """A schema for each action. It is the best of its kind, and may still fit badly."""
    uses: dict[Signature, list[Transition]] = defaultdict(list)
    for step in (step for line in lines for step in line.steps):
        uses[step.action.signature].append(step)
    candidates, unit = _candidates(lines, uses), weight(noise)
    # Of two that say the same, the one that is weighed first gives way: the less plain.
    everyone = [candidate for own in candidates.values() for candidate in reversed(own)]
    for candidate in everyone:
        candidate.weigh(list(_glimpses(candidate, unit)))
    for candidate in everyone * _ROUNDS:
        candidate.weigh(list(_stretches(candidate, unit)))
    return {
        action: Schema.of(
            uses[action],
            needs=(c.lifted for c in own if c.needed > 0.5),
            adds=(c.lifted for c in own if c.added > 0.5),
            removes=(c.lifted for c in own if c.removed > 0.5),
        )
        for action, own in candidates.items()
    }


def _candidates(
    lines: Sequence[Timeline], uses: dict[Signature, list[Transition]]
) -> dict[Signature, list[_Candidate]]:
    found = {action: _with_constants(own) for action, own in uses.items()}
    for line in lines:
        by_subject: dict[tuple[Value, ...], list[Fact]] = defaultdict(list)
        for fact in line.facts:
            by_subject[fact.args[:1]].append(fact)
        for action in {step.action for step in line.steps}:
            things = set(action.args)
            near = (fact for key in [(), *zip(things)] for fact in by_subject[key])
            own = (fact for fact in near if things.issuperset(fact.args))
            found[action.signature].update(liftings(own, action))

    candidates = {a: [_Candidate(each) for each in sorted(found[a], key=plainness)] for a in found}
    for line in lines:
        tracks: dict[Fact, _Track] = {}
        for at, step in enumerate(line.steps):
            for candidate in candidates[step.action.signature]:
                fact = candidate.lifted.ground(step.action)
                track = tracks.get(fact) or tracks.setdefault(fact, _Track(line.votes(fact)))
                if candidate not in track.touches:
                    candidate.tracks.append(track)
                track.touches.setdefault(candidate, []).append(at)
    return candidates


def _with_constants(uses: Sequence[Transition]) -> set[Lifted]:
    """Facts that tie an argument to one other value, if seen thrice and at most uses."""
    sample = uses[:: 1 + len(uses) // 20]
    found = set()
    for states in ([use.before for use in sample], [use.after for use in sample]):
        pairs = list(zip(states, sample, strict=True))
        seen = Counter(each for state, use in pairs for each in liftings(state.true, use.action))
        for lifted in (each for each, n in seen.items() if n > 2 and _names_one(each)):
            denied = sum(state.truth(lifted.ground(use.action)) is False for state, use in pairs)
            if seen[lifted] > 2 * denied:
                found.add(lifted)
    return found


def _names_one(lifted: Lifted) -> bool:
    return lifted.constants == 1 < len(lifted.terms)


def _glimpses(candidate: _Candidate, unit: float) -> Iterator[_Stretch]:
    """While no effect is known, a fact persists only until the next step that is about it."""
    for track in candidate.tracks:
        votes = track.votes
        cuts = [-1, *sorted({at for own in track.touches.values() for at in own}), len(votes) - 2]
        for at in track.touches[candidate]:
            place = bisect_left(cuts, at)
            start, end = cuts[place - 1] + 1, cuts[place + 1] + 1
            yield _stretch(
                unit * (votes[at + 1] - votes[start]), unit * (votes[end] - votes[at + 1])
            )


def _stretches(candidate: _Candidate, unit: float) -> Iterator[_Stretch]:
    """One for each spell between the other candidates' effects in which this one has a use."""
    for track in candidate.tracks:
        votes, own = track.votes, track.touches[candidate]
        causes = _causes(track, candidate)
        cuts = [-1, *sorted(causes), len(votes) - 2]
        spells = defaultdict(list)
        for at in own:
            spells[bisect_left(cuts, at)].append(at)
        for place, (at, *again) in spells.items():
            start, end = cuts[place - 1], cuts[place]
            before = unit * (votes[at + 1] - votes[start + 1]) + causes.get(start, 0)
            after = unit * (votes[end + 1] - votes[at + 1])
            if end > at:
                after -= _within(causes.get(end, 0), _SURE_OF_CHANGE * unit)
            yield _stretch(before, after, bool(again))


def _causes(track: _Track, candidate: _Candidate) -> dict[int, float]:
    """The steps at which another candidate may change the fact, and the log odds that it leaves."""
    causes: dict[int, float] = {}
    own = set(track.touches[candidate])
    for other, steps in track.touches.items():
        if other.changed > _DOUBT and other is not candidate:
            left = other.left()
            for at in steps if other.changed > 0.5 else (at for at in steps if at not in own):
                is_undone = left < 0 and candidate.added > 0.5 and at in own
                if not is_undone:
                    causes[at] = max(left, causes.get(at, left))
    return causes


def _fit(role: _Role, stretches: Sequence[_Stretch]) -> float:
    """The log likelihood of the readings, against that of a fact that is false throughout."""
    if role.after is None:
        settled, doubtful = 0.0, [s.before + s.after for s in stretches]
    else:
        settled = sum(s.after for s in stretches) if role.after else 0.0
        doubtful = [s.before for s in stretches]
        if role.before is not None:
            settled += log(_REPEAT) * sum(s.is_used_again for s in stretches)
    if role.before is not None:
        return settled + sum(doubtful) * role.before
    alike = Counter(doubtful).items()
    fits = [sum(n * log(rate * exp(odds) + 1 - rate) for odds, n in alike) for rate in _RATES]
    return settled + _log_sum(fits) - log(len(_RATES))


def _stretch(before: float, after: float, is_used_again: bool = False) -> _Stretch:
    return _Stretch(_within(before, _SURE), _within(after, _SURE), is_used_again)


def _within(value: float, bound: float) -> float:
    return max(-bound, min(value, bound))


def _log_sum(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + log(sum(exp(each - top) for each in logs))
