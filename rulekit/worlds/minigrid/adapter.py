"""MiniGrid as a `World`: a stream of episodes, and the agent's commands as primitive steps."""

from collections.abc import Mapping
from functools import cached_property
from importlib.resources import files
from random import Random

from minigrid.core.actions import Actions
from minigrid.core.constants import COLOR_NAMES

from rulekit.errors import InputError
from rulekit.language.facts import Fact, excerpt
from rulekit.language.loader import parse_rules
from rulekit.language.program import Program
from rulekit.loop.world import Observation
from rulekit.worlds.minigrid.environment import KeyRoomEnv
from rulekit.worlds.minigrid.laws import SWITCHES, Law
from rulekit.worlds.minigrid.layout import Layout
from rulekit.worlds.minigrid.navigation import Navigator
from rulekit.worlds.minigrid.scene import Scene
from rulekit.worlds.options import whole_number


class MiniGridDrift:
    """Rooms with five keys and a locked door, whose law changes after `switch_after` episodes.

    `switch` names one of `SWITCHES`, and `tries` is how often the door may be tried in an episode.
    A room depends on the seed and the episode's number alone, so nothing in it marks the change.
    """

    def __init__(
        self, seed: int, *, switch: str = "master", switch_after: int = 20, tries: int = 3
    ) -> None:
        if not isinstance(switch, str) or switch not in SWITCHES:
            choices = ", ".join(SWITCHES)
            raise InputError(f"`switch` must be one of {choices}, not {excerpt(repr(switch))}")
        self._seed = whole_number("seed", seed)
        self._switch = SWITCHES[switch]
        self._switch_after = whole_number("switch_after", switch_after, least=0)
        self._tries = whole_number("tries", tries, least=1)
        self._master = self._random("master").choice(COLOR_NAMES)
        self._palette = self._switch.palette(self._random("palette"))
        self._episode: _Episode | None = None

    @cached_property
    def program(self) -> Program:
        """The vocabulary and the goal. It holds no rules."""
        source = files("rulekit.agents") / "worlds" / "minigrid.rules"
        return parse_rules(source.read_text(encoding="utf-8"), source.name)

    def reset(self, episode: int) -> Observation:
        """Start the episode with this number, counted from 1, and look around its room."""
        law = self._law(episode)
        layout = Layout.draw(self._random(f"episode {episode}"), self._master)
        environment = KeyRoomEnv(layout, law.opener(layout), self._tries)
        navigator = Navigator(environment.step, *environment.reset())
        navigator.survey()
        self._episode = _Episode(episode, navigator, self._palette)
        return self._episode.observe()

    def step(self, action: Fact) -> Observation:
        """Take one of the last observation's actions. Anything else raises `InputError`."""
        if self._episode is None:
            raise InputError("no episode has begun; call `reset` first")
        self._episode.act(action)
        return self._episode.observe()

    def true_rules(self, episode: int) -> Program:
        """The rules in force in this episode, to be read against `program`."""
        return self._law(episode).rules(self._palette[self._master])

    def _law(self, episode: int) -> Law:
        switched = whole_number("episode", episode, least=1) > self._switch_after
        return self._switch.second if switched else self._switch.first

    def _random(self, purpose: str) -> Random:
        # Text seeds go through SHA-512: the same in every process, and -1 differs from 1.
        return Random(f"{self._seed:x} {purpose}")


class _Episode:
    """The agent's side of an episode. It holds no environment, no layout and no law."""

    def __init__(self, number: int, navigator: Navigator, palette: Mapping[str, str]) -> None:
        self._number, self._navigator, self._palette = number, navigator, palette

    def observe(self) -> Observation:
        scene, navigator = self._scene(), self._navigator
        return Observation(
            scene.state(),
            scene.actions(),
            scene.text(),
            tries={"toggle": navigator.info["tries"]},
            done=navigator.ended,
            success=navigator.rewarded,
        )

    def act(self, action: Fact) -> None:
        """Get into position and send the primitive of the same name. MiniGrid decides the rest."""
        scene, navigator = self._scene(), self._navigator
        if navigator.ended:
            raise InputError("the episode is over; call `reset` to start another")
        if not isinstance(action, Fact):
            raise InputError(f"an action must be a `Fact`, not {excerpt(repr(action))}")
        if action not in scene.actions():
            choices = ", ".join(map(str, scene.actions()))
            raise InputError(f"{excerpt(str(action))} is no action here; choose from {choices}")
        if action.args:
            navigator.face(scene.things[str(action.args[0])])
        else:
            navigator.face_spare_cell()
        navigator.send(Actions[action.name])
        navigator.leave_if_open()

    def _scene(self) -> Scene:
        return Scene(self._navigator.chart, self._number, self._palette)
