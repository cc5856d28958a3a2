"""A map of the room, pieced together from MiniGrid's partial views."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from minigrid.core.constants import IDX_TO_COLOR, IDX_TO_OBJECT, STATE_TO_IDX

from rulekit.worlds.minigrid.geometry import Cell, Pose, neighbours, within_reach

VIEW = 7
_THINGS = ("key", "door", "floor")

Image = Sequence[Sequence[Sequence[int]]]
"""A view's codes, by column and then by row. The viewer is at the bottom centre, facing up."""


class Tile(NamedTuple):
    """What a view shows of one cell. Only a door's `state` means anything."""

    kind: str
    colour: str = ""
    state: str = ""

    @property
    def identity(self) -> tuple[str, str]:
        """No two things in a room share both kind and colour."""
        return self.kind, self.colour

    @property
    def walkable(self) -> bool:
        return self.kind in ("empty", "floor", "goal") or self.is_open_door

    @property
    def is_open_door(self) -> bool:
        return self.kind == "door" and self.state == "open"


class Chart:
    """What has been seen so far, and nothing else. Cells are relative to where the agent began."""

    def __init__(self) -> None:
        self.tiles: dict[Cell, Tile] = {}
        self.carried: Tile | None = None
        self._things: dict[tuple[str, str], Tile] = {}

    def record(self, pose: Pose, image: Image) -> None:
        """Take in the view from this pose."""
        for column, codes in enumerate(image):
            for row, code in enumerate(codes):
                tile = _decode(*code)
                if tile.kind == "unseen":
                    continue
                if tile.kind in _THINGS:
                    self._things[tile.identity] = tile
                cell = pose.offset(ahead=VIEW - 1 - row, right=column - VIEW // 2)
                if cell == pose.cell:
                    # The viewer's own cell shows what is in its hands, not what is underfoot.
                    self.carried = None if tile.kind == "empty" else tile
                    self.tiles.setdefault(cell, Tile("empty"))
                else:
                    self.tiles[cell] = tile

    def things(self) -> list[Tile]:
        """The keys, doors and floor tiles, each as last seen, in order of first sight."""
        return list(self._things.values())

    def cells(self, *kinds: str) -> list[Cell]:
        return [cell for cell, tile in self.tiles.items() if tile.kind in kinds]

    def find(self, thing: Tile) -> Cell | None:
        """Where a thing lies, or None if it lies nowhere."""
        return next((c for c, tile in self.tiles.items() if tile.identity == thing.identity), None)

    def floor(self) -> set[Cell]:
        """The cells that can be walked on."""
        return {cell for cell, tile in self.tiles.items() if tile.walkable}

    def frontier(self) -> set[Cell]:
        """The unseen cells that border on the inside of the room."""
        inside = self.cells("empty", "floor", "key")
        return {cell for seen in inside for cell in neighbours(seen) if cell not in self.tiles}

    def is_spare(self, cell: Cell) -> bool:
        """Whether this cell is empty, and an obstacle there would cut nothing off."""
        return (
            cell in self.tiles
            and self.tiles[cell].kind == "empty"
            and within_reach([cell, *self.cells("key", "door")], self.floor() - {cell})
        )


def in_view(pose: Pose, cell: Cell) -> bool:
    """Whether the view from this pose covers the cell, walls aside."""
    ahead, right = pose.bearing(cell)
    return 0 <= ahead < VIEW and abs(right) <= VIEW // 2


@cache
def _decode(kind: int, colour: int, state: int) -> Tile:
    states = {code: name for name, code in STATE_TO_IDX.items()}
    return Tile(IDX_TO_OBJECT[kind], IDX_TO_COLOR[colour], states[state])
