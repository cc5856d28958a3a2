"""Linear laws through the last of some points, which the others need not all follow.

Laws are drawn through a few points at a time, as in RANSAC. The best are fitted to the points
near them by least squares, and their coefficients rounded as far as the standard errors allow. A
law is worth the bits that it saves in stating those points, less its own length.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import comb, fsum, hypot, log2, sqrt
from operator import mul
from random import Random
from statistics import fmean, median, pstdev

from rulekit.engine.numbers.rounding import Number, bits_to_write, roundest

Column = Sequence[float]

_DRAWS = 4  # for each coefficient beyond the first
_FLOAT_ERROR = 1e-11  # relative; a log that was computed in floats has such residuals
_ENTROPY = 4.13  # a normal error takes as long to state as a uniform one this many sigmas wide
_LEAST_SAVING = 1.5  # for each point, of a law with a tolerance; a direction saves 1
_EXACT_SAVING = 3.0, 16.0  # the least and the most
_TOLERANCE_BITS = 4
_OUTLIER = 5  # times the upper quartile of the errors, which is near 6 sigmas
_SPARE_POINTS = 4  # beyond the coefficients, before there is any telling how large errors get


@dataclass(frozen=True)
class Points:
    """Numbers to explain. Their `unit` is the finest step among them, and `span` their range."""

    values: Column
    steps: Column
    """How far each number moved."""
    unit: float
    span: float
    size: float

    def width(self, chosen: Iterable[int]) -> float:
        """The room in which these would have to be found without a law."""
        return min(self.span, 2 * max(abs(self.steps[i]) for i in chosen)) + self.unit


@dataclass(frozen=True)
class Line:
    """A coefficient for each column, and how far off a point may be."""

    coefficients: tuple[Number, ...]
    within: Number
    saving: float
    """The bits that it saves on each point that follows it."""
    bits: float
    worth: float


def sketches(
    points: Points, columns: Sequence[Column], rows: Sequence[int]
) -> Iterator[tuple[float, list[int]]]:
    """Sets of `rows` that may lie on one line with the last, each with a rough worth."""
    ys = [points.values[i] for i in rows]
    xs = [[column[i] for i in rows] for column in columns]
    n, p, width = len(rows), len(columns), points.width(rows)
    if n < p:
        return
    draw, others = Random(n), range(n - 1)
    near = sorted(others, key=lambda i: abs(points.steps[rows[i]] - points.steps[-1]))
    pools = others, near[: max(p, n // 3)], others[-2 * p :], others
    best: tuple[float, list[int]] = -1e9, []
    for turn in range(max(1, _DRAWS * (p - 1) ** 2 if n > p else 1)):
        chosen = [*draw.sample(pools[turn % len(pools)], p - 1), n - 1]
        slopes = _solve([[x[i] for i in chosen] for x in xs], [ys[i] for i in chosen])
        if slopes is None:
            continue
        errors = list(map(abs, _residuals(xs, ys, slopes)))
        ranked = enumerate(zip(sorted(errors), _choices(n), strict=True), 1 - p)
        worth, reach = max(
            (spare * log2(width / (2 * error + points.unit)) - choice, error)
            for spare, (error, choice) in ranked
            if spare >= 0
        )
        if worth > best[0]:
            reach += _FLOAT_ERROR * points.size
            best = worth, [i for i, error in zip(rows, errors, strict=True) if error <= reach]
    if best[1]:
        yield best
    if len(best[1]) < n and n >= p + _SPARE_POINTS and (slopes := _solve(xs, ys)):
        sigma = hypot(*_residuals(xs, ys, slopes)) / sqrt(n - p)
        yield (n - p) * log2(width / (_ENTROPY * sigma + points.unit)), list(rows)


def fit(
    points: Points, columns: Sequence[Column], rows: Sequence[int], chosen: list[int]
) -> Line | None:
    """The line through the `chosen` rows, and any others that come near. None if it is vague."""
    floor = _FLOAT_ERROR * points.size
    for _ in range(6):
        xs, ys = [[x[i] for i in chosen] for x in columns], [points.values[i] for i in chosen]
        if (slopes := _solve(xs, ys)) is None:
            return None
        spare = len(chosen) - len(columns)
        sigma = hypot(*_residuals(xs, ys, slopes)) / sqrt(max(1, spare))
        errors = _residuals(columns, points.values, slopes)
        near = [i for i in rows if abs(errors[i]) <= _quantile(3, spare) * sigma + floor]
        if len(near) <= len(chosen):
            break
        chosen = near
    else:
        return None

    coefficients = _rounded(xs, ys, _quantile(2.5, spare) * sigma + floor)
    errors = _residuals(columns, points.values, list(map(float, coefficients)))
    worst, width = max(abs(errors[i]) for i in chosen), points.width(chosen)
    free = [c for c in coefficients if abs(c) not in (0, 1)]
    bits = sum(2 + min(bits_to_write(c), 20) for c in free)
    if len(chosen) <= len(free) or chosen[-1] != rows[-1]:
        return None
    if worst <= 10 * floor:
        within: Number = 0
        edge = saving = min(max(log2(width / points.unit), _EXACT_SAVING[0]), _EXACT_SAVING[1])
    else:
        reach = max(1.25 * worst, _quantile(4, spare) * sigma)
        within, bits = roundest(reach, 1.4 * reach), bits + _TOLERANCE_BITS
        saving = log2(width / (_ENTROPY * sigma + points.unit))
        is_idle = median(abs(points.steps[i]) for i in chosen) <= within  # so never at risk
        is_mixed = _has_outliers([errors[i] for i in chosen], points.unit)
        if spare < _SPARE_POINTS or saving < _LEAST_SAVING or is_idle or is_mixed:
            return None
        # It has to do better than a direction and, if it reads a number, than a constant.
        edge = saving - 1
        if any(c and len(set(x)) > 1 for c, x in zip(coefficients, xs, strict=True)):
            spread = min(pstdev(ys), pstdev(points.steps[i] for i in chosen))
            edge = min(edge, log2((spread + floor) / (sigma + floor)))
    explained = len(chosen) - (len(columns) if within else len(free) / 2)
    worth = explained * edge - bits - _choices(len(rows))[len(chosen) - 1]
    return Line(coefficients, within, saving, bits, worth)


def correlation(xs: Column, ys: Column) -> float:
    """How much two columns go together, from 0 to 1."""
    xs, ys = ([value - mean for value in c] for c, mean in ((xs, fmean(xs)), (ys, fmean(ys))))
    return abs(_dot(xs, ys)) / (hypot(*xs) * hypot(*ys) or 1)


@cache
def _choices(n: int) -> list[float]:
    """The price of each number of followers among `n`. Conditions will pay the other half."""
    return [log2(comb(n - 1, k)) / 2 for k in range(n)]


def _quantile(sigmas: float, spare: int) -> float:
    """Student's t for as many normal sigmas, roughly: few points leave sigma itself in doubt."""
    return sigmas + (sigmas**3 + sigmas) / (3 * max(1, spare))


def _has_outliers(errors: Column, unit: float) -> bool:
    """Whether some errors are too far from the rest to be errors, and so follow another law."""
    middle = median(errors)
    sizes = sorted(abs(error - middle) for error in errors)
    return sizes[-1] > _OUTLIER * sizes[3 * len(sizes) // 4] + 2 * unit


def _rounded(xs: list[list[float]], ys: list[float], doubt: float) -> tuple[Number, ...]:
    """Round one coefficient at a time and refit the rest. One that may be 0 goes first."""
    left, found = dict(enumerate(xs)), dict[int, Number]()

    def rounded(index: int) -> Number:
        own = _apart(left[index], [x for i, x in left.items() if i != index])
        slope, error = _dot(own, ys) / _dot(own, own), doubt / hypot(*own)
        ends = sorted((slope - error, slope + error), key=abs)
        candidates = roundest(*ends), roundest(*reversed(ends))
        if 0 not in candidates and any(min(ends) <= unit <= max(ends) for unit in (1, -1)):
            return 1 if slope > 0 else -1
        return min(candidates, key=lambda candidate: abs(float(candidate) - slope))

    while left:
        options = {index: rounded(index) for index in left}
        index = min(options, key=lambda i: (bits_to_write(options[i]), abs(options[i]) != 1))
        found[index] = options[index]
        ys = _residuals([left.pop(index)], ys, [float(options[index])])
    return tuple(found[index] for index in range(len(xs)))


def _solve(xs: Sequence[Column], ys: Column) -> list[float] | None:
    """Least squares, by Gram-Schmidt. None if a column says nothing that the others do not."""
    basis: list[Column] = []
    for x in xs:
        basis.append(_without(x, basis))
        if hypot(*basis[-1]) <= 1e-9 * hypot(*x):
            return None
    slopes: list[float] = []
    for x, own in zip(reversed(xs), reversed(basis), strict=True):
        slopes.append(_dot(own, ys) / _dot(own, own))
        ys = _residuals([x], ys, slopes[-1:])
    return slopes[::-1]


def _apart(x: Column, others: Sequence[Column]) -> Column:
    """The part of a column that the others do not account for."""
    basis: list[Column] = []
    for other in others:
        basis.append(_without(other, basis))
    return _without(x, basis)


def _without(x: Column, basis: Sequence[Column]) -> Column:
    for own in basis:
        x = _residuals([own], x, [_dot(own, x) / _dot(own, own)])
    return x


def _residuals(xs: Sequence[Column], ys: Column, slopes: Sequence[float]) -> list[float]:
    left = list(ys)
    for x, slope in zip(xs, slopes, strict=True):
        left = [y - slope * value for y, value in zip(left, x, strict=True)]
    return left


def _dot(one: Column, other: Column) -> float:
    return fsum(map(mul, one, other))
