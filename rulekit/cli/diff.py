"""Compare two sets of rules, and show a transition on which they disagree."""

import argparse

from rulekit.cli.arguments import add_log_options, log_options
from rulekit.cli.output import print_json, say

_STYLES = {"+": "green", "-": "red"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a rules file, a ledger or a pack")
    parser.add_argument("new", metavar="NEW", help="another, of any of those kinds")
    parser.add_argument(
        "--log",
        action="append",
        default=[],
        metavar="LOG",
        help="take examples from this log, and count who was right in it; may be repeated",
    )
    add_log_options(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.exchange.diff import diff
    from rulekit.exchange.diff.wording import finding, heading, summary

    with log_options(args) as options:
        result = diff(args.old, args.new, *args.log, **options)
    if args.json:
        print_json(result.to_json())
        return int(bool(result))
    for change in result.changes:
        say(heading(change), style="bold")
        for line in change.lines:
            say(f"  {line}", style=_STYLES.get(line[0], ""), wrap=False)
        say("".join(f"  {line}\n" for line in finding(change)))
    say("\n".join(summary(result)))
    return int(bool(result))
