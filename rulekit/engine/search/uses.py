"""The uses of one action, made ready for a search."""

from collections.abc import Sequence
from functools import cached_property

from rulekit.engine.numbers.quantities import Quantities
from rulekit.engine.search.constants import Census
from rulekit.engine.search.describable import describable
from rulekit.engine.search.neighbourhoods import MAX_FACTS
from rulekit.engine.search.scenes import Scene, scene_of
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.states import Transition


class Uses:
    """A case is a position in `history`. The last one is the surprise."""

    def __init__(self, program: Program, history: Sequence[Transition]) -> None:
        self.program, self.history = program, history
        self.states = describable(program, history)
        pairs = zip(history, self.states, strict=True)
        census = Census((step.trial, state.true | _after(step)) for step, state in pairs)
        arguments = Census((step.trial, [step.action]) for step in history)
        cases = len(history) if census.has_numbers or arguments.has_numbers else 0
        self.quantities = Quantities(program.vocabulary, history[:cases], self.states[:cases])
        self.constants = self.quantities.without_readings(census.recurring() | census.properties())
        self.arguments = arguments.recurring()
        """The values that a condition may give the action's arguments."""

    @cached_property
    def scenes(self) -> list[Scene]:
        return [scene_of(state, self.constants) for state in self.states]


def _after(step: Transition) -> frozenset[Fact]:
    """Of a very large state, only what is new."""
    facts = step.after.true
    return facts if len(facts) <= MAX_FACTS else facts - step.before.true
