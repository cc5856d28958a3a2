"""What a word means, in Markdown."""

from collections.abc import Iterable
from dataclasses import replace

from rulekit.editor.documents import Document
from rulekit.editor.glossary import MEANINGS
from rulekit.editor.names import Definition, definitions, labelled, type_of, uses
from rulekit.editor.scanning import Role, Word
from rulekit.exchange.export.markdown import sentences
from rulekit.exchange.export.phrases import code, prose
from rulekit.language.program import Program
from rulekit.language.words import count

_MOST_DEFINITIONS = 10


def explain(document: Document, word: Word) -> str:
    """It is empty if there is nothing to say."""
    if meaning := MEANINGS.get(word.role, {}).get(word.text):
        return meaning
    if word.role is Role.VARIABLE:
        kind = type_of(word.text, document.item_at(word.start), document.program.vocabulary)
        return f"{code(word.text)} is {f'of type {code(kind)}' if kind else 'a variable'}."
    if word.role is Role.LABEL:
        blocks = labelled(document.program, word)[:_MOST_DEFINITIONS]
        parts = (part for block in blocks for part in (prose(block.description), sentences(block)))
        return "\n\n".join(filter(None, parts))
    if defined := definitions(document.program, word.text, word.role):
        return _describe(defined)
    if word.role in (Role.FACT, Role.ACTION):
        return _undeclared(document.program, word)
    return ""


def _describe(defined: list[Definition]) -> str:
    """Each definition as it would be written, followed by its description."""
    parts = [part for each in defined[:_MOST_DEFINITIONS] for part in _shown(each)]
    if len(defined) > _MOST_DEFINITIONS:
        parts.append(f"And {len(defined) - _MOST_DEFINITIONS:,} more.")
    return "\n\n".join(parts)


def _shown(definition: Definition) -> Iterable[str]:
    text = f"```rules\n{replace(definition, description='')}\n```"
    return filter(None, (text, prose(definition.description)))


def _undeclared(program: Program, word: Word) -> str:
    mentions = sum(atom.name == word.text for atom in uses(program, word.role))
    kind = "An action" if word.role is Role.ACTION else "A fact"
    return f"{kind} that is not declared, with {count(mentions, 'use')}." if mentions else ""
