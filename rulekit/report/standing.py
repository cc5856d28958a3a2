"""In a few words, what stands between a rule and authority."""

import re
from math import ceil, floor

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Status
from rulekit.beliefs.lifecycle import STOPPED
from rulekit.language.diagnostics import nearest
from rulekit.language.facts import Signature
from rulekit.language.program import derivations_of
from rulekit.language.rules import atoms_in
from rulekit.language.words import count, percent, printable

SHORT_DIGEST = 12

_FORESEEABLE = 100  # supports
_CHUNK = 250  # transitions


def lacks(belief: Belief) -> str | None:
    """What the gate still wants of a rule. None if it is committed or retired."""
    if belief.status in (Status.COMMITTED, Status.RETIRED):
        return None
    if belief.is_no_law:
        return "the regularity of a law: it was demoted three times without explanation"
    gate, supports, trials = belief.gate, belief.evidence.supports, belief.trials
    witnesses = belief.evidence.witnesses()
    if trials and not trials.is_shown:
        more = trials.supports_wanted(_FORESEEABLE)
        how = f": {count(more, 'more support')} in a row would do" if more else ""
        return f"evidence that it holds more than {percent(trials.bar)} of the time{how}"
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
    elif belief.lacks_independence:
        wants.append("a better record in the steps that it did not shape")
    return ", ".join(wants)


def chance_of(belief: Belief) -> str:
    """A rule's estimated chance and its interval, or nothing if it has had no trial."""
    if belief.chance is None or not belief.interval:
        return ""
    low, high = belief.interval
    return (
        f"chance {belief.chance:.2f} ({floor(100 * low) / 100:.2f} to {ceil(100 * high) / 100:.2f})"
    )


def remark(belief: Belief) -> str:
    """The one thing most worth saying about a rule, beside its status."""
    if why_stopped(belief):
        return "stopped as too costly to check"
    if belief.successor:
        return f"succeeded by {belief.successor}"
    if belief.is_banned:
        return "by a person"
    changed = "narrowed to" if belief.narrowings else "restored as"
    parts = [f"{changed} version {belief.version}"] if belief.version > 1 else []
    parts += [chance_of(belief)] if belief.interval else []
    if (trials := belief.trials) and trials.repeats > trials.total:
        parts.append(f"{count(trials.total, 'trial')}, since the rest were repeats")
    parts += [f"lacks {wanted}"] if (wanted := lacks(belief)) else []
    parts += ["on trust"] if belief.is_on_trust else []
    return "; ".join(parts)


def briefly(reason: str) -> str:
    """A ledger's words, with the digest of any pack cut short."""
    return re.sub(rf"(?<=; sha256 [0-9a-f]{{{SHORT_DIGEST}}})[0-9a-f]+", "", printable(reason))


def place(episode: str | int | None, step: int | None) -> str:
    return "at the start" if episode is None else f"episode {printable(episode)}, step {step}"


def unseen_names(beliefs: Beliefs, rules: tuple[Belief, ...]) -> list[str]:
    """Notes on actions and facts that rules mention and the log never does: likely slips."""
    knowledge = beliefs.store.knowledge
    definitions, written = knowledge.definitions, [belief.versions[0] for belief in rules]
    mentioned = {
        rule: dict.fromkeys(
            atom.signature
            for atom in (*atoms_in((*rule.conditions, *rule.requires)), *rule.affected)
        )
        for rule in written
    }
    actions: set[Signature] = set()
    facts = {d.head.signature for d in derivations_of(definitions)}
    wanted = {rule.action.signature for rule in written}, set().union(*mentioned.values())
    for start in range(0, len(knowledge.transitions), _CHUNK):
        if wanted[0] <= actions and wanted[1] <= facts:
            return []
        chunk = knowledge.transitions[start : start + _CHUNK]
        actions.update(step.action.signature for step in chunk)
        states = {state for step in chunk for state in (step.before, step.after)}
        listed = set().union(*(each for s in states for each in (s.true, s.false, s.unknown)))
        facts.update((name, len(args)) for name, args in listed)
    notes = []
    for rule in written if actions else ():
        if rule.action.signature not in actions:
            notes.append(_unseen(rule.name, "action", rule.action.signature, actions))
        else:
            missing = (signature for signature in mentioned[rule] if signature not in facts)
            notes += (_unseen(rule.name, "fact", signature, facts) for signature in missing)
    return notes


def why_stopped(belief: Belief) -> str | None:
    """Why a rule was too costly to check, if that is what retired it."""
    updates = () if belief.is_live else reversed(belief.history)
    reason = next((update.reason for update in updates if update.event == "retired"), "")
    return reason.removeprefix(STOPPED) if reason.startswith(STOPPED) else None


def _unseen(rule: str, kind: str, signature: Signature, seen: set[Signature]) -> str:
    name, arity = signature
    note = f"{rule}: the log has no {kind} `{name}`"
    if others := sorted(other for known, other in seen if known == name):
        return f"{note} with {count(arity, 'argument')}; it has one with {others[0]}"
    meant = nearest(name, sorted(known for known, _ in seen))
    return f"{note}; did you mean `{meant}`?" if meant else note
