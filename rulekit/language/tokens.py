"""Tokens of a parse tree as names and values, with a diagnostic for each that is neither."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from lark import Token, Tree

from rulekit.errors import InputError
from rulekit.language.conditions import Atom, Term, Variable
from rulekit.language.diagnostics import Diagnostic, Span, error
from rulekit.language.facts import ANY, Value, excerpt, is_name, parse_number, parse_string


class TokenReader:
    """What the builders share. Problems are appended to a list, so that building goes on."""

    def __init__(self, piece: Span, problems: list[Diagnostic]) -> None:
        self._piece, self._problems = piece, problems

    def build(self, tree: Tree[Token]) -> Any:
        """What the method named after the production makes of its parts, built first."""
        parts = [self.build(part) if isinstance(part, Tree) else part for part in tree.children]
        return getattr(self, tree.data)(*parts)

    def _atom(self, name: str, first: Token, rest: Iterable[Token | None]) -> Atom:
        tokens = [token for token in rest if token is not None]
        args = tokens[:-1]  # the last is the closing bracket
        return Atom(
            name,
            tuple(map(self._term, args)),
            self._span(first).to(self._span(tokens[-1] if tokens else first)),
            tuple(map(self._span, args)),
        )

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

    def _number(self, token: Token) -> int | Decimal:
        number = self._constant(token)
        return 0 if isinstance(number, str) else number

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

    def _refuse(self, at: Token | Span, message: str, hint: str) -> None:
        span = at if isinstance(at, Span) else self._span(at)
        self._problems.append(error("syntax", span, message, hint))
