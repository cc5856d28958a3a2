"""Watch an agent learn a rule in MiniGrid, lose it when the world drifts, and recover."""

import argparse
import shlex
import textwrap
from typing import TYPE_CHECKING

from rulekit.cli.arguments import add_ledger, add_seed
from rulekit.cli.output import print_json, say
from rulekit.cli.tables import print_beliefs, print_outcomes

if TYPE_CHECKING:
    from rulekit.loop.agent import Outcome

_RECIPE = "minigrid-drift"
_INTRODUCTION = """\
A MiniGrid room: five keys, a locked door, three tries. The agent has no rules.
After episode {switch}, another law says which key opens the door. It is not told.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_seed(parser)
    add_ledger(parser)


def run(args: argparse.Namespace) -> int:
    from rulekit.worlds import streams
    from rulekit.worlds.recipes import Recipe

    if args.json:
        print_json(streams.run(_RECIPE, seed=args.seed, ledger=args.ledger).to_json())
        return 0
    switch = Recipe.load(_RECIPE).options["switch_after"]
    say(_INTRODUCTION.format(switch=switch))

    def narrate(outcome: "Outcome") -> None:
        _narrate(outcome)
        if outcome.episode == switch:
            say("\n----- the law of the door changes -----\n", style="bold")

    result = streams.run(_RECIPE, seed=args.seed, ledger=args.ledger, watch=narrate)
    say("")
    print_outcomes(result.episodes)
    print_beliefs(result.rules)
    ledger = shlex.quote(args.ledger or "demo.ledger")
    say("\nFor the whole story of a rule:")
    if not args.ledger:
        say(f"  rulekit demo --seed {args.seed} --ledger {ledger}", wrap=False)
    say(f"  rulekit why {ledger} {result.rules[-1].name}", wrap=False)
    return 0


def _narrate(outcome: "Outcome") -> None:
    if outcome.updates:
        say(f"Episode {outcome.episode}, {'won' if outcome.success else 'lost'}", style="bold")
    for update in outcome.updates:
        say(f"  {update.event:<10} {update.rule.name}: {update.reason}", accent=update.event)
        if update.event == "proposed":
            say(textwrap.indent(str(update.rule), " " * 13), style="dim")
