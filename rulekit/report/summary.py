"""An audit's summary: which failures a ledger's rules foresaw, and what its policies forbid."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.gate import Evidence
from rulekit.engine.policies import violations
from rulekit.engine.verdicts import Binding, Finding, judge
from rulekit.language.history import FAILED_BEFORE
from rulekit.language.program import Program
from rulekit.language.rules import atoms_in
from rulekit.language.states import Transition
from rulekit.report.failures import Breach, Failure, Standing
from rulekit.report.grounds import Reader
from rulekit.report.past import Past, has_failed
from rulekit.report.standing import lacks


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

    @property
    def avoidable(self) -> list[Failure]:
        return [failure for failure in self.failures if failure.is_avoidable]

    def by_episode(self) -> dict[str, list[Failure]]:
        """The episodes with a failed step, those with the most avoidable ones first."""
        episodes = defaultdict(list)
        for failure in self.failures:
            episodes[str(failure.transition.episode)].append(failure)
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
        return {
            "summary": self.totals(),
            "episodes": [
                {
                    "episode": failures[0].transition.episode,
                    "failed": len(failures),
                    "avoidable": sum(failure.is_avoidable for failure in failures),
                    "neglected": sum(failure.is_neglect for failure in failures),
                    "failures": [failure.to_json() for failure in failures],
                }
                for failures in self.by_episode().values()
            ],
            "violations": [breach.to_json() for breach in self.violations],
            "near_misses": [
                {"name": b.name, "text": str(b.rule), "support": b.support, "lacks": lacks(b)}
                for b in self.near_misses
            ],
        }


def summarise(beliefs: Beliefs, rules: Iterable[Belief] | None = None) -> Summary:
    """Go over a whole ledger with its policies, and with these of its rules or else all."""
    knowledge = beliefs.store.knowledge
    transitions, definitions = knowledge.transitions, knowledge.definitions
    vetoes = [belief for belief in (beliefs if rules is None else rules) if belief.rule.can_veto]
    unrefuted = [b for b in vetoes if b.status is Status.CANDIDATE and not b.refutations]
    forecasts = _forecasts(
        knowledge, [*(b for b in vetoes if b.status is Status.COMMITTED), *unrefuted]
    )
    forbidden = violations(definitions, [(step.before, step.action) for step in transitions])

    episodes: dict[str, list[Transition]] = defaultdict(list)
    failures, breaches = [], []
    for at, step in enumerate(transitions):
        steps = episodes[str(step.episode)]
        steps.append(step)
        if has_failed(step):
            failures.append(_failure(definitions, steps, forecasts.get(at)))
        for policy, found in {v.policy.name: v for v in forbidden[at]}.items():
            call, description = Past(steps).call(), found.policy.description
            breaches.append(Breach(step, call, policy, description, found.binding))
    return Summary(
        len(transitions),
        len(episodes),
        sum(step.ok is False and not step.is_evidence for step in transitions),
        tuple(failures),
        tuple(breaches),
        tuple(sorted(unrefuted, key=lambda belief: -belief.support)),
    )


class _Forecast(NamedTuple):
    standing: Standing
    belief: Belief
    binding: Binding


def _forecasts(knowledge: Knowledge, beliefs: Sequence[Belief]) -> dict[int, _Forecast]:
    """For each failure that some rule foresaw, the rule with the best claim to have done so."""
    found = judge(knowledge.definitions, [b.rule for b in beliefs], knowledge.transitions)
    foreseen: dict[str, dict[int, Binding]] = defaultdict(dict)
    for at, verdicts in enumerate(found):
        for name, verdict in verdicts.items():
            if verdict.finding is Finding.COUNTEREXAMPLE:
                foreseen[name].clear()  # it was no law of the world up to here
            elif verdict.finding is Finding.SUPPORT and False in verdict.foreseen:
                foreseen[name][at] = verdict.bindings[0]
    rivals: dict[int, list[_Forecast]] = defaultdict(list)
    for belief in beliefs:
        for at, standing in _standings(belief, foreseen[belief.name]):
            rivals[at].append(_Forecast(standing, belief, foreseen[belief.name][at]))
    return {at: min(forecasts, key=_weakness) for at, forecasts in rivals.items()}


def _standings(belief: Belief, positions: Iterable[int]) -> Iterator[tuple[int, Standing]]:
    passed = _passed_gate_at(belief)
    for at in positions:
        if passed is not None:
            yield at, Standing.COMMITTED if at > passed else Standing.HINDSIGHT
        elif belief.origin is None or at > belief.origin:  # it was fitted to what came before
            yield at, Standing.UNPROVEN


def _passed_gate_at(belief: Belief) -> int | None:
    """The position at which its surviving support became enough. Trust plays no part."""
    evidence, at = Evidence(belief.gate), -1
    for support in belief.evidence.supports:
        if belief.gate.admits(evidence.witnesses()):
            break
        evidence.add(support)
        at = support.transition
    return at if belief.gate.admits(evidence.witnesses()) else None


def _weakness(forecast: _Forecast) -> tuple[int, bool]:
    """That a call had failed before says less than why it fails."""
    is_repeat = any(a.name == FAILED_BEFORE.name for a in atoms_in(forecast.belief.rule.conditions))
    return list(Standing).index(forecast.standing), is_repeat


def _failure(definitions: Program, steps: Sequence[Transition], by: _Forecast | None) -> Failure:
    step, past = steps[-1], Past(steps)
    failure, grounds = Failure(step, past.call()), []
    if by:
        failure = replace(failure, rule=by.belief.name, standing=by.standing)
    if by and failure.is_avoidable:
        grounds = Reader(definitions, step.before).grounds_of_failure(by.belief.rule, by.binding)
    against = past.shown(grounds, definitions.vocabulary)
    return replace(failure, against=against, repeats=past.repeats(grounds))


def _harm(failures: Sequence[Failure]) -> tuple[int, int, int]:
    avoidable = sum(failure.is_avoidable for failure in failures)
    return avoidable, sum(failure.is_neglect for failure in failures), len(failures)
