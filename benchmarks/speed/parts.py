"""Running the parts of a benchmark that the command line names, or all of them."""

import argparse
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

Part = Callable[[Path, argparse.Namespace], None]
"""Takes a scratch folder, and the options. Its logs belong in `options.logs`, if that is given."""


def run_parts(parser: argparse.ArgumentParser, parts: Mapping[str, Part]) -> None:
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--logs", type=Path, help="a folder that keeps the logs for the next run")
    options = parser.parse_args()
    for name in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), options)
        print(flush=True)
