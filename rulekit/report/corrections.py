"""What people did to a ledger: who, to what, and why."""

from dataclasses import dataclass
from typing import Any

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Added, Edit, Reinstated, Struck, Withdrawn
from rulekit.beliefs.knowledge import Knowledge
from rulekit.language.states import Transition
from rulekit.language.words import printable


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
        return "retired" if isinstance(self.edit, Withdrawn) else type(self.edit).__name__.lower()

    @property
    def deed(self) -> str:
        """What its author did, as in `struck steps 3, 4 of episode e1`."""
        if not self.transitions:
            return f"{self.kind} {', '.join(self.names) or 'definitions'}"
        first, *others = self.transitions
        if not others:
            return f"{self.kind} step {first.step} of episode {first.episode}, {first.action}"
        numbers = ", ".join(str(each.step) for each in self.transitions)
        return f"{self.kind} steps {numbers} of episode {first.episode}"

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
            "steps": [
                {"episode": step.episode, "step": step.step, "action": str(step.action)}
                for step in self.transitions
            ],
        }

    def __str__(self) -> str:
        edit = self.edit
        return printable(f"{edit.author} {self.deed} ({edit.time}): {edit.reason}")


def corrections(knowledge: Knowledge) -> list[Correction]:
    """All of a ledger's, oldest first."""
    return [Correction.of(edit, knowledge) for edit in knowledge.edits]
