"""What people did to a ledger: who, to what, and why."""

from dataclasses import dataclass
from typing import Any

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Added, Edit, Reinstated, Struck, Withdrawn
from rulekit.beliefs.knowledge import Knowledge
from rulekit.language.states import Transition
from rulekit.language.words import count, printable
from rulekit.report.standing import place


@dataclass(frozen=True, slots=True)
class Correction:
    """An edit, with the rules and policies that it names, or else the transitions."""

    edit: Edit
    names: tuple[str, ...] = ()
    transitions: tuple[Transition, ...] = ()

    @classmethod
    def of(cls, edit: Edit, knowledge: Knowledge) -> "Correction":
        if isinstance(edit, Struck | Reinstated):
            return cls(edit, transitions=tuple(knowledge.recorded[at] for at in edit.positions))
        assert isinstance(edit, Added | Withdrawn)
        return cls(edit, edit.names if isinstance(edit, Added) else (edit.name,))

    @property
    def kind(self) -> str:
        return type(self.edit).__name__.lower()

    def concerns(self, belief: Belief) -> bool:
        """Whether it names the rule, or a transition with the rule's action."""
        actions = (step.action.signature for step in self.transitions)
        return belief.name in self.names or belief.rule.action.signature in actions

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "author": self.edit.author,
            "reason": self.edit.reason,
            "time": self.edit.time,
            "names": list(self.names),
            "transitions": [
                {"episode": step.episode, "step": step.step, "action": str(step.action)}
                for step in self.transitions
            ],
        }

    def __str__(self) -> str:
        subject, edit = ", ".join(self.names) or "definitions", self.edit
        if self.transitions:
            first, *others = self.transitions
            subject = f"{first.action} at {place(first.episode, first.step)}"
            subject += f" and {count(len(others), 'other step')}" * bool(others)
        return printable(f"{subject}: {self.kind} by {edit.author} ({edit.time}): {edit.reason}")


def corrections(knowledge: Knowledge) -> list[Correction]:
    """All of a ledger's, oldest first."""
    return [Correction.of(edit, knowledge) for edit in knowledge.edits]
