"""Tables. On a terminal the cells wrap to fit; in a pipe each row is one line."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Protocol

from rulekit.cli.output import COLOURS, console, say, width
from rulekit.language.words import count, printable

if TYPE_CHECKING:
    from rulekit.beliefs.belief import Belief
    from rulekit.loop.agent import Outcome
    from rulekit.worlds.results import Run

_WIDEST = 40  # a longer cell pushes its own row along, and no other
_MOST_WRAPPED = 500  # Rich takes a millisecond for each row


class _Rows(Protocol):
    """They are gone over more than once, and need not be in memory."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Sequence[object]]: ...


def print_table(headings: Sequence[str], rows: _Rows) -> None:
    if not rows:
        return
    if not sys.stdout.isatty() or len(rows) > _MOST_WRAPPED:
        sys.stdout.writelines(f"{line}\n" for line in _plain(headings, rows))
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
    remarks = [f"  {row[0]}: {row[-1]}" for row in rows if row[-1]]
    if remarks and max(map(_cells_in, _plain(headings, rows))) <= width():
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


def _plain(headings: Sequence[str], rows: _Rows) -> Iterator[str]:
    widths, numeric = list(map(_cells_in, headings)), [True] * len(headings)
    for row in rows:
        for column, cell in enumerate(row):
            numeric[column] = numeric[column] and isinstance(cell, int)
            if widths[column] < (size := _cells_in(printable(cell))) <= _WIDEST:
                widths[column] = size
    for row in chain([headings], rows):
        cells = []
        for text, widest, is_numeric in zip(map(printable, row), widths, numeric, strict=True):
            gap = " " * (widest - _cells_in(text))
            cells.append(gap + text if is_numeric else text + gap)
        yield "  ".join(cells).rstrip()


def _cells_in(text: str) -> int:
    """How wide a printable text is on a terminal."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _is_numeric(rows: _Rows, column: int) -> bool:
    return all(isinstance(row[column], int) for row in rows)
