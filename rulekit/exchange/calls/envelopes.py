"""What protocols and APIs wrap around a result."""

from typing import Any

from rulekit.exchange.calls.call import Reply, decoded
from rulekit.exchange.calls.names import snake_case

ACKNOWLEDGEMENTS = ("ok", "success", "successful")
TEXTS = ("text", "input_text", "output_text")

_MEDIA = ("image", "image_url", "input_image", "input_file", "document", "audio")
_MEDIA_FIELDS = {"source", "data", "image_url", "file_id", "file_data", "file_url"}
_MCP_FIELDS = {"content", "is_error", "structured_content", "meta"}
_MAX_LAYERS = 6


def opened(reply: Reply) -> Reply:
    """What the tool itself returned, however often it was turned into text or blocks on the way."""
    content, is_error = reply.content, reply.is_error
    for _ in range(_MAX_LAYERS):
        match content:
            case str():
                content = decoded(content)
            case list():
                content = unblocked(content)
            case {"content": blocks} if _are_blocks(blocks) and _names(content) <= _MCP_FIELDS:
                is_error = is_error or bool(content.get("isError") or content.get("is_error"))
                content = unblocked(blocks)
            case {"result": result} if len(content) == 1:
                content = result
    return Reply(content, is_error)


def unblocked(content: Any) -> Any:
    """A result without the content blocks around it. Pictures and files are left out."""
    if not _are_blocks(content):
        return "" if content is None else content
    texts = [block["text"] for block in content if block["type"] in TEXTS]
    values = list(map(decoded, texts))
    is_listing = len(values) > 1 and all(isinstance(value, dict) for value in values)
    return values if is_listing else "\n".join(texts)


def payload(content: Any) -> Any:
    """The `data` or `result` of an object that otherwise only says that the call worked."""
    if not isinstance(content, dict):
        return content
    keys = [key for key, value in content.items() if not _is_acknowledgement(key, value)]
    return content[keys[0]] if keys in (["data"], ["result"]) else content


def _is_acknowledgement(key: str, value: Any) -> bool:
    if key == "status":
        return str(value).lower() in ACKNOWLEDGEMENTS
    return key in ("ok", "success", "error", "errors")


def _are_blocks(content: Any) -> bool:
    return isinstance(content, list) and bool(content) and all(map(_is_block, content))


def _is_block(value: Any) -> bool:
    """A result may itself be a list of things that have a `type`."""
    if not isinstance(value, dict) or "id" in value:
        return False
    if value.get("type") in TEXTS:
        return isinstance(value.get("text"), str)
    return value.get("type") in _MEDIA and (len(value) == 1 or not _MEDIA_FIELDS.isdisjoint(value))


def _names(members: dict[Any, Any]) -> set[str]:
    return {snake_case(str(key)) for key in members}
