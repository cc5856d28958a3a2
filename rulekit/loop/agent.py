"""The loop itself: decide, act, compare, update."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from rulekit.beliefs.belief import Update
from rulekit.beliefs.beliefs import Beliefs
from rulekit.language.states import Transition
from rulekit.llm.proposer import Proposer
from rulekit.loop.actor import Actor, Habits
from rulekit.loop.adviser import Adviser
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
    perceive: Callable[[Observation], Observation] = lambda seen: seen
    """By default, the agent takes the adapter's own facts."""
    proposer: Proposer | None = None
    stream: str = ""
    """Goes before each episode's number in the ledger, to tell streams apart."""
    frozen: bool = False
    """Act on the committed rules as they are, test nothing and record nothing."""

    def play(self, number: int) -> Outcome:
        """Play one episode. Each step is in the ledger, with its decision, before the next."""
        store, name = self.beliefs.store, f"{self.stream}{number}"
        self.beliefs.add(self.world.program)
        seen = self.perceive(self.world.reset(number))
        episode = self.beliefs.episode(name, seen.state)
        random = Random(f"{self.seed}/{number}")
        goals = self.world.program.goals
        actor = Actor(
            store.knowledge, goals, seen, self.habits, random, experiments=not self.frozen
        )
        adviser = Adviser(None if self.frozen else self.proposer, store.knowledge, self.habits)
        updates = adviser.at_the_start(seen)
        steps = 0
        while steps < self.habits.steps and not seen.done:
            choices = actor.choose(seen)
            is_lost = not choices or choices[-1].purpose in ("explore", "veto")
            if is_lost and (guesses := adviser.without_a_plan(goals, seen)):
                updates += guesses
                continue
            if not choices or choices[-1].purpose == "veto":
                break
            action, before = choices[-1].action, seen.state
            seen = self.perceive(self.world.step(action))
            step = Transition(name, steps, before, action, seen.state, seen.ok, seen.error)
            actor.observe(choices[-1], step)
            if not self.frozen:
                with store.writing():
                    for choice in choices:
                        episode.decide(choice.purpose, choice.rules, choice.action)
                    updates += episode.record(action, seen.state, ok=seen.ok, error=seen.error)
                updates += adviser.after_a_step()
            steps += 1
        return Outcome(number, seen.success, steps, tuple(updates))
