"""Why an expectation was not met: the rules that would have met it, and what stopped them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rulekit.engine.compiler import with_implied
from rulekit.language.conditions import Atom, Unless, Variable, join
from rulekit.language.facts import ANY, Fact
from rulekit.language.program import Program
from rulekit.language.rules import Does, Effect, Moves, Policy, Rule, Shift, kind_of
from rulekit.language.subsumption import Substitution, substitute
from rulekit.language.tests import (
    Applies,
    Expectation,
    Nothing,
    Outcome,
    Permission,
    Unchanged,
    pattern_of,
)
from rulekit.language.vacuity import action_hint
from rulekit.report.checks import Application
from rulekit.report.grounds import unified
from rulekit.report.obstacles import explain
from rulekit.testing.scenes import Scene

_MAX_OBSTACLES = 5


@dataclass(frozen=True, slots=True)
class Obstacle:
    """A rule or a policy that would have given the expected result, had it applied."""

    block: Rule | Policy
    application: Application
    reason: str


@dataclass(frozen=True, slots=True)
class Miss:
    """`obstacles` are the nearest few, nearest first. `hint` may be empty."""

    expected: Expectation
    obstacles: tuple[Obstacle, ...]
    hint: str


def miss_of(expected: Expectation, scene: Scene, program: Program) -> Miss:
    blocks = list(dict.fromkeys(_candidates(expected, scene, program)))
    found = (_obstacle(each, scene) for each in blocks)
    obstacles = sorted((each for each in found if not each.application.applies), key=_distance)
    hint = _hint(expected, scene, program, has_candidates=bool(blocks))
    return Miss(expected, tuple(obstacles[:_MAX_OBSTACLES]), hint)


def _obstacle(block: Rule | Policy, scene: Scene) -> Obstacle:
    """A requirement that is not broken is an `unless` line to the engine, which nobody wrote."""
    application = explain(block, scene.program, scene.state, scene.action)
    checks = application.attempt.obstacles if application.attempt else ()
    if checks and isinstance(first := checks[0].condition, Unless):
        written: list[Rule | Policy] = [*scene.program.rules, *scene.program.policies]
        requires = next(each.requires for each in written if each.span == block.span)
        if requires and first.literals[: len(requires)] == requires:
            told = "may be met" if application.applies is None else "is met"
            return Obstacle(block, application, f"`requires {join(requires)}` {told}")
    return Obstacle(block, application, str(application))


def _candidates(expected: Expectation, scene: Scene, program: Program) -> Iterator[Rule | Policy]:
    clauses = [clause for rule in scene.program.rules for clause in _clauses(rule)]
    match expected:
        case Applies(name, negated=False):
            yield from (rule for rule in program.rules if rule.name == name)
        case Permission(False, None):
            yield from scene.program.policies
        case Permission(False, name):
            yield from (policy for policy in program.policies if policy.name == name)
        case Outcome(ok, error):
            alike = (clause for clause in clauses if clause.outcome is ok)
            yield from (each for each in alike if kind_of(error) in (None, kind_of(each.error)))
        case Effect() | Shift():
            for clause in clauses:
                for atom in _affected(clause, expected, program):
                    yield from _aimed(clause, atom, expected.atom, scene.action)


def _clauses(rule: Rule) -> Iterator[Rule]:
    return (replace(clause, span=rule.span) for clause in rule.clauses())


def _affected(clause: Rule, expected: Effect | Shift, program: Program) -> Iterator[Atom]:
    """The facts of its effects that are of the expected sort. A number comes and goes as a fact."""
    does = expected.does if isinstance(expected, Effect) else Does.ADD
    effects = with_implied(program.vocabulary, clause.effects)
    yield from (effect.atom for effect in effects if effect.does is does)
    if does is not Does.REVEAL:
        yield from (shift.atom for shift in clause.shifts)


def _aimed(clause: Rule, effect: Atom, wanted: Atom, action: Fact) -> Iterator[Rule]:
    """The clause under the values with which its effect is the wanted one, if there are any."""
    of_action = unified(clause.action, action.args, {})
    if effect.signature != wanted.signature:
        return
    if (named := unified(effect, wanted.args, of_action or {})) is None:
        return
    values: Substitution = {Variable(name): value for name, value in named.items()}
    yield replace(clause, conditions=tuple(substitute(each, values) for each in clause.conditions))


def _distance(obstacle: Obstacle) -> tuple[bool, int]:
    attempt = obstacle.application.attempt
    return attempt is None, len(attempt.obstacles) if attempt else 0


def _hint(expected: Expectation, scene: Scene, program: Program, *, has_candidates: bool) -> str:
    match expected:
        case Permission(allowed=False) if not has_candidates:
            return _silence("policy", program.policies, scene.action)
        case Permission() | Applies() | Unchanged() | Nothing():
            return ""
        case _ if not scene.program.rules:
            return _silence("rule", program.rules, scene.action)
        case Shift() if has_candidates and _lacks_number(expected, scene):
            return f"`given` has no number for `{expected.atom}` to move from"
        case Effect(Does.REMOVE, atom) if ANY in atom.args and (left := scene.left(atom)):
            return f"`{min(map(str, left))}` would be true afterwards"
        case _ if expected in scene.claims:
            return "a rule says so, but another effect or outcome contradicts it"
        case Effect() if not has_candidates and _held_before(expected, scene):
            return f"no rule says so; to expect it to stay so, write `{expected.atom} unchanged`"
        case Outcome(ok=True) if scene.prediction.ok is None and not has_candidates:
            return "only `then succeeds` predicts success; effects and silence do not"
    return "" if has_candidates else f"no rule about `{scene.action.name}` could predict it"


def _silence(kind: str, blocks: Sequence[Rule | Policy], action: Fact) -> str:
    hint = action_hint(action.name, (block.action for block in blocks))
    return "; ".join(filter(None, (f"no {kind} is about `{action}`", hint)))


def _lacks_number(shift: Shift, scene: Scene) -> bool:
    is_given = any(map(pattern_of(shift.atom).overlaps, scene.state.true))
    return not is_given and shift.amount is not None and shift.moves is not Moves.BECOMES


def _held_before(effect: Effect, scene: Scene) -> bool:
    if effect.does is Does.REVEAL or ANY in effect.atom.args:
        return False
    return scene.state.truth(Fact.parse(str(effect.atom))) is (effect.does is Does.ADD)
