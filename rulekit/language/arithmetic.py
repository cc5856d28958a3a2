"""Exact arithmetic on values. A result is right, unknown or absent, and never rounded."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, Inexact, Subnormal

from rulekit.language.facts import Value
from rulekit.language.rules import Moves, Shift, compare

MAX_DIGITS = 100_000

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_MICROSECONDS_A_DAY = 86_400_000_000


@dataclass(frozen=True, slots=True)
class Ratio:
    """A quotient that is no finite decimal. `Fraction` would spell out `1e999999999` in full."""

    numerator: Decimal
    denominator: Decimal  # above zero


@dataclass(frozen=True, slots=True)
class Unknown:
    """A result that cannot be told. A count has a lower bound."""

    at_least: int | None = None


Amount = Value | Ratio | Unknown | None
"""What an expression comes to. None is no value, as after a division by zero."""


def calculate(operator: str, left: Amount, right: Amount) -> Amount:
    """One of `+`, `-`, `*`, `/`, `days`, `min` and `max`."""
    if left is None or right is None or (operator == "/" and right == 0):
        return None
    if operator in ("+", "-", "*", "/") and (isinstance(left, str) or isinstance(right, str)):
        return None
    if isinstance(left, Unknown) or isinstance(right, Unknown):
        return Unknown()
    if operator in ("min", "max"):
        return _extreme(operator, left, right)
    if isinstance(left, str) or isinstance(right, str) or operator == "days":
        return _days(left, right)
    try:
        return _simplest(*_combined(operator, _parts(left), _parts(right)))
    except (Inexact, Subnormal):
        return Unknown()


def relate(relation: str, left: Amount, right: Amount) -> bool | None:
    """Whether a comparison holds, or None if that is unknown."""
    if left is None or right is None:
        return False
    if isinstance(left, Unknown):
        return _from_below(relation, left.at_least, right)
    if isinstance(right, Unknown):
        return _from_below(_MIRRORED[relation], right.at_least, left)
    if not isinstance(left, Ratio) and not isinstance(right, Ratio):
        return compare(relation, left, right)
    if isinstance(left, str) or isinstance(right, str):
        return relation == "!="
    (a, b), (c, d) = _parts(left), _parts(right)
    try:
        return compare(relation, _EXACT.multiply(a, d), _EXACT.multiply(c, b))
    except (Inexact, Subnormal):
        return None


def bears_out(shift: Shift, target: Amount, new: Amount) -> bool | None:
    """Whether a new value is as a numeric effect says, or None if it cannot be told.

    Without an amount, `target` is the old number, and a move within the tolerance tells nothing.
    """
    excess = calculate("-", *((target, new) if shift.moves is Moves.FALLS else (new, target)))
    is_below, is_above = (
        relate("<" if shift.amount is not None else "<=", excess, calculate("-", 0, shift.within)),
        relate(">", excess, shift.within),
    )
    if excess is None or is_below:
        return False
    if shift.amount is None:
        return is_above or None
    return None if None in (is_below, is_above) else not is_above


def _context(digits: int) -> Context:
    return Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX, clamp=0, traps=[Inexact, Subnormal])


_EXACT = _context(MAX_DIGITS)
_Parts = tuple[Decimal, Decimal]


def _parts(number: int | Decimal | Ratio) -> _Parts:
    if isinstance(number, Ratio):
        return number.numerator, number.denominator
    return Decimal(number), Decimal(1)


def _combined(operator: str, left: _Parts, right: _Parts) -> _Parts:
    (a, b), (c, d), times = left, right, _EXACT.multiply
    if operator == "*":
        return times(a, c), times(b, d)
    if operator == "/":
        return times(a, d.copy_sign(c)), times(b, c.copy_abs())
    plus = _EXACT.add if operator == "+" else _EXACT.subtract
    return (plus(a, c), b) if b == d else (plus(times(a, d), times(c, b)), times(b, d))


def _simplest(numerator: Decimal, denominator: Decimal) -> Amount:
    if denominator != 1:
        # Each digit of a divisor holds fewer than four twos, and each two costs a decimal place.
        enough = len(numerator.as_tuple().digits) + 4 * len(denominator.as_tuple().digits)
        try:
            numerator = _context(min(enough, MAX_DIGITS)).divide(numerator, denominator)
        except Inexact:
            return Ratio(numerator, denominator)
    number = _EXACT.normalize(numerator)
    return int(number) if number.adjusted() < 18 and number == int(number) else number


def _extreme(operator: str, left: Value | Ratio, right: Value | Ratio) -> Amount:
    if isinstance(left, str) != isinstance(right, str):
        return None
    keeps = relate("<" if operator == "min" else ">", left, right)
    return Unknown() if keeps is None else left if keeps else right


def _days(start: Value | Ratio, end: Value | Ratio) -> Amount:
    if isinstance(start, str) and isinstance(end, str):
        with suppress(ValueError):
            microseconds = (_moment(end) - _moment(start)) // timedelta(microseconds=1)
            return calculate("/", microseconds, _MICROSECONDS_A_DAY)
    return None


def _moment(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _from_below(relation: str, bound: int | None, other: Amount) -> bool | None:
    """How a number of at least `bound` stands to another."""
    if bound is None or isinstance(other, Unknown):
        return None
    if relate(">=" if relation in (">=", "<") else ">", bound, other):
        return relation in (">", ">=", "!=")
    return None
