"""Putting cases to rules, with as few of them reaching the solver as may be.

The solver is asked once for each shape of footprint (`footprints.py`), and its answer is kept as a
stencil for the cases to come. A rule without a footprint in some case goes by `cuts.py`. What is
kept has no effect on a result.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

from rulekit.engine.costs import MAX_STEPS
from rulekit.engine.cuts import Solver, batches, hear, run
from rulekit.engine.footprints import Footprint, Match, combined
from rulekit.engine.memo import Memo
from rulekit.engine.rulebook import Rulebook
from rulekit.engine.sight import Lookups, UntraceableError, rows_of, sights
from rulekit.engine.situations import Case, Essence
from rulekit.language.facts import Fact
from rulekit.language.rules import Rule

Solved = TypeVar("Solved")
Answer = TypeVar("Answer")

Stencil = Callable[[list[Match], list[Any]], Answer | None]
"""An answer with holes for the matches and values of a footprint. None if the rule is silent."""

STENCILS = Memo(capacity=200_000)
"""By shape. An entry weighs as much as its shape is long."""


class Survey(NamedTuple, Generic[Answer]):
    """For each case, the answers by rule name and in the rules' order. A silent rule has none.

    `untraced` names, by the case's position, the rules that have yet to be asked.
    """

    answers: list[dict[str, Answer]]
    untraced: dict[int, list[str]]


class _Query(NamedTuple):
    """A case for some rules, and their footprint in it."""

    case: Case
    names: tuple[str, ...]
    footprint: Footprint


@dataclass(frozen=True, eq=False)
class Question(Generic[Solved, Answer]):
    """`solve` runs the solver, and `stencil` takes the values out of what it says."""

    solve: Solver[Solved]
    stencil: Callable[[Solved, Footprint], Stencil[Answer]]
    judges: bool = False
    """Whether it is about what came of the action."""

    def survey(self, book: Rulebook, cases: Sequence[Case]) -> Survey[Answer]:
        """What each rule says by itself, where it has a footprint."""
        found: list[dict[str, Any]] = []
        untraced = defaultdict(list)
        waiting: dict[tuple[int, str], _Query] = {}
        recall, judges = STENCILS.get, self.judges
        for at, case in enumerate(cases):
            answers: dict[str, Any] = {}
            found.append(answers)
            if not (panel := book.panels.get((case.action.name, len(case.action.args)))):
                continue
            known = sights(book.definitions, case)
            tracers, scanned = panel.tracers(self, judges, known is not None)
            rows = rows_of(case.before, scanned)
            for name, trace in tracers.items():
                try:
                    footprint = trace(case, rows, known, None)
                except UntraceableError:
                    untraced[at].append(name)
                    continue
                if footprint is None:
                    continue
                shape, matches, values = footprint
                if not (stencil := recall(shape)):
                    answers[name] = None  # to keep its place
                    waiting[at, name] = _Query(case, (name,), footprint)
                elif (answer := stencil(matches, values)) is not None:
                    answers[name] = answer
        for (at, name), answer in self._answers(book, waiting) if waiting else ():
            found[at][name] = answer
            if answer is None:
                del found[at][name]
        return Survey(found, untraced)

    def jointly(
        self, book: Rulebook, cases: Sequence[Case], asked: Mapping[int, Collection[str]]
    ) -> Iterator[tuple[int, Answer | None]]:
        """What some rules say together of the case at each position. Each has a footprint there."""
        queries = {
            at: _Query(cases[at], tuple(names), combined(self._trace(book, cases[at], names)))
            for at, names in asked.items()
        }
        return self._answers(book, queries)

    def _answers(
        self, book: Rulebook, queries: Mapping[Any, _Query]
    ) -> Iterator[tuple[Any, Answer | None]]:
        """The solver sees the first case of each new shape."""
        firsts = {query.footprint[0]: query for query in reversed([*queries.values()])}
        stencils = {shape: STENCILS.get(shape) for shape in firsts}
        new = [query for shape, query in firsts.items() if not stencils[shape]]
        for query, solved in self._solved(book, new):
            shape = query.footprint[0]
            stencils[shape] = self.stencil(solved, query.footprint)
            STENCILS.keep(shape, stencils[shape], len(shape))
        for key, (_, _, (shape, matches, values)) in queries.items():
            yield key, stencils[shape](matches, values)

    def _solved(self, book: Rulebook, queries: Sequence[_Query]) -> Iterator[tuple[_Query, Solved]]:
        """The solver gets the facts that the tracers looked up, and no others."""
        groups: dict[tuple[Hashable, bool], list[Any]] = defaultdict(list)
        for query in queries:
            lookups, panel = Lookups([], []), book.panels[query.case.action.signature]
            self._trace(book, query.case, query.names, lookups)
            essence = lookups.essence(book.definitions, query.case)
            bounds = [panel.bound(name) for name in query.names]
            steps = sum(bound.steps(essence) for bound in bounds)
            derived = frozenset(each for bound in bounds for each in bound.derived)
            groups[derived, steps > MAX_STEPS].append(((query, essence), steps))
        for (_, staged), group in groups.items():  # what a call derives, it derives in every case
            for batch in batches(group):
                yield from self._solved_apart(book, batch, staged)

    def _solved_apart(
        self, book: Rulebook, batch: Sequence[tuple[_Query, Essence]], staged: bool
    ) -> Iterator[tuple[_Query, Solved]]:
        """Queries for different rules share a solver call, by an action name for each."""
        aliases: dict[Hashable, str] = {}
        rules: list[Rule] = []
        essences = []
        for (case, names, _), essence in batch:
            own = tuple(book.panels[case.action.signature].rules[name] for name in names)
            if own not in aliases:
                aliases[own] = str(len(aliases))
                rules += (replace(r, action=replace(r.action, name=aliases[own])) for r in own)
            essences.append(essence._replace(action=Fact(aliases[own], case.action.args)))
        solved = run(self.solve, book.definitions, rules, essences, staged=staged)
        return zip((query for query, _ in batch), solved, strict=True)

    def _trace(
        self, book: Rulebook, case: Case, names: Collection[str], lookups: Lookups | None = None
    ) -> list[Footprint]:
        known, panel = sights(book.definitions, case), book.panels[case.action.signature]
        tracers, scanned = panel.tracers(self, self.judges, known is not None)
        rows = rows_of(case.before, scanned)
        return [each for name in names if (each := tracers[name](case, rows, known, lookups))]


def ask_each(
    question: Question[dict[str, Solved], Answer],
    book: Rulebook,
    cases: Sequence[Case],
    finish: Callable[[Solved], Answer],
    stop: Callable[[str], Answer],
) -> list[dict[str, Answer]]:
    """All the answers to a question in which no rule bears on another, as a `Survey` holds them.

    `finish` makes an answer of what the solver says of a rule, and `stop` of why it was not asked.
    """
    found, asked = question.survey(book, cases)
    pending = [asked] if asked else []
    while pending:
        hearings = hear(question.solve, book, cases, pending.pop(), judges=question.judges)
        for at, (solved, cost) in hearings.items():
            answers = {name: finish(each) for name, each in solved.items()} | found[at]
            answers |= {name: stop(why) for name, why in cost.stopped.items()}
            pending += [{at: [name]} for name in cost.crowded]
            names = book.panels[cases[at].action.signature].rules
            found[at] = {name: answers[name] for name in names if name in answers}
    return found


def silence(matches: list[Match], values: list[Any]) -> None:
    """The stencil of a rule that has nothing to say."""


def places(footprint: Footprint, values: Sequence[Any]) -> list[int]:
    """Where some values are among those of a footprint."""
    return list(map(footprint[2].index, values))
