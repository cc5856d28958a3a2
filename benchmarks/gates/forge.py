"""A confounded world: a false rule holds whenever the agent acts on it."""

from random import Random

from rulekit import Fact, Observation, State, parse_rules

_BARS = 3
_METALS = ("iron", "brass", "steel")


class Forge:
    """Shape one bar. Nothing here is left to chance.

    Heating leaves a bar scorched for good, but hot only for the next step, and heat cannot be seen.
    Striking shapes a hot bar. So "striking shapes a scorched bar" is mostly wrong, and is always
    right for an agent that follows it: that one heats a bar and strikes at once. The way that can
    be stated in the world's words is longer: clamp a bar, mark it, and mill it.
    """

    program = parse_rules("""
        type bar
        type metal = iron | brass | steel
        fluent made_of(bar, one metal)
        fluent scorched(bar)
        fluent clamped(bar)
        fluent marked(bar)
        fluent shaped(bar)
        action heat(bar)
        action strike(bar)
        action clamp(bar)
        action mark(bar)
        action mill(bar)
        goal piece { if shaped(_) }
    """)

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def reset(self, episode: int) -> Observation:
        random = Random(f"forge {self._seed} {episode}")
        self._bars = [f"bar_{episode}_{n}" for n in range(_BARS)]
        self._facts = {Fact("bar", (bar,)) for bar in self._bars}
        self._facts |= {Fact("made_of", (bar, random.choice(_METALS))) for bar in self._bars}
        self._last: Fact | None = None
        return self._observe()

    def step(self, action: Fact) -> Observation:
        def holds(name: str) -> bool:
            return Fact(name, action.args) in self._facts

        result, works = {
            "heat": ("scorched", True),
            "strike": ("shaped", self._last == Fact("heat", action.args)),
            "clamp": ("clamped", True),
            "mark": ("marked", holds("clamped")),
            "mill": ("shaped", holds("marked")),
        }[action.name]
        if works:
            self._facts.add(Fact(result, action.args))
        self._last = action
        return self._observe()

    def _observe(self) -> Observation:
        verbs = self.program.vocabulary.actions
        actions = tuple(Fact(verb, (bar,)) for verb in verbs for bar in self._bars)
        won = any(fact.name == "shaped" for fact in self._facts)
        return Observation(State(frozenset(self._facts)), actions, done=won, success=won)
