"""Arguments that several commands share."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rulekit.cli.models import add_model_options, note_usage, optional_model_of
from rulekit.errors import InputError
from rulekit.files import STDIN, is_special, require_writable

if TYPE_CHECKING:
    from rulekit.exchange.formats.options import LogOptions


def add_logs(parser: argparse.ArgumentParser) -> None:
    """The logs, and the options that `log_options` reads."""
    parser.add_argument(
        "logs",
        nargs="+",
        metavar="LOG",
        help="logs in any known format, or folders of them, in order; - is standard input",
    )
    group = parser.add_argument_group("reading logs")
    group.add_argument(
        "--format",
        metavar="NAME",
        help="the logs' format, such as native, openai, anthropic, otel, alfworld or pddl "
        "(default: detected)",
    )
    group.add_argument(
        "--mapping", metavar="FILE", help="a .toml file: what is an error, an id or a secret"
    )
    group.add_argument(
        "--skip-unreadable",
        action="store_true",
        help="name and count the records that cannot be read, and go on without them",
    )
    group.add_argument(
        "--world", help="the vocabulary of a text log: a shipped world, or a .rules file"
    )
    add_model_options(parser, required=False)


@contextmanager
def log_options(args: argparse.Namespace) -> Iterator["LogOptions"]:
    """The keyword arguments with which to read the logs. A model's usage is noted at the end."""
    model = optional_model_of(args)
    with note_usage(model):
        yield {
            "format": args.format,
            "mapping": args.mapping,
            "skip_unreadable": args.skip_unreadable,
            "world": args.world,
            "model": model,
        }


def unreadable_json(args: argparse.Namespace, unreadable: Sequence[str]) -> dict[str, int]:
    """What `--skip-unreadable` adds to a command's JSON."""
    return {"unreadable": len(unreadable)} if args.skip_unreadable else {}


def add_ledger(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ledger",
        type=ledger_file,
        metavar="FILE",
        help="keep everything in this ledger, or continue it",
    )


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="which stream (default 0)")


def ledger_file(path: str) -> str:
    require_writable(path)
    if path == STDIN or is_special(path):
        raise InputError(f"{path}: a ledger is an ordinary file, not a pipe or a device")
    return path
