"""What transitions did to the rules, at the time and when a rule was added or reheard later."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from rulekit.beliefs.events import Judged, Moved, Narrowed, Proposed, Status, Succeeded, Superseded
from rulekit.beliefs.hindsight import Stage
from rulekit.beliefs.knowledge import describe_mistakes
from rulekit.engine.verdicts import Finding
from rulekit.report.archive import Archive, Consequence, Step
from rulekit.report.standing import briefly

AT_THE_TIME, ADDED_LATER, REHEARD = "at the time", "added later", "reheard"


@dataclass(frozen=True, slots=True)
class Impact:
    """A verdict on a rule, or a change to it. `event` is a finding, or as in a rule's history."""

    rule: str
    when: str
    event: str
    reason: str = ""
    version: int | None = None
    independent: bool | None = None
    is_idle: bool = False
    """Whether it is a verdict on an outdated or retired version, which only an audit counts."""

    @property
    def is_verdict(self) -> bool:
        return self.version is not None

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return fields | {"idle": fields.pop("is_idle")}

    def __str__(self) -> str:
        notes = [f"version {self.version}"] * self.is_verdict
        notes += [self.when] * (self.when != AT_THE_TIME) + ["no longer in use"] * self.is_idle
        name = f"{self.rule} ({', '.join(notes)})" if notes else self.rule
        return ": ".join(filter(None, (name, self.event, briefly(self.reason))))


def aftermath(archive: Archive, steps: Iterable[Step]) -> dict[int | None, list[Impact]]:
    """By position, in the order recorded. Of a rule's rehearings, only the last is told."""
    hindsight = archive.hindsight
    impacts: dict[int | None, list[Impact]] = defaultdict(list)
    for step, record, event in archive.consequences(steps):
        name = event.rule.name if isinstance(event, Proposed | Narrowed) else event.name
        stage, first = hindsight.stage(name, record), hindsight.stages[name][0]
        assert stage
        if hearing := hindsight.hearing(name, record):
            if hearing == archive.knowledge.beliefs[name].hearing:
                impacts[step.position].append(_impact(name, REHEARD, event))
        elif not (stage.record == record and stage.edit):  # a person's doing, and not this step's
            when = AT_THE_TIME if _was_there(first, step, archive) else ADDED_LATER
            tested = None if stage.status is Status.RETIRED else stage.version
            is_idle = isinstance(event, Judged) and event.version != tested
            impacts[step.position].append(_impact(name, when, event, is_idle))
    return impacts


def _was_there(first: Stage, step: Step, archive: Archive) -> bool:
    """Whether a rule came before the transition, or was proposed for it before the next."""
    assert step.record
    is_prompted = first.position == step.position
    return first.record <= (archive.end_of(step) if is_prompted else step.record)


def _impact(name: str, when: str, event: Consequence, is_idle: bool = False) -> Impact:
    match event:
        case Judged(version=version, finding=finding, independent=independent):
            return Impact(name, when, finding.value, _grounds(event), version, independent, is_idle)
        case Moved(status=status, reason=reason):
            return Impact(name, when, status.value, reason)
        case Succeeded(predecessor=predecessor):
            return Impact(name, when, "succeeds", f"takes the place of {predecessor}")
        case Proposed() | Narrowed() | Superseded():
            return Impact(name, when, type(event).__name__.lower(), event.reason)


def _grounds(verdict: Judged) -> str:
    if verdict.finding is Finding.SUPPORT:
        return "independent" if verdict.independent else "the rule had shaped this episode"
    return f"this {describe_mistakes(verdict)}" if verdict.mistakes else ""
