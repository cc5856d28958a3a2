"""Which rules and policies speak against an action, and on what evidence."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.policies import Violation
from rulekit.engine.verdicts import Binding, Finding, judge
from rulekit.guard.checks import Reason
from rulekit.guard.grounds import Grounds
from rulekit.language.facts import Fact, quote
from rulekit.language.rules import Rule
from rulekit.language.states import State, Transition
from rulekit.language.words import count

logger = logging.getLogger("rulekit")


@dataclass(frozen=True, slots=True)
class Case:
    """An action about to be taken. `tool` is its name as the agent knows it, if it is a call."""

    state: State
    action: Fact
    tool: str | None = None
    defaults: frozenset[Fact] = frozenset()
    """The arguments that the tool will supply itself. Only policies read them."""

    @property
    def subject(self) -> str:
        return self.tool or str(self.action)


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
            rule, evidence = belief.rule, _evidence(knowledge, belief)
            reasons[belief.name] = Reason(belief.name, str(rule), evidence, *told, rule.description)
    return tuple(reasons.values())


def forbidding(knowledge: Knowledge, broken: Iterable[Violation], case: Case) -> tuple[Reason, ...]:
    """A reason from each policy, however many ways it is broken."""
    reasons: dict[str, Reason] = {}
    for violation in broken:
        policy = violation.policy
        told = _told(knowledge, policy.as_rule(), violation.binding, case)
        reason = Reason(policy.name, str(policy), "", *told, policy.description, True)
        reasons.setdefault(policy.name, reason)
    return tuple(reasons.values())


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
    supports = [knowledge.transitions[s.transition] for s in belief.evidence.supports]
    if not supports:
        return "none here yet; the rule was taken on trust"
    episodes = count(len({transition.trial for transition in supports}), "episode")
    told = f"it was right {count(len(supports), 'time')} in {episodes}"
    if belief.refutations:
        told += f", and wrong {count(len(belief.refutations), 'time')}"
    failures = [t for t in supports if t.ok is False and t.error]
    # A message that only one user met may hold their name.
    if len({t.trial for t in failures if t.error == failures[-1].error}) > 1:
        told += f"; the last error was {quote(str(failures[-1].error))}"
    return told if belief.status is Status.COMMITTED else f"{told}; it is not confirmed"
