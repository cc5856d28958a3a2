"""Random deterministic relational worlds with nonsense names: a blind test for a rule learner.

Nothing here comes from rulekit, so a learner and its examiner cannot share a mistake.

Laws are drawn at random and kept only if they are fair: in a random walk, each law, each of its
conditions and each of its effects must make a visible difference often enough to be learned.
Every world has joins through variables that are not the action's arguments, negation, constants,
conjunctions, actions with several laws, failures, and facts that no law mentions.
"""

from benchmarks.random_worlds.world import RandomWorld

__all__ = ["RandomWorld"]
