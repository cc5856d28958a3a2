"""Task sentences as goals."""

import re
from dataclasses import dataclass
from itertools import combinations

from rulekit.errors import InputError
from rulekit.language.facts import excerpt
from rulekit.language.loader import parse_rules
from rulekit.language.rules import Goal

_PLACE = "in(Item, Place), kind(Place, {place})"


def _several(count: int) -> str:
    items = [f"Item{number}" for number in range(1, count + 1)]
    placed = [f"kind({item}, {{item}}), in({item}, Place)" for item in items]
    distinct = [f"{one} != {other}" for one, other in combinations(items, 2)]
    return ", ".join([*placed, *distinct, "kind(Place, {place})"])


# Under ALFWorld's name for each family of tasks: what its goal asks, then its two wordings.
_FAMILIES = {
    "pick_and_place_simple": (
        "kind(Item, {item}), " + _PLACE,
        "put a {item} in {place}",
        "put some {item} on {place}",
    ),
    "pick_clean_then_place_in_recep": (
        "kind(Item, {item}), clean(Item), " + _PLACE,
        "put a clean {item} in {place}",
        "clean some {item} and put it in {place}",
    ),
    "pick_heat_then_place_in_recep": (
        "kind(Item, {item}), hot(Item), " + _PLACE,
        "put a hot {item} in {place}",
        "heat some {item} and put it in {place}",
    ),
    "pick_cool_then_place_in_recep": (
        "kind(Item, {item}), cold(Item), " + _PLACE,
        "put a cool {item} in {place}",
        "cool some {item} and put it in {place}",
    ),
    "pick_two_obj_and_place": (
        _several(2),
        "put two {item} in {place}",
        "find two {item} and put them in {place}",
    ),
    "pick_three_obj_and_place": (
        _several(3),
        "put three {item} in {place}",
        "find three {item} and put them in {place}",
    ),
    "look_at_obj_in_light": (
        "kind(Item, {item}), holding(Item), "
        "kind(Lamp, {place}), lit(Lamp), in(Lamp, Place), at(Place)",
        "look at {item} under the {place}",
        "examine the {item} with the {place}",
    ),
}
_WORDINGS = [
    (family, re.compile(wording.format(item="([a-z]+)", place="([a-z]+)") + r"\.?"))
    for family, (_, *wordings) in _FAMILIES.items()
    for wording in wordings
]


@dataclass(frozen=True, slots=True)
class Task:
    """What a sentence asks for."""

    sentence: str
    family: str
    item: str
    place: str
    """The kind of receptacle to put the item in, or the kind of lamp to see it by."""

    @classmethod
    def read(cls, sentence: str, game: str = "<text>") -> "Task":
        """Raises `InputError`, naming the game, unless this is one of ALFWorld's own wordings."""
        for family, wording in _WORDINGS:
            if found := wording.fullmatch(sentence.strip()):
                return cls(sentence, family, found[1], found[2])
        raise InputError(
            f"{game}: cannot read the task {excerpt(sentence)}; only ALFWorld's templates "
            "are understood, such as `put a hot egg in garbagecan`"
        )

    @property
    def goal(self) -> Goal:
        """The conditions under which the game is won, in the words of the vocabulary."""
        conditions = _FAMILIES[self.family][0].format(item=self.item, place=self.place)
        return parse_rules(f"goal task {{ if {conditions} }}").goals[0]
