"""Counting the steps that clingo takes over the joins of `engine/stages.py`, within a budget.

Nothing here decides whether a rule applies. Rows that differ only in variables which nothing reads
later are one row with a weight, so a cross product is counted without being built.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import zip_longest
from typing import Any

from rulekit.engine.bodies import Scope
from rulekit.engine.rows import TRUE, UNTOLD, Index, Routes, Row, Rows, Step, Tables
from rulekit.language.arithmetic import Amount, Unknown, calculate, relate
from rulekit.language.conditions import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Expression,
    Known,
    Not,
    Operation,
    Unless,
    Variable,
    aggregates_in,
    operands,
    variables_in,
)
from rulekit.language.facts import ANY, Value

# What each costs in steps. A step is one try at a match; benchmarks/speed/explosions.py times them.
KEPT = 5
"""A partial match that is stored for the next condition."""
OPERAND = 15
"""A number that goes to Python for a comparison or for arithmetic."""
FACT = 15
"""A fact that is derived, or unknown."""
RESULT = 80
"""A binding of a rule, and each fact that it predicts."""
TERM = 250
"""A distinct term of an aggregate, which has to be put in order."""


class OverBudgetError(Exception):
    """The budget is spent. It never leaves the engine."""


class Meter:
    """Joins over some tables. Raises `OverBudgetError` before it takes a step too many.

    In a recursive block, the grounder settles no test that needs rules of its own.
    """

    def __init__(
        self, routes: Routes, tables: Tables, budget: int, *, is_recursive: bool = False
    ) -> None:
        self.spent, self._is_recursive = 0, is_recursive
        self._routes, self._tables, self._budget = routes, tables, budget
        self._indexes: dict[Step, Index] = {}

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self._budget:
            raise OverBudgetError

    def join(
        self,
        conditions: tuple[Condition, ...],
        rows: Rows,
        wanted: Iterable[Variable],
        computed: frozenset[Variable] = frozenset(),
        toll: int = 0,
    ) -> Rows:
        """Every way in which the conditions may extend the rows, with the variables wanted.

        `toll` is what the caller will spend on each. Rows that cannot be paid for are never built.
        """
        outer = Scope((), frozenset(rows.names), computed)
        steps = self._routes.of(conditions, outer, frozenset(wanted))
        for step, following in zip_longest(steps, steps[1:]):
            self.spend(_entry(step) * rows.total)
            if isinstance(step.condition, Atom):
                rows = self._matched(step, rows, _entry(following) if following else toll)
            else:
                rows = self._tested(step, rows)
        return rows

    def _matched(self, step: Step, rows: Rows, toll: int) -> Rows:
        if (index := self._indexes.get(step)) is None:
            index = self._indexes[step] = Index(step)
        index.catch_up(self._tables)
        key_of, sizes = rows.picker(step.key), index.sizes
        tries = sum(n * sizes.get(key_of(row), 0) for row, n in rows.weights.items())
        self.spend(tries)
        if self.spent + toll * tries > self._budget:
            raise OverBudgetError

        names = [name for name in rows.names if name in step.kept]
        kept_of = rows.picker(names)
        found: dict[Row, int] = {}
        for row, weight in rows.weights.items():
            if matches := index.matches.get(key_of(row)):
                own, kept = row[0], kept_of(row)
                for (grade, values), times in matches.items():
                    longer = (own if own < grade else grade, *kept, *values)
                    found[longer] = found.get(longer, 0) + weight * times
            if len(found) * KEPT > self._budget:
                raise OverBudgetError
        return Rows((*names, *index.names), found)

    def _tested(self, step: Step, rows: Rows) -> Rows:
        key_of = rows.picker(step.key)
        results = dict(self._results(step, set(map(key_of, rows.weights))))
        names = [name for name in rows.names if name in step.kept]
        kept_of = rows.picker(names)
        found: Counter[Row] = Counter()
        for row, weight in rows.weights.items():
            truth, *values = results[key_of(row)]
            if truth is not False:
                grade = row[0] if truth else min(row[0], UNTOLD)
                found[(grade, *kept_of(row), *values)] += weight
        return Rows((*names, *step.binds), found)

    def _results(self, step: Step, keys: Collection[Row]) -> Iterator[tuple[Row, Row]]:
        """For each key, whether the test holds (None if that is in doubt) and what it assigns."""
        condition = step.condition
        if isinstance(condition, Comparison):
            yield from self._compared(step, condition, keys)
            return
        assert isinstance(condition, Not | Known | Unless)
        literals = condition.literals if isinstance(condition, Unless) else (condition.atom,)
        groups = self._groups(literals, step, keys, ())
        for key in keys:
            sureties = [row[0] == TRUE for row, _ in groups.get(key, ())]
            if self._is_recursive and not (isinstance(condition, Not) and not step.scope.computed):
                yield key, (None,)
            elif isinstance(condition, Known):
                is_clear = all(sureties) and _are_values(key)
                yield key, (not condition.negated if is_clear else None,)
            else:
                yield key, (False if any(sureties) else None if sureties else True,)

    def _compared(
        self, step: Step, comparison: Comparison, keys: Collection[Row]
    ) -> Iterator[tuple[Row, Row]]:
        totals = {a: self._aggregated(a, step, keys) for a in aggregates_in(comparison)}
        for key in keys:
            given: dict[Any, Any] = dict(zip(step.key, key, strict=True))
            given.update((aggregate, each[key]) for aggregate, each in totals.items())
            if step.binds:
                assert comparison.assignment
                amount = _amount(comparison.assignment[1], given)
                if isinstance(amount, Value):
                    yield key, (True, amount)
                else:  # no two unknown values may be taken for one
                    yield key, (False if amount is None else None, object())
            elif comparison.operator:
                left, right = (_amount(side, given) for side in comparison.args)
                yield key, (relate(comparison.operator, left, right),)
            else:  # the amount of a numeric effect
                yield key, (True,)

    def _aggregated(
        self, aggregate: Aggregate, step: Step, keys: Collection[Row]
    ) -> dict[Row, Amount]:
        literals = tuple(map(_with_variables, enumerate(aggregate.literals)))
        reads = variables_in([Comparison("=", (aggregate.term,))])
        size = sum(1 for _ in operands(aggregate.term))
        shared = tuple(step.scope.shared_with(Comparison("=", (aggregate,))))
        own_keys = {key: tuple(key[step.key.index(name)] for name in shared) for key in keys}
        distinct_keys = set(own_keys.values())
        groups = self._groups(literals, step._replace(key=shared), distinct_keys, reads)
        results: dict[Row, Amount] = {}
        for key in distinct_keys:
            matches = groups.get(key, ())
            self.spend(TERM + sum(n for _, n in matches) * OPERAND * (1 + size))
            terms: Counter[Amount] = Counter()
            for row, weight in matches:
                terms[_amount(aggregate.term, dict(zip(reads, row[1:], strict=True)))] += weight
            distinct = len(matches if Unknown() in terms else terms)
            self.spend(distinct * TERM)
            is_clear = _are_values(key) and all(row[0] == TRUE for row, _ in matches)
            is_settled = is_clear and not self._is_recursive
            results[key] = _folded(aggregate.function, terms) if is_settled else Unknown()
        return {key: results[own] for key, own in own_keys.items()}

    def _groups(
        self,
        literals: tuple[Condition, ...],
        step: Step,
        keys: Iterable[Row],
        wanted: Sequence[Variable],
    ) -> dict[Row, list[tuple[Row, int]]]:
        """The matches of an inner conjunction for each key, with their weights."""
        start = Rows(step.key, {(TRUE, *key): 1 for key in keys})
        computed = step.scope.computed.intersection(step.key)
        rows = self.join(literals, start, (*step.key, *wanted), computed, KEPT)
        self.spend(KEPT * rows.total)
        key_of, values_of = rows.picker(step.key), rows.picker(wanted)
        groups = defaultdict(list)
        for row, weight in rows.weights.items():
            groups[key_of(row)].append(((row[0], *values_of(row)), weight))
        return groups


def named_wildcards(atom: Atom, stem: object = "") -> Atom:
    """The atom with a variable of its own for each `_`, so that every match counts."""
    args = (Variable(f"_{stem}.{i}") if t is ANY else t for i, t in enumerate(atom.args))
    return replace(atom, args=tuple(args))


def _entry(step: Step) -> int:
    """What each row costs that comes to a step."""
    if isinstance(step.condition, Comparison):
        return KEPT + OPERAND * sum(1 for _ in operands(step.condition))
    return KEPT


def _with_variables(numbered: tuple[int, Condition]) -> Condition:
    number, condition = numbered
    return named_wildcards(condition, number) if isinstance(condition, Atom) else condition


def _are_values(key: Row) -> bool:
    return all(isinstance(each, Value) for each in key)


def _amount(expression: Expression, given: Mapping[Any, Any]) -> Amount:
    if isinstance(expression, Operation):
        amounts = [_amount(arg, given) for arg in expression.args]
        return calculate(expression.operator, amounts[0] if amounts[1:] else 0, amounts[-1])
    if isinstance(expression, Aggregate):
        result: Amount = given[expression]
        return result
    value = given[expression] if isinstance(expression, Variable) else expression
    return value if isinstance(value, Value) else Unknown()


def _folded(function: str, terms: Mapping[Amount, int]) -> Amount:
    if function in ("min", "max"):
        return reduce(lambda a, b: calculate(function, a, b), terms) if terms else None
    total: Amount = 0
    for term, times in terms.items():
        total = calculate("+", total, calculate("*", term, times))
    return total
