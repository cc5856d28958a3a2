"""What an audit says of single steps: failures, what they neglected, and policy violations."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from rulekit.language.facts import Value, format_value
from rulekit.language.states import Transition


class Standing(StrEnum):
    """Where a rule stood with the gate when it foresaw a failure. The strongest comes first."""

    COMMITTED = "committed"
    HINDSIGHT = "hindsight"
    UNPROVEN = "unproven"


@dataclass(frozen=True, slots=True)
class Shown:
    """A fact, or `not` a fact, and the step whose result showed it. None is the episode's start."""

    fact: str
    step: int | None


@dataclass(frozen=True, slots=True)
class Failure:
    """A failed step. `call` is its action, with the arguments of a tool call spelt out."""

    transition: Transition
    call: str
    rule: str | None = None
    standing: Standing | None = None
    against: tuple[Shown, ...] = ()
    repeats: int | None = None
    """The step at which the identical action had already failed."""

    @property
    def is_avoidable(self) -> bool:
        return self.standing in (Standing.COMMITTED, Standing.HINDSIGHT)

    @property
    def is_neglect(self) -> bool:
        return bool(self.against) or self.repeats is not None

    def to_json(self) -> dict[str, Any]:
        return _step_json(self.transition, self.call) | {
            "error": self.transition.error,
            "avoidable": self.is_avoidable,
            "rule": self.rule,
            "standing": self.standing and self.standing.value,
            "neglected": [{"fact": shown.fact, "step": shown.step} for shown in self.against],
            "repeats": self.repeats,
        }


@dataclass(frozen=True, slots=True)
class Breach:
    """A step that a policy forbids, whatever the environment made of it."""

    transition: Transition
    call: str
    policy: str
    description: str
    binding: tuple[tuple[str, Value], ...]

    def to_json(self) -> dict[str, Any]:
        return _step_json(self.transition, self.call) | {
            "policy": self.policy,
            "description": self.description,
            "binding": {name: format_value(value) for name, value in self.binding},
            "ok": self.transition.ok,
        }


def _step_json(transition: Transition, call: str) -> dict[str, Any]:
    episode, step = transition.episode, transition.step
    return {"episode": episode, "step": step, "action": str(transition.action), "call": call}
