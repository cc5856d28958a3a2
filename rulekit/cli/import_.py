"""Write logs of any known format as one native log."""

import argparse
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulekit.cli.arguments import add_logs, log_options, unreadable_json
from rulekit.cli.output import note, print_json, say
from rulekit.cli.tables import print_table
from rulekit.errors import InputError
from rulekit.files import STDIN
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.exchange.lines import Line

_HEADINGS = ("format", "episodes", "transitions", "failures", "file")
_SHOWN = 20  # files


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT.jsonl", help="a file; - is standard output"
    )


def run(args: argparse.Namespace) -> int:
    from rulekit.exchange.importing import import_logs, native_lines
    from rulekit.exchange.logs import read_logs

    if args.output == STDIN and args.json:
        raise InputError("the log and --json cannot both go to standard output")
    with log_options(args) as options:
        if args.output == STDIN:
            logs = read_logs(args.logs, options)
        else:
            logs = import_logs(*args.logs, output=args.output, **options)
    lines = logs.lines()
    if not lines:
        note("warning: the log has no transitions")
    if args.output == STDIN:  # a log is UTF-8, whatever the terminal is
        sys.stdout.buffer.writelines(line.encode() for line in native_lines(logs))
        return 0
    rows = [(log.format, *_counts([line for line, _ in log.lines]), log.file) for log in logs.files]
    episodes, transitions, failures = _counts(lines)
    if args.json:
        totals = {"episodes": episodes, "transitions": transitions, "failures": failures}
        files = [dict(zip(_HEADINGS, row, strict=True)) for row in rows]
        print_json(totals | {"files": files} | unreadable_json(args, logs.unreadable))
        return 0
    print_table(_HEADINGS, rows[:_SHOWN])
    if len(rows) > _SHOWN:
        say(f"... and {count(len(rows) - _SHOWN, 'more file')}")
    say(
        f"\nWrote {count(transitions, 'transition')} in {count(episodes, 'episode')} to "
        f"{args.output}; {failures:,} failed."
    )
    return 0


def _counts(lines: Sequence["Line"]) -> tuple[int, int, int]:
    episodes = {str(line.episode) for line in lines}
    return len(episodes), len(lines), sum(line.ok is False for line in lines)
