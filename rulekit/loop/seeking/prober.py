"""What to try when no rule says, among thousands of actions that nearly all do nothing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from rulekit.engine.prediction import predict_each
from rulekit.language.facts import Fact, Value
from rulekit.language.program import Program
from rulekit.language.states import State
from rulekit.loop.seeking.experience import Experience, Setting
from rulekit.loop.seeking.focus import actions_on
from rulekit.loop.seeking.view import View

_DEPTH = 3  # known steps on the way to an unknown one
_WIDTH = 24  # situations kept at each depth
_DISCOUNT = 0.8

_FRUITFUL, _UNTRIED, _IDLE, _FAR_FETCHED = 1.0, 0.5, 0.1, 0.02
_GOAL_BONUS = 1.5


@dataclass(frozen=True, slots=True)
class Probe:
    """The first step towards an action worth trying, or that action itself."""

    action: Fact
    rules: tuple[str, ...]
    """The rules that lead there, and those that say that this step will fail."""
    worth: float
    is_vetoed: bool = False
    is_on_the_way: bool = False


class Prober:
    """Lasts one episode. It tries what no trusted rule explains, and goes there by those rules.

    Best is an action that came to something in the same setting before, and next a setting that is
    new. It is never told what came of an action, nor what a candidate says.
    """

    def __init__(self, experience: Experience, random: Random) -> None:
        self._experience, self._random = experience, random
        self._tried: Counter[Setting] = Counter()
        self._varied: dict[str, int] = {}

    def note(self, view: View, action: Fact) -> None:
        """Remember an action, whoever chose it."""
        place = self._varied.get(action.name, -1)
        if action.args:
            kind = place % len(action.args), view.kind(action.args[place])
            self._tried[action.name, view.traits(action), kind] += 1

    def best(
        self,
        program: Program,
        view: View,
        actions: Sequence[Fact],
        cast: Collection[Value],
        barred: Collection[Fact],
        *,
        overrule: bool,
    ) -> Probe | None:
        """`cast` are the things of the goal. With `overrule`, a vetoed action may be tried."""
        things = self._samples(view, cast)
        options = [action for action in actions_on(view, things, actions) if action.args]
        self._random.shuffle(options)
        self._varied = _most_varied(options)
        unseen = set(filter(view.is_unseen, things))
        start = State(view.only(things).true)
        best: Probe | None = None
        level: dict[State, Probe | None] = {start: None}
        visited = {start}
        for depth in range(_DEPTH + 1):
            scale = _DISCOUNT**depth
            if best and best.worth >= _UNTRIED * scale * (1 if depth > 1 else _FRUITFUL / _UNTRIED):
                break
            cases = [
                (state, action, worth * scale * (_GOAL_BONUS if set(cast) >= {*action.args} else 1))
                for state in level
                for action, worth in self._worth_trying(
                    View(view.vocabulary, state), options, unseen
                )
                if depth or action not in barred
            ]
            following: dict[State, Probe | None] = {}
            predictions = predict_each(program, [case[:2] for case in cases])
            for (state, action, worth), expected in zip(cases, predictions, strict=True):
                is_vetoed, way = expected.ok is False, level[state]
                rules = (*(way.rules if way else ()), *expected.rules)
                probe = replace(way or Probe(action, (), 0, is_vetoed), rules=rules, worth=worth)
                if expected.add or expected.remove:
                    after = State(state.true - expected.remove | expected.add)
                    if after not in visited and not is_vetoed:
                        visited.add(after)
                        following[after] = replace(probe, is_on_the_way=True)
                elif (overrule or not is_vetoed) and worth > (best.worth if best else 0):
                    best = probe
            level = dict(list(following.items())[:_WIDTH])
        return best and replace(best, rules=tuple(dict.fromkeys(best.rules)))

    def _samples(self, view: View, cast: Collection[Value]) -> set[Value]:
        """The goal's things, and one of each kind of those that do not lie in or on another."""
        things = {*cast, *view.singled_out}
        things |= view.related_to(things)
        inner = {fact.args[0] for fact in view.in_sight if len(fact.args) > 1}
        rest = sorted(view.things.keys() - inner, key=str)
        self._random.shuffle(rest)
        kinds = set(map(view.kind, things)) if cast else set()
        for thing in sorted(rest, key=view.is_unseen):
            if view.kind(thing) not in kinds:
                kinds.add(view.kind(thing))
                things.add(thing)
        return things

    def _worth_trying(
        self, view: View, options: Sequence[Fact], unseen: Collection[Value]
    ) -> Iterator[tuple[Fact, float]]:
        tried, idle = self._experience.tried, self._experience.idle
        for action in options:
            traits, place = view.traits(action), self._varied[action.name]
            kind = place, view.kind(action.args[place])
            is_at_hand = view.at_hand.issuperset(action.args)
            # How an unseen thing stands is not known, so any way that it stood before counts.
            is_guess = is_at_hand and any(value in unseen for value in action.args)
            setting: Setting = action.name, None if is_guess else traits, kind
            if not is_at_hand:
                setting = action.name, traits, None
            if not tried[setting]:
                worth = _UNTRIED if is_at_hand else _FAR_FETCHED
            else:
                worth = (
                    (_IDLE if is_at_hand else _FAR_FETCHED / 2) / idle[setting]
                    if idle[setting]
                    else _FRUITFUL
                )
            if is_at_hand or worth >= _FAR_FETCHED / 4:
                yield action, worth / (1 + 20 * self._tried[action.name, traits, kind])


def _most_varied(actions: Sequence[Fact]) -> dict[str, int]:
    """For each action, the place with the most things to choose from."""
    values: dict[str, dict[int, set[Value]]] = defaultdict(lambda: defaultdict(set))
    for action in actions:
        for place, value in enumerate(action.args):
            values[action.name][place].add(value)
    return {name: max(sets, key=lambda place: len(sets[place])) for name, sets in values.items()}
