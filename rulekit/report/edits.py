"""A person's edits to a ledger, in words and as data."""

from dataclasses import dataclass
from typing import Any

from rulekit.beliefs.events import Added, Edit, Reinstated, Struck, Withdrawn
from rulekit.beliefs.knowledge import Knowledge
from rulekit.language.states import Transition


@dataclass(frozen=True, slots=True)
class Described:
    """`str()` is what its author did, as in `struck step 3 of episode e1`."""

    edit: Edit
    kind: str
    names: tuple[str, ...] = ()
    steps: tuple[Transition, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "author": self.edit.author,
            "reason": self.edit.reason,
            "time": self.edit.time,
            "names": list(self.names),
            "steps": [{"episode": each.episode, "step": each.step} for each in self.steps],
        }

    def __str__(self) -> str:
        if not self.steps:
            return f"{self.kind} {', '.join(self.names) or 'definitions'}"
        first, *others = self.steps
        if not others:
            return f"{self.kind} step {first.step} of episode {first.episode}, {first.action}"
        numbers = ", ".join(str(each.step) for each in self.steps)
        return f"{self.kind} steps {numbers} of episode {first.episode}"


def described(knowledge: Knowledge, edit: Edit) -> Described:
    if isinstance(edit, Added):
        return Described(edit, "added", edit.names)
    if isinstance(edit, Withdrawn):
        return Described(edit, "retired", (edit.name,))
    assert isinstance(edit, Struck | Reinstated)
    kind = "struck" if isinstance(edit, Struck) else "reinstated"
    return Described(edit, kind, steps=tuple(knowledge.recorded[at] for at in edit.positions))
