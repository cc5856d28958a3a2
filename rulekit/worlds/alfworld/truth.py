"""The engine's hidden state in the words of the vocabulary. No agent may see it."""

from collections import defaultdict
from collections.abc import Iterable

from rulekit.language.facts import Fact
from rulekit.language.states import State
from rulekit.worlds.alfworld.commands import local_name

# The grammar and the goals take a lamp to be on once it has been toggled, and never read `isOn`.
_QUALITIES = {"ishot": "hot", "iscool": "cold", "isclean": "clean", "istoggled": "lit"}


def state_of(hidden_facts: Iterable[tuple[str, ...]]) -> State:
    """A state with nothing unknown, in which `at` holds of every receptacle at the agent's spot."""
    rows: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
    for predicate, *names in hidden_facts:
        rows[predicate].append(tuple(map(local_name, names)))
    spots = {spot for _, spot in rows["atlocation"]}
    receptacles = {receptacle for receptacle, _ in rows["receptacletype"]}
    items = {item for item, _ in rows["objecttype"]}
    facts = [
        *(Fact("receptacle", (receptacle,)) for receptacle in receptacles),
        *(Fact("item", (item,)) for item in items),
        *(Fact("kind", (thing, thing.rpartition("_")[0])) for thing in receptacles | items),
        *(Fact("at", (r,)) for r, spot in rows["receptacleatlocation"] if spot in spots),
        *(Fact("in", pair) for pair in rows["inreceptacle"]),
        *(Fact("holding", (item,)) for _, item in rows["holds"]),
        *(Fact("open" if row in rows["opened"] else "closed", row) for row in rows["openable"]),
        *(Fact(word, row) for predicate, word in _QUALITIES.items() for row in rows[predicate]),
    ]
    return State(frozenset(facts))
