"""Which rules an actor relies on in one episode, and which it only tests."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from math import ceil, log

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.statistics import binomial_tail
from rulekit.engine.verdicts import Finding, judge
from rulekit.language.facts import Signature
from rulekit.language.program import Program
from rulekit.language.rules import Rule
from rulekit.language.states import Transition

_BAD_LUCK = 0.02  # a run of misses that is rarer than this is no longer put down to chance
_MOST_MISSES = 4
_SETBACK = 0.65  # the most that a rule promises, to the power of its misses in a row


def promise(belief: Belief) -> float:
    """A guess at the chance that a rule holds next time: by its trials, or less after misses."""
    held, total = (belief.trials.held, belief.trials.total) if belief.trials else (0, 0)
    return min((held + 1) / (total + 2), _SETBACK**belief.streak)


class Trust:
    """A rule that has led the actor astray is not followed again in the same episode.

    For a rule on trial that takes a run of misses, which is longer the chancier it has been.
    """

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._began = len(knowledge.transitions)
        self._dropped: set[Rule] = set()
        self._misses: Counter[str] = Counter()

    def program(self) -> Program:
        """The committed rules that have not been dropped."""
        program = self._knowledge.program(Status.COMMITTED)
        return replace(program, rules=tuple(r for r in program.rules if not self._is_dropped(r)))

    def hunches(self, about: Signature | None = None) -> list[Belief]:
        """The rules that may only suggest experiments: the most promising, then the newest."""
        knowledge = self._knowledge
        beliefs = knowledge.about.get(about, []) if about else knowledge.beliefs.values()
        hunches = [
            belief
            for belief in reversed(beliefs)
            if belief.status in (Status.CANDIDATE, Status.DEMOTED)
            and not belief.is_no_law
            and not self._is_dropped(belief.rule)
        ]
        if self._knowledge.gate.is_statistical:
            return sorted(hunches, key=promise, reverse=True)
        return sorted(hunches, key=lambda belief: belief.streak > 0)

    def fallen(self) -> list[Belief]:
        """The rules that had authority until they were wrong, and that nothing has replaced."""
        return [
            belief
            for belief in self._knowledge.beliefs.values()
            if belief.was_committed
            and not belief.successor
            and (_is_shaken(belief) or any(map(self._is_dropped, belief.versions)))
        ]

    def doubts(self, tested: Collection[str]) -> list[Belief]:
        """The hunches that this episode has not put to the test."""
        return [b for b in self.hunches() if b.name not in tested and b.last_verdict < self._began]

    def withheld(self) -> list[Belief]:
        return list(filter(self.is_withheld, self.hunches()))

    def is_reopened(self, action: Signature, since: int) -> bool:
        """Whether some rule about the action stands refuted by a step after that position."""
        peers = self._knowledge.about[action]
        return any(_is_shaken(peer) and peer.last_verdict > since for peer in peers)

    def is_withheld(self, belief: Belief) -> bool:
        """Whether a rule still needs support from a step that it did not shape."""
        return not belief.streak and belief.lacks_independence

    def check(self, followed: Program, transition: Transition) -> None:
        """Drop those of the rules that a step contradicts, unless that may be bad luck."""
        found = _findings(followed, transition)
        for rule in followed.rules:
            if found.get(rule.name) is Finding.SUPPORT:
                del self._misses[rule.name]
            elif found.get(rule.name) is Finding.COUNTEREXAMPLE:
                self._misses[rule.name] += 1
                if self._misses[rule.name] >= _tolerance(self._knowledge.beliefs[rule.name]):
                    self.drop([rule])

    def settle(self, transition: Transition) -> list[Rule]:
        """Drop and return every rule that a rationed try contradicts, unless it is known as flaky.

        Such a try is too dear to repeat in the hope of better luck, or for another rule's sake.
        """
        peers = (b for b in self._knowledge.about[transition.action.signature] if b.is_live)
        rules = tuple(b.rule for b in peers if not (_is_flaky(b) or self._is_dropped(b.rule)))
        found = _findings(replace(self._knowledge.definitions, rules=rules), transition)
        self.drop(wrong := [r for r in rules if found.get(r.name) is Finding.COUNTEREXAMPLE])
        return wrong

    def pardon(self, rules: Collection[Rule]) -> None:
        self._dropped.difference_update(replace(rule, chance=None) for rule in rules)

    def drop(self, rules: Collection[Rule]) -> None:
        self._dropped.update(replace(rule, chance=None) for rule in rules)

    def _is_dropped(self, rule: Rule) -> bool:
        return bool(self._dropped) and replace(rule, chance=None) in self._dropped


def _findings(program: Program, transition: Transition) -> dict[str, Finding]:
    verdicts = judge(program, program.rules, [transition])[0]
    return {name: verdict.finding for name, verdict in verdicts.items()}


def _record(belief: Belief) -> tuple[int, int]:
    """How often a rule on trial held and missed, before its present run of misses."""
    held, missed = (belief.trials.held, belief.trials.missed) if belief.trials else (0, 0)
    return held, max(0, missed - belief.streak)


def _tolerance(belief: Belief) -> int:
    """How many misses in a row are too many for bad luck. One that never held is allowed two."""
    if belief.trials is None:
        return 1
    held, missed = _record(belief)
    run = ceil(log(_BAD_LUCK, (missed + 1) / (held + missed + 2))) if held else 0
    return min(max(run, 2), _MOST_MISSES)


def _is_shaken(belief: Belief) -> bool:
    return belief.streak >= _tolerance(belief)


def _is_flaky(belief: Belief) -> bool:
    """Whether it states a chance, or is committed and misses more than misreads explain."""
    if belief.rule.chance or belief.status is not Status.COMMITTED:
        return belief.rule.chance is not None
    (held, missed), slip = _record(belief), 1 - belief.gate.fidelity(belief.rule)
    return missed > 0 and (not slip or binomial_tail(missed, held + missed, slip) < _BAD_LUCK)
