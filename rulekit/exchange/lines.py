"""One line of a native log, validated on its own."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.records import Record
from rulekit.language.diagnostics import nearest
from rulekit.language.facts import Fact, Pattern, excerpt, parse_scope
from rulekit.language.states import UNOBSERVED, State

MAX_DIGITS = 1_000
"""In a number that names an episode, a step, a group or an error."""

KEYS = (
    *("episode", "step", "action", "before", "after", "unknown_before", "unknown_after"),
    *("complete_before", "complete_after", "ok", "error", "group", "influenced_by"),
)
_TRANSCRIPT = re.compile(r"[\w-]+:[0-9a-f]{16}")
_LABEL = "a string or a whole number"
_NOTHING: frozenset[Pattern] = frozenset()


@dataclass(slots=True)  # never changed, but a frozen one is five times slower to make
class Line:
    """What a line says. A `step`, `before` or `group` of None is left to its episode.

    `imported` identifies the transcript that the line was made from, and `world` its vocabulary.
    `text` is the record, if it is a native one.
    """

    place: str
    episode: str | int
    step: int | None
    before: State | None
    unknown_before: frozenset[Pattern]
    action: Fact
    after: State
    ok: bool | None
    error: str | None
    group: str | int | None
    influenced_by: tuple[str, ...]
    imported: str | None = None
    world: str | None = None
    text: str = ""


def parse_line(record: Record, outcomes: bool) -> Line:
    """Without `outcomes`, `after` may be left out. Raises `InputError` naming the place."""
    place, fields = record.place, record.value
    try:
        _check_keys(fields, outcomes)
        unknown_before = _patterns(fields, "unknown_before")
        error = _field(fields, "error", "a string", str, int)
        group = _field(fields, "group", _LABEL, str, int)
        return Line(
            place,
            _field(fields, "episode", _LABEL, str, int),
            _field(fields, "step", "a whole number", int),
            _state(fields, "before", unknown_before),
            unknown_before,
            _action(fields),
            _state(fields, "after", _patterns(fields, "unknown_after")) or UNOBSERVED,
            _field(fields, "ok", "true or false", bool),
            None if error in (None, "") else str(error),
            None if group == "" else group,  # a blank cell does not join episodes
            tuple(_strings(fields, "influenced_by", "rule names") or ()),
            *origin(fields),
            record.text,
        )
    except InputError as problem:
        raise InputError(f"{place}: {problem}") from None


def _check_keys(fields: Any, outcomes: bool) -> None:
    if not isinstance(fields, dict):
        raise InputError(f"expected an object with `episode` and `action`, not {_shown(fields)}")
    if fields.keys() - KEYS:
        refuse_misspelt(tuple(fields))
    for key in ("episode", "action"):
        if fields.get(key) is None:
            others = ", ".join(map(excerpt, [other for other in fields if other != key][:8]))
            raise InputError(f"the key `{key}` is missing; the line has {others or 'no other'}")
    if outcomes and fields.get("after") is None:
        raise InputError(
            'the key `after` is missing; if nothing was seen, write "after": [] '
            'and "unknown_after": ["_"]'
        )


@lru_cache(maxsize=256)
def refuse_misspelt(keys: tuple[str, ...]) -> None:
    """Other keys are ignored, but ignoring `befor` would silently change what the line says."""
    absent = tuple(known for known in KEYS if known not in keys)
    for key in keys:
        meant = key not in KEYS and len(key) < 20 and _resembles(key, absent)
        if meant and key != f"{meant}s":
            raise InputError(f"unknown key {excerpt(key)}; did you mean `{meant}`?")


@lru_cache(maxsize=1024)
def _resembles(key: str, absent: tuple[str, ...]) -> str | None:
    close = [known for known in absent if len(set(known) ^ set(key.casefold())) <= 2]
    return nearest(key, close, cutoff=0.88) if close else None


def origin(fields: dict[str, Any]) -> tuple[str | None, str | None]:
    """A log that `import` did not write may use these two keys for something else."""
    imported = fields.get("imported")
    if not (isinstance(imported, str) and _TRANSCRIPT.fullmatch(imported)):
        return None, None
    return imported, world if isinstance(world := fields.get("world"), str) else None


def _action(fields: dict[str, Any]) -> Fact:
    text = _field(fields, "action", 'a string such as "toggle(door_1)"', str)
    try:
        return Fact.parse(text)
    except InputError as error:
        raise InputError(f"in `action`, {error}") from None


def _state(fields: dict[str, Any], key: str, unknown: frozenset[Pattern]) -> State | None:
    facts = _strings(fields, key, "facts")
    complete = _patterns(fields, f"complete_{key}", parse_scope)
    if facts is None:
        if complete:
            raise InputError(f"`complete_{key}` needs `{key}` on the same line")
        return None
    try:
        listed = State.of(facts)
    except InputError as error:
        raise InputError(f"in `{key}`, {error}") from None
    return State(listed.true, listed.false, unknown, complete)


def _patterns(
    fields: dict[str, Any], key: str, parse: Callable[[str], Pattern] = Pattern.parse
) -> frozenset[Pattern]:
    texts = _strings(fields, key, "patterns")
    try:
        return frozenset(map(parse, texts)) if texts else _NOTHING
    except InputError as error:
        raise InputError(f"in `{key}`, {error}") from None


def _field(fields: dict[str, Any], key: str, expected: str, *types: type) -> Any:
    value = fields.get(key)
    if int in types and isinstance(value, Decimal) and value.is_finite():
        if value.adjusted() >= MAX_DIGITS:
            raise InputError(f"`{key}` has more than the limit of {MAX_DIGITS:,} digits")
        if value == value.to_integral_value():  # a data frame writes 3 as 3.0
            return int(value)
    if value is not None and type(value) not in types:
        raise InputError(f"`{key}` must be {expected}, not {_shown(value)}")
    return value


def _strings(fields: dict[str, Any], key: str, what: str) -> list[str] | None:
    values: list[Any] | None = _field(fields, key, f"a list of {what}", list)
    for value in values or ():
        if not isinstance(value, str):
            raise InputError(f"`{key}` must list {what} as strings, not {_shown(value)}")
    return values


def _shown(value: object) -> str:
    if isinstance(value, str):
        return f"the string {excerpt(value)}"
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    kinds: dict[type, str] = {dict: "an object", list: "a list", type(None): "null"}
    return kinds.get(type(value)) or excerpt(str(value))
