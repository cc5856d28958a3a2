"""What Python functions take, return and raise, as the JSON that a log of them would hold."""

import concurrent.futures
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any

from rulekit.exchange.calls.call import Reply, decoded
from rulekit.exchange.calls.values import MAX_DEPTH
from rulekit.guard.checks import Vetoed

MAX_VALUES = 5000
"""Of a larger result, only the plain fields at the top are kept."""

_MAX_OBJECTS = 3  # within one another: further in, they are sessions and sockets, not data
_CHANNEL_CLASSES = {
    "Timeout": "timeout",
    "RateLimit": "rate limit",
    "ConnectionError": "connection error",
    "ConnectError": "connection error",
}
_CHANNEL_STATUSES = {
    408: "timeout",
    429: "rate limit",
    502: "bad gateway",
    503: "service unavailable",
    504: "timeout",
}


def returned(result: object, *, is_error: bool = False) -> Reply | None:
    """None for a stream or a future, which has yet to succeed or fail, and is not consumed."""
    if isinstance(result, Iterator | AsyncIterator | Awaitable | concurrent.futures.Future):
        return None
    content = decoded(plain(result))
    if _size(content) > MAX_VALUES:
        members = content.items() if isinstance(content, dict) else ()
        content = {k: v for k, v in members if not isinstance(v, dict | list)} or ""
    return Reply(content, is_error)


def raised(error: BaseException) -> Reply | None:
    """None if the call was called off, by a cancellation or by a veto of another tool inside it."""
    if not isinstance(error, Exception):
        return None
    if isinstance(error, concurrent.futures.CancelledError | Vetoed):
        return None
    text, name = str(error).strip(), type(error).__name__
    # A sentence is what a log would show the agent. `KeyError('x')` needs its class.
    message = text if " " in text else f"{name} {text}"
    return Reply(_fault_of_channel(error) or message, is_error=True)


def plain(value: object) -> Any:
    """A copy in dicts, lists and scalars, which later changes to the original do not reach."""
    return _plain(value, (), _MAX_OBJECTS)


def _plain(value: Any, within: tuple[int, ...], objects: int) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value, within, objects)
    if value is None or isinstance(value, str | int | Decimal):
        return value
    if isinstance(value, float):
        return float(value)  # a subclass, such as NumPy's, may print otherwise
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    if id(value) in within or len(within) > MAX_DEPTH:
        return "..."
    within = (*within, id(value))
    if isinstance(value, Mapping):
        return {str(_plain(k, within, 0)): _plain(v, within, objects) for k, v in value.items()}
    if (declared := _declared(value)) is not None:
        return _plain(declared, within, objects)
    if isinstance(value, Sequence | Set):
        items = [_plain(item, within, objects) for item in value]
        return sorted(items, key=repr) if isinstance(value, Set) else items
    if objects and (attributes := _attributes(value)):
        return _plain(attributes, within, objects - 1)
    # The default text holds an address, which would make two identical calls differ.
    return str(value) if _has_text(value) else type(value).__name__


def _declared(value: Any) -> Any:
    """The data of a dataclass, a pydantic model, a named tuple or an array."""
    if is_dataclass(value) and not isinstance(value, type):
        public = (field.name for field in fields(value) if field.repr and field.name[0] != "_")
        return {name: getattr(value, name, None) for name in public}
    for method in ("model_dump", "_asdict", "tolist"):
        if callable(getattr(type(value), method, None)):
            return getattr(value, method)()
    return None


def _attributes(value: Any) -> dict[str, Any]:
    """Those that are public and stored. No property is run."""
    slots = () if _has_text(value) else getattr(type(value), "__slots__", ())
    stored = {name: getattr(value, name, None) for name in slots}
    stored |= getattr(value, "__dict__", {})
    return {k: v for k, v in stored.items() if not k.startswith("_") and not callable(v)}


def _has_text(value: object) -> bool:
    return type(value).__str__ is not object.__str__


def _size(content: Any) -> int:
    size, waiting = 0, [content]
    while waiting and size <= MAX_VALUES:
        inner, size = waiting.pop(), size + 1
        if isinstance(inner, dict | list):
            waiting += inner.values() if isinstance(inner, dict) else inner
    return size


def _fault_of_channel(error: BaseException) -> str | None:
    """Libraries have their own classes for these, and often leave the message empty."""
    names = " ".join(kind.__name__ for kind in type(error).__mro__)
    holders = (error, getattr(error, "response", None))
    codes = (getattr(h, key, None) for h in holders for key in ("status_code", "status", "code"))
    found = [fault for word, fault in _CHANNEL_CLASSES.items() if word in names]
    found += (_CHANNEL_STATUSES.get(code, "") for code in codes if isinstance(code, int))
    return next(filter(None, found), None)
