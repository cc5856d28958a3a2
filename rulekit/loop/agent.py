"""The loop itself: decide, act, compare, update."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from rulekit.beliefs.belief import Update
from rulekit.beliefs.beliefs import Beliefs
from rulekit.language.facts import Fact
from rulekit.language.rules import Goal
from rulekit.language.states import Transition
from rulekit.llm.proposer import Proposer
from rulekit.loop.actor import Actor
from rulekit.loop.adviser import Adviser
from rulekit.loop.choices import Chooser, Habits
from rulekit.loop.recorder import Recorder
from rulekit.loop.seeking.experience import Experience
from rulekit.loop.seeking.seeker import Seeker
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
    perceive: Callable[[Observation, Fact | None], Observation] = lambda seen, action: seen
    """It is told the action just taken. By default, the agent takes the adapter's own facts."""
    proposer: Proposer | None = None
    stream: str = ""
    """Goes before each episode's number in the ledger, to tell streams apart."""
    frozen: bool = False
    """Act on the committed rules as they are, test nothing and record nothing."""
    experience: Experience = field(default_factory=Experience)

    def play(self, number: int) -> Outcome:
        """Play one episode, and record each step with its decision."""
        store, name = self.beliefs.store, f"{self.stream}{number}"
        self.beliefs.add(self.world.program)
        seen = self.perceive(self.world.reset(number), None)
        goals = [seen.goal] if seen.goal else self.world.program.goals
        actor = self._actor(goals, seen, Random(f"{self.seed}/{number}"))
        recorder = Recorder(store, seen)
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
            seen = self.perceive(self.world.step(action), action)
            step = Transition(name, steps, before, action, seen.state, seen.ok, seen.error)
            actor.observe(choices[-1], step)
            if not self.frozen:
                updates += recorder.add(choices, step)
                updates += adviser.after_a_step()
            steps += 1
        return Outcome(number, seen.success, steps, (*updates, *recorder.flush()))

    def _actor(self, goals: Sequence[Goal], start: Observation, random: Random) -> Chooser:
        knowledge, experiments = self.beliefs.store.knowledge, not self.frozen
        if start.is_partial and goals:
            return Seeker(
                knowledge, goals[0], self.experience, self.habits, random, experiments=experiments
            )
        return Actor(knowledge, goals, start, self.habits, random, experiments=experiments)
