"""Propose rules from logs, and write those that end committed."""

import argparse

from rulekit.cli.arguments import add_ledger, add_logs, check_files
from rulekit.cli.output import note_replay, print_beliefs, print_json, progress
from rulekit.files import write_text
from rulekit.language.words import count


def configure(parser: argparse.ArgumentParser) -> None:
    add_logs(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT.rules", help="where to write")
    parser.add_argument(
        "--include-candidates",
        action="store_true",
        help="also write, marked, the candidates that nothing has contradicted",
    )
    add_ledger(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.exchange.replay import learn
    from rulekit.exchange.rule_files import chosen, rules_file

    check_files(args.logs, [args.ledger, args.output])
    with progress("learning") as report:
        replay = learn(*args.logs, ledger=args.ledger, progress=report)
    note_replay(replay)
    write_text(args.output, rules_file(replay.beliefs, args.include_candidates))
    if args.json:
        print_json({"rules": [belief.to_json() for belief in replay.rules]})
        return 0
    live = [belief for belief in replay.rules if belief.is_live]
    print_beliefs(live)
    written = count(len(chosen(replay.beliefs, args.include_candidates)), "rule")
    retired = len(replay.rules) - len(live)
    print(
        f"\n{count(replay.transitions, 'transition')}, {count(len(replay.rules), 'proposal')}, "
        f"{retired:,} retired. Wrote {written} to {args.output}."
    )
    return 0
