"""Serve diagnostics, completion and more to an editor, on standard input and output."""

import argparse
import logging
import os
import signal
import sys
from contextlib import redirect_stdout

from rulekit.cli.output import note
from rulekit.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default, which some editors pass")


def run(args: argparse.Namespace) -> int:
    try:
        from rulekit.editor.server import serve
    except ImportError as error:
        raise InputError(
            f"the server needs the `lsp` extra, and `{error.name}` cannot be imported; "
            'in a checkout of rulekit, run: pip install ".[lsp]"'
        ) from error
    if sys.stdin is None:
        raise InputError("standard input carries the protocol, and it is closed")

    for library in ("pygls", "asyncio"):
        logging.getLogger(library).addHandler(_Noting(logging.ERROR))
    # Python would wait for the thread that reads standard input, and so for another message.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The protocol has a stream of its own, which pygls closes and no stray print can reach.
    with open(os.dup(sys.stdout.fileno()), "wb") as replies, redirect_stdout(sys.stderr):
        return 0 if serve(sys.stdin.buffer, replies) else 1


class _Noting(logging.Handler):
    """A line in the editor's log for each message that could not be answered."""

    def emit(self, record: logging.LogRecord) -> None:
        texts = [record.getMessage(), *([str(record.exc_info[1])] if record.exc_info else [])]
        note(": ".join(["error", *(text.partition("\n")[0] for text in texts)]))
