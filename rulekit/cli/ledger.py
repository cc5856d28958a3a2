"""Verify a ledger, or edit it: add or retire a rule, or strike a misread transition."""

import argparse
import re

from rulekit.cli import edits
from rulekit.cli.actions import add_actions
from rulekit.cli.arguments import ledger_file
from rulekit.cli.output import print_json, progress, say
from rulekit.language.words import count


def configure(parser: argparse.ArgumentParser) -> None:
    changes = edits.add, edits.retire, edits.strike, edits.reinstate
    verify, *editing, listing, rebuild = add_actions(
        parser, _verify, *changes, edits.edits, _rebuild
    )
    for own in (verify, *editing, listing, rebuild):
        own.add_argument(
            "ledger", type=ledger_file, metavar="LEDGER", help="a file written with --ledger"
        )
    edits.configure(*editing)
    verify.add_argument(
        "--head", type=_hash, metavar="HASH", help="an earlier head, which it must still contain"
    )


def run(args: argparse.Namespace) -> int:
    return int(args.action(args))


def _verify(args: argparse.Namespace) -> int:
    """Check the hash chain, and work out every verdict and status again."""
    from rulekit.beliefs.migrations import CHAINED
    from rulekit.beliefs.verification import verify

    with progress("verifying") as report:
        found = verify(args.ledger, args.head, report)
    if args.json:
        print_json(found.to_json())
    elif not found.sound:
        say(f"{args.ledger} is not sound: {found.problem}.", wrap=False)
    else:
        rules = ", ".join(f"{n:,} {status}" for status, n in sorted(found.statuses.items()))
        sizes = f"{count(found.records, 'record')}, {count(found.transitions, 'transition')}"
        say(f"{args.ledger} is sound: {sizes}; rules: {rules or 'none'}.", wrap=False)
        if found.on_trust:
            say(f"Committed on a pack's word: {', '.join(found.on_trust)}.")
        if found.format < CHAINED:
            say(
                f"Format {found.format} stores no hashes, so only --head can show a rewritten past."
            )
        if found.anchor:
            say(f"It is unchanged up to record {found.anchor:,}, which has the given hash.")
        say(f"head {found.head}", wrap=False)
    return 0 if found.sound else 1


def _rebuild(args: argparse.Namespace) -> int:
    """Drop the checkpoints, which are only a cache, and make a new one from the records."""
    from rulekit.beliefs.verification import rebuild

    records = rebuild(args.ledger)
    if args.json:
        print_json({"records": records})
    else:
        say(f"{args.ledger} has a new checkpoint, of {count(records, 'record')}.", wrap=False)
    return 0


def _hash(text: str) -> bytes:
    if not re.fullmatch("[0-9a-fA-F]{64}", text.strip()):
        raise argparse.ArgumentTypeError("a head is 64 hexadecimal digits, as `verify` prints it")
    return bytes.fromhex(text)
