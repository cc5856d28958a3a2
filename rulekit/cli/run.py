"""Run an agent through one stream of a recipe."""

import argparse
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulekit.cli.arguments import add_ledger
from rulekit.cli.extract import add_model_options
from rulekit.cli.output import print_beliefs, print_json, progress
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.loop.agent import Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="minigrid-drift, or a .toml file")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="which stream (default 0)")
    parser.add_argument("--episodes", type=int, metavar="N", help="how many episodes to play")
    parser.add_argument("--split", metavar="S", help="by default, the recipe's reporting split")
    parser.add_argument(
        "--control",
        choices=["no-rules", "stale", "no-gate", "oracle"],
        help="run a control in place of the full agent",
    )
    parser.add_argument(
        "--set",
        type=_option,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override one of the world's options, such as switch=mat",
    )
    add_ledger(parser)
    add_model_options(parser, required=False)


def run(args: argparse.Namespace) -> int:
    from rulekit.worlds import streams

    with progress("episodes") as report:
        result = streams.run(
            args.recipe,
            seed=args.seed,
            episodes=args.episodes,
            split=args.split,
            ledger=args.ledger,
            control=args.control,
            options=dict(args.set),
            model=args.model,
            base_url=args.base_url,
            progress=report,
        )
    if args.json:
        print_json(result.to_json())
    else:
        print_outcomes(result.episodes)
        print_beliefs(result.rules)
    return 0


def print_outcomes(outcomes: Sequence["Outcome"]) -> None:
    """A mark for each episode, in rows of ten."""
    for start in range(0, len(outcomes), 10):
        row = outcomes[start : start + 10]
        marks = " ".join("+" if outcome.success else "." for outcome in row)
        numbers = f"{row[0].episode}-{row[-1].episode}"
        steps = sum(outcome.steps for outcome in row) / len(row)
        print(f"episodes {numbers:<7} {marks:<19}  {steps:4.1f} steps each")
    wins = sum(outcome.success for outcome in outcomes)
    print(f"Won {wins} of {count(len(outcomes), 'episode')} (+ is a win).\n")


def _option(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    try:
        return key, json.loads(value)
    except (ValueError, RecursionError):
        return key, value
