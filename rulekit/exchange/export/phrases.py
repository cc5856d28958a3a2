"""Conditions in plain English, with the user's own names and values in Markdown's code spans."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from rulekit.exchange.export.blocks import Block, facts_in
from rulekit.language.conditions import terms_in
from rulekit.language.facts import ANY
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Comparison,
    Derivation,
    Expression,
    Known,
    Literal,
    Not,
    Operation,
    Policy,
    Rule,
    Term,
    Unless,
    Variable,
    bound_by,
    format_term,
    variables_in,
)
from rulekit.language.words import printable

CALL = Variable("Call")

_RELATIONS = {
    "=": "is",
    "!=": "is not",
    "<": "is less than",
    "<=": "is at most",
    ">": "is more than",
    ">=": "is at least",
}
_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_FOLDS = {"sum": "the sum of", "min": "the least of", "max": "the greatest of"}
_HISTORY = {  # each with the place for a `not`
    ("failed_before", 0): "this identical call has {}failed before",
    ("succeeded_before", 0): "this identical call has {}succeeded before",
    ("called", 1): "{1} has {0}been called",
    ("succeeded", 1): "{1} has {0}succeeded",
    ("succeeded", 2): "{1} has {0}succeeded for {2}",
    ("succeeded_since", 1): "{1} has {0}succeeded since this call failed",
}


def code(text: object) -> str:
    """A code span that nothing in the text can end."""
    inner = printable(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", inner)), default=0))
    return f"{fence}{inner}{fence}"


def prose(text: str) -> str:
    """A user's words on one line, with nothing in them that reads as markup."""
    return re.sub(r"[\\`*\[\]<&~|]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def listing(parts: Iterable[str], word: str = "and") -> str:
    *others, last = [*parts] or [""]
    return f"{', '.join(others)} {word} {last}" if others else last


def is_call(action: Atom) -> bool:
    """Whether an action is a tool call, whose arguments and results are facts about fields."""
    return action.args == (CALL,)


def _could_be_field(atom: Atom) -> bool:
    return len(atom.args) == 2 and atom.signature not in _HISTORY


class Phrases:
    """The words for one block, which must have no `requires`.

    In a rule about a tool call, `status(O, V)` is the field `status` of `O`. A variable that only
    leads from one field to the next gives way to a path: "the `status` of the call's `order_id`".
    """

    def __init__(self, block: Block) -> None:
        self._block = block
        action = block.action if isinstance(block, Rule | Policy) else Atom("")
        heads = [block.head] if isinstance(block, Derivation) else []
        self._has_fields = is_call(action) or any(CALL in head.args for head in heads)
        self._given = bound_by([action])
        self._paths: dict[Term, str] = {CALL: "the call"} if self._has_fields else {}
        effects: list[Literal] = [*heads]
        if isinstance(block, Rule):
            effects += [*block.affected, *(each for s in block.shifts for each in s.reckoning)]
        self._uses = Counter(terms_in([*block.conditions, *effects]))
        spelt_out = [*effects, *(atom for atom in facts_in(block) if not _could_be_field(atom))]
        self._named = set(variables_in(spelt_out))

    def is_named(self, term: Term) -> bool:
        """Whether a variable appears in a fact that is written out as it stands."""
        return term in self._named

    def proviso(self) -> str:
        """Such as " if A and B, unless C". It is empty if there are no conditions."""
        conditions = self._block.conditions
        bound = (*self._given, *bound_by(conditions))
        literals = [c for c in conditions if not isinstance(c, Unless)]
        clauses = [f"if {text}" for text in [self._all(literals, self._given)] if text]
        exceptions = [self._all(c.literals, bound) for c in conditions if isinstance(c, Unless)]
        short = [text for text in exceptions if " and " not in text]
        long = [text for text in exceptions if text not in short]
        if groups := [*([listing(short, "or")] if short else []), *long]:
            clauses.append(", and ".join(f"unless {text}" for text in groups))
        return f" {', '.join(clauses)}" if clauses else ""

    def _all(self, literals: Sequence[Literal], outer: Collection[Variable]) -> str:
        bound = (*outer, *bound_by(literals))
        kept = [literal for literal in literals if not self._becomes_a_path(literal, outer)]
        return listing(self._literal(literal, bound) for literal in kept)

    def _becomes_a_path(self, literal: Literal, outer: Collection[Variable]) -> bool:
        if not isinstance(literal, Atom) or not self._is_field(literal):
            return False
        owner, value = literal.args
        is_link = isinstance(value, Variable) and self._uses[value] == 2
        if not is_link or value in (*outer, *self._named, *self._paths):
            return False
        if self._leads_into_an_exception(literal, value):
            return False  # "unless its path is so" would lose the condition that there is a path
        if owner not in self._paths and self._uses[owner] <= 2:
            return False  # the owner could yet become a path through this value
        self._paths[value] = self._field(literal)
        return True

    def _leads_into_an_exception(self, literal: Atom, value: Term) -> bool:
        conditions = self._block.conditions
        exceptions = (each for each in conditions if isinstance(each, Unless))
        return literal in conditions and value in variables_in(exceptions)

    def _is_field(self, atom: Atom) -> bool:
        return self._has_fields and _could_be_field(atom)

    def _is_free(self, term: Term) -> bool:
        return term is ANY or (isinstance(term, Variable) and term != CALL and self._uses[term] < 2)

    def _field(self, atom: Atom) -> str:
        if atom.args[0] == CALL:
            return f"the call's {code(atom.name)}"
        return f"the {code(atom.name)} of {self._value(atom.args[0])}"

    def _literal(self, literal: Literal, bound: Collection[Variable]) -> str:
        match literal:
            case Atom():
                return self._fact(literal, bound, holds=True)
            case Not(atom):
                return self._fact(atom, bound, holds=False)
            case Known(atom, negated):
                state = "unknown" if negated else "known"
                if self._is_field(atom) and self._is_free(atom.args[1]):
                    return f"{self._field(atom)} is {state}"
                return f"it is {state} whether {self._fact(atom, bound, holds=True)}"
            case Comparison(relation, sides):
                return f" {_RELATIONS[relation]} ".join(self._value(s, bound) for s in sides)

    def _fact(self, atom: Atom, bound: Collection[Variable], *, holds: bool) -> str:
        is_open = ANY in atom.args or any(v not in bound for v in variables_in([atom]))
        if self._has_fields and atom.signature in _HISTORY and not is_open:
            return _HISTORY[atom.signature].format(
                "" if holds else "not ", *map(self._value, atom.args)
            )
        if not self._is_field(atom):
            text = code(atom)
            return text if holds else f"there is no {text}" if is_open else f"not {text}"
        owner, value = atom.args
        if self._is_free(owner):
            which = (
                f"some {code(atom.name)}"
                if self._is_free(value)
                else f"{code(atom.name)} equal to {self._value(value)}"
            )
            return f"{'something' if holds else 'nothing'} has {which}"
        if self._is_free(value):
            return f"{self._value(owner)} has {'some' if holds else 'no'} {code(atom.name)}"
        if isinstance(value, Variable) and not holds:
            return f"{self._value(owner)} has no {code(atom.name)} equal to {self._value(value)}"
        return f"{self._field(atom)} is {'' if holds else 'not '}{self._value(value)}"

    def _value(self, expression: Expression, bound: Collection[Variable] = ()) -> str:
        if isinstance(expression, Aggregate):
            return self._aggregate(expression, bound)
        if not isinstance(expression, Operation):
            return self._paths.get(expression) or code(format_term(expression))
        args = [
            f"({self._value(arg, bound)})"
            if isinstance(arg, Operation)
            else self._value(arg, bound)
            for arg in expression.args
        ]
        if expression.operator not in _OPERATIONS:
            return f"the number of {expression.operator} from {args[0]} to {args[1]}"
        word = _OPERATIONS[expression.operator]
        return f"{word} {args[0]}" if len(args) == 1 else f"{args[0]} {word} {args[1]}"

    def _aggregate(self, aggregate: Aggregate, bound: Collection[Variable]) -> str:
        so_far = " known so far" if aggregate.known else ""
        match aggregate.function, aggregate.literals:
            case "count", (Atom(args=(_, value)) as only,) if self._has_fields and self._is_free(
                value
            ):
                return f"the number of {self._field(only)}{so_far}"
        cases = self._all(aggregate.literals, bound)
        if aggregate.function == "count":
            return f"the number of cases{so_far} (where {cases})"
        term = self._value(aggregate.term, (*bound, *bound_by(aggregate.literals)))
        return f"{_FOLDS[aggregate.function]} {term}{so_far}" + (
            f" (where {cases})" if cases else ""
        )
