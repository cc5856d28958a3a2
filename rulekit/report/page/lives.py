"""One rule's life in the order that the ledger recorded it.

Most records concern the latest transition. Others have hindsight, as when a rule comes late or is
reheard after a strike. So each is dated by the ledger's `length`, in transitions, when it was made.
"""

from collections import Counter
from typing import NamedTuple

from rulekit.beliefs.events import (
    Judged,
    Moved,
    Narrowed,
    Proposed,
    Reheard,
    Settled,
    Status,
    Succeeded,
    Superseded,
)
from rulekit.engine.verdicts import Finding
from rulekit.report.page.records import Ruling


class Turn(NamedTuple):
    """Something that happened to a rule, over the transition at `position` if there is one."""

    event: str
    reason: str
    length: int
    position: int | None = None
    evidence: tuple[int, ...] = ()

    @property
    def has_hindsight(self) -> bool:
        return self.position not in (None, self.length - 1)


class Fall(NamedTuple):
    """A committed rule's support was superseded at `position`, after it had `held` so often."""

    position: int
    evidence: tuple[int, ...]
    held: int


class Life:
    """`turns`, `falls` and `misses` are as they happened. The evidence is as it stands now."""

    def __init__(self, proposal: Proposed, length: int) -> None:
        self.name, self.status = proposal.rule.name, Status.CANDIDATE
        self.turns = [Turn("proposed", proposal.reason, length, proposal.origin)]
        self.falls: list[Fall] = []
        self.misses: list[int] = []
        self.purposes: Counter[str] = Counter()
        """Of the decisions that it shaped."""

        self.supports: dict[int, bool] = {}
        """By position, whether each support that still counts is independent."""
        self.spent: dict[int, bool] = {}
        """The same of those that were superseded, or lost in narrowing."""
        self.counterexamples: list[int] = []

        self._is_narrowed = self._has_versions = False
        self._superseded = (-1, 0)
        """Where that last happened, and to how many."""
        self._former: Status | None = None
        """While it is reheard, the status that it had."""

    @property
    def is_being_reheard(self) -> bool:
        return self._former is not None

    def had_authority_over(self, position: int) -> bool:
        """Whether it is committed, and has stood as it does since before that transition."""
        is_as_then = not self.is_being_reheard and self.turns[-1].length <= position
        return is_as_then and self.status is Status.COMMITTED

    def weigh(self, verdict: Judged | Ruling) -> bool:
        """Take note of a verdict, unless it is only counted for the rule as first written."""
        if self.status is Status.RETIRED or (self._is_narrowed and verdict.version == 1):
            return False
        if verdict.finding is Finding.SUPPORT:
            self.supports[verdict.position] = bool(verdict.independent)
        elif verdict.finding is Finding.COUNTEREXAMPLE:
            self.counterexamples.append(verdict.position)
            self.misses += [] if self.is_being_reheard else [verdict.position]
        return True

    def apply(
        self, event: Narrowed | Superseded | Moved | Succeeded | Reheard | Settled, length: int
    ) -> None:
        match event:
            case Narrowed(_, position, reason, rebound):
                lost = (at for at, bindings in rebound.items() if not bindings)
                self.spent |= {at: self.supports.pop(at) for at in lost if at in self.supports}
                self._is_narrowed = self._has_versions = True
                self._note(Turn("narrowed", reason, length, position))
            case Superseded(_, position, reason):
                self._superseded = position, len(self.supports)
                self.spent |= self.supports
                self.supports = {}
                self._note(Turn("superseded", reason, length, position))
            case Moved(_, position, status, reason, evidence):
                self.status = status
                self._note(Turn(status.value, reason, length, position, evidence))
            case Succeeded(_, position, predecessor):
                self._note(Turn("succeeds", f"takes the place of {predecessor}", length, position))
            case Reheard():
                self.supports, self.spent, self.counterexamples = {}, {}, []
                self._former, self.status, self._is_narrowed = self.status, Status.CANDIDATE, False
            case Settled(_, status, reason):
                former, self._former = self._former, None
                self.status, self._is_narrowed = status, self._has_versions
                self._note(Turn("reheard", reason, length))
                if status is not former:
                    self._note(Turn(status.value, f"it was {former} until then", length))

    def _note(self, turn: Turn) -> None:
        if self.is_being_reheard:
            return
        self.turns.append(turn)
        at, held = self._superseded
        if turn.event == Status.DEMOTED and turn.position == at and not turn.has_hindsight:
            self.falls.append(Fall(at, turn.evidence or (at,), held))
