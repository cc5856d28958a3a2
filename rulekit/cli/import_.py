"""Write logs of any known format as one native log."""

import argparse
import sys

from rulekit.cli.arguments import add_logs, log_options, output_file, unreadable_json
from rulekit.cli.output import note, print_json, say
from rulekit.cli.tables import print_table
from rulekit.errors import InputError
from rulekit.files import STDIN, is_written_in_place, require_distinct
from rulekit.language.words import count

_HEADINGS = ("format", "episodes", "transitions", "failures", "file")
_SHOWN = 20  # files


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=output_file,
        required=True,
        metavar="OUT.jsonl",
        help="a file; - is standard output",
    )


def run(args: argparse.Namespace) -> int:
    from rulekit.exchange.importing import check, native_lines, write_native
    from rulekit.exchange.logs import Logs

    if args.output == STDIN and args.json:
        raise InputError("the log and --json cannot both go to standard output")
    with log_options(args) as options:
        if args.output == STDIN:
            transitions = check(logs := Logs(args.logs, options))
        else:
            require_distinct(args.logs, [args.output])
            once = not is_written_in_place(args.output)
            logs = Logs(args.logs, options, outputs=[args.output], once=once)
            tallies = write_native(logs, args.output)
            transitions = logs.finish()
    if not transitions:
        note("warning: the log has no transitions")
    if args.output == STDIN:  # a log is UTF-8, whatever the terminal is
        sys.stdout.buffer.writelines(line.encode() for line in native_lines(logs))
        return 0
    rows = [
        (log.format, len(tally.episodes), tally.transitions, tally.failures, log.file)
        for log, tally in tallies.items()
    ]
    episodes = len(set().union(*(tally.episodes for tally in tallies.values())))
    failures = sum(tally.failures for tally in tallies.values())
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
