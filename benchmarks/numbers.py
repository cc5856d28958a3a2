"""How well `learn` finds thresholds and numeric laws, and how often it finds false ones.

python -m benchmarks.numbers [--split dev] [--worlds 5] [--gate statistical] [KIND ...]
"""

import argparse
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from benchmarks.intervals import wilson
from benchmarks.number_worlds import LAWS, World
from rulekit import Beliefs, Gate, Program, Transition
from rulekit.engine.prediction import Prediction, predict_each
from rulekit.engine.search.thresholds import bounds_in
from rulekit.language.facts import Fact, Value
from rulekit.language.rules import Comparison, Expression, Operation, Rule, Variable, leaves

TRANSITIONS, HELD_OUT = 200, 400
FOUND = 0.97
"""A law is found if the committed rules get this share of the held-out steps right."""

FIRST_SEED = {"test": 0, "dev": 1000}
GATES = {"count": Gate(), "statistical": Gate(noise=0)}


@dataclass(frozen=True)
class Score:
    right: float
    unaided: float
    """The share that is right with no rule but that the action succeeds."""
    numeric_rules: int
    cut_error: float | None
    slope_error: float | None
    seconds: float


def score(world: World, gate: Gate) -> Score:
    beliefs, start = Beliefs(gate=gate), time.process_time()
    beliefs.record(world.log(TRANSITIONS, "learn"))
    seconds, program = time.process_time() - start, beliefs.committed()
    held_out = world.log(HELD_OUT, "held")
    cuts = [cut for rule in program.rules for cut in _cuts(rule)]
    amounts = [shift.amount for rule in program.rules for shift in rule.shifts]
    slopes = [slope for amount in amounts for slope in _slopes(amount)]
    return Score(
        _share_right(world, program, held_out),
        statistics.mean(_is_right(world, Prediction(ok=True), step, ()) for step in held_out),
        sum(bool(rule.shifts or _cuts(rule)) for rule in program.rules),
        max((float(abs(cut - world.cut)) for cut in cuts), default=None),
        min((float(abs(slope / world.slope - 1)) for slope in slopes), default=None),
        seconds,
    )


def _share_right(world: World, program: Program, log: Sequence[Transition]) -> float:
    predictions = predict_each(program, [(step.before, step.action) for step in log])
    rules = {rule.name: rule for rule in program.rules}
    return statistics.mean(
        _is_right(world, each, step, [rules[name] for name in each.rules])
        for each, step in zip(predictions, log, strict=True)
    )


def _is_right(world: World, said: Prediction, step: Transition, rules: Sequence[Rule]) -> bool:
    """The outcome and the whole next state. In the `direction` world, only whether it rises."""
    if world.kind == "direction":
        claims = {shift.moves.value for rule in rules for shift in rule.shifts}
        return said.ok == step.ok and claims == ({"rises"} if step.changes() else set())
    expected = sorted(map(_split, (step.before.true - said.remove) | said.add))
    actual = sorted(map(_split, step.after.true))
    return (
        said.ok == step.ok
        and len(expected) == len(actual)
        and all(
            ours == theirs and abs(x - y) <= world.tolerance
            for (ours, x), (theirs, y) in zip(expected, actual, strict=True)
        )
    )


def _split(fact: Fact) -> tuple[tuple[Value, ...], Decimal]:
    """A fact without its number, and the number."""
    *rest, last = fact.name, *fact.args
    return ((*rest, last), Decimal(0)) if isinstance(last, str) else (tuple(rest), Decimal(last))


def _cuts(rule: Rule) -> list[Decimal]:
    bounds = (c for c in bounds_in(leaves(rule.conditions)) if isinstance(c, Comparison))
    return [Decimal(n) for c in bounds for n in c.args if isinstance(n, int | Decimal)]


def _slopes(amount: Expression | None) -> Iterator[Decimal]:
    match amount:
        case Operation("*", (int() | Decimal() as slope, Variable())):
            yield Decimal(slope)
        case Operation(_, parts):
            yield from (slope for part in parts for slope in _slopes(part))


def _worst(errors: Sequence[float | None], form: str) -> str:
    known = [error for error in errors if error is not None]
    return f"{statistics.median(known):{form}}, at most {max(known):{form}}" if known else "-"


def _share(part: int, whole: int) -> str:
    low, high = wilson(part, whole)
    return f"{part} of {whole} ({low:.2f}-{high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(LAWS))
    parser.add_argument("--split", choices=FIRST_SEED, default="test")
    parser.add_argument("--worlds", type=int, default=5, help="of each kind")
    parser.add_argument("--gate", choices=GATES, default="count")
    args = parser.parse_args()
    seeds = range(FIRST_SEED[args.split], FIRST_SEED[args.split] + args.worlds)

    print("| Law | Found | Steps right | Without rules | Threshold error | Slope error | CPU s |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    found, false = list[bool](), dict[str, list[int]]()
    for kind in args.kinds or LAWS:
        scores = [score(World.generate(kind, seed), GATES[args.gate]) for seed in seeds]
        if kind.startswith("random"):
            false[kind] = [each.numeric_rules for each in scores]
            continue
        found += (own := [each.right >= FOUND for each in scores])
        print(
            f"| {kind} | {sum(own)} of {len(own)} | {statistics.mean(s.right for s in scores):.1%} "
            f"| {statistics.mean(s.unaided for s in scores):.1%} "
            f"| {_worst([s.cut_error for s in scores], '.1f')} "
            f"| {_worst([s.slope_error for s in scores], '.1%')} "
            f"| {statistics.median(s.seconds for s in scores):.1f} |",
            flush=True,
        )
    if found:
        print(f"\nLaws found: {_share(sum(found), len(found))}")
    for kind, counts in false.items():
        worlds = _share(sum(map(bool, counts)), len(counts))
        print(f"{kind}: {sum(counts)} false numeric rules, in {worlds} worlds")


if __name__ == "__main__":
    main()
