"""Telling what an action changes from what only seems to change, because facts are misread."""

from collections import Counter
from collections.abc import Sequence

from rulekit.engine.induction import kind_of
from rulekit.engine.statistics import binomial_tail
from rulekit.language.states import Change, Transition

_MOST_CHANCES = 20_000  # beyond this, misreads are taken to explain any number of changes


def misread_odds(history: Sequence[Transition], change: Change, noise: float) -> float:
    """How often misreads alone would give this many changes like the one in the last transition.

    A misread is as likely before an action as after it, so it gives as many changes one way as the
    other. An action that goes both ways must change more facts than could have been misread. An
    agent puts most misreads right before it acts, so being lopsided is not enough by itself.
    """
    action = history[-1].action
    kinds = Counter(kind_of(each, step.action) for step in history for each in step.changes())
    alike = kinds[kind_of(change, action)]
    opposite = kinds[kind_of(Change(change.fact, not change.became), action)]
    lopsided = binomial_tail(alike, alike + opposite, 0.5)
    lopsided = max(lopsided, binomial_tail(alike, _at_stake(history, change, alike), noise))
    free = sum(arg not in action.args for arg in change.fact.args)
    chances = sum(_values(step) ** free for step in history) if free else len(history)
    frequent = binomial_tail(alike, chances, noise) if chances <= _MOST_CHANCES else 1
    return 2 * min(lopsided, frequent)


def _at_stake(history: Sequence[Transition], change: Change, alike: int) -> int:
    """The fewest readings that could have given a change like this one."""
    if change.became:
        return max(alike, len(history))
    kind, name = kind_of(change, history[-1].action), change.fact.name
    held = ((f, step.action) for step in history for f in step.before.true if f.name == name)
    return sum(kind_of(Change(fact, False), action) == kind for fact, action in held)


def _values(step: Transition) -> int:
    return len({value for fact in step.before.true | step.after.true for value in fact.args})
