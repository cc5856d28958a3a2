"""A user's text as the page shows it."""

from rulekit.language.words import count, printable
from rulekit.report.standing import briefly

_LONGEST = 1000  # characters


def shown(text: object) -> str:
    """Whatever is invisible or could reorder its neighbours is spelt out, and a long end cut."""
    whole = str(text)
    start, rest = whole[:_LONGEST], len(whole) - _LONGEST
    start = start if start.isprintable() else printable(start)
    return f"{start}… ({count(rest, 'more character')})" if rest > 0 else start


def shown_reason(reason: str) -> str:
    return briefly(shown(reason))


def shown_lines(block: object) -> list[str]:
    """A rule or a definition, never cut."""
    return list(map(printable, str(block).rstrip("\n").split("\n")))
