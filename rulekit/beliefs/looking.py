"""Proposing rules about what an action shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rulekit.beliefs.events import Proposed
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.learning import INDUCER, as_new
from rulekit.beliefs.lifecycle import admit
from rulekit.engine.naming import tidy
from rulekit.engine.search.describable import is_declared
from rulekit.engine.search.drafts import variable
from rulekit.engine.verdicts import Finding, Verdict, judge
from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.rules import Atom, Does, Effect, Rule
from rulekit.language.states import Transition

_RECENT = 30  # uses of the action on which a proposal is tried
_RELIABLE = 0.7  # the share of those that it must get right; narrowing deals with the rest


def explain_revelations(knowledge: Knowledge, at: int, verdicts: Mapping[str, Verdict]) -> None:
    """Propose that the action shows what it has just shown of its things, unless a rule says so.

    There is no search: the rule has no condition, or those of a rule that this step bore out.
    """
    step = knowledge.transitions[at]
    if not (step.is_evidence and step.before.unknown):
        return
    borne_out = [
        knowledge.beliefs[name].rule
        for name, verdict in verdicts.items()
        if verdict.finding is Finding.SUPPORT and knowledge.beliefs[name].is_live
    ]
    claimed = {effect.atom.name for rule in borne_out for effect in rule.effects}
    shown = [p for p in _revelations(knowledge, step) if p.name not in claimed]
    if not shown:
        return
    history = [knowledge.transitions[i] for i in knowledge.uses[step.action.signature][-_RECENT:]]
    bare = Rule("", Atom(step.action.name, tuple(map(variable, range(len(step.action.args))))))
    for stem in (bare, *sorted(borne_out, key=lambda rule: rule.size)):
        effects = [_reveals(pattern, step.action, stem.action) for pattern in shown]
        drafts = [Rule(str(i), stem.action, stem.conditions, (e,)) for i, e in enumerate(effects)]
        found = judge(knowledge.definitions, drafts, history)
        kept = [draft.effects[0] for draft in drafts if _is_reliable(draft.name, found)]
        if kept:
            rule = tidy(replace(drafts[0], effects=tuple(kept)), knowledge.definitions.vocabulary)
            if new := as_new(knowledge, rule):
                admit(knowledge, Proposed(new, INDUCER, at, f"{step.action} showed {shown[0]}"))
            return


def _revelations(knowledge: Knowledge, step: Transition) -> Iterator[Pattern]:
    """What was unknown about the action's own things, and is now wholly known."""
    before, after, things = step.before, step.after, step.action.args
    for pattern in sorted(before.unknown, key=str):
        if pattern.args == (ANY,):
            facts = (Fact(pattern.name, (thing,)) for thing in things)
            known = (f for f in facts if before.truth(f) is None and after.truth(f) is not None)
            yield from (Pattern(*f) for f in known if is_declared(knowledge.definitions, f))
        elif _is_about(pattern, things) and not any(p.overlaps(pattern) for p in after.unknown):
            yield pattern


def _is_about(pattern: Pattern, things: Sequence[object]) -> bool:
    named = [arg for arg in pattern.args if arg is not ANY]
    return bool(named) and all(arg in things for arg in named)


def _reveals(pattern: Pattern, action: Fact, written: Atom) -> Effect:
    terms = (a if a is ANY else written.args[action.args.index(a)] for a in pattern.args)
    return Effect(Does.REVEAL, Atom(pattern.name, tuple(terms)))


def _is_reliable(name: str, found: Sequence[Mapping[str, Verdict]]) -> bool:
    findings = [verdicts[name].finding for verdicts in found if name in verdicts]
    right, wrong = findings.count(Finding.SUPPORT), findings.count(Finding.COUNTEREXAMPLE)
    return right > 0 and right >= _RELIABLE * (right + wrong)
