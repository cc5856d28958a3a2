"""The facts on which a rule's verdict rests, found by reading its conditions against a state.

The solver has already said that the rule applies. This only finds out what to show for it, so it
does no arithmetic. Whatever it names is known in the state, and is read by the rule.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple, cast

from rulekit.engine.verdicts import Binding
from rulekit.language.conditions import aggregates_in
from rulekit.language.facts import ANY, Fact, Pattern, Signature, Value, format_fact
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Derivation,
    Not,
    Rule,
    Unless,
    Variable,
    compare,
)
from rulekit.language.states import State

_Values = dict[str, Value]
"""By the names of their variables."""

_MAX_WAYS = 20  # of meeting one conjunction
_MAX_DEPTH = 4  # of derived predicates
_MAX_UNFOLDINGS = 200  # of derived predicates in one state; the rest go unexplained


class Ground(NamedTuple):
    """A fact that was known to hold, or a pattern of which nothing was known to."""

    pattern: Pattern
    holds: bool

    def is_known_in(self, state: State) -> bool:
        pattern, holds = self
        if ANY not in pattern.args:
            return state.truth(cast(Fact, pattern)) is holds
        name = pattern.name
        alike = [fact for fact in state.true if fact.name == name]
        return not any(map(pattern.overlaps, alike)) and not state.is_open(pattern)

    def __str__(self) -> str:
        return str(self.pattern) if self.holds else f"not {self.pattern}"


@dataclass(slots=True)
class _Way:
    """How far one attempt to meet some conditions has come."""

    values: _Values
    grounds: list[Ground] = field(default_factory=list)
    is_met: bool | None = True
    """None where unknown facts, or arithmetic, would decide."""
    links: list[Ground] = field(default_factory=list)
    """Those grounds that gave a variable its value."""

    def on(self, step: "_Way") -> "_Way":
        """Of a way that fails, only the step that failed is of interest, and what led to it."""
        if step.is_met is False:
            return _Way(self.values, self.links + step.grounds, is_met=False)
        links = self.links + step.grounds if len(step.values) > len(self.values) else self.links
        return _Way(step.values, self.grounds + step.grounds, self.is_met and step.is_met, links)


class Reader:
    """Reads rules against one state."""

    def __init__(self, definitions: Program, state: State) -> None:
        self._state, self._vocabulary = state, definitions.vocabulary
        self._derivations = derivations_by_head(definitions)
        self._facts: dict[str, list[Fact]] = {}
        self._unfoldings = 0

    def grounds_of_failure(self, rule: Rule, binding: Binding) -> list[Ground]:
        """Why a rule that can veto does so under this binding.

        Conditions tend to find things first and test them last, so the last one read comes first.
        """
        way = self._best(rule.clauses()[-1].conditions, dict(binding), 0)[0]
        return [g for g in reversed(dict.fromkeys(way.grounds)) if g.is_known_in(self._state)]

    def _best(self, conditions: Sequence[Condition], values: _Values, depth: int) -> list[_Way]:
        """The ways to meet the conditions or, if there is none, the one that comes nearest."""
        ways = [_Way(values)]
        for condition in sorted(conditions, key=lambda each: not isinstance(each, Atom)):
            tried = [w.on(more) for w in ways for more in self._meet(condition, w.values, depth)]
            if not (ways := _possible(tried)):
                return tried[:1]
        return ways

    def _meet(self, condition: Condition, values: _Values, depth: int) -> list[_Way]:
        if isinstance(condition, Atom):
            return self._match(condition, values, depth)
        if isinstance(condition, Not | Unless):
            denied = (condition.atom,) if isinstance(condition, Not) else condition.literals
            way = self._best(denied, values, depth)[0]
            return [_Way(values, way.grounds, None if way.is_met is None else not way.is_met)]
        if isinstance(condition, Comparison):
            return [self._compare(condition, values, depth)]
        return [_Way(values)]

    def _compare(self, comparison: Comparison, values: _Values, depth: int) -> _Way:
        """One that computes may hold, on the grounds of all that it counts or adds up."""
        left, right = (
            values.get(a.name, a) if isinstance(a, Variable) else a for a in comparison.args
        )
        if isinstance(left, Value) and isinstance(right, Value):
            return _Way(values, is_met=compare(comparison.operator, left, right))
        counted = (self._best(each.literals, values, depth) for each in aggregates_in(comparison))
        ways = (way for way in chain(*counted) if way.is_met is not False)
        return _Way(values, [ground for way in ways for ground in way.grounds], is_met=None)

    def _match(self, atom: Atom, values: _Values, depth: int) -> list[_Way]:
        pattern, is_derived = _pattern(atom, values), atom.signature in self._derivations
        if ANY in pattern.args:
            ways = [
                _Way(bound, [Ground(Pattern(*fact), True)])
                for fact in sorted(self._matching(pattern), key=format_fact)
                if (bound := unified(atom, fact.args, values)) is not None
            ]
        else:
            is_listed = cast(Fact, pattern) in self._state.true
            ways = [_Way(values, [Ground(pattern, True)])] if is_listed else []
        if is_derived and self._unfoldings >= _MAX_UNFOLDINGS:
            return _possible(ways) or [_Way(values, is_met=None)]
        if is_derived and depth < _MAX_DEPTH:
            self._unfoldings += 1
            ways += islice(self._derive(atom, values, depth + 1), _MAX_WAYS)
        if possible := _possible(ways):
            return possible
        if not is_derived and not Ground(pattern, False).is_known_in(self._state):
            return [_Way(values, is_met=None)]
        is_type = atom.name in self._vocabulary.types
        reasons = [] if is_type else [ground for way in ways for ground in way.grounds]
        return [_Way(values, reasons or self._absence(pattern), is_met=False)]

    def _derive(self, atom: Atom, values: _Values, depth: int) -> Iterator[_Way]:
        for derivation in self._derivations[atom.signature]:
            head = derivation.head
            if (given := unified(head, _pattern(atom, values).args, {})) is None:
                continue
            for way in self._best(derivation.conditions, given, depth):
                if (bound := unified(atom, _pattern(head, way.values).args, values)) is not None:
                    yield _Way(bound, way.grounds, way.is_met)

    def _absence(self, pattern: Pattern) -> list[Ground]:
        """A fluent with one value is best shown not to have another by the one that it has."""
        for i in self._vocabulary.single_positions(pattern.name, len(pattern.args)):
            others = Pattern(pattern.name, (*pattern.args[:i], ANY, *pattern.args[i + 1 :]))
            rivals = self._matching(others)
            if len(rivals) == 1:
                return [Ground(Pattern(*rivals[0]), True)]
        return [Ground(pattern, False)]

    def _matching(self, pattern: Pattern) -> list[Fact]:
        if (name := pattern.name) not in self._facts:
            self._facts[name] = [fact for fact in self._state.true if fact.name == name]
        return list(filter(pattern.overlaps, self._facts[name]))


@lru_cache(maxsize=8)
def derivations_by_head(definitions: Program) -> dict[Signature, list[Derivation]]:
    derivations = defaultdict(list)
    for derivation in derivations_of(definitions):
        derivations[derivation.head.signature].append(derivation)
    return dict(derivations)


def _possible(ways: Sequence[_Way]) -> list[_Way]:
    """The ways that are met or else, if there is none, those that may be."""
    met = [way for way in ways if way.is_met] or [way for way in ways if way.is_met is None]
    return met[:_MAX_WAYS]


def _pattern(atom: Atom, values: _Values) -> Pattern:
    args = [values.get(a.name, ANY) if isinstance(a, Variable) else a for a in atom.args]
    return Pattern(atom.name, tuple(args))


def unified(atom: Atom, args: Sequence[object], values: _Values) -> _Values | None:
    """The values, extended so that the atom has these arguments. `_` among them is left open."""
    bound = dict(values)
    for term, arg in zip(atom.args, args, strict=True):
        if isinstance(arg, Value):
            own = bound.setdefault(term.name, arg) if isinstance(term, Variable) else term
            if own is not ANY and own != arg:
                return None
    return bound
