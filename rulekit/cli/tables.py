"""Tables. On a terminal the cells wrap to fit; in a pipe each row is one line."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rulekit.cli.output import COLOURS, console, say, width
from rulekit.language.words import count, printable

if TYPE_CHECKING:
    from rulekit.beliefs.belief import Belief
    from rulekit.loop.agent import Outcome
    from rulekit.worlds.results import Run

_Rows = Sequence[Sequence[object]]

_WIDEST = 40  # a longer cell pushes its own row along, and no other
_MOST_WRAPPED = 500  # Rich takes a millisecond for each row


def print_table(headings: Sequence[str], rows: _Rows) -> None:
    if not rows:
        return
    if not sys.stdout.isatty() or len(rows) > _MOST_WRAPPED:
        print(*_plain(headings, rows), sep="\n")
        return
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for column, heading in enumerate(headings):
        numeric = _is_numeric(rows, column)
        table.add_column(heading, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        cells = zip(headings, map(printable, row), strict=True)
        table.add_row(*(Text(c, COLOURS.get(c, "") if h == "status" else "") for h, c in cells))
    console().print(table)


def print_beliefs(beliefs: Iterable["Belief"]) -> None:
    from rulekit.report.standing import remark

    headings = ["rule", "status", "support", "counter", "inconclusive", "note"]
    rows = [
        (b.name, b.status.value, b.support, b.counterexamples, b.inconclusive, remark(b))
        for b in beliefs
    ]
    print_noted(headings, rows)


def print_noted(headings: Sequence[str], rows: _Rows) -> None:
    """The last column has remarks. They go beside the rows if they fit, and below them if not."""
    from rich.cells import cell_len

    remarks = [f"  {row[0]}: {row[-1]}" for row in rows if row[-1]]
    if remarks and max(map(cell_len, _plain(headings, rows))) <= width():
        print_table(headings, rows)
        return
    print_table(headings[:-1], [row[:-1] for row in rows])
    if remarks:
        say("\n".join(["", *remarks]))


def print_outcomes(outcomes: Sequence["Outcome"]) -> None:
    """A mark for each episode, in rows of ten."""
    for start in range(0, len(outcomes), 10):
        row = outcomes[start : start + 10]
        marks = " ".join("+" if outcome.success else "." for outcome in row)
        numbers = f"{row[0].episode}-{row[-1].episode}"
        steps = sum(outcome.steps for outcome in row) / len(row)
        say(f"episodes {numbers:<7} {marks:<19}  {steps:4.1f} steps each")
    wins = sum(outcome.success for outcome in outcomes)
    say(f"Won {wins} of {count(len(outcomes), 'episode')} (+ is a win).\n")


def print_neglect(run: "Run") -> None:
    found, steps = run.neglect, sum(outcome.steps for outcome in run.episodes)
    rows: list[tuple[str, int, int]] = [
        ("repeated a refused action", found.repeated, steps),
        *[("stated what it had seen to be false", found.misstated, steps)] * (run.actor == "evu"),
        ("went against committed rules", found.against_rules, steps),
    ]
    if run.probe_usage:
        rows.append(
            ("told the probe what it had seen to be false", found.probed_wrong, found.probed)
        )
    print_table(["neglect", "steps", "of"], rows)
    say(f"The probe took {count(run.probe_usage.tokens, 'token')}.\n" if run.probe_usage else "")


def _plain(headings: Sequence[str], rows: _Rows) -> list[str]:
    from rich.cells import cell_len

    columns = []
    for column, heading in enumerate(headings):
        cells = [heading, *(printable(row[column]) for row in rows)]
        sizes = list(map(cell_len, cells))
        widest = max(size for size in sizes if size <= _WIDEST)
        padded = zip(cells, (" " * (widest - size) for size in sizes), strict=True)
        numeric = _is_numeric(rows, column)
        columns.append([gap + cell if numeric else cell + gap for cell, gap in padded])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _is_numeric(rows: _Rows, column: int) -> bool:
    return all(isinstance(row[column], int) for row in rows)
