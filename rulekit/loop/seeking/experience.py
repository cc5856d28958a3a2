"""Tallies of what the agent has done, across episodes. They hold no rule, and read none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from rulekit.beliefs.knowledge import Knowledge
from rulekit.language.facts import Fact
from rulekit.language.states import Transition
from rulekit.language.view import Trait, View
from rulekit.loop.seeking.sightings import Sightings

Setting = tuple[str, frozenset[Trait] | None, tuple[int, str] | None]
"""An action's name, how its things stood, and the kind of one of them. None stands for any."""


@dataclass
class Experience:
    sightings: Sightings = field(default_factory=Sightings)
    tried: Counter[Setting] = field(default_factory=Counter)
    idle: Counter[Setting] = field(default_factory=Counter)
    """How many of the latest tries in a row came to nothing."""
    fruitful: Counter[tuple[str, frozenset[Trait]]] = field(default_factory=Counter)
    _read: int = 0

    def catch_up(self, knowledge: Knowledge) -> None:
        vocabulary = knowledge.definitions.vocabulary
        for step in knowledge.transitions[self._read :]:
            before = View(vocabulary, step.before)
            if step.error != "unobserved" or step.before == step.after:
                self.sightings.note(before, step.action, View(vocabulary, step.after))
            if step.is_evidence:
                is_idle = _came_to_nothing(before, step)
                self.fruitful[step.action.name, before.traits(step.action)] += not is_idle
                for setting in _settings(before, step.action):
                    self.tried[setting] += 1
                    self.idle[setting] = (self.idle[setting] + 1) * is_idle
        self._read = len(knowledge.transitions)

    def is_idle(self, view: View, action: Fact) -> bool:
        """Whether the action came to nothing when last taken on such things, standing so."""
        kinds = enumerate(map(view.kind, action.args))
        return all(self.idle[action.name, view.traits(action), kind] for kind in kinds)


def _settings(view: View, action: Fact) -> Iterator[Setting]:
    traits = view.traits(action)
    yield action.name, traits, None
    for place, value in enumerate(action.args):
        yield action.name, traits, (place, view.kind(value))
        if view.at_hand.issuperset(action.args):
            yield action.name, None, (place, view.kind(value))


def _came_to_nothing(before: View, step: Transition) -> bool:
    """Refused, or seen to change nothing and to show nothing."""
    hidden = before.vocabulary.hidden_facts(step.action.args, step.before.true)
    is_unsure = any(None in (step.before.truth(f), step.after.truth(f)) for f in hidden)
    return step.ok is False or not (is_unsure or step.before.true != step.after.true)
