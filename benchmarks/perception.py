"""Measure how well a model reads MiniGrid observations, against the adapter's own state.

    python benchmarks/perception.py --model openai/NAME --base-url http://127.0.0.1:11435/v1

Each seed gives one observation. Seeds take turns at three moments: the start of an episode, a key
in hand, and the door open. A reading that fails misses every fact of its observation.
"""

import argparse
import json
import sys
import time
from dataclasses import asdict, dataclass
from random import Random

from rulekit.cli.extract import add_model_options
from rulekit.errors import RulekitError, RunError
from rulekit.language.facts import Fact
from rulekit.llm import Perceiver
from rulekit.loop.world import Observation
from rulekit.worlds.minigrid import MiniGridDrift


@dataclass(frozen=True)
class Result:
    """One observation, as read."""

    seed: int
    right: int
    missed: list[str]
    wrong: list[str]
    failure: str | None
    seconds: float


def observe(seed: int) -> Observation:
    """A room after none, one or both of the steps: take a key, try the door."""
    world, steps = MiniGridDrift(seed), seed % 3
    observation = world.reset(1)
    if steps == 0:
        return observation
    pickups = [action for action in observation.actions if action.name == "pickup"]
    if steps == 1:
        return world.step(Random(seed).choice(pickups))
    for pickup in pickups:
        world.reset(1)
        toggle = next(action for action in world.step(pickup).actions if action.name == "toggle")
        if (observation := world.step(toggle)).success:
            return observation
    raise RunError(f"no key opens the door of seed {seed}")


def measure(perceiver: Perceiver, seed: int) -> Result:
    observation, start = observe(seed), time.monotonic()
    read: frozenset[Fact]
    try:
        read, failure = perceiver.read(observation.text).true, None
    except RunError as error:
        read, failure = frozenset(), str(error)
    true = observation.state.true
    missed, wrong = sorted(map(str, true - read)), sorted(map(str, read - true))
    return Result(seed, len(true & read), missed, wrong, failure, round(time.monotonic() - start))


def summary(results: list[Result]) -> dict[str, object]:
    right = sum(result.right for result in results)
    reported = right + sum(len(result.wrong) for result in results)
    true = right + sum(len(result.missed) for result in results)
    return {
        "observations": len(results),
        "exact": sum(not (result.missed or result.wrong) for result in results),
        "failed": sum(result.failure is not None for result in results),
        "facts": {"true": true, "reported": reported, "right": right},
        "precision": round(right / reported, 3) if reported else None,
        "recall": round(right / true, 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_model_options(parser, required=True)
    parser.add_argument("--observations", type=int, default=6, metavar="N")
    parser.add_argument("--first-seed", type=int, default=0, help="tune prompts from 1000 up")
    args = parser.parse_args()
    if args.observations < 1:
        parser.error("--observations must be at least 1")
    try:
        perceiver = Perceiver.for_world("minigrid", args.model, base_url=args.base_url)
    except RulekitError as error:
        parser.error(str(error))
    results = []
    for seed in range(args.first_seed, args.first_seed + args.observations):
        results.append(measure(perceiver, seed))
        print(json.dumps(asdict(results[-1])), file=sys.stderr)
    print(json.dumps({"model": args.model} | summary(results)))


if __name__ == "__main__":
    main()
