"""The commands and replies in a text, without the agent's thoughts."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from rulekit.language.words import uncoloured

ROOM = re.compile(r"You are in the middle of a room\.\s+Looking quickly around you, you see an? ")
"""How an ALFWorld game opens. The same reply to `look` sees nothing."""

_QUESTION = re.compile(r"\s*Question\s*\d*:")
_SEPARATOR = re.compile(r"\s*(([-=#*_~])\2{2,}.*|-= .* =-\s*)")
_EXAMPLES = re.compile(r"Here (are \w+ examples|is an example)\b", re.IGNORECASE)
_TASK = re.compile(r"Here is (the|your) task\b", re.IGNORECASE)
_LABEL = re.compile(
    r"\**(?P<label>think|thought|actionpath|action input|action|act|observation|obs)"
    r" ?(?P<number>\d{1,9})?\**\s?:\**\s*|(?=think\[)",
    re.IGNORECASE,
)


class Role(Enum):
    THOUGHT = auto()
    COMMAND = auto()
    ARGUMENT = auto()
    REPLY = auto()
    SEPARATOR = auto()
    PLAIN = auto()


_ROLES = {
    **dict.fromkeys(["action", "act"], Role.COMMAND),
    **dict.fromkeys(["observation", "obs"], Role.REPLY),
    "action input": Role.ARGUMENT,
}


class Line(NamedTuple):
    """A line without its label, and the step number that the label had."""

    role: Role
    text: str
    number: int | None = None

    @classmethod
    def of(cls, written: str) -> "Line":
        """Labels may nest, as in `Act 1: think: ...`, and then the last one counts."""
        if _SEPARATOR.fullmatch(written):
            return cls(Role.SEPARATOR, "")
        role, text, number = Role.PLAIN, written.strip(), None
        while role in (Role.PLAIN, Role.COMMAND):
            if text.startswith(">"):
                role, text = Role.COMMAND, text.lstrip("> \t")
            elif found := _LABEL.match(text):
                role = _ROLES.get((found["label"] or "").lower(), Role.THOUGHT)
                number = int(found["number"]) if found["number"] else number
                text = text[found.end() :]
            else:
                break
        return cls(role, text, number)


class Turn(NamedTuple):
    """The reply is empty if the text ends, or goes on, without one."""

    command: str
    reply: str


class Script(NamedTuple):
    """One episode as it was written. `line` counts from 1."""

    opening: str
    turns: Sequence[Turn]
    line: int = 1


def lines_of(text: str) -> list[Line]:
    """The examples in a prompt are left blank."""
    lines = re.split(r"\r\n?|\n", uncoloured(text).replace("\N{NO-BREAK SPACE}", " "))
    return [Line.of(line) for line in _without_examples(lines)]


def scripts_in(lines: Sequence[Line]) -> list[Script]:
    """Each episode that has a command, or that opens a game."""
    bounds = pairwise(sorted({0, *starts_in(lines), len(lines)}))
    scripts = (_script(lines[start:end], start + 1) for start, end in bounds)
    return [script for script in scripts if script.turns or ROOM.search(script.opening)]


def starts_in(lines: Sequence[Line]) -> list[int]:
    """Where episodes start. A text marks them in one way, so only its surest sign is heeded."""
    shown = [(i, line) for i, line in enumerate(lines) if line.role in (Role.PLAIN, Role.REPLY)]
    return (
        [i for i, line in shown if ROOM.search(line.text)]
        or [i for i, line in shown if _QUESTION.match(line.text)]
        or list(_restarts(lines))
        or [i + 1 for i in range(len(lines)) if _introduces(lines, i)]
    )


def _without_examples(lines: list[str]) -> list[str]:
    """Blank from "Here are two examples" to "Here is the task", as ReAct's prompts have it."""
    start = None
    for i, line in enumerate(lines):
        if _EXAMPLES.search(line):
            start = i
        elif start is not None and _TASK.search(line):
            lines[start:i], start = [""] * (i - start), None
    return lines


def _restarts(lines: Sequence[Line]) -> Iterator[int]:
    """Where the numbering of steps starts, or the paragraph before that if it has no label."""
    last, is_first = 1, True  # `last` is the number of the latest command
    for i, line in enumerate(lines):
        if line.number is None or line.role is Role.REPLY:
            continue
        if line.number <= min(last, 1):
            yield 0 if is_first else _paragraph_before(lines, i)
            last, is_first = -1, False
        if line.role is Role.COMMAND:
            last = line.number


def _paragraph_before(lines: Sequence[Line], end: int) -> int:
    start = end
    while start and not lines[start - 1].text:
        start -= 1
    while start and lines[start - 1].text and lines[start - 1].role is Role.PLAIN:
        start -= 1
    if start and lines[start - 1].role is Role.REPLY and lines[start - 1].number == 0:
        return start - 1
    return end if start and lines[start - 1].text else start


def _introduces(lines: Sequence[Line], at: int) -> bool:
    """Whether this is a separator with an opening after it. Others only lie between steps."""
    if lines[at].role is not Role.SEPARATOR:
        return False
    rest = (lines[i] for i in range(at + 1, len(lines)))
    following = next((line for line in rest if line.text or line.role is Role.SEPARATOR), None)
    return following is not None and following.role is Role.PLAIN


def _script(lines: Sequence[Line], first: int) -> Script:
    opening: list[str] = []
    turns: list[tuple[str, list[str]]] = []
    heard = opening  # where unlabelled lines go
    for role, text, _ in lines:
        if role is Role.COMMAND:
            turns.append((text, heard := []))
        elif role is Role.ARGUMENT and turns:
            turns[-1] = f"{turns[-1][0]}[{text}]", turns[-1][1]
        elif role is Role.THOUGHT:
            heard = []
        elif role is Role.SEPARATOR:
            heard = [] if turns and any(heard) else heard
        elif role is Role.REPLY and turns and heard is turns[-1][1] and not turns[-1][0]:
            turns[-1] = " ".join(heard).strip(), (heard := [text])  # `Action:` had its own line
        elif text or heard:
            heard.append(text)
    written = (Turn(command, "\n".join(reply).strip()) for command, reply in turns)
    return Script("\n".join(opening).strip(), [turn for turn in written if any(turn)], first)
