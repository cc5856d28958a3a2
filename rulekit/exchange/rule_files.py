"""Learned rules as a rules file."""

from dataclasses import replace

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Status
from rulekit.language.words import count


def chosen(beliefs: Beliefs, include_candidates: bool) -> list[Belief]:
    """The committed rules and, on request, the candidates that nothing has contradicted."""
    return [
        belief
        for belief in beliefs
        if belief.status is Status.COMMITTED
        or (include_candidates and belief.status is Status.CANDIDATE and not belief.refutations)
    ]


def rules_file(beliefs: Beliefs, include_candidates: bool) -> str:
    """The ledger's definitions and the chosen rules, each under a comment with its standing."""
    blocks = [str(replace(beliefs.committed(), rules=()))]
    for belief in chosen(beliefs, include_candidates):
        supports = count(len(belief.evidence.supports), "support")
        blocks.append(f"# {belief.status}: {supports}\n{belief.rule}\n")
    return "\n".join(filter(None, blocks)) or "# No rule has passed the gate.\n"
