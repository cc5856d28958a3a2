"""Serve a guard to an MCP client, on standard input and output."""

import argparse

from rulekit.cli.arguments import add_ledger
from rulekit.cli.output import print_json, say
from rulekit.errors import InputError
from rulekit.files import STDIN


def configure(parser: argparse.ArgumentParser) -> None:
    add_ledger(parser)
    parser.add_argument("--rules", metavar="FILE", help="add these candidates and policies")
    parser.add_argument(
        "--withdraw-policy",
        action="append",
        default=[],
        metavar="NAME",
        help="put a policy of the ledger out of force, and exit; may be repeated",
    )
    parser.add_argument("--mapping", metavar="FILE", help="how tool calls become facts")
    parser.add_argument(
        "--mode",
        choices=["enforce", "approve", "watch"],
        default="enforce",
        help="whether rules veto, veto once a person approves them, or never (default enforce)",
    )
    parser.add_argument(
        "--retry-every",
        type=_budget,
        action="append",
        default=[],
        metavar="[TOOL=]N",
        help="let one in N vetoed calls through, or none for 0; may be repeated (default 10)",
    )
    parser.add_argument(
        "--on-error",
        choices=["allow", "veto"],
        default="allow",
        help="the decision when the guard itself fails (default allow)",
    )
    parser.add_argument("--no-learn", action="store_true", help="propose no new rules")


def run(args: argparse.Namespace) -> int:
    if args.withdraw_policy:
        return _withdraw(args)
    if STDIN in (args.rules, args.mapping):
        raise InputError("standard input carries the protocol, so name a file")
    try:
        from rulekit.guard.server import server_for
    except ImportError as error:
        raise InputError(
            f"the server needs the `mcp` extra, and `{error.name}` cannot be imported; "
            'in a checkout of rulekit, run: pip install ".[mcp]"'
        ) from error
    from rulekit.guard import Guard

    with Guard(
        args.ledger,
        rules=args.rules,
        mapping=args.mapping,
        mode=args.mode,
        retry_every=dict(args.retry_every),
        on_error=args.on_error,
        learn=not args.no_learn,
    ) as guard:
        server_for(guard).run("stdio")
    return 0


def _withdraw(args: argparse.Namespace) -> int:
    from rulekit.beliefs.beliefs import Beliefs

    if args.ledger is None:
        raise InputError("--withdraw-policy needs the --ledger that holds the policy")
    names = dict.fromkeys(args.withdraw_policy)
    with Beliefs(args.ledger, create=False) as beliefs, beliefs.store.writing():
        for name in names:
            beliefs.withdraw_policy(name)
    if args.json:
        print_json({"withdrawn": list(names)})
    else:
        say(f"No longer in force: {', '.join(names)}.")
    return 0


def _budget(text: str) -> tuple[str, int]:
    tool, _, every = text.rpartition("=")
    if not every.isdecimal():
        raise argparse.ArgumentTypeError("write a whole number, or TOOL=NUMBER")
    return tool or "*", int(every)
