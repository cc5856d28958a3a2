"""Read an observation into typed facts, with a language model."""

import argparse
import json

from rulekit.files import STDIN, read_text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="the observation, or - for standard input")
    parser.add_argument(
        "--world",
        required=True,
        help="a shipped world such as minigrid, or a .rules file with a vocabulary",
    )
    add_model_options(parser, required=True)


def add_model_options(parser: argparse.ArgumentParser, *, required: bool) -> None:
    """Add `--model` and `--base-url`."""
    parser.add_argument(
        "--model",
        metavar="PROVIDER/NAME",
        required=required,
        help="the model that reads observations: openai/NAME or anthropic/NAME",
    )
    parser.add_argument(
        "--base-url",
        metavar="URL",
        help="another server that speaks the provider's protocol; a local one needs no key",
    )


def run(args: argparse.Namespace) -> int:
    from rulekit.llm.perceiver import MAX_CHARACTERS, Perceiver

    perceiver = Perceiver.for_world(args.world, args.model, base_url=args.base_url)
    text = read_text(STDIN, MAX_CHARACTERS) if args.text == STDIN else args.text
    facts = perceiver.read(text).listing()
    if args.json:
        print(json.dumps({"facts": facts}))
    else:
        for fact in facts:
            print(fact)
    return 0
