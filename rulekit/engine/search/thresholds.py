"""Conjunctions in which a test may compare a number, or a sum of two, with a threshold."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from heapq import nlargest
from itertools import product
from operator import add, and_, sub

from rulekit.engine.numbers.cuts import MARGIN_BITS, Cut, Scale, surprise_of
from rulekit.engine.numbers.quantities import is_number
from rulekit.engine.search.conjunctions import Conjunction
from rulekit.engine.search.prices import FACT_BITS
from rulekit.engine.search.tables import Table
from rulekit.language.rules import Comparison, Condition, Expression, Operation, Variable

Found = tuple[float, Conjunction] | None
Scales = Mapping[Expression, Scale]

_SUM_BITS = 4.0


def scale_of(table: Table, column: int) -> Scale:
    return Scale((bit, row[column]) for bit, _, row in table.each_row())


def scales_of(
    table: Table, measures: Mapping[Variable, int], arguments: Collection[Variable]
) -> Scales:
    """The measures in these columns, and the last of a fact's with an argument added or taken off.

    That is how a capacity looks: `Level + N > 100`.
    """
    scales: dict[Expression, Scale] = {v: scale_of(table, c) for v, c in measures.items()}
    stocks = [v for v in measures if v not in arguments][-1:]
    flows = [v for v in measures if v in arguments]
    for stock, flow, (sign, operate) in product(stocks, flows, (("+", add), ("-", sub))):
        cells = (
            (bit, row[measures[stock]], row[measures[flow]]) for bit, _, row in table.each_row()
        )
        scales[Operation(sign, (stock, flow))] = Scale(
            (bit, operate(a, b)) for bit, a, b in cells if is_number(a) and is_number(b)
        )
    return scales


def bounds_in(conditions: Iterable[Condition]) -> dict[Condition, tuple[Expression, bool]]:
    """Each threshold among some conditions, with what it bounds and whether from below."""
    bounds: dict[Condition, tuple[Expression, bool]] = {}
    for condition in conditions:
        match condition:
            case Comparison("<" | "<=" | ">" | ">=" as relation, (left, int() | Decimal())):
                bounds[condition] = left, relation[0] == ">"
            case Comparison("<" | "<=" | ">" | ">=" as relation, (int() | Decimal(), right)):
                bounds[condition] = right, relation[0] == "<"
    return bounds


def conjoin_with_cuts(
    conjoin: Callable[[list[Conjunction]], Found],
    table: Table,
    options: Sequence[Conjunction],
    scales: Scales,
    seed: int,
    right: int,
    wrong: int,
    most: int | None,
) -> Found:
    """The best conjunction of the options and of the cuts that keep the seed, `most` a scale.

    Some cut fits any few examples. So each must tell right from wrong, among the cases that the
    other tests leave, better than the luckiest cut of a random number would.
    """
    cuts: dict[object, tuple[Expression, Cut, float]] = {}
    offers = list(options)
    for measure, scale in scales.items():
        bits = scale.bits + _SUM_BITS * isinstance(measure, Operation)
        own = [cut for cut in scale.cuts(right, wrong) if cut.rows & seed]
        if most:
            own = nlargest(most, own, key=lambda cut: surprise_of(cut.rows, right, wrong))
        for cut in own:
            # Its rank stands in for its number until the other tests are known.
            draft = Comparison(">=" if cut.above else "<", (measure, cut.rank))
            cuts[draft] = measure, cut, bits
            offers.append(Conjunction(FACT_BITS + bits, (draft,), cut.rows))
    if not cuts or not (found := conjoin(sorted(offers, key=lambda option: option.bits))):
        return None
    gain, conjunction = found
    masks = {option.tests[0]: option.rows for option in offers}
    tests = [test for test in conjunction.tests if test not in cuts]
    for test in sorted(cuts.keys() & conjunction.tests, key=str, reverse=True):
        measure, cut, bits = cuts[test]
        rest = reduce(and_, (masks[other] for other in conjunction.tests if other != test), -1)
        sides = right & rest, wrong & rest
        placed = scales[measure].place(cut, *sides)
        if not placed or surprise_of(cut.rows, *sides, table.cases) < bits + MARGIN_BITS:
            return None
        tests.append(Comparison(placed[0], (measure, placed[1])))
    return gain, conjunction._replace(tests=tuple(tests))
