"""Seeing through a reader that sometimes gives no answer."""

import logging
from collections.abc import Callable
from dataclasses import replace

from rulekit.errors import RunError, Unanswered
from rulekit.language.states import UNOBSERVED, State
from rulekit.loop.world import Observation

MAX_FAULTS_IN_A_ROW = 3

logger = logging.getLogger("rulekit")


class Perception:
    """Replaces each observation's facts with a reading of its text."""

    def __init__(self, read: Callable[[str], State]) -> None:
        self._read = read
        self._faults = 0

    def __call__(self, seen: Observation) -> Observation:
        """Without an answer everything is unknown, and neither step around it is evidence."""
        try:
            state = self._read(seen.text)
        except Unanswered as error:
            self._faults += 1
            if self._faults >= MAX_FAULTS_IN_A_ROW:
                raise RunError(f"{self._faults} readings in a row failed; {error}") from None
            logger.warning("an observation stays unknown; %s", error)
            return replace(seen, state=UNOBSERVED, error="unobserved")
        was_blind, self._faults = self._faults > 0, 0
        return replace(seen, state=state, error="unobserved" if was_blind else seen.error)
