"""The `rulekit` command. Each subcommand is a module that reads arguments, calls and prints."""

import gc
import sys
from collections.abc import Sequence

# A log is millions of objects without a cycle, which the collector would go over again and again.
_READERS_OF_LOGS = {"audit", "learn", "predict", "import", "ledger"}
_YOUNG_OBJECTS = 1_000_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit code."""
    if argv is None and _READERS_OF_LOGS.intersection(sys.argv[1:2]):
        gc.set_threshold(_YOUNG_OBJECTS)
    try:
        from rulekit.cli.dispatch import dispatch  # here, so that Ctrl-C is quiet from the start

        return dispatch(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    finally:
        if argv is None:  # the process is about to end, and need not take its heap apart first
            gc.freeze()
