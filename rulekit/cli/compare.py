"""Compare the ways for a model to act, on the same episodes of a recipe."""

import argparse
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from rulekit.cli.models import add_model_options, model_of, note_usage
from rulekit.cli.output import note, print_json, progress, say
from rulekit.cli.stream_options import add_probe, add_stream, pack_of
from rulekit.cli.tables import print_table
from rulekit.cli.workers import add_workers

if TYPE_CHECKING:
    from rulekit.worlds.comparison import Arm, Comparison


def configure(parser: argparse.ArgumentParser) -> None:
    add_stream(parser)
    add_probe(parser)
    add_workers(parser, "play")
    add_model_options(parser, required=True)


def run(args: argparse.Namespace) -> int:
    from rulekit.parallel import hire
    from rulekit.worlds.comparison import compare

    model = model_of(args)
    with (
        note_usage(model),
        redirect_stdout(sys.stderr),
        hire(args.jobs, args.ray) as workers,
        progress("episodes") as report,
    ):
        result = compare(
            args.recipe,
            model,
            seed=args.seed,
            episodes=args.episodes,
            split=args.split,
            options=dict(args.set),
            pack=pack_of(args),
            probe=args.probe,
            workers=workers if args.jobs > 1 or args.ray else None,
            watch=_note_arm,
            progress=report,
        )
    if args.json:
        print_json(result.to_json())
    else:
        _print_success(result)
        _print_neglect(result, args.probe)
    return 0


def _note_arm(arm: "Arm") -> None:
    """So that a later failure does not take everything with it."""
    note(f"{arm.name}: won {arm.wins} of {len(arm.bands)} in {arm.steps:,} steps; {arm.usage}")


def _print_success(result: "Comparison") -> None:
    by = "with the true rules" if result.reference.control else "as it learns"
    say(f"Wins of {result.model}, by the steps that the planner takes {by}:\n")
    rows = [
        [arm.name, f"{arm.wins}/{len(arm.bands)}"]
        + [f"{wins}/{episodes}" for wins, episodes in arm.by_length().values()]
        for arm in result.arms
    ]
    print_table(["agent", "all", *result.arms[0].by_length()], rows)


def _print_neglect(result: "Comparison", probe: bool) -> None:
    say("\nSteps, those of them with neglect, and their cost:\n")
    rows = []
    for arm in result.arms:
        found, cost = arm.run.neglect, arm.tokens_per_step
        misstated = found.misstated if arm.run.actor == "evu" else "-"
        probed = [f"{found.probed_wrong}/{found.probed}"] * probe
        tokens = "-" if cost is None else round(cost)
        rows.append(
            [arm.name, arm.steps, found.repeated, misstated, found.against_rules, *probed, tokens]
        )
    neglect = ["repeated", "misstated", "against rules", *["probe"] * probe]
    print_table(["agent", "steps", *neglect, "tokens/step"], rows)
