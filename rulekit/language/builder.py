"""A parse tree as typed items."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from lark import Token

from rulekit.language.conditions import (
    Aggregate,
    Expression,
    Known,
    Operation,
    aggregates_in,
)
from rulekit.language.declarations import DeclarationBuilder
from rulekit.language.diagnostics import NOWHERE, Span
from rulekit.language.expectations import TestBuilder
from rulekit.language.facts import excerpt
from rulekit.language.program import Item
from rulekit.language.rules import (
    Atom,
    Chance,
    Comparison,
    Condition,
    Derivation,
    Does,
    Effect,
    Goal,
    Literal,
    Moves,
    Not,
    Policy,
    Rule,
    Shift,
    Unless,
    in_written_order,
    kind_of,
)
from rulekit.language.tests import Outcome, Test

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
    span: Span = field(compare=False)


@dataclass(frozen=True, slots=True)
class _Line:
    keyword: str
    parts: tuple[Any, ...]


class _Share(NamedTuple):
    value: float
    span: Span


class _Placed(NamedTuple):
    value: Expression
    span: Span


class Builder(DeclarationBuilder, TestBuilder):
    """One method per production of the grammar."""

    def start(self, *items: Item | Test | Import) -> list[Item | Test | Import]:
        return list(items)

    def rule(self, name: Token, description: Token | None, action: Atom, *lines: _Line) -> Rule:
        results = _parts(lines, "then")
        outcomes = [part for part in results if isinstance(part, Outcome)]
        errors = [outcome.error for outcome in outcomes if outcome.error]
        if len({outcome.ok for outcome in outcomes}) > 1:
            message = "a rule cannot both fail and succeed"
            self._refuse(outcomes[-1].span, message, "keep one of the two")
        elif len(set(map(kind_of, errors))) > 1:
            message = "a rule names one kind of failure"
            self._refuse(outcomes[-1].span, message, "write one rule for each kind")
        chances = _parts(lines, "chance")
        for _, word in chances[1:]:
            hint = "it is the chance that all of `then` comes true; write a rule for each part"
            self._refuse(word, "a rule has one chance", hint)
        return Rule(
            str(name),
            action,
            _conditions(lines),
            tuple(part for part in results if isinstance(part, Effect)),
            outcomes[0].ok if outcomes else None,
            _parts(lines, "requires"),
            self._string(description),
            self._span(name),
            errors[0] if errors else None,
            chances[0][0] if chances else None,
            tuple(part for part in results if isinstance(part, Shift)),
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

    def then(self, *results: Effect | Shift | Outcome) -> _Line:
        return _Line("then", results)

    def chance(
        self, word: Token, relation: Token | None, least: _Share, about: _Share | None
    ) -> _Line:
        if relation in ("<", "<=", "!="):
            hint = "write `>=`; to call something rare, give the chance of its opposite"
            self._refuse(relation, "a rule states the least that its chance is", hint)
        elif about and 0 < about.value < least.value <= 1:
            message = f"the estimate {excerpt(about.span.text)} is below the bound"
            self._refuse(about.span, message, "lower the bound, or remove `about`")
        return _Line("chance", ((Chance(least.value, about.value if about else None), word),))

    def share(self, number: Token, percent: Token | None) -> _Share:
        span = self._span(number).to(self._span(percent or number))
        value = float(self._number(number))
        if percent and 0 < value <= 100:
            value = float(Decimal(str(value)) / 100)
        if value <= 0:
            hint = "for what never happens, write a rule that predicts the opposite"
            self._refuse(span, "a chance is above 0", hint)
        elif value > 1:
            hint = f"did you mean `{number}%`?" if value <= 100 else "write it as 0.8, or as 80%"
            self._refuse(span, "a chance is at most 1", hint)
        return _Share(value, span)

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

    def outcome(self, word: Token, kind: Token | None = None) -> Outcome:
        if kind and not kind_of(self._string(kind)):
            self._refuse(
                kind, "a kind of failure needs a letter or a digit", "name it, or remove it"
            )
        return Outcome(word == "succeeds", self._string(kind) or None, self._span(word))

    def add(self, atom: Atom) -> Effect:
        return Effect(Does.ADD, atom)

    def remove(self, atom: Atom) -> Effect:
        return Effect(Does.REMOVE, atom)

    def reveal(self, atom: Atom) -> Effect:
        return Effect(Does.REVEAL, atom)

    def shift(self, atom: Atom, word: Token, amount: _Placed | None, within: Token | None) -> Shift:
        tolerance = self._number(within) if within else 0
        if within and tolerance < 0:
            self._refuse(within, "a tolerance is not below 0", "it holds on both sides; remove `-`")
        value, span = amount or (None, NOWHERE)
        return Shift(atom, Moves(word), value, tolerance, span)

    def atom(self, name: Token, *rest: Token | None) -> Atom:
        return self._atom(self._name(name), name, rest)


def _operation(operator: str, span: Span, *operands: _Placed) -> _Placed:
    values, spans = zip(*operands, strict=True)
    return _Placed(Operation(operator, values, span, spans), span)


def _parts(lines: tuple[_Line, ...], keyword: str) -> tuple[Any, ...]:
    return tuple(part for line in lines if line.keyword == keyword for part in line.parts)


def _conditions(lines: tuple[_Line, ...]) -> tuple[Condition, ...]:
    return in_written_order(_parts(lines, "if"))
