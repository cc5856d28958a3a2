"""How much a step is expected to tell, in bits.

A hypothesis holds at some unknown rate, with a uniform prior. One more trial is worth the mutual
information between its result and that rate: Lindley's measure of an experiment.
"""

import math
from collections import Counter
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Spent
from rulekit.beliefs.knowledge import Knowledge
from rulekit.language.facts import Fact, Signature, Value
from rulekit.language.states import State

Setting = tuple[str, frozenset[tuple[str, tuple[int | str | None, ...]]]]
"""An action's name, and what holds of its things. Each of those stands as its place in the action.

Any other thing or number stands as None, and a plain value, such as a colour, as itself.
"""

_LIKENESS = 0.3  # what a try counts for in a setting that differs by one fact
_EULER = 0.5772156649


def gain(held: float, missed: float = 0) -> float:
    """The entropy of the next result, less what would remain of it if the rate were known."""
    a, b = held + 1, missed + 1
    n = a + b
    doubt = -(a * math.log(a / n) + b * math.log(b / n)) / n
    noise = _harmonic(n) - (a * _harmonic(a) + b * _harmonic(b)) / n
    return (doubt - noise) / math.log(2)


def about(beliefs: Iterable[Belief]) -> float:
    """What one trial of each of these rules tells. Their rates are taken to be independent."""
    return sum(
        gain(b.trials.held, b.trials.missed)
        if b.trials
        else gain(len(b.evidence.supports), b.streak)
        for b in beliefs
    )


class Settings:
    """What a step tells of the rule that nobody has proposed: one hypothesis for each setting.

    A try in one setting counts as part of a try in those like it.

    It counts tries, and reads no outcome and no candidate, so exploring by it stays blind. A test
    of a candidate is not counted, as it cannot stand in for a try that no rule led to.
    """

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._tally = _TRIES.setdefault(knowledge, _Tries())

    def about(self, state: State, action: Fact, foreseers: Iterable[str] = ()) -> float:
        """The support of committed rules that foresee the result counts as so many more tries."""
        beliefs = self._knowledge.beliefs
        vouched = max((len(beliefs[name].evidence.supports) for name in foreseers), default=0)
        return gain(self._tries(state, action) + vouched)

    def _tries(self, state: State, action: Fact) -> float:
        self._tally.catch_up(self._knowledge, action.signature)
        name, facts = setting(state, action)
        tried = self._tally.tried.items()
        alike = ((other, tries) for (each, other), tries in tried if each == name)
        return sum(tries * _LIKENESS ** len(facts ^ other) for other, tries in alike)


class _Tries:
    """The tries in each setting. All episodes of a ledger share them, and read a step once."""

    def __init__(self) -> None:
        self.tried: Counter[Setting] = Counter()
        self._uses: Counter[Signature] = Counter()
        self._risks = 0
        self._tests: set[tuple[str | int, int]] = set()
        """The steps that were paid for as tests, until they are read."""

    def catch_up(self, knowledge: Knowledge, action: Signature) -> None:
        for place in range(self._risks, len(knowledge.risks)):
            entry = knowledge.risks[place]
            if isinstance(entry, Spent) and entry.purpose == "experiment":
                self._tests.add((entry.episode, entry.step))
        self._risks = len(knowledge.risks)
        uses = knowledge.uses[action]
        for place in range(self._uses[action], len(uses)):
            step = knowledge.transitions[uses[place]]
            if (step.episode, step.step) in self._tests:
                self._tests.remove((step.episode, step.step))
            else:
                self.tried[setting(step.before, step.action)] += 1
        self._uses[action] = len(uses)


_TRIES: WeakKeyDictionary[Knowledge, _Tries] = WeakKeyDictionary()


def setting(state: State, action: Fact) -> Setting:
    places = {value: place for place, value in enumerate(action.args)}
    things = {fact.args[0] for fact in state.true if fact.args}
    near = (f for f in state.true if not (f.args and places and places.keys().isdisjoint(f.args)))

    def role(value: Value) -> int | str | None:
        plain = value if isinstance(value, str) and value not in things else None
        return places.get(value, plain)

    return action.name, frozenset((fact.name, tuple(map(role, fact.args))) for fact in near)


def _harmonic(n: float) -> float:
    """For any real `n` from 1 up, to four places."""
    return math.log(n + 1.5) + _EULER + 1 / (24 * (n + 1.5) ** 2) - 1 / (n + 1)
