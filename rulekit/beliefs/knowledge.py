"""The present view of a ledger: what its events add up to.

Living through a log and reopening a ledger both go through `Knowledge.apply`, and nothing else
changes this state. That is why they agree. A checkpoint is a snapshot of it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, Self

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import (
    Acted,
    Adopted,
    Answered,
    Asked,
    Configured,
    Decided,
    Defined,
    Edit,
    Ended,
    Event,
    Imported,
    Judged,
    Moved,
    Narrowed,
    Observed,
    Opened,
    Proposed,
    Reheard,
    Reinstated,
    Settled,
    Spent,
    Status,
    Struck,
    Succeeded,
    Superseded,
    Surprised,
    Withdrawn,
)
from rulekit.beliefs.lookups import FirstOutcomes, Latest, Positions
from rulekit.beliefs.provenance import Provenance
from rulekit.beliefs.redaction import Redacted
from rulekit.beliefs.storage.index import Index
from rulekit.beliefs.storage.packing import EVENTS, TRANSITIONS
from rulekit.beliefs.storage.shelf import Shelf
from rulekit.beliefs.storage.tape import Tape
from rulekit.beliefs.updates import Update, packing_of_updates
from rulekit.engine.gate import Gate
from rulekit.engine.verdicts import Finding
from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import Signature, excerpt
from rulekit.language.loader import parse_rules
from rulekit.language.program import Program
from rulekit.language.states import Transition

_REVISIONS = (Defined, Proposed, Narrowed, Moved, Reheard, Settled)


class Knowledge:
    """Whatever grows with the ledger is a tape or an index on `shelf`, and slow to go through."""

    def __init__(self, shelf: Shelf | None = None) -> None:
        self.shelf = shelf = shelf or Shelf()
        self.events = shelf.event
        self.unsaved: list[Event] = []
        self.gate = Gate()
        self.definitions = Program()
        self.imports: Tape[Imported] = shelf.tape("imports", EVENTS)
        self.adopted: Adopted | None = None
        self.expects_plans = False
        """Whether the log at hand is one of plans. It is not stored: the first rule tells later."""

        self.recorded = shelf.tape("transitions", TRANSITIONS)
        self.transitions: Sequence[Transition] = self.recorded
        """As they were recorded, except that a struck one is no evidence."""
        self.edits: list[Edit] = []
        self.struck: dict[int, Struck] = {}
        self.provenance = Provenance(shelf, self.recorded)
        self.latest = Latest(shelf.index("latest"), self.recorded)
        self.uses: Positions[Signature] = Positions(shelf, "uses")
        """For each action, the positions at which it gave evidence."""
        self.surprises: Positions[tuple[Signature, str]] = Positions(shelf, "surprises")
        self._first_outcomes = FirstOutcomes(shelf.index("situations"))

        self.unfinished: dict[str, list[Acted]] = {}
        """The steps of each episode that a run began and has not ended."""
        self.ended: Index[bool] = shelf.index("ended")
        self.risks: Tape[Asked | Answered | Spent] = shelf.tape("risks", EVENTS)

        self.beliefs: dict[str, Belief] = {}
        self.about: dict[Signature, list[Belief]] = defaultdict(list)
        self.updates = shelf.tape("updates", packing_of_updates(self.beliefs))
        self.tests = 0
        """How many sequential tests have had their portion of alpha."""
        self.revision = 0
        """It changes whenever the definitions do, or a rule comes, is narrowed or moves."""
        self._programs: dict[tuple[Status, ...], tuple[int, Program]] = {}
        self._defined = ""

        self.make_room: Callable[[], None] = lambda: None
        """For long work to call between its steps. Whoever stores this may save a checkpoint."""
        self.facts = 0
        """How many the states have listed since the last checkpoint, as a measure of memory."""

    def add(self, event: Event) -> None:
        """Apply an event that is not in the ledger yet."""
        self.unsaved.append(event)  # first, so that a half-applied event is undone too
        self.apply(event)

    def apply(self, event: Event) -> None:
        self.events += 1
        if type(event) is Judged:
            self._judged(event)
        elif type(event) is Observed:
            self._observed(event.transition)
        else:
            self._change(event)

    def _change(self, event: Event) -> None:
        self.revision += isinstance(event, _REVISIONS)
        match event:
            case Decided():
                self.provenance.add_decision(event)
            case Acted(episode):
                self.unfinished.setdefault(episode, []).append(event)
            case Ended(episode):
                self.unfinished.pop(episode, None)
                self.ended[episode] = True
            case Surprised(position, kinds):
                for kind in kinds:
                    action = self.transitions[position].action.signature
                    self.surprises.add((action, kind), position)
            case Proposed(rule, _, origin, reason):
                self._enrol(Belief(event, self.gate, self.shelf))
                self._note(rule.name, "proposed", reason, origin)
            case Narrowed(rule, position, reason):
                self.beliefs[rule.name].apply(event)
                self._note(rule.name, "narrowed", reason, position)
            case Superseded(name, position, reason):
                self.beliefs[name].apply(event)
                self._note(name, "superseded", reason, position)
            case Moved(name, position, status, reason):
                self.beliefs[name].apply(event)
                self._note(name, status.value, reason, position)
            case Succeeded(name, position, predecessor):
                self.beliefs[name].predecessors.append(predecessor)
                self.beliefs[predecessor].successor = name
                self._note(name, "succeeds", f"takes the place of {predecessor}", position)
            case Opened(name, portion):
                self.tests += not self.beliefs[name].spare_portion
                self.beliefs[name].open(portion)
            case Edit():
                self._edited(event)
                self._redact()
                if isinstance(event, Withdrawn) and (belief := self.beliefs.get(event.name)):
                    belief.is_banned |= belief.is_live
            case Reheard(name):
                self.beliefs[name].reopen()
            case Settled():
                self._settled(event)
            case Asked() | Answered() | Spent():
                self.risks.append(event)
            case Configured():
                self.gate = Gate(**asdict(event))
            case Defined(text):
                self.definitions, self._defined = parse_rules(text), text
            case Adopted():
                self.adopted = event
            case Imported():
                self.imports.append(event)

    def belief(self, name: str) -> Belief:
        """The rule that a user named. Raises `InputError`, with a hint, if there is none."""
        if name not in self.beliefs:
            names = list(self.beliefs)
            listed = f"it has {', '.join(names[:10])}" if names else "it has none"
            hint = did_you_mean(name, names, listed + ", ..." * (len(names) > 10))
            raise InputError(f"the ledger has no rule called {excerpt(name)}; {hint}")
        return self.beliefs[name]

    def program(self, *statuses: Status) -> Program:
        """The current version of each rule with one of these statuses, and the definitions.

        While they stay the same it is the same object, which the engine has compiled already.
        """
        revision, program = self._programs.get(statuses, (-1, self.definitions))
        if revision != self.revision or self.tests:  # any trial may change a measured chance
            rules = tuple(b.measured for b in self.beliefs.values() if b.status in statuses)
            if revision != self.revision or rules != program.rules:
                program = replace(self.definitions, rules=rules)
                self._programs[statuses] = self.revision, program
        return program

    def versions_of(self, names: tuple[str, ...]) -> dict[str, int]:
        """The current version of each rule. A log may name one that is not here yet."""
        return {n: len(self.beliefs[n].versions) if n in self.beliefs else 1 for n in names}

    def snapshot(self) -> dict[str, Any]:
        """All that is not on the shelf, as JSON data."""
        steps = [step for steps in self.unfinished.values() for step in steps]
        return {
            "gate": asdict(self.gate),
            "definitions": self._defined,
            "adopted": EVENTS.pack([self.adopted] if self.adopted else []),
            "unfinished episodes": EVENTS.pack(steps),
            "actions": self.uses.snapshot(),
            "surprises": self.surprises.snapshot(),
            "tests": self.tests,
            "edits": EVENTS.pack(self.edits),
            "rules": [belief.snapshot() for belief in self.beliefs.values()],
        }

    @classmethod
    def restored(cls, shelf: Shelf, snapshot: dict[str, Any]) -> Self:
        known = cls(shelf)
        known.gate, known.tests = Gate(**snapshot["gate"]), snapshot["tests"]
        known._change(Defined(snapshot["definitions"]))
        for event in EVENTS.unpack(snapshot["adopted"] + snapshot["unfinished episodes"]):
            known._change(event)
        known.uses.restore(snapshot["actions"])
        known.surprises.restore(snapshot["surprises"])
        for edit in EVENTS.unpack(snapshot["edits"]):
            known._edited(edit)
        known._redact()
        for each in snapshot["rules"]:
            known._enrol(Belief.restored(each, known.gate, shelf))
        return known

    def _enrol(self, belief: Belief) -> None:
        self.beliefs[belief.name] = belief
        self.about[belief.rule.action.signature].append(belief)

    def _edited(self, edit: Edit) -> None:
        self.edits.append(edit)
        if isinstance(edit, Struck):
            self.struck.update(dict.fromkeys(edit.positions, edit))
        elif isinstance(edit, Reinstated):
            for position in edit.positions:
                del self.struck[position]

    def _redact(self) -> None:
        self.transitions = Redacted(self.recorded, self.struck) if self.struck else self.recorded
        self.uses.leave_out(self.struck)
        self.surprises.leave_out(self.struck)

    def _settled(self, event: Settled) -> None:
        belief, now = self.beliefs[event.name], len(self.transitions) - 1
        former = belief.settle()
        if belief.is_live and belief.successor:
            self.beliefs[belief.successor].predecessors.remove(belief.name)
            belief.successor = None
        self._note(belief.name, "reheard", event.reason, now)
        if belief.status is not former:
            self._note(belief.name, belief.status.value, f"it was {former} until then", now)

    def _observed(self, transition: Transition) -> None:
        position, episode = len(self.recorded), transition.episode
        if transition.influenced_by:
            rules = self.versions_of(transition.influenced_by)
            action = str(transition.action)
            self.provenance.add_decision(Decided(episode, transition.step, "logged", action, rules))
        self.recorded.append(transition)
        self.facts += len(transition.after.true)
        self.latest.positions[str(episode)] = position
        if transition.is_evidence:
            self.uses.add(transition.action.signature, position)

    def _judged(self, verdict: Judged) -> None:
        belief, transition = self.beliefs[verdict.name], self.transitions[verdict.position]
        if verdict.version == 1:
            belief.count(verdict.finding)
        if verdict.finding is Finding.INCONCLUSIVE or not belief.is_tested_by(verdict):
            return
        held = verdict.finding is Finding.SUPPORT
        if trials := belief.trials:
            earlier = None
            if not trials.counts_repeats:
                earlier = self._first_outcomes.exchange(transition, belief.test, held)
            independent = bool(verdict.independent)
            trials.add(verdict.position, held, independent=independent, earlier=earlier)
        elif not held:
            reason = f"{transition.action} {describe_mistakes(verdict)}"
            self._note(verdict.name, "refuted", reason, verdict.position)
        if held:
            belief.add_support(verdict, transition.trial)
        else:
            belief.add_counterexample(verdict)

    def _note(self, name: str, event: str, reason: str, position: int | None) -> None:
        belief = self.beliefs[name]
        if belief.is_being_reheard:  # its history is what happened at the time
            return
        if position is None:
            update = Update(belief.rule, event, reason)
        else:
            at = self.transitions[position]
            update = Update(belief.rule, event, reason, at.episode, at.step)
        belief.updates.append(update)
        self.updates.append(update)


def describe_mistakes(verdict: Judged) -> str:
    return f"did not bear out `{', '.join(verdict.mistakes)}`"
