"""Run an agent through one stream of a recipe."""

import argparse
import sys
from contextlib import ExitStack, redirect_stdout

from rulekit.cli.arguments import add_ledger, output_file
from rulekit.cli.models import (
    add_model_options,
    add_template_options,
    note_usage,
    optional_model_of,
)
from rulekit.cli.output import note_gate_advice, print_json, progress, say
from rulekit.cli.risk import print_risk
from rulekit.cli.stream_options import CONTROLS, add_agent, add_model_roles, add_stream, settings_of
from rulekit.cli.tables import print_beliefs, print_neglect, print_outcomes


def configure(parser: argparse.ArgumentParser) -> None:
    add_stream(parser)
    parser.add_argument(
        "--control", choices=CONTROLS, help="run a control in place of the full agent"
    )
    parser.add_argument(
        "--save-pack", type=output_file, metavar="FILE", help="write what was learned as a pack"
    )
    add_agent(parser)
    add_ledger(parser)
    parser.add_argument(
        "--no-resume", action="store_true", help="give up the ledger's interrupted episode"
    )
    add_model_options(parser, required=False)
    add_template_options(parser)
    add_model_roles(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.loop.risk.approval import Terminal
    from rulekit.worlds import streams

    model = optional_model_of(args)
    bar = ExitStack()  # it gives way to a question
    report = bar.enter_context(progress("episodes"))
    # What a world prints must not end up in the JSON.
    with note_usage(model), bar, redirect_stdout(sys.stderr):
        result = streams.run(
            args.recipe,
            seed=args.seed,
            ledger=args.ledger,
            control=args.control,
            model=model,
            templates=args.templates,
            resume=not args.no_resume,
            save_pack=args.save_pack,
            approve=Terminal(clear=bar.close),
            progress=report,
            **settings_of(args, args.recipe),
        )
    if not args.misread:  # that has had its own hint
        note_gate_advice(result.rules)
    if args.json:
        print_json(result.to_json())
    else:
        if result.control == "oracle-belief":
            say("Oracle control: the model was shown the world's hidden state.")
        print_outcomes(result.episodes)
        print_neglect(result)
        print_risk(result.risk)
        print_beliefs(result.rules)
    return 0
