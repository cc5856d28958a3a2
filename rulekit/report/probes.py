"""Questions about one state, each put to the engine as a rule that was made up to ask it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rulekit.engine.verdicts import Finding, judge
from rulekit.language.facts import ANY, Fact, Value
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Comparison, Computed, Condition, Rule, Variable
from rulekit.language.states import State, Transition

Values = Mapping[Variable, Value]

_NAME = "probe"
_RESULT = Variable("_result")  # which no rule can write


class Answer(NamedTuple):
    """`truth` is None where unknown facts decide, or the question was `stopped` as too costly."""

    truth: bool | None
    ways: tuple[Values, ...] = ()
    """The given values, extended in each way that makes the conditions known true."""
    stopped: str | None = None


class Probe:
    """`action` is the one at hand. Unknown patterns range over its values too."""

    def __init__(self, definitions: Program, state: State, action: Fact) -> None:
        self._definitions, self._state, self._action = definitions, state, action

    def ask(self, conditions: Sequence[Condition], values: Values) -> Answer:
        """Whether the conditions hold together. Each variable is given, bound by them or local."""
        # A rule that says `fails` is supported by a refusal under just the bindings that apply.
        head = Atom(_NAME, (*values, *(ANY for _ in self._action.args)))
        rule = Rule(_NAME, head, tuple(conditions), outcome=False)
        action = Fact(_NAME, (*values.values(), *self._action.args))
        refusal = Transition("", 0, self._state, action, self._state, ok=False)
        verdict = judge(self._definitions, [rule], [refusal], briefly=True)[0].get(_NAME)
        if verdict is None:
            return Answer(False)
        if verdict.finding is not Finding.SUPPORT:
            return Answer(None, stopped=verdict.stopped)
        ways = ({Variable(name): value for name, value in each} for each in verdict.bindings)
        return Answer(True, tuple(ways))

    def value(self, expression: Computed, values: Values) -> Value | None:
        """What it comes to. None if that is unknown, no value at all, or no finite decimal."""
        ways = self.ask([Comparison("=", (_RESULT, expression))], values).ways
        return ways[0][_RESULT] if ways else None

    def facts(self, conditions: Sequence[Condition], values: Values) -> tuple[Fact, ...]:
        """The facts, derived ones included, that the conditions match where they are known true."""
        named = [_with_variables(c, i) if type(c) is Atom else c for i, c in enumerate(conditions)]
        ways = self.ask(named, values).ways
        return tuple(dict.fromkeys(fact for way in ways for fact in _matched(named, way)))


def _with_variables(atom: Atom, place: int) -> Atom:
    args = (Variable(f"_{place}_{i}") if t is ANY else t for i, t in enumerate(atom.args))
    return replace(atom, args=tuple(args))


def _matched(conditions: Sequence[Condition], way: Values) -> Iterator[Fact]:
    for atom in (c for c in conditions if isinstance(c, Atom)):
        args = (way[t] if isinstance(t, Variable) else t for t in atom.args if t is not ANY)
        yield Fact(atom.name, tuple(args))
