"""Whether what a test expects is so. No fact counts merely because it was given."""

from collections.abc import Iterable

from rulekit.engine.prediction import Prediction
from rulekit.language.arithmetic import Amount, bears_out, calculate
from rulekit.language.facts import ANY, Fact, Pattern, Value
from rulekit.language.rules import Atom, Does, Effect, Moves, Shift, kind_of
from rulekit.language.states import State
from rulekit.language.tests import (
    Applies,
    Expectation,
    Nothing,
    Outcome,
    Permission,
    Unchanged,
    pattern_of,
)
from rulekit.testing.scenes import Claim, Scene


def is_met(expected: Expectation, scene: Scene) -> bool:
    prediction = scene.prediction
    match expected:
        case Effect(Does.ADD, atom):
            return bool(_matches(pattern_of(atom), prediction.add))
        case Effect(Does.REMOVE, atom):
            return _is_removed(atom, scene)
        case Effect(_, atom):
            return _is_claimed(Does.REVEAL, pattern_of(atom), scene)
        case Shift():
            return _moves(expected, scene.state, prediction)
        case Unchanged(atom):
            return not _may_change(pattern_of(atom), scene)
        case Outcome(ok, error):
            return prediction.ok is ok and kind_of(error) in (None, kind_of(prediction.error))
        case Nothing():
            return not scene.claims
        case Permission(allowed, policy):
            return allowed != any(policy in (None, each.name) for each in scene.forbidding)
        case Applies(rule, negated):
            return negated != any(each.rule.name == rule for each in scene.applied)


def _is_removed(atom: Atom, scene: Scene) -> bool:
    """With `_`, no match may be left over, be it true or unknown."""
    pattern = pattern_of(atom)
    is_touched = bool(_matches(pattern, scene.prediction.remove))
    if ANY not in atom.args:
        return is_touched
    is_swept = _is_claimed(Does.REMOVE, pattern, scene)
    return not scene.left(atom) and (is_swept or (is_touched and not scene.state.is_open(pattern)))


def _is_claimed(does: Does, pattern: Pattern, scene: Scene) -> bool:
    """Whether one effect reaches every match."""
    effects = (each for each in scene.claims if isinstance(each, Effect) and each.does is does)
    return any(
        all(own in (ANY, wanted) for own, wanted in zip(each.atom.args, pattern.args, strict=True))
        for each in effects
        if pattern.overlaps(pattern_of(each.atom))
    )


def _moves(shift: Shift, state: State, prediction: Prediction) -> bool:
    if shift in prediction.trends:
        return True
    old, new = _number(shift, state.true), _number(shift, prediction.add)
    if not isinstance(shift.amount, Value):
        target = old
    elif shift.moves is Moves.BECOMES:
        target = shift.amount
    else:
        target = calculate("+" if shift.moves is Moves.RISES else "-", old, shift.amount)
    return bears_out(shift, target, new) is True


def _number(shift: Shift, facts: Iterable[Fact]) -> Amount:
    found = _matches(pattern_of(shift.atom), facts)
    return found[0].args[shift.position] if len(found) == 1 else None


def _may_change(pattern: Pattern, scene: Scene) -> bool:
    """Each rule is asked alone, since rules that contradict each other do not say "unchanged"."""
    state = scene.state
    for applied, said in zip(scene.speakers, scene.alone, strict=True):
        claims = scene.entailed(applied.claims)
        if (
            any(state.truth(fact) is not True for fact in _matches(pattern, said.add))
            or any(state.truth(fact) is not False for fact in _matches(pattern, said.remove))
            or any(_reaches_unlisted(claim, pattern, state, said) for claim in claims)
        ):
            return True
    return False


def _reaches_unlisted(claim: Claim, pattern: Pattern, state: State, said: Prediction) -> bool:
    """A prediction lists neither the unknown facts that `_` removes, nor an untold number."""
    if isinstance(claim, Outcome) or not pattern.overlaps(reach := pattern_of(claim.atom)):
        return False
    if isinstance(claim, Shift):
        return not _matches(reach, said.add)
    pairs = zip(pattern.args, reach.args, strict=True)
    shared = Pattern(pattern.name, tuple(b if a is ANY else a for a, b in pairs))
    is_listed = ANY not in shared.args and _matches(shared, state.true | state.false)
    return claim.does is Does.REMOVE and state.is_open(shared) and not is_listed


def _matches(pattern: Pattern, facts: Iterable[Fact]) -> list[Fact]:
    return list(filter(pattern.overlaps, facts))
