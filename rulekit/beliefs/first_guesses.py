"""Guessing at a law from its first few showings, when facts may be misread.

An agent learns a law by acting on a guess at it, so the guess cannot wait for significance. It is
fitted as a law without exceptions would be, but for the misreads.
"""

from collections.abc import Sequence

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.pacing import LONG
from rulekit.engine.induction import kind_of
from rulekit.engine.verdicts import Result, results

_TURNS = (*range(1, 9), *range(10, 25, 2))
"""The showings of a result that prompt a guess. After those, it may follow no law."""

_LATEST = 6  # showings to fit, since the law may have changed unnoticed
_PROOF = 3  # supports


def grounds_for_a_guess(
    knowledge: Knowledge, at: int, surprise: Result, uses: Sequence[int]
) -> list[int]:
    """The uses to fit a guess to, less those that proven rules account for. Empty if none is due.

    A guess is only about the action's own arguments, and never about what kind of thing they are.
    """
    action = knowledge.transitions[at].action
    if isinstance(surprise, bool) or not knowledge.gate.noise:
        return []
    if not knowledge.provenance.was_decided(at):  # a log goes on without guesses
        return []
    name, args = surprise.fact
    if name in knowledge.definitions.vocabulary.types or not {*args} <= {*action.args}:
        return []
    proven = [b for b in knowledge.about[action.signature] if _is_proven(b, name)]
    explained = {position for belief in proven for position in (belief.origin, *_supports(belief))}
    # A result that comes just when a proven rule has missed hints at a new law.
    onsets = (b.trials.drift.onset for b in proven if b.is_live and b.trials and b.streak)
    since = max(onsets, default=0)
    left = [position for position in uses if position >= since and position not in explained]
    kind = kind_of(surprise, action)
    steps = enumerate(knowledge.transitions[position] for position in left)
    showings = [i for i, s in steps if kind in (kind_of(each, s.action) for each in results(s))]
    if at not in left or len(showings) not in _TURNS:
        return []
    return left[showings[-_LATEST - 1] + 1 :] if len(showings) > _LATEST else left


def _is_proven(belief: Belief, fluent: str) -> bool:
    """Whether a rule about this fluent began with hardly a miss, whatever it has done since."""
    held = _supports(belief)
    if not held or all(effect.atom.name != fluent for effect in belief.rule.effects):
        return False
    start, middle = held[0] if len(held) >= LONG else 0, held[len(held) // 2]
    early = sum(start <= verdict.position < middle for verdict in belief.refutations[-LONG:])
    return len(held) >= _PROOF * (1 + early)


def _supports(belief: Belief) -> list[int]:
    """Where it held. A long record is taken to begin with the latest of these."""
    latest = (*belief.spent[-LONG:], *belief.evidence.supports[-LONG:])
    return sorted(support.transition for support in latest)[-LONG:]
