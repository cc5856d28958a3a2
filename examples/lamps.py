"""A world in one page: light two lamps. Run it with `rulekit run examples/lamps.toml`."""

from random import Random

from rulekit import Fact, Observation, State, parse_rules


class Lamps:
    """A lamp lights if it is plugged in, unless it is red. In time, blue takes the place of red."""

    program = parse_rules("""
        goal bright { if lit(One), lit(Another), One != Another }
    """)

    def __init__(self, seed: int, *, change_after: int = 15) -> None:
        self._seed, self._change_after = seed, change_after

    def reset(self, episode: int) -> Observation:
        colours = ["red", "blue", "green", "green"]
        Random(f"{self._seed} {episode}").shuffle(colours)
        self._lamps = {f"lamp_{episode}_{n}": colour for n, colour in enumerate(colours)}
        self._faulty = "red" if episode <= self._change_after else "blue"
        self._facts = {Fact("colour", pair) for pair in self._lamps.items()}
        return self._observe(ok=None)

    def step(self, action: Fact) -> Observation:
        if action.name == "plug":
            self._facts.add(Fact("plugged", action.args))
        elif self._lamps[str(action.args[0])] == self._faulty:
            return self._observe(ok=False)
        elif Fact("plugged", action.args) in self._facts:
            self._facts.add(Fact("lit", action.args))
        return self._observe(ok=True)

    def _observe(self, ok: bool | None) -> Observation:
        actions = [Fact(verb, (lamp,)) for verb in ("plug", "switch") for lamp in self._lamps]
        won = sum(fact.name == "lit" for fact in self._facts) >= 2
        state = State(frozenset(self._facts))
        return Observation(state, tuple(actions), ok=ok, done=won, success=won)
