"""A ledger file read for the order of its records, which `Knowledge` does not keep.

SQLite picks out the few records that a question is about, so a long ledger is never decoded whole.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, get_args

from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.encoding import UNREADABLE, decode
from rulekit.beliefs.events import (
    Decided,
    Event,
    Judged,
    Moved,
    Narrowed,
    Proposed,
    Succeeded,
    Superseded,
)
from rulekit.beliefs.hindsight import REVISIONS, Hindsight
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.ledger import FileLedger
from rulekit.errors import InputError
from rulekit.files import StrPath
from rulekit.language.episodes import episode_meant

LOGGED = "logged"
"""The purpose of a decision that a log gave as `influenced_by`."""

Consequence = Judged | Proposed | Narrowed | Superseded | Moved | Succeeded

_BATCH = 50_000  # records in one query

# `?3` and `?4` spell one episode as a string and as a number, or are null for every episode.
_STEPS = """
    SELECT id, kind, CASE
        WHEN ?3 IS NOT NULL AND json_extract(
            body, CASE kind WHEN 'observed' THEN '$.transition.episode' ELSE '$.episode' END
        ) NOT IN (json_extract(?3, '$'), json_extract(?4, '$')) THEN NULL
        WHEN kind = 'decided' THEN body
        WHEN kind = 'acted' THEN json_extract(body, '$.episode', '$.step')
        ELSE json_extract(body, '$.transition.episode', '$.transition.step',
                          '$.transition.action', '$.transition.influenced_by')
    END FROM events WHERE id > ?1 AND id <= ?2 AND kind IN ('observed', 'decided', 'acted')"""


class Choice(NamedTuple):
    """A decision, and the moment at which it was made."""

    moment: int
    decision: Decided


@dataclass(slots=True)
class Step:
    """The decisions of one step and, unless nothing came of them, its transition."""

    episode: str | int
    number: int
    moment: int
    """When the action was chosen. A run may learn from the step before while this one waits."""
    choices: list[Choice] = field(default_factory=list)
    is_acted: bool = False
    action: str | None = None
    position: int | None = None
    record: int | None = None
    """Of the transition, as `position` is."""


class Archive:
    """It covers the records that `knowledge` does, whatever others have written since."""

    def __init__(self, path: StrPath, knowledge: Knowledge, ledger: FileLedger) -> None:
        self.knowledge, self.now = knowledge, knowledge.events
        self._path, self._ledger = path, ledger

    @classmethod
    @contextmanager
    def opened(cls, path: StrPath) -> Iterator["Archive"]:
        with (
            Beliefs(path, create=False) as beliefs,
            closing(FileLedger(path, create=False, migrate=False)) as ledger,
        ):
            yield cls(path, beliefs.store.knowledge, ledger)

    @cached_property
    def hindsight(self) -> Hindsight:
        return Hindsight(self._events(REVISIONS))

    def steps(self, episode: str | None = None) -> Iterator[Step]:
        """Those of one episode or of all, in the order of their transitions, and then the rest."""
        waiting: dict[tuple[str, int], Step] = {}
        position = -1
        for record, kind, body in self._rows(_STEPS, 0, *_spellings(episode)):
            position += kind == "observed"
            if body is None:
                continue
            if kind == "decided":
                decision = self._decoded(record, kind, body)
                name, number = decision.episode, decision.step
            else:
                name, number, *rest = json.loads(body)
            if episode not in (None, str(name)):  # SQLite tells fewer names apart
                continue
            step = waiting.setdefault((str(name), number), Step(name, number, record))
            step.moment = step.moment if step.is_acted else record
            if kind == "acted":
                step.is_acted = True
            elif kind == "decided":
                step.choices.append(Choice(step.moment, decision))
            else:
                self._complete(step, record, position, *rest)
                yield waiting.pop((str(name), number))
        yield from (step for step in waiting.values() if step.choices)

    def episode(self, name: str) -> list[Step]:
        """The steps of an episode that a user named. Raises `InputError` if there is none."""
        # One in which nothing was done has decisions alone, and `latest` does not know it.
        return list(self.steps(name)) or list(
            self.steps(episode_meant(name, self.knowledge.latest))
        )

    def consequences(self, steps: Iterable[Step]) -> Iterator[tuple[Step, int, Consequence]]:
        """The numbered records, of then and of later, that name the transition of a step."""
        if not (taken := {step.position: step for step in steps if step.position is not None}):
            return
        key = "CASE kind WHEN 'proposed' THEN '$.origin' ELSE '$.position' END"
        condition = f"json_extract(body, {key}) BETWEEN {min(taken)} AND {max(taken)}"
        for record, event in self._events(
            get_args(Consequence), taken[min(taken)].moment, condition
        ):
            position = event.origin if isinstance(event, Proposed) else event.position
            if position in taken:
                yield taken[position], record, event

    def end_of(self, step: Step) -> int:
        """The last record before the next transition."""
        query = "SELECT id - 1 FROM events WHERE id > ? AND kind = 'observed' ORDER BY id LIMIT 1"
        rows = self._ledger.ask(query, step.record)
        return int(rows[0][0]) if rows else self.now

    def _complete(
        self, step: Step, record: int, position: int, action: str, influences: list[str] | None
    ) -> None:
        step.record, step.position, step.action = record, position, action
        if influences:
            stages = {name: self.hindsight.stage(name, record) for name in influences}
            rules = {name: stage.version if stage else 1 for name, stage in stages.items()}
            logged = Decided(step.episode, step.number, LOGGED, action, rules)
            step.choices.append(Choice(record, logged))

    def _events(
        self, kinds: Iterable[type[Event]], after: int = 0, condition: str = "1"
    ) -> Iterator[tuple[int, Any]]:
        names = ", ".join(f"'{kind.__name__.lower()}'" for kind in kinds)
        query = f"""SELECT id, kind, body FROM events
                    WHERE id > ? AND id <= ? AND kind IN ({names}) AND {condition}"""
        for record, kind, body in self._rows(query, after):
            yield record, self._decoded(record, kind, body)

    def _rows(self, query: str, after: int, *values: object) -> Iterator[Any]:
        for start in range(after, self.now, _BATCH):
            end = min(start + _BATCH, self.now)
            yield from self._ledger.ask(f"{query} ORDER BY id", start, end, *values)

    def _decoded(self, record: int, kind: str, body: str) -> Any:
        try:
            return decode(kind, body)
        except UNREADABLE as error:
            raise InputError(f"{self._path}: record {record} is damaged") from error


def _spellings(episode: str | None) -> tuple[str | None, str | None]:
    if episode is None:
        return None, None
    text = json.dumps(episode)
    digits = episode.removeprefix("-")
    is_number = digits.isascii() and digits.isdigit() and (digits == "0" or digits[0] != "0")
    return text, episode if is_number else text
