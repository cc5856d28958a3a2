"""One rule's standing: its versions, its status and its evidence."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from math import ceil, floor
from typing import Any, Self

from rulekit.beliefs.events import Judged, Moved, Narrowed, Proposed, Status, Superseded
from rulekit.beliefs.storage.packing import EVENTS, NUMBERS, SUPPORTS
from rulekit.beliefs.storage.shelf import Shelf
from rulekit.beliefs.storage.tape import Tape
from rulekit.beliefs.updates import Update as Update
from rulekit.beliefs.updates import packing_of_updates
from rulekit.engine.gate import Evidence, Gate, Shortlist, Support
from rulekit.engine.trials import Trials
from rulekit.engine.verdicts import Finding
from rulekit.language.loader import parse_rules
from rulekit.language.rules import Chance, Rule

DEMOTIONS_THAT_END_A_LAW = 3

_BROKEN_RUNS = 512  # kept; more than learning ever looks back over
_SNAPSHOT_AS_IS = (
    *("predecessors", "successor", "drifted_at", "streak", "run", "last_support", "last_commit"),
    *("unexplained_demotions", "turns", "was_committed", "_was_right", "version", "narrowings"),
    *("was_trusted", "is_withdrawn", "is_banned"),
)


class Belief:
    """A rule and what has become of it. Only the ledger's events change it.

    The public attributes are `name`, `rule`, `status`, `versions`, `author`, `history`,
    `predecessors`, `successor`, the three counts, `chance`, `interval` and `to_json()`.
    """

    def __init__(
        self, proposal: Proposed, gate: Gate, shelf: Shelf, hearing: int = 0, setbacks: int = 0
    ) -> None:
        self.name = name = proposal.rule.name
        self.author = proposal.author
        self.versions = [proposal.rule]
        self.predecessors: list[str] = []
        self.successor: str | None = None

        self.gate, self._shelf = gate, shelf
        self.origin, self.reason = proposal.origin, proposal.reason
        self.updates = shelf.tape(f"updates/{name}", packing_of_updates({name: self}))
        self.was_trusted = False
        self.is_withdrawn = False
        """Whether the inducer or a person retired it. No correction of the evidence undoes that."""
        self.is_banned = False
        """Whether that was a person."""
        self._portions: list[float] = []
        """Of alpha, for each test that it has been paid for."""
        self._former: Status | None = None
        """While it is reheard, the status that it had."""
        self._begin(hearing, setbacks)

    def _begin(self, hearing: int, setbacks: int = 0) -> None:
        """Set all that the evidence decides to what it is without any."""
        self.hearing = hearing
        """How often it was reheard."""
        self.status = Status.COMMITTED if self.was_trusted else Status.CANDIDATE
        self.version = 1
        """The number of the current version. Except during a rehearing, it is the last."""
        self.narrowings = 0
        self.setbacks = setbacks
        """How often it was narrowed or superseded."""
        self.evidence = self._new_evidence()
        self._tests = 0
        self.trials: Trials | None = None
        """Its present sequential tests, if those and not counts decide what becomes of it."""
        self.drifted_at = -1
        """Where the latest change that those tests detected began."""
        self.spent = self._shelf.tape(self._tape("spent"), SUPPORTS)
        """Support that was superseded, or lost in narrowing."""
        self.refutations: Tape[Judged] = self._shelf.tape(self._tape("refutations"), EVENTS)
        self.streak = 0
        """Counterexamples since the last support, across versions."""
        self.run = 0
        """Supports since the last counterexample."""
        self.broken_runs: dict[int, int] = {}
        """How many supports in a row each of its latest counterexamples ended."""
        self.last_support = -1
        self.last_commit = -1
        self.was_committed = self.was_trusted
        self.unexplained_demotions = 0
        self.turns = 0
        """How often the rule as first written was wrong just after being right."""
        self._was_right = False
        self._findings: Counter[Finding] = Counter()
        self._measured: tuple[object, Rule] | None = None

    @property
    def history(self) -> list[Update]:
        """All that has happened to it, oldest first."""
        return list(self.updates)

    @property
    def rule(self) -> Rule:
        """The current version."""
        return self.versions[self.version - 1]

    @property
    def support(self) -> int:
        """How many transitions supported the rule as first written."""
        return self._findings[Finding.SUPPORT]

    @property
    def counterexamples(self) -> int:
        """How many transitions contradicted the rule as first written."""
        return self._findings[Finding.COUNTEREXAMPLE]

    @property
    def inconclusive(self) -> int:
        """How many transitions concerned the rule as first written, and did neither."""
        return self._findings[Finding.INCONCLUSIVE]

    @property
    def chance(self) -> float | None:
        """How often it has held since its test began. None if it is not on trial, or untried."""
        return None if self.trials is None else self.trials.estimate

    @property
    def interval(self) -> tuple[float, float] | None:
        """Bounds on its true chance, which hold throughout with probability `1 - alpha`."""
        if not (self.trials and self.trials.total):
            return None
        low, high = self.trials.interval
        return floor(1000 * low) / 1000, ceil(1000 * high) / 1000

    @property
    def measured(self) -> Rule:
        """The current version with the chance that it has shown, or with what it states.

        A low bar is soon passed, so a lucky start alone never makes a rule likely.
        """
        if not (self.trials and self.trials.held) or self.is_on_trust:
            return self.rule
        about = round(self.trials.held / self.trials.total, 2)
        low = floor(1000 * self.trials.lower_bound) / 1000
        if not self.rule.chance or self.rule.chance.least == 1:
            least = max(floor(100 * low) / 100, 0.01)
            chance = Chance(least, max(least, about))
        elif max(least := self.rule.chance.least, low) <= 0.5 < about:
            chance = Chance(least)
        else:
            chance = Chance(least, max(least, about))
        # The engine knows a rule that it has compiled soonest by its identity.
        if not self._measured or self._measured[0] != (self.version, chance):
            self._measured = (self.version, chance), replace(self.rule, chance=chance)
        return self._measured[1]

    @property
    def passes_gate(self) -> bool:
        """Whether its evidence, as it stands, would commit it."""
        trials = self.trials
        if trials is not None and self.gate.supports and not trials.is_shown:
            return False
        return self.gate.admits(self.evidence.witnesses()) and not self.lacks_independence

    @property
    def lacks_independence(self) -> bool:
        """Whether it still has to hold in steps that it did not shape."""
        wanted = self.gate.independent
        if wanted and self.trials is not None and not self.trials.holds_unaided:
            return True
        return sum(witness.independent for witness in self.evidence.witnesses()) < wanted

    @property
    def is_on_trust(self) -> bool:
        """Whether it has authority that its evidence here has not given it."""
        if self.status is not Status.COMMITTED:
            return False
        if self.trials is not None and self.gate.supports and self.trials.shown_at is None:
            return True
        return not self.gate.admits(self.evidence.witnesses())

    @property
    def is_unrefuted(self) -> bool:
        """Whether it has never been wrong or, on trial, no more often than it may be."""
        if self.trials is None:
            return not self.refutations
        return self.trials.held >= self.trials.least * self.trials.total

    @property
    def is_doubted(self) -> bool:
        """Whether this ledger speaks against it. On trial, a miss that it may have does not."""
        return not self.is_unrefuted or bool(self.refutations and self.setbacks)

    @property
    def is_live(self) -> bool:
        return self.status is not Status.RETIRED

    @property
    def last_verdict(self) -> int:
        """The position of the latest support or counterexample, or -1."""
        return self.refutations[-1].position if self.streak else self.last_support

    @property
    def is_no_law(self) -> bool:
        return self.unexplained_demotions >= DEMOTIONS_THAT_END_A_LAW

    @property
    def is_barred(self) -> bool:
        """Whether nothing that says the same may be proposed again."""
        return self.is_no_law or self.is_banned

    @property
    def is_being_reheard(self) -> bool:
        return self._former is not None

    @property
    def first_evidence(self) -> int:
        """The first position that counts for it or against it."""
        return 0 if self.origin is None else self.origin + 1

    @property
    def test(self) -> str:
        """A name for its present test, among all of the ledger's."""
        return f"{self.name}/{self.hearing}/{self._tests}"

    @property
    def spare_portion(self) -> float | None:
        """What its next test was given before it was reheard, and so need not be given again."""
        return self._portions[self._tests] if self._tests < len(self._portions) else None

    def to_json(self) -> dict[str, Any]:
        measures = {"chance": self.chance, "interval": self.interval and list(self.interval)}
        return {
            "name": self.name,
            "status": self.status.value,
            "support": self.support,
            "counterexamples": self.counterexamples,
            "inconclusive": self.inconclusive,
            "text": str(self.rule),
            "version": self.version,
            "predecessors": list(self.predecessors),
            "successor": self.successor,
        } | ({} if self.trials is None else measures)

    def is_tested_by(self, verdict: Judged) -> bool:
        """Whether a verdict bears on the status, and is not only counted for the first version."""
        return self.status is not Status.RETIRED and verdict.version == self.version

    def count(self, finding: Finding) -> None:
        """Note a verdict on the first version."""
        self._findings[finding] += 1
        if finding is not Finding.INCONCLUSIVE:
            self.turns += self._was_right and finding is Finding.COUNTEREXAMPLE
            self._was_right = finding is Finding.SUPPORT

    def add_support(self, verdict: Judged, trial: str) -> None:
        support = Support(verdict.position, trial, verdict.bindings, bool(verdict.independent))
        self.evidence.add(support)
        self.last_support = verdict.position
        self.run, self.streak = self.run + 1, 0

    def add_counterexample(self, verdict: Judged) -> None:
        self.refutations.append(verdict)
        self.broken_runs[verdict.position] = self.run
        if len(self.broken_runs) > _BROKEN_RUNS:
            del self.broken_runs[next(iter(self.broken_runs))]
        self.run, self.streak = 0, self.streak + 1

    def open(self, portion: float) -> None:
        """Begin a sequential test."""
        self._shelf.drop(f"outcomes/{self.test}")
        self._portions[self._tests : self._tests + 1] = [portion]
        self._tests += 1
        self.trials = self._new_trials()

    def reopen(self) -> None:
        """Begin a rehearing. Its versions and its history stay."""
        for name in (self._tape("spent"), self._tape("refutations"), self._supports):
            self._shelf.drop(name)
        self._shelf.drop(f"outcomes/{self.test}")
        self._former = self.status
        self._begin(self.hearing + 1)

    def settle(self) -> Status:
        """End a rehearing, and return the status from before it."""
        if self.rule != self.versions[-1]:
            self.versions.append(self.rule)
        former, self._former, self.version = self._former, None, len(self.versions)
        return former or self.status

    def apply(self, event: Narrowed | Superseded | Moved) -> None:
        match event:
            case Narrowed(rule, rebound=rebound):
                if self.is_being_reheard and rule in self.versions:
                    self.version = self.versions.index(rule) + 1
                else:
                    self.versions.append(rule)
                    self.version = len(self.versions)
                self.narrowings += 1
                for support in self._set_back():
                    if support.transition not in rebound:
                        self.evidence.add(support)
                    elif bindings := rebound[support.transition]:
                        self.evidence.add(replace(support, bindings=bindings))
                    else:
                        self.spent.append(support)
            case Superseded():
                self.spent.extend(self._set_back())
                if self.trials and self.trials.drift.has_rung:
                    self.drifted_at = self.trials.drift.onset
            case Moved(status=status):
                self.status = status
                self.unexplained_demotions += event.unexplained
                self.was_committed |= status is Status.COMMITTED
                if status is Status.RETIRED:
                    is_refuted = self.streak and event.position == self.last_verdict
                    self.is_withdrawn = self.is_banned or not is_refuted
                elif status is Status.COMMITTED:
                    self.was_trusted |= event.position is None
                    if event.position is not None:
                        self.last_commit = event.position

    def snapshot(self) -> dict[str, Any]:
        """All that is not on its tapes, as JSON data."""
        return {name: getattr(self, name) for name in _SNAPSHOT_AS_IS} | {
            "proposal": (self.author, self.origin, self.reason),
            "versions": list(map(str, self.versions)),
            "status": self.status,
            "tapes": (self.hearing, self.setbacks),
            "former": self._former,
            "findings": [self._findings[finding] for finding in Finding],
            "broken_runs": list(self.broken_runs.items()),
            "shortlist": SUPPORTS.pack(list(self.evidence.shortlist)),
            "tests": (self._tests, self._portions),
            "trials": self.trials and self.trials.snapshot(),
        }

    @classmethod
    def restored(cls, snapshot: dict[str, Any], gate: Gate, shelf: Shelf) -> Self:
        first, *later = (parse_rules(text).rules[0] for text in snapshot["versions"])
        belief = cls(Proposed(first, *snapshot["proposal"]), gate, shelf, *snapshot["tapes"])
        vars(belief).update({name: snapshot[name] for name in _SNAPSHOT_AS_IS})
        belief.versions += later
        belief.status = Status(snapshot["status"])
        belief._findings.update(dict(zip(Finding, snapshot["findings"], strict=True)))
        belief.broken_runs = dict(snapshot["broken_runs"])
        belief.evidence.shortlist = Shortlist(gate, SUPPORTS.unpack(snapshot["shortlist"]))
        belief._former = snapshot["former"] and Status(snapshot["former"])
        belief._tests, belief._portions = snapshot["tests"]
        if snapshot["trials"]:
            belief.trials = belief._new_trials()
            belief.trials.restore(snapshot["trials"])
        return belief

    def _tape(self, kind: str) -> str:
        return f"{kind}/{self.name}/{self.hearing}"

    @property
    def _supports(self) -> str:
        return f"{self._tape('supports')}/{self.setbacks}"

    def _new_evidence(self) -> Evidence:
        return Evidence(self.gate, record=self._shelf.tape(self._supports, SUPPORTS))

    def _new_trials(self) -> Trials:
        outcomes = self._shelf.tape(f"outcomes/{self.test}", NUMBERS)
        return self.gate.trials(self.rule, self._portions[self._tests - 1], outcomes)

    def _set_back(self) -> Iterable[Support]:
        """Start again with no support, and return what there was."""
        supports = self.evidence.supports
        self._shelf.drop(self._supports)
        self.setbacks += 1
        self.evidence = self._new_evidence()
        return supports

    def __repr__(self) -> str:
        return f"<Belief {self.name}: {self.status}>"
