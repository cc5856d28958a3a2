"""When, in one episode, to ask a model for rules."""

import logging
from collections.abc import Callable, Sequence

from rulekit.beliefs.belief import Update
from rulekit.beliefs.events import Acted
from rulekit.beliefs.knowledge import Knowledge
from rulekit.errors import Unanswered
from rulekit.language.rules import Goal
from rulekit.language.states import UNOBSERVED
from rulekit.llm.proposer import Proposer
from rulekit.loop.choices import Habits
from rulekit.loop.world import Observation

logger = logging.getLogger("rulekit")


class Adviser:
    """Spends the episode's questions. One that gets no answer costs the agent nothing else."""

    def __init__(self, proposer: Proposer | None, knowledge: Knowledge, habits: Habits) -> None:
        self._proposer, self._knowledge = proposer, knowledge
        self.questions = habits.questions
        self.has_guessed = False
        self._considered = len(knowledge.transitions)

    def recall(self, step: Acted) -> None:
        """Go on from a step of an interrupted run, as if it were about to be recorded."""
        self.questions, self.has_guessed = step.questions, step.has_guessed
        self._considered = len(self._knowledge.transitions)

    def at_the_start(self, seen: Observation) -> list[Update]:
        """The model's prior, if the agent has no experience yet."""
        if self._knowledge.transitions:
            return []
        self.has_guessed = True
        return self._ask(lambda proposer: proposer.prior(seen.actions, seen.state.true))

    def without_a_plan(self, goals: Sequence[Goal], seen: Observation) -> list[Update]:
        """Guesses at a way to the goal, once an episode."""
        if self.has_guessed or not goals or seen.state == UNOBSERVED:
            return []
        self.has_guessed = True
        return self._ask(lambda proposer: proposer.unblock(goals[0], seen.state, seen.actions))

    def after_a_step(self) -> list[Update]:
        """An explanation, if a step that has been recorded since the last call was a surprise."""
        surprises = self._knowledge.surprises.values()
        latest = max((positions[-1] for positions in surprises if positions), default=-1)
        is_new, self._considered = latest >= self._considered, len(self._knowledge.transitions)
        if not is_new:
            return []
        return self._ask(lambda proposer: proposer.explain(latest))

    def _ask(self, question: Callable[[Proposer], list[Update]]) -> list[Update]:
        if not (self._proposer and self.questions):
            return []
        self.questions -= 1
        try:
            return question(self._proposer)
        except Unanswered as error:
            logger.warning("no rule was proposed; %s", error)
            return []
