"""Which values a condition may name.

`color(Door, red)` describes a situation, while `serial(Door, 17)` only picks out one door. Nothing
in a log says which is which, so the difference is read from how values recur.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rulekit.language.facts import Fact, Signature, Value

Slot = tuple[Signature, int]
"""One argument position of one predicate."""

Constants = frozenset[tuple[Slot, Value]]


class Census:
    """Where each value has been seen, from pairs of an episode and facts that held in it."""

    def __init__(self, sightings: Iterable[tuple[object, Iterable[Fact]]]) -> None:
        seen: dict[Fact, set[object]] = defaultdict(set)
        for episode, facts in sightings:
            for fact in facts:
                seen[fact].add(episode)
        self._episodes: dict[tuple[Slot, Value], set[object]] = defaultdict(set)
        self._facts: dict[tuple[Slot, Value], set[Fact]] = defaultdict(set)
        for fact, episodes in seen.items():
            for place in places(fact):
                self._episodes[place] |= episodes
                self._facts[place].add(fact)
        self.subjects = {fact.args[0] for fact in seen if fact.args}
        """The values that something is said about."""
        self.has_numbers = not all(isinstance(value, str) for _, value in self._episodes)

    def recurring(self) -> Constants:
        """Values that fill the same slot in more than one episode."""
        return frozenset(place for place, episodes in self._episodes.items() if len(episodes) > 1)

    def flags(self) -> Constants:
        """Values like `rain` in `weather(rain)`: some recur there, and none is seen elsewhere."""
        slots = {slot for slot, _ in self.recurring() if slot[0][1] == 1}
        uses = Counter(value for _, value in self._episodes)
        return frozenset(p for p in self._episodes if p[0] in slots and uses[p[1]] == 1)

    def properties(self) -> Constants:
        """Values of a slot in which different things have shared a value across episodes.

        A value there counts even at first sight, unless it is itself a thing with facts of its own.
        """
        recurring = self.recurring()
        shared = {place[0] for place in recurring if len(self._facts[place]) > 1}
        return frozenset(
            (slot, value)
            for slot, value in self._episodes
            if slot in shared and ((slot, value) in recurring or value not in self.subjects)
        )


@lru_cache(maxsize=1 << 13)
def places(fact: Fact) -> Sequence[tuple[Slot, Value]]:
    signature = fact.signature
    return [((signature, position), value) for position, value in enumerate(fact.args)]
