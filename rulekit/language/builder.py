"""A parse tree as typed items."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from lark import Token, Transformer, v_args

from rulekit.errors import InputError
from rulekit.language.conditions import (
    Aggregate,
    Expression,
    Known,
    Operation,
    aggregates_in,
)
from rulekit.language.diagnostics import Diagnostic, Span, error
from rulekit.language.facts import (
    ANY,
    Value,
    excerpt,
    is_name,
    parse_number,
    parse_string,
)
from rulekit.language.program import Item
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Derivation,
    Does,
    Effect,
    Goal,
    Literal,
    Not,
    Policy,
    Rule,
    Term,
    Unless,
    Variable,
    in_written_order,
    kind_of,
)
from rulekit.language.vocabulary import Declaration, Parameter, Type

_UNQUOTED_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CALLS = {
    "days": "it takes two dates: days(From, To)",
    "count": "it takes conditions: count(seat(Flight, _))",
    **{
        f: f"it takes a value and conditions: {f}(P for price(_, P))" for f in ("sum", "min", "max")
    },
}


@dataclass(frozen=True, slots=True)
class Import:
    path: str
    span: Span


@dataclass(frozen=True, slots=True)
class _Line:
    keyword: str
    parts: tuple[Any, ...]


class _Outcome(NamedTuple):
    word: Token
    error: str | None


class _Placed(NamedTuple):
    value: Expression
    span: Span


@v_args(inline=True)
class Builder(Transformer[Token, list[Item | Import]]):
    """One method per production of the grammar."""

    def __init__(self, piece: Span, problems: list[Diagnostic]) -> None:
        super().__init__(visit_tokens=False)
        self._piece, self._problems = piece, problems

    def start(self, *items: Item | Import) -> list[Item | Import]:
        return list(items)

    def rule(self, name: Token, description: Token | None, action: Atom, *lines: _Line) -> Rule:
        results = _parts(lines, "then")
        outcomes = [part for part in results if isinstance(part, _Outcome)]
        errors = [outcome.error for outcome in outcomes if outcome.error]
        if len({outcome.word for outcome in outcomes}) > 1:
            message = "a rule cannot both fail and succeed"
            self._refuse(outcomes[-1].word, message, "keep one of the two")
        elif len(set(map(kind_of, errors))) > 1:
            message = "a rule names one kind of failure"
            self._refuse(outcomes[-1].word, message, "write one rule for each kind")
        return Rule(
            str(name),
            action,
            _conditions(lines),
            tuple(part for part in results if isinstance(part, Effect)),
            outcomes[0].word == "succeeds" if outcomes else None,
            _parts(lines, "requires"),
            self._string(description),
            self._span(name),
            errors[0] if errors else None,
        )

    def policy(self, name: Token, description: Token | None, action: Atom, *lines: _Line) -> Policy:
        conditions, requires = _conditions(lines), _parts(lines, "requires")
        return Policy(
            str(name), action, conditions, requires, self._string(description), self._span(name)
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

    def then(self, *results: Effect | _Outcome) -> _Line:
        return _Line("then", results)

    def negative(self, atom: Atom) -> Not:
        return Not(atom)

    def knowledge(self, word: Token, atom: Atom) -> Known:
        return Known(atom, negated=word == "unknown")

    def comparison(self, left: _Placed, operator: Token, right: _Placed) -> Comparison:
        relation = "=" if operator == "==" else str(operator)
        spans = left.span, right.span
        return Comparison(relation, (left.value, right.value), left.span.to(right.span), spans)

    def binary(self, left: _Placed, operator: Token, right: _Placed) -> _Placed:
        span = left.span.to(right.span)
        if _UNQUOTED_DATE.fullmatch(span.text):
            self._refuse(span, f"`{span.text}` reads as a subtraction", f'write "{span.text}"')
        return _operation(str(operator), span, left, right)

    def minus(self, operator: Token, operand: _Placed) -> _Placed:
        return _operation("-", self._span(operator).to(operand.span), operand)

    def bracketed(self, opening: Token, inner: _Placed, closing: Token) -> _Placed:
        return _Placed(inner.value, self._span(opening).to(self._span(closing)))

    def operand(self, token: Token) -> _Placed:
        return _Placed(self._term(token), self._span(token))

    def call(self, name: Token, *rest: Token | None) -> _Placed:
        """What looks like a fact is, in a comparison, a function."""
        atom = self.atom(name, *rest)
        if atom.signature == ("days", 2):
            return _operation("days", atom.span, *map(_Placed, atom.args, atom.arg_spans))
        hint = _CALLS.get(atom.name, "give the fact a variable for its value, and compare that")
        self._refuse(atom.span, f"{excerpt(atom.span.text)} is not a value", hint)
        return _Placed(0, atom.span)

    def count(self, known: Token | None, word: Token, *rest: Any) -> _Placed:
        return self.fold(known, word, _Placed(1, self._span(word)), *rest)

    def fold(self, known: Token | None, word: Token, term: _Placed, *rest: Any) -> _Placed:
        *literals, closing = rest
        span = self._span(known or word).to(self._span(closing))
        inside = [term.value, *(leaf for leaf in literals if isinstance(leaf, Comparison))]
        for inner in (aggregate for node in inside for aggregate in aggregates_in(node)):
            self._refuse(inner.span, "aggregates do not nest", "derive a fact from the inner one")
        aggregate = Aggregate(str(word), (*literals,), term.value, bool(known), span, term.span)
        return _Placed(aggregate, span)

    def outcome(self, word: Token, kind: Token | None = None) -> _Outcome:
        if kind and not kind_of(self._string(kind)):
            self._refuse(
                kind, "a kind of failure needs a letter or a digit", "name it, or remove it"
            )
        return _Outcome(word, self._string(kind) or None)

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

    def _refuse(self, at: Token | Span, message: str, hint: str) -> None:
        span = at if isinstance(at, Span) else self._span(at)
        self._problems.append(error("syntax", span, message, hint))


def _operation(operator: str, span: Span, *operands: _Placed) -> _Placed:
    values, spans = zip(*operands, strict=True)
    return _Placed(Operation(operator, values, span, spans), span)


def _parts(lines: tuple[_Line, ...], keyword: str) -> tuple[Any, ...]:
    return tuple(part for line in lines if line.keyword == keyword for part in line.parts)


def _conditions(lines: tuple[_Line, ...]) -> tuple[Condition, ...]:
    return in_written_order(_parts(lines, "if"))
