"""The smallest added condition that excludes a counterexample and keeps the most support."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count, islice, pairwise

from rulekit.engine.search.constants import Census, Constants
from rulekit.engine.search.describable import describable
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
    variables = bound_by((rule.action, *rule.conditions))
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
    """A conjunction to demand or, if `excepted`, to exclude."""

    tests: tuple[Test, ...]
    excepted: bool
    kept: int

    @property
    def rank(self) -> tuple[int, ...]:
        """Among equals, prefer a condition about the rule's own things, and an exception.

        An exception leaves the rule as wide as it can be, and so as easy to refute.
        """
        first = self.tests[0]
        return (
            -self.kept,
            len(self.tests),
            not any(test.columns for test in self.tests),
            sum(test.shape.constants for test in self.tests),
            first.shape.is_comparison,
            self.excepted == any(test.negated for test in self.tests),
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
        states = describable(program, [transition.before for transition in transitions])
        census = Census((t.trial, s.true) for t, s in zip(transitions, states, strict=True))
        constants = _descriptive(census, transitions, rows)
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
            if self._best and self._best.kept == self._supports:
                break
        return self._best

    def _extended(self, tables: Iterable[Table]) -> Iterator[Table]:
        """Tables with one more link, taken from the counterexample or from a recent support."""
        seeds = dict.fromkeys([0, *range(len(self._owners))[-3:]])
        for table in tables:
            for link in dict.fromkeys(link for case in seeds for link in table.links_from(case)):
                newest = max(table.links[-1].columns) if table.links else None
                if self._effort <= 0:
                    return
                if newest is None or newest in link.columns:
                    self._effort -= table.size
                    if extended := table.extend(link, limit=20 * len(self._owners)):
                        self._effort -= 10 * extended.size
                        yield extended

    def _try(self, table: Table, size: int) -> None:
        """Try the table's links with as many tests as make a conjunction of this size."""
        number = size - len(table.links)
        if number > 2:
            return
        newest = max(table.links[-1].columns) if table.links else None
        options: dict[tuple[int, int], Test] = {}
        for test, true in sorted(table.tests(), key=lambda item: _plainness(item[0])):
            # Next to another test, one about nothing in particular would only fit the evidence.
            is_vague = not test.columns and None in test.shape.parts[0][1]
            if (newest is None or newest in test.columns) and not (is_vague and size > 1):
                false = table.known_false(test, true)
                options.setdefault((true, false), test)
                options.setdefault((false, true), test._replace(negated=True))
        wrong = sum(map(table.case_bit, range(self._wrong)))
        closed = table.all_cases - sum(map(table.case_bit, table.open_cases))
        # One addition carries a bit from any of a support's cases into the last of them.
        ends = [case for case, (a, b) in enumerate(pairwise([*self._owners, -1])) if a != b]
        last = sum(map(table.case_bit, ends))
        carry = (1 << table.offsets[-1]) - 1 - last
        for chosen in islice(combinations(options, number), max(self._effort, len(options))):
            self._effort -= 1
            true, false = chosen[0][0] & chosen[-1][0], chosen[0][1] | chosen[-1][1]
            holds, fails = table.cases(true), closed & ~table.cases(table.all_rows & ~false)
            for excepted, excludes, keeps in ((False, fails, holds), (True, holds, fails)):
                if excludes & wrong == wrong and keeps and not (excepted and size == 1):
                    kept = ((keeps | (keeps & carry) + carry) & last).bit_count()
                    if not self._best or kept >= self._best.kept:
                        tests = (*table.links, *(options[masks] for masks in chosen))
                        self._consider(_Candidate(tests, excepted, kept))

    def _consider(self, candidate: _Candidate) -> None:
        if not self._best or candidate.rank < self._best.rank:
            self._best = candidate


def _plainness(test: Test) -> tuple[bool, int, bool]:
    return not test.columns, test.shape.constants, test.shape.is_comparison


def _descriptive(census: Census, transitions: Sequence[Transition], rows: list[Row]) -> Constants:
    """The constants that do not name one of the things that the rule is about."""
    entities = {value for row in rows for value in row} & census.subjects
    entities.update(value for transition in transitions for value in transition.action.args)
    flags = {(slot, value) for slot, value in census.recurring() if slot[0][1] == 1}
    return frozenset(place for place in census.properties() | flags if place[1] not in entities)
