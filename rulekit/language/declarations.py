"""The declarations of a parse tree as types, fluents and actions."""

import math
from dataclasses import replace

from lark import Token

from rulekit.language.facts import Value, excerpt
from rulekit.language.tokens import TokenReader
from rulekit.language.vocabulary import COSTLY, IRREVERSIBLE, Declaration, Parameter, Type


class DeclarationBuilder(TokenReader):
    """One method per production of the vocabulary's grammar."""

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
        marks: tuple[Token, ...] | None,
        description: Token | None,
    ) -> Declaration:
        declared = Declaration(
            str(keyword),
            self._name(name),
            parameters or (),
            self._string(description),
            self._span(name),
            trait_span=self._span(name),
        )
        for mark in marks or ():
            declared = self._marked(declared, mark)
        return declared

    def marks(self, *tokens: Token) -> tuple[Token, ...]:
        return tokens

    def parameters(self, *parts: Parameter | Token) -> tuple[Parameter, ...]:
        return tuple(part for part in parts if isinstance(part, Parameter))

    def parameter(self, one: Token | None, name: Token) -> Parameter:
        return Parameter(self._name(name), one is not None, self._span(name))

    def _marked(self, declared: Declaration, mark: Token) -> Declaration:
        """A word that is no mark of an action is a trait, which the type checker judges."""
        is_action = declared.keyword == "action"
        if mark.type == "NUMBER":
            return self._priced(declared, mark)
        if is_action and mark == COSTLY:
            return replace(declared, cost=declared.cost or 1)
        if is_action and mark == IRREVERSIBLE:
            return replace(declared, is_irreversible=True)
        if declared.trait not in (None, mark) and not is_action:
            self._refuse(mark, "a fluent has one trait at most", "keep one of the two")
        return replace(declared, trait=self._name(mark), trait_span=self._span(mark))

    def _priced(self, declared: Declaration, price: Token) -> Declaration:
        cost = float(self._number(price))
        if declared.keyword != "action":
            self._refuse(price, "a fluent has no cost", "only an action takes `costs`")
        elif not 0 <= cost < math.inf:
            message = f"{excerpt(price)} is too {'low' if cost < 0 else 'high'} for a cost"
            self._refuse(price, message, "write a number from 0 to 1e308")
        elif declared.cost not in (0, 1, cost):
            self._refuse(price, "an action has one cost", "keep one of the two")
        else:
            return replace(declared, cost=cost)
        return declared
