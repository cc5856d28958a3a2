"""The native log format: validation, and what a line inherits from its episode."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.records import read_records
from rulekit.files import StrPath, display_name, open_text
from rulekit.language.diagnostics import nearest
from rulekit.language.facts import Fact, excerpt
from rulekit.language.states import UNOBSERVED, State, Transition

_KEYS = (
    *("episode", "step", "action", "before", "after", "unknown_before", "unknown_after"),
    *("ok", "error", "group", "influenced_by"),
)


@dataclass(frozen=True, slots=True)
class Line:
    """A record that is not yet validated. `digest` covers its file up to and including it."""

    file: str
    number: int
    fields: Any
    digest: str


def read_log(*paths: StrPath, outcomes: bool = True) -> list[Transition]:
    """Read logs as if they were one file. `-` is standard input.

    Without `outcomes`, as for prediction, a line may leave out `after`, which is then unknown.
    Raises `InputError` with the file, the line and the cause.
    """
    return list(resolve((line for path in paths for line in read_lines(path)), {}, outcomes))


def read_lines(path: StrPath) -> Iterator[Line]:
    name, digest = display_name(path), hashlib.sha256()
    with open_text(path) as stream:
        for number, fields, text in read_records(stream, name):
            digest.update(text.encode())
            yield Line(name, number, fields, digest.hexdigest())


def resolve(
    lines: Iterable[Line], earlier: Mapping[str, Transition], outcomes: bool = True
) -> Iterator[Transition]:
    """Make transitions of lines. `earlier` has the last transition of episodes already begun."""
    latest = dict(earlier)
    places = Counter({episode: last.step + 1 for episode, last in earlier.items()})
    for line in lines:
        try:
            transition = _transition(line.fields, latest, places, outcomes)
        except InputError as error:
            raise InputError(f"{line.file}:{line.number}: {error}") from None
        latest[str(transition.episode)] = transition
        places[str(transition.episode)] += 1
        yield transition


def _transition(
    fields: Any, latest: Mapping[str, Transition], places: Counter[str], outcomes: bool
) -> Transition:
    if not isinstance(fields, dict):
        raise InputError(f"expected an object with `episode` and `action`, not {_shown(fields)}")
    _refuse_misspelt_keys(fields)
    for key in ("episode", "action"):
        if fields.get(key) is None:
            raise InputError(f"the key `{key}` is missing")
    if outcomes and fields.get("after") is None:
        raise InputError(
            'the key `after` is missing; if nothing was seen, write "after": [] '
            'and "unknown_after": ["_"]'
        )
    episode = _field(fields, "episode", "a string or a whole number", str, int)
    previous = latest.get(str(episode))
    step = _field(fields, "step", "a whole number", int)
    group = _field(fields, "group", "a string or a whole number", str, int)
    if previous and group is None:
        group = previous.group
    return Transition(
        episode,
        places[str(episode)] if step is None else step,
        _state(fields, "before", previous.after if previous else State()),
        _action(fields),
        _state(fields, "after", UNOBSERVED),
        _field(fields, "ok", "true or false", bool),
        _field(fields, "error", "a string", str),
        group,
        tuple(_strings(fields, "influenced_by", "rule names") or ()),
    )


def _action(fields: dict[str, Any]) -> Fact:
    text = _field(fields, "action", 'a string such as "toggle(door_1)"', str)
    try:
        return Fact.parse(text)
    except InputError as error:
        raise InputError(f"in `action`, {error}") from None


def _state(fields: dict[str, Any], key: str, inherited: State) -> State:
    facts = _strings(fields, key, "facts")
    unknown = _strings(fields, f"unknown_{key}", "patterns")
    try:
        state = State.of(facts or (), unknown or ())
    except InputError as error:
        raise InputError(f"in `{key}`, {error}") from None
    if facts is not None:
        return state
    return State(inherited.true, inherited.false, inherited.unknown | state.unknown)


def _field(fields: dict[str, Any], key: str, expected: str, *types: type) -> Any:
    value = fields.get(key)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 and int in types:
        return int(value)  # a data frame writes 3 as 3.0
    if value is not None and type(value) not in types:
        raise InputError(f"`{key}` must be {expected}, not {_shown(value)}")
    return value


def _strings(fields: dict[str, Any], key: str, what: str) -> list[str] | None:
    values: list[Any] | None = _field(fields, key, f"a list of {what}", list)
    for value in values or ():
        if not isinstance(value, str):
            raise InputError(f"`{key}` must list {what} as strings, not {_shown(value)}")
    return values


def _refuse_misspelt_keys(fields: dict[str, Any]) -> None:
    """Other keys are ignored, but ignoring `befor` would silently change what the line says."""
    for key in fields.keys() - _KEYS:
        meant = nearest(key, (known for known in _KEYS if known not in fields), cutoff=0.9)
        if meant and key not in (f"{meant}s", f"{meant}_id"):
            raise InputError(f"unknown key {excerpt(key)}; did you mean `{meant}`?")


def _shown(value: object) -> str:
    kinds: dict[type, str] = {dict: "an object", list: "a list", type(None): "null"}
    if isinstance(value, str):
        return f"the string {excerpt(value)}"
    return kinds.get(type(value)) or excerpt(str(value).lower())
