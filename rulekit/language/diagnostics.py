"""Problems in rule text, as data: a stable code, a place, a message and a hint."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rulekit.errors import InputError

_CONTEXT = 60  # characters shown on each side of the underlined text


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of a file, by character offsets."""

    file: str = ""
    source: str = field(default="", repr=False, compare=False)
    start: int = 0
    end: int = 0

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def to(self, last: "Span") -> "Span":
        return Span(self.file, self.source, self.start, last.end)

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
        line = span.source[span.start - span.column + 1 :].partition("\n")[0]
        start = span.column - 1
        end = start + min(len(span.text), 2 * _CONTEXT)
        left = max(0, start - _CONTEXT)
        gutter = " " * len(str(span.line))
        shown = "".join(c if c.isprintable() else " " for c in line[left : end + _CONTEXT])
        underline = " " * _width(line[left:start]) + "^" * max(1, _width(line[start:end]))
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
    return Diagnostic("error", code, span, message, hint)


def warning(code: str, span: Span, message: str, hint: str) -> Diagnostic:
    return Diagnostic("warning", code, span, message, hint)


def nearest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known name that this one is most likely a misspelling of."""
    folded = {other.casefold(): other for other in known if other != name}
    matches = difflib.get_close_matches(name.casefold()[:100], folded, 1, cutoff)
    return folded[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str], otherwise: str) -> str:
    match = nearest(name, known)
    return f"did you mean `{match}`?" if match else otherwise


def _width(text: str) -> int:
    """Columns that the text takes in a terminal."""
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
