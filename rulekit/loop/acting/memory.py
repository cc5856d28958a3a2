"""Episodic memory: steps of earlier episodes that were taken in situations like this one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rulekit.beliefs.knowledge import Knowledge
from rulekit.language.facts import Fact, Value
from rulekit.language.rules import Goal, atoms_in
from rulekit.language.states import Change, State, Transition
from rulekit.language.vocabulary import Vocabulary
from rulekit.loop.acting.wording import changes_in, listed, telling
from rulekit.loop.trust import Trust

SHOWN = 5
_RECENT = 2000  # transitions that are looked through
_FACTS = 12  # of one remembered situation
_SERIAL = re.compile(r"[_ ]?\d.*")

_Feature = tuple[str, tuple[Value, ...]]


@dataclass(frozen=True, slots=True)
class Recollection:
    positions: tuple[int, ...] = ()
    lines: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    """Those that had shaped the remembered steps. Through them, they shape this decision too."""


class Memory:
    """One episode's view of the ledger. It ranks by facts and the goal, and consults no rule.

    A step that a rule had shaped is left out while that rule is withheld. Otherwise the rule's
    influence would pass from episode to episode, and it could never be supported independently.
    """

    def __init__(self, knowledge: Knowledge, goals: Sequence[Goal]) -> None:
        self._knowledge, self._trust = knowledge, Trust(knowledge)
        atoms = [atom for goal in goals for atom in atoms_in(goal.conditions)]
        self._wanted = {word for atom in atoms for word in (atom.name, *atom.args)}
        self._shapers = lru_cache(None)(self._rules_behind)
        recent = range(len(knowledge.transitions))[-_RECENT:]
        self._steps = {at: step for at in recent if (step := knowledge.transitions[at]).is_evidence}
        self._features = {at: _features(step.before.true) for at, step in self._steps.items()}
        self._interest = {at: self._bearing(step) for at, step in self._steps.items()}

    def recall(self, state: State) -> Recollection:
        """The likest steps, the newest first among equals, and no two with the same upshot."""
        here = _features(state.true)

        def likeness(at: int) -> tuple[float, int]:
            there = self._features[at]
            return len(here & there) / (len(here | there) or 1) + self._interest[at], at

        withheld = {belief.name for belief in self._trust.withheld()}
        chosen: dict[object, int] = {}
        for at in sorted(self._steps, key=likeness, reverse=True):
            upshot = _upshot(self._steps[at])
            if upshot not in chosen and withheld.isdisjoint(self._shapers(at)):
                chosen[upshot] = at
            if len(chosen) == SHOWN:
                break
        positions = tuple(chosen.values())
        rules = sorted({name for at in positions for name in self._shapers(at)})
        vocabulary = self._knowledge.definitions.vocabulary
        lines = (_told(self._steps[at], vocabulary) for at in positions)
        return Recollection(positions, tuple(lines), tuple(rules))

    def _bearing(self, step: Transition) -> float:
        """A half if the step led to a fact like the goal's, and a half if it handled its kinds."""
        fluents = {fact.name for fact in step.after.true - step.before.true}
        kinds = set(map(_kind, step.action.args))
        return (bool(self._wanted & fluents) + bool(self._wanted & kinds)) / 2

    def _rules_behind(self, at: int) -> set[str]:
        """A log may name a rule that the ledger does not have."""
        return self._knowledge.provenance.rules_behind(at) & self._knowledge.beliefs.keys()


def _kind(value: Value) -> Value:
    """`mug_1` and `mug_2_kitchen` are alike."""
    return _SERIAL.sub("", value) if isinstance(value, str) else value


def _features(facts: Iterable[Fact]) -> set[_Feature]:
    return {(fact.name, tuple(map(_kind, fact.args))) for fact in facts}


def _upshot(step: Transition) -> object:
    changes = frozenset((change.fact.name, change.became) for change in step.changes())
    return step.action.name, step.ok, changes


def _told(step: Transition, vocabulary: Vocabulary) -> str:
    """Things go by short names of their own: `mug_a` cannot be taken for one in this episode."""
    names: dict[Value, str] = {}
    things = vocabulary.things_in(step.before.true | step.after.true)

    def short(fact: Fact) -> Fact:
        for thing in (arg for arg in fact.args if arg in things and arg not in names):
            earlier = sum(_kind(other) == _kind(thing) for other in names)
            names[thing] = f"{_kind(thing)}_{chr(ord('a') + earlier % 26) * (earlier // 26 + 1)}"
        return Fact(fact.name, tuple(names.get(arg, arg) for arg in fact.args))

    action = short(step.action)
    changes = [Change(short(c.fact), c.became) for c in changes_in(step, vocabulary)]
    news = (f for f in telling(step.after.true, vocabulary) if step.before.truth(f) is None)
    found = listed(map(short, sorted(news, key=str)), _FACTS)
    given = listed(map(short, _nearest(telling(step.before.true, vocabulary), step.action)))
    outcome = {True: ["succeeded"], False: ["failed"], None: []}[step.ok]
    result = ", ".join([*outcome, listed(changes) or "no change seen"])
    result += f"; found out: {found}" if found else ""
    return f"- {action}: {result}\n  before it: {given or 'nothing'}"


def _nearest(facts: Sequence[Fact], action: Fact) -> list[Fact]:
    """The facts most likely to matter: the only ones of their fluent, then the action's own."""
    peers = Counter(fact.name for fact in facts)

    def distance(fact: Fact) -> tuple[bool, int, int, str]:
        shared = len(set(fact.args) & set(action.args))
        return peers[fact.name] > 1, -shared, peers[fact.name], str(fact)

    return sorted(facts, key=distance)[:_FACTS]
