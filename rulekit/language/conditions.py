"""The typed form of conditions. `str()` of any node is text that parses back to an equal node."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat

from rulekit.language.diagnostics import NOWHERE, Span
from rulekit.language.facts import ANY, Signature, Value, Wildcard, format_call, format_value

_NEED_BRACKETS = frozenset({"not", "fails", "succeeds", "reveals"})  # or they read as keywords
_END_A_CONDITION = frozenset({"if", "unless", "requires", "then", "for"})
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2}
_TIGHTEST = 3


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
class Known:
    """Holds when each match is known, be it true or false. `negated` makes it `unknown`."""

    atom: Atom
    negated: bool = False

    def __str__(self) -> str:
        brackets = "()" if str(self.atom) in _END_A_CONDITION else ""
        return f"{'unknown' if self.negated else 'known'} {self.atom}{brackets}"


@dataclass(frozen=True, slots=True)
class Operation:
    """`+`, `-`, `*`, `/` or `days` of two expressions, or `-` of one."""

    operator: str
    args: tuple["Expression", ...]
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    arg_spans: tuple[Span, ...] = field(default=(), compare=False, repr=False)

    def __str__(self) -> str:
        first, last = self.args[0], self.args[-1]
        if self.operator not in _PRECEDENCE:
            return format_call(self.operator, map(format_expression, self.args))
        if len(self.args) == 1:  # `-1` would read back as a number
            return f"-{_operand(first, _TIGHTEST + isinstance(first, Value))}"
        level = _precedence(self)
        return f"{_operand(first, level)} {self.operator} {_operand(last, level + 1)}"


@dataclass(frozen=True, slots=True)
class Aggregate:
    """`count` of the matches of a conjunction, or `sum`, `min` or `max` of `term` over them.

    A match gives a value to each local variable and each `_` of the conjunction's facts. If
    `known`, matches that are not known true are passed over.
    """

    function: str
    literals: tuple["Literal", ...]
    term: "Expression" = 1
    known: bool = False
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    term_span: Span = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        body = join(self.literals)
        if self.function != "count":
            body = f"{format_expression(self.term)} for {body}"
        elif body.replace(", ", "").isidentifier():  # `count(lit)` would read back as a fact
            body += "()"
        return f"{'known ' * self.known}{self.function}({body})"


Computed = Operation | Aggregate
Expression = Term | Computed


def format_expression(expression: Expression) -> str:
    return str(expression) if isinstance(expression, Computed) else format_term(expression)


def _precedence(expression: Expression) -> int:
    if isinstance(expression, Operation) and len(expression.args) == 2:
        return _PRECEDENCE.get(expression.operator, _TIGHTEST)
    return _TIGHTEST


def _operand(expression: Expression, level: int) -> str:
    text = format_expression(expression)
    return f"({text})" if _precedence(expression) < level else text


@dataclass(frozen=True, slots=True)
class Comparison:
    operator: str
    args: tuple[Expression, ...]
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    arg_spans: tuple[Span, ...] = field(default=(), compare=False, repr=False)

    @property
    def is_plain(self) -> bool:
        """Whether both sides are terms, with no arithmetic and no aggregate."""
        return not any(isinstance(side, Computed) for side in self.args)

    @property
    def assignment(self) -> tuple[Variable, Computed] | None:
        """The two sides of `Total = Price * N`, which binds `Total` if nothing else does."""
        match self.operator, self.args:
            case "=", (Variable() as variable, Operation() | Aggregate() as value):
                return variable, value
            case "=", (Operation() | Aggregate() as value, Variable() as variable):
                return variable, value
        return None

    def __str__(self) -> str:
        return f" {self.operator} ".join(map(format_expression, self.args))


Literal = Atom | Not | Known | Comparison


@dataclass(frozen=True, slots=True)
class Unless:
    """Holds when the conjunction cannot be true."""

    literals: tuple[Literal, ...]

    def __str__(self) -> str:
        return "unless " + join(self.literals)


Condition = Literal | Unless


def join(parts: Iterable[object]) -> str:
    return ", ".join(map(str, parts))


def leaves(conditions: Iterable[Condition]) -> Iterator[Atom | Comparison]:
    """Every atom and comparison, however it is negated, and inside aggregates too."""
    for condition in conditions:
        if isinstance(condition, Unless):
            yield from leaves(condition.literals)
        elif isinstance(condition, Comparison):
            yield condition
            for aggregate in aggregates_in(condition):
                yield from leaves(aggregate.literals)
        else:
            yield condition if isinstance(condition, Atom) else condition.atom


def operands(
    node: Atom | Comparison | Expression, span: Span = NOWHERE
) -> Iterator[tuple[Term | Aggregate, Span]]:
    """The terms and aggregates that a node is made of, from left to right, with their places."""
    if isinstance(node, Atom | Comparison | Operation):
        for arg, place in zip(node.args, chain(node.arg_spans, repeat(NOWHERE)), strict=False):
            yield from operands(arg, place)
    else:
        yield node, span


def aggregates_in(node: Comparison | Expression) -> Iterator[Aggregate]:
    return (operand for operand, _ in operands(node) if isinstance(operand, Aggregate))


def terms_of(
    node: Atom | Comparison | Expression, span: Span = NOWHERE
) -> Iterator[tuple[Term, Span]]:
    """The terms of one leaf, with their places. An aggregate's conditions are other leaves."""
    for operand, place in operands(node, span):
        if not isinstance(operand, Aggregate):
            yield operand, place
        elif operand.function != "count":
            yield from terms_of(operand.term, operand.term_span)


def terms_in(conditions: Iterable[Condition]) -> Iterator[Term]:
    for leaf in leaves(conditions):
        yield from leaf.args if isinstance(leaf, Atom) else (term for term, _ in terms_of(leaf))


def atoms_in(conditions: Iterable[Condition]) -> Iterator[Atom]:
    return (leaf for leaf in leaves(conditions) if isinstance(leaf, Atom))


def variables_in(conditions: Iterable[Condition]) -> tuple[Variable, ...]:
    """Every variable, once, in order of appearance."""
    return tuple(dict.fromkeys(t for t in terms_in(conditions) if isinstance(t, Variable)))


def bound_by(conditions: Iterable[Condition]) -> tuple[Variable, ...]:
    """The variables that get a value, from a positive atom or from an assignment."""
    terms: list[Term] = []
    for condition in conditions:
        if isinstance(condition, Atom):
            terms += condition.args
        elif isinstance(condition, Comparison) and (sides := condition.assignment):
            terms.append(sides[0])
    return tuple(dict.fromkeys(term for term in terms if isinstance(term, Variable)))


def assignments(
    conditions: Iterable[Condition], outer: Iterable[Variable] = ()
) -> dict[Variable, Comparison]:
    """The comparisons that bind a variable, each after those that it needs.

    A variable that is computed from itself, directly or not, is left out.
    """
    conditions = list(conditions)
    pending = set(bound_by(conditions))
    pending -= {*outer, *bound_by(c for c in conditions if isinstance(c, Atom))}
    waiting = [
        (c, sides[0], set(variables_in([Comparison("=", (sides[1],))])))
        for c in conditions
        if isinstance(c, Comparison) and (sides := c.assignment) and sides[0] in pending
    ]
    found: dict[Variable, Comparison] = {}
    while waiting:
        for comparison, variable, needed in waiting:
            if pending.isdisjoint(needed) and variable in pending:
                found[variable] = comparison
                pending.remove(variable)
        unmet = [each for each in waiting if each[1] in pending]
        waiting = unmet if len(unmet) < len(waiting) else []
    return found


def in_written_order(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The `if` conditions and then the `unless` lines, which is how parsing orders them."""
    return tuple(sorted(conditions, key=lambda condition: isinstance(condition, Unless)))
