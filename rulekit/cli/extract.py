"""Read an observation into typed facts, with a language model."""

import argparse
import json

from rulekit.cli.models import add_model_options, add_template_options, model_of
from rulekit.files import STDIN, read_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="the observation, or - for standard input")
    parser.add_argument(
        "--world",
        required=True,
        help="a shipped world such as alfworld, or a .rules file with a vocabulary",
    )
    add_model_options(parser, required=True)
    add_template_options(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.llm.perceiver import Perceiver
    from rulekit.llm.prompt import MAX_CHARACTERS

    perceiver = Perceiver.for_world(args.world, model_of(args), templates=args.templates)
    text = read_text(STDIN, MAX_CHARACTERS) if args.text == STDIN else args.text
    if perceiver.partial:
        report = perceiver.report(text)
        true, false = (sorted(map(str, facts)) for facts in (report.true, report.false))
        document: dict[str, object] = {"facts": true, "false": false, "ok": report.ok}
        lines = [*report.listing(), f"ok: {json.dumps(report.ok)}"]
    else:
        lines = perceiver.read(text).listing()
        document = {"facts": lines}
    for line in [json.dumps(document)] if args.json else lines:
        print(line)
    return 0
