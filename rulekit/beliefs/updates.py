"""What happened to a rule, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Protocol

from rulekit.beliefs.storage.packing import Packing
from rulekit.language.rules import Rule


@dataclass(frozen=True, slots=True)
class Update:
    """Something that happened to a rule, and at which step. A person's rule arrives at none.

    `event` is proposed, committed, refuted, narrowed, superseded, demoted, retired or succeeds.
    After a person's correction it is reheard, and then any new status, which may be candidate.
    """

    rule: Rule
    event: str
    reason: str
    episode: str | int | None = None
    step: int | None = None


class Versioned(Protocol):
    versions: list[Rule]


def packing_of_updates(rules: Mapping[str, Versioned]) -> Packing[Update]:
    """An update is stored with the name and the version of its rule, and not its text."""

    def pack(updates: Sequence[Update]) -> list[Any]:
        return [
            (u.rule.name, version(u.rule), u.event, u.reason, u.episode, u.step) for u in updates
        ]

    def unpack(rows: list[Any]) -> list[Update]:
        known = takewhile(is_known, rows)  # another process may have gone on with the page
        return [Update(rules[name].versions[number], *rest) for name, number, *rest in known]

    def is_known(row: list[Any]) -> bool:
        return row[0] in rules and row[1] < len(rules[row[0]].versions)

    def version(rule: Rule) -> int:
        return rules[rule.name].versions.index(rule)

    return Packing(pack, unpack, page=64, at_hand=64)
