"""One message, in any provider's form, as the calls, results and words that it holds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rulekit.errors import InputError
from rulekit.exchange.calls.call import Call, Reply, decoded
from rulekit.exchange.calls.envelopes import TEXTS, unblocked

_ROLES = {"developer": "system", "human": "user", "ai": "assistant", "function": "tool"}
_ITEMS = ("message", "reasoning", "item_reference", "human", "ai", "tool")


class Asked(NamedTuple):
    id: str | None
    call: Call


class Told(NamedTuple):
    """`tool` matters only where the `id` does not tell the call."""

    id: str | None
    tool: str | None
    reply: Reply


class Said(NamedTuple):
    role: str
    text: str


Event = Asked | Told | Said


def is_message(value: Any) -> bool:
    """A message has a role, and an item of the Responses API may have only a type."""
    if not isinstance(value, dict):
        return False
    kind = _type(value)
    is_item = kind in _ITEMS or kind.endswith(("_call", "_call_output"))
    return is_item or isinstance(value.get("role"), str)


def dialect_of(message: dict[str, Any]) -> str | None:
    """The name of the format in which a message calls or answers a tool, if it does."""
    if _type(message).endswith(("_call", "_call_output")):
        return "openai-responses"
    if any(_type(block).endswith(("tool_use", "tool_result")) for block in _blocks(message)):
        return "anthropic"
    return "openai" if message.get("tool_calls") or message.get("function_call") else None


def events_in(message: Any) -> list[Event]:
    """Raises `InputError` for what is no message, or for a call that names no tool."""
    if not (is_message(message) or _type(message)):
        raise InputError("expected a message: an object with a `role`, or an item with a `type`")
    role = str(message.get("role") or _type(message)).lower()
    role = _ROLES.get(role, role)
    events = [event for block in (message, *_blocks(message)) for event in _in_block(block)]
    if role == "tool" and not events:
        id = _id(message, "tool_call_id", "call_id", "id")
        return [Told(id, _id(message, "name"), _reply(message, "content"))]
    text = text_of(message.get("content", message.get("parts")))
    return [*([Said(role, text)] if text else []), *events, *_listed_calls(message)]


def text_of(content: Any) -> str:
    blocks = content if isinstance(content, list) else [content]
    texts = (b.get("text", b.get("content")) if _type(b) in TEXTS else b for b in blocks)
    return "\n".join(text for text in texts if isinstance(text, str))


def _in_block(block: dict[str, Any]) -> Iterator[Event]:
    match kind := _type(block):
        case "function_call" | "custom_tool_call" | "tool_call":
            yield _asked(_id(block, "call_id", "id"), block)
        case "function_call_output" | "custom_tool_call_output":
            yield Told(_id(block, "call_id"), None, _reply(block, "output"))
        case "tool_call_response":  # OpenTelemetry's
            yield Told(_id(block, "id"), None, _reply(block, "response", "result"))
        case "mcp_call":
            yield _asked(_id(block, "id"), block)
            yield Told(_id(block, "id"), None, _reply(block, "output", "error"))
        case _ if kind.endswith("tool_use"):
            yield _asked(_id(block, "id"), block)
        case _ if kind.endswith("tool_result"):
            yield Told(_id(block, "tool_use_id"), None, _reply(block, "content"))


def _listed_calls(message: dict[str, Any]) -> Iterator[Asked]:
    calls = decoded(message.get("tool_calls")) or []
    if not (isinstance(calls, list) and all(isinstance(call, dict) for call in calls)):
        raise InputError("`tool_calls` must be a list of objects")
    for call in calls:
        yield _asked(_id(call, "id"), call.get("function") or call.get("custom") or call)
    if not calls and (legacy := message.get("function_call")):
        yield _asked(None, legacy)


def _asked(id: str | None, call: Any) -> Asked:
    if not (isinstance(call, dict) and isinstance(call.get("name"), str) and call["name"].strip()):
        raise InputError("a tool call has no `name`")
    if isinstance(free_text := call.get("input"), str) and decoded(free_text) is free_text:
        return Asked(id, Call(call["name"], {"input": free_text}))
    arguments = next((call[key] for key in ("arguments", "input", "args") if key in call), None)
    return Asked(id, Call(call["name"], arguments))


def _reply(holder: dict[str, Any], *keys: str) -> Reply:
    content = next((holder[key] for key in keys if holder.get(key) is not None), None)
    is_flagged = any(holder.get(key) for key in ("is_error", "isError", "error"))
    is_refused = holder.get("status") in ("error", "failed") or _type(content).endswith(
        "tool_result_error"
    )
    return Reply(unblocked(content), is_flagged or is_refused)


def _blocks(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message.get("content", message.get("parts"))
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def _type(value: Any) -> str:
    kind = value.get("type") if isinstance(value, dict) else None
    return kind if isinstance(kind, str) else ""


def _id(holder: dict[str, Any], *keys: str) -> str | None:
    return next((str(holder[key]) for key in keys if holder.get(key) not in (None, "")), None)
