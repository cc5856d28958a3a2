"""The declarations that a transcript's states need, beyond those of its world."""

from dataclasses import replace

from rulekit.language.history import SCOPES
from rulekit.language.program import Program
from rulekit.language.vocabulary import Declaration, Parameter


def with_history(world: Program) -> Program:
    """The world's definitions, and a fluent for each fact of the history."""
    vocabulary = world.vocabulary
    if not vocabulary.fluents:  # and so any fact may be used
        return world
    added = {
        name: Declaration("fluent", name, (Parameter("text"),) * len(args))
        for name, args in sorted(SCOPES, key=str)
        if name not in vocabulary.fluents and name not in vocabulary.types
    }
    return replace(world, vocabulary=replace(vocabulary, fluents=vocabulary.fluents | added))
