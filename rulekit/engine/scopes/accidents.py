"""Dropping the conditions that always held, and yet say nothing about the action."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations
from operator import itemgetter
from typing import TypeVar

from rulekit.engine.scopes.joins import Relations, Row, relations_of
from rulekit.engine.scopes.schemas import EPISODES_FOR_A_CONSTANT, Constant, Lifted, Schema
from rulekit.engine.scopes.timelines import Timeline, timelines, weight
from rulekit.language.facts import Fact, Signature, Value
from rulekit.language.states import Transition

_Item = TypeVar("_Item")
_Backdrop = tuple[Counter[object], int]

_BY_CHANCE = 0.01  # at most, for any of the values that a condition could have named
_SAMPLE = 60  # states
_SURE = 6.0  # log odds
_MISREAD_PAIRS = 0.02


@dataclass(frozen=True)
class Survey:
    """A whole log, as a background to one action. `fluents` are what some action changes."""

    steps: Sequence[Transition]
    fluents: Collection[Signature]
    noise: float = 0

    def without_accidents(self, schema: Schema, uses: Sequence[Transition]) -> Schema:
        """A fact that the action removes stays. Another goes for one of two reasons.

        It names a value, and could well have held by chance. Or it mirrors an earlier condition,
        as `road(B, A)` does `road(A, B)`, and the two never change and have always agreed.
        """
        is_sharp = not self.noise and all(not use.before.unknown for use in uses)
        plain = [need for need in schema.needs if is_sharp and not need.constants]
        backdrop = cache(lambda shape, among: self._backdrop(shape, plain * among, uses))
        kept: list[Lifted] = []
        for need in schema.needs:
            if need in schema.removes or not (
                self._may_be_chance(need, uses, backdrop, is_sharp)
                if need.constants
                else self._mirrors(need, kept)
            ):
                kept.append(need)
        return replace(schema, needs=tuple(kept))

    def _may_be_chance(
        self,
        need: Lifted,
        uses: Sequence[Transition],
        backdrop: Callable[[Lifted, bool], _Backdrop],
        is_sharp: bool,
    ) -> bool:
        """Judged by how often it holds at all, and then wherever the other conditions do.

        A thing that actions take is named only beside an argument, and only in a log without
        gaps or errors, which blur that count.
        """
        named = tuple(term.value for term in need.terms if isinstance(term, Constant))
        may_name_things = is_sharp and need.constants < len(need.terms)
        if not (may_name_things or self._things.isdisjoint(named)):
            return True
        shown = [use for use in uses if need.ground(use.action) in use.before.true]
        if len({use.trial for use in shown}) < EPISODES_FOR_A_CONSTANT:
            return True
        blanks = tuple(term if isinstance(term, int) else Constant("") for term in need.terms)
        is_fluent = need.signature in self.fluents
        cases = len({(is_fluent and use.trial, need.ground(use.action)) for use in shown})
        key = _named_in(need)(need.ground(uses[0].action).args)
        for is_among_others in (False, True):
            having, total = backdrop(need._replace(terms=blanks), is_among_others)
            # Readings miss the fact elsewhere as often as they do here, where it always holds.
            rate = min(1, (having[key] + 1) / (total + 1) * len(uses) / len(shown))
            if rate**cases * max(1, len(having)) > _BY_CHANCE:
                return True
        return False

    def _backdrop(
        self, shape: Lifted, others: Sequence[Lifted], uses: Sequence[Transition]
    ) -> _Backdrop:
        """Of the things that meet the other conditions and have values here, how many have each."""
        free = {i: term for i, term in enumerate(shape.terms) if isinstance(term, int)}
        named_in = _named_in(shape)
        taken = {use.action.args for use in uses}
        pairs = combinations(range(len(uses[0].action.args)), 2)
        apart = [(a, b) for a, b in pairs if all(args[a] != args[b] for args in taken)]
        having, total = Counter[object](), 0
        for state in self._sample:
            index = state.index(shape.signature, tuple(free))
            for things in index if free else [()]:
                bound: dict[object, Value] = dict(zip(free.values(), things, strict=True))
                if not others or state.can_meet(others, bound, apart):
                    having.update(map(named_in, index.get(things, ())))
                    total += 1
        return having, total

    def _mirrors(self, need: Lifted, others: Collection[Lifted]) -> bool:
        mirror = need._replace(terms=_swapped(need.terms))
        if mirror not in others or need.signature in self.fluents:
            return False
        unit, agree, differ = weight(self.noise), 0, 0
        for line in self._lines:
            for fact in [fact for fact in line.facts if fact.name == need.name]:
                if len(fact.args) == len(need.terms) and unit * line.total(fact) > _SURE:
                    odds = unit * line.total(Fact(fact.name, _swapped(fact.args)))
                    agree, differ = agree + (odds > _SURE), differ + (odds < -_SURE)
        return agree > 0 and differ <= (_MISREAD_PAIRS * agree if self.noise else 0)

    @cached_property
    def _lines(self) -> list[Timeline]:
        return timelines(self.steps)

    @cached_property
    def _sample(self) -> list[Relations]:
        states = [state for line in self._lines for state in line.states]
        return [relations_of(state.true) for state in states[:: 1 + len(states) // _SAMPLE]]

    @cached_property
    def _things(self) -> set[Value]:
        return {value for step in self.steps for value in step.action.args}


def _named_in(lifted: Lifted) -> Callable[[Row], object]:
    """What a row has in the places of the constants."""
    return itemgetter(*(i for i, term in enumerate(lifted.terms) if isinstance(term, Constant)))


def _swapped(items: tuple[_Item, ...]) -> tuple[_Item, ...]:
    return *items[1::-1], *items[2:]
