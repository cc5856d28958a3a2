"""The transitions that a page keeps, each with its estimate, verdicts and decisions."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from rulekit.beliefs.events import Acted, Decided, Event, Judged, Observed, Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.policies import violations
from rulekit.engine.verdicts import Finding
from rulekit.language.rules import Rule
from rulekit.language.states import Change, Transition
from rulekit.report.archive import LOGGED
from rulekit.report.calls import spelt_out
from rulekit.report.checks import binding_text
from rulekit.report.page.chronicle import Chronicle
from rulekit.report.page.comparison import Comparison, Line, compare, outcome
from rulekit.report.page.decisions import deliberation
from rulekit.report.page.lists import Lister
from rulekit.report.page.records import Records
from rulekit.report.page.text import shown

Panel = tuple[Rule, ...]
"""Rules that predict together."""

_CHUNK = 250  # transitions in memory at once


class _Heard(NamedTuple):
    verdict: Judged
    alone: Panel
    status: Status | None
    """The rule's at the time. None if the verdict has hindsight."""


@dataclass(slots=True)
class _Case:
    position: int
    step: Transition
    prelude: list[Event]
    committed: Panel
    heard: list[_Heard]


class Stepper:
    """It reads each transition from the ledger, and asks the engine what the rules predicted."""

    def __init__(
        self, records: Records, chronicle: Chronicle, knowledge: Knowledge, lister: Lister
    ) -> None:
        self._records, self._chronicle = records, chronicle
        self._knowledge, self._lister = knowledge, lister
        self._numbers = {episode: number for number, episode in enumerate(chronicle.episodes)}

    def steps(self, positions: set[int]) -> Iterator[dict[str, Any]]:
        verdicts, remaining = self._chronicle.verdicts_on(positions), iter(sorted(positions))
        definitions = self._knowledge.definitions
        while cases := [self._case(at, verdicts.get(at, ())) for at in islice(remaining, _CHUNK)]:
            found = self._compared(cases)
            tries = [(case.step.before, case.step.action) for case in cases]
            for case, broken in zip(cases, violations(definitions, tries), strict=True):
                names = dict.fromkeys(each.policy.name for each in broken if not each.stopped)
                yield self._told(case, found[case.position]) | {"forbiddenBy": list(names)}

    def _case(self, position: int, verdicts: Sequence[int]) -> _Case:
        record = self._chronicle.entries[position].record
        observed = self._records.read(record)
        assert isinstance(observed, Observed)
        step, numbers = observed.transition, self._chronicle.preludes.get(position, [])
        prelude = list(map(self._records.read, numbers))
        # A run may learn from the step before while this one waits to be recorded.
        acted = (n for n, each in zip(numbers, prelude, strict=True) if isinstance(each, Acted))
        committed = self._committed(step, next(acted, record))
        if rules := dict.fromkeys(step.influenced_by, 1):
            prelude.append(Decided(step.episode, step.step, LOGGED, str(step.action), rules))
        return _Case(position, step, prelude, committed, list(self._heard(verdicts)))

    def _committed(self, step: Transition, record: int) -> Panel:
        beliefs = self._knowledge.about.get(step.action.signature, ())
        stages = (self._chronicle.hindsight.stage(belief.name, record) for belief in beliefs)
        return tuple(stage.rule for stage in stages if stage and stage.status is Status.COMMITTED)

    def _heard(self, numbers: Sequence[int]) -> Iterator[_Heard]:
        """A verdict that a rehearing only repeated is left out."""
        said: dict[str, object] = {}
        for number in numbers:
            verdict = self._records.read(number)
            assert isinstance(verdict, Judged)
            name = verdict.name
            rule = self._knowledge.beliefs[name].versions[verdict.version - 1]
            if said.get(name) != (rule, verdict.finding):
                said[name] = rule, verdict.finding
                # With its chance, a rule that is not likely would predict nothing.
                alone = (replace(rule, chance=None) if rule.chance else rule,)
                status = self._chronicle.status_then(name, number, verdict.position)
                yield _Heard(verdict, alone, status)

    def _compared(self, cases: Sequence[_Case]) -> dict[int, dict[Panel, Comparison]]:
        """By position. Each panel is compiled once, for all of its steps."""
        asked: dict[Panel, dict[int, Transition]] = defaultdict(dict)
        for case in cases:
            for panel in (case.committed, *(heard.alone for heard in case.heard)):
                asked[panel][case.position] = case.step
        found: dict[int, dict[Panel, Comparison]] = defaultdict(dict)
        for panel, steps in asked.items():
            program = replace(self._knowledge.definitions, rules=panel, policies=())
            for position, each in zip(steps, compare(program, [*steps.values()]), strict=True):
                found[position][panel] = each
        return found

    def _told(self, case: _Case, found: dict[Panel, Comparison]) -> dict[str, Any]:
        step, episode = case.step, self._chronicle.entries[case.position].episode
        bound = (value for h in case.heard for pairs in h.verdict.bindings for _, value in pairs)
        result = outcome(step.ok, step.error) or step.error
        strike = self._knowledge.struck.get(case.position)
        return deliberation(case.prelude, self._chronicle.answers, self._lister) | {
            "position": case.position,
            "episode": self._numbers[episode],
            "step": shown(step.step),
            "index": bisect_left(episode.positions, case.position),
            "action": shown(spelt_out(step.action, step.before)),
            "ok": step.ok,
            "outcome": result and shown(result),
            "isEvidence": step.is_evidence,
            "struck": strike and {"author": shown(strike.author), "reason": shown(strike.reason)},
            "before": self._lister.state(step.before, {*step.action.args, *bound}),
            "revealed": self._lister.abridged(sorted(map(shown, _revealed(step)))),
            "estimate": self._estimate(found[case.committed]),
            "verdicts": [self._verdict(heard, found[heard.alone]) for heard in case.heard],
        }

    def _estimate(self, comparison: Comparison) -> dict[str, Any]:
        return {
            "rules": list(dict.fromkeys(comparison.prediction.rules)),
            "stopped": comparison.prediction.stopped,
            "lines": self._lines([*comparison.claims, *comparison.surprises]),
        }

    def _verdict(self, heard: _Heard, comparison: Comparison) -> dict[str, Any]:
        verdict = heard.verdict
        return {
            "rule": verdict.name,
            "version": verdict.version,
            "status": heard.status,
            "finding": verdict.finding,
            "isIndependent": verdict.finding is Finding.SUPPORT and bool(verdict.independent),
            "bindings": [shown(binding_text(binding)) for binding in verdict.bindings if binding],
            "mistakes": list(map(shown, verdict.mistakes)),
            "lines": self._lines(comparison.claims),
        }

    def _lines(self, lines: Sequence[Line]) -> dict[str, Any]:
        """Those that were wrong come first, so that they are never the ones left out."""
        listed = self._lister.abridged(sorted(lines, key=lambda line: line.result != "wrong"))
        texts = [(a and shown(a), b and shown(b), result) for a, b, result in listed["items"]]
        return listed | {"items": texts}


def _revealed(step: Transition) -> Iterator[Change]:
    """The facts that were unknown before it, and are listed after it."""
    before, after = step.before, step.after
    for facts, truth in ((after.true - before.true, True), (after.false - before.false, False)):
        yield from (Change(fact, truth) for fact in facts if before.truth(fact) is None)
