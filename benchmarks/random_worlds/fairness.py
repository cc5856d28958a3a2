"""Whether a law shows often enough in a random walk to be learned."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from benchmarks.random_worlds.laws import Action, Literal, Trial, solutions
from benchmarks.random_worlds.sketches import Motif, draw_failure, draw_law
from benchmarks.random_worlds.vocabulary import Vocabulary

# Fairness is judged on a walk of this length. An action takes up about a quarter of it.
WALK = 600
MIN_FIRING = 0.12
"""The share of an action's trials in which each of its laws must change something."""
MIN_NEAR_MISSES = 0.05
"""The share that must go differently if any one condition or effect is left out."""
MIN_CHANGING = 0.35
"""The share of all transitions that must change the state."""
MIN_DRIFT = 0.18
"""The share of an altered action's trials that must go differently after a drift."""
HEADROOM = 1.6
"""A new law must beat the minimums by this factor, because its own effects use up its chances."""


def differ(one: Action, other: Action, trials: Sequence[Trial], share: float) -> bool:
    """Whether two actions lead to different states in at least this share of the trials."""
    differing = (trial for trial in trials if one.changes(*trial) != other.changes(*trial))
    return next(islice(differing, int(share * len(trials)), None), None) is not None


def law_is_fair(action: Action, index: int, trials: Sequence[Trial], margin: float = 1) -> bool:
    law = action.laws[index]
    simpler = [loose for loose in law.loosenings() if loose.is_safe(action.parameters)]
    if len(law.effects) > 1:
        simpler += [law._replace(effects=(effect,)) for effect in law.effects]
    rivals = [(action.with_law(index), MIN_FIRING)]
    rivals += [(action.with_law(index, each), MIN_NEAR_MISSES) for each in simpler]
    return action.is_sound() and all(
        differ(action, rival, trials, margin * share) for rival, share in rivals
    )


def failure_is_fair(action: Action, trials: Sequence[Trial], margin: float = 1) -> bool:
    """Whether the action fails often enough, if it can, and that leaves its laws room to apply."""

    def share(conditions: Sequence[Literal]) -> float:
        return sum(bool(solutions(conditions, *trial)) for trial in trials) / len(trials)

    return not action.failure or (
        share(action.failure) >= margin * MIN_FIRING
        and 1 - share(action.failure[:1]) >= margin * 3 * MIN_FIRING
    )


def add_failure(
    random: Random, vocabulary: Vocabulary, action: Action, trials: Sequence[Trial]
) -> Action | None:
    """The action with a fair way to fail, if one turns up."""
    drawn = (replace(action, failure=draw_failure(random, vocabulary, action)) for _ in range(50))
    return next((each for each in drawn if failure_is_fair(each, trials, HEADROOM)), None)


def mend(
    random: Random,
    vocabulary: Vocabulary,
    action: Action,
    index: int,
    motif: Motif,
    trials: Sequence[Trial],
) -> Action | None:
    """The action with a fair law at this index: the one it has, or a new one if one turns up."""
    if index < len(action.laws) and law_is_fair(action, index, trials):
        return action
    laws = (draw_law(random, vocabulary, action, motif) for _ in range(100))
    drawn = (action.with_law(index, law) for law in laws)
    return next((each for each in drawn if law_is_fair(each, index, trials, HEADROOM)), None)
