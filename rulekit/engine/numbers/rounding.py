"""Round numbers. Where the evidence leaves a choice, a rule names the one that a person would."""

from decimal import Decimal
from fractions import Fraction
from math import ceil, floor, log2, log10

from rulekit.language.facts import parse_number

Number = int | Decimal


def roundest(near: Number | float, far: Number | float) -> Number:
    """The roundest number from `near` to `far`, both included. Of equals, the nearest.

    0 is rounder than 100, which is rounder than 50, which is rounder than 60.
    """
    start, end = Fraction(near), Fraction(far)
    if start * end <= 0:
        return 0
    if start == end:
        return parse_number(str(near))
    exponent = floor(log10(max(abs(start), abs(end)))) + 1
    while True:
        exponent -= 1
        for digit in (10, 5):
            step = digit * Fraction(10) ** exponent
            steps = ceil(start / step) if start < end else floor(start / step)
            if min(start, end) <= steps * step <= max(start, end):
                whole = exponent >= 0 or (steps * step).denominator == 1
                return int(steps * step) if whole else Decimal(f"{steps * digit}e{exponent}")


def bits_to_write(number: Number) -> float:
    """The price of a number's significant digits."""
    return log2(10) * len("".join(map(str, Decimal(number).as_tuple().digits)).rstrip("0"))
