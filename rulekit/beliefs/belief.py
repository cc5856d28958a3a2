"""One rule's standing: its versions, its status and its evidence."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from rulekit.beliefs.events import Judged, Moved, Narrowed, Proposed, Status, Superseded
from rulekit.engine.gate import Evidence, Gate, Support
from rulekit.engine.verdicts import Finding
from rulekit.language.rules import Rule

DEMOTIONS_THAT_END_A_LAW = 3


@dataclass(frozen=True, slots=True)
class Update:
    """Something that happened to a rule, and at which step. A person's rule arrives at none.

    `event` is proposed, committed, refuted, narrowed, superseded, demoted, retired or succeeds.
    """

    rule: Rule
    event: str
    reason: str
    episode: str | int | None = None
    step: int | None = None


class Belief:
    """A rule and what has become of it. Only the ledger's events change it.

    The public attributes are `name`, `rule`, `status`, `versions`, `author`, `history`,
    `predecessors`, `successor`, the three counts and `to_json()`.
    """

    def __init__(self, proposal: Proposed, gate: Gate) -> None:
        self.name = proposal.rule.name
        self.author = proposal.author
        self.versions = [proposal.rule]
        self.status = Status.CANDIDATE
        self.history: list[Update] = []
        self.predecessors: list[str] = []
        self.successor: str | None = None

        self.origin = proposal.origin
        self.evidence = Evidence(gate)
        self.spent: list[Support] = []
        """Support that was superseded, or lost in narrowing."""
        self.refutations: list[Judged] = []
        self.streak = 0
        """Counterexamples since the last support, across versions."""
        self.run = 0
        """Supports since the last counterexample."""
        self.broken_runs: dict[int, int] = {}
        self.last_support = -1
        self.last_commit = -1
        self.unexplained_demotions = 0
        self._findings: Counter[Finding] = Counter()
        self.gate = gate

    @property
    def rule(self) -> Rule:
        """The current version."""
        return self.versions[-1]

    @property
    def support(self) -> int:
        """How many transitions supported the rule as first written."""
        return self._findings[Finding.SUPPORT]

    @property
    def counterexamples(self) -> int:
        """How many transitions contradicted the rule as first written."""
        return self._findings[Finding.COUNTEREXAMPLE]

    @property
    def inconclusive(self) -> int:
        """How many transitions concerned the rule as first written, and did neither."""
        return self._findings[Finding.INCONCLUSIVE]

    @property
    def is_live(self) -> bool:
        return self.status is not Status.RETIRED

    @property
    def last_verdict(self) -> int:
        """The position of the latest support or counterexample, or -1."""
        return self.refutations[-1].position if self.streak else self.last_support

    @property
    def is_no_law(self) -> bool:
        return self.unexplained_demotions >= DEMOTIONS_THAT_END_A_LAW

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "status": self.status.value,
            "support": self.support,
            "counterexamples": self.counterexamples,
            "inconclusive": self.inconclusive,
            "text": str(self.rule),
            "version": len(self.versions),
            "predecessors": list(self.predecessors),
            "successor": self.successor,
        }

    def is_tested_by(self, verdict: Judged) -> bool:
        """Whether a verdict bears on the status, and is not only counted for the first version."""
        return self.is_live and verdict.version == len(self.versions)

    def apply_verdict(self, verdict: Judged, trial: str) -> None:
        if verdict.version == 1:
            self._findings[verdict.finding] += 1
        if not self.is_tested_by(verdict):
            return
        if verdict.finding is Finding.SUPPORT:
            independent = bool(verdict.independent)
            self.evidence.add(Support(verdict.position, trial, verdict.bindings, independent))
            self.last_support = verdict.position
            self.run, self.streak = self.run + 1, 0
        elif verdict.finding is Finding.COUNTEREXAMPLE:
            self.refutations.append(verdict)
            self.broken_runs[verdict.position] = self.run
            self.run, self.streak = 0, self.streak + 1

    def apply(self, event: Narrowed | Superseded | Moved) -> None:
        supports = self.evidence.supports
        match event:
            case Narrowed(rule, rebound=rebound):
                self.versions.append(rule)
                self.spent += (s for s in supports if rebound.get(s.transition) == ())
                kept = (
                    replace(s, bindings=rebound.get(s.transition, s.bindings)) for s in supports
                )
                self.evidence = Evidence(self.gate, (s for s in kept if s.bindings))
            case Superseded():
                self.spent += supports
                self.evidence = Evidence(self.gate)
            case Moved(status=status):
                self.status = status
                self.unexplained_demotions += event.unexplained
                if status is Status.COMMITTED and event.position is not None:
                    self.last_commit = event.position

    def __repr__(self) -> str:
        return f"<Belief {self.name}: {self.status}>"
