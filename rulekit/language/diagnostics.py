"""Problems in rule text, as data: a stable code, a place, a message and a hint."""

import heapq
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

from rulekit.errors import InputError

MAX_PROBLEMS = 500  # errors reported at once, and as many warnings

_CONTEXT = 60  # characters shown on each side of the underlined text
_LONGEST_MESSAGE = 600


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a file, by character offsets."""

    file: str = ""
    source: str = field(default="", repr=False, compare=False)
    start: int = 0
    end: int = 0

    @property
    def line(self) -> int:
        return bisect_right(_line_starts(self.source), self.start)

    @property
    def column(self) -> int:
        return self.start - _line_starts(self.source)[self.line - 1] + 1

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def to(self, last: "Span") -> "Span":
        return Span(self.file, self.source, self.start, last.end)

    def within(self, start: int, end: int) -> "Span":
        """A part of this span, by offsets from its start."""
        return Span(self.file, self.source, self.start + start, self.start + end)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


NOWHERE = Span()
"""The span of something that was built rather than parsed."""


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One problem. An error makes the file invalid; a warning does not."""

    severity: Literal["error", "warning"]
    code: str
    span: Span
    message: str
    hint: str

    def to_json(self) -> dict[str, Any]:
        return {
            "file": self.span.file,
            "line": self.span.line,
            "column": self.span.column,
            "text": self.span.text,
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "hint": self.hint,
        }

    def __str__(self) -> str:
        span = self.span
        before = span.source[span.start - min(span.column - 1, _CONTEXT) : span.start]
        rest = span.source[span.start : span.start + 3 * _CONTEXT].partition("\n")[0]
        marked = rest[: min(span.end - span.start, 2 * _CONTEXT)]
        shown = _printable(before + rest[: len(marked) + _CONTEXT]).rstrip()
        underline = " " * width_of(before) + "^" * max(1, width_of(marked))
        gutter = " " * len(str(span.line))
        return (
            f"{span}: {self.severity}: {self.message} [{self.code}]\n"
            f"  {span.line} | {shown}\n"
            f"  {gutter} | {underline}\n"
            f"  {gutter} = hint: {self.hint}"
        )


class RuleError(InputError):
    """Rule text is invalid. `diagnostics` holds every error found."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__("\n".join(map(str, diagnostics)))
        self.diagnostics = tuple(diagnostics)


def error(code: str, span: Span, message: str, hint: str) -> Diagnostic:
    return Diagnostic("error", code, span, _brief(message), _brief(hint))


def warning(code: str, span: Span, message: str, hint: str) -> Diagnostic:
    return Diagnostic("warning", code, span, _brief(message), _brief(hint))


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known name that this one is most likely a misspelling of."""
    word = name[:50].casefold()
    letters = set(word)
    # Scoring is slow, so only the names with the most letters in common are scored.
    shortlist = heapq.nsmallest(
        20,
        (other for other in islice(known, 5_000) if other != name),
        key=lambda other: len(letters.symmetric_difference(other[:50].casefold())),
    )
    scores = {other: _similarity(word, other[:50].casefold()) for other in shortlist}
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best is not None and scores[best] >= cutoff else None


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    match = nearest(name, known)
    return f"did you mean `{match}`?" if match else otherwise


def _similarity(word: str, other: str) -> float:
    ratio = SequenceMatcher(None, word, other).ratio()
    # Two swapped letters are one slip, however much of a short name they are.
    swaps = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1))
    return max(ratio, 0.9) if other in swaps else ratio


@lru_cache(maxsize=8)
def _line_starts(source: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", source))]


def _brief(text: str) -> str:
    """Messages quote names, and a name may be of any length."""
    half = _LONGEST_MESSAGE // 2
    return _printable(text if len(text) <= 2 * half else f"{text[:half]}...{text[-half:]}")


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def width_of(text: str) -> int:
    """Columns that the text takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in _printable(text)
        if unicodedata.category(c) not in ("Mn", "Me")
    )
