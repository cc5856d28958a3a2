"""How a rule that was found in the evidence becomes a candidate."""

from collections.abc import Container
from dataclasses import replace
from itertools import count

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Proposed
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import admit
from rulekit.engine.verdicts import Finding, Result, judge
from rulekit.language.rules import Rule
from rulekit.language.subsumption import equivalent

INDUCER = "inducer"


def offer(knowledge: Knowledge, rule: Rule, at: int, surprises: list[Result]) -> list[Result]:
    """Propose a rule unless the transition itself refutes it. Returns the surprises left over."""
    transition = knowledge.transitions[at]
    verdict = judge(knowledge.definitions, [rule], [transition])[0].get(rule.name)
    if not verdict or verdict.stopped or verdict.finding is Finding.COUNTEREXAMPLE:
        return surprises
    if new := as_new(knowledge, rule):
        cause = next((result for result in surprises if result in verdict.foreseen), None)
        admit(knowledge, Proposed(new, INDUCER, at, f"{transition.action} {_told(cause)}"))
    return [result for result in surprises if result not in verdict.foreseen]


def as_new(knowledge: Knowledge, rule: Rule) -> Rule | None:
    """The rule under a free name. None if it repeats a live rule or one that is barred."""
    for belief in knowledge.about[rule.action.signature]:
        barred = belief.versions if belief.is_barred else [belief.rule] if belief.is_live else []
        if any(is_same(rule, other) for other in barred):
            return None
    return freely_named(rule, knowledge.beliefs)


def is_same(one: Rule, other: Rule) -> bool:
    """Whether two rules make the same claim. Mostly they are then the same but for the name."""
    return replace(one, name=other.name) == other or equivalent(one, other)


def freely_named(rule: Rule, taken: Container[str]) -> Rule:
    names = (rule.name if n == 1 else f"{rule.name}_{n}" for n in count(1))
    return replace(rule, name=next(name for name in names if name not in taken))


def is_learned(belief: Belief) -> bool:
    """Whether the inducer proposed it in this ledger. A pack's rules keep their author too."""
    return belief.author == INDUCER and belief.origin is not None


def _told(result: Result | None) -> str:
    if result is None:
        return "showed what had been unknown"
    return ("succeeded" if result else "failed") if isinstance(result, bool) else f"led to {result}"
