"""Watch an agent learn a rule in MiniGrid, lose it when the world drifts, and recover."""

import argparse
import textwrap
from typing import TYPE_CHECKING

from rulekit.cli.arguments import add_ledger
from rulekit.cli.output import COLOURS, console, print_beliefs, print_json
from rulekit.cli.run import print_outcomes

if TYPE_CHECKING:
    from rulekit.loop.agent import Outcome

_RECIPE = "minigrid-drift"
_INTRODUCTION = """\
A MiniGrid room: five keys, a locked door, three tries. The agent starts with no rules.
After episode {switch}, a different law decides which key opens the door. The agent is not told.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="which stream (default 0)")
    add_ledger(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.worlds import streams
    from rulekit.worlds.recipes import Recipe

    if args.json:
        print_json(streams.run(_RECIPE, seed=args.seed, ledger=args.ledger).to_json())
        return 0
    switch = Recipe.load(_RECIPE).options["switch_after"]
    print(_INTRODUCTION.format(switch=switch))

    def narrate(outcome: "Outcome") -> None:
        _narrate(outcome)
        if outcome.episode == switch:
            console().print("\n----- the law of the door changes -----\n", style="bold")

    result = streams.run(_RECIPE, seed=args.seed, ledger=args.ledger, watch=narrate)
    print()
    print_outcomes(result.episodes)
    print_beliefs(result.rules)
    ledger = args.ledger or "demo.ledger"
    first = "" if args.ledger else f"rulekit demo --ledger {ledger} && "
    print(f"\nFor the whole story of a rule: {first}rulekit why {ledger} {result.rules[-1].name}")
    return 0


def _narrate(outcome: "Outcome") -> None:
    from rich.text import Text

    if outcome.updates:
        result = "won" if outcome.success else "lost"
        console().print(f"Episode {outcome.episode}, {result}", style="bold")
    for update in outcome.updates:
        event = (f"{update.event:<10}", COLOURS[update.event])
        line = Text.assemble("  ", event, f" {update.rule.name}: {update.reason}")
        console().print(line, soft_wrap=True)
        if update.event == "proposed":
            console().print(textwrap.indent(str(update.rule), " " * 13), style="dim")
