"""An audit's summary: which failures a ledger's rules foresaw, and what its policies forbid."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.policies import Violation, violations
from rulekit.language.states import Transition
from rulekit.report.failures import Breach, Failure, Standing, Step
from rulekit.report.forecasts import Forecast, Forecaster
from rulekit.report.grounds import Reader
from rulekit.report.past import Call, Past, Repeat, Trace
from rulekit.report.standing import lacks

_CHUNK = 1000


@dataclass(frozen=True, slots=True)
class Summary:
    """`failures` has every failed step that is evidence, and `excused` counts the others."""

    steps: int
    episodes: int
    excused: int
    failures: tuple[Failure, ...]
    violations: tuple[Breach, ...]
    near_misses: tuple[Belief, ...]
    """The candidates that say when an action fails, and that nothing has contradicted."""
    stopped: tuple[str, ...] = ()
    """The policies that were too costly to check at some step, and so forbade it."""

    @property
    def avoidable(self) -> list[Failure]:
        return [failure for failure in self.failures if failure.is_avoidable]

    def by_episode(self) -> dict[str, list[Failure]]:
        """The episodes with a failed step, those with the most avoidable ones first."""
        episodes = defaultdict(list)
        for failure in self.failures:
            episodes[str(failure.at.episode)].append(failure)
        return dict(sorted(episodes.items(), key=lambda pair: _harm(pair[1]), reverse=True))

    def totals(self) -> dict[str, Any]:
        standings = Counter(failure.standing for failure in self.failures)
        return {
            "steps": self.steps,
            "episodes": self.episodes,
            "failed": len(self.failures),
            "not_evidence": self.excused,
            "avoidable": len(self.avoidable),
            "hindsight": standings[Standing.HINDSIGHT],
            "unproven": standings[Standing.UNPROVEN],
            "neglected": sum(failure.is_neglect for failure in self.failures),
            "repeated": sum(failure.repeats is not None for failure in self.failures),
            "violations": len(self.violations),
            "by_rule": dict(Counter(failure.rule for failure in self.avoidable).most_common()),
            "by_policy": dict(Counter(breach.policy for breach in self.violations).most_common()),
        }

    def to_json(self) -> dict[str, Any]:
        parts = self.json_parts().items()
        return {key: list(part) if isinstance(part, Iterator) else part for key, part in parts}

    def json_parts(self) -> dict[str, Any]:
        """`to_json`, with iterators for the lists that grow with the log."""
        return {
            "summary": self.totals(),
            "episodes": (
                {
                    "episode": failures[0].at.episode,
                    "failed": len(failures),
                    "avoidable": sum(failure.is_avoidable for failure in failures),
                    "neglected": sum(failure.is_neglect for failure in failures),
                    "failures": [failure.to_json() for failure in failures],
                }
                for failures in self.by_episode().values()
            ),
            "violations": (breach.to_json() for breach in self.violations),
            "near_misses": [
                {"name": b.name, "text": str(b.rule), "support": b.support, "lacks": lacks(b)}
                for b in self.near_misses
            ],
        }


def summarise(beliefs: Beliefs, rules: Iterable[Belief] | None = None) -> Summary:
    """Go over a whole ledger with its policies, and with these of its rules or else all."""
    knowledge = beliefs.store.knowledge
    vetoes = [belief for belief in (beliefs if rules is None else rules) if belief.rule.can_veto]
    unrefuted = [b for b in vetoes if b.status is Status.CANDIDATE and b.is_unrefuted]
    walk = _Walk(knowledge, [*(b for b in vetoes if b.status is Status.COMMITTED), *unrefuted])
    for start in reversed(range(0, len(knowledge.transitions), _CHUNK)):
        walk.through(knowledge.transitions[start : start + _CHUNK], start)
    walk.past.finish()
    breaches = walk.breaches[::-1]
    return Summary(
        len(knowledge.transitions),
        len(walk.episodes),
        walk.excused,
        tuple(walk.failures.pop().finished() for _ in range(len(walk.failures))),
        tuple(
            Breach(at, call.text, found.policy.name, found.policy.description, found.binding)
            for at, call, found in breaches
        ),
        tuple(sorted(unrefuted, key=lambda belief: -belief.support)),
        tuple(dict.fromkeys(found.policy.name for _, _, found in breaches if found.stopped)),
    )


class _Draft(NamedTuple):
    """A failure, with its questions to the past."""

    at: Step
    call: Call
    rule: str | None
    standing: Standing | None
    traces: list[Trace]
    repeat: Repeat

    def finished(self) -> Failure:
        against = tuple(trace.shown for trace in self.traces if trace.shown)
        return Failure(self.at, self.call.text, self.rule, self.standing, against, self.repeat.step)


class _Walk:
    """Back through a ledger, since a rule speaks only of steps after its last counterexample."""

    def __init__(self, knowledge: Knowledge, beliefs: Sequence[Belief]) -> None:
        self._definitions, self._ledger = knowledge.definitions, knowledge.transitions
        self._forecaster = Forecaster(knowledge, beliefs)
        self.past = Past(self._ledger, self._definitions.vocabulary)
        self.episodes: set[str] = set()
        self.excused = 0
        self.failures: list[_Draft] = []
        self.breaches: list[tuple[Step, Call, Violation]] = []

    def through(self, chunk: Sequence[Transition], start: int) -> None:
        forecasts, forbidden = self._forecaster.forecasts(chunk, start), self._forbidden(chunk)
        self.episodes.update(str(step.episode) for step in chunk)
        for at, step in reversed(list(enumerate(chunk, start))):
            self.past.visit(step)
            if step.ok is False and step.is_evidence:
                self.failures.append(self._failure(step, at, forecasts.get(at)))
            elif step.ok is False:
                self.excused += 1
            if forbidden and (found := {v.policy.name: v for v in forbidden[at - start]}):
                place, call = Step.of(step, at, self._ledger), self.past.call(step)
                self.breaches += ((place, call, each) for each in reversed(found.values()))
        self.past.pause()

    def _forbidden(self, chunk: Sequence[Transition]) -> Sequence[Sequence[Violation]]:
        if not self._definitions.policies:
            return ()
        return violations(self._definitions, [(step.before, step.action) for step in chunk])

    def _failure(self, step: Transition, at: int, by: Forecast | None) -> _Draft:
        grounds = []
        if by and by.standing is not Standing.UNPROVEN:
            reader = Reader(self._definitions, step.before)
            grounds = reader.grounds_of_failure(by.belief.rule, by.binding)
        return _Draft(
            Step.of(step, at, self._ledger),
            self.past.call(step),
            by.belief.name if by else None,
            by.standing if by else None,
            self.past.traces(step, grounds),
            self.past.repeat(step, at, grounds),
        )


def _harm(failures: Sequence[Failure]) -> tuple[int, int, int]:
    avoidable = sum(failure.is_avoidable for failure in failures)
    return avoidable, sum(failure.is_neglect for failure in failures), len(failures)
