"""Arguments that several commands share."""

import argparse

from rulekit.errors import InputError
from rulekit.files import STDIN, is_special, require_writable


def add_logs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="+", metavar="LOG", help="logs of transitions, in order; - is standard input"
    )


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
