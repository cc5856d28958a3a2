"""Running a recipe: one stream of episodes, by the full agent or by one of its controls."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.intake import take_on_trust
from rulekit.engine.gate import Gate
from rulekit.errors import InputError
from rulekit.exchange.packs import Pack
from rulekit.files import StrPath, require_distinct
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.llm import Model, Perceiver, Proposer, Usage
from rulekit.loop.agent import Agent, Outcome
from rulekit.loop.perception import Perception
from rulekit.loop.world import Observation, Oracle, World
from rulekit.worlds.recipes import Recipe, world_code

Control = Literal["no-rules", "stale", "no-gate", "oracle"]
"""The same actor with no rules, rules it stops revising, no gate, or the world's true rules."""

Role = Literal["perceive", "propose"]

_EPISODES = 10  # if neither the recipe nor the world says
_OPEN_GATE = Gate(supports=0, independent=0)


@dataclass(frozen=True, slots=True)
class Run:
    episodes: tuple[Outcome, ...]
    rules: tuple[Belief, ...]
    usage: Usage | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "episodes": [
                {"episode": outcome.episode, "success": outcome.success, "steps": outcome.steps}
                for outcome in self.episodes
            ],
            "rules": [belief.to_json() for belief in self.rules],
        } | ({"usage": self.usage.to_json()} if self.usage else {})


def run(
    recipe: StrPath,
    *,
    seed: int = 0,
    episodes: int | None = None,
    split: str | None = None,
    ledger: StrPath | None = None,
    control: Control | None = None,
    options: Mapping[str, Any] | None = None,
    model: Model | str | None = None,
    base_url: str | None = None,
    roles: Collection[Role] | None = None,
    templates: StrPath | bool = True,
    pack: StrPath | bool = True,
    save_pack: StrPath | None = None,
    watch: Callable[[Outcome], None] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Run one stream of a recipe. A ledger that has episodes of this stream is continued.

    A new ledger starts from `pack`: a file, True for the recipe's own, or False for none.
    `options` override the recipe's options for its world. `roles` are the model's, and by default
    it reads the text of each observation. After each episode, `watch` is told its outcome,
    and `progress` the number of episodes to play and the number played.
    """
    loaded = Recipe.load(recipe)
    loaded = replace(loaded, options={**loaded.options, **(options or {})})
    split = split or loaded.split
    _check_arguments(episodes, control, ledger)
    roles = _roles(roles, model, base_url)
    model = Model.of(model, base_url) if model else None
    require_distinct([], [ledger, save_pack, None if isinstance(templates, bool) else templates])
    perceives = model is not None and "perceive" in roles
    if not (perceives or isinstance(templates, bool)):
        raise InputError("templates need a model that perceives")
    start = None if control in ("no-rules", "oracle") else _pack(loaded, pack)
    source = loaded.build(seed + loaded.offset(split), split)
    count: int = episodes or loaded.episodes or getattr(source, "episodes", _EPISODES)
    if control == "oracle" and not isinstance(source, Oracle):
        raise InputError("this world does not give its true rules, so it has no oracle control")
    world = _Guarded(source)
    perceiver = _perceiver(loaded, world.program, model, templates) if model and perceives else None
    if model:
        model.prepare()

    gate = _OPEN_GATE if control == "no-gate" else None
    with Beliefs(ledger, learn=control != "no-rules", gate=gate) as beliefs:
        agent = Agent(world, beliefs, seed, loaded.agent, stream=f"{split}-{seed}-")
        if start:
            _start_from(start, agent)
        if perceiver:
            agent = replace(agent, perceive=Perception(perceiver))
        if model and "propose" in roles and control != "no-rules":
            agent = replace(agent, proposer=Proposer(beliefs, model))
        first = _episodes_played(agent) + 1
        outcomes = []
        for number in range(first, first + count):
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
                progress(count, len(outcomes))
        if save_pack is not None:
            origin = f"{loaded.path.stem}, split {split}, seed {seed}, {number} episodes"
            agent.experience.catch_up(agent.beliefs.store.knowledge)
            Pack.of(origin, agent.beliefs.store.knowledge, agent.experience.sightings).save(
                save_pack
            )
        return Run(tuple(outcomes), tuple(agent.beliefs), replace(model.usage) if model else None)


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


def _check_arguments(episodes: int | None, control: str | None, ledger: StrPath | None) -> None:
    if episodes is not None and episodes < 1:
        raise InputError("the number of episodes must be at least 1")
    if control not in (None, *get_args(Control)):
        raise InputError(f"unknown control `{control}`; use one of {', '.join(get_args(Control))}")
    if ledger is not None and control in ("no-rules", "stale", "oracle"):
        raise InputError(f"the {control} control does not learn throughout, so it keeps no ledger")


def _roles(roles: Collection[Role] | None, model: object, url: str | None) -> Collection[Role]:
    if not model and (url or roles):
        raise InputError(f"a {'base URL' if url else 'role'} needs a model")
    for role in set(roles or ()).difference(get_args(Role)):
        raise InputError(f"unknown role `{role}`; use {' or '.join(get_args(Role))}")
    return roles if roles else ["perceive"]


def _perceiver(
    recipe: Recipe, program: Program, model: Model, templates: StrPath | bool
) -> Perceiver:
    if not (world := recipe.vocabulary):
        return Perceiver(program.vocabulary, model, templates=templates)
    located = str(recipe.path.parent / world) if world.endswith(".rules") else world
    return Perceiver.for_world(located, model, templates=templates)


def _pack(recipe: Recipe, pack: StrPath | bool) -> Pack | None:
    if not isinstance(pack, bool):
        return Pack.load(pack)
    return Pack.load(recipe.path.parent / recipe.pack) if pack and recipe.pack else None


def _start_from(pack: Pack, agent: Agent) -> None:
    agent.experience.sightings = pack.sightings
    with agent.beliefs.store.writing() as knowledge:
        if not (knowledge.beliefs or knowledge.transitions):
            authors = {name: record.author for name, record in pack.records.items()}
            take_on_trust(knowledge, pack.program, authors, f"a pack ({pack.origin})")


def _episodes_played(agent: Agent) -> int:
    names = agent.beliefs.store.knowledge.latest
    numbers = (name.removeprefix(agent.stream) for name in names if name.startswith(agent.stream))
    return max((int(number) for number in numbers if number.isdecimal()), default=0)
