"""Commands that have subcommands, such as `rulekit pack show`."""

import argparse
from collections.abc import Callable


def add_actions(
    parser: argparse.ArgumentParser, *actions: Callable[[argparse.Namespace], int]
) -> list[argparse.ArgumentParser]:
    """A parser for each function, by its name and docstring. The one chosen is `args.action`."""
    # argparse cannot intermix options and arguments in a parser that has subcommands.
    parser.parse_intermixed_args = parser.parse_args  # type: ignore[method-assign]
    choices = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    parsers = []
    for action in actions:
        name, summary = action.__name__.strip("_"), action.__doc__
        own = choices.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        own.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON document"
        )
        own.set_defaults(action=action)
        parsers.append(own)
    return parsers
