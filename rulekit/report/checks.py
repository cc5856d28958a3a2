"""How a rule's conditions fare in one state, as data, as text and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from rulekit.engine.verdicts import Binding
from rulekit.language.facts import Fact, Value, format_value
from rulekit.language.rules import Condition, Rule

_FACTS_SHOWN = 4


class Mark(StrEnum):
    MET = "met"
    UNMET = "unmet"
    UNKNOWN = "unknown"
    UNTESTED = "untested"
    """It needs the value of a variable that another condition failed to bind."""

    @classmethod
    def of(cls, truth: bool | None) -> "Mark":
        return cls.UNKNOWN if truth is None else cls.MET if truth else cls.UNMET


@dataclass(frozen=True, slots=True)
class Check:
    """One condition. `text` has the values in the place of its variables."""

    condition: Condition
    text: str
    mark: Mark
    facts: tuple[Fact, ...] = ()
    """What a wildcard, a negation or an aggregate matched."""
    instead: tuple[Fact, ...] = ()
    """What holds in the place of a missing fact."""
    amounts: tuple[tuple[str, Value | None], ...] = ()
    """What the computed parts of a comparison come to, if that can be told."""
    beneath: tuple["Attempt", ...] = ()
    """The conjunction of an `unless` line, or the ways in which a fact is derived."""

    def to_json(self) -> dict[str, Any]:
        return {
            "condition": str(self.condition),
            "text": self.text,
            "mark": self.mark.value,
            "facts": list(map(str, self.facts)),
            "instead": list(map(str, self.instead)),
            "amounts": {part: _spelt(value) for part, value in self.amounts},
            "beneath": [attempt.to_json() for attempt in self.beneath],
        }

    def remark(self, *, full: bool = False) -> str:
        """The numbers and the facts behind its mark, in a few words."""
        parts = [f"{part} is {_spelt(value) or 'not known'}" for part, value in self.amounts]
        parts += [f"found {_some(self.facts, full)}"] if self.facts else []
        parts += [f"instead {_some(self.instead, full)}"] if self.instead else []
        return "; ".join(parts)

    def __str__(self) -> str:
        return "; ".join(filter(None, (self.text, self.remark())))


@dataclass(frozen=True, slots=True)
class Attempt:
    """A conjunction under a binding that meets it or, if none does, that comes nearest.

    `truth` is the engine's, for all bindings. If it is False some check is unmet, and if it is
    None none is, and some check is unknown.
    """

    truth: bool | None
    binding: Binding
    checks: tuple[Check, ...]

    @property
    def obstacles(self) -> tuple[Check, ...]:
        """The checks that make it false, or else those that make it unknown."""
        mark = Mark.UNKNOWN if self.truth is None else Mark.UNMET
        return tuple(check for check in self.checks if check.mark is mark)

    def to_json(self) -> dict[str, Any]:
        return {
            "truth": self.truth,
            "binding": binding_json(self.binding),
            "checks": [check.to_json() for check in self.checks],
        }

    def lines(self, *, full: bool = False) -> Iterator[str]:
        """A line for each check, with what lies beneath it indented."""
        width = max((len(check.mark) for check in self.checks), default=0)
        for check in self.checks:
            told = "; ".join(filter(None, (check.text, check.remark(full=full))))
            yield f"{check.mark:<{width}}  {told}"
            for number, attempt in enumerate(check.beneath):
                lines = ["or"] * bool(number) + list(attempt.lines(full=full))
                yield from (" " * (width + 4) + line for line in lines)


@dataclass(frozen=True, slots=True)
class Application:
    """Whether a rule applies to an action, or a policy forbids it. `str()` says so in a line.

    `applies` is None where unknown facts decide, or the rule was `stopped` as too costly to check.
    There is an `attempt` unless it was stopped or is about another action.
    """

    clause: Rule
    """The rule without `requires`: the claim that it fails, if a requirement is known false."""
    applies: bool | None
    attempt: Attempt | None = None
    bindings: tuple[Binding, ...] = ()
    """All under which it applies. The attempt has the first."""
    stopped: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "applies": self.applies,
            "reason": str(self),
            "bindings": list(map(binding_json, self.bindings)),
            "binding": self.attempt and binding_json(self.attempt.binding),
            "checks": [check.to_json() for check in self.attempt.checks] if self.attempt else [],
        }

    def lines(self, *, full: bool = False) -> list[str]:
        return list(self.attempt.lines(full=full)) if self.attempt else []

    def __str__(self) -> str:
        if self.stopped:
            return f"it is too costly to check, as {self.stopped}"
        if not self.attempt:
            return f"it is about `{self.clause.action}`"
        if self.applies:
            values = binding_text(self.attempt.binding)
            return f"it applies with {values}" if values else "it applies"
        check = self.attempt.obstacles[0]
        told = f"`{check.text}` is {'unknown' if self.applies is None else 'not met'}"
        return "; ".join(filter(None, (told, check.remark())))


def binding_json(binding: Binding) -> dict[str, str]:
    return {name: format_value(value) for name, value in binding}


def binding_text(binding: Binding) -> str:
    return ", ".join(f"{name} = {format_value(value)}" for name, value in binding)


def _spelt(value: Value | None) -> str | None:
    return None if value is None else format_value(value)


def _some(facts: tuple[Fact, ...], full: bool) -> str:
    shown = facts if full or len(facts) <= _FACTS_SHOWN + 1 else facts[:_FACTS_SHOWN]
    rest = f" and {len(facts) - len(shown):,} more" if shown != facts else ""
    return ", ".join(map(str, shown)) + rest
