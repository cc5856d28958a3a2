"""Running a recipe: one stream of episodes, by the full agent or by one of its controls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.engine.gate import Gate
from rulekit.errors import InputError
from rulekit.files import StrPath
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.states import State
from rulekit.loop.agent import Agent, Outcome
from rulekit.loop.world import Observation, Oracle, World
from rulekit.worlds.recipes import Recipe, world_code

Control = Literal["no-rules", "stale", "no-gate", "oracle"]
"""The same actor with no rules, rules it stops revising, no gate, or the world's true rules."""

_OPEN_GATE = Gate(supports=0, independent=0)


@dataclass(frozen=True, slots=True)
class Run:
    episodes: tuple[Outcome, ...]
    rules: tuple[Belief, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "episodes": [
                {"episode": outcome.episode, "success": outcome.success, "steps": outcome.steps}
                for outcome in self.episodes
            ],
            "rules": [belief.to_json() for belief in self.rules],
        }


def run(
    recipe: StrPath,
    *,
    seed: int = 0,
    episodes: int | None = None,
    split: str | None = None,
    ledger: StrPath | None = None,
    control: Control | None = None,
    options: Mapping[str, Any] | None = None,
    model: str | None = None,
    base_url: str | None = None,
    watch: Callable[[Outcome], None] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Run one stream of a recipe. A ledger that has episodes of this stream is continued.

    `options` override the recipe's options for its world. With `model`, the agent reads the text
    of each observation through that model. After each episode, `watch` is told its outcome,
    and `progress` the number of episodes to play and the number played.
    """
    loaded = Recipe.load(recipe)
    loaded = replace(loaded, options={**loaded.options, **(options or {})})
    episodes = loaded.episodes if episodes is None else episodes
    split = split or loaded.split
    _check_arguments(episodes, control, ledger, model, base_url)
    source = loaded.build(seed + loaded.offset(split))
    if control == "oracle" and not isinstance(source, Oracle):
        raise InputError("this world does not give its true rules, so it has no oracle control")
    world = _Guarded(source)
    perceive = _perceiver(loaded, world.program, model, base_url) if model else None

    gate = _OPEN_GATE if control == "no-gate" else None
    with Beliefs(ledger, learn=control != "no-rules", gate=gate) as beliefs:
        agent = Agent(world, beliefs, seed, loaded.agent, perceive, stream=f"{split}-{seed}-")
        first = _episodes_played(agent) + 1
        outcomes = []
        for number in range(first, first + episodes):
            if control == "oracle" and isinstance(source, Oracle):
                told = Beliefs(learn=False, gate=_OPEN_GATE)
                told.add(source.true_rules(number))
                agent = replace(agent, beliefs=told, frozen=True)
            elif control == "stale" and number > loaded.stale_after:
                agent = replace(agent, frozen=True)
            outcomes.append(agent.play(number))
            if watch:
                watch(outcomes[-1])
            if progress:
                progress(episodes, len(outcomes))
        return Run(tuple(outcomes), tuple(agent.beliefs))


class _Guarded:
    """The part of a world that an agent may use, with its failures reported as such."""

    def __init__(self, world: World) -> None:
        self._world = world
        with world_code():
            self.program = replace(world.program, rules=())

    def reset(self, episode: int) -> Observation:
        with world_code():
            return self._world.reset(episode)

    def step(self, action: Fact) -> Observation:
        with world_code():
            return self._world.step(action)


def _check_arguments(
    episodes: int, control: str | None, ledger: StrPath | None, model: str | None, url: str | None
) -> None:
    if episodes < 1:
        raise InputError("the number of episodes must be at least 1")
    if control not in (None, *get_args(Control)):
        raise InputError(f"unknown control `{control}`; use one of {', '.join(get_args(Control))}")
    if ledger is not None and control in ("no-rules", "stale", "oracle"):
        raise InputError(f"the {control} control does not learn throughout, so it keeps no ledger")
    if url and not model:
        raise InputError("a base URL needs a model")


def _perceiver(
    recipe: Recipe, program: Program, model: str, base_url: str | None
) -> Callable[[str], State]:
    from rulekit.llm import Perceiver  # the SDKs are optional, and slow to import

    if vocabulary := recipe.vocabulary:
        world = (
            str(recipe.path.parent / vocabulary) if vocabulary.endswith(".rules") else vocabulary
        )
        return Perceiver.for_world(world, model, base_url=base_url).read
    return Perceiver(program.vocabulary, model, base_url=base_url).read


def _episodes_played(agent: Agent) -> int:
    names = agent.beliefs.store.knowledge.latest
    numbers = (name.removeprefix(agent.stream) for name in names if name.startswith(agent.stream))
    return max((int(number) for number in numbers if number.isdecimal()), default=0)
