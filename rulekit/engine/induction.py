"""A rule that explains a surprise, fitted to the earlier uses of the same action.

The search is seeded, as in Progol: it only tries conditions that are true in the surprise. It is
scored by description length, in bits: each transition that a rule explains earns what it would
otherwise cost to state, and each condition costs what it takes to write. A rule must have no
counterexample in the stretch of history that it claims. Claiming only a recent stretch, which is
to say that the world has changed, has a price too.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice, product
from math import inf, log2

from rulekit.engine.naming import tidy
from rulekit.engine.search.constants import Census, places
from rulekit.engine.search.describable import describable, is_declared
from rulekit.engine.search.scenes import Argument, scene_of
from rulekit.engine.search.tables import Row, Table, Test, comparison
from rulekit.engine.verdicts import Result, results
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Does, Effect, Rule, Variable, in_written_order
from rulekit.language.states import Change, Transition

# Prices, in bits. Every surprise offers constants and negations that happen to fit it, whereas a
# join that fits is a coincidence worth noting. So they cost more than their length alone.
_FACT = 3.0
_CONSTANT = 7.0
_NEGATION = 4.0
_DRIFT = 16.0

_MAX_TESTS = 4
_MAX_LINKS = 2
_BEAM = 5
_SEED_ROWS = 3
_EFFORT = 30_000  # rows that one search may build

Claim = Test | bool
"""An effect, in which `negated` means removal, or an outcome."""


def induce(
    program: Program,
    history: Sequence[Transition],
    surprise: Result,
    breaks: Mapping[int, int],
    *,
    demanding: bool = False,
) -> Rule | None:
    """The best rule that predicts `surprise`, a result of the last transition of `history`.

    All of `history` is of one action. `breaks` maps each position at which a trusted rule first
    failed to how often it had held: the longer the run, the likelier that the world changed there.
    A `demanding` search only returns a rule that is shorter than the facts it explains.
    """
    search = _Search(program, history, surprise, breaks, floor=0 if demanding else -inf)
    return search.run()


def kind_of(result: Result) -> str:
    """What two results share if one rule's effect could be either."""
    if isinstance(result, bool):
        return "succeeds" if result else "fails"
    return f"{'' if result.became else 'not '}{result.fact.name}/{len(result.fact.args)}"


@dataclass(frozen=True, slots=True)
class _Stretch:
    """The history from one case on, what it costs to ignore the rest, and the least to accept."""

    start: int
    price: float
    floor: float


@dataclass(frozen=True, slots=True)
class _Fit:
    table: Table
    seed: Row
    tests: tuple[Test, ...]
    claim: Claim
    covered: int


class _Search:
    def __init__(
        self,
        program: Program,
        history: Sequence[Transition],
        surprise: Result,
        breaks: Mapping[int, int],
        floor: float,
    ) -> None:
        self._program, self._history, self._surprise = program, history, surprise
        states = describable(program, [transition.before for transition in history])
        census = Census(
            (t.trial, state.true | t.after.true) for t, state in zip(history, states, strict=True)
        )
        self._constants = census.recurring() | census.properties()
        self._arguments = Census((t.trial, [t.action]) for t in history).recurring()
        self._scenes = [scene_of(state, self._constants, joins=True) for state in states]

        kind = kind_of(surprise)
        self._alike = [i for i, t in enumerate(history) if kind in map(kind_of, results(t))]
        self._reward = max(0.5, log2((len(history) + 2) / (len(self._alike) + 1)))
        self._stretches = [
            _Stretch(0, 0, floor),
            *(_Stretch(at, max(1, _DRIFT - 1.5 * run), floor) for at, run in breaks.items()),
            *(_Stretch(len(history) - len(history) // n, _DRIFT, 0) for n in (2, 4, 8)),
        ]
        self._best: _Fit | None = None
        self._score = -inf

    def run(self) -> Rule | None:
        """Fit tables in order of price and size, for as long as one could still do better."""
        rows = [[transition.action.args] for transition in self._history]
        root = Table(self._scenes, rows, len(rows[0][0]))
        order = count()
        queue = [(0.0, next(order), root)]
        effort = _EFFORT
        while queue and effort > 0:
            _, _, table = heapq.heappop(queue)
            if not self._promising(table, 0):
                continue
            effort -= self._fit(table) * table.size
            for link in self._links(table):
                if not self._promising(table, _price(link)):
                    continue
                effort -= (table.size + len(rows)) // 8
                if extended := table.extend(link, limit=10 * len(rows) + 100):
                    bulk = 2 * log2(1 + extended.size / len(rows))
                    priority = sum(map(_price, extended.links)) + bulk
                    priority += 2 * _FACT * self._missing(extended)
                    heapq.heappush(queue, (priority, next(order), extended))
        return self._rule(self._best) if self._best else None

    def _promising(self, table: Table, extra: float) -> bool:
        """Whether explaining every like result that has a row would beat the best so far."""
        price = sum(map(_price, table.links)) + extra
        cases = [case for case in self._alike if table.rows[case]]
        return any(
            self._reward * sum(case >= stretch.start for case in cases) - price - stretch.price
            > max(self._score, stretch.floor)
            for stretch in self._stretches
        )

    def _missing(self, table: Table) -> int:
        """How many of the surprise's values the table cannot speak of."""
        if isinstance(self._surprise, bool):
            return 0
        needed = {v for slot, v in places(self._surprise.fact) if (slot, v) not in self._constants}
        return min(len(needed.difference(row)) for row in table.rows[-1])

    def _links(self, table: Table) -> Iterator[Test]:
        """Links that reach for the surprise's values, or that continue from the last link."""
        missing = self._missing(table)
        if len(table.links) >= _MAX_LINKS + bool(missing):
            return
        for link in table.links_from(-1):
            attached = min(link.columns) < table.width
            if attached or missing or (not table.links and len(link.columns) == 1):
                yield link

    def _fit(self, table: Table) -> bool:
        """Search the table for a better rule. False if it cannot state the surprise at all."""
        seeds = [
            (1 << position, row, claim)
            for position, row in enumerate(table.rows[-1], table.offsets[-2])
            for claim in self._claims(self._surprise, row)
        ]
        if not seeds:
            return False
        tests = table.tests | self._argument_tests(table)
        negations = {t._replace(negated=True): table.known_false(t, m) for t, m in tests.items()}
        priced = [(_price(test), test, mask) for test, mask in (tests | negations).items()]
        priced.sort(key=lambda option: option[0])
        outcomes = {claim: self._outcomes(table, claim) for _, _, claim in seeds}
        for claim, (right, wrong) in outcomes.items():
            price = sum(map(_price, table.links))
            price += 0 if isinstance(claim, bool) else _CONSTANT * claim.constants
            for bit, row, _ in islice((seed for seed in seeds if seed[2] == claim), _SEED_ROWS):
                options = [option for option in priced if option[2] & bit]
                for stretch in self._stretches:
                    rows = table.rows_from(stretch.start)
                    needed = max(self._score, stretch.floor) + price + stretch.price
                    if found := self._conjoin(table, options, right & rows, wrong & rows, needed):
                        gain, chosen, covered = found
                        self._score = gain - price - stretch.price
                        self._best = _Fit(table, row, chosen, claim, covered & rows)
        return True

    def _conjoin(
        self,
        table: Table,
        options: Sequence[tuple[float, Test, int]],
        right: int,
        wrong: int,
        needed: float,
    ) -> tuple[float, tuple[Test, ...], int] | None:
        """Beam search for the tests that exclude every wrong row and gain more than `needed`."""
        reward, cases = self._reward, table.cases
        most = reward * cases(right).bit_count()
        if not right or most - (_FACT if wrong else 0) <= needed:
            return None
        if not wrong:
            return most, (), table.all_rows
        useful: dict[int, tuple[float, Test, int]] = {}
        for option in options:
            price, _, mask = option
            if wrong & ~mask and reward * cases(mask & right).bit_count() - price > needed:
                useful.setdefault(mask & (right | wrong), option)
        best = None
        beam: list[tuple[float, float, tuple[Test, ...], int]] = [(0, 0, (), table.all_rows)]
        for _ in range(_MAX_TESTS):
            partial: dict[int, tuple[float, float, tuple[Test, ...], int]] = {}
            for (_, paid, tests, covered), (price, test, mask) in product(beam, useful.values()):
                mask &= covered
                explained = cases(mask & right).bit_count()
                gain = reward * explained - paid - price
                if gain <= needed or mask & wrong == covered & wrong:
                    continue
                if not mask & wrong:
                    best, needed = (gain, (*tests, test), mask), gain
                elif gain - _FACT > needed:
                    errors = cases(mask & wrong).bit_count()
                    promise = gain + _log_purity(explained, errors)
                    partial.setdefault(mask, (promise, paid + price, (*tests, test), mask))
            beam = heapq.nlargest(_BEAM, partial.values(), key=lambda state: state[0])
        return best

    def _argument_tests(self, table: Table) -> dict[Test, int]:
        """That an argument of the action is a certain recurring value."""
        tests: dict[Test, int] = {}
        for bit, case, _ in table.each_row() if self._arguments else ():
            for slot, value in places(self._history[case].action):
                if (slot, value) in self._arguments:
                    test = comparison("=", slot[1], constant=value)
                    tests[test] = tests.get(test, 0) | bit
        return tests

    def _claims(self, result: Result, row: Row) -> Iterator[Claim]:
        """Each way to state a result with the row's columns and the permitted constants."""
        if isinstance(result, bool):
            yield result
            return
        options: list[list[Argument]] = [
            [column for column, other in enumerate(row) if other == value]
            for value in result.fact.args
        ]
        for spellings, place in zip(options, places(result.fact), strict=True):
            spellings += [(place[1],)] if place in self._constants else []
        for arguments in islice(product(*options), 8):
            shape = ((result.fact.name, arguments),)
            yield Test(shape, tuple(range(len(row))), negated=not result.became)

    def _outcomes(self, table: Table, claim: Claim) -> tuple[int, int]:
        """The rows in which a claim is at risk and right, and those in which it is wrong."""
        right = wrong = 0
        for bit, case, row in table.each_row():
            transition = self._history[case]
            if isinstance(claim, bool):
                expected, was, now = claim, None, transition.ok
            else:
                ((name, arguments),) = claim.shape
                args = [a[0] if isinstance(a, tuple) else row[a or 0] for a in arguments]
                fact = Fact(name, tuple(args))
                expected = not claim.negated
                was, now = transition.before.truth(fact), transition.after.truth(fact)
            if now is expected and was is not expected:
                right |= bit
            elif now is (not expected):
                wrong |= bit
        return right, wrong

    def _rule(self, fit: _Fit) -> Rule:
        """The fit as a rule, with every other result of the transition that it explains."""
        table, claims = fit.table, []
        for result in results(self._history[-1]):
            if result == self._surprise:
                claims.append(fit.claim)
            elif not isinstance(result, Change) or is_declared(self._program, result.fact):
                spellings = self._claims(result, fit.seed)
                sound = (c for c in spellings if not self._outcomes(table, c)[1] & fit.covered)
                claims += islice(sound, 1)
        variables = [Variable(f"V{column}") for column in range(table.width)]
        conditions = [
            condition
            for i, test in enumerate((*table.links, *fit.tests))
            for condition in test.conditions(variables, Variable(f"L{i}"))
        ]
        effects = [
            Effect(Does.REMOVE if claim.negated else Does.ADD, atom)
            for claim in claims
            if not isinstance(claim, bool)
            for atom in claim._replace(negated=False).conditions(variables, Variable("L"))
            if isinstance(atom, Atom)
        ]
        name, args = self._history[-1].action
        rule = Rule(
            name,
            Atom(name, tuple(variables[: len(args)])),
            in_written_order(conditions),
            tuple(effects),
            next((claim for claim in claims if isinstance(claim, bool)), None),
        )
        return tidy(rule, self._program.vocabulary)


def _price(test: Test) -> float:
    return _FACT * len(test.shape) + _CONSTANT * test.constants + _NEGATION * test.negated


def _log_purity(explained: int, errors: int) -> float:
    """Minus the bits that it takes to say which of the covered cases are the explained ones."""
    total = explained + errors
    return (
        explained * log2(explained / total) + errors * log2(errors / total) if explained else -inf
    )
