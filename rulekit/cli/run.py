"""Run an agent through one stream of a recipe."""

import argparse
import json
import sys
from contextlib import redirect_stdout

from rulekit.cli.arguments import add_ledger, add_seed
from rulekit.cli.models import (
    add_model_options,
    add_template_options,
    note_usage,
    optional_model_of,
)
from rulekit.cli.output import print_json, progress
from rulekit.cli.tables import print_beliefs, print_outcomes


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recipe", metavar="RECIPE", help="minigrid-drift, alfworld, or a .toml file"
    )
    add_seed(parser)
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
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--pack", metavar="FILE", help="start from this pack, not the recipe's")
    start.add_argument("--no-pack", action="store_true", help="start from nothing")
    parser.add_argument("--save-pack", metavar="FILE", help="write what was learned as a pack")
    add_ledger(parser)
    add_model_options(parser, required=False)
    add_template_options(parser)
    parser.add_argument(
        "--role",
        choices=["perceive", "propose"],
        action="append",
        help="what the model does; may be repeated (default perceive)",
    )


def run(args: argparse.Namespace) -> int:
    from rulekit.worlds import streams

    model = optional_model_of(args)
    # What a world prints must not end up in the JSON.
    with note_usage(model), progress("episodes") as report, redirect_stdout(sys.stderr):
        result = streams.run(
            args.recipe,
            seed=args.seed,
            episodes=args.episodes,
            split=args.split,
            ledger=args.ledger,
            control=args.control,
            options=dict(args.set),
            model=model,
            roles=args.role,
            templates=args.templates,
            pack=not args.no_pack if args.pack is None else args.pack,
            save_pack=args.save_pack,
            progress=report,
        )
    if args.json:
        print_json(result.to_json())
    else:
        print_outcomes(result.episodes)
        print_beliefs(result.rules)
    return 0


def _option(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    try:
        return key, json.loads(value)
    except (ValueError, RecursionError):
        return key, value
