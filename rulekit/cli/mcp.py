"""Serve a guard to an MCP client, on standard input and output."""

import argparse

from rulekit.cli.arguments import add_gate, add_ledger, gate_of
from rulekit.cli.output import print_json, say
from rulekit.cli.risk import add_budget, amount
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
        type=_frequency,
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
    add_gate(parser)
    add_budget(parser, default="0")
    parser.add_argument(
        "--cost",
        type=_cost,
        action="append",
        default=[],
        metavar="TOOL[=N]",
        help="what a retry of this tool spends from the budget; may be repeated",
    )
    parser.add_argument(
        "--irreversible",
        action="append",
        default=[],
        metavar="TOOL",
        help="never retry this tool, as a server has nobody to ask; may be repeated",
    )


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
        gate=gate_of(args),
        costs=dict(args.cost),
        irreversible=args.irreversible,
        budget=args.budget or 0,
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


def _cost(text: str) -> tuple[str, float]:
    tool, equals, cost = text.partition("=")
    if not tool:
        raise argparse.ArgumentTypeError("write TOOL=NUMBER, or TOOL for a cost of 1")
    return tool, amount(cost) if equals else 1


def _frequency(text: str) -> tuple[str, int]:
    tool, _, every = text.rpartition("=")
    if not every.isdecimal():
        raise argparse.ArgumentTypeError("write a whole number, or TOOL=NUMBER")
    return tool or "*", int(every)
