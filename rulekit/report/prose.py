"""The layout that every answer of `why` shares: headings over indented lists."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rulekit.beliefs.events import Decided, Status
from rulekit.language.words import printable
from rulekit.report.standing import place

T = TypeVar("T")

_SHOWN = 8  # items of each list in the short form


def listed(items: Sequence[T], tell: Callable[[T], str] = str, *, full: bool) -> list[str]:
    """A text for each item or, unless `full`, for the first few and the last few."""
    if full or len(items) <= _SHOWN + 1:
        return list(map(tell, items))
    half, gap = _SHOWN // 2, f"... {len(items) - _SHOWN:,} more ..."
    return [*map(tell, items[:half]), gap, *map(tell, items[-half:])]


def section(heading: str, lines: Iterable[str] = ()) -> str:
    return "\n".join([heading, *(textwrap.indent(line, "  ") for line in lines)])


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def status_text(status: Status) -> str:
    """As it reads after "is"."""
    return "a candidate" if status is Status.CANDIDATE else status.value


def decision_text(decision: Decided) -> str:
    return f"{printable(decision.purpose)} {decision.action or ''}".rstrip()


def placed_decision(decision: Decided) -> str:
    return f"{place(decision.episode, decision.step)}: {decision_text(decision)}"
