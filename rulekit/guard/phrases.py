"""Conditions in words, with one action's values filled in."""

import copy
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Self

from rulekit.language.conditions import (
    Aggregate,
    Atom,
    Comparison,
    Expression,
    Known,
    Literal,
    Not,
    Operation,
    Variable,
    format_expression,
    variables_in,
)
from rulekit.language.facts import ANY, Fact, Pattern, Value, format_value
from rulekit.language.history import TODAY
from rulekit.language.states import State
from rulekit.loop.acting.wording import listed

_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_CALL = re.compile(r"call_[0-9a-f]{10}(?:\.(.+))?", re.DOTALL)
_RESULT = re.compile(r"result_[0-9a-f]{10}(?:\.(.+))?", re.DOTALL)
_ARGUMENT = "argument `"
_SHOWN = 8  # values of one listing

# By the name and the number of arguments: what it says when true, and when false.
_HISTORY = {
    ("failed_before", 0): ("this identical call has already failed", "the arguments are different"),
    ("succeeded_before", 0): (
        "this identical call has already succeeded",
        "this identical call has not succeeded before",
    ),
    ("called", 1): ("{0} has been called", "{0} has not been called"),
    ("succeeded", 1): ("{0} has succeeded", "{0} has not succeeded"),
    ("succeeded", 2): ("{0} has succeeded for {1}", "{0} has not succeeded for {1}"),
    ("succeeded_since", 1): (
        "{0} has succeeded since this call failed",
        "{0} has not succeeded since this call failed",
    ),
    (TODAY, 1): ("today is {0}", "today is not {0}"),
}


def opposite(literal: Literal) -> Literal:
    match literal:
        case Atom():
            return Not(literal)
        case Not(atom):
            return atom
        case Known(atom, negated):
            return Known(atom, not negated)
        case Comparison(operator):
            return replace(literal, operator=_OPPOSITES[operator])


class Phrases:
    """For a world of plain facts, whose agent speaks in facts."""

    def __init__(self, values: dict[Variable, Value], state: State) -> None:
        self.values, self._state = values, state
        self._names: dict[Variable, str] = {}

    def say(self, literal: Literal) -> str:
        match literal:
            case Atom():
                return self._fact(literal, True)
            case Not(atom):
                return self._fact(atom, False)
            case Known(atom, negated):
                return f"{self._question(atom)} is {'not known' if negated else 'known'}"
            case Comparison(operator, sides):
                return f" {operator} ".join(format_expression(self._named(s)) for s in sides)

    def wish(self, literal: Literal) -> str:
        """The same as something to bring about."""
        return self.say(literal)

    def goes_without_saying(self, atom: Atom, is_compared: bool) -> bool:
        """`is_compared` is whether a comparison will show the value of its last argument."""
        return False

    def instead(self, literal: Literal) -> str:
        """What is so in place of a fact that is missing, in brackets."""
        return ""

    def introduce(self, atom: Atom, fresh: Sequence[Variable]) -> None:
        """Note the fact from which these variables have their values."""

    def without(self, variables: Iterable[Variable]) -> Self:
        """A copy in which these variables stand for anything."""
        other, dropped = copy.copy(self), set(variables)
        other.values = {v: value for v, value in self.values.items() if v not in dropped}
        other._names = dict(self._names) | dict.fromkeys(dropped, "_")
        return other

    def value_of(self, term: Expression) -> Value | None:
        if isinstance(term, Variable):
            return self.values.get(term)
        return term if isinstance(term, Value) else None

    def matches(self, atom: Atom) -> list[Fact]:
        args = (ANY if (value := self.value_of(term)) is None else value for term in atom.args)
        return list(filter(Pattern(atom.name, tuple(args)).overlaps, self._state.true))

    def _fact(self, atom: Atom, truth: bool) -> str:
        return f"{'' if truth else 'not '}{self._filled(atom)}"

    def _question(self, atom: Atom) -> str:
        return str(self._filled(atom))

    def _thing(self, term: Expression) -> str:
        if (value := self.value_of(term)) is not None:
            return format_value(value)
        return self._names.get(term, term.name) if isinstance(term, Variable) else "_"

    def _is_anything(self, term: Expression) -> bool:
        return term is ANY or (isinstance(term, Variable) and self._names.get(term) == "_")

    def _filled(self, node: Any) -> Any:
        """The same node with a variable for each term, whose name is the words for it."""
        if isinstance(node, Not | Known):
            return replace(node, atom=self._filled(node.atom))
        if isinstance(node, Atom | Comparison | Operation):
            return replace(node, args=tuple(map(self._filled, node.args)))
        if isinstance(node, Aggregate):
            literals = tuple(map(self._filled, node.literals))
            return replace(node, literals=literals, term=self._filled(node.term))
        return Variable(self._thing(node))

    def _named(self, node: Expression) -> Expression:
        """Like `_filled`, and each variable says where its value is from."""
        if isinstance(node, Operation):
            return replace(node, args=tuple(map(self._named, node.args)))
        if isinstance(node, Variable) and node in self.values:
            return Variable(f"{self._names.get(node, node.name)} ({self._thing(node)})")
        filled: Expression = self._filled(node)
        return filled


class CallPhrases(Phrases):
    """For tool calls, whose agent knows of arguments and of the fields of results."""

    _is_wish = False

    def wish(self, literal: Literal) -> str:
        """In terms of the arguments, which are what the agent can change."""
        arguments = {v: name for v, name in self._names.items() if name.startswith(_ARGUMENT)}
        if isinstance(literal, Comparison):
            free = self.without(variables_in([literal]) & arguments.keys())
            free._names |= arguments
            free._is_wish = True
            return free.say(literal)
        if isinstance(literal, Atom) and (choices := self._choices(literal)):
            last = literal.args[-1]
            if isinstance(last, Variable) and last in arguments:
                verb = "is one of" if len(choices) > 1 else "is"
                return f"{arguments[last]} {verb} {listed(choices, _SHOWN)}"
        return self.say(literal)

    def goes_without_saying(self, atom: Atom, is_compared: bool) -> bool:
        if not (self._is_field(atom) or atom.signature == (TODAY, 1)):
            return False
        return is_compared or self._thing(atom.args[-1]).startswith(_ARGUMENT)

    def instead(self, literal: Literal) -> str:
        atom = literal.atom if isinstance(literal, Not) else literal
        if not (isinstance(atom, Atom) and (choices := self._choices(atom))) or self.matches(atom):
            return ""
        return f" (it {'has' if len(choices) > 1 else 'is'} {listed(choices, _SHOWN)})"

    def introduce(self, atom: Atom, fresh: Sequence[Variable]) -> None:
        for variable in (v for v in fresh if v == atom.args[-1]):
            if atom.signature == (TODAY, 1):
                self._names[variable] = TODAY
            elif self._is_field(atom):
                self._names[variable] = self._field(atom)

    def _fact(self, atom: Atom, truth: bool) -> str:
        if atom.signature in _HISTORY:
            things = ["any tool" if t is ANY else self._thing(t) for t in atom.args[:1]]
            things += ("anything" if t is ANY else self._thing(t) for t in atom.args[1:])
            said = _HISTORY[atom.signature][not truth].format(*things)
            return said.replace("any tool has not", "no tool has")
        if not self._is_field(atom):
            return super()._fact(atom, truth)
        field, value = self._field(atom), atom.args[-1]
        if self._is_anything(value):
            return f"{field} {'has a value' if truth else 'has no value'}"
        is_list = len(self._choices(atom)) > 1
        verbs = ("does not include", "includes") if is_list else ("is not", "is")
        return f"{field} {verbs[truth]} {self._thing(value)}"

    def _question(self, atom: Atom) -> str:
        if self._is_field(atom) and self.value_of(atom.args[-1]) is None:
            return self._field(atom)
        return f"whether {self.say(atom)}"

    def _thing(self, term: Expression) -> str:
        value = self.value_of(term)
        if isinstance(value, str) and (call := _CALL.fullmatch(value)):
            return f"argument `{call[1]}`" if call[1] else "this call"
        if isinstance(value, str) and (result := _RESULT.fullmatch(value)):
            return f"`{result[1]}` in an earlier result" if result[1] else "an earlier result"
        return super()._thing(term)

    def _named(self, node: Expression) -> Expression:
        match node:
            case Aggregate("count", (Atom() as atom,)) if self._is_field(atom):
                if self.value_of(atom.args[-1]) is None:
                    found = () if self._is_wish else self.matches(atom)
                    number = f" ({len(found)})" if found else ""
                    return Variable(f"the number of values in {self._field(atom)}{number}")
        return super()._named(node)

    def _choices(self, atom: Atom) -> list[str]:
        """The values that the atom's field is known to have."""
        facts = self.matches(replace(atom, args=(*atom.args[:-1], ANY)))
        return [self._thing(fact.args[-1]) for fact in facts if self._is_field(atom)]

    def _is_field(self, atom: Atom) -> bool:
        return len(atom.args) in (2, 3) and atom.signature not in _HISTORY

    def _field(self, atom: Atom) -> str:
        owner, *keys, _ = atom.args
        texts = (v if isinstance(v := self.value_of(k), str) else self._thing(k) for k in keys)
        path = ".".join([atom.name, *texts])
        if isinstance(value := self.value_of(owner), str) and (call := _CALL.fullmatch(value)):
            return f"argument `{call[1]}.{path}`" if call[1] else f"argument `{path}`"
        return f"`{path}` of {'anything' if self._is_anything(owner) else self._thing(owner)}"
