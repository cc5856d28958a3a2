"""JSON made fit to keep: exact numbers, no secrets, and nothing that is long or deep."""

import hashlib
from decimal import Decimal
from typing import Any

from rulekit.exchange.calls.mapping import Mapping
from rulekit.language.facts import Value, format_value

Json = dict[str, "Json"] | list["Json"] | Value | None

MAX_TEXT = 200
MAX_DEPTH = 12


def cleaned(value: Any, mapping: Mapping, depth: int = 0) -> Json:
    """`true` and `false` become the names that rules write them by."""
    if isinstance(value, dict | list | tuple) and depth >= MAX_DEPTH:
        return "..."
    if isinstance(value, dict):
        return {
            str(key): (_redacted if mapping.is_redacted(str(key)) else _same)(
                cleaned(inner, mapping, depth + 1)
            )
            for key, inner in value.items()
            if not mapping.is_omitted(str(key))
        }
    if isinstance(value, list | tuple):
        return [cleaned(inner, mapping, depth + 1) for inner in value]
    return None if value is None else _scalar(value)


def digest(value: Json) -> str:
    """Equal for equal JSON, whatever the order of its keys and the spelling of its numbers."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:10]


def _scalar(value: object) -> Value:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | Decimal):
        number = Decimal(repr(value)) if isinstance(value, float) else Decimal(value)
        return number if number.is_finite() else str(number).lower()
    text = str(value)
    return text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT - 14]}... {digest(text)}"


def _redacted(value: Json) -> Json:
    return None if value is None else f"redacted_{digest(value)}"


def _same(value: Json) -> Json:
    return value


def _canonical(value: Json) -> str:
    if isinstance(value, dict):
        members = (f"{format_value(key)}:{_canonical(value[key])}" for key in sorted(value))
        return f"{{{','.join(members)}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_canonical, value))}]"
    return "()" if value is None else format_value(value)
