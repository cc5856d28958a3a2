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
from itertools import islice
from typing import TYPE_CHECKING

from rulekit.language.words import count, printable

if TYPE_CHECKING:
    from rich.console import Console

    from rulekit.beliefs.belief import Belief
    from rulekit.beliefs.beliefs import Beliefs
    from rulekit.exchange.replay import Replay

COLOURS = {
    "candidate": "cyan",
    "proposed": "cyan",
    "committed": "green",
    "succeeds": "green",
    "narrowed": "yellow",
    "superseded": "yellow",
    "reheard": "yellow",
    "demoted": "yellow",
    "refuted": "red",
    "retired": "red",
}

_QUIET_SECONDS = 5  # between lines of progress where there is no terminal to draw on
_BATCH = 500  # items of a long list, printed together


def print_json(document: object) -> None:
    """A value of the document may be an iterator, which is printed as a list, a part at a time."""
    if not (isinstance(document, dict) and any(isinstance(v, Iterator) for v in document.values())):
        print(json.dumps(document, indent=2))
        return
    for number, (key, value) in enumerate(document.items()):
        sys.stdout.write(f"{',' if number else '{'}\n  {json.dumps(key)}: ")
        if not isinstance(value, Iterator):
            sys.stdout.write(_indented(value))
            continue
        opening = "["
        while items := list(islice(value, _BATCH)):
            sys.stdout.write(opening + _indented(items)[1:].removesuffix("\n  ]"))
            opening = ","
        sys.stdout.write("[]" if opening == "[" else "\n  ]")
    print("\n}")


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
    if replay.disorder:
        note(f"warning: {replay.disorder}")
    if replay.skipped:
        note(f"skipped {count(replay.skipped, 'line')} that the ledger had already")
    elif not replay.transitions:
        note("warning: the log has no transitions")


def note_gate_advice(beliefs: Iterable["Belief"], ledger: "Beliefs | None" = None) -> None:
    from rulekit.report.chances import gate_advice, is_alpha_idle

    knowledge = None if ledger is None else ledger.store.knowledge
    if knowledge and is_alpha_idle(knowledge):
        note("warning: --alpha has no effect without --noise or a rule that states a `chance`")
    if advice := gate_advice(beliefs, knowledge):
        note(f"hint: {advice}")


def note_stopped(beliefs: Iterable["Belief"], policies: Iterable[str]) -> list[str]:
    """Name the rules and policies that were too costly to check, and return their names."""
    from rulekit.report.standing import why_stopped

    stopped = {belief.name: why for belief in beliefs if (why := why_stopped(belief))}
    for name, why in stopped.items():
        note(f"warning: the rule `{name}` was stopped, and is retired: {why}")
    return [*stopped, *note_stopped_policies(policies)]


def note_stopped_policies(policies: Iterable[str]) -> list[str]:
    for name in (names := list(policies)):
        note(f"warning: the policy `{name}` was stopped as too costly to check, and there forbids")
    return names


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for the total, 0 if unknown, and the number done. It writes to standard error."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        screen = Console(stderr=True)
        with Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=None)
            yield lambda total, done: bar.update(task, total=total or None, completed=done)
        return
    last = time.monotonic()

    def report(total: int, done: int) -> None:
        nonlocal last
        if time.monotonic() - last > _QUIET_SECONDS:
            last = time.monotonic()
            note(f"{label}: {done:,}" + (f" of {total:,}" if total else ""))

    yield report


def _indented(value: object) -> str:
    """As `json.dumps` would write it one level down. With an indent, that is ten times slower."""
    import msgspec

    try:
        text = msgspec.json.format(json.dumps(value), indent=2)
    except msgspec.DecodeError:  # such as a lone surrogate
        text = json.dumps(value, indent=2)
    return text.replace("\n", "\n  ")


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
