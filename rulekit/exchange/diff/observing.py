"""Which side a real transition bore out, where the two disagree."""

from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum

from rulekit.exchange.diff.expectations import Aspect, Claim, Expectation, slot_of
from rulekit.language.arithmetic import bears_out
from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.rules import Atom, Moves, Shift, kind_of
from rulekit.language.states import State, Transition


class Verdict(StrEnum):
    """Who was right about what is in dispute."""

    OLD = "old"
    NEW = "new"
    BOTH = "both"
    NEITHER = "neither"
    UNTOLD = "untold"
    """The transition does not show it. None shows whether a policy is right."""


def verdict(step: Transition, old: Expectation, new: Expectation) -> Verdict:
    """To say nothing is better than to be wrong, and worse than to be right."""
    if not step.is_evidence:
        return Verdict.UNTOLD
    ours, theirs = old.claims(), new.claims()
    margins = {claim for claim in ours ^ theirs if claim[0] is Aspect.TOLERANCES}
    scores = _score(step, old, ours - theirs | margins), _score(step, new, theirs - ours | margins)
    if scores[0] != scores[1]:
        return Verdict.OLD if scores[0] > scores[1] else Verdict.NEW
    return {1: Verdict.BOTH, 0: Verdict.UNTOLD, -1: Verdict.NEITHER}[scores[0]]


def _score(step: Transition, expected: Expectation, claims: Iterable[Claim]) -> int:
    truths = {_held(step, expected, claim) for claim in claims}
    return -1 if False in truths else int(True in truths)


def _held(step: Transition, expected: Expectation, claim: Claim) -> bool | None:
    aspect, said = claim
    match aspect:
        case Aspect.OK:
            return None if step.ok is None else step.ok is said
        case Aspect.ERROR:  # another kind of error is no counterexample
            return kind_of(step.error) == said or None
        case Aspect.ADD:
            return _came_true(step.after, expected, said)
        case Aspect.REMOVE:
            is_rough = any(slot.overlaps(said) for slot, _ in expected.tolerances)
            truth = step.after.truth(said)
            return None if truth is None or is_rough else not truth
        case Aspect.TRENDS:
            return _moved(step, expected, said)
        case Aspect.TOLERANCES:
            prediction = expected.prediction
            stated = [(Aspect.ADD, fact) for fact in prediction.add if said[0].overlaps(fact)]
            trends = [(Aspect.TRENDS, t) for t in prediction.trends if slot_of(t.atom) == said[0]]
            return {1: True, 0: None, -1: False}[_score(step, expected, [*stated, *trends])]
        case Aspect.REVEALS:
            if _is_open(step.after, said):
                return False
            return _is_open(step.before, said) or None
    return None


def _came_true(after: State, expected: Expectation, fact: Fact) -> bool | None:
    for slot, within in expected.tolerances:
        if slot.overlaps(fact) and (number := _number(after, slot)) is not None:
            target = fact.args[slot.args.index(ANY)]
            return bears_out(Shift(Atom(*slot), Moves.BECOMES, target, within), target, number)
    return after.truth(fact)


def _moved(step: Transition, expected: Expectation, trend: Shift) -> bool | None:
    slot = slot_of(trend.atom)
    old, new = _number(step.before, slot), _number(step.after, slot)
    if old is None or new is None:
        return None
    within = dict(expected.tolerances).get(slot, 0)
    return bears_out(Shift(trend.atom, trend.moves, None, within), old, new)


def _number(state: State, slot: Pattern) -> int | Decimal | None:
    held = [fact.args[slot.args.index(ANY)] for fact in state.true if slot.overlaps(fact)]
    return held[0] if len(held) == 1 and not isinstance(held[0], str) else None


def _is_open(state: State, pattern: Pattern) -> bool:
    values = tuple(arg for arg in pattern.args if arg is not ANY)
    if len(values) < len(pattern.args):
        return state.is_open(pattern)
    return state.truth(Fact(pattern.name, values)) is None
