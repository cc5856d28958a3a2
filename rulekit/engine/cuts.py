"""Cases that are cut down to what some rules could read, and put to the solver as they are.

This is the way for a rule that has no footprint in a case. It is where costly rules are stopped.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from rulekit.engine.compiler import Compilation
from rulekit.engine.costs import MAX_STEPS, Cost, Costs
from rulekit.engine.memo import Memo
from rulekit.engine.rulebook import Rulebook
from rulekit.engine.situations import Case, Essence
from rulekit.language.facts import Signature
from rulekit.language.program import Program
from rulekit.language.rules import Rule, kind_of

Solved = TypeVar("Solved")
Item = TypeVar("Item")

Solver = Callable[[Compilation, Sequence[Rule], Sequence[Essence]], Sequence[Solved]]

HEARINGS = Memo(capacity=50_000)
"""By solver, rules and essence. An entry weighs as much as it has facts and rules."""

_BATCH = 200  # situations in one solver call; grounding slows down as a program grows


class Hearing(NamedTuple, Generic[Solved]):
    """What the solver says of a case, having left out the rules that `cost` names."""

    solved: Solved
    cost: Cost


def hear(
    solve: Solver[Solved],
    book: Rulebook,
    cases: Sequence[Case],
    asked: Mapping[int, Collection[str]],
    *,
    judges: bool,
) -> dict[int, Hearing[Solved]]:
    """Put the case at each position to the rules named for it, and perhaps to others.

    Cases of one action share their rules, and so their solver calls, unless that stops a rule.
    """

    def heard(positions: Sequence[int]) -> Iterator[tuple[int, Hearing[Solved]]]:
        names = {name for at in positions for name in asked[at]}
        panel = book.panels[cases[positions[0]].action.signature]
        rules = tuple(rule for name, rule in panel.rules.items() if name in names)
        hearings = _cut(book.definitions, rules).hear(solve, [cases[p] for p in positions], judges)
        for at, hearing in zip(positions, hearings, strict=True):
            if _left_out(hearing.cost) and len(asked[at]) < len(names):
                yield from heard([at])
            else:
                yield at, hearing

    groups: dict[Signature, list[int]] = defaultdict(list)
    for at in asked:
        groups[cases[at].action.signature].append(at)
    return {at: hearing for positions in groups.values() for at, hearing in heard(positions)}


def run(
    solve: Solver[Solved],
    definitions: Program,
    rules: Sequence[Rule],
    batch: Sequence[Essence],
    *,
    staged: bool,
) -> Sequence[Solved]:
    """One solver call."""
    certain = not any(essence.before.unknown for essence in batch)
    return solve(Compilation(definitions, rules, staged=staged, certain=certain), rules, batch)


def batches(items: Iterable[tuple[Item, int]]) -> Iterator[list[Item]]:
    """Runs of items, each of which comes with its steps, that suit one solver call."""
    batch: list[Item] = []
    total = 0
    for item, steps in items:
        if batch and (len(batch) == _BATCH or total + steps > MAX_STEPS):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += steps
    if batch:
        yield batch


class _Cut:
    def __init__(self, definitions: Program, rules: Sequence[Rule]) -> None:
        self._definitions, self._rules = definitions, rules
        self._compiled, self._costs = Compilation(definitions, rules), Costs(definitions, rules)

    def hear(
        self, solve: Solver[Solved], cases: Sequence[Case], judges: bool
    ) -> list[Hearing[Solved]]:
        essences = [self._essence(case, judges) for case in cases]
        known = {essence: HEARINGS.get((solve, self, essence)) for essence in essences}
        new = {
            e: self._costs.of(e.before, e.action, e.after if judges else None)
            for e, hearing in known.items()
            if hearing is None
        }
        groups = defaultdict(list)
        for essence, cost in new.items():
            groups[cost.staged, _left_out(cost)].append((essence, cost.steps))
        for (staged, left_out), group in groups.items():
            rules = [rule for rule in self._rules if rule.name not in left_out]
            for batch in batches(group):
                answers = run(solve, self._definitions, rules, batch, staged=staged)
                for essence, solved in zip(batch, answers, strict=True):
                    known[essence] = hearing = Hearing(solved, new[essence])
                    HEARINGS.keep((solve, self, essence), hearing, essence.size + len(rules))
        return [known[essence] for essence in essences]

    def _essence(self, case: Case, judges: bool) -> Essence:
        compiled, action = self._compiled, case.action
        before = compiled.before.part_of(case.before, action, case.before)
        if not judges:
            return Essence(before, action)
        after = compiled.after.part_of(case.after, action, case.before)
        kind = kind_of(case.error) if compiled.names_kinds else None
        return Essence(before, action, after, case.ok, kind)


_cut = lru_cache(maxsize=256)(_Cut)


def _left_out(cost: Cost) -> frozenset[str]:
    return frozenset((*cost.stopped, *cost.crowded))
