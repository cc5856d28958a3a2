"""Values that pass some comparisons, found by min-conflicts repair (Minton and others, 1992).

A slot that takes part in a failed comparison moves to one of the values at which a comparison of
its own changes from true to false, or just beside it. So `T > 100, T <= 120` gives 101.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import ROUND_FLOOR, Context, Decimal, DecimalException
from functools import reduce
from itertools import pairwise
from operator import itemgetter
from random import Random

from rulekit.language.arithmetic import Amount, Ratio, calculate, relate
from rulekit.language.conditions import operands
from rulekit.language.facts import Value, is_name
from rulekit.language.rules import Comparison, Expression, Operation, Variable

FIRST_DAY = date(2030, 1, 1)

_ROUGH = Context(prec=12)
_STEPS_A_TEST = 6
_MAX_STEPS = 120


class System:
    """Comparisons without aggregates. An operation may have any number of arguments.

    A slot has a value, or a formula that works one out from other slots.
    """

    def __init__(self) -> None:
        self.tests: list[Comparison] = []
        self.values: dict[Variable, Value] = {}
        self._formulas: dict[Variable, Expression] = {}
        self._results: dict[Variable, Amount] = {}

    def define(self, slot: Variable, formula: Expression) -> None:
        """It is a test instead if the slot has a formula already, or would depend on itself."""
        if slot in self._formulas or slot in self._reach(formula):
            self.tests.append(Comparison("=", (slot, formula)))
        else:
            self._formulas[slot] = formula

    @property
    def parts(self) -> list[Comparison | Expression]:
        return [*self.tests, *self._formulas.values()]

    def value(self, expression: Expression) -> Amount:
        match expression:
            case Variable() if expression in self._formulas:
                if expression not in self._results:
                    self._results[expression] = self.value(self._formulas[expression])
                return self._results[expression]
            case Variable():
                return self.values.get(expression)
            case Operation("-", (only,)):
                return calculate("-", 0, self.value(only))
            case Operation(operator, args) if args:
                return reduce(lambda a, b: calculate(operator, a, b), map(self.value, args))
        return expression if isinstance(expression, Value) else None

    def repair(self, random: Random, choices: Mapping[Variable, Sequence[Value]]) -> None:
        """Pass as many tests as a few steps allow. A slot with `choices` keeps to those."""
        inputs = [(test, self._free_in(test)) for test in self.tests]
        for _ in range(min(_STEPS_A_TEST * len(inputs), _MAX_STEPS)):
            if not (failed := [(t, slots) for t, slots in inputs if slots and not self._passes(t)]):
                return
            test, slots = random.choice(failed)
            moves = []
            for slot in random.sample(slots, min(len(slots), random.choice([1, 8, 8]))):
                own = [each for each, read in inputs if slot in read]
                scored = self._moves(slot, choices.get(slot), test, own)
                moves += [((*score, random.random()), slot, value) for score, value in scored]
            self._set(*min(moves, key=itemgetter(0))[1:])

    def _moves(
        self,
        slot: Variable,
        choices: Sequence[Value] | None,
        chosen: Comparison,
        tests: Sequence[Comparison],
    ) -> Iterator[tuple[tuple[int, ...], Value]]:
        """Values for a slot, each with a score that is lower the more it mends, and the plainer."""
        present, passed = self.values[slot], sum(map(self._passes, tests))
        for value in choices or dict.fromkeys(self._options(slot, tests)):
            self._set(slot, value)
            harm = passed - sum(map(self._passes, tests))
            yield (not self._passes(chosen), harm, oddness(value)), value
        self._set(slot, present)

    def _set(self, slot: Variable, value: Value) -> None:
        self.values[slot] = value
        self._results.clear()

    def _passes(self, test: Comparison) -> bool:
        return bool(relate(test.operator, *map(self.value, test.args)))

    def _reach(self, node: Expression | Comparison) -> list[Variable]:
        found: dict[Variable, None] = {}
        pending = [node]
        while pending:
            for operand, _ in operands(pending.pop()):
                if isinstance(operand, Variable) and operand not in found:
                    found[operand] = None
                    pending += [self._formulas[operand]] if operand in self._formulas else []
        return list(found)

    def _free_in(self, test: Comparison) -> list[Variable]:
        return [slot for slot in self._reach(test) if slot not in self._formulas]

    def _options(self, slot: Variable, tests: Sequence[Comparison]) -> Iterator[Value]:
        present = self.values[slot]
        yield present
        edges = [edge for test in tests for edge in self._edges(slot, present, test)]
        yield from (near for edge in edges for near in _around(edge))
        numbers = sorted(edge for edge in edges if not isinstance(edge, str))
        for low, high in pairwise(numbers):
            yield from _values(calculate("/", calculate("+", low, high), 2))
        if not isinstance(present, str):
            yield from _values(calculate("*", present, 2), -1, 0, 1, 2)

    def _edges(self, slot: Variable, present: Value, test: Comparison) -> list[Value]:
        """Where the two sides meet, if they are linear in the slot. If not, it is a step there."""
        if slot in test.args:
            self._set(slot, present)
            return _values(self.value(test.args[test.args[0] == slot]))
        day = _day(present)
        start = 0 if isinstance(present, str) else present
        gaps = []
        for step in (0, 1):
            for moved in _later(day, step) if day else _values(calculate("+", start, step)):
                self._set(slot, moved)
                gaps.append(calculate("-", *map(self.value, test.args)))
        distance = calculate("/", gaps[0], calculate("-", *gaps)) if len(gaps) == 2 else None
        if day:
            return [each for days in _values(distance) for each in _later(day, days)]
        return _values(calculate("+", start, distance))


def _values(*amounts: Amount) -> list[Value]:
    """Those that a fact could hold, with a fraction rounded."""
    found: list[Value] = []
    for amount in amounts:
        if isinstance(amount, Ratio):
            with suppress(DecimalException):
                found.append(_ROUGH.divide(amount.numerator, amount.denominator))
        elif isinstance(amount, Value):
            found.append(amount)
    return found


def _around(edge: Value) -> list[Value]:
    if day := _day(edge):
        return [edge, *_later(day, 1), *_later(day, -1)]
    if isinstance(edge, str):
        return [edge, f"{edge}_1", "a", "z", edge[:-1], f"{edge} "]
    whole = Decimal(edge).to_integral_value(ROUND_FLOOR)
    steps = (calculate("+", whole, step) for step in (-1, 0, 1))
    found = _values(*steps, edge)
    return (
        found
        if len(found) == 4
        else _values(edge, calculate("*", edge, 2), calculate("/", edge, 2))
    )


def _day(value: Value) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(value[:10]) if isinstance(value, str) else None
    return None


def _later(day: date, days: Value) -> list[Value]:
    """The date after that many whole days, if the calendar goes so far."""
    if isinstance(days, str) or not -3_000_000 < days < 3_000_000:
        return []
    with suppress(OverflowError):
        return [(day + timedelta(int(days))).isoformat()]
    return []


def oddness(value: Value) -> int:
    """People would rather read a whole number above zero, and a name or a date than a string."""
    if isinstance(value, str):
        return not (is_name(value) or _day(value))
    return (value <= 0) + (value < 0) + (value != Decimal(value).to_integral_value())
