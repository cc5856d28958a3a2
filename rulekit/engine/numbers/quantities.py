"""Which numbers measure something, and which only name something.

`temperature(Pot, 140)` may get a threshold or a law, and `serial(Pot, 140)` may not. Nothing in a
log says which is which, so the difference is read from the vocabulary, names and values.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple, TypeGuard

from rulekit.engine.numbers.rounding import Number
from rulekit.engine.search.constants import Constants, Slot, places
from rulekit.language.facts import Fact, Value
from rulekit.language.rules import Atom, Condition, Variable
from rulekit.language.states import State, Transition
from rulekit.language.vocabulary import Declaration, Vocabulary

_LABEL = re.compile(r"(.*_)?(ids?|uuid|serial|number|num|no|code|zip|phone)")
_MAX_EXPONENT = 30  # the searches compute in floats
_MAX_STEP = 3  # between serial numbers, on average; a measure that is swept takes larger ones
_FAR_FROM_ZERO = 1000
_FEW_VALUES = 16


class Sighting(NamedTuple):
    """A thing's number, in an episode."""

    trial: str
    thing: Hashable
    number: Number


class Quantities:
    """The places in some uses of an action that hold a measure, in its arguments and in facts."""

    def __init__(
        self, vocabulary: Vocabulary, history: Sequence[Transition], states: Sequence[State]
    ) -> None:
        facts = [[fact for fact in state.true if has_a_number(fact)] for state in states]
        named = [
            things_named_by_numbers(state.true) if facts[i] else {}
            for i, state in enumerate(states)
        ]
        self.facts, self._labels = _measures(vocabulary, vocabulary.fluents, history, facts, named)
        """Each place in a fact that holds a measure, with how many values it has had."""
        actions = [[step.action] for step in history]
        self.arguments, _ = _measures(vocabulary, vocabulary.actions, history, actions, named)

    def __bool__(self) -> bool:
        return bool(self.facts or self.arguments)

    def without_readings(self, constants: Constants) -> Constants:
        """Where a measure has many values, to name one but 0 is only to pick out a case."""
        return frozenset(
            (slot, value)
            for slot, value in constants
            if not value or self.facts.get(slot, 0) <= _FEW_VALUES
        )

    def labelled(self, conditions: Iterable[Condition], variables: Sequence[Variable]) -> set[int]:
        """The places of the variables to which a fact gives an id or a serial number."""
        return {
            variables.index(term)
            for atom in conditions
            if isinstance(atom, Atom)
            for position, term in enumerate(atom.args)
            if term in variables and (atom.signature, position) in self._labels
        }

    def among(self, action: Atom, conditions: Iterable[Condition]) -> set[Variable]:
        """The variables to which an action or a fact gives a measure."""
        atoms = [(c, self.facts) for c in conditions if isinstance(c, Atom)]
        return {
            term
            for atom, slots in ((action, self.arguments), *atoms)
            for position, term in enumerate(atom.args)
            if isinstance(term, Variable) and (atom.signature, position) in slots
        }


def is_number(value: Value) -> TypeGuard[Number]:
    """Whether a value is a number of a size that the searches can compute with."""
    return not isinstance(value, str) and (
        not value or abs(Decimal(value).adjusted()) <= _MAX_EXPONENT
    )


def has_a_number(fact: Fact) -> bool:
    return not all(isinstance(value, str) for value in fact.args)


def is_label(name: str) -> bool:
    """Whether a fact or field is called like an id."""
    return bool(_LABEL.fullmatch(name))


def may_measure(vocabulary: Vocabulary, declared: Declaration | None, position: int) -> bool:
    """Whether the declaration, if any, lets an argument be any number."""
    if not declared or position >= len(declared.parameters):
        return True
    lineage = vocabulary.lineage(kind := declared.parameters[position].type)
    is_listed = any(vocabulary.types[name].members for name in lineage if name in vocabulary.types)
    return (
        (kind == "any" or "number" in lineage)
        and not is_listed
        and (kind == "number" or not is_label(kind))
    )


def things_named_by_numbers(facts: Collection[Fact]) -> dict[str, set[Value]]:
    """For each predicate, the numbers that it says something about, as `locked(3)` may."""
    subjects: dict[str, set[Value]] = defaultdict(set)
    sizes = Counter(fact.name for fact in facts if len(fact.args) == 1)
    for name, args in facts:
        if args and not isinstance(args[0], str) and (len(args) > 1 or sizes[name] > 1):
            subjects[name].add(args[0])
    return subjects


def is_serial(sightings: Sequence[Sighting]) -> bool:
    """Whether whole numbers go one to one with things, and count up from episode to episode.

    A threshold on those would only say when the world changed.
    """
    numbers = {number for _, _, number in sightings}
    by_name = {(thing, number) for _, thing, number in sightings}
    in_episodes = set(sightings)
    if len(numbers) < 3 or any(number != int(number) for number in numbers):
        return False
    if not (
        len(numbers) == len(by_name) == len({thing for thing, _ in by_name})
        or len(numbers) == len(in_episodes) == len({each[:2] for each in in_episodes})
    ):
        return False
    episodes: dict[str, list[Number]] = defaultdict(list)
    for trial, _, number in sightings:
        episodes[trial].append(number)
    counts_up = len(episodes) > 2 and all(max(a) < min(b) for a, b in pairwise(episodes.values()))
    span = max(numbers) - min(numbers) + 1
    is_dense = span <= _MAX_STEP * len(numbers)
    return counts_up and (is_dense or min(numbers) >= max(span, _FAR_FROM_ZERO))


def _measures(
    vocabulary: Vocabulary,
    declarations: dict[str, Declaration],
    history: Sequence[Transition],
    facts: Sequence[Sequence[Fact]],
    named: Sequence[dict[str, set[Value]]],
) -> tuple[dict[Slot, int], set[Slot]]:
    """The places that hold a measure, with how many values, and those that hold an id."""
    sightings: dict[Slot, dict[Sighting, None]] = defaultdict(dict)
    spoilt, unnamed = set(), set()
    for step, own, subjects in zip(history, facts, named, strict=True):
        trial = step.trial
        for fact in own:
            for slot, value in places(fact):
                if not is_number(value):
                    spoilt.add(slot)
                    continue
                thing = fact.args[: slot[1]] + fact.args[slot[1] + 1 :]
                sightings[slot][Sighting(trial, thing, value)] = None
                if not any(value in things for things in subjects.values()):
                    unnamed.add(slot)
    labels = {s for s, seen in sightings.items() if is_label(s[0][0]) or is_serial(list(seen))}
    measures = {
        slot: len({each.number for each in sightings[slot]})
        for slot in unnamed - spoilt - labels
        if may_measure(vocabulary, declarations.get(slot[0][0]), slot[1])
    }
    return measures, labels & unnamed
