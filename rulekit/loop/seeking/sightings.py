"""Where things of each kind have turned up, and so where to look first."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rulekit.language.facts import ANY, Fact
from rulekit.language.view import View

_KINDS = 20  # a rough number of kinds that a find could be of
_HALVING_MISSES = 3


@dataclass
class Sightings:
    looks: Counter[str] = field(default_factory=Counter)
    """For each kind of place, the steps spent on seeing into one."""
    finds: dict[str, Counter[str]] = field(default_factory=dict)
    """For each kind of place, how many of them held each kind of thing."""

    @classmethod
    def from_json(cls, places: Mapping[str, Any]) -> "Sightings":
        looks = Counter({place: int(seen["looks"]) for place, seen in places.items()})
        return cls(looks, {place: Counter(seen["finds"]) for place, seen in places.items()})

    def to_json(self) -> dict[str, Any]:
        return {
            place: {"looks": looks, "finds": dict(sorted(self.finds.get(place, {}).items()))}
            for place, looks in sorted(self.looks.items())
        }

    def note(self, before: View, action: Fact, after: View) -> None:
        for place, question in before.hiding_places():
            kind = before.kind(place)
            if question not in after.state.unknown:
                facts = filter(question.overlaps, after.state.true)
                found = {after.kind(fact.args[question.args.index(ANY)]) for fact in facts}
                self.finds.setdefault(kind, Counter()).update(found)
                self.looks[kind] += 1
            elif action.args == (place,) and before.is_unseen(place):
                self.looks[kind] += 1

    def promise(self, wanted: str, place: str, misses: int = 0) -> float:
        """Finds for each step of looking, given how many such places were in vain this time.

        A kind that has never been found there goes by how full such places are.
        """
        finds, looks = self.finds.get(place, Counter()), self.looks[place]
        fullness = (finds.total() + 1) / (looks + 1)
        rate = (finds[wanted] + fullness / _KINDS) / (looks + 1)
        return rate * _HALVING_MISSES / (_HALVING_MISSES + misses)
