"""A chat in which the assistant types commands and the user passes on the replies."""

import re
from collections.abc import Sequence
from typing import Any

from rulekit.exchange.formats.transcripts.scripts import ROOM, Line, Role, lines_of, starts_in

_AGENT = {"assistant", "gpt", "ai", "agent", "model"}
_ACKNOWLEDGEMENT = re.compile(r"\s*(ok|okay|sure|understood)\b", re.IGNORECASE)
_TOOL_BLOCKS = ("tool_use", "tool_result")


def is_message(value: Any) -> bool:
    """Whether this is a message, in OpenAI's, Anthropic's or ShareGPT's form."""
    return isinstance(value, dict) and isinstance(value.get("role", value.get("from")), str)


def chat_lines(messages: Sequence[dict[str, Any]], *, bare: bool) -> list[Line]:
    """The chat as the lines of a text. One that calls tools has none.

    With `bare`, or in ALFWorld, a message without a label is a command too.
    """
    if any(map(_calls_tools, messages)):
        return []
    said = [(_role(message) in _AGENT, _text(message)) for message in messages]
    bare = bare or any(ROOM.search(text) for _, text in said)
    acts = (i for i, (own, text) in enumerate(said) if own and not _ACKNOWLEDGEMENT.match(text))
    first = next(acts, len(said))
    lines = _opening([text for own, text in said[:first] if not own])
    for i, (own, text) in enumerate(said[first:], first):
        if own:
            is_answered = i + 1 < len(said) and not said[i + 1][0]
            lines += _move(lines_of(text.strip()), bare=bare, is_answered=is_answered)
        else:
            lines += lines_of(text)
    return lines


def _opening(prompts: Sequence[str]) -> list[Line]:
    """The end of the prompt, since instructions and examples come first."""
    prompt = max(reversed(prompts), key=lambda text: bool(ROOM.search(text)), default="")
    lines = lines_of(prompt)
    return lines[max(starts_in(lines), default=0) :]


def _move(lines: list[Line], *, bare: bool, is_answered: bool) -> list[Line]:
    """What follows the command of a message that got an answer is the model's own invention."""
    first = next((i for i, line in enumerate(lines) if line.role is Role.COMMAND), None)
    if first is None:
        is_command = bare and lines[-1].role is Role.PLAIN
        return [Line(Role.COMMAND if is_command else Role.THOUGHT, lines[-1].text)]
    if not is_answered:
        return [Line(Role.THOUGHT, ""), *lines]
    command, *rest = lines[first:]
    if not command.text:
        command = command._replace(text=next((line.text for line in rest if line.text), ""))
    return [command, *(line for line in rest[:1] if line.role is Role.ARGUMENT)]


def _role(message: dict[str, Any]) -> str:
    return str(message.get("role", message.get("from"))).lower()


def _text(message: dict[str, Any]) -> str:
    content = message.get("content", message.get("value"))
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    return "\n".join(text for text in texts if isinstance(text, str))


def _calls_tools(message: dict[str, Any]) -> bool:
    blocks = content if isinstance(content := message.get("content"), list) else []
    has_block = any(isinstance(b, dict) and b.get("type") in _TOOL_BLOCKS for b in blocks)
    return has_block or bool(message.get("tool_calls") or message.get("function_call"))
