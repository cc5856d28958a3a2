"""The part of a state that matters, by delta debugging (Zeller and Hildebrandt, 2002)."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, compress
from typing import Any

from rulekit.language.states import State

_Part = tuple[int, Any]
"""One of a state's four sets, by its place, and a member of it."""

Judge = Callable[[Sequence[State]], list[bool]]
"""Which of some states will do. It gets many at once, since a call to the solver is dear."""

_CHUNKS = 64


def shrunk(state: State, judge: Judge) -> State:
    """A part of the state that will do, given that the whole does.

    If 64 facts and patterns are left at most, then none of them can be dropped.
    """
    sets = state.true, state.false, state.unknown, state.complete
    parts: list[_Part] = [(at, x) for at, each in enumerate(sets) for x in sorted(each, key=str)]
    predicates = defaultdict(set)
    for part in parts:
        predicates[part[0], part[1].name].add(part)
    if len(predicates) < len(parts):
        parts = _without_some(parts, list(predicates.values()), judge)
    chunks = 8
    while parts:
        size = -(-len(parts) // chunks)
        runs = [set(parts[start : start + size]) for start in range(0, len(parts), size)]
        if len(rest := _without_some(parts, runs, judge)) < len(parts):
            parts = rest
        elif size == 1 or chunks == _CHUNKS:
            break
        else:
            chunks = _CHUNKS
    return _state(parts)


def _without_some(parts: list[_Part], chunks: list[set[_Part]], judge: Judge) -> list[_Part]:
    """Of the chunks that could each be dropped alone, drop as many as can go together."""

    def allowed(drops: list[set[_Part]]) -> list[set[_Part]]:
        states = [_state([part for part in parts if part not in drop]) for drop in drops]
        return list(compress(drops, judge(states))) if drops else []

    growing = list(accumulate(allowed(chunks), lambda dropped, chunk: dropped | chunk))
    dropped = [set(), *growing[:1], *allowed(growing[1:])][-1]
    return [part for part in parts if part not in dropped]


def _state(parts: Sequence[_Part]) -> State:
    return State(*(frozenset(each for at, each in parts if at == place) for place in range(4)))
