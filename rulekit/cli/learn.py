"""Propose rules from logs, and write those that end committed."""

import argparse
import sys

from rulekit.cli.arguments import (
    add_gate,
    add_ledger,
    add_logs,
    gate_of,
    log_options,
    output_file,
    stopped_json,
    unreadable_json,
)
from rulekit.cli.output import (
    note_gate_advice,
    note_replay,
    note_stopped,
    print_json,
    progress,
    say,
)
from rulekit.cli.summary import Printer, add_all
from rulekit.cli.tables import print_beliefs
from rulekit.errors import InputError
from rulekit.files import STDIN
from rulekit.language.words import count


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=output_file,
        required=True,
        metavar="OUT.rules",
        help="a file; - is standard output",
    )
    parser.add_argument(
        "--include-candidates",
        action="store_true",
        help="also write, marked, the candidates that nothing has contradicted",
    )
    add_gate(parser)
    add_ledger(parser)
    add_all(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.beliefs.events import Status
    from rulekit.exchange.replay import learn
    from rulekit.exchange.rule_files import chosen, rules_file
    from rulekit.report.summary import summarise

    to_stdout = args.output == STDIN
    if to_stdout and args.json:
        raise InputError("the rules and --json cannot both go to standard output")
    with progress("learning") as report, log_options(args) as options:
        replay = learn(
            *args.logs,
            output=None if to_stdout else args.output,
            include_candidates=args.include_candidates,
            ledger=args.ledger,
            gate=gate_of(args),
            progress=report,
            **options,
        )
    note_replay(replay)
    note_gate_advice(replay.rules, replay.beliefs)
    if to_stdout:  # a rules file is UTF-8, whatever the terminal is
        note_stopped(replay.rules, ())
        sys.stdout.buffer.write(rules_file(replay.beliefs, args.include_candidates).encode())
        return 0
    summary = summarise(replay.beliefs)
    stopped = note_stopped(replay.rules, summary.stopped)
    if args.json:
        rules = [belief.to_json() for belief in replay.rules]
        notes = unreadable_json(args, replay.unreadable) | stopped_json(stopped)
        print_json({"rules": rules} | summary.json_parts() | notes)
        return 0
    live = [belief for belief in replay.rules if belief.is_live]
    print_beliefs(live)
    printer = Printer(summary, full=args.all)
    printer.totals()
    printer.violations(listed=args.all)
    printer.laws(b.rule for b in live if b.status is Status.COMMITTED and not b.is_on_trust)
    printer.near_misses()
    if args.all:
        printer.failures()
    written = count(len(chosen(replay.beliefs, args.include_candidates)), "rule")
    retired = len(replay.rules) - len(live)
    say(
        f"\n{count(replay.transitions, 'transition')}, {count(len(replay.rules), 'proposal')}, "
        f"{retired:,} retired. Wrote {written} to {args.output}."
    )
    return 0
