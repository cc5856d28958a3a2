"""A text as an editor holds it, with the program and the words in it."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from rulekit.editor.scanning import Role, Word, scan
from rulekit.errors import InputError
from rulekit.language.diagnostics import Diagnostic, Span, error
from rulekit.language.facts import parse_string
from rulekit.language.loader import diagnose
from rulekit.language.program import Item, Program
from rulekit.language.sources import MAX_CHARACTERS, Found, read


def with_line_feeds(text: str) -> str:
    """The text as it would be read from a file. No character changes its line or its column."""
    return re.sub("\r\n?", "\n", text)


class Document:
    """Every offset is into `text`, whose lines end in line feeds. Nothing is done until asked.

    A document without a `path` cannot import. `unsaved` gives the text of other open files by
    resolved path, and wins over the disk.
    """

    def __init__(
        self, text: str, path: Path | None = None, unsaved: Mapping[Path, str] | None = None
    ) -> None:
        self.text = with_line_feeds(text)
        self.path = path
        self.name = str(path or "<untitled>")
        self._unsaved = unsaved

    @cached_property
    def found(self) -> list[Found]:
        if len(self.text) > MAX_CHARACTERS:
            message = f"longer than the limit of {MAX_CHARACTERS:,} characters"
            return [error("limit", self.span(0, 0), message, "remove some rules")]
        return self.read(self.text)

    @cached_property
    def program(self) -> Program:
        """The items that parse, with those of its imports. They may have errors of other kinds."""
        return Program.of(each for each in self.found if isinstance(each, Item))

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        return diagnose(self.found)

    @cached_property
    def items(self) -> list[list[Word]]:
        """The words of each item, whether or not it parses. The first may hold no item, or none."""
        items: list[list[Word]] = [[]]
        for word in scan(self.text[:MAX_CHARACTERS]):
            if word.opens_an_item:
                items.append([])
            if word.role is not Role.COMMENT:
                items[-1].append(word)
        return items

    def read(self, text: str) -> list[Found]:
        """What a text would hold in this document's stead."""
        return read(text, self.name, self.path, self._unsaved)

    def span(self, start: int, end: int) -> Span:
        return Span(self.name, self.text, start, end)

    def item_at(self, offset: int) -> list[Word]:
        """The words of the last item to start at this offset or before it."""
        return self.items[bisect_right(self.items, offset, lo=1, key=lambda w: w[0].start) - 1]

    def word_at(self, offset: int) -> Word | None:
        """The name, keyword or value that the cursor is on, or at the end of."""
        words = (word for word in self.item_at(offset) if word.role is not Role.PUNCTUATION)
        return next((word for word in words if word.start <= offset <= word.end), None)

    def imported_by(self, word: Word) -> Path | None:
        """The file that this word imports, if it is the path of one that exists."""
        with suppress(InputError, OSError):
            if self.path and word.role is Role.PATH:
                path = self.path.parent / parse_string(word.text)
                return path if path.is_file() else None
        return None
