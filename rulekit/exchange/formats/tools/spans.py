"""OpenTelemetry spans in one form, from OTLP JSON or from what an SDK prints."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.calls.call import decoded
from rulekit.exchange.formats.tools.dates import nanoseconds

_LISTS = ("resourcespans", "batches", "scopespans", "instrumentationlibraryspans", "spans")
_ERROR_CODE = 2
_ERRORS = ("error", "status_code_error", "statuscode.error")


@dataclass(frozen=True, slots=True)
class Span:
    """`attributes` has the resource's too. Times are in nanoseconds.

    `failure` is the description, which may be empty, of a status that is an error.
    """

    place: str
    trace: str
    id: str
    parent: str
    name: str
    start: int | None
    end: int | None
    failure: str | None
    attributes: dict[str, Any]

    def get(self, *keys: str) -> Any:
        """The first of these attributes that the span has."""
        return next((v for v in map(self.attributes.get, keys) if v is not None), None)


def holds_spans(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(holds_spans, value))
    fields = _folded(value)
    is_export = "resourcespans" in fields or holds_spans([fields[k] for k in _LISTS if k in fields])
    return is_export or bool("name" in fields and _start(fields) is not None and _trace(fields))


def spans_in(value: Any, place: str, resource: dict[str, Any] | None = None) -> Iterator[Span]:
    """Raises `InputError` for what is neither a span nor a list or an export of them."""
    if isinstance(value, list):
        yield from (span for each in value for span in spans_in(each, place, resource))
        return
    if not isinstance(value, dict):
        raise InputError("expected a span, or an object that holds spans")
    fields = _folded(value)
    shared = (resource or {}) | _attributes(_folded(fields.get("resource")).get("attributes"))
    if keys := [key for key in _LISTS if key in fields]:
        yield from spans_in(fields[keys[0]] or [], place, shared)
    elif "name" in fields or "attributes" in fields:
        yield _span(fields, place, shared)
    elif resource is None and not fields.keys() & {"resourcelogs", "resourcemetrics"}:
        raise InputError("expected a span, or an object with `resourceSpans` or `spans`")


def _span(fields: dict[str, Any], place: str, resource: dict[str, Any]) -> Span:
    if not (trace := _trace(fields)):
        raise InputError("a span has no trace id")
    attributes = resource | _attributes(fields.get("attributes"))
    for event in map(_folded, events if isinstance(events := fields.get("events"), list) else []):
        if event.get("name") == "exception":
            attributes |= _attributes(event.get("attributes"))
    status = _folded(fields.get("status")) or {"code": fields.get("status")}
    code = status.get("code", status.get("statuscode"))
    is_error = decoded(code) == _ERROR_CODE or str(code).lower() in _ERRORS
    parent = _folded(fields.get("parent") or fields.get("parentspancontext")).get("spanid")
    start = nanoseconds(_start(fields))
    end = nanoseconds(fields.get("endtimeunixnano") or fields.get("endtime"))
    return Span(
        place,
        trace,
        _id(fields.get("spanid") or _context(fields).get("spanid") or fields.get("id"), 16),
        _id(fields.get("parentspanid") or fields.get("parentid") or parent, 16),
        str(fields.get("name", "")),
        start,
        end,
        str(status.get("message") or status.get("description") or "") if is_error else None,
        attributes,
    )


def _start(fields: dict[str, Any]) -> Any:
    return fields.get("starttimeunixnano", fields.get("starttime"))


def _context(fields: dict[str, Any]) -> dict[str, Any]:
    return _folded(fields.get("context") or fields.get("spancontext"))


def _trace(fields: dict[str, Any]) -> str:
    return _id(fields.get("traceid") or _context(fields).get("traceid"), 32)


def _id(value: Any, digits: int) -> str:
    """In hexadecimal, as tracing tools show it."""
    if isinstance(value, Decimal) and value.is_finite() and value.adjusted() < 40:
        return f"{int(value):0{digits}x}"
    return str(value or "").removeprefix("0x")


def _attributes(attributes: Any) -> dict[str, Any]:
    """An SDK prints an object, and OTLP a list of keys with typed values."""
    if isinstance(attributes, list):
        pairs = map(_folded, attributes)
        return {str(pair.get("key")): _untyped(pair.get("value")) for pair in pairs}
    if attributes is not None and not isinstance(attributes, dict):
        raise InputError("`attributes` must be an object or a list")
    return attributes or {}


def _untyped(typed: Any) -> Any:
    match _folded(typed):
        case {"intvalue": number} | {"doublevalue": number}:
            return decoded(number)
        case {"arrayvalue": {"values": list(values)}}:
            return list(map(_untyped, values))
        case {"arrayvalue": _}:
            return []
        case {"kvlistvalue": members}:
            return _attributes(_folded(members).get("values"))
        case {"stringvalue": v} | {"boolvalue": v} | {"bytesvalue": v} | {"value": v}:
            return v
    return None if typed == {} else typed


def _folded(value: Any) -> dict[str, Any]:
    """`traceId`, `trace_id` and `TraceID` are one key. What is no object has none."""
    items = value.items() if isinstance(value, dict) else ()
    return {key.replace("_", "").lower(): each for key, each in items}
