"""Tell the story of one rule of a ledger."""

import argparse

from rulekit.cli.arguments import ledger_file
from rulekit.cli.output import note_gate_advice, print_json, say
from rulekit.cli.tables import print_beliefs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ledger", type=ledger_file, metavar="LEDGER", help="a file written with --ledger"
    )
    parser.add_argument("rule", metavar="RULE", nargs="?", help="leave it out to list the rules")
    parser.add_argument("--all", action="store_true", help="list all evidence and decisions")


def run(args: argparse.Namespace) -> int:
    from rulekit.beliefs.beliefs import Beliefs
    from rulekit.report.story import why

    with Beliefs(args.ledger, create=False) as beliefs:
        if args.rule is None and args.json:
            print_json({"rules": [belief.to_json() for belief in beliefs]})
        elif args.rule is None and not list(beliefs):
            say("The ledger has no rules.")
        elif args.rule is None:
            print_beliefs(beliefs)
        elif args.json:
            print_json(why(beliefs, args.rule).to_json())
        else:
            say(why(beliefs, args.rule).text(full=args.all))
        if args.rule is None:
            note_gate_advice(beliefs, beliefs)
    return 0
