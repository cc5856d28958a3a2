"""Past decisions that rested on a rule which has since lost its authority, or been narrowed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

from rulekit.beliefs.events import Decided, Status, Withdrawn
from rulekit.beliefs.hindsight import Stage
from rulekit.engine.prediction import Case, predict_each
from rulekit.language.facts import Fact
from rulekit.language.rules import Rule
from rulekit.language.words import count
from rulekit.report.accounts import stage_json
from rulekit.report.archive import LOGGED, Archive, Step
from rulekit.report.prose import listed, paragraphs, placed_decision, section, status_text
from rulekit.report.standing import briefly, place

_CHUNK = 2000  # steps
_AGAINST_A_VETO = ("retry", "experiment")  # as an agent and the guard call it
_ABOUT_THE_RULE = ("approved", "approval withdrawn")


class Fall(NamedTuple):
    """The stage with which a rule fell. `event` is narrowed, or the status that it fell to."""

    event: str
    stage: Stage


class Casualty(NamedTuple):
    """A decision, what the rule was then, and whether the rule would stand behind it again."""

    decision: Decided
    then: Stage
    fall: Fall
    has_recovered: bool


@dataclass(frozen=True, slots=True)
class _Use:
    decision: Decided
    position: int | None


class Fallen:
    """The decisions that rested on a fallen rule, or on the one named.

    A decision rested on a rule that was committed at the time, or that a log names as an influence.
    So an experiment on a candidate did not, and nor did the retry of an action that it vetoed.
    """

    def __init__(self, archive: Archive, name: str | None = None) -> None:
        self._archive, self._name = archive, name
        stages = archive.hindsight.stages
        names = stages if name is None else [archive.knowledge.belief(name).name]
        self._stages = {each: stages[each] for each in names if any(_falls(stages[each]))}
        self.casualties: list[Casualty] = []
        self.undecided = 0
        """Uses of a rule that was only narrowed, where the ledger has no case to try it on."""
        steps = (step for step in archive.steps() if step.choices)
        while self._stages and (chunk := list(islice(steps, _CHUNK))):
            for (rule, place_of_stage), uses in self._uses(chunk).items():
                self.casualties += self._casualties(self._stages[rule][place_of_stage:], uses)
        self.casualties.sort(key=lambda casualty: casualty.fall.stage.record)

    def to_json(self) -> dict[str, Any]:
        """The decisions are an iterator."""
        return {"decisions": map(self._json, self.casualties), "undecided": self.undecided}

    def text(self, *, full: bool = False) -> str:
        groups: dict[tuple[Fall, bool], list[Decided]] = defaultdict(list)
        for casualty in self.casualties:
            groups[casualty.fall, casualty.has_recovered].append(casualty.decision)
        number = len({id(casualty.decision) for casualty in self.casualties})
        subject = f"{self._name} before it fell" if self._name else "a rule that has since fallen"
        parts = [f"{count(number, 'decision') if number else 'No decision'} rested on {subject}."]
        for (fall, has_recovered), decisions in groups.items():
            heading = f"{self._told(fall, has_recovered)} {count(len(decisions), 'decision')}:"
            parts.append(section(heading, listed(decisions, placed_decision, full=full)))
        if self.undecided:
            parts.append(
                f"That leaves out {count(self.undecided, 'use')} of a rule that was only narrowed, "
                "where it did not apply to the action at hand, as in an early step of a plan, or "
                "where the state is not on record."
            )
        return paragraphs(parts)

    def _uses(self, steps: Sequence[Step]) -> dict[tuple[str, int], list[_Use]]:
        """By the rule's name and the place of its stage at the time."""
        uses = defaultdict(list)
        for step in steps:
            for moment, decision in step.choices:
                for name in filter(self._stages.__contains__, decision.rules):
                    stages = self._stages[name]
                    at = max(0, sum(stage.record <= moment for stage in stages) - 1)
                    if _rests_on(decision, stages[at]):
                        uses[name, at].append(_Use(decision, step.position))
        return uses

    def _casualties(self, stages: Sequence[Stage], uses: Sequence[_Use]) -> Iterator[Casualty]:
        """`stages` begin with the one in which the rule was used."""
        then, now, falls = stages[0], stages[-1], list(_falls(stages))
        loss = next((fall for fall in falls if fall.event != "narrowed"), None)
        excluded: dict[int, Fall] = {}
        if falls and then.rule != now.rule:
            applied = self._applying(then.rule, self._cases(then.rule, uses))
            self.undecided += 0 if loss else len(uses) - len(applied)
            kept = self._applying(now.rule, applied)
            lost = {i: case for i, case in applied.items() if i not in kept}
            for fall in falls:
                kept = self._applying(fall.stage.rule, lost)
                excluded |= dict.fromkeys(lost.keys() - kept.keys(), fall)
                lost = kept
        for i, use in enumerate(uses):
            if causes := [fall for fall in (loss, excluded.get(i)) if fall]:
                first = min(causes, key=lambda fall: fall.stage.record)
                has_recovered = now.status is Status.COMMITTED and i not in excluded
                yield Casualty(use.decision, then, first, has_recovered)

    def _cases(self, rule: Rule, uses: Sequence[_Use]) -> dict[int, Case]:
        recorded, cases = self._archive.knowledge.recorded, {}
        for i, use in enumerate(uses):
            if use.position is not None and use.decision.action:
                action = Fact.parse(use.decision.action)
                if action.signature == rule.action.signature:
                    cases[i] = recorded[use.position].before, action
        return cases

    def _applying(self, rule: Rule, cases: dict[int, Case]) -> dict[int, Case]:
        program = replace(self._archive.knowledge.definitions, rules=(replace(rule, chance=None),))
        found = predict_each(program, list(cases.values()))
        return {i: cases[i] for i, prediction in zip(cases, found, strict=True) if prediction.rules}

    def _where(self, stage: Stage) -> tuple[str | int | None, int | None]:
        if stage.position is None:
            return None, None
        cause = self._archive.knowledge.recorded[stage.position]
        return cause.episode, cause.step

    def _told(self, fall: Fall, has_recovered: bool) -> str:
        event, stage = fall
        now = self._stages[stage.rule.name][-1]
        what = "lost its authority" if event == Status.CANDIDATE else f"was {event}"
        where = "" if stage.position is None else f" at {place(*self._where(stage))}"
        cause = f"{where}{'' if isinstance(stage.edit, Withdrawn) else ':'} {briefly(stage.reason)}"
        present = f"{status_text(now.status)} (version {now.version})"
        since = f"It has recovered, and is {present}" if has_recovered else f"It is now {present}"
        since += ", and would not apply" * (now.status is Status.COMMITTED and not has_recovered)
        return f"{stage.rule.name} {what}{cause}.\n{since}."

    def _json(self, casualty: Casualty) -> dict[str, Any]:
        decision, then, (event, stage), has_recovered = casualty
        now, (episode, step) = self._stages[then.rule.name][-1], self._where(stage)
        return {
            "episode": decision.episode,
            "step": decision.step,
            "purpose": decision.purpose,
            "action": decision.action,
            "rule": then.rule.name,
            "then": stage_json(then),
            "now": stage_json(now),
            "fall": {
                "event": event,
                "episode": episode,
                "step": step,
                "reason": stage.reason,
                "author": stage.edit and stage.edit.author,
            },
            "recovered": has_recovered,
        }


def _falls(stages: Sequence[Stage]) -> Iterator[Fall]:
    for old, new in pairwise(stages):
        is_out = new.status in (Status.DEMOTED, Status.RETIRED) or old.status is Status.COMMITTED
        if is_out and new.status not in (old.status, Status.COMMITTED):
            yield Fall(new.status.value, new)
        elif not set(new.rule.conditions) <= set(old.rule.conditions):  # a strike may widen it
            yield Fall("narrowed", new)


def _rests_on(decision: Decided, stage: Stage) -> bool:
    if decision.purpose == LOGGED:
        return True
    if stage.status is not Status.COMMITTED or decision.purpose in _ABOUT_THE_RULE:
        return False
    if decision.purpose in _AGAINST_A_VETO and stage.rule.can_veto and decision.action:
        return Fact.parse(decision.action).signature != stage.rule.action.signature
    return True
