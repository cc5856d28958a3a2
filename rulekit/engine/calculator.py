"""The arithmetic that compiled rules call back for, on interned numbers."""

from collections.abc import Collection, Iterator
from decimal import Decimal
from enum import Enum
from math import inf

from rulekit.engine.solving import Callback
from rulekit.engine.symbols import SOME, Symbols
from rulekit.language.arithmetic import Amount, Ratio, Unknown, bears_out, calculate, relate
from rulekit.language.conditions import Aggregate, Comparison, Expression, Operation
from rulekit.language.facts import Value, Wildcard
from rulekit.language.results import Shift


class _Start(Enum):
    NOTHING = "the `min` or `max` of no match, which the first one replaces"


class Calculator(Symbols):
    """Symbols that also stand for results that are no values: a ratio, an unknown, or none.

    A callback takes the number of a formula, and then that of each of its `operands`.
    """

    def __init__(self) -> None:
        super().__init__()
        self._formulas: list[Comparison | Expression] = []
        self._domains: list[frozenset[int]] = []
        self._odd_numbers: dict[Amount | _Start, int] = {}
        self._odd: dict[int, Amount] = {SOME: Unknown()}
        self._ceiling: float = inf
        self.shifts: list[Shift] = []
        """The numeric effects, each at the number of its site."""

    def allow(self, values: int) -> None:
        """From now on, raise `OverflowError` once more than this many new values are computed."""
        self._ceiling = len(self._values) + values

    def formula(self, node: Comparison | Expression) -> int:
        self._formulas.append(node)
        return len(self._formulas) - 1

    def domain(self, values: Collection[Value | Wildcard]) -> int:
        """A number for the values that a state's unknown facts name. `SOME` covers the rest."""
        self._domains.append(frozenset(map(self.number, values)))
        return len(self._domains) - 1

    @property
    def tests(self) -> dict[str, Callback]:
        return super().tests | {
            "surely": lambda *args: self._relate(*args) is True,
            "possibly": lambda *args: self._relate(*args) is not False,
            "evaluate": lambda *args: self._intern(self._evaluate(*args)),
            "assign_true": self._assign_true,
            "assign_possible": self._assign_possible,
            "start": self._start,
            "fold": self._fold,
            "doubted": self._doubted,
            "alike": self._alike,
            "stand_in": self._stand_in,
            "vague": self._vague,
            "unnamed": lambda *numbers: any(n in self._odd for n in numbers),
            "is_number": self._is_number,
            "is_exact": self._is_exact,
            "fits": self._fits,
        }

    def amount(self, number: int) -> Amount:
        return self._odd[number] if number in self._odd else self.value(number)

    def _intern(self, amount: Amount | _Start) -> int:
        if len(self._values) > self._ceiling:
            raise OverflowError
        if isinstance(amount, Value):
            return self.number(amount)
        if amount not in self._odd_numbers:
            number = self._odd_numbers[amount] = self.anonymous()
            self._odd[number] = None if isinstance(amount, _Start) else amount
        return self._odd_numbers[amount]

    def _evaluate(self, formula: int, *numbers: int) -> Amount:
        return _work_out(self._formulas[formula], map(self.amount, numbers))

    def _relate(self, formula: int, *numbers: int) -> bool | None:
        comparison, amounts = self._formulas[formula], map(self.amount, numbers)
        assert isinstance(comparison, Comparison)
        left, right = (_work_out(side, amounts) for side in comparison.args)
        return relate(comparison.operator, left, right)

    def _assign_true(self, *args: int) -> list[int]:
        amount = self._evaluate(*args)
        return [self._intern(amount)] if isinstance(amount, Value) else []

    def _assign_possible(self, *args: int) -> list[int]:
        amount = self._evaluate(*args)
        if amount is None:
            return []
        return [self._intern(amount if isinstance(amount, Value | Unknown) else Unknown())]

    def _is_number(self, number: int) -> bool:
        return isinstance(self.amount(number), int | Decimal)

    def _is_exact(self, number: int) -> bool:
        return isinstance(self.amount(number), int | Decimal | Ratio)

    def _fits(self, site: int, target: int, new: int) -> int:
        answer = bears_out(self.shifts[site], self.amount(target), self.amount(new))
        return 2 if answer is None else answer

    def _function(self, site: int) -> str:
        aggregate = self._formulas[site]
        assert isinstance(aggregate, Aggregate)
        return aggregate.function

    def _start(self, site: int) -> int:
        return self._intern(_Start.NOTHING if self._function(site) in ("min", "max") else 0)

    def _fold(self, site: int, so_far: int, term: int, times: int) -> int:
        function, result, amount = self._function(site), self.amount(so_far), self.amount(term)
        if function in ("count", "sum"):
            return self._intern(calculate("+", result, calculate("*", amount, times)))
        if so_far == self._start(site):
            return self._intern(amount)
        return self._intern(calculate(function, result, amount))

    def _doubted(self, site: int, so_far: int) -> int:
        result = self.amount(so_far)
        if self._function(site) == "count" and isinstance(result, Value):
            return self._intern(Unknown(at_least=int(result)))
        return self._intern(Unknown())

    def _alike(self, domain: int, one: int, other: int) -> bool:
        """Whether two numbers could stand for one value."""
        if one == other or self._vague(one, other):
            return True
        return SOME in (one, other) and self._stand_in(domain, max(one, other)) == SOME

    def _vague(self, *numbers: int) -> bool:
        """Whether one of them is an unknown result, which could be any value at all."""
        return any(number != SOME and number in self._odd for number in numbers)

    def _stand_in(self, domain: int, number: int) -> int:
        return number if number in self._domains[domain] else SOME


def _work_out(node: Comparison | Expression, operands: Iterator[Amount]) -> Amount:
    if not isinstance(node, Operation):
        return next(operands)
    amounts = [_work_out(arg, operands) for arg in node.args]
    return calculate(node.operator, 0 if len(amounts) == 1 else amounts[0], amounts[-1])
