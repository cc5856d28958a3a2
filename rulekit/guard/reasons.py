"""Which rules and policies speak against an action, and on what evidence."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from weakref import WeakKeyDictionary

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.gate import Evidence
from rulekit.engine.policies import Violation
from rulekit.engine.verdicts import Binding, Finding, judge
from rulekit.exchange.calls.values import Json
from rulekit.guard.checks import Reason
from rulekit.guard.grounds import Grounds
from rulekit.language.facts import Fact, format_value, quote
from rulekit.language.rules import Rule
from rulekit.language.states import State, Transition
from rulekit.language.words import count

_RECENT = 200  # supports that the evidence is told from
_SUMMARIES: WeakKeyDictionary[Evidence, tuple[int, int, str | None]] = WeakKeyDictionary()

logger = logging.getLogger("rulekit")


@dataclass(frozen=True, slots=True)
class Case:
    """An action about to be taken. `tool` is its name as the agent knows it, if it is a call."""

    state: State
    action: Fact
    tool: str | None = None
    defaults: frozenset[Fact] = frozenset()
    """The arguments that the tool will supply itself. Only policies read them."""
    arguments: Mapping[str, Json] | None = None

    @property
    def subject(self) -> str:
        return self.tool or str(self.action)

    def __str__(self) -> str:
        """For a person. A call has the arguments that the ledger would keep, secrets redacted."""
        if self.tool is None or self.arguments is None:
            return str(self.action)
        given = (f"{name}={_written(value)}" for name, value in sorted(self.arguments.items()))
        return f"{self.action.name}({', '.join(given)})"


def against(knowledge: Knowledge, beliefs: Sequence[Belief], case: Case) -> tuple[Reason, ...]:
    """A reason from each of these rules that expects the action to fail."""
    clauses = [(b, c) for b in beliefs for c in b.rule.clauses() if c.outcome is False]
    if not clauses:
        return ()
    # A clause that foresees this failure is one that a refusal, of whatever kind, would support.
    bare = [Rule(str(i), c.action, c.conditions, outcome=False) for i, (_, c) in enumerate(clauses)]
    refusal = Transition("", 0, case.state, case.action, case.state, ok=False)
    verdicts = judge(knowledge.definitions, bare, [refusal])[0]
    reasons = {}
    for (belief, _), clause in zip(clauses, bare, strict=True):
        if (verdict := verdicts.get(clause.name)) and verdict.finding is Finding.SUPPORT:
            told = _told(knowledge, clause, verdict.bindings[0], case)
            rule, evidence = belief.measured, _evidence(knowledge, belief)
            chance = rule.chance.likely if rule.chance else None
            reason = Reason(rule.name, str(rule), evidence, *told, rule.description, chance=chance)
            reasons[belief.name] = reason
    return tuple(reasons.values())


def forbidding(knowledge: Knowledge, broken: Iterable[Violation], case: Case) -> tuple[Reason, ...]:
    """A reason from each policy, however many ways it is broken."""
    reasons: dict[str, Reason] = {}
    for violation in broken:
        if (policy := violation.policy).name in reasons:
            continue
        if violation.stopped:
            logger.warning("policy %s was stopped, and vetoes; %s", policy.name, violation.stopped)
            told = _unchecked(violation.stopped)
        else:
            told = _told(knowledge, policy.as_rule(), violation.binding, case)
        reasons[policy.name] = Reason(policy.name, str(policy), "", *told, policy.description, True)
    return tuple(reasons.values())


def _unchecked(why: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return (f"it could not be checked, as {why}",), ()


def _written(value: Json) -> str:
    if isinstance(value, Decimal):
        return format_value(value)
    return json.dumps(value, default=str, ensure_ascii=False, sort_keys=True)


def _told(
    knowledge: Knowledge, clause: Rule, binding: Binding, case: Case
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    is_call = case.tool is not None
    try:
        return Grounds(knowledge.definitions, clause, binding, case.state, is_call=is_call).told()
    except Exception as fault:  # a want of words must not let the call through
        logger.warning("the guard cannot explain its objection to %s; %r", case.subject, fault)
        return (), ()


def _evidence(knowledge: Knowledge, belief: Belief) -> str:
    """Counts and a kind of error. The values are other users', and stay in the ledger."""
    if not (supports := len(belief.evidence.supports)):
        return "none here yet; the rule was taken on trust"
    episodes, error = _latest(knowledge, belief)
    at_least = "at least " * (supports > _RECENT)
    told = f"it was right {count(supports, 'time')} in {at_least}{count(episodes, 'episode')}"
    if belief.refutations:
        told += f", and wrong {count(len(belief.refutations), 'time')}"
    if belief.interval:
        told += "; its chance is between {:.0%} and {:.0%}".format(*belief.interval)
    if error:
        told += f"; the last error was {quote(error)}"
    return told if belief.status is Status.COMMITTED else f"{told}; it is not confirmed"


def _latest(knowledge: Knowledge, belief: Belief) -> tuple[int, str | None]:
    """How many episodes a rule's latest supports are from, and the last error among them."""
    evidence = belief.evidence
    if _SUMMARIES.get(evidence, [0])[0] != len(evidence.supports):
        supports = evidence.supports[-_RECENT:]
        steps = (knowledge.transitions[support.transition] for support in reversed(supports))
        failures = (step for step in steps if step.ok is False and step.error)
        last = next(failures, None)
        # A message that only one user met may hold their name.
        is_common = last and any(t.error == last.error and t.trial != last.trial for t in failures)
        episodes = len({support.trial for support in supports})
        error = last.error if last and is_common else None
        _SUMMARIES[evidence] = len(evidence.supports), episodes, error
    return _SUMMARIES[evidence][1:]
