"""The quick way to read a native line that has nothing odd about it.

It reads a line exactly as `records` and `lines` do, or declines. So it never explains: a problem,
a number that needs care, a repeated key or a lone surrogate is left to them.
"""

import re
from functools import lru_cache
from typing import Annotated, Any

import msgspec

from rulekit.errors import InputError
from rulekit.exchange.lines import KEYS, Line, origin, refuse_misspelt
from rulekit.exchange.records import MAX_DEPTH
from rulekit.language.facts import Pattern, parse_fact
from rulekit.language.states import UNOBSERVED, State

_EPISODES = 1_000  # that may be interleaved, and still share their states
_NOTHING: frozenset[Pattern] = frozenset()
_KEY_END = re.compile(r'"\s*+:')

_Whole = Annotated[int, msgspec.Meta(ge=-(1 << 62), le=1 << 62)]
_Texts = list[str] | None
_Listing = tuple[_Texts, _Texts, _Texts]
"""A state as written: its facts, its unknown patterns and its complete ones."""


class _Fields(msgspec.Struct, gc=False):
    episode: str | _Whole
    action: str
    step: _Whole | None = None
    before: _Texts = None
    after: _Texts = None
    unknown_before: _Texts = None
    unknown_after: _Texts = None
    complete_before: _Texts = None
    complete_after: _Texts = None
    ok: bool | None = None
    error: str | None = None
    group: str | _Whole | None = None
    influenced_by: _Texts = None


class Shortcut:
    """Reads one file. A state that is written as its episode's last one was is not read again."""

    def __init__(self, *, outcomes: bool) -> None:
        self.is_open = True
        """False once the file has turned out to be in another format."""
        self._outcomes = outcomes
        self._last: dict[str | int, tuple[_Listing, State | None]] = {}

    def __call__(self, place: str, text: str) -> Line | None:
        if not self.is_open:
            return None
        try:
            record = msgspec.json.decode(text)
            fields = msgspec.convert(record, _Fields)
            if (fields.after is None and self._outcomes) or not _is_unambiguous(record, text):
                return None
            before, after = self._states(fields)
            return Line(
                place,
                fields.episode,
                fields.step,
                before,
                _patterns(fields.unknown_before) if fields.unknown_before else _NOTHING,
                parse_fact(fields.action),
                after or UNOBSERVED,
                fields.ok,
                fields.error or None,
                None if fields.group == "" else fields.group,
                tuple(fields.influenced_by or ()),
                *origin(record),
                text,
            )
        except (msgspec.DecodeError, UnicodeError, RecursionError, InputError):
            return None

    def _states(self, fields: _Fields) -> tuple[State | None, State | None]:
        listing, state = self._last.get(fields.episode) or (None, None)
        before = None
        if (listed := (fields.before, fields.unknown_before, fields.complete_before)) == listing:
            before = state
        elif listed != (None, None, None):
            listing, before = listed, (state := _state(*listed))
        if (listed := (fields.after, fields.unknown_after, fields.complete_after)) != listing:
            state = _state(*listed)
        if len(self._last) > _EPISODES:
            self._last.clear()
        self._last[fields.episode] = listed, state
        return before, state


def _state(facts: _Texts, unknown: _Texts, complete: _Texts) -> State | None:
    if facts is not None:
        return State.of(facts, unknown or (), complete or ())
    if complete:
        raise InputError("a complete listing needs its state")
    _patterns(unknown or [])
    return None


def _patterns(texts: list[str]) -> frozenset[Pattern]:
    return frozenset(map(Pattern.parse, texts))


def _is_unambiguous(record: dict[str, Any], text: str) -> bool:
    """Whether decoding lost no key. Of two that are alike, msgspec silently keeps the last."""
    keys = len(record)
    for other in _other_keys(tuple(record)):
        keys += _keys_in(record[other], MAX_DEPTH - 1)
    # Either count is at least that of the keys as written. Strings seldom spoil both.
    return keys == text.count(":") or keys == len(_KEY_END.findall(text))


@lru_cache(maxsize=256)
def _other_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    if others := tuple(key for key in keys if key not in KEYS):
        refuse_misspelt(keys)
    return others


def _keys_in(value: object, levels: int) -> int:
    if not isinstance(value, dict | list):
        return 0
    if not levels:
        raise RecursionError
    keys, inner = (len(value), value.values()) if isinstance(value, dict) else (0, value)
    return keys + sum(_keys_in(each, levels - 1) for each in inner)
