"""The rules as they stood at a past moment of a ledger.

A moment is the number of a record, counted from 1. Positions will not do: a rule that is added
later, or reheard, has verdicts and changes of status at positions long past.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, itemgetter

from rulekit.beliefs.events import (
    Defined,
    Edit,
    Event,
    Moved,
    Narrowed,
    Proposed,
    Reheard,
    Reinstated,
    Settled,
    Status,
    Struck,
    Withdrawn,
)
from rulekit.language.loader import parse_rules
from rulekit.language.program import Program
from rulekit.language.rules import Rule

REVISIONS = (Defined, Proposed, Narrowed, Moved, Reheard, Settled, Withdrawn, Struck, Reinstated)
"""The kinds of record that `Hindsight` needs."""


@dataclass(frozen=True, slots=True)
class Stage:
    """What a rule was from one record until its next stage, and what brought that about."""

    record: int
    rule: Rule
    version: int
    status: Status
    reason: str
    position: int | None = None
    """Of the transition that was the cause, if one was."""
    edit: Edit | None = None
    """The correction that was the cause, if one was."""


class Hindsight:
    """Give it numbered records in order, at once or one by one. Other kinds are passed over.

    A rehearing is one stage, which begins where it is settled.
    """

    def __init__(self, records: Iterable[tuple[int, Event]] = ()) -> None:
        self.stages: dict[str, list[Stage]] = {}
        """Of each rule, oldest first."""
        self._definitions: list[tuple[int, str]] = [(0, "")]
        self._versions: dict[str, list[Rule]] = {}
        self._hearings: dict[str, list[range]] = {}
        self._reheard: dict[str, tuple[int, Rule]] = {}
        """Where each open rehearing began, and the text that it has come to."""
        self._edit: tuple[int, Edit] | None = None
        for record, event in records:
            self.add(record, event)

    def add(self, record: int, event: Event) -> None:
        match event:
            case Defined(text):
                self._definitions.append((record, text))
            case Proposed(rule, _, origin, reason):
                self._versions[rule.name], self._hearings[rule.name] = [rule], []
                self.stages[rule.name] = [Stage(record, rule, 1, Status.CANDIDATE, reason, origin)]
            case Narrowed(rule) if rule.name in self._reheard:
                self._reheard[rule.name] = self._reheard[rule.name][0], rule
                if rule not in (versions := self._versions[rule.name]):
                    versions.append(rule)
            case Narrowed(rule, position, reason):
                self._versions[rule.name].append(rule)
                self._enter(rule.name, record, self.stages[rule.name][-1].status, reason, position)
            case Moved(name, position, status, reason) if name not in self._reheard:
                match self._edit:
                    case at, Withdrawn() as edit if at == record - 1:
                        self._enter(name, record, status, reason, None, edit)
                    case _:
                        self._enter(name, record, status, reason, position)
            case Reheard(name):
                self._reheard[name] = record, self._versions[name][0]
            case Settled(name, status, reason):
                start, rule = self._reheard.pop(name)
                self._hearings[name].append(range(start, record))
                if rule != (versions := self._versions[name])[-1]:
                    versions.append(rule)
                self._enter(name, record, status, reason, None, self._edit and self._edit[1])
            case Edit():
                self._edit = record, event

    def stage(self, name: str, moment: int) -> Stage | None:
        """What a rule was once that record had been written. None if it did not exist yet."""
        stages: Sequence[Stage] = self.stages.get(name, ())
        begun = bisect_right(stages, moment, key=attrgetter("record"))
        return stages[begun - 1] if begun else None

    def rules(self, moment: int) -> dict[str, Stage]:
        """Each rule that existed, oldest first."""
        return {name: stage for name in self.stages if (stage := self.stage(name, moment))}

    def program(self, moment: int) -> Program:
        """The definitions, the policies and the committed rules, without their measured chances."""
        latest = bisect_right(self._definitions, moment, key=itemgetter(0)) - 1
        rules = (s.rule for s in self.rules(moment).values() if s.status is Status.COMMITTED)
        return replace(parse_rules(self._definitions[latest][1]), rules=tuple(rules))

    def hearing(self, name: str, record: int) -> int:
        """Which of a rule's rehearings a record is part of, counted from 1, or 0 for none."""
        hearings = enumerate(self._hearings.get(name, ()), 1)
        return next((number for number, records in hearings if record in records), 0)

    def _enter(
        self,
        name: str,
        record: int,
        status: Status,
        reason: str,
        position: int | None,
        edit: Edit | None = None,
    ) -> None:
        versions = self._versions[name]
        stage = Stage(record, versions[-1], len(versions), status, reason, position, edit)
        self.stages[name].append(stage)
