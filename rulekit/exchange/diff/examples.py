"""A transition on which two sets of rules disagree."""

from dataclasses import dataclass
from typing import Any

from rulekit.exchange.diff.expectations import Aspect, Expectation, disputed
from rulekit.exchange.diff.observing import Verdict
from rulekit.language.states import UNOBSERVED, Transition


@dataclass(frozen=True, slots=True)
class Example:
    """What each side expects of a transition, whose states are cut down to the facts that matter.

    A real transition has the `source` that holds it, and a `verdict`. One that was constructed has
    neither, and nothing is known of what comes after it.
    """

    transition: Transition
    old: Expectation
    new: Expectation
    source: str | None = None
    verdict: Verdict | None = None

    @property
    def differs_in(self) -> list[Aspect]:
        aspects = {aspect for aspect, _ in disputed(self.old, self.new)}
        return [aspect for aspect in Aspect if aspect in aspects]

    def to_json(self) -> dict[str, Any]:
        line = self.transition.to_json()
        if self.transition.after == UNOBSERVED:
            del line["after"], line["unknown_after"]
        return {
            "transition": line,
            "old": self.old.to_json(),
            "new": self.new.to_json(),
            "differs_in": self.differs_in,
            "source": self.source,
            "right": self.verdict,
        }
