"""The start of a rule: its action, and the conditions that bring in its other variables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rulekit.engine.search.scenes import Scene
from rulekit.engine.search.shapes import OPPOSITES, Test
from rulekit.engine.search.tables import MAX_ROWS, Row, Table
from rulekit.engine.verdicts import Verdict, judge
from rulekit.language.program import Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Not,
    Rule,
    Term,
    Unless,
    Variable,
    bound_by,
    variables_in,
)
from rulekit.language.states import Transition
from rulekit.language.subsumption import substitute

_ROWS_PER_CASE = 10


@dataclass
class Draft:
    """A stem with links added to it, and its length in bits.

    Most drafts are never looked at closely. They are ranked on `sample`, their bindings in a few
    cases that end with the surprise, and `table`, their bindings in all, is made on demand.
    """

    stem: Rule
    bits: float
    sample: Table
    base: Table
    """The table of the stem, or of the draft with one link less."""
    reach: Sequence[int]
    """The cases that it might explain."""

    @cached_property
    def table(self) -> Table | None:
        """None if there are too many bindings."""
        return _extend(self.base, self.sample.links[-1]) if self.sample.links else self.base

    def linked(self, link: Test, bits: float) -> "Draft | None":
        if self.table and (sample := _extend(self.sample, link)):
            return Draft(self.stem, self.bits + bits, sample, self.table, self.reach)
        return None

    def variables(self) -> list[Variable]:
        """One for each column."""
        own = bound_by((self.stem.action, *self.stem.conditions))
        return [*own, *map(variable, range(len(own), self.sample.width))]

    def conditions(self, tests: Iterable[Test | Condition] = ()) -> list[Condition]:
        """The stem's conditions, the links and some more tests, in the rule language."""
        variables, conditions = self.variables(), list(self.stem.conditions)
        for i, part in enumerate((*self.sample.links, *tests), self.sample.width):
            conditions += (
                part.conditions(variables, variable(i)) if isinstance(part, Test) else [part]
            )
        return conditions


def variable(tag: object) -> Variable:
    """No rule's text can hold this name, so it cannot clash with a borrowed one."""
    return Variable(f"V#{tag}")


def bare(history: Sequence[Transition], scenes: Sequence[Scene]) -> tuple[Rule, Table]:
    """The action with no condition, and its bindings."""
    name, args = history[-1].action
    stem = Rule(name, Atom(name, tuple(map(variable, range(len(args))))))
    return stem, Table(scenes, [[transition.action.args] for transition in history], len(args))


def applications(
    program: Program, rules: Sequence[Rule], history: Sequence[Transition]
) -> list[list[Verdict | None]]:
    """For each rule and case: None if it is known not to apply, or else the bindings that do."""
    # A rule that only says `succeeds` is supported under every binding under which it applies.
    probes = [replace(rule, effects=(), shifts=(), outcome=True) for rule in rules]
    found = judge(program, probes, [replace(transition, ok=True) for transition in history])
    return [[verdicts.get(rule.name) for verdicts in found] for rule in rules]


def table_of(
    rule: Rule, applied: Sequence[Verdict | None], scenes: Sequence[Scene]
) -> Table | None:
    """None if there are too many bindings."""
    if sum(len(verdict.bindings) for verdict in applied if verdict) > MAX_ROWS:
        return None
    names = [v.name for v in bound_by((rule.action, *rule.conditions))]
    rows: list[list[Row]] = [
        [tuple(map(dict(b).__getitem__, names)) for b in verdict.bindings] if verdict else []
        for verdict in applied
    ]
    return Table(scenes, rows, len(names))


def denial(rule: Rule) -> Condition | None:
    """That a rule does not apply, as one condition on a bare stem, if it can be said as one."""
    args = rule.action.args
    if not rule.conditions or len(bound_by([rule.action])) < len(args):
        return None
    names: dict[Variable, Term] = {
        v: variable(args.index(v) if v in args else f"{rule.name}#{v.name}")
        for v in variables_in((rule.action, *rule.conditions))
    }
    conditions = [substitute(condition, names) for condition in rule.conditions]
    match conditions:
        case [Not(atom) | Unless([Atom() as atom])]:
            return atom
        case [Atom() as atom] if len(names) == len(args):
            return Not(atom)
        case [Comparison(relation) as comparison] if relation[0] in "<>":
            return replace(comparison, operator=OPPOSITES[relation])
    literals = [condition for condition in conditions if not isinstance(condition, Unless)]
    return Unless(tuple(literals)) if literals == conditions else None


def _extend(table: Table, link: Test) -> Table | None:
    return table.extend(link, limit=_ROWS_PER_CASE * len(table.rows) + 100)
