"""Read an observation into typed facts, with a language model."""

import argparse
import json

from rulekit.cli.models import add_model_options, model_of
from rulekit.files import STDIN, read_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="the observation, or - for standard input")
    parser.add_argument(
        "--world",
        required=True,
        help="a shipped world such as minigrid, or a .rules file with a vocabulary",
    )
    add_model_options(parser, required=True)


def run(args: argparse.Namespace) -> int:
    from rulekit.llm.perceiver import Perceiver
    from rulekit.llm.prompt import MAX_CHARACTERS

    perceiver = Perceiver.for_world(args.world, model_of(args))
    text = read_text(STDIN, MAX_CHARACTERS) if args.text == STDIN else args.text
    facts = perceiver.read(text).listing()
    if args.json:
        print(json.dumps({"facts": facts}))
    else:
        for fact in facts:
            print(fact)
    return 0
