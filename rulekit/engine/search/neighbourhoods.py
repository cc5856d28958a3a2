"""Cutting very large states down to what is near the action, so that a search has a bound."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from rulekit.language.facts import Fact, Value
from rulekit.language.states import State, Transition

MAX_FACTS = 1_000
"""In one state. A fact of many arguments counts as several, having that many descriptions."""

_MAX_IN_ALL = 75_000  # in the states of one search
_FEW = 3  # facts of a predicate that is about the world at large, as `at(hall)` is


def within_bounds(states: Sequence[State], transitions: Sequence[Transition]) -> list[State]:
    """The states before these transitions. What is left out of one looks false to a search."""
    sizes, most = [_size(state.true) for state in states], MAX_FACTS
    while sum(min(size, most) for size in sizes) > _MAX_IN_ALL:
        most //= 2
    return [
        state if size <= most else replace(state, true=_nearest(state.true, step, most))
        for state, step, size in zip(states, transitions, sizes, strict=True)
    ]


def _size(facts: Iterable[Fact]) -> int:
    return sum([1 if len(args) < 4 else len(args) ** 2 for _, args in facts])


def _nearest(facts: Collection[Fact], step: Transition, room: int) -> frozenset[Fact]:
    """Breadth first from the action's things and those that changed, past the least crowded.

    All that is said of a value is taken, or none, so the order of the facts plays no part.
    """
    about: dict[Value, list[Fact]] = defaultdict(list)
    by_name: dict[str, list[Fact]] = defaultdict(list)
    for fact in facts:
        by_name[fact.name].append(fact)
        for value in fact.args:
            about[value].append(fact)

    def groups_of(values: Iterable[Value]) -> list[list[Fact]]:
        return [about[v] for v in sorted(values, key=lambda v: (len(about[v]), repr(v)))]

    own = set(step.action.args)
    changed = {value for fact in step.before.true ^ step.after.true for value in fact.args}
    groups = [
        [fact for value in own for fact in about[value] if own.issuperset(fact.args)],
        *groups_of(own),
        *(by_name[name] for name in sorted(by_name) if len(by_name[name]) <= _FEW),
        *groups_of(changed - own),
    ]
    kept, met = set[Fact](), own | changed
    while groups:
        for group in groups:
            if (size := _size(new := set(group) - kept)) <= room:
                kept, room = kept | new, room - size
        further = {value for fact in kept for value in fact.args} - met
        groups, met = groups_of(further), met | further
    return frozenset(kept)
