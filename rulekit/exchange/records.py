"""JSON records from a stream, one by one, each with its line.

JSON Lines, one JSON array and pretty-printed objects are all just records with separators.
"""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal, DecimalException
from typing import Any, NamedTuple, Protocol

from rulekit.errors import InputError
from rulekit.files import UNDECODABLE
from rulekit.language.facts import excerpt

MAX_RECORD = 16_000_000
"""Characters in one record, and in the blank space before it."""

MAX_DEPTH = 100
"""Levels of brackets in one record, its own included."""

_BLOCK = 1 << 18  # characters read at a time, while each record is a line
_SPACE = re.compile(r"[\s\ufeff]*+")  # joined files have a BOM in the middle
_TOO_DEEP = f"brackets nest deeper than the limit of {MAX_DEPTH}"
_NOT_UTF8 = "not UTF-8 text; save the file as UTF-8"
_HINTS = (  # by the text at which the JSON goes wrong
    (r"//|/\*|#", "JSON has no comments"),
    (r"```", "remove the code fence"),
    (r"'", "JSON takes double quotes"),
    (r"(True|False|None)\b", "JSON writes true, false and null"),
    (r",?\s*[\]}]", "a value is missing, or a comma is one too many"),
    (r"\\", "write a backslash as \\\\"),
)


class Record(NamedTuple):
    """`place` is the file and the line. Numbers in `value` are exact, as `Decimal`.

    `array` counts the file's outermost arrays from 1, and is 0 for a record that is in none.
    """

    place: str
    value: Any
    text: str
    array: int = 0


class Readable(Protocol):
    def read(self, size: int, /) -> str:
        """That many characters, or fewer at the end."""


LineReader = Callable[[str, str], Any]
"""Given a place and a line of text, the value of the one record that it is, or None to decline."""


def scan_records(
    stream: Readable, name: str, *, recover: bool, shortcut: LineReader | None = None
) -> Iterator[Record | InputError]:
    """A problem takes the place of its record. Without `recover` it is the last thing given.

    The `shortcut` is offered each record that starts a line, and what it returns is the value.
    """
    reader = _Reader(stream, name, shortcut)
    while True:
        try:
            yield from reader.records()
            return
        except InputError as problem:
            lost = recover and reader.recover()
            yield InputError(f"{problem}; the rest of its line is lost too") if lost else problem
            if not recover:
                return


class _Reader:
    """Keeps more than a whole record's worth of text ahead, so that none is ever cut in two."""

    def __init__(self, stream: Readable, name: str, shortcut: LineReader | None) -> None:
        self._stream, self._name, self._shortcut = stream, name, shortcut
        self._text, self._at, self._line = "", 0, 1
        self._exhausted = False
        self._records, self._last_line = 0, 0
        self._arrays, self._in_array = 0, False
        self._start, self._sound = 0, 0  # where the last record began, and what was read well
        self._decoder = json.JSONDecoder(
            object_pairs_hook=_object,
            parse_int=Decimal,
            parse_float=_number,
            parse_constant=Decimal,
            strict=False,
        )

    def records(self) -> Iterator[Record]:
        while True:
            if self._shortcut and not self._in_array:
                yield from self.lines(self._shortcut)
            if not (self._in_array or self.peek()):
                return
            if not self._in_array and not self.take("["):
                yield self.record()
                self.take(",")
                continue
            self._arrays += not self._in_array
            self._in_array = True
            while not self.take("]"):
                if not self.peek():
                    raise self.error("the file ends before the closing `]`")
                yield self.record()
                if not self.take(",") and self.peek() not in ("]", ""):
                    raise self.error("expected `,` or `]` before this")
            self._in_array = False

    def lines(self, shortcut: LineReader) -> Iterator[Record]:
        """Records that are whole lines, for as long as the shortcut takes them."""
        first = self._records
        while True:
            text, at = self._text, self._at
            start = _SPACE.match(text, at).end()  # type: ignore[union-attr]
            line = self._line + text.count("\n", at, start)
            if line == self._last_line and start < len(text):
                break
            if (end := text.find("\n", start, at + MAX_RECORD)) < 0:
                if self._exhausted or self._has(_BLOCK):
                    break
                self._read(_BLOCK)
                continue
            place, written = f"{self._name}:{line}", text[start:end].rstrip()
            if not written.endswith("}") or (value := shortcut(place, written)) is None:
                break
            self._records += 1
            self._line = self._last_line = line
            self._start = start
            self._at = self._sound = start + len(written)
            yield Record(place, value, written)
        if self._records > first:
            self.take(",")

    def recover(self) -> bool:
        """Go to the next line that can start a record. True if others shared the bad one's line."""
        lead = self._text[self._text.rfind("\n", 0, self._start) + 1 : self._start]
        is_alone = not lead.strip()
        self._line -= self._text.count("\n", self._sound, self._at)
        self._at = self._sound  # a record that was cut short may have run into the next
        lost = self._in_array and not is_alone and self._has(1)
        start = re.compile(rf"\n(?:{lead if is_alone else ''})?(?=[{{\[])")
        while not (found := start.search(self._text, self._at)) and not self._exhausted:
            self._advance(len(self._text))
            self._fill()
        self._advance(found.end() if found else len(self._text))
        self._start = self._sound = self._at
        self._in_array &= found is not None and not self._text.startswith("\n[", found.start())
        return lost

    def peek(self) -> str:
        """The next character that is not blank, or nothing at the end."""
        self._fill()
        space = _SPACE.match(self._text, self._at)
        assert space
        if space.end() - self._at > MAX_RECORD:
            raise self.error(f"more than the limit of {MAX_RECORD:,} blank characters")
        self._advance(space.end())
        self._fill()
        return self._text[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        if found := self.peek() == character:
            self._advance(self._at + 1)
        return found

    def record(self) -> Record:
        start = self._start = self._sound = self._at
        self._records += 1
        try:
            value, end = self._decoder.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            raise self._malformed(error) from None
        except RecursionError:
            raise self.error(_TOO_DEEP) from None
        except InputError as error:
            raise self.error(str(error)) from None
        if end - start > MAX_RECORD:
            raise self._too_long()
        text = self._text[start:end]
        if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
            raise self.error(_TOO_DEEP)
        if not text.isascii() and (bad := UNDECODABLE.search(text)):
            self._advance(start + bad.start())
            raise self.error(_NOT_UTF8)
        record = Record(self._place(), value, text, self._arrays if self._in_array else 0)
        self._last_line = self._line
        self._advance(end)
        self._sound = end
        return record

    def error(self, message: str) -> InputError:
        return InputError(f"{self._place()}: {message}")

    def _place(self) -> str:
        """A whole array may be on one line, and then the line is no help."""
        shared = self._line == self._last_line
        return f"{self._name}:{self._line}" + (f": record {self._records}" if shared else "")

    def _too_long(self) -> InputError:
        return self.error(f"the record is longer than the limit of {MAX_RECORD:,} characters")

    def _malformed(self, error: json.JSONDecodeError) -> InputError:
        reached = len(self._text) if error.msg.startswith("Unterminated") else error.pos
        if reached - self._at >= MAX_RECORD:
            return self._too_long()
        first = self._text[self._at : self._at + MAX_RECORD].partition("\n")[0].rstrip()
        if UNDECODABLE.search(first) or "\0" in first[:4]:
            return self.error(_NOT_UTF8)
        # A line that was cut short is only noticed on the next one.
        read = self._text[self._at : reached + 1]
        if first.startswith('{"') and (reached == len(self._text) or "\n{" in read):
            last = read.partition("\n{")[0].rstrip().rpartition("\n")[2]
            return self.error(f"the record is cut short after {excerpt(last[-40:])}")
        self._advance(error.pos)
        found = self._text[error.pos : error.pos + 30].partition("\n")[0]
        cause = error.msg.lower().removesuffix(" starting at")
        hint = next((hint for start, hint in _HINTS if re.match(start, found)), cause)
        where = excerpt(found) if found else "the end of the line"
        return self.error(f"not valid JSON at {where}: {hint}")

    def _has(self, characters: int) -> bool:
        return len(self._text) - self._at > characters

    def _fill(self) -> None:
        if not self._exhausted and not self._has(MAX_RECORD):
            self._read(MAX_RECORD + 1)

    def _read(self, size: int) -> None:
        more = self._stream.read(size)
        self._exhausted = len(more) < size
        self._text = self._text[self._at :] + more
        self._at = self._start = self._sound = 0

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if value is not fields[key] and value != fields[key]:
                raise InputError(f"the key {excerpt(key)} appears twice, with different values")
    return fields


def _number(text: str) -> Decimal:
    """An exponent beyond Decimal's reach is no reason to refuse a key that is ignored."""
    try:
        return Decimal(text)
    except DecimalException:
        return Decimal("NaN")


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        contents = (each.values() if isinstance(each, dict) else each for each in level)
        level = [inner for each in contents for inner in each if isinstance(inner, dict | list)]
    return bool(level)
