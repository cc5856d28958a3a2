"""Cells and poses on a grid, in MiniGrid's conventions: x grows rightwards and y downwards."""

from collections.abc import Iterable, Set
from typing import NamedTuple

Cell = tuple[int, int]

HEADINGS = ((1, 0), (0, 1), (-1, 0), (0, -1))
"""One step forward, for each of MiniGrid's four directions."""


class Pose(NamedTuple):
    """A cell, and a direction to face."""

    cell: Cell
    direction: int

    @property
    def front(self) -> Cell:
        return self.offset(ahead=1)

    def offset(self, ahead: int, right: int = 0) -> Cell:
        """The cell that lies so many steps ahead and so many to the right."""
        (x, y), (dx, dy) = self.cell, HEADINGS[self.direction]
        return x + ahead * dx - right * dy, y + ahead * dy + right * dx

    def bearing(self, cell: Cell) -> tuple[int, int]:
        """How far ahead and how far to the right a cell lies. The inverse of `offset`."""
        x, y = cell[0] - self.cell[0], cell[1] - self.cell[1]
        dx, dy = HEADINGS[self.direction]
        return x * dx + y * dy, y * dx - x * dy

    def turned(self, quarters: int) -> "Pose":
        """This pose after so many quarter turns to the right."""
        return Pose(self.cell, (self.direction + quarters) % len(HEADINGS))


def neighbours(cell: Cell) -> list[Cell]:
    x, y = cell
    return [(x + dx, y + dy) for dx, dy in HEADINGS]


def within_reach(targets: Iterable[Cell], floor: Set[Cell]) -> bool:
    """Whether, from anywhere on the floor, one can walk up to every target."""
    pending, unvisited = [min(floor)], set(floor)
    while pending:
        cell = pending.pop()
        if cell in unvisited:
            unvisited.remove(cell)
            pending += neighbours(cell)
    return not unvisited and not any(floor.isdisjoint(neighbours(cell)) for cell in targets)
