"""Tables and progress for people, and JSON for scripts. Rich is imported only when needed."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rulekit.language.words import count

if TYPE_CHECKING:
    from rich.console import Console

    from rulekit.beliefs.belief import Belief
    from rulekit.exchange.replay import Replay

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


def note(message: str) -> None:
    print(message, file=sys.stderr)


def console() -> "Console":
    """Standard output, on which users' text is never read as markup, nor cut to fit a pipe."""
    from rich.console import Console

    width = None if sys.stdout.isatty() else 10_000
    return Console(markup=False, highlight=False, emoji=False, width=width)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from rich.table import Table
    from rich.text import Text

    if not sys.stdout.isatty() or len(rows) > 500:  # Rich takes a millisecond for each row
        _print_plain_table(headings, rows)
        return
    table = Table(box=None, pad_edge=False, header_style="bold")
    for column, heading in enumerate(headings):
        numeric = all(isinstance(row[column], int) for row in rows)
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell), style=COLOURS.get(str(cell), "")) for cell in row))
    console().print(table)


def print_beliefs(beliefs: Iterable["Belief"]) -> None:
    from rulekit.report.standing import remark

    headings = ["rule", "status", "support", "counter", "inconclusive", "note"]
    rows = [
        (b.name, b.status, b.support, b.counterexamples, b.inconclusive, remark(b)) for b in beliefs
    ]
    if rows:
        print_table(headings, rows)


def note_replay(replay: "Replay") -> None:
    if replay.skipped:
        note(f"skipped {count(replay.skipped, 'line')} that the ledger had already")
    elif not replay.transitions:
        note("the log has no transitions")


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


def _print_plain_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    columns = list(zip(headings, *rows, strict=True))
    widths = [min(40, max(len(str(cell)) for cell in column)) for column in columns]
    sides = [">" if all(isinstance(cell, int) for cell in c[1:]) else "<" for c in columns]
    for row in (headings, *rows):
        cells = (f"{c!s:{side}{width}}" for c, side, width in zip(row, sides, widths, strict=True))
        print("  ".join(cells).rstrip())
