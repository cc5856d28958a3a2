"""The typed form of rules. `str()` of any node is text that parses back to an equal node."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from rulekit.language.blocks import Block
from rulekit.language.conditions import (
    Aggregate,
    Atom,
    Comparison,
    Computed,
    Condition,
    Expression,
    Known,
    Literal,
    Not,
    Operation,
    Term,
    Unless,
    Variable,
    assignments,
    atoms_in,
    bound_by,
    format_term,
    in_written_order,
    join,
    leaves,
    variables_in,
)
from rulekit.language.diagnostics import NOWHERE, Span
from rulekit.language.facts import Value, quote
from rulekit.language.results import Chance, Does, Effect, Moves, Shift

__all__ = [
    "MAX_CONDITIONS",
    "Aggregate",
    "Atom",
    "Chance",
    "Comparison",
    "Computed",
    "Condition",
    "Derivation",
    "Does",
    "Effect",
    "Expression",
    "Goal",
    "Known",
    "Literal",
    "Moves",
    "Not",
    "Operation",
    "Policy",
    "Rule",
    "Shift",
    "Term",
    "Unless",
    "Variable",
    "atoms_in",
    "bound_by",
    "compare",
    "described",
    "format_block",
    "format_term",
    "in_written_order",
    "keyword_width",
    "kind_of",
    "leaves",
    "variables_in",
]

MAX_CONDITIONS = 100

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def compare(relation: str, left: Value, right: Value) -> bool:
    """Order numbers by size and strings by code point. A number and a string have no order."""
    if relation in ("=", "!="):
        return (left == right) == (relation == "=")
    return isinstance(left, str) == isinstance(right, str) and _ORDERINGS[relation](left, right)


def kind_of(error: str | None) -> str | None:
    """What two errors of one kind share: their text, less case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", (error or "").casefold()) or None


@dataclass(frozen=True, slots=True, eq=False)
class Rule(Block):
    """A claim about what an action does. `outcome` is True for `succeeds`, False for `fails`.

    `error` is the kind of failure in `fails "kind"`. `shifts` are the numeric effects. A rule
    without a `chance` claims to be right every time.
    """

    name: str
    action: Atom
    conditions: tuple[Condition, ...] = ()
    effects: tuple[Effect, ...] = ()
    outcome: bool | None = None
    requires: tuple[Literal, ...] = ()
    description: str = ""
    span: Span = field(default=NOWHERE, compare=False, repr=False)
    error: str | None = None
    chance: Chance | None = None
    shifts: tuple[Shift, ...] = ()

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        """The variables that make up a binding: all but the local ones."""
        return bound_by((self.action, *self.conditions, *self.requires))

    @cached_property
    def size(self) -> int:
        """How many facts and comparisons the conditions hold."""
        return sum(1 for _ in leaves((*self.conditions, *self.requires)))

    @cached_property
    def affected(self) -> tuple[Atom, ...]:
        """The fact of each effect, numeric ones included."""
        return (*(effect.atom for effect in self.effects), *(shift.atom for shift in self.shifts))

    @cached_property
    def consulted(self) -> tuple[Condition, ...]:
        """All that is worked out before the action: conditions, requirements and amounts."""
        amounts = (each for shift in self.shifts for each in shift.reckoning)
        return (*self.conditions, *self.requires, *amounts)

    @property
    def likelihood(self) -> float:
        """The best guess at how often it is right."""
        return self.chance.likely if self.chance else 1

    @property
    def is_likely(self) -> bool:
        """Whether it is right more often than not. Only such a rule predicts or vetoes."""
        return self.likelihood > 0.5

    @property
    def can_veto(self) -> bool:
        return self.outcome is False or bool(self.requires)

    def clauses(self) -> tuple["Rule", ...]:
        """The same claim without `requires`: what happens when it is met, and failure when not."""
        return self._met_and_unmet if self.requires else (self,)

    @cached_property
    def _met_and_unmet(self) -> tuple["Rule", "Rule"]:
        unmet = _unmet(self.action, self.conditions, self.requires)
        return (
            replace(self, conditions=(*self.conditions, *self.requires), requires=()),
            Rule(self.name, self.action, unmet, outcome=False, chance=self.chance),
        )

    @property
    def outcome_text(self) -> str:
        """The outcome as the `then` line writes it, or nothing if the rule states none."""
        if self.outcome is False:
            return described("fails", self.error or "")
        return "succeeds" if self.outcome else ""

    def lines(self) -> list[tuple[str, str]]:
        """The body, as pairs of a keyword and what follows it."""
        return [
            ("when", str(self.action)),
            *_guard_lines(self.conditions, self.requires),
            ("then", join(filter(None, (*self.effects, *self.shifts, self.outcome_text)))),
            *([("chance", str(self.chance))] if self.chance else []),
        ]

    def _write(self) -> str:
        return format_block(f"rule {self.name}", self.description, self.lines())


@dataclass(frozen=True, slots=True, eq=False)
class Policy(Block):
    """What a person forbids: the action under the conditions, unless `requires` may be met."""

    name: str
    action: Atom
    conditions: tuple[Condition, ...] = ()
    requires: tuple[Literal, ...] = ()
    description: str = ""
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    def as_rule(self) -> Rule:
        """A rule without `requires` that applies exactly where this policy is violated."""
        return self._rule

    @cached_property
    def _rule(self) -> Rule:
        conditions = self.conditions
        if self.requires:
            conditions = _unmet(self.action, conditions, self.requires)
        return Rule(self.name, self.action, conditions, outcome=False, span=self.span)

    def _write(self) -> str:
        lines = [("when", str(self.action)), *_guard_lines(self.conditions, self.requires)]
        return format_block(f"policy {self.name}", self.description, lines)


@dataclass(frozen=True, slots=True, eq=False)
class Derivation(Block):
    """One way for a derived fact to hold."""

    head: Atom
    conditions: tuple[Condition, ...]
    description: str = ""

    def _write(self) -> str:
        return format_block(f"derive {self.head}", self.description, _guard_lines(self.conditions))


@dataclass(frozen=True, slots=True, eq=False)
class Goal(Block):
    """A situation to bring about: one in which the conditions hold under some binding."""

    name: str
    conditions: tuple[Condition, ...]
    description: str = ""
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    def _write(self) -> str:
        return format_block(f"goal {self.name}", self.description, _guard_lines(self.conditions))


def _unmet(
    action: Atom, conditions: Sequence[Condition], requires: Sequence[Literal]
) -> tuple[Condition, ...]:
    """The conditions under which a requirement is known to be false.

    What only the requirement binds is local to it, and so is whatever is computed from that.
    """
    matched = bound_by(c for c in (action, *conditions) if isinstance(c, Atom))
    local = set(bound_by(requires)) - {*matched, *assignments(conditions, matched)}
    computing = {
        c: sides[0]
        for c in conditions
        if isinstance(c, Comparison) and (sides := c.assignment) and sides[0] not in matched
    }
    inputs = [({v}, set(variables_in([c]))) for c, v in computing.items()]
    while spread := [v for v, read in inputs if not (v <= local or local.isdisjoint(read))]:
        local.update(*spread)
    scope = [c for c in conditions if local.isdisjoint(variables_in([c]))]
    return (*scope, Unless((*requires, *(c for c, v in computing.items() if v in local))))


def _guard_lines(
    conditions: Sequence[Condition], requires: Sequence[Literal] = ()
) -> list[tuple[str, str]]:
    lines = [
        ("if", join(c for c in conditions if not isinstance(c, Unless))),
        ("requires", join(requires)),
        *(("unless", join(c.literals)) for c in conditions if isinstance(c, Unless)),
    ]
    return [(keyword, text) for keyword, text in lines if text]


def format_block(heading: str, description: str, lines: Sequence[tuple[str, str]]) -> str:
    width = keyword_width(keyword for keyword, _ in lines)
    body = "".join(f"  {keyword:<{width}} {text}\n" for keyword, text in lines)
    return f"{described(heading, description)} {{\n{body}}}"


def keyword_width(keywords: Iterable[str]) -> int:
    """The room that a block's keywords take, so that what follows them lines up."""
    return max([len("unless"), *map(len, keywords)])


def described(heading: str, description: str) -> str:
    return f"{heading} {quote(description)}" if description else heading
