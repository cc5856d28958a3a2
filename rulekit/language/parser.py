"""Rule text to typed items. This module and `syntax_errors` are the only users of Lark."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain, pairwise
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from rulekit.errors import InputError
from rulekit.language import syntax_errors
from rulekit.language.diagnostics import MAX_PROBLEMS, Diagnostic, Span, error
from rulekit.language.facts import (
    ANY,
    MAX_ARGUMENTS,
    Value,
    excerpt,
    is_name,
    parse_number,
    parse_string,
)
from rulekit.language.limits import MAX_EFFECTS
from rulekit.language.program import Item
from rulekit.language.rules import (
    MAX_CONDITIONS,
    Atom,
    Comparison,
    Condition,
    Derivation,
    Does,
    Effect,
    Goal,
    Literal,
    Not,
    Rule,
    Term,
    Unless,
    Variable,
    in_written_order,
)
from rulekit.language.vocabulary import Declaration, Parameter, Type

# Where an item may begin: after a closing brace, or at a keyword that opens a line.
_BOUNDARY = re.compile(
    r'"(?:[^"\\\n]|\\.)*+"?|#[^\n]*+|(?P<brace>\}+)'
    r'|^(?P<keyword>[ \t]*+(?:rule|derive|goal|type|fluent|action|import)[ \t]++(?=[\w"]))',
    re.MULTILINE,
)
_MAX_COMMAS = (1 + MAX_CONDITIONS + MAX_EFFECTS) * MAX_ARGUMENTS


@dataclass(frozen=True, slots=True)
class Import:
    path: str
    span: Span


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Text that does not parse, and so may define any name in it."""

    span: Span


def parse(text: str, file: str) -> tuple[list[Item | Import | Unreadable], list[Diagnostic]]:
    """Every item that can be read, and a diagnostic for each one that cannot."""
    whole = Span(file, text, 0, len(text))
    items: list[Item | Import | Unreadable] = []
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


def _parse(piece: Span, problems: list[Diagnostic]) -> list[Item | Import]:
    return _Builder(piece, problems).transform(_lark().parse(piece.text))


@cache
def _lark() -> Lark:
    grammar = files("rulekit.grammar").joinpath("rules.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr")


@dataclass(frozen=True, slots=True)
class _Line:
    keyword: str
    parts: tuple[Any, ...]


@v_args(inline=True)
class _Builder(Transformer[Token, list[Item | Import]]):
    """One method per production of the grammar."""

    def __init__(self, piece: Span, problems: list[Diagnostic]) -> None:
        super().__init__(visit_tokens=False)
        self._piece, self._problems = piece, problems

    def start(self, *items: Item | Import) -> list[Item | Import]:
        return list(items)

    def rule(self, name: Token, description: Token | None, action: Atom, *lines: _Line) -> Rule:
        results = _parts(lines, "then")
        outcomes = [part for part in results if isinstance(part, Token)]
        if len(set(outcomes)) > 1:
            self._refuse(outcomes[-1], "a rule cannot both fail and succeed", "keep one of the two")
        return Rule(
            str(name),
            action,
            _conditions(lines),
            tuple(part for part in results if isinstance(part, Effect)),
            outcomes[0] == "succeeds" if outcomes else None,
            _parts(lines, "requires"),
            self._string(description),
            self._span(name),
        )

    def derivation(self, head: Atom, description: Token | None, *lines: _Line) -> Derivation:
        return Derivation(head, _conditions(lines), self._string(description))

    def goal(self, name: Token, description: Token | None, *lines: _Line) -> Goal:
        return Goal(str(name), _conditions(lines), self._string(description), self._span(name))

    def include(self, path: Token) -> Import:
        return Import(self._string(path), self._span(path))

    def label(self, name: Token) -> Token:
        self._word(name)
        return name

    def given(self, *literals: Literal) -> _Line:
        return _Line("if", literals)

    def unless(self, *literals: Literal) -> _Line:
        return _Line("if", (Unless(literals),))

    def requires(self, *literals: Literal) -> _Line:
        return _Line("requires", literals)

    def then(self, *results: Effect | Token) -> _Line:
        return _Line("then", results)

    def negative(self, atom: Atom) -> Not:
        return Not(atom)

    def comparison(self, left: Token, operator: Token, right: Token) -> Comparison:
        spans = self._span(left), self._span(right)
        relation = "=" if operator == "==" else str(operator)
        return Comparison(
            relation, (self._term(left), self._term(right)), spans[0].to(spans[1]), spans
        )

    def add(self, atom: Atom) -> Effect:
        return Effect(Does.ADD, atom)

    def remove(self, atom: Atom) -> Effect:
        return Effect(Does.REMOVE, atom)

    def reveal(self, atom: Atom) -> Effect:
        return Effect(Does.REVEAL, atom)

    def atom(self, name: Token, *rest: Token | None) -> Atom:
        tokens = [token for token in rest if token is not None]
        args = tokens[:-1]  # the last is the closing bracket
        return Atom(
            self._name(name),
            tuple(map(self._term, args)),
            self._span(name).to(self._span(tokens[-1] if tokens else name)),
            tuple(map(self._span, args)),
        )

    def type(
        self,
        name: Token,
        parent: Token | None,
        members: tuple[Value, ...] | None,
        description: Token | None,
    ) -> Type:
        return Type(
            self._name(name),
            self._name(parent) if parent else None,
            members or (),
            self._string(description),
            self._span(name),
            self._span(parent or name),
        )

    def members(self, *tokens: Token) -> tuple[Value, ...]:
        return tuple(self._name(t) if t.type == "NAME" else self._constant(t) for t in tokens)

    def declaration(
        self,
        keyword: Token,
        name: Token,
        parameters: tuple[Parameter, ...] | None,
        trait: Token | None,
        description: Token | None,
    ) -> Declaration:
        return Declaration(
            str(keyword),
            self._name(name),
            parameters or (),
            self._string(description),
            self._span(name),
            self._name(trait) if trait else None,
            self._span(trait or name),
        )

    def parameters(self, *parts: Parameter | Token) -> tuple[Parameter, ...]:
        return tuple(part for part in parts if isinstance(part, Parameter))

    def parameter(self, one: Token | None, name: Token) -> Parameter:
        return Parameter(self._name(name), one is not None, self._span(name))

    def _term(self, token: Token) -> Term:
        if token.type == "WILDCARD":
            return ANY
        if token.type in ("NUMBER", "STRING"):
            return self._constant(token)
        word = self._word(token)
        return Variable(word) if word[0].isupper() else word

    def _constant(self, token: Token) -> Value:
        try:
            return parse_number(token) if token.type == "NUMBER" else parse_string(token)
        except InputError as problem:
            self._refuse(token, str(problem), "numbers and strings are written as in JSON")
            return str(token)

    def _string(self, token: Token | None) -> str:
        return "" if token is None else str(self._constant(token))

    def _word(self, token: Token) -> str:
        if not (token.isidentifier() and token[0].isalpha()):
            message = f"{excerpt(token)} is not a name"
            self._refuse(token, message, "use letters, digits and `_`, or double quotes for text")
        return str(token)

    def _name(self, token: Token) -> str:
        if self._word(token).isidentifier() and token[0].isalpha() and not is_name(token):
            message = f"{excerpt(token)} starts with a capital, which marks a variable"
            self._refuse(token, message, f"write {excerpt(token.lower())}")
        return str(token)

    def _span(self, token: Token) -> Span:
        return self._piece.within(token.start_pos or 0, token.end_pos or 0)

    def _refuse(self, token: Token, message: str, hint: str) -> None:
        self._problems.append(error("syntax", self._span(token), message, hint))


def _parts(lines: tuple[_Line, ...], keyword: str) -> tuple[Any, ...]:
    return tuple(part for line in lines if line.keyword == keyword for part in line.parts)


def _conditions(lines: tuple[_Line, ...]) -> tuple[Condition, ...]:
    return in_written_order(_parts(lines, "if"))
