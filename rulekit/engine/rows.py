"""What `engine/joins.py` counts with: tables, partial matches, and the way from one to the next."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rulekit.engine.bodies import Scope
from rulekit.engine.picking import picker
from rulekit.engine.stages import StagedBodies
from rulekit.language.conditions import Atom, Condition, Variable, variables_in
from rulekit.language.facts import ANY, Signature, Value

# The grades of a fact or a match. It is `UNTOLD` where counting cannot say if it is known true.
UNKNOWN, UNTOLD, TRUE = range(3)

Row = tuple[Any, ...]
"""A grade, and then values. What is no `Value` stands for an unknown one."""

Tables = Mapping[Signature, Sequence[Row]]
"""The facts that may be true. A table may grow at its end."""


class Rows(NamedTuple):
    """Partial matches, each with how many it stands for."""

    names: tuple[Variable, ...]
    weights: Mapping[Row, int]

    @property
    def total(self) -> int:
        return sum(self.weights.values())

    def picker(self, names: Iterable[Variable]) -> Callable[[Row], Row]:
        return picker([self.names.index(name) + 1 for name in names])

    def instances(self, atom: Atom) -> Iterator[Row]:
        """The fact that each row makes of an atom. Its `_` becomes a value of that row's own."""
        places = [self.names.index(t) + 1 if isinstance(t, Variable) else 0 for t in atom.args]
        if all(places):
            return map(picker([0, *places]), self.weights)
        pairs = list(zip(places, atom.args, strict=True))
        return (
            (row[0], *(row[i] if i else row if term is ANY else term for i, term in pairs))
            for row in self.weights
        )


START = Rows((), {(TRUE,): 1})


class Step(NamedTuple):
    """A stage, with the variables that it looks up by, those that it binds, and those kept."""

    condition: Condition
    scope: Scope
    key: tuple[Variable, ...]
    binds: tuple[Variable, ...]
    kept: frozenset[Variable]


class Routes:
    """The steps of each conjunction, worked out once for any number of states."""

    def __init__(self, bodies: StagedBodies) -> None:
        self.bodies = bodies
        self._found: dict[object, list[Step]] = {}

    def of(
        self, conditions: tuple[Condition, ...], outer: Scope, wanted: frozenset[Variable]
    ) -> list[Step]:
        key = conditions, outer, wanted
        if key not in self._found:
            self._found[key] = self._steps(conditions, outer, set(wanted))
        return self._found[key]

    def _steps(
        self, conditions: Sequence[Condition], outer: Scope, needed: set[Variable]
    ) -> list[Step]:
        parts: list[tuple[Condition, Scope, tuple[Variable, ...]]] = []
        for stage in self.bodies.stages(conditions, outer):
            if not isinstance(stage.condition, Atom):
                parts.append(stage)
                continue
            atom, links = self.bodies.loosened(stage)
            binds = tuple(v for v in variables_in([atom]) if v not in stage.scope.bound)
            parts.append((atom, stage.scope, binds))
            parts += ((link, stage.scope.extended((), binds), ()) for link in links)
        steps = []
        for condition, scope, binds in reversed(parts):
            key = tuple(scope.shared_with(condition))
            steps.append(Step(condition, scope, key, binds, frozenset(needed)))
            needed.update(key)
        return steps[::-1]


class Index:
    """The matches of a step's fact, by key. Those that differ only under a `_` are one."""

    def __init__(self, step: Step) -> None:
        assert isinstance(step.condition, Atom)
        self.names = [name for name in step.binds if name in step.kept]
        self.matches: dict[Row, Counter[tuple[int, Row]]] = defaultdict(Counter)
        self.sizes: Counter[Row] = Counter()
        self._atom, self._read = step.condition, 0
        self._seen: set[Row] = set()
        args = self._atom.args
        self._key_of, self._kept_of, self._named = (
            picker([args.index(name) + 1 for name in names])
            for names in (step.key, self.names, (*step.key, *step.binds))
        )
        self._constants = [(i, t) for i, t in enumerate(args, 1) if isinstance(t, Value)]
        firsts = ((i, args.index(t) + 1) for i, t in enumerate(args, 1) if isinstance(t, Variable))
        self._repeats = [(i, first) for i, first in firsts if i != first]

    def catch_up(self, tables: Tables) -> None:
        table = tables.get(self._atom.signature, ())
        facts, self._read = table[self._read :], len(table)
        for i, constant in self._constants:
            facts = [fact for fact in facts if fact[i] == constant]
        for i, first in self._repeats:
            facts = [fact for fact in facts if fact[i] == fact[first]]
        has_wildcards = ANY in self._atom.args
        for fact in facts:
            if has_wildcards:
                if (named := (fact[0], self._named(fact))) in self._seen:
                    continue
                self._seen.add(named)
            key = self._key_of(fact)
            self.matches[key][fact[0], self._kept_of(fact)] += 1
            self.sizes[key] += 1
