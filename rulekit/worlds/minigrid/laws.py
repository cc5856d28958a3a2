"""Which key opens the door, and how that changes in the course of a stream."""

from collections.abc import Mapping
from enum import Enum
from itertools import product
from random import Random
from typing import NamedTuple

from minigrid.core.constants import COLOR_NAMES

from rulekit.language.loader import parse_rules
from rulekit.language.program import Program
from rulekit.worlds.minigrid.layout import Layout


class Law(Enum):
    """A law of the lock. Its value is the condition that it puts on the key, as rule text."""

    MATCH = "color(Key, Colour), color(Door, Colour)"
    MASTER = "color(Key, {master})"
    MAT = "color(Key, Colour), mat(Mat), color(Mat, Colour)"

    def opener(self, layout: Layout) -> str:
        """The colour of the one key that opens the door."""
        return {
            Law.MATCH: layout.door_colour,
            Law.MASTER: layout.master_colour,
            Law.MAT: layout.mat_colour,
        }[self]

    def rules(self, master: str) -> Program:
        """Every true rule under this law, given the word for the master colour."""
        return parse_rules(f"""
            rule pickup_holds {{ when pickup(Key) if not holding(_) then holding(Key) }}
            rule drop_releases {{ when drop if holding(Key) then not holding(Key) }}
            rule {self.name.lower()}_opens_door {{
              when toggle(Door)
              if   holding(Key), {self.value.format(master=master)}, locked(Door)
              then open(Door), not locked(Door)
            }}
        """)


class Switch(NamedTuple):
    """A change of law, in a stream that may call its colours by made-up words throughout."""

    first: Law
    second: Law
    renames_colours: bool = False

    def palette(self, random: Random) -> dict[str, str]:
        """A different word for each of MiniGrid's colours."""
        words = random.sample(_NONSENSE, len(COLOR_NAMES)) if self.renames_colours else COLOR_NAMES
        return dict(zip(COLOR_NAMES, words, strict=True))


SWITCHES: Mapping[str, Switch] = {
    "master": Switch(Law.MATCH, Law.MASTER),
    "mat": Switch(Law.MATCH, Law.MAT),
    "renamed": Switch(Law.MASTER, Law.MATCH, renames_colours=True),
}

_NONSENSE = [
    "".join(sounds)
    for sounds in product(
        ("bl", "dr", "fr", "gl", "kw", "sn", "thr", "v", "z", "ask", "oth", "ul"),
        "aeiou",
        ("b", "g", "mb", "nt", "rv", "sk"),
        ("ax", "ek", "ib", "oz", "uf"),
    )
]
