"""Learned rules as a rules file."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rulekit.beliefs import scopes
from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.offers import freely_named, is_same
from rulekit.language.facts import Signature
from rulekit.language.rules import Rule
from rulekit.language.typecheck import fully_declared
from rulekit.language.words import count
from rulekit.report.standing import chance_of

_fits: WeakKeyDictionary[Knowledge, tuple[int, dict[Signature, Rule]]] = WeakKeyDictionary()
"""The last best fit to each ledger, and how many events it had then."""


class Entry(NamedTuple):
    standing: str
    rule: Rule


def chosen(beliefs: Beliefs, include_candidates: bool) -> list[Entry]:
    """The committed rules and, on request, the candidates that nothing has contradicted.

    With candidates, an action of a log without failures gets the one rule that fits it best.
    """
    knowledge = beliefs.store.knowledge
    fits = _best_fit(knowledge) if include_candidates else {}
    numbers = scopes.numbers(knowledge)
    entries = [
        _entry(belief)
        for belief in beliefs
        if belief.status is Status.COMMITTED
        or (include_candidates and belief.status is Status.CANDIDATE and belief.is_unrefuted)
        if belief.rule.action.signature not in fits
        or any(atom.signature in numbers for atom in belief.rule.affected)
    ]
    for action, rule in fits.items():
        own = (b for b in knowledge.about[action] if b.is_live and b.trials is None)
        if same := next((b for b in own if b.is_unrefuted and is_same(b.rule, rule)), None):
            entries.append(_entry(same))
        else:
            taken = {*knowledge.beliefs, *(entry.rule.name for entry in entries)}
            fresh = freely_named(rule, taken)
            uses = count(len(knowledge.uses[action]), "use")
            entries.append(Entry(f"{Status.CANDIDATE}: fitted to {uses}, and not tested", fresh))
    return entries


def rules_file(beliefs: Beliefs, include_candidates: bool) -> str:
    """The ledger's definitions and the chosen rules, each under a comment with its standing."""
    entries = chosen(beliefs, include_candidates)
    program = fully_declared(replace(beliefs.committed(), rules=tuple(e.rule for e in entries)))
    blocks = [str(replace(program, rules=()))]
    blocks += (f"# {standing}\n{rule}\n" for standing, rule in entries)
    return "\n".join(filter(None, blocks)) or "# No rule has passed the gate.\n"


def _entry(belief: Belief) -> Entry:
    supports = count(len(belief.evidence.supports), "support")
    if belief.interval:
        supports += f"; {chance_of(belief)}"
    return Entry(f"{belief.status}: {supports}", belief.measured)


def _best_fit(knowledge: Knowledge) -> dict[Signature, Rule]:
    if knowledge not in _fits or _fits[knowledge][0] != knowledge.events:
        _fits[knowledge] = knowledge.events, scopes.best_fit(knowledge)
    return _fits[knowledge][1]
