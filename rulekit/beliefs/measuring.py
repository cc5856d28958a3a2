"""Which of a step's moving numbers are worth a search for a law.

A number that follows no law moves at every step, and so does one that is measured with error.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from math import inf

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.pacing import WINDOW, is_lasting, is_milestone, since
from rulekit.engine.numbers.moves import Move, is_jitter, looseness
from rulekit.engine.verdicts import Result
from rulekit.language.facts import Signature
from rulekit.language.states import Change

_EAGER = 8  # surprises of one kind that each get a search
_SEARCHES_PER_DOUBLING = 4
_MOST_BETWEEN_SEARCHES = 32
_MOVES_OF_A_KIND = 3  # in one step


def notable(
    knowledge: Knowledge, at: int, surprises: Sequence[Result], moves: Mapping[Change, Move]
) -> list[Result]:
    """The surprises, with each move as its new number alone, and less the errors of measurement."""
    if not moves:
        return list(surprises)
    about = knowledge.about[knowledge.transitions[at].action.signature]
    rules = [belief.rule for belief in about if belief.is_live]
    return [
        surprise
        for surprise in surprises
        if not (isinstance(surprise, Change) and surprise in moves)
        or (surprise.became and not is_jitter(moves[surprise], rules))
    ]


def most_telling(
    knowledge: Knowledge, at: int, surprises: Sequence[Result], moves: Mapping[Change, Move]
) -> list[Change]:
    """A few moves of each number: those of the action's own things, and then the largest."""
    args = set(knowledge.transitions[at].action.args)
    kinds: dict[str, list[Change]] = {}
    for change in sorted(
        (change for change in moves if change in surprises),
        key=lambda c: (args.isdisjoint(moves[c].slot.args), -moves[c].size),
    ):
        kinds.setdefault(change.fact.name, []).append(change)
    return [change for changes in kinds.values() for change in changes[:_MOVES_OF_A_KIND]]


def is_due(knowledge: Knowledge, action: Signature, kind: str, start: int) -> bool:
    """Whether it is the turn of the latest surprise of a kind, counting from `start`."""
    surprises = knowledge.surprises[action, kind]
    if is_lasting(knowledge, action, kind):
        return is_milestone(len(surprises))
    times = len(since(surprises, start))
    if times <= _EAGER or len(surprises) % _MOST_BETWEEN_SEARCHES == 0:
        return True
    return is_milestone(times, _SEARCHES_PER_DOUBLING)


def may_be_sharpened(knowledge: Knowledge, belief: Belief) -> bool:
    """Whether to search although a rule was right about a number.

    A direction never ends the search. A tolerance is fitted again as the evidence doubles.
    """
    if (loose := looseness(belief.rule)) in (0, inf):
        return bool(loose)
    held = belief.trials.held if belief.trials else belief.run
    if belief.origin is None or held.bit_count() != 1 or held >= WINDOW:
        return False
    return bisect_left(knowledge.uses[belief.rule.action.signature], belief.origin) / 2 <= held
