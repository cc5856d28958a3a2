"""Watch an agent learn a rule in MiniGrid, lose it when the world drifts, and recover."""

import argparse
import os
import shlex
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from rulekit.cli.arguments import add_ledger, add_seed
from rulekit.cli.output import print_json, say
from rulekit.cli.report import require_apart
from rulekit.cli.tables import print_beliefs, print_outcomes
from rulekit.files import replacing

if TYPE_CHECKING:
    from rulekit.loop.agent import Outcome
    from rulekit.worlds.results import Run

_RECIPE = "minigrid-drift"
_INTRODUCTION = """\
A MiniGrid room: five keys, a locked door, three tries. The agent has no rules.
After episode {switch}, another law says which key opens the door. It is not told.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_seed(parser)
    add_ledger(parser)
    parser.add_argument("--report", metavar="FILE", help="write the run as an HTML page too")


def run(args: argparse.Namespace) -> int:
    from rulekit.worlds import streams

    with _reported(args.ledger, args.report) as ledger:
        if args.json:
            result = streams.run(_RECIPE, seed=args.seed, ledger=ledger)
        else:
            result = _narrated(args.seed, ledger)
    if args.json:
        print_json(result.to_json())
    else:
        _conclude(result, args)
    return 0


@contextmanager
def _reported(ledger: str | None, page: str | None) -> Iterator[str | None]:
    """The ledger to run in, which is a temporary one if only the page needs it."""
    if page is None:
        yield ledger
        return
    from rulekit.report.page.writing import html_report

    require_apart(ledger, page)
    with TemporaryDirectory() as folder, replacing(page) as write:
        ledger = ledger or os.path.join(folder, "demo.ledger")
        yield ledger
        write(html_report(ledger, title=_RECIPE))


def _narrated(seed: int, ledger: str | None) -> "Run":
    from rulekit.worlds import streams
    from rulekit.worlds.recipes import Recipe

    switch = Recipe.load(_RECIPE).options["switch_after"]
    say(_INTRODUCTION.format(switch=switch))

    def narrate(outcome: "Outcome") -> None:
        _narrate(outcome)
        if outcome.episode == switch:
            say("\n----- the law of the door changes -----\n", style="bold")

    return streams.run(_RECIPE, seed=seed, ledger=ledger, watch=narrate)


def _conclude(result: "Run", args: argparse.Namespace) -> None:
    say("")
    print_outcomes(result.episodes)
    print_beliefs(result.rules)
    if args.report:
        say(f"\nThe report is in {args.report}; open it in a browser.")
    ledger = shlex.quote(args.ledger or "demo.ledger")
    say("\nFor the whole story of a rule:")
    if not args.ledger:
        say(f"  rulekit demo --seed {args.seed} --ledger {ledger}", wrap=False)
    say(f"  rulekit why {ledger} {result.rules[-1].name}", wrap=False)


def _narrate(outcome: "Outcome") -> None:
    if outcome.updates:
        say(f"Episode {outcome.episode}, {'won' if outcome.success else 'lost'}", style="bold")
    for update in outcome.updates:
        say(f"  {update.event:<10} {update.rule.name}: {update.reason}", accent=update.event)
        if update.event == "proposed":
            say(textwrap.indent(str(update.rule), " " * 13), style="dim")
