"""The options that say which episodes are played, and from what start."""

import argparse
import json

from rulekit.cli.arguments import add_seed


def add_stream(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recipe", metavar="RECIPE", help="minigrid-drift, alfworld, or a .toml file"
    )
    add_seed(parser)
    parser.add_argument("--episodes", type=int, metavar="N", help="how many episodes to play")
    parser.add_argument("--split", metavar="S", help="by default, the recipe's reporting split")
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


def add_probe(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--probe", action="store_true", help="at each step, ask the model apart what it believes"
    )


def pack_of(args: argparse.Namespace) -> str | bool:
    return not args.no_pack if args.pack is None else str(args.pack)


def _option(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not {text!r}")
    try:
        return key, json.loads(value)
    except (ValueError, RecursionError):
        return key, value
