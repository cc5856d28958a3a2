"""The search for a condition that tells a rule's counterexamples from its supports."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, count, islice
from typing import NamedTuple

from rulekit.engine.numbers.quantities import Quantities, has_a_number
from rulekit.engine.search.constants import Census, Constants
from rulekit.engine.search.describable import describable, kinds_in
from rulekit.engine.search.drafts import variable
from rulekit.engine.search.roles import Roles
from rulekit.engine.search.scenes import scene_of
from rulekit.engine.search.shapes import Test, comparison
from rulekit.engine.search.tables import MAX_ROWS, Row, Table
from rulekit.engine.search.thresholds import bounds_in, scale_of
from rulekit.engine.verdicts import Verdict, judge
from rulekit.language.program import Program
from rulekit.language.rules import Condition, Not, Rule, Unless, Variable, bound_by
from rulekit.language.states import Transition

MAX_SIZE = 3
"""The most facts and comparisons in one added condition."""

Merit = Callable[[int, int], float]
"""The worth of keeping so many supports, and so many counterexamples. 0 is not worth having."""

_MAX_BINDINGS = 20  # of one support
_MAX_OF_A_SIDE = 1_500  # bindings of all supports, and of all counterexamples


@dataclass(frozen=True, slots=True)
class Amendment:
    """A conjunction to demand or, if `excepted`, to exclude, about a rule of `width` variables."""

    tests: tuple[Test, ...]
    excepted: bool
    merit: float
    width: int
    moves_a_bound: bool = False
    """Whether it only moves a threshold that the rule has already."""

    @property
    def is_threshold(self) -> bool:
        return self.tests[-1].shape.is_comparison and bool(self.tests[-1].shape.constants)

    @property
    def size(self) -> float:
        """A fact counts for more than a threshold if it might well pick out just one case."""
        if self.moves_a_bound:
            return 0.5
        return sum(2.5 if _is_particular(test) else 1 for test in self.tests)

    @property
    def rank(self) -> tuple[float, ...]:
        """Among equals, prefer a condition that ties the rule's own things together.

        After that, prefer an exception: it leaves the rule as wide as it can be, and so as easy
        to refute.
        """
        columns = [column for test in self.tests for column in test.columns]
        lone = sum(column >= self.width and columns.count(column) == 1 for column in columns)
        negations = sum(test.negated for test in self.tests)
        return (
            -self.merit,
            self.size,
            not any(column < self.width for column in columns),
            lone + sum(test.shape.wildcards for test in self.tests),
            sum(test.shape.constants for test in self.tests),
            self.tests[0].shape.is_comparison,
            -len({column for column in columns if column < self.width}),
            self.excepted == bool(negations),
            negations,
            min(self.tests[0].columns, default=0),
        )

    def conditions(
        self, variables: Sequence[Variable], taken: Sequence[Variable]
    ) -> tuple[Condition, ...]:
        names = (Variable(f"Other{n if n > 1 else ''}") for n in count(1))
        fresh = list(islice((name for name in names if name not in taken), 2 * MAX_SIZE))
        literals = [
            literal
            for test in self.tests
            for literal in test.conditions([*variables, *fresh], fresh[-1])
            if not isinstance(literal, Unless)
        ]
        match literals:
            case [Not(atom)]:
                return (Unless((atom,)),)
        return (Unless(tuple(literals)),) if self.excepted else tuple(literals)


class Search:
    """A table with one case for each binding: first the wrong ones, then the supporting ones."""

    def __init__(
        self,
        program: Program,
        rule: Rule,
        counterexamples: Sequence[Transition],
        supports: Sequence[Transition],
        uses: Sequence[Transition],
        merit: Merit | None = None,
    ) -> None:
        """Without a `merit`, a condition must exclude every counterexample, and keep the most.

        The action's `uses`, in order, tell which of its numbers are measures.
        """
        in_every_binding = set(rule.clauses()[-1].variables)
        bound = bound_by((rule.action, *rule.conditions))
        self.variables = variables = [v for v in bound if v in in_every_binding]
        self.tried = 0
        """How many conditions have been weighed."""
        transitions = [*counterexamples, *supports]
        rows: list[Row] = []
        self._owners: list[int] = []
        found = [each[rule.name] for each in judge(program, [rule], transitions, briefly=True)]
        wrong = _rows(found[: len(counterexamples)], variables, _MAX_OF_A_SIDE)
        right = _rows(found[len(counterexamples) :], variables, _MAX_BINDINGS)
        for owner, distinct in enumerate((*wrong, *right)):
            rows += distinct
            self._owners += [owner] * len(distinct)
        self._wrong = sum(owner < len(counterexamples) for owner in self._owners)
        self._merit = merit
        states = describable(program, transitions)
        census = Census((t.trial, s.true) for t, s in zip(transitions, states, strict=True))
        is_numeric = census.has_numbers or any(has_a_number(t.action) for t in transitions)
        uses = uses if is_numeric else []
        self._quantities = Quantities(
            program.vocabulary, uses, describable(program, uses) if uses else []
        )
        constants = self._quantities.without_readings(_descriptive(census, transitions, rows))
        constants |= kinds_in(program, states)
        scenes = [scene_of(state, constants) for state in states]
        cases = [scenes[owner] for owner in self._owners], [[row] for row in rows]
        self._root = Table(*cases, len(variables), roles=Roles(scenes))
        self._rule, self._supports = rule, len(supports)
        self._best: Amendment | None = None
        self._effort = 0

    def by_size(self, effort: int) -> Iterator[tuple[int, Amendment]]:
        """The best so far after each size. `effort` is in rows joined and conjunctions tried."""
        tables = [self._root]
        for size in range(1, MAX_SIZE + 1):
            self._effort = effort
            for table in tables:
                self._try(table, size)
            if size > 1:
                for table in self._extended([t for t in tables if len(t.links) == size - 2]):
                    self._try(table, size)
                    tables.append(table)
            if self._best:
                yield size, self._best

    def _extended(self, tables: Iterable[Table]) -> Iterator[Table]:
        """Tables with one more link, taken from the counterexample or from a recent support."""
        seeds = dict.fromkeys([0, *range(len(self._owners))[-3:]])
        for table in tables:
            for link in dict.fromkeys(link for case in seeds for link in table.links_from(case)):
                if self._effort <= 0:
                    return
                if self._follows(link, table.links):
                    self._effort -= table.size
                    if extended := table.extend(link, min(20 * len(self._owners), MAX_ROWS)):
                        self._effort -= 10 * extended.size
                        yield extended

    def _follows(self, link: Test, links: Sequence[Test]) -> bool:
        """Whether a link goes on from the last one, or both start at the rule's own things."""
        if not links or max(links[-1].columns) in link.columns:
            return True
        return all(
            min(t.columns) < self._root.width and not t.shape.wildcards for t in (*links, link)
        )

    def _try(self, table: Table, size: int) -> None:
        """Try the table's links with as many tests as make a conjunction of this size."""
        number = size - len(table.links)
        if number > 2:
            return
        variables = [*self.variables, *map(variable, range(self._root.width, table.width))]
        links = (link.conditions(variables, variable(-1)) for link in table.links)
        conditions = list(chain(self._rule.conditions, *links))
        options = _options(table, size, self._quantities.labelled(conditions, variables))
        wrong = sum(map(table.case_bit, range(self._wrong)))
        closed = table.all_cases - sum(map(table.case_bit, table.open_cases))
        count_transitions = table.group_counter(self._owners)
        if number == 1 and (measures := self._quantities.among(self._rule.action, conditions)):
            columns = {c: v for c, v in enumerate(variables) if v in measures}
            self._try_cuts(table, columns, closed, count_transitions)
        for chosen in islice(combinations(options, number), max(self._effort, len(options))):
            self._effort -= 1
            first, last = chosen[0], chosen[-1]
            holds = table.cases(first.true & last.true)
            fails = closed & ~table.cases(table.all_rows & ~(first.false | last.false))
            for excepted, excludes, keeps in ((False, fails, holds), (True, holds, fails)):
                left = wrong & ~excludes
                if not keeps or (left and not self._merit) or (excepted and size == 1):
                    continue
                self.tried += 1
                kept = count_transitions(keeps & ~wrong)
                merit = self._merit(kept, count_transitions(left)) if self._merit else kept
                if merit and (not self._best or merit >= self._best.merit):
                    tests = (*table.links, *(option.test for option in chosen))
                    self._consider(Amendment(tests, excepted, merit, self._root.width))

    def _try_cuts(
        self,
        table: Table,
        measures: Mapping[int, Variable],
        closed: int,
        tally: Callable[[int], int],
    ) -> None:
        """Try a threshold on each number that the table's last link, or else the rule, brings in.

        Some cut parts any counterexample from some support. So unless a `merit` weighs it against
        luck, a cut must keep every support.
        """
        known = {column for link in table.links[:-1] for column in link.columns}
        if known and max(known) not in table.links[-1].columns:
            return
        first = max([self._root.width - 1, *known]) + 1 if table.links else 0
        scales = {c: scale_of(table, c) for c in measures if c >= first}
        wrong = table.rows_of(range(self._wrong))
        right, cases = table.all_rows & ~wrong, sum(map(table.case_bit, range(self._wrong)))
        bounds = bounds_in(self._rule.conditions)
        for column, scale in scales.items():
            self.tried += 2 * scale.gaps
            for cut in scale.cuts(right, wrong):
                holds = table.cases(cut.rows)
                kept, left = tally(holds & ~cases), tally(cases & (holds | ~closed))
                merit = self._merit(kept, left) if self._merit else kept
                if not self._merit and (left or kept < self._supports):
                    continue
                if merit and (placed := scale.place(cut, right, wrong)):
                    tests = (*table.links, comparison(placed[0], column, constant=placed[1]))
                    moves = (measures[column], cut.above) in bounds.values()
                    self._consider(Amendment(tests, False, merit, self._root.width, moves))

    def _consider(self, candidate: Amendment) -> None:
        if not self._best or candidate.rank < self._best.rank:
            self._best = candidate


def _rows(verdicts: Sequence[Verdict], variables: Sequence[Variable], most: int) -> list[list[Row]]:
    """The distinct bindings of each verdict, up to `most`, or fewer if many have that many."""
    rows = []
    for verdict in verdicts:
        bindings = map(dict, verdict.bindings[:_MAX_OF_A_SIDE])
        distinct = dict.fromkeys(tuple(b[v.name] for v in variables) for b in bindings)
        rows.append(list(distinct)[:most])
    while most > 1 and sum(min(len(own), most) for own in rows) > _MAX_OF_A_SIDE:
        most //= 2
    return [own[:most] for own in rows]


class _Option(NamedTuple):
    """A test, and the rows in which it is known true and known false."""

    test: Test
    true: int
    false: int


def _options(table: Table, size: int, labels: Collection[int]) -> list[_Option]:
    """Of the tests that tell the same rows apart, the plainest and the plainest negation."""
    # Each link must lead to a later one or to the tests, or it would be idle.
    later = {column for link in table.links[1:] for column in link.columns}
    ends = {max(link.columns) for link in table.links[:1]} - later
    ends |= {max(link.columns) for link in table.links[-1:]}
    options: dict[tuple[int, int, bool], _Option] = {}
    tests = table.tests(labels=labels, reading=ends)
    for test, true in sorted(tests, key=lambda item: _plainness(item[0])):
        # Next to another test, one about nothing in particular would only fit the evidence.
        if not (_is_vague(test) and size > 1):
            false = table.known_false(test, true)
            options.setdefault((true, false, False), _Option(test, true, false))
            negation = test._replace(negated=True)
            options.setdefault((false, true, True), _Option(negation, false, true))
    return list(options.values())


def _plainness(test: Test) -> tuple[int, ...]:
    shape, columns = test.shape, set(test.columns)
    return not columns, shape.wildcards, shape.constants, shape.is_comparison, -len(columns)


def _is_vague(test: Test) -> bool:
    return not test.columns and test.shape.wildcards > 0


def _is_particular(test: Test) -> bool:
    """Whether it says that something or other has a certain property, or names a number but 0."""
    if test.shape.is_comparison or not test.shape.constants:
        return False
    named = (a[0] for _, arguments in test.shape.parts for a in arguments if isinstance(a, tuple))
    return _is_vague(test) or any(value and not isinstance(value, str) for value in named)


def _descriptive(census: Census, transitions: Sequence[Transition], rows: list[Row]) -> Constants:
    """The constants that do not name one of the things that the rule is about."""
    entities = {value for row in rows for value in row} & census.subjects
    entities.update(value for transition in transitions for value in transition.action.args)
    return frozenset(
        place for place in census.properties() | census.flags() if place[1] not in entities
    )
