"""What happened when, from one pass over a ledger. It notes where to find the rest."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rulekit.beliefs.encoding import UNREADABLE
from rulekit.beliefs.events import (
    Acted,
    Answered,
    Asked,
    Decided,
    Edit,
    Ended,
    Judged,
    Moved,
    Narrowed,
    Observed,
    Proposed,
    Reheard,
    Settled,
    Spent,
    Status,
    Succeeded,
    Superseded,
    Withdrawn,
)
from rulekit.beliefs.hindsight import REVISIONS, Hindsight
from rulekit.engine.verdicts import Finding
from rulekit.language.states import Transition, is_evidence
from rulekit.report.archive import LOGGED
from rulekit.report.page.lives import Life
from rulekit.report.page.records import Glimpse, Outline, Ruling, Skimmed, damaged
from rulekit.report.page.text import shown


class Use(NamedTuple):
    """The first decision of an episode that a rule shaped, when the ledger had this `length`."""

    length: int
    step: int
    purpose: str
    action: str | None


@dataclass(slots=True, eq=False)
class Episode:
    name: str
    positions: list[int] = field(default_factory=list)
    ending: Ended | None = None
    vetoes: Counter[int] = field(default_factory=Counter)
    """By step."""
    uses: dict[str, Use] = field(default_factory=dict)
    waiting: dict[int, list[int]] = field(default_factory=dict)
    """By step, the numbers of the records on decisions that no transition has followed."""


class Entry(NamedTuple):
    """Where a transition stands. `ok` is None too if it is no evidence."""

    record: int
    episode: Episode
    step: int
    ok: bool | None


class Chronicle:
    """Raises `InputError` for a record that makes no sense after those before it."""

    def __init__(self, records: Iterable[Skimmed]) -> None:
        self.entries: list[Entry] = []
        self.lives: dict[str, Life] = {}
        self.hindsight = Hindsight()
        self.endings: list[tuple[int, Ended]] = []
        self.edits: list[tuple[int, Edit]] = []
        """Like the endings, each with the ledger's length at the time."""
        self.borne_out: dict[int, bool] = {}
        """By position, whether all the committed rules that it put to the test were right."""
        self.preludes: dict[int, list[int]] = {}
        """By position, the numbers of the records on the decisions that led to it."""
        self.crowds: list[int] = []
        """By position, how many rules it concerned."""
        self.answers: dict[int, Answered] = {}
        self._episodes: dict[str, Episode] = {}
        self._verdicts, self._judged = array("q"), array("q")
        for number, record in enumerate(records, 1):
            try:
                self._take(number, record)
            except UNREADABLE as error:
                raise damaged(number) from error
        self.episodes = [e for e in self._episodes.values() if e.positions or e.ending or e.vetoes]

    def place(self, position: int) -> dict[str, object]:
        """Where a transition is, for a page that may not have it."""
        _, episode, step, _ = self.entries[position]
        return {"position": position, "episode": shown(episode.name), "step": shown(step)}

    def verdicts_on(self, positions: set[int]) -> dict[int, list[int]]:
        """By position, the numbers of the verdicts that bore on a rule's status."""
        found = defaultdict(list)
        for number, position in zip(self._verdicts, self._judged, strict=True):
            if position in positions:
                found[position].append(number)
        return found

    def status_then(self, name: str, record: int, position: int) -> Status | None:
        """The status with which a rule met a transition. None if that verdict has hindsight."""
        stage = self.hindsight.stage(name, record)
        if stage is None or stage.record > self.entries[position].record:
            return None
        return None if self.hindsight.hearing(name, record) else stage.status

    def _take(self, number: int, record: Skimmed) -> None:
        if isinstance(record, Ruling | Judged):
            self._weigh(number, record)
            return
        if isinstance(record, REVISIONS):
            self.hindsight.add(number, record)
        length = len(self.entries)
        match record:
            case Glimpse() | Observed():
                self._observe(number, record.transition)
            case Decided(episode, step, purpose, action, rules):
                self._await(number, episode, step)
                self._decide(self._episode(episode), Use(length, step, purpose, action), rules)
            case Acted() | Asked() | Spent():
                self._await(number, record.episode, record.step)
            case Answered(request):
                self.answers[request] = record
            case Ended(episode):
                self._episode(episode).ending = record
                self.endings.append((length, record))
            case Proposed(rule):
                self.lives[rule.name] = Life(record, length)
            case Narrowed(rule):
                self.lives[rule.name].apply(record, length)
            case Moved(name) if isinstance(self.hindsight.stages[name][-1].edit, Withdrawn):
                self.lives[name].apply(replace(record, position=None), length)
            case Superseded() | Moved() | Succeeded() | Reheard() | Settled():
                self.lives[record.name].apply(record, length)
            case Edit():
                self.edits.append((length, record))

    def _weigh(self, number: int, verdict: Ruling | Judged) -> None:
        life, position = self.lives[verdict.name], verdict.position
        if not life.weigh(verdict):
            return
        self._verdicts.append(number)
        self._judged.append(position)
        self.crowds[position] += not life.is_being_reheard
        if verdict.finding is not Finding.INCONCLUSIVE and life.had_authority_over(position):
            held = verdict.finding is Finding.SUPPORT
            self.borne_out[position] = held and self.borne_out.get(position, True)

    def _observe(self, number: int, step: Outline | Transition) -> None:
        position, episode = len(self.entries), self._episode(step.episode)
        ok = step.ok if is_evidence(step.error) else None
        self.entries.append(Entry(number, episode, step.step, ok))
        episode.positions.append(position)
        self.crowds.append(0)
        if step.influenced_by:
            use = Use(position, step.step, LOGGED, str(step.action))
            self._decide(episode, use, step.influenced_by)
        if prelude := episode.waiting.pop(step.step, None):
            self.preludes[position] = prelude

    def _decide(self, episode: Episode, use: Use, rules: Iterable[str]) -> None:
        if is_veto(use.purpose):
            episode.vetoes[use.step] += 1
        for name in rules:
            episode.uses.setdefault(name, use)
            if name in self.lives:
                self.lives[name].purposes[use.purpose] += 1

    def _await(self, number: int, episode: str | int, step: int) -> None:
        self._episode(episode).waiting.setdefault(step, []).append(number)

    def _episode(self, name: str | int) -> Episode:
        if (key := str(name)) not in self._episodes:
            self._episodes[key] = Episode(key)
        return self._episodes[key]


def is_veto(purpose: str) -> bool:
    """By a rule, or by a policy that the purpose goes on to name."""
    return purpose == "veto" or purpose.startswith("veto by ")
