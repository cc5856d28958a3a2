"""Telling a file's format by its content, and reading the file in it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice

from rulekit.errors import InputError
from rulekit.exchange.formats.base import Format, Reading, Transcript
from rulekit.exchange.formats.episodes import Namer
from rulekit.exchange.formats.native import NATIVE, is_native, read_native
from rulekit.exchange.lines import Line
from rulekit.exchange.records import Record, scan_records
from rulekit.exchange.shortcut import Shortcut
from rulekit.exchange.sources import Text
from rulekit.files import require_decoded
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt

MAX_BYTES = 500_000_000
"""In a log that is not native, once unpacked. It is held in memory."""

_JSON = re.compile(
    r'[\s\ufeff\[]*+(?:[{\]]|\Z)|[\s\ufeff\[]*+"(?:[^"\\\n]|\\.)*+(?:"\s*[,\]"]|"?\s*\Z)'
)
_SAMPLE = 200  # records that decide the format of JSON

_Scanned = Iterator[Record | InputError]


@cache
def formats() -> dict[str, Format]:
    """In the order in which they are asked. They load late, for a native log needs none."""
    from rulekit.exchange.formats import transcripts
    from rulekit.exchange.formats.tools.conversations import Chats, Conversations
    from rulekit.exchange.formats.tools.traces import Traces
    from rulekit.exchange.formats.trajectories import Trajectories

    dialects = map(Conversations, ("openai", "openai-responses", "anthropic"))
    ordered = (Trajectories(), Traces(), *dialects, *transcripts.FORMATS, Chats("chat"))
    return {format.name: format for format in ordered}


def require_format(name: str) -> str:
    if name != NATIVE and name not in formats():
        names = [NATIVE, *formats()]
        hint = did_you_mean(name, names, f"the formats are {', '.join(names)}")
        raise InputError(f"unknown format {excerpt(name)}; {hint}")
    return name


def is_log(start: str, reading: Reading) -> bool:
    return bool(_JSON.match(start) or _text_format(start, reading))


def read_file(
    text: Text, reading: Reading, namer: Namer, outcomes: bool
) -> tuple[str, Iterable[Line]]:
    """The name of the format, and the lines. What no format recognizes is a faulty native log.

    A native log's lines are read as they are asked for. Those of any other are a list.
    """
    transcripts: Iterable[Transcript]
    if not _JSON.match(text.start) and (format := _text_format(text.start, reading)):
        text.limit(MAX_BYTES)
        whole = require_decoded("".join(iter(lambda: text.read(1 << 24), "")), text.name)
        transcripts = format.read_text(whole, text.name, reading)
    else:
        shortcut = Shortcut(outcomes=outcomes)
        scanned = scan_records(text, text.name, recover=reading.skip_unreadable, shortcut=shortcut)
        format, records = _record_format(scanned, reading)
        if format is None:
            return NATIVE, _native_lines(records, text.start, reading, outcomes)
        shortcut.is_open = False
        text.limit(MAX_BYTES)
        transcripts = format.read_records(_readable(records, reading), reading)
    return format.name, list(namer.lines(transcripts, text.name, format.name, reading))


def _named(name: str) -> Format | None:
    return None if name == NATIVE else formats()[name]


def _text_format(start: str, reading: Reading) -> Format | None:
    if reading.format is None:
        return next((f for f in formats().values() if f.recognizes_text(start, reading)), None)
    format = _named(reading.format)
    return format if format and type(format).read_text is not Format.read_text else None


def _record_format(records: _Scanned, reading: Reading) -> tuple[Format | None, _Scanned]:
    """The format, or None for native, and all the records still."""
    if reading.format is not None:
        return _named(reading.format), records
    sample = list(islice(records, 1))
    if not any(isinstance(record, Record) and is_native(record.value) for record in sample):
        sample += islice(records, _SAMPLE - 1)
    values = [record.value for record in sample if isinstance(record, Record)]
    asked = () if any(map(is_native, values)) else formats().values()
    found = (f for f in asked if any(f.recognizes_record(value, reading) for value in values))
    return next(found, None), chain(sample, records)


def _readable(records: _Scanned, reading: Reading) -> Iterator[Record]:
    for record in records:
        if isinstance(record, InputError):
            reading.refuse(record)
        else:
            yield record


def _native_lines(
    records: _Scanned, start: str, reading: Reading, outcomes: bool
) -> Iterator[Line]:
    try:
        yield from read_native(records, reading, outcomes)
    except InputError as problem:
        if reading.format or "{" in start or "not valid JSON" not in str(problem):
            raise
        hint = (
            "nor is the text in a known format: to have a model read it, give --world and --model"
        )
        raise InputError(f"{problem}; {hint}") from None
