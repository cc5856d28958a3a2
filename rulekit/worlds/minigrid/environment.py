"""The MiniGrid environment: one room, a lock with a hidden opener, and a budget of tries."""

from itertools import product
from typing import Any, SupportsFloat

from minigrid.core.actions import Actions
from minigrid.core.grid import Grid
from minigrid.core.mission import MissionSpace
from minigrid.core.world_object import Door, Floor, Goal, Key, Wall
from minigrid.minigrid_env import MiniGridEnv

from rulekit.worlds.minigrid.layout import HEIGHT, ROOM, WIDTH, Layout

# A walk across the room takes some 15 steps, so this is several hundred of the agent's actions.
MAX_STEPS = 10_000


class HiddenLockDoor(Door):
    """A locked door that looks like any other, but whose key need not share its colour."""

    def __init__(self, color: str, opener: str) -> None:
        super().__init__(color, is_locked=True)
        self._opener = opener

    def toggle(self, env: MiniGridEnv, pos: tuple[int, int]) -> bool:
        if not self.is_locked:
            self.is_open = not self.is_open
            return True
        if isinstance(env.carrying, Key) and env.carrying.color == self._opener:
            self.is_locked, self.is_open = False, True
        return self.is_open


class KeyRoomEnv(MiniGridEnv):
    """Unlock the door with the key of the `opener` colour, and step onto the goal behind it.

    Every `toggle` spends one of `tries`, and the episode ends if the door is still locked after
    the last. `info["tries"]` says how many are left.
    """

    def __init__(self, layout: Layout, opener: str, tries: int) -> None:
        mission = MissionSpace(mission_func=lambda: "open the door and get to the goal")
        super().__init__(mission, width=WIDTH, height=HEIGHT, max_steps=MAX_STEPS)
        self._layout, self._opener, self._tries = layout, opener, tries

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        self._tries_left = self._tries
        view: Any = super().reset(seed=seed, options=options)[0]
        return view, {"tries": self._tries_left}

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        view: Any
        view, reward, terminated, truncated, _ = super().step(action)
        if action == Actions.toggle and self._tries_left:
            self._tries_left -= 1
        locked_in = self._door.is_locked and not self._tries_left
        return view, reward, terminated or locked_in, truncated, {"tries": self._tries_left}

    def _gen_grid(self, width: int, height: int) -> None:
        layout = self._layout
        self.grid = Grid(width, height)
        for cell in product(range(width), range(height)):
            if cell not in ROOM:
                self.put_obj(Wall(), *cell)
        for cell, colour in layout.keys.items():
            self.put_obj(Key(colour), *cell)
        self._door = HiddenLockDoor(layout.door_colour, self._opener)
        self.put_obj(self._door, *layout.door)
        self.put_obj(Floor(layout.mat_colour), *layout.mat)
        self.put_obj(Goal(), *layout.goal)
        self.agent_pos, self.agent_dir = layout.start
