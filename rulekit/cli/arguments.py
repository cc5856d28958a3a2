"""Arguments that several commands share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rulekit.errors import InputError
from rulekit.files import STDIN, require_writable


def add_logs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="+", metavar="LOG", help="logs of transitions, in order; - is standard input"
    )


def add_ledger(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ledger", metavar="FILE", help="keep everything in this ledger, or continue it"
    )


def check_files(inputs: Sequence[str], outputs: Sequence[str | None] = ()) -> None:
    """Refuse, before any work, a command line that would lose or overwrite something."""
    if list(inputs).count(STDIN) > 1:
        raise InputError("only one file can come from standard input")
    taken = {Path(path).resolve() for path in inputs if path != STDIN}
    for output in outputs:
        if output is not None:
            require_writable(output)
            if Path(output).resolve() in taken:
                raise InputError(f"{output}: this file is named twice, and would be overwritten")
            taken.add(Path(output).resolve())
