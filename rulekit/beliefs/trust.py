"""Authority that a rule has on a pack's word, and which pack that was.

Trust is a commit without evidence. It needs no undoing: at any counterexample, explained or not,
the lifecycle leaves a rule committed only if its support in this ledger passes the gate. A rule on
trial keeps it until its misses are significant.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Moved, Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lookahead import CHUNK
from rulekit.engine.verdicts import Finding, judge

_SOURCE = re.compile(r"a pack \((.*); sha256 ([0-9a-f]{64})\)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Source:
    """A pack, as a ledger or another pack refers to it. `str()` is its name in a ledger."""

    origin: str
    digest: str

    @classmethod
    def named_in(cls, text: str) -> "Source | None":
        found = _SOURCE.search(text)
        return cls(found[1], found[2]) if found else None

    def __str__(self) -> str:
        return f"a pack ({self.origin}; sha256 {self.digest})"


def source_of(knowledge: Knowledge, belief: Belief) -> Source | None:
    """The pack that brought a rule into this ledger, if one did."""
    reason, first = belief.reason, knowledge.adopted
    if first and reason == f"taken from a pack ({first.origin})":  # as older ledgers put it
        return Source(first.origin, first.digest)
    return Source.named_in(reason) if belief.origin is None else None


def grant(knowledge: Knowledge, beliefs: Sequence[Belief], source: Source) -> list[Belief]:
    """Commit those candidates that nothing in the ledger contradicts, and return the others."""
    refused = []
    for belief in beliefs:
        if belief.status is not Status.CANDIDATE:
            continue
        if belief.is_doubted or _is_contradicted_before_origin(knowledge, belief):
            refused.append(belief)
        else:
            knowledge.add(Moved(belief.name, None, Status.COMMITTED, f"trusted from {source}", ()))
    return refused


def _is_contradicted_before_origin(knowledge: Knowledge, belief: Belief) -> bool:
    """What came before a proposal is no evidence for the gate, but it is a reason not to trust."""
    end = belief.first_evidence
    chunks = (knowledge.transitions[at : min(end, at + CHUNK)] for at in range(0, end, CHUNK))
    found = (v for chunk in chunks for v in judge(knowledge.definitions, [belief.rule], chunk))
    findings = Counter(verdict.finding for verdicts in found for verdict in verdicts.values())
    held, missed = findings[Finding.SUPPORT], findings[Finding.COUNTEREXAMPLE]
    return held < (belief.trials.least if belief.trials else 1) * (held + missed)
