"""Look-ups in one state, as footprints make them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from rulekit.engine.relevance import matches
from rulekit.engine.situations import Case, Essence
from rulekit.language.facts import ANY, EVERYTHING, Fact, Pattern, Value
from rulekit.language.program import Program
from rulekit.language.states import State

Rows = dict[str, list[tuple[Value, ...]]]
"""The arguments of a state's true facts, by name."""


class UntraceableError(Exception):
    """No footprint can stand for this case, so the solver has to see the case itself."""


def rows_of(state: State, names: Iterable[str]) -> Rows:
    rows: Rows = {name: [] for name in names}
    for fact in state.true if rows else ():
        if fact[0] in rows:
            rows[fact[0]].append(fact[1])
    return rows


def matching(state: State, name: str, args: tuple[Any, ...]) -> list[tuple[Value, ...]]:
    """The arguments of the true facts that match a pattern."""
    found = [fact[1] for fact in state.true if fact[0] == name and len(fact[1]) == len(args)]
    for i, arg in enumerate(args):
        if arg is not ANY:
            found = [row for row in found if row[i] == arg]
    return found


def sights(definitions: Program, case: Case) -> "tuple[Sight, Sight] | None":
    """Before and after the action. None if all is known."""
    if case.before.unknown or case.after.unknown:
        return Sight(definitions, case.before), Sight(definitions, case.after)
    return None


class Lookups(NamedTuple):
    """The names and arguments that were looked for, before the action and after it."""

    before: list[tuple[str, tuple[Any, ...]]]
    after: list[tuple[str, tuple[Any, ...]]]

    def essence(self, definitions: Program, case: Case) -> Essence:
        """The case, with only what these look-ups met."""
        before = Sight(definitions, case.before).part(
            [*map(Pattern._make, self.before + self.after)]
        )
        after = Sight(definitions, case.after).part([*map(Pattern._make, self.after)])
        return Essence(before, case.action, after, case.ok, case.error)


class Sight:
    """What is known in a state that has unknown facts, as `situations.unknown_facts` reads it."""

    def __init__(self, definitions: Program, state: State) -> None:
        self._definitions, self._state = definitions, state
        self._sees_nothing = EVERYTHING in state.unknown
        self._unknown = defaultdict(list)
        for pattern in state.unknown:
            self._unknown[pattern.name].append(pattern)

    def truth(self, name: str, args: tuple[Any, ...]) -> bool | None:
        if (name, args) in self._state.true:
            return True
        return (
            None
            if self._is_open(name, args) and Fact(name, args) not in self._state.false
            else False
        )

    def require(self, name: str, args: tuple[Any, ...]) -> None:
        """Give up unless every match of the pattern is known."""
        if self._is_open(name, args):
            raise UntraceableError

    def part(self, patterns: list[Pattern]) -> State:
        """The true facts that match, and the unknown ones that a pattern names in full."""
        whole = (p for p in patterns if self._state.unknown and ANY not in p.args)
        unknown = frozenset(p for p in whole if self.truth(*p) is None)
        return State(matches(self._state.true, patterns), unknown=unknown)

    def _is_open(self, name: str, args: tuple[Any, ...]) -> bool:
        if not self._sees_nothing and name not in self._unknown:
            return False
        pattern = Pattern(name, args)
        if self._sees_nothing:
            is_reached = (name, len(args)) not in self._definitions.derived
        else:
            is_reached = any(unknown.overlaps(pattern) for unknown in self._unknown[name])
        return is_reached and not self._state.is_complete(pattern) and not self._is_taken(pattern)

    def _is_taken(self, pattern: Pattern) -> bool:
        """Whether a true fact fills a place with room for one value, and so decides the rest."""
        name, args = pattern
        return any(
            ANY not in args[:i] + args[i + 1 :]
            and matching(self._state, name, (*args[:i], ANY, *args[i + 1 :]))
            for i in self._definitions.vocabulary.single_positions(name, len(args))
        )
