"""Whether a situation differs in kind from those in which an action has been seen to fail."""

from collections.abc import Iterable

from rulekit.language.facts import Fact
from rulekit.language.states import State, Transition

_Trait = tuple[str, tuple[int | None, ...]]
"""A predicate that holds, and which of its arguments are which of the action's."""


def novelty(state: State, action: Fact, precedents: Iterable[Transition]) -> int:
    """How many traits the situation has that no precedent had, or lacks that all of them had."""
    known = [_traits(precedent.before, precedent.action) for precedent in precedents]
    if not known:
        return 0
    traits = _traits(state, action)
    return len(traits.difference(*known)) + len(set.intersection(*known) - traits)


def _traits(state: State, action: Fact) -> set[_Trait]:
    roles = {value: position for position, value in enumerate(action.args)}
    return {(fact.name, tuple(map(roles.get, fact.args))) for fact in state.true}
