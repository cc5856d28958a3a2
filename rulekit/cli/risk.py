"""The budget for experiments, and what became of it."""

import argparse
import math
from collections import Counter
from typing import TYPE_CHECKING

from rulekit.cli.output import say
from rulekit.cli.tables import print_table
from rulekit.language.words import count

if TYPE_CHECKING:
    from rulekit.loop.risk.account import Account


def add_budget(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--budget",
        type=amount,
        metavar="N",
        help="what experiments with costly actions may spend, over the whole ledger; "
        f"inf for no limit (default {default})",
    )


def amount(text: str) -> float:
    try:
        if (number := float(text)) >= 0:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number, 0 or more, not {text!r}")


def print_risk(account: "Account | None") -> None:
    if account is None:
        return
    steps = Counter(step.name for step in account.experiments)
    asked = Counter(request.asked.name for request in account.requests)
    refused = Counter(r.asked.name for r in account.requests if not r.is_granted)
    rows = [
        (name, steps[name], f"{account.spent_on(name):,g}", asked[name], refused[name])
        for name in sorted(steps | asked)
    ]
    print_table(["risky action", "experiments", "spent", "asked", "refused"], rows)
    say("\n".join([*_remarks(account), ""]))


def _remarks(account: "Account") -> list[str]:
    left = f"{account.left:,g} of the budget of {account.budget:,g} is left"
    limit = left if account.budget < math.inf else "the budget has no limit"
    lines = [f"Experiments spent {account.spent:,g}, and {limit}."]
    if account.unaffordable:
        names = ", ".join(account.unaffordable)
        lines.append(f"That is too little to experiment with {names}; --budget gives more.")
    faults = Counter(request.fault for request in account.requests if request.fault)
    return lines + [f"{count(n, 'request')} got a no because {why}." for why, n in faults.items()]
