"""What experiments have spent and asked, read from a ledger's events."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from rulekit.beliefs.events import Answered, Asked, Spent

Entry = Asked | Answered | Spent


@dataclass(frozen=True, slots=True)
class Question:
    """A request, and what came of it. One that is still open, or was interrupted, is a no."""

    asked: Asked
    is_granted: bool = False
    fault: str | None = "no answer came"
    """Why nobody's own answer is on record."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self.asked) | {"granted": self.is_granted, "fault": self.fault}


@dataclass(frozen=True, slots=True)
class Account:
    """The risks of one run, or of a whole ledger. `left` always counts the whole ledger."""

    budget: float
    left: float
    experiments: tuple[Spent, ...]
    """Each step of an experiment that was taken with a marked action."""
    requests: tuple[Question, ...]
    unaffordable: tuple[str, ...]
    """The actions that cost more than is left."""

    @property
    def spent(self) -> float:
        return total(step.cost for step in self.experiments)

    def spent_on(self, name: str) -> float:
        return total(step.cost for step in self.experiments if step.name == name)

    @property
    def irreversible(self) -> int:
        return sum(step.irreversible for step in self.experiments)

    @property
    def refused(self) -> int:
        return sum(not request.is_granted for request in self.requests)

    def to_json(self) -> dict[str, Any]:
        """JSON has no infinity, so a budget without limit is null."""
        is_limited = self.budget < math.inf
        return {
            "budget": self.budget if is_limited else None,
            "spent": self.spent,
            "left": self.left if is_limited else None,
            "irreversible": self.irreversible,
            "asked": len(self.requests),
            "refused": self.refused,
            "unaffordable": list(self.unaffordable),
            "experiments": [asdict(step) for step in self.experiments],
            "requests": [request.to_json() for request in self.requests],
        }


def questions(entries: Sequence[Entry]) -> list[Question]:
    answers = {entry.request: entry for entry in entries if isinstance(entry, Answered)}
    return [
        Question(asked, answer.granted, answer.fault)
        if (answer := answers.get(asked.request))
        else Question(asked)
        for asked in entries
        if isinstance(asked, Asked)
    ]


def total(amounts: Iterable[float]) -> float:
    """Rounded, so that three steps at 0.1 fit a budget of 0.3."""
    return float(f"{math.fsum(amounts):.12g}")
