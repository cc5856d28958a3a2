"""A rule that explains a surprise, fitted to the earlier uses of the same action.

The search is seeded, as in Progol: it only tries conditions that are true in the surprise. It is
scored by description length, in bits: each transition that a rule explains earns what it would
otherwise cost to state, and each condition costs what it takes to write. A rule must have no
counterexample in the stretch of history that it claims. Claiming only a recent stretch, which is
to say that the world has changed, has a price too.
"""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, islice, product
from math import inf, log2

from rulekit.engine.naming import tidy
from rulekit.engine.search.claims import Claim, claims, right_and_wrong
from rulekit.engine.search.conjunctions import Conjunction, conjoin
from rulekit.engine.search.constants import Census, places
from rulekit.engine.search.describable import describable, is_declared
from rulekit.engine.search.drafts import Draft, applications, bare, denial, table_of, variable
from rulekit.engine.search.prices import FACT_BITS, Prices
from rulekit.engine.search.scenes import scene_of
from rulekit.engine.search.shapes import Test, comparison
from rulekit.engine.search.tables import Row, Table
from rulekit.engine.verdicts import Result, results
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Condition, Does, Effect, Rule, in_written_order
from rulekit.language.states import Transition

_DRIFT_BITS = 16.0
_BORROWING_BITS = 4.0
_DENIAL_BITS = 1.0

_MAX_LINKS = 2
_SEED_ROWS = 3
_SAMPLE = 6  # results like the surprise, on which drafts are ranked

# Effort is counted in rows. The more there is to explain, the longer a rule is worth looking for.
_EFFORT_PER_CASE = 4_000
_MAX_EFFORT = 60_000
_TABLE_EFFORT = 150
_LINK_EFFORT = 12


def induce(
    program: Program,
    history: Sequence[Transition],
    surprise: Result,
    *,
    trusted: Sequence[Rule] = (),
    breaks: Mapping[int, int] | None = None,
    is_first_guess: bool = False,
    demanding: bool = False,
    effort: float = 1,
) -> Rule | None:
    """The best rule that predicts `surprise`, a result of the last transition of `history`.

    All of `history` is of one action. The conditions of a `trusted` rule can be borrowed for
    little. `breaks` maps each position at which a trusted rule first failed to how often it had
    held: the longer the run, the likelier that the world changed there. A first guess pays more
    for constants and negations. A `demanding` search only returns a rule that is shorter than the
    facts it explains. `effort` scales how long the search goes on.
    """
    prices = Prices.of(trusted, is_first_guess=is_first_guess)
    search = _Search(
        program, history, surprise, breaks or {}, prices, floor=0 if demanding else -inf
    )
    return search.run(trusted, effort)


def kind_of(result: Result) -> str:
    """What two results share if one rule's effect could be either."""
    if isinstance(result, bool):
        return "succeeds" if result else "fails"
    return f"{'' if result.became else 'not '}{result.fact.name}/{len(result.fact.args)}"


@dataclass(frozen=True, slots=True)
class _Stretch:
    """The history from one case on, what it costs to ignore the rest, and the least to accept."""

    start: int
    bits: float
    floor: float


@dataclass(frozen=True, slots=True)
class _Fit:
    draft: Draft
    table: Table
    seed: Row
    claim: Claim
    conjunction: Conjunction


class _Search:
    def __init__(
        self,
        program: Program,
        history: Sequence[Transition],
        surprise: Result,
        breaks: Mapping[int, int],
        prices: Prices,
        floor: float,
    ) -> None:
        self._prices = prices
        self._program, self._history, self._surprise = program, history, surprise
        states = describable(program, history)
        census = Census(
            (t.trial, state.true | t.after.true) for t, state in zip(history, states, strict=True)
        )
        self._constants = census.recurring() | census.properties()
        self._arguments = Census((t.trial, [t.action]) for t in history).recurring()
        self._scenes = [scene_of(state, self._constants) for state in states]

        kind = kind_of(surprise)
        self._alike = [i for i, t in enumerate(history) if kind in map(kind_of, results(t))]
        self._reward = max(0.5, log2((len(history) + 2) / (len(self._alike) + 1)))
        self._stretches = [
            _Stretch(0, 0, floor),
            *(_Stretch(at, self._price_of_break(at, run), floor) for at, run in breaks.items()),
            *(_Stretch(len(history) - len(history) // n, _DRIFT_BITS, 0) for n in (2, 4, 8)),
        ]
        self._sample = self._alike[-_SAMPLE:]
        self._denials: dict[Condition, list[int]] = {}
        """That a failure rule does not apply, and the cases in which that is known."""
        self._effort = 0.0
        self._best: _Fit | None = None
        self._score = -inf

    def run(self, trusted: Sequence[Rule], effort: float) -> Rule | None:
        """Fit drafts, the likeliest first, for as long as one could still do better."""
        self._effort = effort * min(_EFFORT_PER_CASE * (len(self._alike) + 2), _MAX_EFFORT)
        self._borrow(trusted)
        order = count()
        queue = [(0.0, next(order), self._draft(*bare(self._history, self._scenes), bits=0), True)]
        while queue and self._effort > 0:
            _, _, draft, with_joins = heapq.heappop(queue)
            if not self._is_promising(draft.reach, draft.bits):
                continue
            self._effort -= draft.base.size // 4
            if not (table := draft.table):
                continue
            draft.reach = [case for case in draft.reach if table.rows[case]]
            if not (missing := self._missing(draft.sample)):
                self._fit(draft, table, with_joins)
            for link in self._links(draft, missing):
                self._effort -= _LINK_EFFORT
                if longer := draft.linked(link, self._prices.of_test(link)):
                    heapq.heappush(queue, (self._rank(longer), next(order), longer, missing > 0))
        return self._rule(self._best) if self._best else None

    def _price_of_break(self, at: int, run: int) -> float:
        """After a long run it is a credit, so that covering only some old cases cannot win."""
        explained = min(run, bisect_left(self._alike, at))
        return max(_DRIFT_BITS - 1.5 * run, 1 - 0.75 * self._reward * explained)

    def _borrow(self, trusted: Sequence[Rule]) -> None:
        """Note when the action is known to fail, and try the conditions of the other rules."""
        lenders = [rule for rule in trusted if rule.conditions]
        found = applications(self._program, lenders, self._history)
        for rule, applied in zip(lenders, found, strict=True):
            if applied[-1]:
                table = table_of(rule, applied, self._scenes)
                self._fit(self._draft(rule, table, _BORROWING_BITS), table, with_joins=False)
            elif rule.outcome is False and (condition := denial(rule)):
                self._denials[condition] = [case for case, v in enumerate(applied) if not v]

    def _draft(self, stem: Rule, table: Table, bits: float) -> Draft:
        return Draft(stem, bits, table.only(self._sample), table, self._alike)

    def _rank(self, draft: Draft) -> float:
        """Short drafts come first, with few bindings and a right one in most of the sample."""
        sample, missing = draft.sample, self._missing(draft.sample)
        promising = sample.cases(sample.all_rows)
        if not missing:
            history = [self._history[case] for case in self._sample]
            rights = (right_and_wrong(c, sample, history)[0] for c in self._seeds(sample))
            promising = max(map(sample.cases, rights), key=int.bit_count)
        bulk = 2 * log2(1 + sample.size / sample.cases(sample.all_rows).bit_count())
        shortfall = 4 * log2(len(self._sample) / max(1, promising.bit_count()))
        return draft.bits + FACT_BITS * missing + bulk + shortfall

    def _is_promising(self, cases: Sequence[int], bits: float) -> bool:
        """Whether explaining all of these cases at this length would beat the best so far."""
        return any(
            self._reward * sum(case >= stretch.start for case in cases) - bits - stretch.bits
            > max(self._score, stretch.floor)
            for stretch in self._stretches
        )

    def _missing(self, table: Table) -> int:
        """How many of the surprise's values the table cannot speak of."""
        if isinstance(self._surprise, bool):
            return 0
        needed = {v for slot, v in places(self._surprise.fact) if (slot, v) not in self._constants}
        return min(len(needed.difference(row)) for row in table.rows[-1])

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

    def _seeds(self, table: Table) -> dict[Claim, list[tuple[int, Row]]]:
        """Each way to state the surprise, with the bits and rows under which it does."""
        seeds = defaultdict(list)
        for position, row in enumerate(table.rows[-1], table.offsets[-2]):
            for claim in claims(self._surprise, row, self._constants):
                seeds[claim].append((1 << position, row))
        return seeds

    def _fit(self, draft: Draft, table: Table, with_joins: bool) -> None:
        """Search a draft for a better rule, and note which cases are out of its reach."""
        options = cache(lambda: self._options(draft, table, with_joins))
        reach = 0
        for claim, seeds in self._seeds(table).items():
            self._effort -= table.size // 4
            right, wrong = right_and_wrong(claim, table, self._history)
            constants = 0 if isinstance(claim, bool) else self._prices.of_constants(claim.shape)
            # Where a claim names a value, a link may yet put a variable in its place.
            reach |= table.all_cases if constants else table.cases(right)
            for stretch, (bit, row) in product(self._stretches, seeds[:_SEED_ROWS]):
                rows = table.rows_from(stretch.start)
                bits = draft.bits + constants + stretch.bits
                needed = max(self._score, stretch.floor) + bits
                if self._reward * table.cases(right & rows).bit_count() <= needed:
                    continue
                true = (option for option in options() if option.rows & bit)
                if found := conjoin(table, true, right & rows, wrong & rows, self._reward, needed):
                    gain, conjunction = found
                    self._score = gain - bits
                    claimed = conjunction._replace(rows=conjunction.rows & rows)
                    self._best = _Fit(draft, table, row, claim, claimed)
        draft.reach = [case for case in draft.reach if reach & table.case_bit(case)]

    def _options(self, draft: Draft, table: Table, with_joins: bool) -> list[Conjunction]:
        """The tests that hold in some row of the surprise and that a better rule could afford."""
        if draft.stem.conditions:  # adding to borrowed conditions would pile accidents up
            return []
        self._effort -= table.size + _TABLE_EFFORT
        options = [
            Conjunction(_DENIAL_BITS, (condition,), table.rows_of(cases))
            for condition, cases in self._denials.items()
        ]
        seeds = table.rows_from(len(self._history) - 1)
        # Joins are many, so a linked draft only tries them on what its last link brought in.
        first = 0 if with_joins else draft.base.width
        joins_on = [(column,) for column in range(first, table.width)] + [()] * with_joins
        spare = self._reward * len(draft.reach) - draft.bits - self._score
        for test, true in (*table.tests(joins_on), *self._argument_tests(table)):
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
        for bit, case, _ in table.each_row() if self._arguments else ():
            for slot, value in self._arguments.intersection(places(self._history[case].action)):
                tests[comparison("=", slot[1], constant=value)] |= bit
        return sorted(tests.items(), key=lambda item: (item[0].columns, item[1]))

    def _rule(self, fit: _Fit) -> Rule:
        """The fit as a rule. It states an outcome or effects, and never both.

        Beside a true `succeeds`, a false effect would earn support whenever it held already.
        """
        stem, variables = fit.draft.stem, fit.draft.variables()
        conditions = list(stem.conditions)
        for i, part in enumerate((*fit.table.links, *fit.conjunction.tests), fit.table.width):
            conditions += (
                part.conditions(variables, variable(i)) if isinstance(part, Test) else [part]
            )
        rule = Rule(stem.name, stem.action, in_written_order(conditions))
        if isinstance(fit.claim, bool):
            return tidy(replace(rule, outcome=fit.claim), self._program.vocabulary)
        own = [
            Effect(Does.REMOVE if claim.negated else Does.ADD, atom)
            for claim in self._effects(fit)
            if isinstance(claim, Test)
            for atom in claim._replace(negated=False).conditions(variables, variable(-1))
            if isinstance(atom, Atom)
        ]
        # With borrowed conditions, one rule can say what both do and take the other's place.
        effects = tuple(dict.fromkeys([*own, *stem.effects]))
        return tidy(replace(rule, effects=effects), self._program.vocabulary)

    def _effects(self, fit: _Fit) -> Iterator[Claim]:
        """The fit's claim, and each other change of the last transition that goes with it."""

        def showings(claim: Claim) -> int:
            right, wrong = right_and_wrong(claim, fit.table, self._history)
            rows = fit.conjunction.rows
            return 0 if wrong & rows else fit.table.cases(right & rows).bit_count()

        # A change that was at risk in few of the same cases is as likely another law's doing.
        enough = showings(fit.claim) / 2
        for change in self._history[-1].changes():
            if change == self._surprise:
                yield fit.claim
            elif is_declared(self._program, change.fact):
                spellings = claims(change, fit.seed, self._constants)
                yield from islice((claim for claim in spellings if showings(claim) > enough), 1)
