"""Which rules an actor relies on in one episode, and which it only tests."""

from collections.abc import Collection
from dataclasses import replace

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.verdicts import Finding, judge
from rulekit.language.facts import Signature
from rulekit.language.program import Program
from rulekit.language.rules import Rule
from rulekit.language.states import Transition


class Trust:
    """A rule that has led the actor astray is not followed again in the same episode."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._began = len(knowledge.transitions)
        self._dropped: set[Rule] = set()

    def program(self) -> Program:
        """The committed rules that have not been dropped."""
        program = self._knowledge.program(Status.COMMITTED)
        return replace(program, rules=tuple(r for r in program.rules if r not in self._dropped))

    def hunches(self) -> list[Belief]:
        """The rules that may only suggest experiments: unrefuted and newest first."""
        hunches = [
            belief
            for belief in reversed(self._knowledge.beliefs.values())
            if belief.status in (Status.CANDIDATE, Status.DEMOTED)
            and not belief.is_no_law
            and belief.rule not in self._dropped
        ]
        return sorted(hunches, key=lambda belief: belief.streak > 0)

    def fallen(self) -> list[Belief]:
        """The rules that had authority until they were wrong, and that nothing has replaced."""
        return [
            belief
            for belief in self._knowledge.beliefs.values()
            if any(update.event == Status.COMMITTED for update in belief.history)
            and not belief.successor
            and (belief.streak or not self._dropped.isdisjoint(belief.versions))
        ]

    def doubts(self, tested: Collection[str]) -> list[Belief]:
        """The hunches that this episode has not put to the test."""
        return [b for b in self.hunches() if b.name not in tested and b.last_verdict < self._began]

    def withheld(self) -> list[Belief]:
        return list(filter(self.is_withheld, self.hunches()))

    def is_reopened(self, action: Signature, since: int) -> bool:
        """Whether some rule about the action stands refuted by a step after that position."""
        peers = self._knowledge.about[action]
        return any(peer.streak and peer.last_verdict > since for peer in peers)

    def is_withheld(self, belief: Belief) -> bool:
        """Whether a rule still needs support from a step that it did not shape."""
        independent = sum(witness.independent for witness in belief.evidence.witnesses())
        return not belief.streak and independent < self._knowledge.gate.independent

    def check(self, followed: Program, transition: Transition) -> None:
        """Drop those of the rules that a step contradicts."""
        verdicts = judge(followed, followed.rules, [transition])[0]
        refuted = {name for name, v in verdicts.items() if v.finding is Finding.COUNTEREXAMPLE}
        self.drop([rule for rule in followed.rules if rule.name in refuted])

    def drop(self, rules: Collection[Rule]) -> None:
        self._dropped.update(rules)
