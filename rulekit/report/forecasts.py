"""Which rule foresaw each failure. The solver is asked only what the ledger does not say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.gate import Evidence
from rulekit.engine.verdicts import Binding, Finding, judge
from rulekit.language.history import FAILED_BEFORE
from rulekit.language.rules import atoms_in
from rulekit.language.states import Transition
from rulekit.report.failures import Standing
from rulekit.report.past import has_failed

_STANDINGS = list(Standing)


class Forecast(NamedTuple):
    standing: Standing
    belief: Belief
    binding: Binding


class _Speaker:
    """A rule in its final text, which speaks back to the last step that contradicts that."""

    def __init__(self, belief: Belief, order: int) -> None:
        self.belief, self.is_silent = belief, False
        self._passed = _passed_gate_at(belief)
        # That a call had failed before says less than why it fails.
        is_repeat = any(a.name == FAILED_BEFORE.name for a in atoms_in(belief.rule.conditions))
        self.weakness = is_repeat, order

        origin = -1 if belief.origin is None else belief.origin
        refuted = belief.refutations[-1].position if belief.refutations else -1
        self.unchecked = -1 if belief.trials else max(origin, refuted)
        """The last position at which a counterexample could yet silence it."""
        is_as_written = len(belief.versions) == 1 and not belief.trials
        self.is_on_record = is_as_written and belief.rule.outcome is False
        """Whether, after that, its supports are just the failures that it foresaw."""
        self._unread = len(belief.evidence.supports)

    def standing(self, at: int) -> Standing | None:
        if self._passed is not None:
            return Standing.COMMITTED if at > self._passed else Standing.HINDSIGHT
        origin = self.belief.origin  # it was fitted to what came before
        return Standing.UNPROVEN if origin is None or at > origin else None

    def on_record(self, start: int) -> Iterator[tuple[int, Binding]]:
        supports = self.belief.evidence.supports
        while self._unread and (support := supports[self._unread - 1]).transition >= start:
            self._unread -= 1
            yield support.transition, support.bindings[0]


class Forecaster:
    """Give it a ledger's transitions in chunks, the last chunk first."""

    def __init__(self, knowledge: Knowledge, beliefs: Sequence[Belief]) -> None:
        self._definitions = knowledge.definitions
        self._speakers = [_Speaker(belief, order) for order, belief in enumerate(beliefs)]

    def forecasts(self, chunk: Sequence[Transition], start: int) -> dict[int, Forecast]:
        """By position, the rule with the best claim to have foreseen a failure."""
        self._speakers = [speaker for speaker in self._speakers if not speaker.is_silent]
        doubted = [speaker for speaker in self._speakers if speaker.unchecked >= start]
        sound = [speaker for speaker in self._speakers if speaker.unchecked < start]
        steps = dict(enumerate(chunk, start))
        failed = {at: step for at, step in steps.items() if has_failed(step)}
        claims = [
            *((s, *claim) for s in sound if s.is_on_record for claim in s.on_record(start)),
            *self._judged([s for s in sound if not s.is_on_record], failed),
            *self._judged(doubted, steps),
        ]
        rivals = defaultdict(list)
        for speaker, at, binding in claims:
            if standing := speaker.standing(at):
                weakness = _STANDINGS.index(standing), speaker.weakness
                rivals[at].append((weakness, Forecast(standing, speaker.belief, binding)))
        return {at: min(each)[1] for at, each in rivals.items()}

    def _judged(
        self, speakers: Sequence[_Speaker], steps: dict[int, Transition]
    ) -> Iterator[tuple[_Speaker, int, Binding]]:
        if not (speakers and steps):
            return
        by_name = {speaker.belief.name: speaker for speaker in speakers}
        rules = [speaker.belief.rule for speaker in speakers]
        found = judge(self._definitions, rules, list(steps.values()), briefly=True)
        for at, verdicts in zip(reversed(steps), reversed(found), strict=True):
            for name, verdict in verdicts.items():
                if (speaker := by_name[name]).is_silent:
                    continue
                if verdict.finding is Finding.COUNTEREXAMPLE:
                    speaker.is_silent = not speaker.belief.trials  # up to here it was no law
                elif verdict.finding is Finding.SUPPORT and False in verdict.foreseen:
                    yield speaker, at, verdict.bindings[0]


def _passed_gate_at(belief: Belief) -> int | None:
    """The position at which its surviving support became enough. Trust plays no part."""
    evidence, at = Evidence(belief.gate), -1
    for support in belief.evidence.supports:
        if belief.gate.admits(evidence.witnesses()):
            break
        evidence.add(support)
        at = support.transition
    shown_at = belief.trials.shown_at if belief.trials else at
    is_enough = belief.gate.admits(evidence.witnesses())
    return max(at, shown_at) if is_enough and shown_at is not None else None
