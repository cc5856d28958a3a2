"""Conjunctions that are joined one condition at a time, in an order that depends on no state.

clingo picks the order of a long body by a guess, and a bad guess is a cross product. A chain of
short bodies leaves it no choice, so `engine/joins.py` can tell beforehand what it will take.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rulekit.engine.bodies import OPPOSITE, Bodies, Scope
from rulekit.language.conditions import (
    Atom,
    Comparison,
    Condition,
    Unless,
    Variable,
    assignments,
    bound_by,
    variables_in,
)


class Stage(NamedTuple):
    """A condition, and what is bound when its turn comes."""

    condition: Condition
    scope: Scope
    binds: tuple[Variable, ...]


class StagedBodies(Bodies):
    """Writes bodies that give the same answers as the plain ones, through a chain of rules."""

    def stages(self, conditions: Sequence[Condition], outer: Scope) -> Iterator[Stage]:
        """Each test comes as soon as it can, and a cross product as late as it can."""
        scope = Scope((), outer.bound, outer.computed | self.computed_by(conditions, outer))
        sources = self._sources(conditions, outer)
        assigned: dict[Condition, tuple[Variable, ...]] = {
            c: (v,) for v, c in assignments(conditions, outer.bound).items()
        }
        own = set(bound_by(conditions))

        def urgency(condition: Condition) -> tuple[int, int]:
            variables = variables_in([condition])
            free = [v for v in variables if v not in scope.bound]
            if not isinstance(condition, Atom):
                awaited = own.intersection(free).difference(assigned.get(condition, ()))
                return (5 if awaited else 1), 0
            if any(
                sources[v] != (condition, condition.args.index(v)) for v in sources.keys() & free
            ):
                return 4, 0  # a computed value is best taken from where it is computed
            if not free:
                return 0, 0
            return (2 if len(free) < len(variables) else 3), len(free)

        pending = list(dict.fromkeys(conditions))
        while pending:
            condition = min(pending, key=urgency)
            pending.remove(condition)
            binds = assigned.get(condition, ())
            if isinstance(condition, Atom):
                binds = tuple(v for v in bound_by([condition]) if v not in scope.bound)
            yield Stage(condition, scope, binds)
            scope = scope.extended((), binds)

    def loosened(self, stage: Stage) -> tuple[Atom, list[Comparison]]:
        """A stage's fact with new variables where only `@alike` can match it, and those links."""
        assert isinstance(stage.condition, Atom)
        atom = self._lookup("possible", stage.condition, stage.scope, _firsts(stage))[0]
        pairs = zip(stage.condition.args, atom.args, strict=True)
        return atom, [Comparison("=", pair) for pair in pairs if pair[0] != pair[1]]

    def _conjunction(
        self, mode: str, conditions: Sequence[Condition], outer: Scope
    ) -> tuple[list[str], Scope]:
        if not conditions or (len(conditions) == 1 and isinstance(conditions[0], Atom)):
            return super()._conjunction(mode, conditions, outer)
        names = [v for v in variables_in(conditions) if v in outer.bound]
        literals = list(outer.literals)
        for stage in self.stages(conditions, outer):
            rows = self._kept(names, literals)
            literals = [rows, *self._stage(mode, stage, rows)]
            names += stage.binds
        if outer.bound:  # the caller joins its own literals to these
            literals = [self._kept(names, literals)]
        return literals, stage.scope.extended(literals, stage.binds)

    def _stage(self, mode: str, stage: Stage, rows: str) -> list[str]:
        condition = stage.condition
        if isinstance(condition, Atom):
            return self._lookup(mode, condition, stage.scope, _firsts(stage))[1]
        shared = stage.scope.shared_with(condition)
        scope = replace(stage.scope, literals=(self._kept(shared, [rows]),))
        if isinstance(condition, Unless):
            body = self.body(OPPOSITE[mode], condition.literals, scope)
            return [f"not {self._kept(shared, [*scope.literals, *body])}"]
        if not stage.binds:
            return self._test(mode, condition, scope)
        assert isinstance(condition, Comparison)
        assert condition.assignment
        results, call = self._call(f"assign_{mode}", condition.assignment[1], scope)
        return [*results, f"{self.term(stage.binds[0])}={call}"]

    def _kept(self, variables: Iterable[Variable], literals: Iterable[str]) -> str:
        head = self._head("stage", variables)
        self.emit(head, *literals)
        return head


def _firsts(stage: Stage) -> dict[Variable, object]:
    """Where in its fact a stage first meets each variable that it binds."""
    atom = stage.condition
    assert isinstance(atom, Atom)
    return {variable: (atom, atom.args.index(variable)) for variable in stage.binds}
