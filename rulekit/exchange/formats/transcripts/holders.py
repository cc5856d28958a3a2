"""Finding the transcripts in a JSON value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rulekit.exchange.formats.tools.holders import shared_fields
from rulekit.exchange.formats.transcripts.chats import chat_lines, is_message
from rulekit.exchange.formats.transcripts.scripts import (
    ROOM,
    Role,
    Script,
    Turn,
    lines_of,
    scripts_in,
)
from rulekit.language.words import uncoloured

_TEXT_KEYS = ("traj", "trajectory", "transcript", "messages", "conversations", "history", "text")
_PROMPT_KEYS = ("prompt", "system", "system_prompt", "instructions", "examples")
_OPENING_KEYS = ("initial_observation", "observation", "opening")
_REPLY_KEYS = ("observation", "obs", "feedback")
_GAME_KEYS = ("game", "gamefile", "game_file", "game_name", "name")


class Held(NamedTuple):
    """A script, the object that holds it, and its key if that object holds others too."""

    script: Script
    fields: dict[str, Any]
    key: str | None = None

    @property
    def game(self) -> str | None:
        """The game's name, unless the record says outright what its group is."""
        names = (self.fields.get(key) for key in _GAME_KEYS if "group" not in self.fields)
        return next((name for name in names if name and isinstance(name, str)), None)


def held_in(value: Any, *, bare: bool) -> list[Held]:
    """The texts, lists of lines or steps, and chats at any depth. `bare` is for the chats."""
    return list(_find(value, {}, bare))


def _find(value: Any, holder: dict[str, Any], bare: bool) -> Iterator[Held]:
    if isinstance(value, dict):
        yield from _in_object(value, holder, bare)
    elif isinstance(value, str):
        yield from (Held(_opened(s, holder), holder) for s in scripts_in(lines_of(value)))
    elif not isinstance(value, list):
        return
    elif all(isinstance(each, str) for each in value):
        yield from _find("\n".join(value), holder, bare)
    elif all(map(is_message, value)):
        yield from (Held(script, holder) for script in scripts_in(chat_lines(value, bare=bare)))
    elif _are_steps(value) and (script := _of_steps(value)).turns:
        yield Held(_opened(script, holder), holder)
    else:
        yield from (held for each in value for held in _find(each, holder, bare))


def _in_object(value: dict[str, Any], outer: dict[str, Any], bare: bool) -> Iterator[Held]:
    fields = outer | value
    for key in _TEXT_KEYS:
        if found := list(_find(value.get(key), fields, bare)):
            yield from found
            return
    keys = (key for key in value if key not in (*_TEXT_KEYS, *_PROMPT_KEYS, *_OPENING_KEYS))
    shared = shared_fields(outer, value)
    by_key = {key: found for key in keys if (found := list(_find(value[key], shared, bare)))}
    for key, found in by_key.items():
        yield from (h._replace(key=h.key or key) if len(by_key) > 1 else h for h in found)


def _are_steps(values: list[Any]) -> bool:
    """Some may lack their observation, as the last one does in a run that was cut off."""
    unanswered = [each for each in values if _reply_in(each) is None]
    has_actions = all(isinstance(each, dict) and "action" in each for each in unanswered)
    return has_actions and len(unanswered) < len(values)


def _reply_in(step: Any) -> str | None:
    texts = map(step.get, _REPLY_KEYS) if isinstance(step, dict) else ()
    return next((text for text in texts if isinstance(text, str)), None)


def _of_steps(steps: list[dict[str, Any]]) -> Script:
    """An observation answers its action, unless the first is a game's opening and has one too."""
    actions = [step.get("action") for step in steps]
    replies = [uncoloured(_reply_in(step) or "").strip() for step in steps]
    opening = ""
    if not actions[0]:
        opening = replies[0]
    elif ROOM.search(replies[0]):
        opening, *replies = *replies, ""
    pairs = (
        (lines_of(a)[0], r)
        for a, r in zip(actions, replies, strict=True)
        if a and isinstance(a, str)
    )
    return Script(
        opening, [Turn(line.text, r) for line, r in pairs if line.role is not Role.THOUGHT]
    )


def _opened(script: Script, holder: dict[str, Any]) -> Script:
    """The first observation may have a key of its own."""
    texts = (script.opening, *map(holder.get, _OPENING_KEYS))
    return script._replace(opening=next((t for t in texts if t and isinstance(t, str)), ""))
