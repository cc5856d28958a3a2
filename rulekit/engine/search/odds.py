"""Conjunctions for a result that comes by chance, or that is sometimes misread."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from math import log2

from rulekit.engine.search.conjunctions import BEAM, MAX_TESTS, Conjunction
from rulekit.engine.search.shapes import Test
from rulekit.engine.search.tables import Table
from rulekit.engine.statistics import bits_to_state

_SHORTLIST = 12  # tests that may follow the first
_ADRIFT_BITS = 0.5  # among equals, a rule should speak of the action's own things


@dataclass(frozen=True, slots=True)
class Odds:
    """A rule must have held more than `floor` of the time. Facts are misread at `noise`."""

    floor: float
    noise: float
    is_law: bool = False
    """Whether misreads alone are to blame for exceptions."""


@dataclass(frozen=True, slots=True)
class Savings:
    """What a rule saves in saying which `alike` of an action's `uses` had a result."""

    floor: float
    alike: int
    uses: int

    @property
    def most_per_case(self) -> float:
        """No rule saves more than this for each case in which it is right."""
        return max(0.5, bits_to_state(self.alike, self.uses - self.alike) / max(1, self.alike))

    def of(self, held: int, missed: int) -> float:
        """The cases that the rule covers are stated at one rate, and the others at another."""
        without = self.uses - self.alike
        others = bits_to_state(max(0, self.alike - held), max(0, without - missed))
        return bits_to_state(self.alike, without) - bits_to_state(held, missed) - others


@dataclass(frozen=True, slots=True)
class Agreement(Savings):
    """For a law, a case that is wrong and a case that is left out each take a misread to excuse."""

    noise: float

    @property
    def most_per_case(self) -> float:
        return -log2(self.noise)

    def of(self, held: int, missed: int) -> float:
        return self.most_per_case * (held - missed)


def conjoin_by_chance(
    table: Table,
    options: Iterable[Conjunction],
    right: int,
    wrong: int,
    savings: Savings,
    needed: float,
) -> tuple[float, Conjunction] | None:
    """Like `conjoin`, but wrong rows may stay, at their price."""
    cases = table.cases

    def tally(rows: int) -> tuple[int, int]:
        missed = cases(rows & wrong)
        return (cases(rows & right) & ~missed).bit_count(), missed.bit_count()

    def could_win(bits: float, rows: int) -> bool:
        return savings.of(cases(rows & right).bit_count(), 0) - bits > needed

    def gain_of(conjunction: Conjunction) -> float:
        return savings.of(*tally(conjunction.rows)) - conjunction.bits

    distinct: dict[int, Conjunction] = {}
    for option in options if wrong else ():
        if wrong & ~option.rows and could_win(option.bits, option.rows):
            priced = option._replace(bits=option.bits + _ADRIFT_BITS * _is_adrift(option))
            distinct.setdefault(option.rows & (right | wrong), priced)

    useful, best, level = list(distinct.values()), None, [Conjunction(0, (), table.all_rows)]
    for size in range(MAX_TESTS + 1):
        unfinished: dict[int, tuple[float, Conjunction]] = {}
        for conjunction in level:
            held, missed = tally(conjunction.rows)
            gain = savings.of(held, missed) - conjunction.bits
            if gain > needed and held > savings.floor * (held + missed):
                best, needed = (gain, conjunction), gain
            if missed and could_win(conjunction.bits, conjunction.rows):
                unfinished.setdefault(conjunction.rows, (gain, conjunction))
        if size == 1 and savings.alike > _SHORTLIST // 2:
            # With enough cases, a test that belongs in the rule does some good on its own.
            useful = heapq.nlargest(_SHORTLIST, useful, key=gain_of)
        beam = [c for _, c in heapq.nlargest(BEAM, unfinished.values(), key=lambda u: u[0])]
        if size == MAX_TESTS:
            break
        level = [
            Conjunction(paid + bits, chosen + tests, kept & rows)
            for (paid, chosen, kept), (bits, tests, rows) in product(beam, useful)
            if kept & wrong & ~rows and could_win(paid + bits, kept & rows)
        ]
    return best


def _is_adrift(option: Conjunction) -> bool:
    """Whether it says that something or other has two properties."""
    return any(
        isinstance(t, Test) and len(t.shape.parts) > 1 and not t.columns for t in option.tests
    )
