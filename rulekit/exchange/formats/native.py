"""Rulekit's own format, in which each record is a line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.formats.base import Reading
from rulekit.exchange.lines import Line, parse_line
from rulekit.exchange.records import Record
from rulekit.language.states import UNOBSERVED

NATIVE = "native"


def is_native(value: Any) -> bool:
    """Whether this is meant as a line, even if a key is missing."""
    if isinstance(value, Line):  # the shortcut has read it
        return True
    keys = value.keys() if isinstance(value, dict) else set()
    return "action" in keys and not keys.isdisjoint(("episode", "before", "after"))


def read_native(
    records: Iterable[Record | InputError], reading: Reading, outcomes: bool
) -> Iterator[Line]:
    """No state is inherited across a record that was skipped, which may have changed anything."""
    gaps: dict[str, int] = {}  # for each episode, how many had been skipped at its last line
    skipped, follows_gap = 0, False
    for record in records:
        try:
            if isinstance(record, InputError):
                raise record
            line = record.value if isinstance(record.value, Line) else parse_line(record, outcomes)
        except InputError as problem:
            reading.refuse(problem)
            skipped, follows_gap = skipped + 1, True
            continue
        if reading.skip_unreadable:
            episode = str(line.episode)
            if line.before is None and (follows_gap or gaps.get(episode, skipped) < skipped):
                line = replace(line, before=UNOBSERVED)
            gaps[episode], follows_gap = skipped, False
        yield line
