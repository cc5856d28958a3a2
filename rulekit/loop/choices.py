"""What an actor decides, and the budgets that it decides within."""

from dataclasses import dataclass, fields
from typing import Protocol

from rulekit.errors import InputError
from rulekit.language.facts import Fact
from rulekit.language.states import Transition
from rulekit.loop.world import Observation


@dataclass(frozen=True, slots=True)
class Habits:
    """The agent's budgets for one episode."""

    steps: int = 60
    """Actions before it gives up."""
    horizon: int = 6
    """The longest plan."""
    patience: int = 12
    """Steps of exploring with a candidate withheld."""
    retries: int = 8
    """Vetoed actions that it may take anyway."""
    questions: int = 3
    """Times that it may ask a model for rules."""
    curiosity: float = 0.25
    """The share of episodes in which it explores for a candidate's sake although it has a plan."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is int and not (type(value) is int and value >= 0):
                raise InputError(f"`{field.name}` must be a whole number, 0 or more")
        if type(self.curiosity) not in (int, float) or not 0 <= self.curiosity <= 1:
            raise InputError("`curiosity` must be between 0 and 1")


@dataclass(frozen=True, slots=True)
class Choice:
    """A decision about an action, and the rules that shaped it. A veto is a choice not to act."""

    action: Fact
    purpose: str
    rules: tuple[str, ...] = ()


class Chooser(Protocol):
    """The decisions of one episode."""

    def choose(self, seen: Observation) -> list[Choice]:
        """Any vetoes, and then the action to take. If there is none, the agent is stuck."""

    def observe(self, choice: Choice, transition: Transition) -> None:
        """Take note of what the chosen action led to."""
