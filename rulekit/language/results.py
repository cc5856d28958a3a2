"""The typed form of what a rule predicts, and of how often it is right."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum

from rulekit.language.conditions import (
    Atom,
    Comparison,
    Expression,
    Operation,
    Term,
    format_expression,
)
from rulekit.language.diagnostics import NOWHERE, Span
from rulekit.language.facts import ANY, format_value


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


class Moves(Enum):
    """What a numeric effect does to its number. The values are their words in text."""

    RISES = "rises"
    FALLS = "falls"
    BECOMES = "becomes"


@dataclass(frozen=True, slots=True)
class Shift:
    """A numeric effect: `balance(Card, _) falls by Amount within 0.01`.

    The one `_` of `atom` marks the number that moves. `amount` is how far it rises or falls, or
    what it becomes. Without an amount, only the direction is claimed.
    """

    atom: Atom
    moves: Moves
    amount: Expression | None = None
    within: int | Decimal = 0
    amount_span: Span = field(default=NOWHERE, compare=False, repr=False)

    @property
    def position(self) -> int:
        """Which argument holds the number."""
        return self.atom.args.index(ANY)

    def holding(self, number: Term) -> Atom:
        """The fact, with this in place of `_`."""
        return replace(self.atom, args=tuple(number if t is ANY else t for t in self.atom.args))

    def target(self, old: Term) -> Expression:
        """What an `old` number becomes. Without an amount, it is the number to get past."""
        if self.amount is None:
            return old
        if self.moves is Moves.BECOMES:
            return self.amount
        return Operation("+" if self.moves is Moves.RISES else "-", (old, self.amount))

    @property
    def reckoning(self) -> tuple[Comparison, ...]:
        """The amount, if any, as a comparison with one side, to be walked like a condition."""
        span = self.amount_span
        return () if self.amount is None else (Comparison("", (self.amount,), span, (span,)),)

    def __str__(self) -> str:
        text = f"{self.atom} {self.moves.value}"
        if self.amount is not None:
            text += " " if self.moves is Moves.BECOMES else " by "
            text += format_expression(self.amount)
        return f"{text} within {format_value(self.within)}" if self.within else text


@dataclass(frozen=True, slots=True)
class Chance:
    """How often a rule is right: at `least` this share of the time, and `about` that if measured.

    `0 < least <= about <= 1`.
    """

    least: float
    about: float | None = None

    @property
    def likely(self) -> float:
        """The best guess that there is."""
        return self.least if self.about is None else self.about

    def __str__(self) -> str:
        estimate = "" if self.about is None else f", about {format_float(self.about)}"
        return f">= {format_float(self.least)}{estimate}"


def format_float(number: float) -> str:
    """The shortest number of the language that reads back as this one."""
    return format_value(Decimal(str(number)))
