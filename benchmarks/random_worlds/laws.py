"""Laws, and how they act."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

Row = tuple[str, ...]
State = Mapping[str, frozenset[Row]]
"""For each predicate, the arguments of which it holds."""

Binding = Mapping[str, str]
Trial = tuple[State, Binding]
"""A state, and the arguments with which an action is taken in it."""


class Literal(NamedTuple):
    """A condition or an effect. Capitalised terms are variables, and `_` matches anything."""

    name: str
    terms: Row = ()
    positive: bool = True

    @property
    def variables(self) -> set[str]:
        return {term for term in self.terms if term[0].isupper()}

    def negated(self) -> "Literal":
        return self._replace(positive=not self.positive)

    def matches(self, state: State, binding: Binding) -> Iterator[Binding]:
        """Each extension of the binding that turns the atom into a fact of the state."""
        ground = tuple([binding.get(term) for term in self.terms])
        if None not in ground:
            if ground in state[self.name]:
                yield binding
            return
        for row in state[self.name]:
            extended = dict(binding)
            for term, value in zip(self.terms, row, strict=True):
                expected = extended.setdefault(term, value) if term[0].isupper() else term
                if expected not in (value, "_"):
                    break
            else:
                yield extended

    def __str__(self) -> str:
        return ("" if self.positive else "not ") + call(self.name, self.terms)


def solutions(conditions: Sequence[Literal], state: State, binding: Binding) -> list[Binding]:
    found = [binding]
    for literal in sorted(conditions, key=lambda literal: not literal.positive):
        if literal.positive:
            found = [longer for each in found for longer in literal.matches(state, each)]
        else:
            found = [each for each in found if next(literal.matches(state, each), None) is None]
    return found


class Law(NamedTuple):
    """Effects that follow under every binding that meets the conditions."""

    conditions: tuple[Literal, ...]
    effects: tuple[Literal, ...]

    def loosenings(self) -> Iterator["Law"]:
        """This law less one condition, other than those that say an effect is yet to happen."""
        for condition in self.conditions:
            if condition.negated() not in self.effects:
                yield self._replace(conditions=_without(self.conditions, condition))

    def is_safe(self, parameters: Iterable[str]) -> bool:
        """Whether it has a variable, and the action or a positive condition binds every one."""
        bound = set(parameters).union(*(c.variables for c in self.conditions if c.positive))
        return bool(bound) and all(x.variables <= bound for x in self.conditions + self.effects)


@dataclass(frozen=True)
class Action:
    """A command, with the sort of each parameter and the laws of what it does."""

    name: str
    parameters: Mapping[str, str]
    failure: tuple[Literal, ...] = ()
    """When these all hold, the action fails. No law applies while the first of them does."""
    laws: tuple[Law, ...] = ()

    def succeeds(self, state: State, arguments: Binding) -> bool:
        return not (self.failure and solutions(self.failure, state, arguments))

    def changes(self, state: State, arguments: Binding) -> set[tuple[str, Row]]:
        """The facts that flip."""
        if self.failure and solutions(self.failure[:1], state, arguments):
            return set()
        return {
            (effect.name, row)
            for law in self.laws
            for binding in solutions(law.conditions, state, arguments)
            for effect in law.effects
            for row in [tuple(binding[term] for term in effect.terms)]
            if (row in state[effect.name]) != effect.positive
        }

    def with_law(self, index: int, *laws: Law) -> "Action":
        """This action with one law replaced, or with it removed if none is given."""
        return replace(self, laws=(*self.laws[:index], *laws, *self.laws[index + 1 :]))

    def is_sound(self) -> bool:
        """Whether the laws are safe, and could in no state both add and remove one fact."""
        effects = [(effect, law) for law in self.laws for effect in law.effects]
        return all(law.is_safe(self.parameters) for law in self.laws) and all(
            effect.negated() in law.conditions
            for (effect, law), (other, _) in product(effects, effects)
            if effect.name == other.name and effect.positive != other.positive
        )

    def rules(self) -> Iterator[str]:
        guard = [literal.negated() for literal in self.failure[:1]]
        for number, law in enumerate(self.laws, 1):
            yield self._rule(str(number), "if", [*guard, *law.conditions], law.effects)
        if self.failure:
            yield self._rule("fails", "if", self.failure, ["fails"])
        yield self._rule("succeeds", "unless", self.failure, ["succeeds"])

    def _rule(self, label: str, keyword: str, body: Sequence[Literal], then: Iterable[Any]) -> str:
        guard = f"  {keyword:6} {', '.join(map(str, dict.fromkeys(body)))}\n" if body else ""
        return (
            f"rule {self.name}_{label} {{\n  when   {call(self.name, self.parameters)}\n"
            f"{guard}  then   {', '.join(map(str, then))}\n}}\n"
        )


def call(name: str, arguments: Iterable[str]) -> str:
    listed = ", ".join(arguments)
    return f"{name}({listed})" if listed else name


def _without(items: Sequence[Literal], unwanted: Literal) -> tuple[Literal, ...]:
    return tuple(item for item in items if item != unwanted)
