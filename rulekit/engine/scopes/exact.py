"""The schema of an action whose every use was seen in full, and read without error."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from rulekit.engine.scopes.schemas import (
    EPISODES_FOR_A_CONSTANT,
    Lifted,
    Schema,
    liftings,
    liftings_of,
    plainness,
)
from rulekit.language.facts import Fact
from rulekit.language.states import Transition


def exact_schema(uses: Sequence[Transition]) -> Schema | None:
    """All that held before every use, and few effects that give every change.

    None if there are no such effects: they depend on the situation, or on chance, or on things
    that are not arguments.
    """

    def is_needed(lifted: Lifted) -> bool:
        # The latest use is the likeliest to differ from the first.
        return all(lifted.ground(use.action) in use.before.true for use in reversed(uses))

    def is_added(lifted: Lifted) -> bool:
        return all(lifted.ground(use.action) in use.after.true for use in uses)

    adds = _cover(uses, (use.after.true - use.before.true for use in uses), is_added)
    if adds is None:
        return None
    restored = [{lifted.ground(use.action) for lifted in adds} for use in uses]

    def is_removed(lifted: Lifted) -> bool:
        # Or a list of all the values that a thing ever had would pass for a law.
        if lifted.constants and not is_needed(lifted):
            return False
        facts = (lifted.ground(use.action) for use in uses)
        cases = zip(facts, uses, restored, strict=True)
        return all(fact in back or fact not in use.after.true for fact, use, back in cases)

    removes = _cover(uses, (use.before.true - use.after.true for use in uses), is_removed)
    if removes is None:
        return None
    needs = {*liftings(_may_be_needed(uses), uses[0].action), *removes}
    return Schema.of(uses, filter(is_needed, needs), adds, removes)


def _may_be_needed(uses: Sequence[Transition]) -> list[Fact]:
    """Of what held before the first use, all that could be a condition and not an accident."""
    facts, things = uses[0].before.true, set(uses[0].action.args)
    if len({use.trial for use in uses}) < EPISODES_FOR_A_CONSTANT:
        return [fact for fact in facts if things.issuperset(fact.args)]
    last = uses[-1].before.true
    return [fact for fact in facts if fact in last or not things.isdisjoint(fact.args)]


def _cover(
    uses: Sequence[Transition],
    changes: Iterable[frozenset[Fact]],
    is_law: Callable[[Lifted], bool],
) -> list[Lifted] | None:
    """Laws that between them give each use its changes. The one that gives most is taken first."""
    gives: dict[Lifted, set[tuple[int, Fact]]] = defaultdict(set)
    for number, (use, facts) in enumerate(zip(uses, changes, strict=True)):
        for fact in facts:
            for lifted in liftings_of(fact, use.action):
                gives[lifted].add((number, fact))
    laws = sorted(filter(is_law, gives), key=plainness)
    left, chosen = set().union(*gives.values()), []
    while left:
        best = max(laws, key=lambda law: len(gives[law] & left), default=None)
        if best is None or left.isdisjoint(gives[best]):
            return None
        chosen.append(best)
        left -= gives[best]
    return chosen
