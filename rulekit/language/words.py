"""Small pieces of English that messages share."""

import re

_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: object) -> str:
    """A user's text with control characters spelt out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def uncoloured(text: str) -> str:
    """Text that was captured from a terminal, without its colours and cursor movements."""
    return _TERMINAL_CODE.sub("", text)


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"
