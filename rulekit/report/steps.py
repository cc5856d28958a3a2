"""The story of one step of a ledger, and of an episode in brief."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rulekit.beliefs.events import Decided, Reinstated, Struck
from rulekit.engine.prediction import Case
from rulekit.engine.verdicts import Finding
from rulekit.errors import InputError
from rulekit.language.episodes import no_such_step
from rulekit.language.facts import EVERYTHING, Fact
from rulekit.language.states import State, Transition
from rulekit.language.words import count, printable
from rulekit.report.accounts import Account, Roster
from rulekit.report.aftermath import AT_THE_TIME, Impact, aftermath
from rulekit.report.archive import Archive, Choice, Step
from rulekit.report.calls import call_of, could_be_call, spelt_out
from rulekit.report.corrections import Correction
from rulekit.report.outlook import Outlook, outcome_text
from rulekit.report.prose import decision_text, listed, paragraphs, section
from rulekit.report.standing import place

_BY_POLICY = "veto by policy "  # how the guard begins such a purpose
_OF_AN_ACTION = ("action", "state", "unknown", "prediction", "prediction_now", "observed")


@dataclass(frozen=True)
class Decision:
    """A decision, and an account of each rule that shaped it."""

    record: Decided
    accounts: list[Account]
    memories: list[Transition]

    def to_json(self) -> dict[str, Any]:
        return {
            "purpose": self.record.purpose,
            "action": self.record.action,
            "rules": [account.to_json() for account in self.accounts],
            "memories": [{"episode": each.episode, "step": each.step} for each in self.memories],
        }

    def text(self, *, full: bool) -> str:
        """A plan names the rules of all its steps and all vetoes, so most may not apply here."""
        applying = [account for account in self.accounts if full or account.applies]
        lines = listed(applying, lambda account: account.text(full=full), full=full)
        if others := [account for account in self.accounts if not (full or account.applies)]:
            is_known = any(account.case for account in others)
            how = "without applying to this action" if is_known else "on facts not on record"
            headings = listed(others, Account.heading, full=full)
            lines.append(section(f"these shaped it {how}:", headings))
        if self.memories:
            recalled = listed(self.memories, lambda t: place(t.episode, t.step), full=full)
            lines.append(section("a model was reminded of:", recalled))
        return section(decision_text(self.record), lines or ["no rule shaped it"])


class StepStory:
    """What was decided, predicted and observed at a step, and what that did to the rules.

    If an episode's name was used twice, it is the later step with that number.
    """

    def __init__(self, archive: Archive, episode: str, number: int) -> None:
        steps = archive.episode(episode)
        if not (places := [i for i, step in enumerate(steps) if step.number == number]):
            raise no_such_step(str(steps[0].episode), number, [step.number for step in steps])
        self._archive, self.step, self.namesakes = archive, steps[places[-1]], len(places) - 1
        self.roster = Roster.at(archive, self.step.moment)
        self.transition = _transition(archive, self.step)
        earlier = (_transition(archive, step) for step in reversed(steps) if step.number < number)
        last = None if self.transition else next(filter(None, earlier), None)
        self.state = self.transition.before if self.transition else last.after if last else None
        """None if the ledger does not have it, as nothing was done in this episode yet."""

    @property
    def place(self) -> str:
        return place(self.step.episode, self.step.number)

    @cached_property
    def decisions(self) -> list[Decision]:
        return list(map(self._decision, self.step.choices))

    @cached_property
    def impacts(self) -> list[Impact]:
        return aftermath(self._archive, [self.step])[self.step.position]

    @cached_property
    def corrections(self) -> list[Correction]:
        """Each strike of its transition, and each reinstatement."""
        knowledge = self._archive.knowledge
        edits = (edit for edit in knowledge.edits if isinstance(edit, Struck | Reinstated))
        return [Correction.of(e, knowledge) for e in edits if self.step.position in e.positions]

    @property
    def is_struck(self) -> bool:
        return self.step.position in self._archive.knowledge.struck

    def case(self, action: Fact | None) -> Case | None:
        """This step's state with an action, by default the one that was taken or weighed last.

        None if the ledger does not have them both.
        """
        weighed = [Fact.parse(d.action) for _, d in self.step.choices if d.action]
        actions = [action, self.transition.action if self.transition else None, *reversed(weighed)]
        action = next(filter(None, actions), None)
        if self.state is None or action is None or not _is_described(action, self.state):
            return None
        return self.state, action

    def outlook(self, action: Fact | None = None) -> Outlook:
        """What was expected in the `case` of an action. Raises `InputError` if there is none."""
        if not (case := self.case(action)):
            raise InputError(f"the ledger does not have the facts for that action at {self.place}")
        is_taken = self.transition and self.transition.action == case[1]
        return Outlook(self.roster, *case, self.transition if is_taken else None)

    def whereabouts(self) -> dict[str, Any]:
        """The keys that every answer about a step has."""
        return {
            "episode": self.step.episode,
            "step": self.step.number,
            "struck": self.is_struck,
            "edits": [correction.to_json() for correction in self.corrections],
        }

    def to_json(self) -> dict[str, Any]:
        untaken: dict[str, Any] = dict.fromkeys(_OF_AN_ACTION)
        untaken |= {"overruled": [], "comparison": [], "rules": []}
        return (
            self.whereabouts()
            | {"decisions": [decision.to_json() for decision in self.decisions]}
            | (self.outlook().to_json() if self.transition else untaken)
            | {"consequences": [impact.to_json() for impact in self.impacts]}
        )

    def text(self, *, full: bool = False) -> str:
        taken = self.transition
        action = spelt_out(taken.action, taken.before) if taken else "no action was taken"
        parts = [f"At {self.place}: {action}.", *self.caveats()]
        if decisions := listed(self.decisions, lambda each: each.text(full=full), full=full):
            parts.append(section(f"{count(len(self.decisions), 'decision')}:", decisions))
        else:
            parts.append("No decision is on record for this step.")
        if taken:
            own = (d for d in self.decisions if d.record.action == str(taken.action))
            told = {a.name for d in own for a in d.accounts if full or a.applies}
            parts += self.outlook().text(full=full, told=told), impacts_text(self.impacts, full)
        return paragraphs(parts)

    def caveats(self) -> Iterator[str]:
        """Why the transition is no evidence, if it is none, and who has corrected it."""
        if self.corrections:
            state = "is struck, and is no evidence" if self.is_struck else "is evidence again"
            yield section(f"This transition {state}:", map(str, self.corrections))
        if self.transition and not self.transition.is_evidence:
            yield "Its error says nothing about the world, so it is no evidence."

    def _decision(self, choice: Choice) -> Decision:
        moment, decided = choice
        roster = self.roster if moment == self.step.moment else Roster.at(self._archive, moment)
        names = list(decided.rules)
        if decided.purpose.startswith(_BY_POLICY):
            names.append(decided.purpose.removeprefix(_BY_POLICY))
        case = self.case(Fact.parse(decided.action) if decided.action else None)
        accounts = [roster.account(name, case) for name in names]
        memories = [self._archive.knowledge.recorded[at] for at in decided.memories]
        return Decision(decided, accounts, memories)


@dataclass(frozen=True, slots=True)
class Entry:
    """A step in brief. `impacts` are those of the time."""

    step: Step
    transition: Transition | None
    is_struck: bool
    impacts: list[Impact]

    def to_json(self) -> dict[str, Any]:
        taken = self.transition
        return {
            "step": self.step.number,
            "action": self.step.action,
            "ok": taken and taken.ok,
            "error": taken and taken.error,
            "struck": self.is_struck,
            "decisions": [
                {"purpose": each.purpose, "action": each.action, "rules": list(each.rules)}
                for _, each in self.step.choices
            ],
            "consequences": [impact.to_json() for impact in self.impacts],
        }

    def cells(self) -> tuple[int, str, str, str, str]:
        """Its number, action, outcome and purposes, and what happened to rules beyond support."""
        taken = self.transition
        purposes = dict.fromkeys(printable(each.purpose) for _, each in self.step.choices)
        usual = Finding.SUPPORT, Finding.INCONCLUSIVE
        news: dict[str, list[str]] = {}
        for impact in (i for i in self.impacts if i.event not in usual and not i.is_idle):
            news.setdefault(impact.rule, []).append(impact.event)
        notes = ["struck"] * self.is_struck + [f"{r}: {', '.join(e)}" for r, e in news.items()]
        outcome = (taken and outcome_text(taken.ok, taken.error)) or "-"
        action = spelt_out(taken.action, taken.before) if taken else "-"
        return self.step.number, action, outcome, ", ".join(purposes) or "-", "; ".join(notes)


def entries(archive: Archive, steps: Sequence[Step]) -> list[Entry]:
    impacts = aftermath(archive, steps)
    return [
        Entry(
            step,
            _transition(archive, step),
            step.position in archive.knowledge.struck,
            [impact for impact in impacts[step.position] if impact.when == AT_THE_TIME],
        )
        for step in steps
    ]


def impacts_text(impacts: Sequence[Impact], full: bool) -> str:
    shown = [impact for impact in impacts if full or not impact.is_idle]
    if not shown:
        return "It changed nothing for any rule."
    return section("What it did to the rules:", listed(shown, full=full))


def _transition(archive: Archive, step: Step) -> Transition | None:
    return None if step.position is None else archive.knowledge.recorded[step.position]


def _is_described(action: Fact, state: State) -> bool:
    """The arguments of a tool call are facts of its own step, so a vetoed call leaves none."""
    is_of_calls = EVERYTHING in state.unknown
    return not (is_of_calls and could_be_call(action)) or call_of(action, state) is not None
