"""What a world has to talk about, and the first state of an episode."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from random import Random
from typing import NamedTuple

from benchmarks.random_worlds.laws import Row, State


class Predicate(NamedTuple):
    """A property or a relation, with how likely each of its facts is at an episode's start."""

    name: str
    sorts: Row
    density: float
    fluent: bool = False


@dataclass(frozen=True)
class Vocabulary:
    """The sorts and predicates of a world. Attribute values alone recur across episodes."""

    sorts: Row
    predicates: tuple[Predicate, ...]
    attributes: Mapping[str, Row]
    """Every entity has one fixed value of each attribute."""
    distractors: tuple[Predicate, ...]

    @classmethod
    def draw(cls, random: Random, words: Iterator[str]) -> "Vocabulary":
        def predicate(*sorts: str, fluent: bool = False) -> Predicate:
            density = random.uniform(0.2, 0.35) if len(sorts) == 2 else random.uniform(0.35, 0.6)
            return Predicate(next(words), sorts, density, fluent)

        sorts = tuple(islice(words, random.randint(2, 3)))
        predicates = [predicate(s, fluent=f) for s in sorts for f in (True, True, True, False)]
        predicates += [
            predicate(s, random.choice(sorts), fluent=f) for s in sorts for f in (True, False)
        ]
        attributes = {next(words): tuple(islice(words, size)) for size in (3, random.randint(3, 4))}
        distractors = [predicate(*random.choices(sorts, k=arity)) for arity in (0, 1, 1, 2)]
        return cls(sorts, tuple(predicates), attributes, tuple(distractors))

    def scene(self, random: Random, episode: str) -> State:
        """A random first state, with entities named after the episode."""
        sorts = [sort for sort in self.sorts for _ in range(random.randint(2, 4))]
        random.shuffle(sorts)
        entities = {f"{episode}_{number}": sort for number, sort in enumerate(sorts, 1)}
        members = {sort: [e for e in entities if entities[e] == sort] for sort in self.sorts}
        state: dict[str, frozenset[Row]] = {s: frozenset(product(members[s])) for s in self.sorts}
        for name, values in self.attributes.items():
            state[name] = frozenset((entity, random.choice(values)) for entity in entities)
        for name, signature, density, _ in self.predicates + self.distractors:
            rows = product(*(members[sort] for sort in signature))
            state[name] = frozenset(row for row in rows if random.random() < density)
        return state
