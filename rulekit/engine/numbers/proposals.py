"""A rule for a number that moved: first a law from the moves, and then when it applies."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import log2
from typing import NamedTuple

from rulekit.engine.numbers.cuts import MARGIN_BITS, surprise_of
from rulekit.engine.numbers.gauges import OLD, Gauge, gauges_of, observation
from rulekit.engine.numbers.laws import Law, Observation
from rulekit.engine.numbers.moves import Move
from rulekit.engine.numbers.quantities import is_number
from rulekit.engine.numbers.readings import matches
from rulekit.engine.search.aims import Aim, Seeds, rarity
from rulekit.engine.search.best_first import Fit, Search
from rulekit.engine.search.claims import Claim
from rulekit.engine.search.odds import Odds, Savings
from rulekit.engine.search.prices import FACT_BITS, Prices
from rulekit.engine.search.shapes import Test, comparison
from rulekit.engine.search.tables import Row, Table
from rulekit.engine.search.uses import Uses
from rulekit.language.facts import ANY
from rulekit.language.rules import Condition, Rule, bound_by, in_written_order, variables_in

_DIRECTION_BITS = 9.0  # so many moves one way, before that alone is proposed
_LAW_EFFORT, _DIRECTION_EFFORT = 0.4, 0.05  # one move may prompt several searches
_DENIAL_BITS = 2.5 * FACT_BITS  # a comparison of the law's own numbers reads better


def explain_move(
    uses: Uses,
    move: Move,
    trusted: Sequence[Rule],
    breaks: Mapping[int, int],
    prices: Prices,
    odds: Odds | None,
) -> Rule | None:
    """The first law for which some conditions fit, or else a direction. See `induce`."""
    gauges = gauges_of(uses, move)
    way = Law(None, way=1 if move.new > move.old else -1, bits=_DIRECTION_BITS)
    starts = dict.fromkeys([max(breaks, default=0), 0])
    laws = ((gauge, law) for start in starts for gauge in gauges for law in gauge.laws(start))
    for gauge, law in chain(laws, ((gauge, way) for gauge in gauges)):
        if (aim := _LawAim(gauge, law, odds)).is_worth_a_search:
            search = Search(uses, aim, replace(prices, denial=_DENIAL_BITS), breaks, law.bits)
            search.learn_from(trusted, may_borrow=False)
            effort = _DIRECTION_EFFORT if law is way else _LAW_EFFORT
            if fit := search.run(aim.stem, aim.table, effort):
                return aim.rule(fit)
    return None


def _with_ties(test: Test | Condition, table: Table) -> Test | Condition:
    """Until two numbers have been equal, `N <= Balance` fits as well as `<`, and claims more."""
    if isinstance(test, Test) and test == comparison("<", *test.columns):
        low, high = test.columns
        if all(row[low] != row[high] for _, _, row in table.each_row()):
            return comparison("<=", low, high)
    return test


class _Trial(NamedTuple):
    """What one binding showed, and whether the law held. None is neither."""

    seen: Observation
    held: bool | None


@dataclass(frozen=True, slots=True)
class _LawSavings(Savings):
    """Each case in which a law holds also saves part of stating the number."""

    saving: float

    def of(self, held: int, missed: int) -> float:
        return Savings.of(self, held, missed) + self.saving * held


class _LawAim(Aim):
    """That one law holds. The stem binds the number that moves, and those that the law reads."""

    def __init__(self, gauge: Gauge, law: Law, odds: Odds | None) -> None:
        self._gauge, self._law = gauge, law
        action, numbers = gauge.action, law.variables
        atoms = list(dict.fromkeys(atom for v in numbers for atom in gauge.readings[v].atoms))
        self.stem = Rule(action.name, action, (gauge.atom, *atoms))
        columns = bound_by((action, *self.stem.conditions))
        self._width = len(columns)
        self._cases: list[dict[Row, _Trial]] = [{} for _ in gauge.cases]
        self._seed: Row = ()
        for trials, state, bindings in zip(
            self._cases, gauge.uses.states, gauge.cases, strict=True
        ):
            for binding, whole in ((b, w) for b in bindings for w in matches(state, atoms, b)):
                if all(is_number(whole[v]) for v in numbers):
                    row, seen = tuple(whole[v] for v in columns), observation(whole, numbers)
                    trials[row] = _Trial(seen, law.held(seen))
                    self._seed = row if binding is gauge.seed else self._seed
        self.alike = [i for i, case in enumerate(self._cases) if any(t.held for t in case.values())]
        moved = sum(any(t.seen.new != t.seen.old for t in case.values()) for case in self._cases)
        self.savings = (
            _LawSavings(odds.floor, moved, len(self._cases), law.saving) if odds else None
        )
        base = self.savings.most_per_case if self.savings else rarity(moved, len(self._cases))
        self.reward = base + law.saving

    @property
    def is_worth_a_search(self) -> bool:
        seed = self._cases[-1].get(self._seed)
        return bool(seed and seed.held) and self._pays([t.seen for t in self._trials() if t.held])

    @cached_property
    def table(self) -> Table:
        return Table(self._gauge.uses.scenes, [list(case) for case in self._cases], self._width)

    def seeds(self, table: Table) -> Seeds:
        rows = enumerate(table.rows[-1], table.offsets[-2])
        seeds = [(1 << bit, row) for bit, row in rows if row[: self._width] == self._seed]
        return {True: seeds} if seeds else {}

    def right_and_wrong(self, claim: Claim, table: Table, cases: Sequence[int]) -> tuple[int, int]:
        sides = {True: 0, False: 0, None: 0}
        for bit, case, row in table.each_row():
            sides[self._cases[cases[case]][row[: self._width]].held] |= bit
        return sides[True], sides[False]

    def accepts(self, table: Table, rows: int, start: int, bits: float) -> bool:
        """The law must pay for itself, and conditions that part it from other moves beat luck."""
        kept = {(case, row[: self._width]) for bit, case, row in table.each_row() if bit & rows}
        inside = right = other = 0
        explained = []
        for bit, case, row in self.table.each_row():
            seen, held = self._cases[case][row]
            if case >= start and seen.new != seen.old:
                right, other = (right | bit, other) if held else (right, other | bit)
                if (case, row) in kept:
                    inside |= bit
                    explained += [seen] if held else []
        is_picky = bits > 0 and other & ~inside
        is_lucky = is_picky and surprise_of(inside, right, other) <= bits + MARGIN_BITS
        return not is_lucky and self._pays(explained, bits)

    def rule(self, fit: Fit) -> Rule:
        """The old number is left unsaid, unless it is used or the gate needs it for a binding."""
        tests = (_with_ties(test, fit.table) for test in fit.conjunction.tests)
        old, *rest = fit.draft.conditions(tests)
        bound = bound_by((self.stem.action, *rest))
        columns = [c for c, v in enumerate(fit.draft.variables()) if v in bound]
        bindings = [tuple(row[c] for c in columns) for _, _, row in fit.table.each_row()]
        is_idle = (
            OLD not in (*variables_in(rest), *self._law.variables)
            and {*bound_by([old])} <= {*bound, OLD}
            and (len(set(bindings)) > 1 or bool(self._law.variables))
        )
        conditions = in_written_order(rest if is_idle else [old, *rest])
        shift = self._law.shift(self._gauge.holding(ANY))
        return replace(self.stem, conditions=conditions, shifts=(shift,))

    def _trials(self) -> Iterator[_Trial]:
        return (trial for case in self._cases for trial in case.values())

    def _pays(self, explained: Sequence[Observation], bits: float = 0) -> bool:
        """Whether the law saves its own length. A direction must also save these further bits."""
        law = self._law
        if law.saving * len(explained) <= law.bits:
            return False
        if law.terms is not None:
            return True
        # A high number that is drawn afresh mostly falls, and that is no law.
        draws = sorted(trial.seen.old for trial in self._trials())
        beyond = (
            len(draws) - bisect_right(draws, old) if law.way > 0 else bisect_left(draws, old)
            for _, old, _ in explained
        )
        saved = sum(log2(len(draws) / (n or 1)) for n in beyond)
        return saved > max(law.bits + bits, len(explained) / 2)
