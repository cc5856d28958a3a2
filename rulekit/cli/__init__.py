"""The `rulekit` command. Each subcommand is a module that reads arguments, calls and prints."""

import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit code."""
    try:
        from rulekit.cli.dispatch import dispatch  # here, so that Ctrl-C is quiet from the start

        return dispatch(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
