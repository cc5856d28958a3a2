"""Write one HTML page on what a ledger believes, and why."""

import argparse
import os

from rulekit.cli.arguments import ledger_file, output_file
from rulekit.cli.output import print_json, say
from rulekit.files import require_distinct, write_text
from rulekit.language.words import count
from rulekit.report.page import TRANSITIONS

_BESIDE_A_LEDGER = ("-wal", "-shm", "-journal")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ledger", type=ledger_file, metavar="LEDGER", help="a file written with --ledger"
    )
    parser.add_argument("-o", "--output", required=True, metavar="OUT.html", help="the page")
    parser.add_argument("--title", metavar="TEXT", help="by default, the ledger's file name")
    room = parser.add_mutually_exclusive_group()
    room.add_argument(
        "--transitions",
        type=int,
        default=TRANSITIONS,
        metavar="N",
        help=f"hold this many transitions, the most telling first (default {TRANSITIONS})",
    )
    room.add_argument("--all", action="store_true", help="hold every transition and every fact")
    parser.add_argument(
        "--episode",
        action="append",
        default=[],
        metavar="NAME",
        help="hold every step of this episode too; may be repeated",
    )


def run(args: argparse.Namespace) -> int:
    from rulekit.report.page.writing import page_of

    require_apart(args.ledger, args.output)
    room = None if args.all else args.transitions
    page = page_of(args.ledger, transitions=room, episodes=args.episode, title=args.title)
    write_text(args.output, page.html)
    if args.json:
        coverage = {kind: {"kept": a, "total": b} for kind, (a, b) in page.coverage.items()}
        print_json({"output": args.output, "coverage": coverage})
        return 0
    kept, total = page.coverage["transitions"]
    some = "" if kept == total else f"{kept:,} of "
    say(f"Wrote {args.output}, with {some}{count(total, 'transition')}.")
    if any(kept < total for kept, total in page.coverage.values()):
        say("The page says what it left out. For more, use --transitions N, --episode or --all.")
    return 0


def require_apart(ledger: str | None, page: str) -> None:
    """Refuse to write a page over a ledger, be it this one or any other."""
    parts = (
        [ledger, *(os.path.realpath(ledger) + end for end in _BESIDE_A_LEDGER)] if ledger else []
    )
    require_distinct(parts, [page])
    output_file(page)
