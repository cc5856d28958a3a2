"""JSON made fit to keep: exact numbers, no secrets, and nothing that is long or deep."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from rulekit.exchange.calls.mapping import Mapping
from rulekit.language.facts import Value, format_value

Json = dict[str, "Json"] | list["Json"] | Value | None

MAX_TEXT = 200
MAX_DEPTH = 12
_MIN_SECRET = 5  # characters; a shorter text turns up elsewhere by chance
_SOUGHT = 100  # the latest secrets, which are also sought within longer texts


class Secrets:
    """The texts that redacted fields have held, which stay hidden wherever else they turn up."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = dict.fromkeys(text for text in texts if len(text) >= _MIN_SECRET)
        self._sought = sorted(islice(reversed(self._texts), _SOUGHT), key=len, reverse=True)

    def and_those_in(self, value: Any, mapping: Mapping) -> "Secrets":
        found = list(_secrets_in(value, mapping, depth=0))
        return Secrets([*self._texts, *found]) if found else self

    def __or__(self, other: "Secrets") -> "Secrets":
        return self if other is self else Secrets([*self._texts, *other._texts])

    def hidden(self, text: str) -> str:
        for secret in [text] if text in self._texts else self._sought:
            if secret in text:
                text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", redacted(secret), text)
        return text


NO_SECRETS = Secrets()


def cleaned(value: Any, mapping: Mapping, secrets: Secrets = NO_SECRETS, depth: int = 0) -> Json:
    """`true` and `false` become the names that rules write them by."""
    if isinstance(value, dict | list | tuple) and depth >= MAX_DEPTH:
        return "..."
    if isinstance(value, dict):
        members: dict[str, Json] = {}
        for key, inner in value.items():
            if mapping.is_omitted(name := str(key)):
                continue
            if _is_secret(value, name, mapping) and inner not in (None, ""):
                members[name] = redacted(cleaned(inner, mapping, NO_SECRETS, depth + 1))
            else:
                members[secrets.hidden(name)] = cleaned(inner, mapping, secrets, depth + 1)
        return members
    if isinstance(value, list | tuple):
        return [cleaned(inner, mapping, secrets, depth + 1) for inner in value]
    return None if value is None else _scalar(value, secrets)


def digest(value: Json) -> str:
    """Equal for equal JSON, whatever the order of its keys and the spelling of its numbers."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:10]


def redacted(value: Json) -> str:
    return f"redacted_{digest(_shortened(value) if isinstance(value, str) else value)}"


def _scalar(value: object, secrets: Secrets) -> Value:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | Decimal):
        number = Decimal(repr(value)) if isinstance(value, float) else Decimal(value)
        return number if number.is_finite() else str(number).lower()
    return _shortened(secrets.hidden(str(value)))


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT - 14]}... {digest(text)}"


def _is_secret(members: dict[Any, Any], key: str, mapping: Mapping) -> bool:
    """In `{"name": "API_KEY", "value": ...}`, the name is that of the value."""
    names = (key, members.get("name"), members.get("key")) if key == "value" else (key,)
    return any(isinstance(name, str) and mapping.is_redacted(name) for name in names)


def _secrets_in(value: Any, mapping: Mapping, depth: int) -> Iterator[str]:
    if depth >= MAX_DEPTH:
        return
    if isinstance(value, list | tuple):
        yield from (text for inner in value for text in _secrets_in(inner, mapping, depth + 1))
    for key, inner in value.items() if isinstance(value, dict) else ():
        if _is_secret(value, str(key), mapping):
            texts = inner if isinstance(inner, list) else [inner]
            yield from (text for text in texts if isinstance(text, str))
        yield from _secrets_in(inner, mapping, depth + 1)


def _canonical(value: Json) -> str:
    if isinstance(value, dict):
        members = (f"{format_value(key)}:{_canonical(value[key])}" for key in sorted(value))
        return f"{{{','.join(members)}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_canonical, value))}]"
    return "()" if value is None else format_value(value)
