"""Check rules and policies against logs, and say which failures were avoidable."""

import argparse
from typing import TYPE_CHECKING

from rulekit.cli.arguments import add_ledger, add_logs, log_options, unreadable_json
from rulekit.cli.output import note, note_replay, print_json, progress, say
from rulekit.cli.summary import Printer, add_all
from rulekit.cli.tables import print_beliefs
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.beliefs.belief import Belief

_SHOWN = 6  # events of one rule


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rules", metavar="RULES", help="a rules file; - is standard input")
    add_logs(parser)
    add_ledger(parser)
    add_all(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.exchange.replay import audit
    from rulekit.report.standing import unseen_names
    from rulekit.report.summary import summarise

    with progress("auditing") as report, log_options(args) as options:
        replay = audit(args.rules, *args.logs, ledger=args.ledger, progress=report, **options)
    note_replay(replay)
    policies = replay.beliefs.committed().policies
    if not (replay.rules or policies):
        note("warning: the rules file has no rules")
    for warning in unseen_names(replay.beliefs, replay.rules):
        note(f"warning: {warning}")
    refuted = [belief for belief in replay.rules if belief.counterexamples]
    summary = summarise(replay.beliefs, replay.rules)
    if args.json:
        rules = [belief.to_json() for belief in replay.rules]
        print_json({"rules": rules} | summary.to_json() | unreadable_json(args, replay.unreadable))
    else:
        print_beliefs(replay.rules)
        for belief in refuted:
            _print_trouble(belief)
        printer = Printer(summary, full=args.all)
        printer.totals()
        printer.violations()
        printer.failures()
        checked = f"{count(len(replay.rules), 'rule')}, {count(replay.transitions, 'transition')}"
        say(f"\n{checked}; {len(refuted) or 'none'} met a counterexample.")
        if policies:
            broken = len({breach.policy for breach in summary.violations})
            say(f"Policies: {len(policies):,} checked, {broken or 'none'} violated.")
    return 1 if refuted or summary.violations else 0


def _print_trouble(belief: "Belief") -> None:
    from rulekit.report.standing import place

    first = next(i for i, update in enumerate(belief.history) if update.event == "refuted")
    updates = belief.history[first:]
    say(f"\n{belief.name}")
    for update in updates[:_SHOWN]:
        say(f"  {place(update.episode, update.step)}: {update.event}: {update.reason}")
    if len(updates) > _SHOWN:
        say(f"  ... and {len(updates) - _SHOWN:,} more; with --ledger, `rulekit why` tells all")
