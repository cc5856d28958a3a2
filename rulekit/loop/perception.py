"""Seeing through a model that sometimes gives no answer."""

import logging
from dataclasses import replace

from rulekit.errors import RunError, Unanswered
from rulekit.language.facts import Fact
from rulekit.language.situation import Situation
from rulekit.language.states import UNOBSERVED
from rulekit.llm.perceiver import Perceiver
from rulekit.loop.world import Observation

MAX_FAULTS_IN_A_ROW = 3

logger = logging.getLogger("rulekit")


class Perception:
    """Replaces each observation's facts with a reading of its text.

    Partial texts are added up over an episode, and then the actions and `ok` are the model's too.
    """

    def __init__(self, perceiver: Perceiver) -> None:
        self._perceiver = perceiver
        self._situation = Situation(perceiver.vocabulary)
        self._faults = 0

    def __call__(self, seen: Observation, action: Fact | None) -> Observation:
        """What the agent makes of what it saw after an action, or at the start of an episode.

        Without an answer everything is unknown, and neither step around it is evidence.
        """
        if action is None:
            self._situation = Situation(self._perceiver.vocabulary)
        try:
            seen = self._read(seen, action)
        except Unanswered as error:
            self._faults += 1
            if self._faults >= MAX_FAULTS_IN_A_ROW:
                raise RunError(f"{self._faults} readings in a row failed; {error}") from None
            logger.warning("an observation stays unknown; %s", error)
            return replace(self._missed(seen), error="unobserved")
        was_blind, self._faults = self._faults > 0, 0
        return replace(seen, error="unobserved") if was_blind else seen

    def _read(self, seen: Observation, action: Fact | None) -> Observation:
        if not seen.is_partial:
            return replace(seen, state=self._perceiver.read(seen.text))
        report = self._perceiver.report(without_task(seen))
        self._situation.update(report, action)
        return self._remembered(seen, report.ok if action else None)

    def _missed(self, seen: Observation) -> Observation:
        if not seen.is_partial:
            return replace(seen, state=UNOBSERVED)
        self._situation.forget()
        return self._remembered(seen, None)

    def _remembered(self, seen: Observation, ok: bool | None) -> Observation:
        # A misreading can form an action that the world does not offer, and would not accept.
        offered = set(seen.actions)
        actions = tuple(a for a in self._situation.actions if a in offered or not offered)
        return replace(seen, state=self._situation.state, actions=actions, ok=ok)


def without_task(seen: Observation) -> str:
    """The text, less a last line that sets the task. That says what should hold, not what does."""
    scene, _, last = seen.text.rstrip().rpartition("\n")
    sets_task = seen.task and seen.task in last and not seen.text.startswith(">")
    return scene.rstrip() if sets_task and scene.strip() else seen.text
