"""The typed form of rules. `str()` of any node is text that parses back to an equal node."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from rulekit.language.diagnostics import NOWHERE, Span
from rulekit.language.facts import ANY, Signature, Value, Wildcard, format_call, format_value, quote

MAX_CONDITIONS = 100

_NEED_BRACKETS = frozenset({"not", "fails", "succeeds", "reveals"})  # or they read as keywords
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True, slots=True)
class Variable:
    name: str


Term = Variable | Wildcard | Value


def format_term(term: Term) -> str:
    if isinstance(term, Variable):
        return term.name
    return "_" if term is ANY else format_value(term)


@dataclass(frozen=True, slots=True)
class Atom:
    """A fact in which variables and `_` may stand for values."""

    name: str
    args: tuple[Term, ...] = ()
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    arg_spans: tuple[Span, ...] = field(default=(), compare=False, repr=False)

    @property
    def signature(self) -> Signature:
        return self.name, len(self.args)

    @property
    def name_span(self) -> Span:
        return self.span.within(0, len(self.name))

    def __str__(self) -> str:
        if not self.args and self.name in _NEED_BRACKETS:
            return f"{self.name}()"
        return format_call(self.name, map(format_term, self.args))


@dataclass(frozen=True, slots=True)
class Not:
    """Holds when no fact matching the atom can be true."""

    atom: Atom

    def __str__(self) -> str:
        return f"not {self.atom}"


@dataclass(frozen=True, slots=True)
class Comparison:
    operator: str
    args: tuple[Term, ...]
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    arg_spans: tuple[Span, ...] = field(default=(), compare=False, repr=False)

    def __str__(self) -> str:
        return f" {self.operator} ".join(map(format_term, self.args))


def compare(relation: str, left: Value, right: Value) -> bool:
    """Order numbers by size and strings by code point. A number and a string have no order."""
    if relation in ("=", "!="):
        return (left == right) == (relation == "=")
    return isinstance(left, str) == isinstance(right, str) and _ORDERINGS[relation](left, right)


Literal = Atom | Not | Comparison


@dataclass(frozen=True, slots=True)
class Unless:
    """Holds when the conjunction cannot be true."""

    literals: tuple[Literal, ...]

    def __str__(self) -> str:
        return "unless " + _join(self.literals)


Condition = Literal | Unless


class Does(Enum):
    """What an effect does to the facts that it matches. The values are their prefixes in text."""

    ADD = ""
    REMOVE = "not "
    REVEAL = "reveals "


@dataclass(frozen=True, slots=True)
class Effect:
    does: Does
    atom: Atom

    def __str__(self) -> str:
        return f"{self.does.value}{self.atom}"


@dataclass(frozen=True, slots=True)
class Rule:
    """A claim about what an action does. `outcome` is True for `succeeds`, False for `fails`."""

    name: str
    action: Atom
    conditions: tuple[Condition, ...] = ()
    effects: tuple[Effect, ...] = ()
    outcome: bool | None = None
    requires: tuple[Literal, ...] = ()
    description: str = ""
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The variables that make up a binding: all but those local to `not` or `unless`."""
        return bound_by((self.action, *self.conditions, *self.requires))

    @property
    def size(self) -> int:
        """How many facts and comparisons the conditions hold."""
        return sum(1 for _ in leaves((*self.conditions, *self.requires)))

    @property
    def can_veto(self) -> bool:
        return self.outcome is False or bool(self.requires)

    def clauses(self) -> tuple["Rule", ...]:
        """The same claim without `requires`: what happens when it is met, and failure when not."""
        if not self.requires:
            return (self,)
        required = set(self.variables) - set(bound_by((self.action, *self.conditions)))
        scope = [c for c in self.conditions if required.isdisjoint(variables_in([c]))]
        return (
            replace(self, conditions=(*self.conditions, *self.requires), requires=()),
            Rule(self.name, self.action, (*scope, Unless(self.requires)), outcome=False),
        )

    def lines(self) -> list[tuple[str, str]]:
        """The body, as pairs of a keyword and what follows it."""
        outcome = [] if self.outcome is None else ["succeeds" if self.outcome else "fails"]
        return [
            ("when", str(self.action)),
            *_guard_lines(self.conditions, self.requires),
            ("then", _join((*self.effects, *outcome))),
        ]

    def __str__(self) -> str:
        return _block(f"rule {self.name}", self.description, self.lines())


@dataclass(frozen=True, slots=True)
class Derivation:
    """One way for a derived fact to hold."""

    head: Atom
    conditions: tuple[Condition, ...]
    description: str = ""

    def __str__(self) -> str:
        return _block(f"derive {self.head}", self.description, _guard_lines(self.conditions))


@dataclass(frozen=True, slots=True)
class Goal:
    """A situation to bring about: one in which the conditions hold under some binding."""

    name: str
    conditions: tuple[Condition, ...]
    description: str = ""
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        return _block(f"goal {self.name}", self.description, _guard_lines(self.conditions))


def leaves(conditions: Iterable[Condition]) -> Iterator[Atom | Comparison]:
    """Every atom and comparison, however it is negated."""
    for condition in conditions:
        if isinstance(condition, Unless):
            yield from leaves(condition.literals)
        else:
            yield condition.atom if isinstance(condition, Not) else condition


def atoms_in(conditions: Iterable[Condition]) -> Iterator[Atom]:
    return (leaf for leaf in leaves(conditions) if isinstance(leaf, Atom))


def variables_in(conditions: Iterable[Condition]) -> tuple[Variable, ...]:
    """Every variable, once, in order of appearance."""
    terms = (term for leaf in leaves(conditions) for term in leaf.args)
    return tuple(dict.fromkeys(term for term in terms if isinstance(term, Variable)))


def bound_by(conditions: Iterable[Condition]) -> tuple[Variable, ...]:
    """The variables that get a value, which only a positive atom can give."""
    return variables_in(c for c in conditions if isinstance(c, Atom))


def in_written_order(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The `if` conditions and then the `unless` lines, which is how parsing orders them."""
    return tuple(sorted(conditions, key=lambda condition: isinstance(condition, Unless)))


def _guard_lines(
    conditions: Sequence[Condition], requires: Sequence[Literal] = ()
) -> list[tuple[str, str]]:
    lines = [
        ("if", _join(c for c in conditions if not isinstance(c, Unless))),
        ("requires", _join(requires)),
        *(("unless", _join(c.literals)) for c in conditions if isinstance(c, Unless)),
    ]
    return [(keyword, text) for keyword, text in lines if text]


def _block(heading: str, description: str, lines: Sequence[tuple[str, str]]) -> str:
    width = max([len("unless"), *(len(keyword) for keyword, _ in lines)])
    body = "".join(f"  {keyword:<{width}} {text}\n" for keyword, text in lines)
    return f"{described(heading, description)} {{\n{body}}}"


def described(heading: str, description: str) -> str:
    return f"{heading} {quote(description)}" if description else heading


def _join(parts: Iterable[object]) -> str:
    return ", ".join(map(str, parts))
