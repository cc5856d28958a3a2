"""A document's diagnostics as an editor shows them, and the fixes that their hints spell out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rulekit.editor.documents import Document
from rulekit.editor.scanning import Role
from rulekit.language.diagnostics import Diagnostic, Span
from rulekit.language.facts import quote
from rulekit.language.rules import Derivation
from rulekit.language.sources import Found

_SUGGESTION = re.compile(r"did you mean `([^`]+)`\?")


@dataclass(frozen=True, slots=True)
class Problem:
    """A diagnostic within the document. At an import, `causes` are the problems in other files."""

    diagnostic: Diagnostic
    causes: tuple[Diagnostic, ...] = ()

    @property
    def fix(self) -> str | None:
        """What to write in place of the underlined text, if the hint says."""
        meant = _SUGGESTION.match(self.diagnostic.hint)
        if not meant or self.causes or "..." in meant[1]:  # dots stand for what was left out
            return None
        if self.diagnostic.code == "vacuous-test":  # it underlines the result, and means the action
            return None
        return quote(self._beside(meant[1])) if self.diagnostic.code == "import" else meant[1]

    def touches(self, start: int, end: int) -> bool:
        return start <= self.diagnostic.span.end and self.diagnostic.span.start <= end

    def _beside(self, name: str) -> str:
        folder, slash, _ = self.diagnostic.span.text.strip('"').rpartition("/")
        return folder + slash + name


def problems(document: Document) -> list[Problem]:
    """All that `rulekit check` would report. What lies in another file is put at its import."""
    diagnostics = document.diagnostics
    found = [Problem(each) for each in diagnostics if each.span.file == document.name]
    foreign = [each for each in diagnostics if each.span.file != document.name]
    for span in _imports(document) if foreign else ():
        files = {_file_of(each) for each in document.read(f"import {span.text}")}
        if causes := [each for each in foreign if each.span.file in files]:
            found.append(_at_import(span, causes))
            foreign = [each for each in foreign if each.span.file not in files]
    return found


def _imports(document: Document) -> Iterator[Span]:
    words = (word for item in document.items for word in item[1:2] if word.role is Role.PATH)
    return (document.span(word.start, word.end) for word in words)


def _file_of(found: Found) -> str:
    return (found.head if isinstance(found, Derivation) else found).span.file


def _at_import(span: Span, causes: list[Diagnostic]) -> Problem:
    worst = min(causes, key=lambda cause: cause.severity != "error")
    place = replace(worst.span, file=Path(worst.span.file).name)
    more = f" (and {len(causes) - 1:,} more)" if len(causes) > 1 else ""
    message = f"{place}: {worst.message}{more}"
    return Problem(replace(worst, span=span, message=message), tuple(causes))
