"""A state, read as things: what kind each is, and which are at hand."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property

from rulekit.language.facts import ANY, Fact, Pattern, Value
from rulekit.language.states import State
from rulekit.language.vocabulary import NAMED, Vocabulary

Traits = frozenset[tuple[str, tuple[int, ...]]]
"""The fluents that hold of an action's things, each with the places of those in the action."""


class View:
    def __init__(self, vocabulary: Vocabulary, state: State) -> None:
        self.vocabulary, self.state = vocabulary, state
        self.things = vocabulary.things_in(state.true)
        named = vocabulary.fluents_that_are(NAMED)
        self._kinds = {f.args[0]: str(f.args[1]) for f in state.true if f.name in named}

    def kind(self, value: Value) -> str:
        """What a thing is called, or else its type. Any other value is its own kind."""
        return self._kinds.get(value) or self.things.get(value) or str(value)

    @cached_property
    def in_sight(self) -> list[Fact]:
        """The facts that can change, and are seen when they do."""
        fluents = self.vocabulary.fluents
        return [f for f in self.state.true if f.name in fluents and not fluents[f.name].trait]

    @cached_property
    def singled_out(self) -> set[Value]:
        """The things of which something is true that is true of no other, such as being held."""
        counts = Counter(fact.name for fact in self.in_sight)
        return {f.args[0] for f in self.in_sight if len(f.args) == 1 and counts[f.name] == 1}

    @cached_property
    def at_hand(self) -> set[Value]:
        """Those things, and all that is directly related to them."""
        related = (f.args for f in self.in_sight if not self.singled_out.isdisjoint(f.args))
        return {value for args in related for value in args}

    def related_to(self, things: Collection[Value]) -> set[Value]:
        """What the things stand in a relation to: `box` for `key`, given `in(key, box)`."""
        return {v for f in self.in_sight if f.args[:1] and f.args[0] in things for v in f.args[1:]}

    def traits(self, action: Fact) -> Traits:
        places = {value: place for place, value in enumerate(action.args)}
        about = (fact for fact in self.in_sight if all(value in places for value in fact.args))
        return frozenset((f.name, tuple(places[value] for value in f.args)) for f in about)

    def is_unseen(self, thing: Value) -> bool:
        """Whether something that would be in sight at the thing is still unknown."""
        fluents = self.vocabulary.fluents
        return any(
            not fluents[fact.name].trait and self.state.truth(fact) is None
            for fact in self.vocabulary.facts_of(thing, self.things.get(thing, "any"))
        )

    def only(self, things: Collection[Value]) -> State:
        """The state of a world with no other things. It has only the unknowns of one argument."""
        others = self.things.keys() - things
        true = frozenset(fact for fact in self.state.true if others.isdisjoint(fact.args))
        facts = (f for t in things for f in self.vocabulary.facts_of(t, self.things.get(t, "any")))
        unknown = (Pattern(*fact) for fact in facts if self.state.truth(fact) is None)
        return State(true, unknown=frozenset(unknown))

    def hiding_places(self) -> list[tuple[Value, Pattern]]:
        """The things to which others may yet be found related, each with the open question."""
        questions = (p for p in self.state.unknown if ANY in p.args)
        named = (([arg for arg in p.args if arg is not ANY], p) for p in questions)
        return sorted(((args[0], p) for args, p in named if len(args) == 1), key=str)
