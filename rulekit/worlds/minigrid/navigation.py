"""The skills that an agent is given: looking around and walking, in MiniGrid's primitive steps.

A navigator is handed a first view and a step function, never the environment. All that it knows
comes from partial views and dead reckoning.
"""

from collections import deque
from collections.abc import Callable, Mapping, Set
from typing import Any, SupportsFloat

from minigrid.core.actions import Actions

from rulekit.errors import RunError
from rulekit.worlds.minigrid.chart import Chart, Tile, in_view
from rulekit.worlds.minigrid.geometry import Cell, Pose

View = Mapping[str, Any]
Info = Mapping[str, Any]
Step = Callable[[Actions], tuple[View, SupportsFloat, bool, bool, Info]]


class Navigator:
    """The agent's body for one episode."""

    def __init__(self, step: Step, view: View, info: Info) -> None:
        self.chart = Chart()
        self.info = info
        self.ended = False
        self.rewarded = False
        self._step = step
        self._see(view, (0, 0))

    def send(self, primitive: Actions) -> None:
        """Take one primitive step and look again. Nothing is sent once the episode has ended."""
        if self.ended:
            return
        view, reward, terminated, truncated, self.info = self._step(primitive)
        self.ended = terminated or truncated
        self.rewarded = float(reward) > 0
        moved = primitive == Actions.forward and self.chart.tiles[self._pose.front].walkable
        self._see(view, self._pose.front if moved else self._pose.cell)

    def survey(self) -> None:
        """Look around until the whole room and its walls have been seen."""
        while not self.ended and (frontier := self.chart.frontier()):
            self._walk_until(lambda pose: any(in_view(pose, cell) for cell in frontier))

    def face(self, thing: Tile) -> None:
        """Walk up to a thing. One that is being carried is at hand already."""
        if cell := self.chart.find(thing):
            self._walk_until(lambda pose: pose.front == cell)

    def face_spare_cell(self) -> None:
        """Face the nearest empty cell where a key would be in nobody's way."""
        self._walk_until(lambda pose: self.chart.is_spare(pose.front))

    def leave_if_open(self) -> None:
        """Walk to the goal square, if an open door has brought it into view."""
        if goals := self.chart.cells("goal"):
            self._walk_until(lambda pose: pose.cell in goals)

    def _see(self, view: View, cell: Cell) -> None:
        self._pose = Pose(cell, int(view["direction"]))
        self.chart.record(self._pose, view["image"].tolist())

    def _walk_until(self, arrived: Callable[[Pose], bool]) -> None:
        for primitive in _route(self._pose, arrived, self.chart.floor()):
            self.send(primitive)


def _route(start: Pose, arrived: Callable[[Pose], bool], floor: Set[Cell]) -> tuple[Actions, ...]:
    """The fewest primitive steps to a pose that counts as arrived, by breadth-first search."""
    routes: dict[Pose, tuple[Actions, ...]] = {start: ()}
    queue = deque([start])
    while queue:
        pose = queue.popleft()
        if arrived(pose):
            return routes[pose]
        for primitive, result in (
            (Actions.right, pose.turned(1)),
            (Actions.left, pose.turned(-1)),
            (Actions.forward, Pose(pose.front, pose.direction)),
        ):
            if result.cell in floor and result not in routes:
                routes[result] = (*routes[pose], primitive)
                queue.append(result)
    raise RunError("the agent is stranded: no way through the MiniGrid room leads to its target")
