"""Adding up an episode's readings, when each fact in each of them may be wrong.

It is a Bayesian filter for each fact on its own. It knows no rule and no world, only that an
action is likelier to change the things that it names than any others.
"""

from dataclasses import dataclass, replace

from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.states import State
from rulekit.language.vocabulary import Vocabulary

# The chance that one step changes a fact which is:
_NAMED = 0.3  # about one of the action's arguments
_DISTURBED = 0.2  # as an earlier action left it, and so may be put back
_AT_REST = 0.01


def question_of(vocabulary: Vocabulary, fact: Fact) -> Pattern:
    """What the fact answers: `color(key, _)` if a thing has `one` colour, and otherwise itself."""
    single = vocabulary.single_positions(*fact.signature)[-1:]
    return Pattern(fact.name, tuple(ANY if i in single else a for i, a in enumerate(fact.args)))


@dataclass(slots=True)
class _Track:
    """The chance that one fact holds."""

    chance: float = 0.5
    is_disturbed: bool = False

    def advance(self, read: bool | None, noise: float, *, is_named: bool) -> None:
        was = self.chance
        change = _NAMED if is_named else _DISTURBED if self.is_disturbed else _AT_REST
        self.chance = prior = was * (1 - change) + (1 - was) * change
        if read is not None:
            fit = 1 - noise if read else noise
            self.chance = prior * fit / (prior * fit + (1 - prior) * (1 - fit))
        if (was > 0.5) != (self.chance > 0.5):
            self.is_disturbed = is_named and not self.is_disturbed


class Estimate:
    """One episode's situation. Without `noise`, both of its views are the latest reading."""

    def __init__(self, vocabulary: Vocabulary, noise: float) -> None:
        self._vocabulary, self._noise = vocabulary, noise
        self._readings: list[tuple[State, Fact | None]] = []
        self._tracks: dict[Fact, _Track] = {}

    def update(self, reading: State, action: Fact | None) -> None:
        """Take in what was read after an action, or at the start."""
        self._readings.append((reading, action))
        if not self._noise:
            return
        for fact in self._tracks:
            self._advance(fact, reading, action)
        for fact in reading.true - self._tracks.keys():
            self._tracks[fact] = _Track()
            for earlier in self._readings:
                self._advance(fact, *earlier)

    @property
    def likeliest(self) -> State:
        """What to act on. A change that the action did not name may show a step late."""
        reading, chances = self._readings[-1][0], self._chances()
        if not chances:
            return reading
        likely = sorted((chance, str(f), f) for f, chance in chances.items() if chance > 0.5)
        true = {question_of(self._vocabulary, fact): fact for *_, fact in likely}.values()
        denied = frozenset(filter(reading.is_open, chances)) | reading.false
        return replace(reading, true=frozenset(true), false=denied.difference(true))

    def before(self, after: State) -> State:
        """What to record as having held before the step that leads to this next reading.

        It is the latest reading, except where the earlier ones put that in doubt. There it is as
        in the next. So no step is credited with a change that was not read across that very step.
        """
        reading = self._readings[-1][0]
        sure = 0.5 + (0.5 - self._noise) / 2  # halfway from a toss to what one reading gives
        doubts = {
            question_of(self._vocabulary, fact)
            for fact, chance in self._chances().items()
            if (chance if fact in reading.true else 1 - chance) < sure
            and after.truth(fact) is not None
        }
        if not doubts:
            return reading

        def settled(read: frozenset[Fact], next_read: frozenset[Fact]) -> frozenset[Fact]:
            in_doubt = {f for f in read | next_read if question_of(self._vocabulary, f) in doubts}
            return read - in_doubt | next_read & in_doubt

        true = settled(reading.true, after.true)
        return replace(reading, true=true, false=settled(reading.false, after.false))

    def _chances(self) -> dict[Fact, float]:
        reading = self._readings[-1][0]
        return {f: t.chance for f, t in self._tracks.items() if reading.truth(f) is not None}

    def _advance(self, fact: Fact, reading: State, action: Fact | None) -> None:
        names = () if action is None or fact.name in self._vocabulary.types else action.args
        is_named = any(arg in names for arg in fact.args)
        self._tracks[fact].advance(reading.truth(fact), self._noise, is_named=is_named)
