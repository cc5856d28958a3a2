"""Rule text to typed items. Only this, `tables`, the builders and `syntax_errors` use Lark."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from lark import Token, Tree, UnexpectedInput

from rulekit.language import syntax_errors, tables
from rulekit.language.builder import Builder, Import
from rulekit.language.diagnostics import MAX_PROBLEMS, Diagnostic, Span, error
from rulekit.language.facts import MAX_ARGUMENTS
from rulekit.language.limits import MAX_EFFECTS, MAX_NESTING
from rulekit.language.program import Item
from rulekit.language.rules import MAX_CONDITIONS
from rulekit.language.tests import Test

# Where an item may begin: after a closing brace, or at a keyword that opens a line.
_BOUNDARY = re.compile(
    r'"(?:[^"\\\n]|\\.)*+"?|#[^\n]*+|(?P<brace>\}+)'
    r"|^(?P<keyword>[ \t]*+(?:rule|policy|derive|goal|test|type|fluent|action|import)"
    r'[ \t]++(?=[\w"]))',
    re.MULTILINE,
)
_MAX_COMMAS = (1 + MAX_CONDITIONS + MAX_EFFECTS) * MAX_ARGUMENTS


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Text that does not parse, and so may define any name in it."""

    span: Span


Parsed = Item | Test | Import | Unreadable


class Lexeme(NamedTuple):
    """A token. `kind` is its terminal in the grammar, less any leading `_`."""

    kind: str
    start: int
    end: int


def parse(text: str, file: str) -> tuple[list[Parsed], list[Diagnostic]]:
    """Every item that can be read, and a diagnostic for each one that cannot."""
    whole = Span(file, text, 0, len(text))
    items: list[Parsed] = []
    problems: list[Diagnostic] = []
    doubtful = False
    for piece in _pieces(whole):
        if len(problems) > MAX_PROBLEMS:
            items.append(Unreadable(piece.to(whole)))
            break
        if oversized := _oversized(piece):
            items.append(Unreadable(piece))
            problems.append(oversized)
            continue
        try:
            items += _parse(piece, problems)
        except UnexpectedInput as failure:
            items.append(Unreadable(piece))
            problems.append(syntax_errors.explain(failure, piece))
            doubtful |= syntax_errors.ends_early(failure) and piece.end < whole.end
    if doubtful:  # the keyword that seemed to open an item may be a fact of that name
        with suppress(UnexpectedInput):
            others: list[Diagnostic] = []
            return [*_parse(whole, others)], others
    return items, problems


def lexemes(text: str) -> list[Lexeme]:
    """The tokens of text that parses. Only the parser can tell a keyword from a name."""
    tokens = tables.parser().parse_interactive(text).iter_parse()
    return [Lexeme(t.type.lstrip("_"), t.start_pos or 0, t.end_pos or 0) for t in tokens]


def _pieces(whole: Span) -> Iterator[Span]:
    """The text cut between items, so that an error in one does not hide the next."""
    cuts = (
        found.end() if found["brace"] else found.start()
        for found in _BOUNDARY.finditer(whole.source)
        if found.lastgroup
    )
    for start, end in pairwise(chain([0], cuts, [whole.end])):
        if whole.source[start:end].strip():
            yield whole.within(start, end)


def _oversized(piece: Span) -> Diagnostic | None:
    """Refuse a block that is far beyond the limits without the cost of parsing it."""
    text = piece.text
    if text.count(",") <= _MAX_COMMAS:
        return None
    bare = _BOUNDARY.sub(lambda found: " " * len(found[0]), text)
    brace = bare.find("{")
    if brace < 0 or bare.count(",", brace) <= _MAX_COMMAS:
        return None
    limits = f"{MAX_CONDITIONS} conditions, {MAX_EFFECTS} effects or {MAX_ARGUMENTS} arguments"
    message = f"more than the limit of {limits}"
    return error("limit", piece.within(brace, brace + 1), message, "split this block")


def _parse(piece: Span, problems: list[Diagnostic]) -> Sequence[Parsed]:
    tree = tables.parser().parse(piece.text)
    if token := _too_deep(tree):
        span = piece.within(token.start_pos or 0, token.end_pos or 0)
        message = f"more than the limit of {MAX_NESTING} levels of arithmetic"
        problems.append(error("limit", span, message, "give some of its parts a variable"))
        return [Unreadable(piece)]
    items: list[Parsed] = Builder(piece, problems).build(tree)
    return items


def _too_deep(tree: Tree[Token]) -> Token | None:
    """A token beyond the limit. Everything that follows walks expressions by recursion."""
    level: list[Tree[Token] | Token] = [tree]
    for _ in range(MAX_NESTING + 5):  # file, item, line, comparison and operand are free
        level = [child for node in level if isinstance(node, Tree) for child in node.children]
        if not level:
            return None
    deep = (node for node in level if isinstance(node, Tree))
    return next(
        (child for node in deep for child in node.children if isinstance(child, Token)), None
    )
