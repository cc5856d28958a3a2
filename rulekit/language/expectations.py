"""The `test` blocks of a parse tree as tests."""

from itertools import chain
from typing import Any

from lark import Token

from rulekit.language.conditions import Atom, Known
from rulekit.language.tests import (
    Applies,
    Expectation,
    Nothing,
    Permission,
    Premise,
    Test,
    Unchanged,
)
from rulekit.language.tokens import TokenReader


class TestBuilder(TokenReader):
    """One method per production that only tests use."""

    def test(self, name: Token, description: Token | None, *lines: Any) -> Test:
        when = next(place for place, line in enumerate(lines) if isinstance(line, Atom))
        return Test(
            str(name),
            tuple(chain.from_iterable(lines[:when])),
            lines[when],
            tuple(chain.from_iterable(lines[when + 1 :])),
            self._string(description),
            self._span(name),
        )

    def premises(self, *premises: Premise) -> tuple[Premise, ...]:
        return premises

    def scope(self, word: Token, wildcard: Token, *rest: Token | None) -> Known:
        return Known(self._atom(str(wildcard), wildcard, rest), negated=word == "unknown")

    def expect(self, *expected: Expectation) -> tuple[Expectation, ...]:
        return expected

    def nothing(self, word: Token) -> Nothing:
        return Nothing(self._span(word))

    def unchanged(self, atom: Atom) -> Unchanged:
        return Unchanged(atom)

    def permission(self, word: Token, policy: Token | None) -> Permission:
        name = str(policy) if policy else None
        return Permission(word == "allowed", name, self._span(policy or word))

    def applies(self, rule: Token) -> Applies:
        return Applies(str(rule), span=self._span(rule))

    def does_not_apply(self, rule: Token) -> Applies:
        return Applies(str(rule), negated=True, span=self._span(rule))
