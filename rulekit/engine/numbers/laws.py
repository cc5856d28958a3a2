"""The laws that a number may follow, from the cases in which it moved."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import combinations, islice
from math import log2, prod
from typing import NamedTuple

from rulekit.engine.numbers.regression import Line, Points, correlation, fit, sketches
from rulekit.engine.numbers.rounding import Number, roundest
from rulekit.language.rules import Atom, Expression, Moves, Operation, Shift, Variable

Factors = tuple[Variable, ...]
"""Numbers to multiply. With none, it is the constant 1."""

MAX_POINTS = 48
"""A law is fitted to at most so many of the latest moves."""

_MAX_PAIRS = 15
_FINALISTS, _MAX_LAWS = 8, 3
_COEFFICIENT_BITS = 5


class Observation(NamedTuple):
    """The numbers in reach before an action, and what one of them was afterwards."""

    numbers: Mapping[Variable, Number]
    old: Number
    new: Number


@dataclass(frozen=True)
class Law:
    """A sum that a number rises by or, unless `is_relative`, becomes. No sum claims only `way`."""

    terms: tuple[tuple[Number, Factors], ...] | None
    is_relative: bool = True
    within: Number = 0
    way: int = 0
    saving: float = 1
    """The bits that it saves each time that it holds."""
    bits: float = 0

    @property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(v for _, factors in self.terms or () for v in factors))

    def held(self, seen: Observation) -> bool | None:
        """None if nothing was at risk. A tolerance does not excuse a number that stood still."""
        if self.terms is None:
            return seen.new != seen.old and (seen.new > seen.old) == (self.way > 0)
        error, within = self.error(seen), Fraction(self.within)
        if seen.new == seen.old:
            return False if 2 * error > within else None
        return error <= within

    def error(self, seen: Observation) -> Fraction:
        total = sum(
            prod((Fraction(seen.numbers[v]) for v in factors), start=Fraction(coefficient))
            for coefficient, factors in self.terms or ()
        )
        return abs(total + Fraction(seen.old) * self.is_relative - Fraction(seen.new))

    def shift(self, atom: Atom) -> Shift:
        if self.terms is None:
            return Shift(atom, Moves.RISES if self.way > 0 else Moves.FALLS)
        if not self.is_relative:
            return Shift(atom, Moves.BECOMES, _sum(self.terms), self.within)
        if all(c < 0 for c, factors in self.terms if factors or len(self.terms) == 1):
            negated = [(-c, factors) for c, factors in self.terms]
            return Shift(atom, Moves.FALLS, _sum(negated), self.within)
        return Shift(atom, Moves.RISES, _sum(self.terms), self.within)


def laws_for(
    moved: Sequence[Observation], old: Variable, prices: Mapping[Variable, float]
) -> list[Law]:
    """The likeliest laws for the last move, exact ones first. `prices` are those of the numbers."""
    points = {is_relative: _points(moved, is_relative) for is_relative in (True, False)}
    floats = [{v: float(number) for v, number in seen.numbers.items()} for seen in moved]
    choice = 1 + log2(len(prices))

    def price(model: Sequence[Factors]) -> float:
        return sum(choice + prices[v] for factors in model for v in factors)

    sketched = []
    for is_relative, model in _models(floats, points[True].values, old):
        needed = {v for factors in model for v in factors}
        rows = [i for i, numbers in enumerate(floats) if needed <= numbers.keys()]
        columns = [
            [prod(each.get(v, 0.0) for v in factors) for each in floats] for factors in model
        ]
        for worth, chosen in sketches(points[is_relative], columns, rows):
            worth -= price(model) + _COEFFICIENT_BITS * (len(model) - 1)
            sketched.append((worth, is_relative, model, (columns, rows, chosen)))
    sketched.sort(key=lambda sketch: -sketch[0])

    worths: dict[Law, float] = {}
    for _, is_relative, model, data in sketched[:_FINALISTS]:
        line = fit(points[is_relative], *data)
        if line and (law := _law(line, model, is_relative, old, [moved[i] for i in data[2]])):
            cost = price([factors for _, factors in law.terms or ()])
            if line.worth > cost and not any(_is_same(law, other) for other in worths):
                worths[replace(law, bits=line.bits + cost)] = line.worth - cost
    best = sorted(worths, key=lambda law: -worths[law])[:_MAX_LAWS]
    return sorted(best, key=lambda law: bool(law.within))


def _points(moved: Sequence[Observation], is_relative: bool) -> Points:
    numbers = [number for seen in moved for number in (seen.old, seen.new)]
    steps = [float(Fraction(seen.new) - Fraction(seen.old)) for seen in moved]
    size = max(abs(float(n)) for n in numbers)
    unit = 10.0 ** min(0, *(int(Decimal(n).as_tuple().exponent) for n in numbers))
    values = steps if is_relative else [float(seen.new) for seen in moved]
    return Points(values, steps, max(unit, 1e-12 * size), float(max(numbers) - min(numbers)), size)


def _models(
    floats: Sequence[Mapping[Variable, float]], steps: Sequence[float], old: Variable
) -> Iterator[tuple[bool, tuple[Factors, ...]]]:
    """Whether the law is relative, and its terms. One about the old number says what it becomes."""

    def promise(v: Variable) -> float:
        pairs = [(each[v], step) for each, step in zip(floats, steps, strict=True) if v in each]
        return correlation(*zip(*pairs, strict=True)) + (v == old)

    ranked = sorted(floats[-1], key=promise, reverse=True)
    pairs = sorted(combinations(floats[-1], 2), key=lambda pair: sum(map(ranked.index, pair)))
    models: list[tuple[Factors, ...]] = [((),)]
    models += (((v,), *constant) for constant in ((), ((),)) for v in floats[-1])
    models += ((pair,) for pair in islice(pairs, 4 * _MAX_PAIRS))
    models += (((a,), (b,), ()) for a, b in pairs[:_MAX_PAIRS])
    for model in models:
        if (old,) not in model:
            yield True, model
        yield False, model


def _law(
    line: Line, model: Sequence[Factors], is_relative: bool, old: Variable, near: list[Observation]
) -> Law | None:
    """None if it only says that the number stays, or if it belongs to another model."""
    terms = [(c, factors) for c, factors in zip(line.coefficients, model, strict=True) if c]
    if (1, (old,)) in terms:
        terms.remove((1, (old,)))
        is_relative = True
    if is_relative and not terms:
        return None
    law = Law(tuple(terms), is_relative, line.within, saving=line.saving)
    if not law.within and (worst := max(map(law.error, near))):  # errors too small for floats
        size = max(abs(float(seen.new)) for seen in near)
        reach = max(1000 * float(worst), 1e-12 * size)
        law = replace(law, within=roundest(reach, 10 * reach))
    return law


def _is_same(one: Law, other: Law) -> bool:
    return (one.terms, one.is_relative) == (other.terms, other.is_relative)


def _sum(terms: Sequence[tuple[Number, Factors]]) -> Expression:
    """A sum as a person writes it: what is added first, and constants last."""
    if not terms:
        return 0
    (coefficient, factors), *rest = sorted(terms, key=lambda term: (term[0] < 0, not term[1]))
    total = _product(coefficient, factors)
    for coefficient, factors in rest:
        total = Operation(
            "-" if coefficient < 0 else "+",
            (total, _product(max(coefficient, -coefficient), factors)),
        )
    return total


def _product(coefficient: Number, factors: Factors) -> Expression:
    parts: list[Expression] = [*([] if coefficient == 1 and factors else [coefficient]), *factors]
    return reduce(lambda left, right: Operation("*", (left, right)), parts)
