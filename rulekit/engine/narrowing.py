"""The smallest added condition that excludes a counterexample and keeps the most support."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count, islice
from typing import NamedTuple

from rulekit.engine.search.constants import Census, Constants
from rulekit.engine.search.describable import describable, kinds_in
from rulekit.engine.search.scenes import scene_of
from rulekit.engine.search.shapes import Test
from rulekit.engine.search.tables import Row, Table
from rulekit.engine.verdicts import Finding, Verdict, judge
from rulekit.language.program import Program
from rulekit.language.rules import (
    MAX_CONDITIONS,
    Condition,
    Not,
    Rule,
    Unless,
    Variable,
    bound_by,
    in_written_order,
    variables_in,
)
from rulekit.language.states import Transition

MAX_SIZE = 3
"""The most facts and comparisons in one added condition."""

SAMPLE = 300
"""Conditions are compared on at most this many of the latest supports."""

_EFFORT = 300_000  # rows joined and conjunctions tried, for each size of condition
_MAX_BINDINGS = 20  # of one support


@dataclass(frozen=True, slots=True)
class Narrowing:
    """The narrower rule, what was added, and its verdict on each of the old supports."""

    rule: Rule
    added: tuple[Condition, ...]
    verdicts: tuple[Verdict | None, ...]


def narrow(
    program: Program, rule: Rule, supports: Sequence[Transition], counterexample: Transition
) -> Narrowing | None:
    """Explain a counterexample away, or return None if no condition keeps any support.

    A condition is about types, properties and relations, and never merely names an entity or an
    episode. It is found by search, and clingo has the last word on what it keeps and excludes.
    """
    if not supports or rule.size + MAX_SIZE > MAX_CONDITIONS:
        return None
    in_every_binding = set(rule.clauses()[-1].variables)
    variables = [v for v in bound_by((rule.action, *rule.conditions)) if v in in_every_binding]
    search = _Search(program, rule, variables, [counterexample, *supports[-SAMPLE:]])
    if not (best := search.best()):
        return None
    added = best.conditions(
        variables, variables_in((rule.action, *rule.conditions, *rule.requires))
    )
    narrower = replace(rule, conditions=in_written_order((*rule.conditions, *added)))
    found = judge(program, [narrower], [counterexample, *supports])
    excluded, *verdicts = (verdict.get(rule.name) for verdict in found)
    if excluded and excluded.finding is Finding.COUNTEREXAMPLE:
        return None
    kept = tuple(v if v and v.finding is Finding.SUPPORT else None for v in verdicts)
    return Narrowing(narrower, added, kept) if any(kept) else None


@dataclass(frozen=True, slots=True)
class _Candidate:
    """A conjunction to demand or, if `excepted`, to exclude, about a rule of `width` variables."""

    tests: tuple[Test, ...]
    excepted: bool
    kept: int
    width: int

    @property
    def size(self) -> float:
        """That something or other has a certain property counts for more than one fact."""
        return sum(2.5 if _is_vague(test) and test.shape.constants else 1 for test in self.tests)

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
            -self.kept,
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


class _Search:
    """A table with one case for each binding: first the wrong ones, then the supporting ones."""

    def __init__(
        self,
        program: Program,
        rule: Rule,
        variables: Sequence[Variable],
        transitions: Sequence[Transition],
    ) -> None:
        rows: list[Row] = []
        self._owners: list[int] = []
        for owner, verdicts in enumerate(judge(program, [rule], transitions)):
            bindings = (dict(binding) for binding in verdicts[rule.name].bindings)
            distinct = list(dict.fromkeys(tuple(b[v.name] for v in variables) for b in bindings))
            distinct = distinct[:_MAX_BINDINGS] if owner else distinct
            rows += distinct
            self._owners += [owner] * len(distinct)
        self._wrong = self._owners.count(0)
        self._supports = len(transitions) - 1
        states = describable(program, transitions)
        census = Census((t.trial, s.true) for t, s in zip(transitions, states, strict=True))
        constants = _descriptive(census, transitions, rows) | kinds_in(program, states)
        scenes = [scene_of(state, constants) for state in states]
        self._root = Table([scenes[o] for o in self._owners], [[r] for r in rows], len(variables))
        self._best: _Candidate | None = None
        self._effort = 0

    def best(self) -> _Candidate | None:
        tables = [self._root]
        for size in range(1, MAX_SIZE + 1):
            self._effort = _EFFORT
            for table in tables:
                self._try(table, size)
            if size > 1:
                for table in self._extended([t for t in tables if len(t.links) == size - 2]):
                    self._try(table, size)
                    tables.append(table)
            if self._best and self._best.kept == self._supports and self._best.size < size + 1:
                break
        return self._best

    def _extended(self, tables: Iterable[Table]) -> Iterator[Table]:
        """Tables with one more link, taken from the counterexample or from a recent support."""
        seeds = dict.fromkeys([0, *range(len(self._owners))[-3:]])
        for table in tables:
            for link in dict.fromkeys(link for case in seeds for link in table.links_from(case)):
                if self._effort <= 0:
                    return
                if self._follows(link, table.links):
                    self._effort -= table.size
                    if extended := table.extend(link, limit=20 * len(self._owners)):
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
        options = _options(table, size)
        wrong = sum(map(table.case_bit, range(self._wrong)))
        closed = table.all_cases - sum(map(table.case_bit, table.open_cases))
        count_supports = table.group_counter(self._owners)
        for chosen in islice(combinations(options, number), max(self._effort, len(options))):
            self._effort -= 1
            first, last = chosen[0], chosen[-1]
            holds = table.cases(first.true & last.true)
            fails = closed & ~table.cases(table.all_rows & ~(first.false | last.false))
            for excepted, excludes, keeps in ((False, fails, holds), (True, holds, fails)):
                if excludes & wrong == wrong and keeps and not (excepted and size == 1):
                    kept = count_supports(keeps)
                    if not self._best or kept >= self._best.kept:
                        tests = (*table.links, *(option.test for option in chosen))
                        self._consider(_Candidate(tests, excepted, kept, self._root.width))

    def _consider(self, candidate: _Candidate) -> None:
        if not self._best or candidate.rank < self._best.rank:
            self._best = candidate


class _Option(NamedTuple):
    """A test, and the rows in which it is known true and known false."""

    test: Test
    true: int
    false: int


def _options(table: Table, size: int) -> list[_Option]:
    """Of the tests that tell the same rows apart, the plainest and the plainest negation."""
    # Each link must lead to a later one or to the tests, or it would be idle.
    later = {column for link in table.links[1:] for column in link.columns}
    ends = {max(link.columns) for link in table.links[:1]} - later
    ends |= {max(link.columns) for link in table.links[-1:]}
    options: dict[tuple[int, int, bool], _Option] = {}
    for test, true in sorted(table.tests(), key=lambda item: _plainness(item[0])):
        # Next to another test, one about nothing in particular would only fit the evidence.
        if ends.issubset(test.columns) and not (_is_vague(test) and size > 1):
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


def _descriptive(census: Census, transitions: Sequence[Transition], rows: list[Row]) -> Constants:
    """The constants that do not name one of the things that the rule is about."""
    entities = {value for row in rows for value in row} & census.subjects
    entities.update(value for transition in transitions for value in transition.action.args)
    return frozenset(
        place for place in census.properties() | census.flags() if place[1] not in entities
    )
