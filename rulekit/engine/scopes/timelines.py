"""Steps that follow on from each other, so that a fact's readings can be added up over time."""

from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from math import log

from rulekit.language.facts import EVERYTHING, Fact
from rulekit.language.states import State, Transition

_LEAST_NOISE = 1e-5


class Timeline:
    """Step `i` leads from state `i` to state `i + 1`."""

    def __init__(self, first: Transition) -> None:
        self.steps = [first]
        self._votes: dict[Fact, list[int]] = {}

    @cached_property
    def states(self) -> list[State]:
        return [self.steps[0].before, *(step.after for step in self.steps)]

    @cached_property
    def facts(self) -> frozenset[Fact]:
        """Those that were ever read as true."""
        return frozenset().union(*(state.true for state in self.states))

    @cached_property
    def _is_sharp(self) -> bool:
        return not any(state.unknown for state in self.states)

    @cached_property
    def _steady(self) -> frozenset[Fact]:
        return frozenset.intersection(*(state.true for state in self.states))

    def total(self, fact: Fact) -> int:
        """The sum of all the readings."""
        if self._is_sharp and fact not in self.facts:
            return -len(self.states)
        return len(self.states) if fact in self._steady else self.votes(fact)[-1]

    def votes(self, fact: Fact) -> list[int]:
        """Running totals of the readings: entry `i` covers the states before state `i`."""
        if fact not in self._votes:
            self._votes[fact] = [0, *accumulate(reading(state, fact) for state in self.states)]
        return self._votes[fact]


def timelines(transitions: Iterable[Transition]) -> list[Timeline]:
    """A timeline ends wherever a step does not start in the state that the last one left."""
    found: list[Timeline] = []
    latest: dict[str, Timeline] = {}
    for step in transitions:
        line = latest.get(str(step.episode))
        if line and (line.steps[-1].after is step.before or line.steps[-1].after == step.before):
            line.steps.append(step)
        else:
            found.append(Timeline(step))
            latest[str(step.episode)] = found[-1]
    return found


def reading(state: State, fact: Fact) -> int:
    """1 for true, -1 for false and 0 for unknown."""
    if fact in state.true:
        return 1
    if not state.unknown or fact in state.false:
        return -1
    if EVERYTHING in state.unknown and not state.complete:
        return 0
    return 0 if state.is_open(fact) else -1


def weight(noise: float) -> float:
    """By how much one reading moves the log odds of its fact."""
    noise = max(noise, _LEAST_NOISE)
    return log((1 - noise) / noise)
