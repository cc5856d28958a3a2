"""What a run returns."""

from dataclasses import dataclass
from typing import Any

from rulekit.beliefs.belief import Belief
from rulekit.llm import Usage
from rulekit.loop.agent import Outcome
from rulekit.loop.neglect import Neglect
from rulekit.loop.risk.account import Account


@dataclass(frozen=True, slots=True)
class Run:
    episodes: tuple[Outcome, ...]
    rules: tuple[Belief, ...]
    usage: Usage | None = None
    """The model's, less what the probe took."""
    probe_usage: Usage | None = None
    control: str | None = None
    actor: str | None = None
    memory: bool = False
    risk: Account | None = None
    """What its experiments spent and asked, if an action is marked or a budget stated."""

    @property
    def neglect(self) -> Neglect:
        return sum((outcome.neglect for outcome in self.episodes), Neglect())

    def to_json(self) -> dict[str, Any]:
        optional = {
            "usage": self.usage and self.usage.to_json(),
            "probe_usage": self.probe_usage and self.probe_usage.to_json(),
            "control": self.control,
            "actor": self.actor,
            "memory": self.memory if self.actor else None,
            "risk": self.risk and self.risk.to_json(),
        }
        return {
            "episodes": [outcome.to_json() for outcome in self.episodes],
            "rules": [belief.to_json() for belief in self.rules],
            "neglect": self.neglect.to_json(),
        } | {key: value for key, value in optional.items() if value is not None}
