"""Finding the messages in a JSON record, in whatever container they were saved."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rulekit.errors import InputError
from rulekit.exchange.calls.call import decoded
from rulekit.exchange.formats.tools.messages import is_message, text_of

_LISTS = ("messages", "traj", "trajectory", "conversation", "conversations", "history", "items")
_WRAPPERS = ("message", "payload", "item", "data")
_MAX_FIELDS = 1_000


class Held(NamedTuple):
    """Messages, and the objects around them as one. A request has a `response`, even if empty."""

    fields: dict[str, Any]
    messages: list[Any]
    response: dict[str, Any] | None = None


def lone_message(value: Any) -> dict[str, Any] | None:
    """The message that a record is, or that it wraps with such things as a session and a time."""
    if not isinstance(value, dict) or _list_in(value) is not None:
        return None
    inner = (value.get(key) for key in _WRAPPERS)
    found = next((m for m in (*inner, value, *_choice(value)) if is_message(m)), None)
    if found is None or found is value or "role" in found or "type" not in value:
        return found
    return {"type": value["type"]} | dict(found)


def held_in(value: Any, outer: dict[str, Any] | None = None) -> Iterator[Held]:
    """The conversations and the requests in a record, at any depth."""
    outer = outer or {}
    if isinstance(value, list):
        if _is_conversation(value):
            yield Held(outer, _unwrapped(value))
        else:
            yield from (held for each in value for held in held_in(each, outer))
    elif isinstance(value, dict):
        if held := _own(value, outer | value):
            yield held
        else:
            shared = shared_fields(outer, value)
            yield from (held for each in value.values() for held in held_in(each, shared))


def shared_fields(outer: dict[str, Any], value: dict[str, Any]) -> dict[str, Any]:
    """What describes all that an object holds. The keys of a long table describe nothing."""
    return outer | value if len(value) <= _MAX_FIELDS else outer


@contextmanager
def refusing_depth() -> Iterator[None]:
    """A record's depth is limited, but not that of the JSON in its strings."""
    try:
        yield
    except RecursionError:
        raise InputError("the JSON in a string nests too deeply") from None


def messages_of(response: dict[str, Any]) -> list[Any]:
    """What the model said in a response of any of the three APIs."""
    if isinstance(output := response.get("output"), list):
        return output
    return [response] if is_message(response) else _choice(response)


def _own(value: dict[str, Any], fields: dict[str, Any]) -> Held | None:
    request = _body(value.get("request")) or value
    response = _body(value.get("response"))
    if response is None and (_choice(value) or _is_conversation(value.get("output"))):
        response = value
    messages = _list_in(request)
    if messages is None and response is not None and messages_of(response):
        prompt = request.get("input")
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else []
    if messages is None:
        return None
    system = text_of(request.get("system") or request.get("instructions"))
    opening = [{"role": "system", "content": system}] if system else []
    if response is None:
        return Held(request | fields, [*opening, *_unwrapped(messages)])
    # The `id` beside a request is its own, and not the conversation's.
    fields = {key: each for key, each in (request | fields).items() if key != "id"}
    return Held(fields, [*opening, *_unwrapped(messages)], response)


def _list_in(holder: dict[str, Any]) -> list[Any] | None:
    """A data set may keep the list as JSON text."""
    lists = [decoded(holder.get(key)) for key in (*_LISTS, "input")]
    return next((each for each in lists if _is_conversation(each)), [] if [] in lists[:2] else None)


def _is_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(map(lone_message, value))


def _unwrapped(messages: list[Any]) -> list[Any]:
    return [lone_message(message) or message for message in messages]


def _body(value: Any) -> dict[str, Any] | None:
    """A proxy or a batch keeps the JSON of a request or a response under `body`."""
    if not isinstance(value := decoded(value), dict):
        return None
    return _body(value.get("body")) or value


def _choice(response: dict[str, Any]) -> list[Any]:
    match response.get("choices"):
        case [{"message": message}, *_]:
            return [message]
    return []
