"""Thresholds: where to cut a number so that the rows on one side are right.

Rows are bits, as in `search.tables`. Only a cut between a right and a wrong row is worth trying
(Fayyad and Irani, 1992), but it is paid for as one among all the cuts that there were.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from math import log2
from operator import or_
from typing import NamedTuple

from rulekit.engine.numbers.quantities import is_number
from rulekit.engine.numbers.rounding import Number, roundest
from rulekit.engine.statistics import fisher
from rulekit.language.facts import Value

MARGIN_BITS = 3.0
"""By how much a condition that is picked from many must beat the luckiest of them."""


class Cut(NamedTuple):
    """The `rows` at or `above` the `rank`-th value of a scale, or else those below it."""

    rank: int
    above: bool
    rows: int


class Scale:
    """The numbers of one column in order, each with its rows."""

    def __init__(self, cells: Iterable[tuple[int, Value]]) -> None:
        rows: dict[Number, int] = defaultdict(int)
        for bit, value in cells:
            if is_number(value):
                rows[value] |= bit
        self._values = sorted(rows)
        self._rows = [rows[value] for value in self._values]
        self._below = [0, *accumulate(self._rows, or_)]
        self.gaps = max(0, len(rows) - 1)

    @property
    def bits(self) -> float:
        """What it takes to say which gap is meant."""
        return log2(max(1, self.gaps))

    def cuts(self, right: int, wrong: int) -> Iterator[Cut]:
        """Each cut that has a right row just inside it and a wrong one just outside."""
        last = None
        for index, rows in enumerate(self._rows):
            if not rows & (right | wrong):
                continue
            if last is not None and rows & right and self._rows[last] & wrong:
                yield Cut(index, True, self._below[-1] & ~self._below[index])
            if last is not None and rows & wrong and self._rows[last] & right:
                yield Cut(last + 1, False, self._below[last + 1])
            last = index

    def place(self, cut: Cut, right: int, wrong: int) -> tuple[str, Number] | None:
        """A relation to the roundest number between the right rows inside and the wrong outside.

        Of equally round ones it takes the widest, which later evidence can still narrow. None if
        one of the sides is empty.
        """
        kept, left = (
            [value for value, rows in zip(self._values, self._rows, strict=True) if rows & side]
            for side in (right & cut.rows, wrong & ~cut.rows)
        )
        if not (kept and left):
            return None
        inner, outer = (kept[0], left[-1]) if cut.above else (kept[-1], left[0])
        threshold = roundest(outer, inner)
        if cut.above:
            return ">=" if threshold == inner else ">", threshold
        return "<" if threshold == outer else "<=", threshold


def surprise_of(rows: int, right: int, wrong: int, merge: Callable[[int], int] = int) -> float:
    """How seldom luck would put so many of the right rows among these, in bits.

    `merge` leaves one bit for each group of rows that are not independent.
    """
    counts = (merge(side & part).bit_count() for part in (rows, ~rows) for side in (right, wrong))
    return -log2(max(fisher(*counts), 1e-300))
