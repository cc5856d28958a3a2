"""Whether a rule is false of a world, judged on steps that no rule had a part in."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from random import Random

from rulekit import Gate, Transition
from rulekit.engine.verdicts import Finding, judge
from rulekit.language.rules import Rule
from rulekit.worlds.recipes import Recipe

_SEED = -1  # of no split
_EPISODES = 1000
_TRIALS = 200  # of one rule: enough to tell 0.6 from 0.5 or 0.7


def recipe_of(world: str) -> Path:
    return Path(__file__).with_name(f"{world}.toml")


class Truth:
    """Episodes of uniformly random actions."""

    def __init__(self, recipe: Recipe) -> None:
        world, random = recipe.build(_SEED), Random(_SEED)
        self._program = world.program
        self._uses: dict[str, list[Transition]] = defaultdict(list)
        for episode in range(1, _EPISODES + 1):
            seen = world.reset(episode)
            for step in range(recipe.agent.steps):
                before, action = seen.state, random.choice(seen.actions)
                seen = world.step(action)
                self._uses[action.name].append(
                    Transition(episode, step, before, action, seen.state)
                )
                if seen.done:
                    break

    @classmethod
    @cache
    def of(cls, world: str) -> "Truth":
        return cls(Recipe.load(recipe_of(world)))

    def false_among(self, rules: Iterable[Rule]) -> set[Rule]:
        """Those that hold in no more than 60% of their trials. One that has none is let off."""
        return {rule for rule in rules if self.rate(rule) <= Gate().floor}

    def rate(self, rule: Rule) -> float:
        uses, findings = self._uses[rule.action.name], []
        for start in range(0, len(uses), _TRIALS):
            verdicts = judge(self._program, [rule], uses[start : start + _TRIALS])
            found = (verdict.finding for each in verdicts for verdict in each.values())
            findings += (finding for finding in found if finding is not Finding.INCONCLUSIVE)
            if len(findings) >= _TRIALS:
                break
        return findings.count(Finding.SUPPORT) / len(findings) if findings else 1
