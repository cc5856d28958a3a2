"""Where things stand in one episode. A layout knows nothing of the law in force."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from random import Random

from minigrid.core.constants import COLOR_NAMES

from rulekit.worlds.minigrid.geometry import HEADINGS, Cell, Pose, within_reach

KEYS = 5

# The room is wider than MiniGrid's 7x7 view. Around it run a wall, and a margin for the goal.
WIDTH, HEIGHT = 12, 10
ROOM = frozenset(product(range(2, WIDTH - 2), range(2, HEIGHT - 2)))

_CELLS = sorted(ROOM)
_FACING_A_WALL = [
    pose
    for pose in (Pose(cell, direction) for cell in _CELLS for direction in range(len(HEADINGS)))
    if pose.front not in ROOM
]


@dataclass(frozen=True, slots=True)
class Layout:
    """A room in which every key and the door can be reached.

    The door's colour, the mat's colour and the master colour all differ, and each has its key.
    """

    start: Pose
    keys: Mapping[Cell, str]
    door: Cell
    goal: Cell
    mat: Cell
    door_colour: str
    mat_colour: str
    master_colour: str

    @classmethod
    def draw(cls, random: Random, master_colour: str) -> "Layout":
        others = random.sample([c for c in COLOR_NAMES if c != master_colour], KEYS - 1)
        while True:
            doorstep = random.choice(_FACING_A_WALL)
            start, mat, *keys = random.sample(_CELLS, 2 + KEYS)
            if within_reach([*keys, doorstep.front], ROOM.difference(keys)):
                return cls(
                    start=Pose(start, random.randrange(len(HEADINGS))),
                    keys=dict(zip(keys, [master_colour, *others], strict=True)),
                    door=doorstep.front,
                    goal=doorstep.offset(ahead=2),
                    mat=mat,
                    door_colour=others[0],
                    mat_colour=others[1],
                    master_colour=master_colour,
                )
