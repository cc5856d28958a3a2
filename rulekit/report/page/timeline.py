"""Rules' lives, curves and likely drifts, on one axis and at a size that does not grow."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from math import ceil
from operator import itemgetter
from typing import Any

from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.report.page.chronicle import Chronicle
from rulekit.report.page.lives import Fall, Life

ESTABLISHED = 5
"""A rule that falls with fewer supports was as likely a lucky guess as a law that changed."""

_PLACES = 500  # that a mark can have along the axis
_BINS = 100  # of a curve
_MOSTLY = 0.9
_MARKED = ("narrowed", "reheard")


class Axis:
    """It counts the episodes that runs have ended, if they are most of it, or else transitions."""

    def __init__(self, chronicle: Chronicle) -> None:
        total = len(chronicle.entries)
        played = sum(len(episode.positions) for episode in chronicle.episodes if episode.ending)
        self._ends = [length for length, _ in chronicle.endings]
        self.counts_episodes = len(self._ends) > 1 and played >= _MOSTLY * total
        if self.counts_episodes and self._ends[-1] < total:
            self._ends.append(total)
        self.length = len(self._ends) if self.counts_episodes else total

    def at(self, position: float) -> float:
        """Where a transition begins, which is also how far a ledger of that length had come."""
        if not self.counts_episodes:
            return position
        done = bisect_right(self._ends, position)
        if done == len(self._ends):
            return done
        start = self._ends[done - 1] if done else 0
        return done + (position - start) / (self._ends[done] - start)

    def share(self, position: float) -> float:
        """The same from 0 to 1, and no finer than a screen could show."""
        return round(self.at(position) / (self.length or 1) * _PLACES) / _PLACES


@dataclass(slots=True)
class Drift:
    """A stretch in which established rules fell: from their first counterexample to the last."""

    start: int
    end: int
    falls: list[tuple[Life, Fall]] = field(default_factory=list)


def drifts(chronicle: Chronicle, axis: Axis, knowledge: Knowledge) -> list[Drift]:
    """In order. Those that the axis cannot tell apart are one.

    A fall is none if it rests on a misread, or if its rule went on to prove no law.
    """
    falls = [
        (life, fall)
        for life in chronicle.lives.values()
        if not knowledge.beliefs[life.name].is_no_law
        for fall in life.falls
        if fall.held >= ESTABLISHED and knowledge.struck.keys().isdisjoint(fall.evidence)
    ]
    found: list[Drift] = []
    for life, fall in sorted(falls, key=lambda pair: min(pair[1].evidence)):
        start = min(fall.evidence)
        if not found or axis.share(start) > axis.share(found[-1].end + 1):
            found.append(Drift(start, fall.position))
        found[-1].end = max(found[-1].end, fall.position)
        found[-1].falls.append((life, fall))
    return found


def lane(life: Life, axis: Axis) -> dict[str, Any]:
    """A rule's statuses as they were at the time, and what happened along the way."""
    statuses = {life.turns[0].length: Status.CANDIDATE.value}
    statuses |= {turn.length: turn.event for turn in life.turns if turn.event in list(Status)}
    spans = [next(alike) for _, alike in groupby(statuses.items(), itemgetter(1))]
    marks = {(axis.share(turn.length), turn.event) for turn in life.turns if turn.event in _MARKED}
    return {
        "spans": [(axis.share(length), status) for length, status in spans],
        "marks": sorted(marks),
        "misses": sorted({axis.share(at + 0.5) for at in life.misses}),
    }


def recovery(fall: Fall, fallen: Life, heir: Life | None) -> tuple[int, str] | None:
    """Where the fallen rule or its successor was next committed, and which of them.

    A successor may have been ready before the fall.
    """
    earlier = [commit for commit in _commits(heir) if commit[0] <= fall.position]
    later = (commit for commit in (*_commits(fallen), *_commits(heir)) if commit[0] > fall.position)
    return min(later, default=max(earlier, default=None))


def _commits(life: Life | None) -> list[tuple[int, str]]:
    if life is None:
        return []
    return [
        (t.position, life.name) for t in life.turns if t.event == Status.COMMITTED and t.position
    ]


def curves(chronicle: Chronicle, axis: Axis) -> list[dict[str, Any]]:
    """Each measure that the ledger has data for, the most telling first."""
    won = (
        (number if axis.counts_episodes else max(length - 1, 0), ended.success)
        for number, (length, ended) in enumerate(chronicle.endings)
        if ended.success is not None
    )
    entries = enumerate(chronicle.entries)
    accepted = ((axis.at(at), entry.ok) for at, entry in entries if entry.ok is not None)
    borne_out = ((axis.at(at), held) for at, held in chronicle.borne_out.items())
    measures = {"won": won, "accepted": accepted, "borne out": borne_out}
    found = ({"measure": name, "bins": _bins(each, axis)} for name, each in measures.items())
    return [curve for curve in found if curve["bins"]]


def _bins(trials: Iterable[tuple[float, bool]], axis: Axis) -> list[tuple[int, int, int, int]]:
    """For each stretch of the axis that has trials: its start, its end, the hits and the trials."""
    width = ceil(axis.length / _BINS) or 1
    counts: dict[int, list[int]] = {}
    for place, is_hit in trials:
        counts.setdefault(int(place // width) * width, [0, 0])[is_hit] += 1
    return [
        (start, min(start + width, axis.length), hits, hits + misses)
        for start, (misses, hits) in sorted(counts.items())
    ]
