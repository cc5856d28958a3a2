"""The present view of a ledger: what its events add up to.

Living through a log and reopening a ledger both go through `Knowledge.apply`, and nothing else
changes this state. That is why they agree.
"""

from collections import defaultdict
from dataclasses import replace

from rulekit.beliefs.belief import Belief, Update
from rulekit.beliefs.events import (
    Acted,
    Adopted,
    Configured,
    Decided,
    Defined,
    Ended,
    Event,
    Imported,
    Judged,
    Moved,
    Narrowed,
    Observed,
    Proposed,
    Status,
    Succeeded,
    Superseded,
    Surprised,
)
from rulekit.beliefs.provenance import Provenance
from rulekit.engine.gate import Gate
from rulekit.engine.verdicts import Finding
from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import Signature, excerpt
from rulekit.language.loader import parse_rules
from rulekit.language.program import Program
from rulekit.language.states import Transition


class Knowledge:
    def __init__(self) -> None:
        self.events = 0
        self.unsaved: list[Event] = []
        self.gate = Gate()
        self.definitions = Program()
        self.imports: list[Imported] = []
        self.adopted: Adopted | None = None
        self.provenance = Provenance()
        self.updates: list[Update] = []

        self.transitions: list[Transition] = []
        self.latest: dict[str, Transition] = {}
        """The last transition of each episode."""
        self.uses: dict[Signature, list[int]] = defaultdict(list)
        """For each action, the positions at which it gave evidence."""
        self.surprises: dict[tuple[Signature, str], list[int]] = defaultdict(list)

        self.unfinished: dict[str, list[Acted]] = {}
        """The steps of each episode that a run began and has not ended."""
        self.ended: set[str] = set()

        self.beliefs: dict[str, Belief] = {}
        self.about: dict[Signature, list[Belief]] = defaultdict(list)

    def add(self, event: Event) -> None:
        """Apply an event that is not in the ledger yet."""
        self.unsaved.append(event)  # first, so that a half-applied event is undone too
        self.apply(event)

    def apply(self, event: Event) -> None:
        self.events += 1
        match event:
            case Judged():
                self._judged(event)
            case Observed(transition):
                self._observed(transition)
            case Decided():
                self.provenance.add_decision(event)
            case Acted(episode):
                self.unfinished.setdefault(episode, []).append(event)
            case Ended(episode):
                self.unfinished.pop(episode, None)
                self.ended.add(episode)
            case Surprised(position, kinds):
                for kind in kinds:
                    action = self.transitions[position].action.signature
                    self.surprises[action, kind].append(position)
            case Proposed(rule, _, origin, reason):
                belief = self.beliefs[rule.name] = Belief(event, self.gate)
                self.about[rule.action.signature].append(belief)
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
            case Configured(supports, independent):
                self.gate = Gate(supports, independent)
            case Defined(text):
                self.definitions = parse_rules(text)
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
        """The current version of each rule with one of these statuses, and the definitions."""
        rules = (belief.rule for belief in self.beliefs.values() if belief.status in statuses)
        return replace(self.definitions, rules=tuple(rules))

    def versions_of(self, names: tuple[str, ...]) -> dict[str, int]:
        """The current version of each rule. A log may name one that is not here yet."""
        return {n: len(self.beliefs[n].versions) if n in self.beliefs else 1 for n in names}

    def _observed(self, transition: Transition) -> None:
        position, episode = len(self.transitions), transition.episode
        self.transitions.append(transition)
        self.latest[str(episode)] = transition
        if transition.is_evidence:
            self.uses[transition.action.signature].append(position)
        if transition.influenced_by:
            rules = self.versions_of(transition.influenced_by)
            action = str(transition.action)
            self.provenance.add_decision(Decided(episode, transition.step, "logged", action, rules))
        self.provenance.add_transition(episode, position)

    def _judged(self, verdict: Judged) -> None:
        belief, transition = self.beliefs[verdict.name], self.transitions[verdict.position]
        if belief.is_tested_by(verdict) and verdict.finding is not Finding.INCONCLUSIVE:
            self.provenance.add_evidence(
                verdict.position, verdict.name, verdict.version, verdict.finding.value
            )
            if verdict.finding is Finding.COUNTEREXAMPLE:
                reason = f"{transition.action} {describe_mistakes(verdict)}"
                self._note(verdict.name, "refuted", reason, verdict.position)
        belief.apply_verdict(verdict, transition.trial)

    def _note(self, name: str, event: str, reason: str, position: int | None) -> None:
        belief = self.beliefs[name]
        update = Update(belief.rule, event, reason)
        if position is not None:
            at = self.transitions[position]
            update = replace(update, episode=at.episode, step=at.step)
        belief.history.append(update)
        self.updates.append(update)


def describe_mistakes(verdict: Judged) -> str:
    return f"did not bear out `{', '.join(verdict.mistakes)}`"
