"""Checking the arguments that a shipped world is given."""

from rulekit.errors import InputError
from rulekit.language.facts import excerpt


def whole_number(name: str, value: object, least: int | None = None) -> int:
    if not isinstance(value, int) or isinstance(value, bool):
        raise InputError(f"`{name}` must be a whole number, not {excerpt(repr(value))}")
    if least is not None and value < least:
        raise InputError(f"`{name}` must be at least {least}, not {value}")
    return value
