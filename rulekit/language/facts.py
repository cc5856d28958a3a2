"""Values and facts, and their text form."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal, DecimalException
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from rulekit.errors import InputError
from rulekit.language.memo import remembered
from rulekit.language.words import printable

MAX_ARGUMENTS = 64

Value = str | int | Decimal
"""`mug_1` and `"mug_1"` are one string; `1`, `1.0` and `1e0` are one exact number."""

Signature = tuple[str, int]
"""A name and its number of arguments. `at(a)` and `at(a, b)` have nothing to do with each other."""


class Wildcard(Enum):
    """The type of `_`, which matches any value."""

    ANY = "_"
    __hash__ = object.__hash__  # Enum's own is written in Python, and patterns are hashed often

    def __str__(self) -> str:
        return "_"


ANY = Wildcard.ANY


class Fact(NamedTuple):
    """A name with values, such as `color(door_1, red)`. Actions have the same form."""

    name: str
    args: tuple[Value, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Fact":
        """Read a fact from its text. Raises `InputError` if it is not one."""
        return parse_fact(text)

    @property
    def signature(self) -> Signature:
        return self.name, len(self.args)

    def __str__(self) -> str:
        return format_fact(self)


class Pattern(NamedTuple):
    """A fact in which `_` may stand for any value, such as `in(_, drawer_1)`."""

    name: str
    args: tuple[Value | Wildcard, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Pattern":
        """Read a pattern from its text. A lone `_` matches every fact."""
        return EVERYTHING if text.strip() == "_" else _parse_pattern(text)

    def overlaps(self, other: "Fact | Pattern") -> bool:
        """Whether some fact matches both."""
        name, args = self
        if name != other.name or len(args) != len(other.args):
            return self == EVERYTHING
        for a, b in zip(args, other.args):  # noqa: B905, SIM110 (a generator is twice as slow)
            if a != b and a is not ANY and b is not ANY:
                return False
        return True

    def __str__(self) -> str:
        return format_call(self.name, ("_" if a is ANY else format_value(a) for a in self.args))


EVERYTHING = Pattern("_")


def all_about(subject: Value | Wildcard) -> Pattern:
    """`_(x)`: every fact whose first argument is `x`. Only `State.complete` may hold it."""
    return Pattern(EVERYTHING.name, (subject,))


@remembered
def parse_fact(text: str) -> Fact:
    """`Fact.parse`, as a function to map. A text that was read lately gives the same object."""
    start, _, rest = text.partition("(")
    if rest.endswith(")") and '"' not in rest:  # then every comma ends an argument
        name, args = _bare_name(start), tuple(map(_bare_value, rest[:-1].split(",")))
        if name and None not in args and len(args) <= MAX_ARGUMENTS:
            return tuple.__new__(Fact, (name, args))  # half the cost of `Fact(name, args)`
    return _parse_any_fact(text)


def parse_scope(text: str) -> Pattern:
    """Read a pattern, or `_(x)`."""
    if not text.lstrip().startswith("_("):
        return _parse_pattern(text)
    args = _parse_arguments(text.strip()[2:-1].strip()) if text.rstrip().endswith(")") else ()
    if len(args) != 1 or args[0] is ANY:
        raise InputError(f"{excerpt(text)} must name one value, as in `_(box_1)`")
    return all_about(args[0])


def is_name(text: str) -> bool:
    """Whether this is an identifier that starts with a letter other than a capital."""
    return text.isidentifier() and text[0].isalpha() and not text[0].isupper()


def parse_number(text: str) -> int | Decimal:
    """Read a number exactly, however many digits it has."""
    if len(text) < 19 and text.lstrip("+-").isdigit():
        return int(text)
    try:
        return Decimal(text)
    except DecimalException:
        raise InputError(f"the exponent of {excerpt(text)} has more than 18 digits") from None


def parse_string(text: str) -> str:
    """Read a double-quoted string with JSON escapes."""
    try:
        value = str(json.loads(text, strict=False))
    except ValueError:
        raise InputError(
            f"{excerpt(text)} has an invalid escape; write a backslash as \\\\"
        ) from None
    # JSON cannot write the two halves of a surrogate pair apart, so they are always one character.
    return value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


@remembered
def format_fact(fact: Fact) -> str:
    """`str(fact)`, as a function to map."""
    return format_call(fact.name, map(format_value, fact.args))


@remembered
def format_value(value: Value) -> str:
    """The one spelling of a value that reads back as that value."""
    if not isinstance(value, str):
        return _format_number(Decimal(value))
    return value if is_name(value) and value != "not" else quote(value)


def quote(text: str) -> str:
    """A double-quoted string that keeps to one line and holds no control characters."""
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


def format_call(name: str, args: Iterable[str]) -> str:
    listed = ", ".join(args)
    return f"{name}({listed})" if listed else name


def excerpt(text: str, width: int = 60) -> str:
    """A user's text, made safe and short enough to quote in a message."""
    short = text if len(text) <= width else text[: width - 3] + "..."
    return f"`{printable(short)}`"


def _format_number(number: Decimal) -> str:
    # Decimal.normalize() would round to the context's precision.
    sign, digits, exponent = number.as_tuple()
    assert isinstance(exponent, int)
    significant = "".join(map(str, digits)).rstrip("0")
    if not significant:
        return "0"
    exponent += len(digits) - len(significant)
    scientific = f"{'-' * sign}{significant}e{exponent}"
    plain = -30 - len(significant) <= exponent <= 30
    return f"{Decimal(scientific):f}" if plain else scientific


_CALL = re.compile(r"([^\s(),\"]++)\s*+(?:\((.*)\))?", re.DOTALL)
_ARGUMENT = re.compile(r'\s*+("(?:[^"\\]|\\.)*+"|[^,"]*+)\s*+(,|\Z)', re.DOTALL)
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


@remembered
def _bare_name(text: str) -> str | None:
    return text if is_name(text) else None


@remembered
def _bare_value(text: str) -> Value | None:
    """A name or a number. None for anything else, of which `_parse_any_fact` has more to say."""
    try:
        value = _parse_argument(text.strip())
    except InputError:
        return None
    return None if value is ANY else value


def _parse_any_fact(text: str) -> Fact:
    name, args = _parse_pattern(text)
    values = tuple(arg for arg in args if arg is not ANY)
    if len(values) < len(args):
        raise InputError(f"{excerpt(text)} is not a fact: `_` belongs only in unknown patterns")
    return Fact(name, values)


@lru_cache(maxsize=1 << 10)
def _parse_pattern(text: str) -> Pattern:
    try:
        call = _CALL.fullmatch(text.strip())
        if not call:
            raise InputError("write `name` or `name(argument, ...)`")
        if not is_name(call[1]):
            raise InputError("a name starts with a small letter and has letters, digits and `_`")
        return Pattern(call[1], _parse_arguments((call[2] or "").strip()))
    except InputError as error:
        raise InputError(f"{excerpt(text)} is not a fact: {error}") from None


def _parse_arguments(text: str) -> tuple[Value | Wildcard, ...]:
    args: list[Value | Wildcard] = []
    position, more = 0, bool(text)
    while more:
        found = _ARGUMENT.match(text, position)
        if not found:
            raise InputError("a quote is unmatched, or a comma is missing")
        if len(args) == MAX_ARGUMENTS:
            raise InputError(f"it has more than the limit of {MAX_ARGUMENTS} arguments")
        args.append(_parse_argument(found[1].rstrip()))
        position, more = found.end(), bool(found[2])
    return tuple(args)


def _parse_argument(text: str) -> Value | Wildcard:
    if is_name(text):
        return text
    if text == "_":
        return ANY
    if text.startswith('"'):
        return parse_string(text)
    if _NUMBER.fullmatch(text):
        return parse_number(text)
    if not text:
        raise InputError("an argument is empty")
    if "(" in text:
        raise InputError("facts do not nest; name the inner one, or put it in double quotes")
    raise InputError(f"{excerpt(text)} is no lower-case name or number; put it in double quotes")
