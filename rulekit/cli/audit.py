"""Check rules and policies against logs, and say which failures were avoidable."""

import argparse
import sys
from contextlib import redirect_stdout
from itertools import dropwhile
from typing import TYPE_CHECKING

from rulekit.cli.arguments import (
    add_gate,
    add_ledger,
    add_logs,
    gate_of,
    log_options,
    stopped_json,
    unreadable_json,
)
from rulekit.cli.output import (
    note,
    note_gate_advice,
    note_replay,
    note_stopped,
    print_json,
    progress,
    say,
)
from rulekit.cli.summary import Printer, add_all
from rulekit.cli.tables import print_beliefs
from rulekit.cli.workers import add_workers
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.beliefs.belief import Belief

_SHOWN = 6  # events of one rule
_UNTROUBLED = ("proposed", "committed", "succeeds")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", help="a rules file; - is standard input")
    add_logs(parser)
    add_gate(parser)
    add_ledger(parser)
    add_all(parser)
    add_workers(parser, "check the logs")


def run(args: argparse.Namespace) -> int:
    from rulekit.exchange.replay import audit
    from rulekit.report.chances import is_contradicted
    from rulekit.report.standing import unseen_names
    from rulekit.report.summary import summarise

    # Ray prints its news of lost workers, which must not end up in the JSON.
    with progress("auditing") as report, log_options(args) as options, redirect_stdout(sys.stderr):
        replay = audit(
            args.rules,
            *args.logs,
            ledger=args.ledger,
            gate=gate_of(args),
            progress=report,
            count_first=False,
            jobs=args.jobs,
            ray=args.ray,
            **options,
        )
    note_replay(replay)
    policies = replay.beliefs.committed().policies
    if not (replay.rules or policies):
        note("warning: the rules file has no rules")
    for warning in unseen_names(replay.beliefs, replay.rules):
        note(f"warning: {warning}")
    knowledge = replay.beliefs.store.knowledge
    refuted = [belief for belief in replay.rules if is_contradicted(belief, knowledge)]
    summary = summarise(replay.beliefs, replay.rules)
    stopped = note_stopped(replay.rules, summary.stopped)
    if args.json:
        rules = [belief.to_json() for belief in replay.rules]
        notes = unreadable_json(args, replay.unreadable) | stopped_json(stopped)
        print_json({"rules": rules} | summary.json_parts() | notes)
    else:
        print_beliefs(replay.rules)
        for belief in refuted:
            _print_trouble(belief)
        printer = Printer(summary, full=args.all)
        printer.totals()
        printer.violations()
        printer.failures()
        checked = f"{count(len(replay.rules), 'rule')}, {count(replay.transitions, 'transition')}"
        by_chance = any(belief.trials for belief in replay.rules)
        fault = "missed more often than it may" if by_chance else "met a counterexample"
        say(f"\n{checked}; {len(refuted) or 'none'} {fault}.")
        if policies:
            broken = len({breach.policy for breach in summary.violations})
            say(f"Policies: {len(policies):,} checked, {broken or 'none'} violated.")
    note_gate_advice(replay.rules, replay.beliefs)
    return 1 if refuted or summary.violations else 0


def _print_trouble(belief: "Belief") -> None:
    from rulekit.report.standing import chance_of, place

    updates = list(dropwhile(lambda update: update.event in _UNTROUBLED, belief.history))
    say(f"\n{belief.name}")
    if belief.trials and not updates:
        say(f"  misreads do not explain its misses: {chance_of(belief)}; state a `chance`")
    for update in updates[:_SHOWN]:
        say(f"  {place(update.episode, update.step)}: {update.event}: {update.reason}")
    if len(updates) > _SHOWN:
        say(f"  ... and {len(updates) - _SHOWN:,} more; with --ledger, `rulekit why` tells all")
