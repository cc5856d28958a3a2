"""Beam search for a few tests that, together, exclude every wrong row and keep the right ones."""

import heapq
from collections.abc import Iterable
from itertools import product
from math import inf, log2
from typing import NamedTuple

from rulekit.engine.search.shapes import Test
from rulekit.engine.search.tables import Table
from rulekit.language.rules import Condition

MAX_TESTS = 4
BEAM = 5


class Conjunction(NamedTuple):
    """Some tests, the bits that it takes to write them, and the rows that pass them all."""

    bits: float
    tests: tuple[Test | Condition, ...]
    rows: int


def conjoin(
    table: Table,
    options: Iterable[Conjunction],
    right: int,
    wrong: int,
    reward: float,
    needed: float,
) -> tuple[float, Conjunction] | None:
    """The best conjunction of the options, cheapest first, and its gain if that exceeds `needed`.

    It gains `reward` for each case in which it keeps a right row, less its own length.
    """
    cases, everything = table.cases, Conjunction(0, (), table.all_rows)
    most = reward * cases(right).bit_count()
    if not right or most <= needed:
        return None
    if not wrong:
        return most, everything
    useful: dict[int, Conjunction] = {}
    for option in options:
        bits, _, rows = option
        if most - bits <= needed:
            break
        if wrong & ~rows and reward * cases(rows & right).bit_count() - bits > needed:
            useful.setdefault(rows & (right | wrong), option)

    best, beam = None, [everything]
    for _ in range(MAX_TESTS):
        unfinished: dict[int, tuple[float, Conjunction]] = {}
        for (paid, chosen, kept), (bits, tests, rows) in product(beam, useful.values()):
            rows &= kept
            explained = cases(rows & right).bit_count()
            gain = reward * explained - paid - bits
            if gain <= needed or rows & wrong == kept & wrong:
                continue
            if not rows & wrong:
                best, needed = (gain, Conjunction(paid + bits, chosen + tests, rows)), gain
            elif rows not in unfinished:
                promise = gain + _log_purity(explained, cases(rows & wrong).bit_count())
                unfinished[rows] = promise, Conjunction(paid + bits, chosen + tests, rows)
        beam = [c for _, c in heapq.nlargest(BEAM, unfinished.values(), key=lambda u: u[0])]
    return best


def _log_purity(explained: int, errors: int) -> float:
    """Minus the bits that it takes to say which of the covered cases are the explained ones."""
    total = explained + errors
    return (
        explained * log2(explained / total) + errors * log2(errors / total) if explained else -inf
    )
