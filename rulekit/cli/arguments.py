"""Arguments that several commands share."""

import argparse
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rulekit.cli.models import add_model_options, note_usage, optional_model_of
from rulekit.errors import InputError
from rulekit.files import STDIN, is_special, require_writable

if TYPE_CHECKING:
    from rulekit.engine.gate import Gate
    from rulekit.exchange.formats.options import LogOptions


def add_logs(parser: argparse.ArgumentParser) -> None:
    """The logs, and the options that `log_options` reads."""
    parser.add_argument(
        "logs",
        nargs="+",
        metavar="LOG",
        help="logs in any known format, or folders of them, in order; - is standard input",
    )
    add_log_options(parser)


def add_log_options(parser: argparse.ArgumentParser) -> None:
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


def stopped_json(names: Sequence[str]) -> dict[str, list[str]]:
    """What rules and policies that were too costly to check add to a command's JSON."""
    return {"stopped": list(names)} if names else {}


def add_ledger(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ledger",
        type=ledger_file,
        metavar="FILE",
        help="keep everything in this ledger, or continue it",
    )


def add_gate(parser: argparse.ArgumentParser) -> None:
    """The options that `gate_of` reads."""
    parser.add_argument(
        "--noise",
        type=rate,
        metavar="P",
        help="how often a fact may be misread, such as 0.05; selects the statistical gate, "
        "so give 0 for a world that is read aright but works by chance",
    )
    parser.add_argument(
        "--alpha",
        type=rate,
        metavar="A",
        help="the risk that statistical tests ever commit a wrong rule (default 0.05)",
    )


def gate_of(args: argparse.Namespace) -> "Gate | None":
    """The gate that was asked for, or None for the ledger's own."""
    from rulekit.engine.gate import Gate

    given = {name: vars(args)[name] for name in ("noise", "alpha") if vars(args)[name] is not None}
    return Gate(**given) if given else None


def rate(text: str) -> float:
    try:
        # Rounded, or 0.7% would not be the 0.007 that a ledger has stored.
        return float(f"{float(text[:-1]) / 100:.15g}" if text.endswith("%") else text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a rate such as 0.05, not {text!r}") from None


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="which stream (default 0)")


def output_file(path: str) -> str:
    """A file to write or replace. A ledger cannot be made again, so it is never replaced."""
    if os.path.isfile(path):
        from rulekit.beliefs.ledger import is_ledger

        if is_ledger(path):
            raise InputError(f"{path}: this is a database, and would be overwritten")
    return path


def ledger_file(path: str) -> str:
    require_writable(path)
    if path == STDIN or is_special(path):
        raise InputError(f"{path}: a ledger is an ordinary file, not a pipe or a device")
    return path
