"""Where things are defined, and the outline of a document."""

from dataclasses import dataclass

from rulekit.editor.documents import Document
from rulekit.editor.names import definitions, labelled
from rulekit.editor.scanning import Role, Word
from rulekit.language.diagnostics import Span
from rulekit.language.rules import Derivation

_NAMES = (Role.LABEL, Role.FACT, Role.ACTION, Role.TYPE, Role.PATH)


@dataclass(frozen=True, slots=True)
class Heading:
    """An item of a document: its keyword, its name and the whole of it."""

    keyword: str
    name: Span
    whole: Span


def outline(document: Document) -> list[Heading]:
    """Each item that has a name so far, be it finished or not."""
    named = (item for item in document.items[1:] if item[1:] and item[1].role in _NAMES)
    return [
        Heading(
            item[0].text,
            document.span(item[1].start, item[1].end),
            document.span(item[0].start, item[-1].end),
        )
        for item in named
    ]


def defined_at(document: Document, word: Word) -> list[Span]:
    """A name's declaration and blocks, a variable's first use, or an imported file."""
    if path := document.imported_by(word):
        return [Span(str(path))]
    if word.role is Role.LABEL:
        return [block.span for block in labelled(document.program, word)]
    if word.role is Role.VARIABLE:
        first = next(each for each in document.item_at(word.start) if each.text == word.text)
        return [document.span(first.start, first.end)]
    return [
        each.head.name_span if isinstance(each, Derivation) else each.span
        for each in definitions(document.program, word.text, word.role)
    ]
