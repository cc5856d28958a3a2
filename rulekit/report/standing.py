"""In a few words, what stands between a rule and authority."""

import re

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Status
from rulekit.beliefs.trust import is_on_trust
from rulekit.language.diagnostics import nearest
from rulekit.language.facts import Signature
from rulekit.language.rules import atoms_in
from rulekit.language.words import count, printable

SHORT_DIGEST = 12


def lacks(belief: Belief) -> str | None:
    """What the gate still wants of a rule. None if it is committed or retired."""
    if belief.status in (Status.COMMITTED, Status.RETIRED):
        return None
    if belief.is_no_law:
        return "the regularity of a law: it was demoted three times without explanation"
    gate, supports = belief.gate, belief.evidence.supports
    witnesses = belief.evidence.witnesses()
    wants = []
    if missing := gate.supports - len(witnesses):
        same_episode = len({support.trial for support in supports}) == len(witnesses)
        same_binding = len({b for support in supports for b in support.bindings}) == len(witnesses)
        where = " in another episode" * same_episode + " with another binding" * same_binding
        wants.append(
            count(missing, "more support") + where if supports else count(missing, "support")
        )
    dependent = gate.independent - sum(witness.independent for witness in witnesses)
    if dependent > 0:
        wants.append(f"{dependent} of them independent" if missing else "independent support")
    return ", ".join(wants)


def remark(belief: Belief) -> str:
    """The one thing most worth saying about a rule, beside its status."""
    if belief.successor:
        return f"succeeded by {belief.successor}"
    parts = [f"narrowed to version {len(belief.versions)}"] if len(belief.versions) > 1 else []
    parts += [f"lacks {wanted}"] if (wanted := lacks(belief)) else []
    parts += ["on trust"] if is_on_trust(belief) else []
    return "; ".join(parts)


def briefly(reason: str) -> str:
    """A ledger's words, with the digest of any pack cut short."""
    return re.sub(rf"(?<=; sha256 [0-9a-f]{{{SHORT_DIGEST}}})[0-9a-f]+", "", printable(reason))


def place(episode: str | int | None, step: int | None) -> str:
    return "at the start" if episode is None else f"episode {printable(episode)}, step {step}"


def unseen_names(beliefs: Beliefs, rules: tuple[Belief, ...]) -> list[str]:
    """Notes on actions and facts that rules mention and the log never does: likely slips."""
    knowledge = beliefs.store.knowledge
    transitions = knowledge.transitions
    actions = {transition.action.signature for transition in transitions}
    states = [state for t in transitions for state in (t.before, t.after)]
    listed = set().union(*(s.true for s in states), *(s.false for s in states))
    facts = {fact.signature for fact in listed}
    facts |= {(pattern.name, len(pattern.args)) for state in states for pattern in state.unknown}
    definitions = knowledge.definitions
    facts |= {
        d.head.signature for d in (*definitions.derivations, *definitions.vocabulary.implied())
    }
    notes = []
    for belief in rules if transitions else ():
        rule = belief.versions[0]
        if rule.action.signature not in actions:
            notes.append(_unseen(rule.name, "action", rule.action.signature, actions))
            continue
        atoms = (*atoms_in((*rule.conditions, *rule.requires)), *(e.atom for e in rule.effects))
        missing = dict.fromkeys(atom.signature for atom in atoms if atom.signature not in facts)
        notes += (_unseen(rule.name, "fact", signature, facts) for signature in missing)
    return notes


def _unseen(rule: str, kind: str, signature: Signature, seen: set[Signature]) -> str:
    name, arity = signature
    note = f"{rule}: the log has no {kind} `{name}`"
    if others := sorted(other for known, other in seen if known == name):
        return f"{note} with {count(arity, 'argument')}; it has one with {others[0]}"
    meant = nearest(name, sorted(known for known, _ in seen))
    return f"{note}; did you mean `{meant}`?" if meant else note
