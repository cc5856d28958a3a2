"""Events as the rows of a ledger file, and back."""

import json
from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache
from typing import Any, get_args

import msgspec

from rulekit.beliefs.events import Adopted, Asked, Configured, Event, Opened, Spent, Status
from rulekit.engine.verdicts import Binding, Finding
from rulekit.errors import RulekitError
from rulekit.language.facts import Fact, Value, format_value
from rulekit.language.loader import parse_rules
from rulekit.language.states import Transition

UNREADABLE = (RulekitError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What `decode` raises for a row that `encode` did not write."""

_WITH_FLOATS = (Configured, Adopted, Opened, Asked, Spent)  # msgspec writes an infinity as null


def encode(event: Event) -> tuple[str, str]:
    """An event's kind, and its fields as JSON."""
    kind, names, encoders = _LAYOUTS[type(event)]
    body = {name: getattr(event, name) for name in names}
    for name, encoder in encoders:
        body[name] = encoder(body[name])
    try:
        if not isinstance(event, _WITH_FLOATS):
            return kind, msgspec.json.encode(body).decode()
    except (UnicodeEncodeError, TypeError):  # it takes no lone surrogate, and no subclass of str
        pass
    return kind, json.dumps(body, separators=(",", ":"))


def decode(kind: str, body: str | bytes) -> Event:
    try:
        values = msgspec.json.decode(body)
    except msgspec.DecodeError:  # it is stricter about surrogates and infinities
        values = json.loads(body)
    for name in _DECODERS.keys() & values.keys():
        values[name] = _DECODERS[name](values[name])
    return _KINDS[kind](**values)


def _encode_bindings(bindings: tuple[Binding, ...]) -> list[dict[str, str]]:
    return [{name: format_value(value) for name, value in binding} for binding in bindings]


def _decode_bindings(bindings: list[dict[str, str]]) -> tuple[Binding, ...]:
    return tuple([tuple(map(_decode_pair, binding.items())) for binding in bindings])


@lru_cache(maxsize=1 << 12)
def _decode_pair(pair: tuple[str, str]) -> tuple[str, Value]:
    name, text = pair
    return name, Fact.parse(f"value({text})").args[0]


def _layout(kind: type) -> tuple[str, list[str], list[tuple[str, Callable[[Any], Any]]]]:
    names = [field.name for field in fields(kind)]
    return kind.__name__.lower(), names, [(n, _ENCODERS[n]) for n in names if n in _ENCODERS]


_KINDS: dict[str, Callable[..., Event]] = {kind.__name__.lower(): kind for kind in get_args(Event)}
_ENCODERS: dict[str, Callable[[Any], Any]] = {
    "rule": str,
    "transition": Transition.to_json,
    "bindings": _encode_bindings,
    "rebound": lambda rebound: {at: _encode_bindings(b) for at, b in rebound.items()},
}
_DECODERS: dict[str, Callable[[Any], Any]] = {
    "rule": lambda text: parse_rules(text).rules[0],
    "transition": Transition.from_json,
    "bindings": _decode_bindings,
    "rebound": lambda rebound: {int(at): _decode_bindings(b) for at, b in rebound.items()},
    "finding": Finding,
    "status": Status,
    "evidence": tuple,
    "kinds": tuple,
    "names": tuple,
    "positions": tuple,
    "mistakes": tuple,
    "memories": tuple,
    "consulted": tuple,
}
_LAYOUTS = {kind: _layout(kind) for kind in get_args(Event)}
