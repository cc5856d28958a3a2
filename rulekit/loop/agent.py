"""The loop itself: decide, act, compare, update."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from random import Random

from rulekit.beliefs.belief import Update
from rulekit.beliefs.beliefs import Beliefs
from rulekit.language.states import State, Transition
from rulekit.loop.actor import Actor, Habits
from rulekit.loop.world import Observation, World


@dataclass(frozen=True, slots=True)
class Outcome:
    """How an episode went, and what it did to the rules."""

    episode: int
    success: bool
    steps: int
    updates: tuple[Update, ...] = ()


@dataclass(frozen=True)
class Agent:
    """Plays a world's episodes with a set of beliefs."""

    world: World
    beliefs: Beliefs
    seed: int = 0
    habits: Habits = field(default_factory=Habits)
    perceive: Callable[[str], State] | None = None
    """Reads each observation's text. Without it, the agent takes the adapter's own facts."""
    stream: str = ""
    """Goes before each episode's number in the ledger, to tell streams apart."""
    frozen: bool = False
    """Act on the committed rules as they are, test nothing and record nothing."""

    def play(self, number: int) -> Outcome:
        """Play one episode. Each step is in the ledger, with its decision, before the next."""
        store, name = self.beliefs.store, f"{self.stream}{number}"
        self.beliefs.add(self.world.program)
        seen = self._perceived(self.world.reset(number))
        episode = self.beliefs.episode(name, seen.state)
        random = Random(f"{self.seed}/{number}")
        goals = self.world.program.goals
        actor = Actor(
            store.knowledge, goals, seen, self.habits, random, experiments=not self.frozen
        )
        updates: list[Update] = []
        steps = 0
        while steps < self.habits.steps and not seen.done:
            choices = actor.choose(seen)
            if not choices or choices[-1].purpose == "veto":
                break
            action, before = choices[-1].action, seen.state
            seen = self._perceived(self.world.step(action))
            step = Transition(name, steps, before, action, seen.state, seen.ok, seen.error)
            actor.observe(choices[-1], step)
            if not self.frozen:
                with store.writing():
                    for choice in choices:
                        episode.decide(choice.purpose, choice.rules, choice.action)
                    updates += episode.record(action, seen.state, ok=seen.ok, error=seen.error)
            steps += 1
        return Outcome(number, seen.success, steps, tuple(updates))

    def _perceived(self, seen: Observation) -> Observation:
        return replace(seen, state=self.perceive(seen.text)) if self.perceive else seen
