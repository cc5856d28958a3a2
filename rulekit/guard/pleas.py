"""Retries of marked actions. A person may take minutes to answer, and nothing may wait on that.

So a check that needs approval is made in two jobs of the worker. The first puts the request on
record and returns a `Plea`. The caller's own thread asks, and the second decides afresh.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from rulekit.errors import InputError
from rulekit.exchange.calls.names import tool_name
from rulekit.language.facts import excerpt, is_name
from rulekit.loop.risk.approval import Approve, Request
from rulekit.loop.risk.budget import Limits

T = TypeVar("T")


@dataclass(frozen=True)
class Plea(Generic[T]):
    number: int
    request: Request
    otherwise: T
    """The decision if the answer cannot be acted on."""


def limits_for_tools(
    budget: float,
    costs: Mapping[str, float] | None,
    irreversible: Collection[str],
    approve: Approve,
) -> Limits:
    """A name marks the tool however that is spelt, and an action of exactly that name."""
    marks = Limits.of(budget, costs, irreversible).marks
    return Limits.of(
        budget,
        {each: cost for name, cost in marks.costs.items() for each in _spellings(name)},
        {each for name in marks.irreversible for each in _spellings(name)},
        approve,
    )


def _spellings(name: str) -> set[str]:
    if not name.strip() or "*" in name or "," in name:  # it would protect nothing, and say nothing
        raise InputError(f"a mark names one tool in full, not {excerpt(repr(name))}")
    return set(filter(is_name, (name, tool_name(name))))
