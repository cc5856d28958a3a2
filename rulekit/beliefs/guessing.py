"""When to search for a rule under the statistical gate, where most surprises are only luck.

Every proposal makes the gate harder for those after it, so searches thin out quickly, and soon a
rule has to be shorter than what it explains.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

from rulekit.beliefs.events import Status
from rulekit.beliefs.first_guesses import grounds_for_a_guess
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.offers import INDUCER
from rulekit.beliefs.pacing import WINDOW, is_lasting, is_milestone, latest_uses, since, steps_at
from rulekit.engine.induction import induce, kind_of
from rulekit.engine.misreads import misread_odds
from rulekit.engine.search.odds import Odds
from rulekit.engine.trials import Trials
from rulekit.engine.verdicts import Result
from rulekit.language.facts import Signature
from rulekit.language.rules import Rule
from rulekit.language.states import Transition

REAL_CHANGE = 0.005
"""A kind of change is real if misreads alone would give so many of it less often than this."""

_FIRST_GUESSES = 2
_GUESSES = 4  # surprises of one kind for which any rule that fits is worth a try
_SEARCHES_PER_DOUBLING = 2
_MOST_BETWEEN_SEARCHES = 64


def worth_a_search(knowledge: Knowledge, at: int, surprises: Sequence[Result]) -> list[Result]:
    """One surprise of each kind whose turn it is, unless misreads would account for that kind."""
    if not surprises:
        return []
    action, gate = knowledge.transitions[at].action, knowledge.gate
    uses = uses_since_a_change(knowledge, action.signature)
    history = cache(lambda: steps_at(knowledge, uses))
    chosen = []
    for surprise in {kind_of(each, action): each for each in reversed(surprises)}.values():
        if grounds_for_a_guess(knowledge, at, surprise, uses) or (
            _is_due(knowledge, at, surprise, uses) and _is_real(history(), surprise, gate.noise)
        ):
            chosen.append(surprise)
    return chosen[::-1]


def search(knowledge: Knowledge, at: int, surprise: Result) -> Rule | None:
    action, gate = knowledge.transitions[at].action.signature, knowledge.gate
    uses = uses_since_a_change(knowledge, action)
    times = _times(knowledge, at, surprise, uses)
    grounds = grounds_for_a_guess(knowledge, at, surprise, uses)
    own = (b for b in knowledge.about[action] if b.author == INDUCER)
    return induce(
        knowledge.definitions,
        steps_at(knowledge, grounds or uses),
        surprise,
        trusted=[belief.rule for belief in own if belief.status is Status.COMMITTED],
        is_first_guess=bool(grounds) or times <= _FIRST_GUESSES,
        demanding=not grounds and (surprise is False or times > _GUESSES),
        odds=Odds(gate.floor, gate.noise or 0, is_law=bool(grounds)),
    )


def wants_second_look(trials: Trials) -> bool:
    """Whether to search although a rule was right. One that misses may yet be bettered."""
    return bool(trials.missed) and (trials.shown_at is None or trials.held.bit_count() == 1)


def uses_since_a_change(knowledge: Knowledge, action: Signature) -> Sequence[int]:
    """An action's latest uses, back to where one of its rules seems to have stopped holding."""
    beliefs, uses = knowledge.about[action], latest_uses(knowledge, action)
    drifts = (belief.trials.drift for belief in beliefs if belief.is_live and belief.trials)
    onsets = [b.drifted_at for b in beliefs] + [d.onset for d in drifts if d.is_suspected]
    return uses[bisect_left(uses, max(onsets, default=0)) :]


def _times(knowledge: Knowledge, at: int, surprise: Result, uses: Sequence[int]) -> int:
    """How often this kind of result has surprised, in these uses or since the last change."""
    action = knowledge.transitions[at].action
    positions = knowledge.surprises[action.signature, kind_of(surprise, action)]
    return len(since(positions, uses[0]) if len(uses) < WINDOW else positions)


def _is_real(history: Sequence[Transition], surprise: Result, noise: float | None) -> bool:
    if isinstance(surprise, bool) or not noise:
        return True
    return misread_odds(history, surprise, noise) <= REAL_CHANGE


def _is_due(knowledge: Knowledge, at: int, surprise: Result, uses: Sequence[int]) -> bool:
    action = knowledge.transitions[at].action
    if is_lasting(knowledge, action.signature, kind := kind_of(surprise, action)):
        return is_milestone(len(knowledge.surprises[action.signature, kind]))
    times = _times(knowledge, at, surprise, uses)
    if times <= _GUESSES or times % _MOST_BETWEEN_SEARCHES == 0:
        return True
    return is_milestone(times, _SEARCHES_PER_DOUBLING)
