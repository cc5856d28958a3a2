"""What an audit says of single steps: failures, what they neglected, and policy violations."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from rulekit.language.facts import Fact, Value, format_value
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
class Step:
    """A transition less its states, which stay in the ledger until they are asked for."""

    episode: str | int
    step: int
    action: Fact
    ok: bool | None
    error: str | None
    position: int
    ledger: Sequence[Transition] = field(compare=False, repr=False)

    @classmethod
    def of(cls, step: Transition, position: int, ledger: Sequence[Transition]) -> "Step":
        return cls(step.episode, step.step, step.action, step.ok, step.error, position, ledger)

    def to_json(self) -> dict[str, Any]:
        return {"episode": self.episode, "step": self.step, "action": str(self.action)}


@dataclass(frozen=True, slots=True)
class Failure:
    """A failed step. `call` is its action, with the arguments of a tool call spelt out."""

    at: Step
    call: str
    rule: str | None = None
    standing: Standing | None = None
    against: tuple[Shown, ...] = ()
    repeats: int | None = None
    """The step at which the identical action had already failed."""

    @property
    def transition(self) -> Transition:
        return self.at.ledger[self.at.position]

    @property
    def is_avoidable(self) -> bool:
        return self.standing in (Standing.COMMITTED, Standing.HINDSIGHT)

    @property
    def is_neglect(self) -> bool:
        return bool(self.against) or self.repeats is not None

    def to_json(self) -> dict[str, Any]:
        return self.at.to_json() | {
            "call": self.call,
            "error": self.at.error,
            "avoidable": self.is_avoidable,
            "rule": self.rule,
            "standing": self.standing and self.standing.value,
            "neglected": [{"fact": shown.fact, "step": shown.step} for shown in self.against],
            "repeats": self.repeats,
        }


@dataclass(frozen=True, slots=True)
class Breach:
    """A step that a policy forbids, whatever the environment made of it."""

    at: Step
    call: str
    policy: str
    description: str
    binding: tuple[tuple[str, Value], ...]

    @property
    def transition(self) -> Transition:
        return self.at.ledger[self.at.position]

    def to_json(self) -> dict[str, Any]:
        return self.at.to_json() | {
            "call": self.call,
            "policy": self.policy,
            "description": self.description,
            "binding": {name: format_value(value) for name, value in self.binding},
            "ok": self.at.ok,
        }
