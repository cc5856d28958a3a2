"""The search for a rule's conditions: drafts, the likeliest first, each with its best tests."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, product
from math import inf, log2

from rulekit.engine.search.aims import Aim
from rulekit.engine.search.claims import Claim
from rulekit.engine.search.conjunctions import Conjunction, conjoin
from rulekit.engine.search.constants import places
from rulekit.engine.search.drafts import Draft, applications, denial, table_of
from rulekit.engine.search.odds import conjoin_by_chance
from rulekit.engine.search.prices import FACT_BITS, Prices
from rulekit.engine.search.shapes import Test, comparison
from rulekit.engine.search.tables import Row, Table
from rulekit.engine.search.thresholds import Found, Scales, conjoin_with_cuts, scales_of
from rulekit.engine.search.uses import Uses
from rulekit.language.rules import Condition, Rule, bound_by

_DRIFT_BITS = 16.0
_BORROWING_BITS = 4.0

_MAX_LINKS = 2
_SEED_ROWS = 3
_CUTS_BY_CHANCE = 3  # of one number, or its near misses would crowd the other tests out
_SAMPLE = 6  # results like the surprise, on which drafts are ranked

# Effort is counted in rows. The more there is to explain, the longer a rule is worth looking for.
_EFFORT_PER_CASE = 4_000
_MAX_EFFORT = 60_000
_TABLE_EFFORT = 150
_LINK_EFFORT = 12


@dataclass(frozen=True, slots=True)
class _Stretch:
    """The history from one case on, what it costs to ignore the rest, and the least to accept."""

    start: int
    bits: float
    floor: float


@dataclass(frozen=True, slots=True)
class Fit:
    draft: Draft
    table: Table
    seed: Row
    claim: Claim
    conjunction: Conjunction

    @property
    def conditions(self) -> list[Condition]:
        return self.draft.conditions(self.conjunction.tests)


class Search:
    """`breaks` are as `induce` takes them. A rule must gain more than `floor` bits."""

    def __init__(
        self, uses: Uses, aim: Aim, prices: Prices, breaks: Mapping[int, int], floor: float
    ) -> None:
        self._uses, self._aim, self._prices = uses, aim, prices
        self._cases = range(size := len(uses.history))
        self._stretches = [
            _Stretch(0, 0, floor),
            *(_Stretch(at, self._price_of_break(at, run), floor) for at, run in breaks.items()),
            *(_Stretch(size - size // n, _DRIFT_BITS, 0) for n in (2, 4, 8)),
        ]
        self._sample = aim.alike[-_SAMPLE:]
        self._denials: dict[Condition, list[int]] = {}
        """That a failure rule does not apply, and the cases in which that is known."""
        self._effort = 0.0
        self._best: Fit | None = None
        self._score = -inf

    def learn_from(self, trusted: Sequence[Rule], *, may_borrow: bool = True) -> None:
        """Note when the action is known to fail, and try the conditions of the other rules."""
        lenders = [r for r in trusted if r.conditions and (may_borrow or r.outcome is False)]
        found = applications(self._uses.program, lenders, self._uses.history)
        for rule, applied in zip(lenders, found, strict=True):
            if applied[-1] and may_borrow:
                if table := table_of(rule, applied, self._uses.scenes):
                    self._fit(self._draft(rule, table, _BORROWING_BITS), table, is_closed=True)
            elif not applied[-1] and rule.outcome is False and (condition := denial(rule)):
                self._denials[condition] = [case for case, v in enumerate(applied) if not v]

    def run(self, stem: Rule, start: Table, effort: float) -> Fit | None:
        """Fit drafts of a stem, given its bindings, for as long as one could still do better."""
        aim = self._aim
        self._effort += effort * min(_EFFORT_PER_CASE * (len(aim.alike) + 2), _MAX_EFFORT)
        order = count()
        queue = [(0.0, next(order), self._draft(stem, start, bits=0), True)]
        while queue and self._effort > 0:
            _, _, draft, with_joins = heapq.heappop(queue)
            if not self._is_promising(draft.reach, draft.bits):
                continue
            self._effort -= draft.base.size // 4
            if not (table := draft.table):
                continue
            draft.reach = [case for case in draft.reach if table.rows[case]]
            if not (missing := aim.missing(draft.sample)):
                self._fit(draft, table, with_joins)
            for link in self._links(draft, missing):
                self._effort -= _LINK_EFFORT
                if longer := draft.linked(link, self._prices.of_test(link)):
                    heapq.heappush(queue, (self._rank(longer), next(order), longer, missing > 0))
        return self._best

    def _price_of_break(self, at: int, run: int) -> float:
        """After a long run it is a credit, so that covering only some old cases cannot win."""
        explained = min(run, bisect_left(self._aim.alike, at))
        return max(_DRIFT_BITS - 1.5 * run, 1 - 0.75 * self._aim.reward * explained)

    def _draft(self, stem: Rule, table: Table, bits: float) -> Draft:
        return Draft(stem, bits, table.only(self._sample), table, self._aim.alike)

    def _rank(self, draft: Draft) -> float:
        """Short drafts come first, with few bindings and a right one in most of the sample."""
        aim, sample = self._aim, draft.sample
        promising = sample.cases(sample.all_rows)
        if not (missing := aim.missing(sample)):
            rights = (aim.right_and_wrong(c, sample, self._sample)[0] for c in aim.seeds(sample))
            promising = max(map(sample.cases, rights), key=int.bit_count, default=0)
        bulk = 2 * log2(1 + sample.size / sample.cases(sample.all_rows).bit_count())
        shortfall = 4 * log2(len(self._sample) / max(1, promising.bit_count()))
        return draft.bits + FACT_BITS * missing + bulk + shortfall

    def _is_promising(self, cases: Sequence[int], bits: float) -> bool:
        """Whether explaining all of these cases at this length would beat the best so far."""
        return any(
            self._aim.reward * sum(case >= stretch.start for case in cases) - bits - stretch.bits
            > max(self._score, stretch.floor)
            for stretch in self._stretches
        )

    def _links(self, draft: Draft, missing: int) -> Iterator[Test]:
        """Links that reach for the surprise's values, or that hang on to the draft's own."""
        sample = draft.sample
        # A link that the claim does not need is only worth having with a test on it.
        bits = draft.bits + FACT_BITS * (not missing)
        is_promising = cache(lambda more: self._is_promising(draft.reach, bits + more))
        if len(sample.links) < _MAX_LINKS + bool(missing) and is_promising(FACT_BITS):
            for link in sample.links_from(-1):
                attached = min(link.columns) < sample.width
                is_wanted = attached or missing or (not sample.links and len(link.columns) == 1)
                if is_wanted and is_promising(self._prices.of_test(link)):
                    yield link

    def _fit(
        self, draft: Draft, table: Table, with_joins: bool = False, *, is_closed: bool = False
    ) -> None:
        """Search a draft for a better rule, and note which cases are out of its reach.

        Borrowed conditions are closed, since adding to them would pile accidents up.
        """
        options = cache(lambda: [] if is_closed else self._options(draft, table, with_joins))
        scales = cache(lambda: {} if is_closed else self._scales(draft, table))
        aim, reach = self._aim, 0
        for claim, seeds in aim.seeds(table).items():
            self._effort -= table.size // 4
            right, wrong = aim.right_and_wrong(claim, table, self._cases)
            constants = 0 if isinstance(claim, bool) else self._prices.of_constants(claim.shape)
            # Where a claim names a value, a link may yet put a variable in its place.
            reach |= table.all_cases if constants else table.cases(right)
            for stretch, (bit, row) in product(self._stretches, seeds[:_SEED_ROWS]):
                rows = table.rows_from(stretch.start)
                bits = draft.bits + constants + stretch.bits
                sides = right & rows, wrong & rows
                most = aim.reward * table.cases(sides[0]).bit_count() - bits
                if most <= max(self._score, stretch.floor):
                    continue
                true = [option for option in options() if option.rows & bit]
                for cuts in ({}, scales()) if sides[1] and scales() else ({},):
                    needed = max(self._score, stretch.floor) + bits
                    if found := self._conjoin(table, true, cuts, bit, sides, needed):
                        gain, tests = found[0], found[1]._replace(rows=found[1].rows & rows)
                        if aim.accepts(table, tests.rows, stretch.start, draft.bits + tests.bits):
                            self._score = gain - bits
                            self._best = Fit(draft, table, row, claim, tests)
        draft.reach = [case for case in draft.reach if reach & table.case_bit(case)]

    def _conjoin(
        self,
        table: Table,
        options: list[Conjunction],
        scales: Scales,
        seed: int,
        sides: tuple[int, int],
        needed: float,
    ) -> Found:
        """The best tests to keep the right side of the rows, with cuts in any of the `scales`."""

        def best_of(options: list[Conjunction]) -> Found:
            if savings := self._aim.savings:
                return conjoin_by_chance(table, options, *sides, savings, needed)
            return conjoin(table, options, *sides, self._aim.reward, needed)

        if not scales:
            return best_of(options)
        self._effort -= len(options)
        most = _CUTS_BY_CHANCE if self._aim.savings else None
        return conjoin_with_cuts(best_of, table, options, scales, seed, *sides, most)

    def _scales(self, draft: Draft, table: Table) -> Scales:
        if not (quantities := self._uses.quantities):
            return {}
        measures = quantities.among(draft.stem.action, draft.conditions())
        columns = {v: column for column, v in enumerate(draft.variables()) if v in measures}
        return scales_of(table, columns, bound_by([draft.stem.action]))

    def _options(self, draft: Draft, table: Table, with_joins: bool) -> list[Conjunction]:
        """The tests that hold in some row of the surprise and that a better rule could afford."""
        self._effort -= table.size + _TABLE_EFFORT
        options = [
            Conjunction(self._prices.denial, (condition,), table.rows_of(cases))
            for condition, cases in self._denials.items()
        ]
        seeds = table.rows_from(self._cases[-1])
        # Joins are many, so a linked draft only tries them on what its last link brought in.
        first = 0 if with_joins else draft.base.width
        joins_on = [(column,) for column in range(first, table.width)] + [()] * with_joins
        spare = self._aim.reward * len(draft.reach) - draft.bits - self._score
        labels = self._uses.quantities.labelled(draft.conditions(), draft.variables())
        for test, true in (*table.tests(joins_on, labels), *self._argument_tests(table)):
            bits = self._prices.of_shape(test.shape)
            if bits < spare and true & seeds:
                options.append(Conjunction(bits, (test,), true))
            if (bits := bits + self._prices.negation) < spare and seeds & ~true:
                negation = Test(test.shape, test.columns, negated=True)
                options.append(Conjunction(bits, (negation,), table.known_false(test, true)))
        self._effort -= table.doubts_weighed // 20
        return sorted(options, key=lambda option: option.bits)

    def _argument_tests(self, table: Table) -> Iterable[tuple[Test, int]]:
        """That an argument of the action is a certain recurring value."""
        tests: dict[Test, int] = defaultdict(int)
        arguments, history = self._uses.arguments, self._uses.history
        for bit, case, _ in table.each_row() if arguments else ():
            for slot, value in arguments.intersection(places(history[case].action)):
                tests[comparison("=", slot[1], constant=value)] |= bit
        return sorted(tests.items(), key=lambda item: (item[0].columns, item[1]))
