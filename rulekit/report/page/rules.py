"""One rule as the page tells it: its standing, versions, history and evidence."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from rulekit.beliefs.belief import Belief
from rulekit.language.words import percent
from rulekit.report.chances import gate_advice
from rulekit.report.page.chronicle import Chronicle
from rulekit.report.page.lives import Turn
from rulekit.report.page.text import shown, shown_lines, shown_reason
from rulekit.report.standing import lacks

_CAUSES = 8  # named for one change of status


def dossier(
    belief: Belief, chronicle: Chronicle, kept: set[int], most_turns: int | None
) -> dict[str, Any]:
    """Evidence is counted in full, and listed where its transition is `kept`."""
    life = chronicle.lives[belief.name]
    return {
        "name": belief.name,
        "status": belief.status.value,
        "author": shown(belief.author),
        "description": shown(belief.rule.description),
        "claim": [(keyword, shown(text)) for keyword, text in belief.rule.lines()],
        "versions": list(_versions(belief, chronicle)),
        "predecessors": belief.predecessors,
        "successor": belief.successor,
        "lacks": lacks(belief),
        "advice": gate_advice([belief]),
        "isOnTrust": belief.is_on_trust,
        "trial": _trial(belief),
        "asWritten": [belief.support, belief.counterexamples, belief.inconclusive],
        "counts": {
            "supports": len(life.supports),
            "independent": sum(life.supports.values()),
            "spent": len(life.spent),
            "counterexamples": len(life.counterexamples),
            "witnesses": len(witnesses(belief)),
        },
        "evidence": _evidence(belief, chronicle, kept),
        "history": _history(life.turns, chronicle, most_turns),
        "shaped": [(shown(purpose), times) for purpose, times in life.purposes.most_common()],
    }


def witnesses(belief: Belief) -> list[int]:
    """The positions of the supports that the gate counts."""
    return [support.transition for support in belief.evidence.witnesses()]


def _versions(belief: Belief, chronicle: Chronicle) -> Iterator[dict[str, Any]]:
    reasons = {s.version: s.reason for s in reversed(chronicle.hindsight.stages[belief.name])}
    last: list[str] = []
    for number, rule in enumerate(belief.versions, 1):
        lines, reason = shown_lines(rule), reasons.get(number, "narrowed during a rehearing")
        yield {"reason": shown_reason(reason), "diff": list(_diff(last or lines, lines))}
        last = lines


def _diff(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield from (("-", line) for line in old[start:end])
        yield from ((" " if tag == "equal" else "+", line) for line in new[new_start:new_end])


def _trial(belief: Belief) -> dict[str, Any] | None:
    if not ((trials := belief.trials) and trials.total):
        return None
    return {
        "held": trials.held,
        "total": trials.total,
        "repeats": trials.repeats,
        "chance": belief.chance,
        "interval": belief.interval,
        "bar": trials.bar,
        "confidence": percent(1 - belief.gate.alpha),
    }


def _evidence(belief: Belief, chronicle: Chronicle, kept: set[int]) -> list[dict[str, Any]]:
    life, counted = chronicle.lives[belief.name], witnesses(belief)
    kinds: dict[str, Mapping[int, bool | None]] = {
        "support": life.supports,
        "spent": life.spent,
        "counterexample": dict.fromkeys(life.counterexamples),
    }
    found: list[dict[str, Any]] = [
        {
            "position": position,
            "kind": kind,
            "isIndependent": items[position],
            "isWitness": position in counted,
            "use": _first_use(belief.name, chronicle, position),
        }
        for kind, items in kinds.items()
        for position in items.keys() & kept
    ]
    return sorted(found, key=lambda each: each["position"])


def _first_use(name: str, chronicle: Chronicle, position: int) -> dict[str, Any] | None:
    """The decision by which a path leads from the rule to a transition, if one does."""
    use = chronicle.entries[position].episode.uses.get(name)
    if use is None or use.length > position:
        return None
    action = use.action and shown(use.action)
    return {"step": shown(use.step), "purpose": shown(use.purpose), "action": action}


def _history(turns: Sequence[Turn], chronicle: Chronicle, most: int | None) -> dict[str, Any]:
    """A long one loses its middle."""
    if most is None or len(turns) <= most:
        return {"early": [_turn(turn, chronicle) for turn in turns], "more": 0, "late": []}
    early, late = turns[: most // 2], turns[-most // 2 :]
    return {
        "early": [_turn(turn, chronicle) for turn in early],
        "more": len(turns) - most,
        "late": [_turn(turn, chronicle) for turn in late],
    }


def _turn(turn: Turn, chronicle: Chronicle) -> dict[str, Any]:
    causes = [position for position in turn.evidence if position != turn.position]
    return {
        "event": turn.event,
        "reason": shown_reason(turn.reason),
        "length": turn.length,
        "place": None if turn.position is None else chronicle.place(turn.position),
        "hasHindsight": turn.has_hindsight,
        "causes": list(map(chronicle.place, causes[-_CAUSES:])),
        "moreCauses": max(0, len(causes) - _CAUSES),
    }
