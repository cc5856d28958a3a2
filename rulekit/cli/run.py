"""Run an agent through one stream of a recipe."""

import argparse
import sys
from contextlib import redirect_stdout

from rulekit.cli.arguments import add_ledger
from rulekit.cli.models import (
    add_model_options,
    add_template_options,
    note_usage,
    optional_model_of,
)
from rulekit.cli.output import print_json, progress, say
from rulekit.cli.stream_options import add_probe, add_stream, pack_of
from rulekit.cli.tables import print_beliefs, print_neglect, print_outcomes


def configure(parser: argparse.ArgumentParser) -> None:
    add_stream(parser)
    parser.add_argument(
        "--no-trust", action="store_true", help="start with the pack's rules as candidates"
    )
    parser.add_argument(
        "--control",
        choices=["no-rules", "stale", "no-gate", "oracle", "frozen", "oracle-belief"],
        help="run a control in place of the full agent",
    )
    parser.add_argument("--save-pack", metavar="FILE", help="write what was learned as a pack")
    add_ledger(parser)
    parser.add_argument(
        "--no-resume", action="store_true", help="give up the ledger's interrupted episode"
    )
    add_model_options(parser, required=False)
    add_template_options(parser)
    parser.add_argument(
        "--role",
        choices=["perceive", "propose"],
        action="append",
        help="what the model does; may be repeated (default perceive, unless it acts)",
    )
    acting = parser.add_argument_group("a model that acts")
    acting.add_argument("--actor", choices=["react", "evu", "verified"], help="how it chooses")
    acting.add_argument("--memory", action="store_true", help="show it like steps from the past")
    add_probe(acting)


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
            actor=args.actor,
            memory=args.memory,
            probe=args.probe,
            resume=not args.no_resume,
            pack=pack_of(args),
            trust=not args.no_trust,
            save_pack=args.save_pack,
            progress=report,
        )
    if args.json:
        print_json(result.to_json())
    else:
        if result.control == "oracle-belief":
            say("Oracle control: the model was shown the world's hidden state.")
        print_outcomes(result.episodes)
        print_neglect(result)
        print_beliefs(result.rules)
    return 0
