"""Text and progress for people, and JSON for scripts. Rich is imported only for a terminal."""

import json
import logging
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from rulekit.language.words import count, printable

if TYPE_CHECKING:
    from rich.console import Console

    from rulekit.exchange.replay import Replay
    from rulekit.language.states import Transition

COLOURS = {
    "candidate": "cyan",
    "proposed": "cyan",
    "committed": "green",
    "succeeds": "green",
    "narrowed": "yellow",
    "superseded": "yellow",
    "demoted": "yellow",
    "refuted": "red",
    "retired": "red",
}

_QUIET_SECONDS = 5  # between lines of progress where there is no terminal to draw on


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def say(text: str, *, style: str = "", accent: str = "", wrap: bool = True) -> None:
    """Print for a person. Only a terminal gets wrapped lines, a style and a coloured `accent`."""
    lines = _safe_lines(text)
    if not sys.stdout.isatty():
        print(*lines, sep="\n")
        return
    from rich.text import Text

    shown = Text("\n".join(map(_wrapped, lines) if wrap else lines), style=style)
    if accent:
        start = shown.plain.find(accent)
        shown.stylize(COLOURS.get(accent, ""), start, start + len(accent))
    console().print(shown, soft_wrap=True)


def note(message: str) -> None:
    """Print to standard error, whose failure is no reason to stop."""
    with suppress(OSError):
        print(*_safe_lines(message), sep="\n", file=sys.stderr)


@contextmanager
def warnings_noted() -> Iterator[None]:
    """Print what the library logs, such as a fault of a model that a run survives."""

    class Noting(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            note(f"warning: {record.getMessage()}")

    logger, handler = logging.getLogger("rulekit"), Noting(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def width() -> int:
    """The terminal's columns. A pipe may end on a terminal too, so it gets the usual 80."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 80


def console() -> "Console":
    """A terminal on which users' text is never read as markup."""
    from rich.console import Console

    columns, lines = shutil.get_terminal_size()
    return Console(markup=False, highlight=False, emoji=False, width=columns, height=lines)


def note_replay(replay: "Replay") -> None:
    transitions = replay.beliefs.store.knowledge.transitions
    if replay.transitions:
        note_disorder(transitions)
    if replay.skipped:
        note(f"skipped {count(replay.skipped, 'line')} that the ledger had already")
    elif not replay.transitions:
        note("warning: the log has no transitions")


def note_disorder(transitions: Iterable["Transition"]) -> None:
    from rulekit.exchange.logs import disorder

    if found := disorder(transitions):
        note(f"warning: {found}")


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for the total and the number done. It writes to standard error."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=None)
            yield lambda total, done: bar.update(task, total=total, completed=done)
        return
    last = time.monotonic()

    def report(total: int, done: int) -> None:
        nonlocal last
        if time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            note(f"{label}: {done:,} of {total:,}")

    yield report


def _safe_lines(text: str) -> list[str]:
    return [line if line.isprintable() else printable(line) for line in text.split("\n")]


def _wrapped(line: str) -> str:
    """The rest of an indented line hangs under its text, past any label set off by spaces."""
    label = re.match(r" +(?:\w+  +)?", line)
    indent = " " * (label.end() + 2) if label else ""
    columns = max(width(), 40)
    return textwrap.fill(
        line, columns, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
