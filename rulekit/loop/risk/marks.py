"""Which actions are costly or irreversible, and how they compare."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from rulekit.errors import InputError
from rulekit.language.facts import excerpt
from rulekit.language.vocabulary import Vocabulary


@dataclass(frozen=True)
class Marks:
    """By the actions' names. It is false if no action is marked."""

    costs: Mapping[str, float] = field(default_factory=dict)
    irreversible: Collection[str] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.costs, Mapping) and _are_names(self.costs.keys())):
            raise InputError("`costs` gives a number for the name of each costly action")
        for name, cost in self.costs.items():
            if not (is_amount(cost) and cost < math.inf):
                raise InputError(f"the cost of {excerpt(name)} must be a number, 0 or more")
        if isinstance(self.irreversible, str | Mapping) or not _are_names(self.irreversible):
            raise InputError("`irreversible` is a list of the names of actions")

    def over(self, vocabulary: Vocabulary) -> "Marks":
        """These and the vocabulary's. A cost here replaces its cost, and no mark is reversed."""
        actions = vocabulary.actions.values()
        return Marks(
            {action.name: action.cost for action in actions if action.cost} | dict(self.costs),
            {action.name for action in actions if action.is_irreversible}.union(self.irreversible),
        )

    def cost(self, name: str) -> float:
        return self.costs.get(name, 0)

    @cached_property
    def risks(self) -> dict[str, float]:
        """Each marked action, as a multiple of the least risky. So the unit of cost is no matter.

        To be irreversible adds twice the greatest cost, which puts it above all that can be undone.
        """
        surcharge = 2 * max(self.costs.values(), default=0) or 1
        names = sorted({*self.costs, *self.irreversible})
        sums = {name: self.cost(name) + surcharge * (name in self.irreversible) for name in names}
        least = min(filter(None, sums.values()), default=1)
        return {name: each / least for name, each in sums.items() if each}

    def __contains__(self, name: str) -> bool:
        return name in self.risks

    def __bool__(self) -> bool:
        return bool(self.risks)


def is_amount(value: object) -> bool:
    """Whether it is a number, 0 or more. Infinity is one, and a whole number past floats is not."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return 0 <= value < 1e300 or value == math.inf


def _are_names(names: object) -> bool:
    return isinstance(names, Collection) and all(isinstance(name, str) for name in names)
