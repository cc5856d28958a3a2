"""The search for a state that shows an edit: sketch some, ask the engine, and dare more."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from random import Random
from typing import NamedTuple

from rulekit.engine.prediction import Case
from rulekit.errors import InputError
from rulekit.exchange.diff.bearing import Bearing, Speaker, speakers_of
from rulekit.exchange.diff.edits import Edit, clauses
from rulekit.exchange.diff.examples import Example
from rulekit.exchange.diff.referee import Hearing, Referee, Weight
from rulekit.exchange.diff.shrinking import shrunk
from rulekit.exchange.diff.sketching.dice import Dice
from rulekit.exchange.diff.sketching.drafting import Drafter
from rulekit.exchange.diff.sketching.finishing import finished
from rulekit.exchange.diff.sketching.naming import renumbered
from rulekit.exchange.diff.sketching.nudging import oddness
from rulekit.exchange.diff.sketching.sketch import Clash, Definitions, Sketch
from rulekit.exchange.export.blocks import facts_in
from rulekit.language.conditions import terms_in
from rulekit.language.facts import Signature, Value
from rulekit.language.rules import Atom, Derivation, Rule
from rulekit.language.states import UNOBSERVED, State, Transition

ROUNDS = ((8, 0.0), (16, 0.0), (32, 0.3), (64, 0.5), (128, 0.7), (252, 0.9), (500, 1.0))
"""How many states each round sketches for one edit, and with how much daring."""

_LEAST = 6  # sketches in a round, however large
_STEPS_A_STATE = 100
_PATIENCE = 1  # further rounds, once there is an example that could be plainer
_TIDY = 10  # clutter that is not worth another round


class _Voice(NamedTuple):
    """A clause, and the side whose definitions it is read by."""

    clause: Rule
    side: int


class _Topic(NamedTuple):
    """All the clauses for one action, and the observed facts and the values that they speak of."""

    voices: list[_Voice]
    atoms: list[Atom]
    constants: list[Value]


class Studio:
    """What the searches for the edits between two programs have in common."""

    def __init__(self, bearing: Bearing) -> None:
        self.bearing = bearing
        old, new = map(Definitions, bearing.programs)
        self.definitions = old, new if bearing.is_redefined else old
        self._topics: dict[Signature, _Topic] = {}

    def topic(self, action: Signature) -> _Topic:
        if action not in self._topics:
            programs = self.bearing.programs
            sides = [[s for s in speakers_of(p) if s.action.signature == action] for p in programs]
            voices = _voices(sides)
            read = self.bearing.read_for(action)
            blocks = [d for p in programs for d in p.derivations if d.head.signature in read]
            said = [voice.clause for voice in voices]
            written: list[Rule | Derivation] = [*said, *blocks]
            atoms = [atom for block in written for atom in facts_in(block)]
            tests = [c for block in written for c in block.conditions]
            terms = terms_in([*atoms, *tests, *(clause.action for clause in said)])
            self._topics[action] = _Topic(
                voices,
                [atom for atom in atoms if all(d.is_observed(atom) for d in self.definitions)],
                list(dict.fromkeys(term for term in terms if isinstance(term, Value))),
            )
        return self._topics[action]

    def is_lawful(self, state: State) -> bool:
        """Whether no fluent that either side declares `one` has two values."""
        for program in self.bearing.programs:
            places = [
                (fact.name, i, fact.args[:i], fact.args[i + 1 :])
                for fact in state.true
                for i in program.vocabulary.single_positions(*fact.signature)
            ]
            if len(set(places)) < len(places):
                return False
        return True


class Search:
    """The search for one edit. Its dice have a fixed seed, so it always goes the same way."""

    def __init__(self, studio: Studio, edit: Edit, referee: Referee) -> None:
        self.tried = 0
        """How many distinct cases the engine was asked about."""
        self._studio, self._referee = studio, referee
        self._aims = _voices(studio.bearing.speakers(edit))
        self._random = Random(0)
        self._rounds = list(ROUNDS)
        self._seen: set[Case] = set()
        self._heard: set[tuple[str, int]] = set()
        self._best: Hearing | None = None

    @property
    def is_over(self) -> bool:
        return not self._rounds

    def step(self) -> int:
        """Run the next round, and return its size."""
        size, daring = self._rounds.pop(0)
        drawn = dict.fromkeys(self._cases(size, daring))
        cases = [case for case in drawn if case not in self._seen]
        self._seen.update(cases)
        hearings = self._hear(cases)
        self.tried += len(hearings)
        for hearing in hearings:
            for side, expected in enumerate((hearing.old, hearing.new)):
                self._heard.update((name, side) for name in expected.speakers)
        sound = [h for h in hearings if not (h.old.prediction.stopped or h.new.prediction.stopped)]
        found = [hearing for hearing in (self._best, *sound) if hearing and hearing.weight]
        self._best = best = max(found, key=lambda h: (h.weight, -_clutter(h.case)), default=None)
        if best:
            is_good = best.weight is Weight.PLAIN and _clutter(best.case) <= _TIDY
            del self._rounds[0 if is_good else _PATIENCE :]
        if len(sound) < len(hearings):  # each further round would take many seconds
            self._rounds.clear()
        return size

    def example(self) -> Example | None:
        """The best case so far, made small, with what the engine says of it in the end."""
        if not (best := self._best):
            return None
        state, action = best.case

        def judge(parts: Sequence[State]) -> list[bool]:
            heard = self._hear([(part, action) for part in parts])
            good = {hearing.case[0] for hearing in heard if hearing.weight >= best.weight}
            return [part in good for part in parts]

        small = shrunk(state, judge), action
        tidy = renumbered(small, self._studio.topic(action.signature).constants)
        (state, action), old, new, _ = max(self._hear([tidy, small]), key=attrgetter("weight"))
        return Example(Transition("example", 0, state, action, UNOBSERVED), old, new)

    def _hear(self, cases: Sequence[Case]) -> list[Hearing]:
        """Leaves out any state with more unknown facts than the engine takes."""
        try:
            return self._referee.hear(cases)
        except InputError:
            return [each for case in cases for each in self._hear([case])] if cases[1:] else []

    def _cases(self, size: int, daring: float) -> Iterator[Case]:
        """A laborious sketch counts for several, so that no rules make a round very long."""
        begun = spent = 0
        while spent < size or begun < _LEAST:
            aim = self._random.choice(self._aims)
            sketch = Sketch(self._studio.definitions[aim.side].vocabulary)
            with suppress(Clash, RecursionError):  # as of hundreds of assignments in a chain
                case = self._drawn(sketch, aim, daring * self._random.random() ** 0.5)
                if self._studio.is_lawful(case[0]):
                    yield case
            begun, spent = begun + 1, spent + 1 + sketch.work // _STEPS_A_STATE

    def _drawn(self, sketch: Sketch, aim: _Voice, daring: float) -> Case:
        """A case in which the aim applies, and mostly not its version on the other side.

        Nor do the rules that have spoken in earlier cases, since one of them may hide the edit.
        """
        random, definitions = self._random, self._studio.definitions
        topic = self._studio.topic(aim.clause.action.signature)
        drafter = Drafter(sketch, dice := Dice(random, daring))
        twins = [v for v in topic.voices if v.side != aim.side and v.clause.name == aim.clause.name]
        company = [aim]
        if twins and dice.maybe(0.3):
            company.append(random.choice(twins))
        while dice.dares(1 / 2):
            company.append(random.choice(random.choice([[aim], topic.voices])))
        for clause, side in company:
            drafter.apply(clause, definitions[side])
        dice.meddle(sketch, topic.atoms, topic.constants)
        caution = random.choice([0, 0.5, 1, 1])
        for voice in random.sample(topic.voices, len(topic.voices)):
            is_heard = (voice.clause.name, voice.side) in self._heard and voice.side != aim.side
            if voice not in company and (voice in twins or (is_heard and dice.maybe(caution))):
                drafter.block(voice.clause, definitions[voice.side])
        drafter.settle()
        return finished(sketch, random, topic.constants)


def _voices(sides: Sequence[Sequence[Speaker]]) -> list[_Voice]:
    return [_Voice(c, side) for side, each in enumerate(sides) for s in each for c in clauses(s)]


def _clutter(case: Case) -> int:
    """How hard it is to read."""
    state, action = case
    values = {value for fact in (action, *state.true) for value in fact.args}
    return len(state.true) + len(state.unknown) + 2 * sum(map(oddness, values))
