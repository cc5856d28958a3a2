"""What a guard says before a call."""

import textwrap
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from rulekit.errors import RulekitError

if TYPE_CHECKING:
    from rulekit.guard.episodes import OpenCall

Decision = Literal["allow", "warn", "veto"]


@dataclass(frozen=True, slots=True)
class Reason:
    """One rule or policy that speaks against a call."""

    name: str
    rule: str
    """Its text."""
    evidence: str
    because: tuple[str, ...]
    """Its conditions, with the values of this call."""
    remedies: tuple[str, ...]
    """Any one of these would remove the objection."""
    description: str = ""
    is_policy: bool = False
    chance: float | None = None
    """How often the rule holds, if it states or has shown a chance."""

    def __str__(self) -> str:
        heading = f"Policy {self.name} forbids" if self.is_policy else f"Rule {self.name} expects"
        claim = f"{heading} it" if self.is_policy else f"{heading} it to fail"
        if self.chance is not None:
            claim += f", with a chance of about {self.chance:.0%}"
        details = {
            "Because": "; ".join(self.because),
            "It would pass if": "; or if ".join(self.remedies),
            "Evidence": self.evidence,
        }
        lines = "\n".join(f"{label}: {text}." for label, text in details.items() if text)
        opening = f"{claim}: {self.description}" if self.description else f"{claim}."
        return f"{opening}\n{textwrap.indent(lines, '  ')}".rstrip()


@dataclass(frozen=True, slots=True)
class Check:
    """Make the call if it `is_allowed`, and show the agent the `message` if there is one."""

    subject: str
    """The tool, or the action."""
    decision: Decision = "allow"
    reasons: tuple[Reason, ...] = ()
    retried: tuple[str, ...] = ()
    """The rules that would have vetoed this call, which is let through to test them."""
    fault: str | None = None
    """What went wrong inside the guard, if that is what decided."""
    call: "OpenCall | None" = field(default=None, compare=False, repr=False)
    """For `Guard.record`. It is not part of the public API."""
    stopped: tuple[str, ...] = ()
    """The committed rules that were too costly to work out for this call, and had no say."""

    @property
    def is_allowed(self) -> bool:
        return self.decision != "veto"

    @property
    def message(self) -> str:
        """The decision in words that a model can act on. Empty for `allow`."""
        if self.decision == "allow":
            return ""
        if self.fault:
            return f"Vetoed: {self.subject} was not run, because the guard could not check it."
        opening = f"Vetoed: {self.subject} was not run."
        if self.decision == "warn":
            opening = f"Warning: {self.subject} may fail."
        return "\n".join([opening, *map(str, self.reasons)])

    def to_json(self) -> dict[str, Any]:
        return {
            "decision": self.decision,
            "message": self.message,
            "reasons": [asdict(reason) for reason in self.reasons],
            "retried": list(self.retried),
            "fault": self.fault,
        } | ({"stopped": list(self.stopped)} if self.stopped else {})


class Vetoed(RulekitError):
    """A guarded tool was not run. `str()` of this is the message for the agent."""

    def __init__(self, check: Check) -> None:
        super().__init__(check.message)
        self.check = check

    def __reduce__(self) -> tuple[type["Vetoed"], tuple[Check]]:
        """Task queues pickle exceptions, and an episode cannot leave its process."""
        return Vetoed, (replace(self.check, call=None),)
