"""The part of a world that an agent may use, with the world's faults reported as its own."""

from dataclasses import replace

from rulekit.language.facts import Fact
from rulekit.language.states import State
from rulekit.loop.world import Observation, World
from rulekit.worlds.recipes import world_code


class Guarded:
    def __init__(self, world: World) -> None:
        self._world = world
        with world_code():
            self.program = replace(world.program, rules=())

    def reset(self, episode: int) -> Observation:
        with world_code():
            return _checked(self._world.reset(episode))

    def step(self, action: Fact) -> Observation:
        with world_code():
            return _checked(self._world.step(action))


def _checked(seen: object) -> Observation:
    if not isinstance(seen, Observation):
        raise TypeError(f"`reset` and `step` return an `Observation`, not {type(seen).__name__}")
    if not isinstance(seen.state, State):
        raise TypeError("an observation's `state` is a `State`; write State.of(facts)")
    if not all(isinstance(action, Fact) for action in seen.actions):
        raise TypeError("each of an observation's `actions` is a `Fact`; write Fact.parse(text)")
    return seen
