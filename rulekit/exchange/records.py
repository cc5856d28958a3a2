"""JSON records from a stream, one by one, each with its line.

JSON Lines, one JSON array and pretty-printed objects are all just records with separators.
"""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TextIO

from rulekit.errors import InputError
from rulekit.files import UNDECODABLE
from rulekit.language.facts import excerpt

MAX_RECORD = 16_000_000
"""Characters in one record, and in the blank space before it."""

_SPACE = re.compile(r"[\s\ufeff]*+")  # joined files have a BOM in the middle


def read_records(stream: TextIO, name: str) -> Iterator[tuple[int, Any, str]]:
    """Each record's first line, value and text. Raises `InputError` naming the bad line."""
    reader = _Reader(stream, name)
    while reader.peek():
        if not reader.take("["):
            yield reader.record()
            reader.take(",")
            continue
        while not reader.take("]"):
            if not reader.peek():
                raise reader.error("the file ends before the closing `]`")
            yield reader.record()
            if not reader.take(",") and reader.peek() not in ("]", ""):
                raise reader.error("expected `,` or `]` before this")


class _Reader:
    """Keeps more than a whole record's worth of text ahead, so that none is ever cut in two."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._text, self._at, self._line = "", 0, 1
        self._exhausted = False
        self._decoder = json.JSONDecoder(
            object_pairs_hook=_object, parse_int=_integer, strict=False
        )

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

    def record(self) -> tuple[int, Any, str]:
        start, line = self._at, self._line
        too_long = self.error(f"the record is longer than the limit of {MAX_RECORD:,} characters")
        try:
            value, end = self._decoder.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            if self._text.find("\n", start, start + MAX_RECORD) < 0 and self._has(MAX_RECORD):
                raise too_long from None
            raise self._malformed(error) from None
        except RecursionError:
            raise self.error("brackets nest too deeply; a transition needs two levels") from None
        except InputError as error:
            raise self.error(str(error)) from None
        if end - start > MAX_RECORD:
            raise too_long
        text = self._text[start:end]
        if not text.isascii() and (bad := UNDECODABLE.search(text)):
            self._advance(start + bad.start())
            raise self.error("not UTF-8 text; save the file as UTF-8")
        self._advance(end)
        return line, value, text

    def error(self, message: str) -> InputError:
        return InputError(f"{self._name}:{self._line}: {message}")

    def _malformed(self, error: json.JSONDecodeError) -> InputError:
        first = self._text[self._at : self._at + MAX_RECORD].partition("\n")[0].rstrip()
        if UNDECODABLE.search(first) or "\0" in first[:4]:
            return self.error("not UTF-8 text; save the file as UTF-8")
        # A line that was cut short is only noticed on the next one.
        whole_line = first.startswith('{"') and not first.endswith(("{", "["))
        if whole_line and error.pos >= self._at + len(first):
            return self.error(f"the record is cut short: {excerpt(first[-40:])}")
        self._advance(error.pos)
        found = self._text[error.pos : error.pos + 30].partition("\n")[0]
        place = f"at {excerpt(found)}" if found else "at the end of the line"
        return self.error(f"not valid JSON: {error.msg.lower().removesuffix(' at')} {place}")

    def _has(self, characters: int) -> bool:
        return len(self._text) - self._at > characters

    def _fill(self) -> None:
        if not self._exhausted and not self._has(MAX_RECORD):
            more = self._stream.read(MAX_RECORD + 1)
            self._exhausted = not more
            self._text, self._at = self._text[self._at :] + more, 0

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value:
            raise InputError(f"the key {excerpt(key)} appears twice, with different values")
    return fields


def _integer(text: str) -> int | Decimal:
    """Python refuses to make an int of thousands of digits, which an ignored key may hold."""
    return int(text) if len(text) < 1000 else Decimal(text)
