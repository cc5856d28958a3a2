"""Any other world's transcripts, read by a model."""

import logging
import re
from collections.abc import Iterator

from rulekit.errors import RunError, Unanswered
from rulekit.exchange.formats.transcripts.forms import Forms
from rulekit.exchange.formats.transcripts.scripts import Script
from rulekit.exchange.formats.transcripts.steps import Move
from rulekit.language.facts import ANY, Pattern
from rulekit.language.reports import Report
from rulekit.llm.model import Model
from rulekit.llm.perceiver import Perceiver
from rulekit.llm.worlds import load_world
from rulekit.loop.perception import MAX_FAULTS_IN_A_ROW

# A task says what should hold, and not what does.
_TASK = re.compile(r"^(your task is\b|(task|goal|question)\s*\d*:).*", re.IGNORECASE | re.MULTILINE)

logger = logging.getLogger("rulekit")


class ModelReader:
    """A reply tells part of the state, unless the world's examples are of whole states.

    A text that the model does not answer has no report. Three in a row raise `RunError`.
    """

    def __init__(self, world: str, model: Model) -> None:
        self.vocabulary, examples, partial = load_world(world)
        partial = partial or not examples
        self._perceiver = Perceiver(self.vocabulary, model, examples=examples, partial=partial)
        self._forms = Forms(self.vocabulary)
        self._faults = 0

    def opening_of(self, script: Script) -> Report | None:
        scene = _TASK.sub("", script.opening).strip()
        return self._report(scene) if scene else None

    def moves_of(self, script: Script) -> Iterator[Move]:
        for command, reply in script.turns:
            text = f"> {command}\n{reply}" if self._perceiver.partial else reply
            report = self._report(text) if reply else None
            action = self._forms.action_in(command)
            yield Move(action, report) if action else Move.unparsed(command, report)

    def _report(self, text: str) -> Report | None:
        try:
            report = self._perceiver.report(text) if self._perceiver.partial else self._whole(text)
        except Unanswered as error:
            self._faults += 1
            if self._faults >= MAX_FAULTS_IN_A_ROW:
                raise RunError(f"{self._faults} readings in a row failed; {error}") from None
            logger.warning("an observation stays unknown; %s", error)
            return None
        self._faults = 0
        return report

    def _whole(self, text: str) -> Report:
        fluents = self.vocabulary.fluents.values()
        rest = frozenset(Pattern(f.name, (ANY,) * len(f.parameters)) for f in fluents)
        return Report(self._perceiver.read(text).true, rest)
