"""Keeping the cost of learning flat, however long a ledger grows.

A result that follows no law goes on surprising, and a search costs as much as thousands of steps.
So in a long ledger such a result gets a few searches each time that its count doubles. All of this
is read from the latest entries of `Knowledge`, and so is the same after reopening.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import takewhile
from math import log2

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.language.facts import Signature
from rulekit.language.states import Transition

WINDOW = 400
"""A proposal is fitted to at most this many of the latest uses of its action."""

LONG = 2_000
"""Transitions, up to which nothing is put off or left out for the sake of speed."""

PATIENCE = 32
"""How often something may prompt costly work, in the latter half of a long ledger."""

_TURNS_PER_DOUBLING = 2
_BASELINE = 128  # surprises that give the usual rate
_BURSTS = {4: 24, 8: 8, 16: 4}
"""So many surprises at so many times the usual rate. Luck does that about once in 30,000."""


def latest_uses(knowledge: Knowledge, action: Signature, most: int = WINDOW) -> Sequence[int]:
    return knowledge.uses[action][-most:]


def steps_at(knowledge: Knowledge, positions: Sequence[int]) -> list[Transition]:
    transitions = knowledge.transitions
    return [transitions[position] for position in positions]


def since(positions: Sequence[int], start: int) -> Sequence[int]:
    """Those of one action's positions that are not before `start`, one of its latest uses."""
    latest = positions[-WINDOW:]
    return latest[bisect_left(latest, start) :]


def broken_since(belief: Belief, start: int) -> list[tuple[int, int]]:
    """Where a rule was wrong from `start` on, each with the run of support that this ended."""
    ended = reversed(belief.broken_runs.items())
    return list(takewhile(lambda item: item[0] >= start, ended))[::-1]


def is_milestone(times: int, per_doubling: int = _TURNS_PER_DOUBLING) -> bool:
    """True of this many numbers between each power of two and the next, so searches thin out."""
    return int(per_doubling * log2(times)) > int(per_doubling * log2(times - 1))


def is_lasting(knowledge: Knowledge, action: Signature, kind: str) -> bool:
    """Whether the latest surprise of a kind is only one more of many, in a long ledger.

    It is not if they have suddenly begun to come faster, since the world may have changed.
    """
    surprises = knowledge.surprises[action, kind]
    if len(surprises) <= PATIENCE or (at := surprises[-1]) < LONG:
        return False
    return surprises[-1 - PATIENCE] > at // 2 and not _is_burst(surprises, knowledge.uses[action])


def is_put_off(knowledge: Knowledge, action: Signature, kind: str) -> bool:
    """Whether the latest surprise of a kind is to prompt no search at all."""
    times = len(knowledge.surprises[action, kind])
    return is_lasting(knowledge, action, kind) and not is_milestone(times)


def _is_burst(surprises: Sequence[int], uses: Sequence[int]) -> bool:
    """An action that is itself used in bursts does not count, so the uses must bear it out."""
    usual = min(_BASELINE, len(surprises) - 1)
    start, now = surprises[-1 - usual], surprises[-1]
    for few, factor in _BURSTS.items():
        onset, most = surprises[-1 - few], few / (usual * factor)
        if now - onset <= most * (now - start):
            lately, usually = (len(uses) - 1 - bisect_left(uses, at) for at in (onset, start))
            if lately <= most * usually:
                return True
    return False
