"""Transcripts as episodes: their names, their groups, and the digests that identify them.

All three come from content, so they are the same from a pipe, a copy or an imported native log.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import count
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.values import redacted
from rulekit.exchange.formats.base import Reading, Transcript
from rulekit.exchange.formats.vocabularies import recorded_name
from rulekit.exchange.lines import Line
from rulekit.language.facts import excerpt, format_value
from rulekit.language.states import State

SUFFIX = 10
"""An episode's name ends in this many characters of its last digest."""

UNSETTLED = "unobserved"
"""The error of a step whose result nobody has seen."""

_NAMES = (
    *("episode", "episode_id", "conversation_id", "session_id", "sessionId", "thread_id"),
    *("run_id", "trace_id", "name", "id"),
)
_GROUPS = (
    *("group", "group_id", "task_id", "taskId", "task.id", "task_name", "instance_id"),
    *("problem_id", "question_id", "task"),
)
_NESTS = ("", "metadata.", "meta.", "info.")
_MAX_LABEL = 50


class Namer:
    """Gives each transcript of one command an episode of its own."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def lines(
        self, transcripts: Iterable[Transcript], file: str, format: str, reading: Reading
    ) -> Iterator[Line]:
        stem = os.path.basename(file).removesuffix(".gz").strip("<>")
        alike: Counter[str] = Counter()
        for transcript in (transcript for transcript in transcripts if transcript.steps):
            with reading.at(transcript.place):
                group = _group(transcript, reading.mapping)
                name = transcript.name or _name(transcript.fields, group)
                lines = _lines(transcript, group)
                opening = _hash(name, group, transcript.mark, lines[0].action)
                label = (name or os.path.splitext(stem)[0])[:_MAX_LABEL]
                yield from self._named(lines, label, format, opening, alike[opening])
                alike[opening] += 1

    def _named(
        self, lines: list[Line], label: str, format: str, opening: str, repeats: int
    ) -> list[Line]:
        """`repeats` counts the file's earlier transcripts that open in the same way."""
        for repeat in count(repeats):
            imported = f"{format}:{_hash(opening, repeat)[:16]}"
            last = digests([replace(lines[0], imported=imported), *lines[1:]])[-1]
            if (episode := f"{label}-{last[:SUFFIX]}") not in self._taken:
                break
        self._taken.add(episode)
        return [replace(line, episode=episode, imported=imported) for line in lines]


def digests(lines: Sequence[Line]) -> list[str]:
    """For each line of a transcript, a digest of its steps up to that one.

    Steps at the end that nobody has seen the result of add nothing, since it may yet be logged.
    """
    settled = max((n for n, line in enumerate(lines, 1) if line.error != UNSETTLED), default=0)
    chain, state = [first_digest(lines[0])], State()
    for line in lines[:settled]:
        chain.append(next_digest(chain[-1], state, line))
        state = line.after
    return chain[1:] + chain[-1:] * (len(lines) - settled)


def first_digest(line: Line) -> str:
    """That of a transcript before its first line."""
    return _hash((line.imported or "").partition(":")[2])


def next_digest(digest: str, state: State, line: Line) -> str:
    """`digest` and `state` are those after the line before."""
    before = line.before or state
    changes = _difference(state, before), _difference(before, line.after)
    return _hash(digest, line.action, line.ok, line.error, *changes)


def _lines(transcript: Transcript, group: str | int | None) -> list[Line]:
    place, world = transcript.place, transcript.world and recorded_name(transcript.world)
    return [
        Line(place, "", n, before, before.unknown, action, after, ok, error, group, (), None, world)
        for n, (before, action, after, ok, error) in enumerate(transcript.steps)
    ]


def _group(transcript: Transcript, mapping: Mapping) -> str | int | None:
    if (key := mapping.group) is None or not transcript.fields:
        own = transcript.group
        return _first(transcript.fields, _GROUPS) if own is None else own
    if (group := _first(transcript.fields, [key])) is None:
        raise InputError(f"the mapping takes the group from {excerpt(key)}, which is not here")
    return redacted(group) if mapping.is_redacted(key.rpartition(".")[2]) else group


def _name(fields: dict[str, Any], group: str | int | None) -> str | None:
    parts = [("task", group), ("trial", _first(fields, ("trial", "attempt", "epoch")))]
    if (own := _first(fields, _NAMES)) is not None:
        parts[0] = "episode", own
    words = (f"{word * str(p).isdecimal()}{p}" for word, p in parts if p is not None)
    return "-".join(word for word in words if len(word.split()) == 1) or None


def _first(fields: dict[str, Any], keys: Iterable[str]) -> str | int | None:
    """The first of these keys that holds a text or a number, at the top or in the metadata."""
    for value in (_find(fields, nest + key) for key in keys for nest in _NESTS):
        if isinstance(value, str) and value.strip():
            return value
        if isinstance(value, Decimal) and value.is_finite():
            text = format_value(value)
            return int(text) if len(text) < 100 and text.lstrip("-").isdigit() else text
    return None


def _find(fields: Any, path: str) -> Any:
    """A dot leads into an object, unless it is part of a key."""
    if not isinstance(fields, dict):
        return None
    key, _, rest = path.partition(".")
    return fields[path] if path in fields else _find(fields.get(key), rest)


def _difference(old: State, new: State) -> list[list[str]]:
    return [sorted(map(str, facts)) for facts in (old.true ^ new.true, old.false ^ new.false)]


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii([str(part) for part in parts]).encode()).hexdigest()
