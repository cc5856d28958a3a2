"""Worlds in which one action works with a chance that may depend on the thing it is tried on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from random import Random

from rulekit import Fact, State, Transition

_TRAITS = ("heavy", "wet", "old", "round", "warm", "loose")
_COLOURS = ("red", "green", "blue")
_STEPS = 4  # of an episode, each on another thing


@dataclass(frozen=True)
class Dice:
    """`poke(X)` lights X with chance `inside` if X meets the `law`, and `outside` if not.

    `law` says which traits a thing must have or lack. With `reports`, the step's `ok` is a second,
    separate throw at the same chance. Each of X's traits, and whether it is lit, is misread
    with chance `noise` at each reading.
    """

    inside: float
    outside: float = 0
    law: tuple[tuple[str, bool], ...] = ()
    reports: bool = False
    noise: float = 0
    has_bystander: bool = False

    @classmethod
    def with_a_law(cls, seed: int, size: int, inside: float, noise: float = 0) -> "Dice":
        """A law about `size` traits. Outside it the action never works, or rarely."""
        random = Random(f"law {seed}")
        law = tuple((trait, random.random() < 0.7) for trait in random.sample(_TRAITS, size))
        return cls(inside, random.choice([0, 0.15]), law, noise=noise, has_bystander=True)

    def covers(self, state: State, action: Fact) -> bool:
        return all((Fact(name, action.args) in state.true) is has for name, has in self.law)

    def log(self, length: int, seed: object, prefix: str = "e") -> list[Transition]:
        return list(islice(self._walk(Random(f"log {seed} {prefix}"), prefix), length))

    def _walk(self, random: Random, prefix: str) -> Iterator[Transition]:
        for episode in (f"{prefix}{number}" for number in count()):
            for step in range(_STEPS):
                thing, bystander = (f"thing_{episode}_{step}",), (f"other_{episode}_{step}",)
                facts = _describe(random, thing)
                facts |= _describe(random, bystander) if self.has_bystander else set()
                action = Fact("poke", thing)
                chance = self.inside if self.covers(State.of(facts), action) else self.outside
                lit = {Fact("lit", thing)} if random.random() < chance else set()
                ok = random.random() < chance if self.reports else None
                before, after = (self._read(random, f, thing) for f in (facts, facts | lit))
                yield Transition(episode, step, before, action, after, ok)

    def _read(self, random: Random, facts: set[Fact], thing: tuple[str]) -> State:
        slips = {Fact(name, thing) for name in (*_TRAITS, "lit") if random.random() < self.noise}
        return State(frozenset(facts ^ slips))


def _describe(random: Random, thing: tuple[str]) -> set[Fact]:
    traits = {Fact(name, thing) for name in _TRAITS if random.random() < 0.6}
    return traits | {Fact("colour", (*thing, random.choice(_COLOURS)))}
