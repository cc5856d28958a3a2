"""Runs of transitions, supports and events as plain JSON data, and back."""

from collections.abc import Callable, Iterable, Sequence
from itertools import starmap
from typing import Any, Generic, NamedTuple, TypeVar

from rulekit.beliefs.encoding import decode, encode
from rulekit.engine.gate import Support
from rulekit.language.facts import (
    Fact,
    Pattern,
    Value,
    format_value,
    parse_number,
    parse_scope,
)
from rulekit.language.states import State, Transition

T = TypeVar("T")

_PLAIN = {str, int}


class Packing(NamedTuple, Generic[T]):
    """How items are stored. Their number to a page is part of the checkpoints' layout."""

    pack: Callable[[Sequence[T]], Any]
    unpack: Callable[[Any], list[T]]
    page: int = 128
    at_hand: int = 128
    """How many of the latest stay in memory, and how many of the others that were asked for."""


def _pack_transitions(transitions: Sequence[Transition]) -> list[Any]:
    """Each state is told by how it differs from the one before, and each fact is stored once."""
    numbers: dict[Any, int] = {}
    last = State()

    def toggled(old: frozenset[Any], new: frozenset[Any]) -> list[int]:
        return [numbers.setdefault(each, len(numbers)) for each in old ^ new]

    def difference(state: State) -> list[list[int]]:
        nonlocal last
        old, last = last, state
        if old is state:
            return []
        parts = [toggled(old.true, state.true)]
        if (old.false, old.unknown, old.complete) != (state.false, state.unknown, state.complete):
            parts += (
                toggled(a, b) for a, b in zip(_parts(old)[1:], _parts(state)[1:], strict=True)
            )
        return parts

    rows = [
        (
            difference(t.before),
            difference(t.after),
            _pack_fact(t.action),
            (t.episode, t.step, t.ok, t.error, t.group, t.influenced_by),
        )
        for t in transitions
    ]
    return [list(map(_pack_fact, numbers)), rows]


def _pack_fact(fact: Fact | Pattern) -> object:
    """As it is, where JSON can hold it. Spelling and parsing it would be half the work."""
    return fact if _PLAIN.issuperset(map(type, fact.args)) else str(fact)


def _unpack_fact(data: str | list[Any]) -> Fact:
    """A pattern too comes back as a `Fact`, for the caller to convert."""
    return tuple.__new__(
        Fact, parse_scope(data) if isinstance(data, str) else (data[0], (*data[1],))
    )


def _unpack_transitions(data: list[Any]) -> list[Transition]:
    facts, rows = list(map(_unpack_fact, data[0])), data[1]
    last = State()

    def following(difference: list[list[int]]) -> State:
        nonlocal last
        if any(difference):
            parts = _parts(last)
            for i, toggled in enumerate(difference):
                items = map(facts.__getitem__, toggled)
                parts[i] ^= set(items if i < 2 else starmap(Pattern, items))
            last = State(*parts)
        return last

    transitions = []
    for before, after, action, (episode, step, ok, error, group, rules) in rows:
        sides = following(before), _unpack_fact(action), following(after)
        transitions.append(Transition(episode, step, *sides, ok, error, group, tuple(rules)))
    return transitions


def _parts(state: State) -> list[frozenset[Any]]:
    return [state.true, state.false, state.unknown, state.complete]


def _pack_supports(supports: Iterable[Support]) -> list[Any]:
    return [
        (
            s.transition,
            s.trial,
            [[(n, _pack_value(v)) for n, v in b] for b in s.bindings],
            s.independent,
        )
        for s in supports
    ]


def _unpack_supports(rows: list[Any]) -> list[Support]:
    return [
        Support(
            at,
            trial,
            tuple(tuple((n, _unpack_value(v)) for n, v in b) for b in bindings),
            independent,
        )
        for at, trial, bindings, independent in rows
    ]


def _pack_value(value: Value) -> str | list[str]:
    return value if isinstance(value, str) else [format_value(value)]


def _unpack_value(data: str | list[str]) -> Value:
    return data if isinstance(data, str) else parse_number(data[0])


def _pack_events(events: Iterable[Any]) -> list[tuple[str, str]]:
    return list(map(encode, events))


def _unpack_events(rows: list[Any]) -> list[Any]:
    return [decode(*row) for row in rows]


# Learning picks single transitions from all over the past, so their pages are small.
TRANSITIONS = Packing(_pack_transitions, _unpack_transitions, page=32, at_hand=4096)
SUPPORTS = Packing(_pack_supports, _unpack_supports, page=64, at_hand=64)
EVENTS: Packing[Any] = Packing(_pack_events, _unpack_events, page=64, at_hand=64)
NUMBERS: Packing[int] = Packing(list, list, page=512, at_hand=512)
