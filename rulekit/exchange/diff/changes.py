"""The result of a comparison."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from rulekit.exchange.diff.bearing import Scope
from rulekit.exchange.diff.edits import Edit, Entry
from rulekit.exchange.diff.examples import Example
from rulekit.exchange.diff.lines import line_diff
from rulekit.exchange.diff.recorded import Tally


class Predictions(StrEnum):
    """What is known of the two sides' predictions."""

    DIFFER = "differ"
    """There is a transition on which they do."""
    SAME = "same"
    """It is proved that there is none."""
    UNDECIDED = "undecided"
    """None was found, and there may be one."""


@dataclass(frozen=True)
class Change:
    """One rule, policy, goal, derived predicate or declaration that is not as it was.

    It has an `example` on which it makes the two sides disagree, or a `proof` in words that there
    is none, or neither after a search of `tried` states.
    """

    edit: Edit
    scope: Scope | None = None
    example: Example | None = None
    proof: str | None = None
    tried: int = 0

    @property
    def kind(self) -> str:
        """The keyword of the item: `rule`, `policy`, `derive`, `goal`, `type` and so on."""
        return self.edit.kind

    @property
    def name(self) -> str:
        return self.edit.name

    @property
    def how(self) -> str:
        """`added`, `removed`, `renamed` or `changed`."""
        if not (self.edit.old and self.edit.new):
            return "removed" if self.edit.old else "added"
        return "renamed" if self.edit.changes_name else "changed"

    @property
    def predictions(self) -> Predictions:
        if self.example:
            return Predictions.DIFFER
        return Predictions.SAME if self.proof else Predictions.UNDECIDED

    @property
    def lines(self) -> list[str]:
        """The text, each line after `-`, `+` or a space. It is empty if both say the same."""
        old, new = (entry.text if entry else "" for entry in (self.edit.old, self.edit.new))
        return [] if self.edit.says_the_same else line_diff(old, new)

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "name": self.name,
            "change": self.how,
            "old": _entry_json(self.edit.old),
            "new": _entry_json(self.edit.new),
            "lines": self.lines,
            "scope": self.scope,
            "predictions": self.predictions,
            "proof": self.proof,
            "tried": self.tried,
            "example": self.example and self.example.to_json(),
        }


@dataclass(frozen=True)
class Diff:
    """It is true if there is any change. `observed` is None if no real transition was read."""

    changes: tuple[Change, ...] = ()
    observed: Tally | None = None

    def __bool__(self) -> bool:
        return bool(self.changes)

    @property
    def predictions(self) -> Predictions:
        found = {change.predictions for change in self.changes}
        if Predictions.DIFFER in found or (self.observed and self.observed.disagreements):
            return Predictions.DIFFER
        return Predictions.UNDECIDED if Predictions.UNDECIDED in found else Predictions.SAME

    def to_json(self) -> dict[str, Any]:
        return {
            "different": bool(self),
            "predictions": self.predictions,
            "changes": [change.to_json() for change in self.changes],
            "observed": self.observed and self.observed.to_json(),
        }


def _entry_json(entry: Entry | None) -> dict[str, Any] | None:
    if entry is None:
        return None
    chance = entry.chance and asdict(entry.chance)
    return {"name": entry.name, "text": entry.text, "status": entry.status, "chance": chance}
