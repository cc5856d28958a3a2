"""A noisy world: every action is chancy, and accidents look like laws."""

from random import Random

from rulekit import Fact, Observation, State, parse_rules

_PLANTS = 4
_POTS = ("clay", "tin", "wood")
_TRAITS = ("tall", "thorny")


class Nursery:
    """Bring two plants into bloom.

    Moving a plant into the sun works 90% of the time, and feeding one that is there 85%. Any other
    feeding, pruning or singing makes a plant bloom with chance `luck`. Nothing else counts.
    """

    program = parse_rules("""
        type plant
        type material = clay | tin | wood
        fluent pot(plant, one material)
        fluent tall(plant)
        fluent thorny(plant)
        fluent sunny(plant)
        fluent blooming(plant)
        action move(plant)
        action feed(plant)
        action prune(plant)
        action sing(plant)
        goal show { if blooming(One), blooming(Another), One != Another }
    """)

    def __init__(self, seed: int, *, luck: float = 0.15) -> None:
        self._seed, self._luck = seed, luck

    def reset(self, episode: int) -> Observation:
        self._random = random = Random(f"nursery {self._seed} {episode}")
        self._plants = [f"plant_{episode}_{n}" for n in range(_PLANTS)]
        self._facts = set()
        for plant in self._plants:
            self._facts |= {Fact("plant", (plant,)), Fact("pot", (plant, random.choice(_POTS)))}
            self._facts |= {Fact(trait, (plant,)) for trait in _TRAITS if random.random() < 0.5}
        return self._observe()

    def step(self, action: Fact) -> Observation:
        sunny, blooming = Fact("sunny", action.args), Fact("blooming", action.args)
        if action.name == "move":
            result, chance = sunny, 0.9
        elif action.name == "feed" and sunny in self._facts:
            result, chance = blooming, 0.85
        else:
            result, chance = blooming, self._luck
        if self._random.random() < chance:
            self._facts.add(result)
        return self._observe()

    def _observe(self) -> Observation:
        verbs = self.program.vocabulary.actions
        actions = tuple(Fact(verb, (plant,)) for verb in verbs for plant in self._plants)
        won = sum(fact.name == "blooming" for fact in self._facts) >= 2
        return Observation(State(frozenset(self._facts)), actions, done=won, success=won)
