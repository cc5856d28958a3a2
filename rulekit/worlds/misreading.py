"""Any world, as a reader who makes mistakes would report it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from math import prod
from random import Random

from rulekit.errors import InputError
from rulekit.language.facts import Fact, Signature, Value
from rulekit.language.program import Program
from rulekit.loop.estimate import question_of
from rulekit.loop.world import Observation, World

MAX_FACTS = 100_000
"""The most facts of one predicate that a reading may have to decide about."""

_Place = tuple[Signature, int]


class Misread:
    """Each answer in each reading is wrong with chance `rate`, independently of all the others.

    A thing's type and a `one` argument are then left out or, as often, given another value. Any
    other fact is flipped: dropped if true, added if false. Unknown facts stay unknown. The actions,
    `ok`, the tries and the end of the episode are the world's own, and its text is withheld.
    """

    def __init__(self, world: World, rate: float, seed: int) -> None:
        if type(rate) not in (int, float) or not 0 <= rate < 0.5:
            raise InputError("the rate of misreading must be at least 0 and less than 0.5")
        self._world, self._rate, self._seed = world, rate, seed
        self.program = world.program

    def reset(self, episode: int) -> Observation:
        self._random = Random(f"misreading {self._seed} {episode}")
        self._words = _Words(self.program)
        return self._misread(self._world.reset(episode))

    def step(self, action: Fact) -> Observation:
        return self._misread(self._world.step(action))

    def _misread(self, seen: Observation) -> Observation:
        state, random = seen.state, self._random
        self._words.learn(state.true, seen.actions)
        dropped, added = set[Fact](), set[Fact]()
        for answers in self._words.questions():
            if random.random() >= self._rate:
                continue
            right = state.true.intersection(answers)
            wrong = [fact for fact in answers if state.truth(fact) is False]
            dropped |= right
            if wrong and (not right or random.random() < 0.5):
                added.add(random.choice(wrong))
        denied = {fact for fact in dropped if state.is_open(fact)}
        read = replace(state, true=state.true - dropped | added, false=state.false - added | denied)
        return replace(seen, state=read, text="")


class _Words:
    """The facts that could be stated with the things and values that an episode has shown."""

    def __init__(self, program: Program) -> None:
        self._vocabulary = vocabulary = program.vocabulary
        self._predicates = {(name, len(f.parameters)) for name, f in vocabulary.fluents.items()}
        self._predicates -= program.derived
        self._values: dict[_Place, set[Value]] = defaultdict(set)
        self._kinds: set[str] = set()
        self._members: dict[str, set[Value]] = defaultdict(set)
        for kind in vocabulary.types.values():
            self._classify(kind.name, kind.members)

    def learn(self, facts: Iterable[Fact], actions: Iterable[Fact]) -> None:
        for fact in facts:
            if len(fact.args) == 1 and self._vocabulary.is_entity_type(fact.name):
                self._kinds.add(fact.name)
                self._classify(fact.name, fact.args)
            else:
                self._predicates.add(fact.signature)
                self._note(fact)
        for action in actions:
            self._note(action)

    def questions(self) -> Iterator[list[Fact]]:
        """Groups of facts that exclude each other, in an order that depends on nothing else."""
        things = {thing for kind in self._kinds for thing in self._members[kind]}
        for thing in sorted(things, key=repr):
            yield [Fact(kind, (thing,)) for kind in sorted(self._kinds)]
        for signature in sorted(self._predicates):
            ranges = [sorted(self._range((signature, i)), key=repr) for i in range(signature[1])]
            if prod(map(len, ranges)) > MAX_FACTS:
                raise InputError(f"`{signature[0]}` has over {MAX_FACTS:,} facts to misread")
            answers = defaultdict(list)
            for fact in (Fact(signature[0], args) for args in product(*ranges)):
                answers[question_of(self._vocabulary, fact)].append(fact)
            yield from answers.values()

    def _note(self, fact: Fact) -> None:
        for position, value in enumerate(fact.args):
            self._values[fact.signature, position].add(value)

    def _classify(self, kind: str, values: Iterable[Value]) -> None:
        for name in self._vocabulary.lineage(kind):
            self._members[name].update(values)

    def _range(self, place: _Place) -> set[Value]:
        """The members of its type. Failing that, the values of each place that shares one."""
        (name, arity), position = place
        seen, fluent = self._values[place], self._vocabulary.fluents.get(name)
        kind = (
            fluent.parameters[position].type if fluent and arity == len(fluent.parameters) else ""
        )
        if members := self._members[kind]:
            return seen | members
        return seen.union(*(other for other in self._values.values() if other & seen))
