"""Drawing a fair world, drifting it, and walking in it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice, product
from random import Random
from typing import Any, NamedTuple

from benchmarks.random_worlds.fairness import (
    MIN_CHANGING,
    MIN_DRIFT,
    WALK,
    add_failure,
    differ,
    failure_is_fair,
    law_is_fair,
    mend,
)
from benchmarks.random_worlds.laws import (
    Action,
    Binding,
    State,
    Trial,
    call,
)
from benchmarks.random_worlds.sketches import (
    ALTERATIONS,
    MOTIFS,
    Sketch,
    alter,
)
from benchmarks.random_worlds.vocabulary import Vocabulary

_WORDS = ["".join(letters) for letters in product("bdfgkmpvz", "aeiou", "lmnrz", "aiou", "bkvx")]


class Step(NamedTuple):
    episode: str
    number: int
    before: State
    action: Action
    arguments: Binding
    after: State


@dataclass(frozen=True)
class RandomWorld:
    """A deterministic, fully observed world. Equal seeds give equal results in any process."""

    vocabulary: Vocabulary
    actions: tuple[Action, ...]

    @classmethod
    def generate(cls, seed: int) -> "RandomWorld":
        """A world with four actions and eight laws of effect."""
        random = Random(f"world {seed}")
        while True:
            if world := cls._attempt(random):
                return world

    def drifted(self, seed: int) -> "RandomWorld":
        """This world with a law of one or two actions replaced, loosened, tightened or redirected.

        Each altered action gives different results often enough for that to be noticed.
        """
        random = Random(f"drift {seed} {self.vocabulary.sorts}")
        trials = self._trials(random)
        while True:
            altered: dict[str, Action] = {}
            for how in random.sample(ALTERATIONS, random.randint(1, 2)):
                for action in random.sample(self.actions, len(self.actions)):
                    if action.name not in altered and (
                        result := self._drift(random, action, how, trials[action.name])
                    ):
                        altered[action.name] = result
                        break
            world = replace(self, actions=tuple(altered.get(a.name, a) for a in self.actions))
            if altered and world._is_fair(world._trials(random)):
                return world

    def log(self, transitions: int, seed: int, prefix: str) -> list[dict[str, Any]]:
        """Uniformly random actions in short episodes, as the rows of a native log.

        The names of episodes and entities start with `prefix`. Logs that are to be read together
        need different prefixes.
        """
        if not re.fullmatch(r"([a-z]\w*)?", prefix, re.ASCII):
            raise ValueError(f"the prefix {prefix!r} cannot begin a lower-case name")
        return [
            {
                "episode": step.episode,
                "step": step.number,
                "before": _listing(step.before),
                "action": call(step.action.name, step.arguments.values()),
                "after": _listing(step.after),
                "ok": step.action.succeeds(step.before, step.arguments),
            }
            for step in islice(self._walk(Random(f"log {seed} {prefix}"), prefix), transitions)
        ]

    def rules_text(self) -> str:
        """The true laws as a rules file, which predicts every next state and every `ok`."""
        return "\n".join(rule for action in self.actions for rule in action.rules())

    @classmethod
    def _attempt(cls, random: Random) -> "RandomWorld | None":
        """Draw a world, and keep drawing its unfair laws again. Some worlds cannot be mended."""
        words = iter(random.sample(_WORDS, 100))
        vocabulary = Vocabulary.draw(random, words)
        arities = [1, 2, random.randint(1, 2), random.randint(0, 2)]
        actions = [
            Action(next(words), {name: random.choice(vocabulary.sorts) for name in "XY"[:arity]})
            for arity in arities
        ]
        trials = cls(vocabulary, tuple(actions))._trials(random)
        for place in random.sample(range(3), 2):
            fallible = add_failure(random, vocabulary, actions[place], trials[actions[place].name])
            if fallible is None:
                return None
            actions[place] = fallible

        motifs = [*MOTIFS, Sketch.hop, random.choice(MOTIFS)]
        random.shuffle(motifs)
        sizes = random.choice([(2, 2, 2, 2), (3, 2, 2, 1), (2, 3, 1, 2), (1, 2, 3, 2)])
        slots = [(place, index) for place, size in enumerate(sizes) for index in range(size)]
        for _ in range(4):
            for (place, index), motif in zip(slots, motifs, strict=True):
                action = actions[place]
                mended = mend(random, vocabulary, action, index, motif, trials[action.name])
                if mended is None:
                    return None
                actions[place] = mended
            # The laws shape the states that a walk visits, so they are judged on their own walk.
            world = cls(vocabulary, tuple(actions))
            trials = world._trials(random)
            if world._is_fair(trials):
                return world
        return None

    def _drift(
        self, random: Random, action: Action, how: str, trials: Sequence[Trial]
    ) -> Action | None:
        """The action with one law altered in this way, if a fair alteration turns up."""
        for _ in range(40):
            index = random.randrange(len(action.laws))
            law = alter(random, self.vocabulary, action, action.laws[index], how)
            altered = action.with_law(index, law)
            fair = law_is_fair(altered, index, trials)
            if fair and differ(action, altered, trials, MIN_DRIFT):
                return altered
        return None

    def _is_fair(self, trials: Mapping[str, Sequence[Trial]]) -> bool:
        changing = sum(bool(a.changes(*trial)) for a in self.actions for trial in trials[a.name])
        return changing >= MIN_CHANGING * WALK and all(
            failure_is_fair(action, trials[action.name])
            and law_is_fair(action, index, trials[action.name])
            for action in self.actions
            for index in range(len(action.laws))
        )

    def _trials(self, random: Random) -> dict[str, list[Trial]]:
        trials: dict[str, list[Trial]] = {action.name: [] for action in self.actions}
        for step in islice(self._walk(random, ""), WALK):
            trials[step.action.name].append((step.before, step.arguments))
        return trials

    def _walk(self, random: Random, prefix: str) -> Iterator[Step]:
        for episode in (f"{prefix}e{number}" for number in count(1)):
            state = self.vocabulary.scene(random, episode)
            for number in range(random.randint(4, 10)):
                action = random.choice(self.actions)
                arguments = {
                    variable: random.choice(sorted(state[sort]))[0]
                    for variable, sort in action.parameters.items()
                }
                after = dict(state)
                for name, row in action.changes(state, arguments):
                    after[name] ^= {row}
                yield Step(episode, number, state, action, arguments, after)
                state = after


def _listing(state: State) -> list[str]:
    return sorted(call(name, row) for name, rows in state.items() for row in rows)
