"""A world with something at stake. Run it with `rulekit run examples/cellar.toml`."""

from random import Random

from rulekit import Fact, Observation, State, parse_rules


class Cellar:
    """Serve a bottle. To dust one is free, to chill it costs, and to uncork it cannot be undone.

    Only a dusted bottle can be chilled. One that is uncorked warm is spoilt.
    """

    program = parse_rules("""
        type bottle
        fluent dusted(bottle)
        fluent cold(bottle)
        fluent served(bottle)
        fluent spoilt(bottle)
        action dust(bottle)
        action chill(bottle) costs 2
        action uncork(bottle) is irreversible
        goal dinner { if served(Bottle) }
    """)

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def reset(self, episode: int) -> Observation:
        count = Random(f"{self._seed} {episode}").randint(2, 4)
        self._bottles = [f"bottle_{episode}_{n}" for n in range(count)]
        self._facts = {Fact("bottle", (bottle,)) for bottle in self._bottles}
        return self._observe(ok=None)

    def step(self, action: Fact) -> Observation:
        has = {fact.name for fact in self._facts if fact.args == action.args}
        result = {
            "dust": "dusted",
            "chill": "cold" if "dusted" in has else None,
            "uncork": None if "spoilt" in has else "served" if "cold" in has else "spoilt",
        }[action.name]
        if result:
            self._facts.add(Fact(result, action.args))
        return self._observe(ok=result is not None)

    def _observe(self, ok: bool | None) -> Observation:
        actions = [Fact(verb, (b,)) for verb in ("dust", "chill", "uncork") for b in self._bottles]
        won = any(fact.name == "served" for fact in self._facts)
        state = State(frozenset(self._facts))
        return Observation(state, tuple(actions), ok=ok, done=won, success=won)
