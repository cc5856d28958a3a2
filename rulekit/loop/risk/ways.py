"""Where committed rules can lead in a few steps, to try an action there."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulekit.engine.planning import Plan
from rulekit.engine.prediction import Prediction, predict, predict_each
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.states import State
from rulekit.loop.risk.information import Setting, setting

_DEPTH = 3  # known steps before the one that is tried
_WIDTH = 100  # settings looked at, at each depth


class Way(NamedTuple):
    plan: Plan
    state: State
    """In which the plan's last action would be taken."""
    foreseers: tuple[str, ...] = ()
    """The rules that say what it would change."""


def ways(trusted: Program, start: State, actions: Sequence[Fact]) -> Iterator[Way]:
    """A shortest way to each setting that is near, and that no rule vetoes.

    Each step is on one of the things of the step before, so the search stays small.
    """
    vetoes = tuple(rule.name for rule in trusted.rules if rule.can_veto)
    laws = {rule.name for rule in trusted.rules if rule.affected}
    level, met = [Way(Plan((), vetoes), start)], set[Setting]()
    for _ in range(_DEPTH + 1):
        steps: list[tuple[Way, Fact]] = []
        for way, action in _onward(level, actions):
            if len(steps) < _WIDTH and (kind := setting(way.state, action)) not in met:
                met.add(kind)
                steps.append((way, action))
        expected = predict_each(trusted, [(way.state, action) for way, action in steps])
        level = []
        for ((plan, state, _), action), result in zip(steps, expected, strict=True):
            if result.ok is not False:
                foreseers = tuple(name for name in result.rules if name in laws)
                rules = tuple(dict.fromkeys((*plan.rules, *foreseers)))
                longer = Plan((*plan.actions, action), rules)
                yield Way(longer, state, foreseers)
                if (after := _after(state, result)).true != state.true:
                    level.append(Way(longer, after))


def way_of(trusted: Program, state: State, plan: Plan) -> Way:
    for action in plan.actions[:-1]:
        state = _after(state, predict(trusted, state, action))
    return Way(plan, state)


def _onward(level: Sequence[Way], actions: Sequence[Fact]) -> Iterator[tuple[Way, Fact]]:
    for way in level:
        things = set(way.plan.actions[-1].args if way.plan.actions else ())
        related = (a for a in actions if not (things and a.args and things.isdisjoint(a.args)))
        yield from ((way, action) for action in related)


def _after(state: State, expected: Prediction) -> State:
    return State(state.true - expected.remove | expected.add, unknown=state.unknown)
