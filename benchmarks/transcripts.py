"""Learn from real ALFWorld transcripts, and foresee the failed steps of other games.

    python -m benchmarks.transcripts knowagent.jsonl [--part report] [--games 50 --repeats 10]

A hash of its name puts each game in `dev` or in `report`. Rules are learned from games of `dev`.
They predict `report`, or with `--part dev` the rest of `dev`. Every failed step counts for recall,
malformed commands included. Intervals are from resampling whole games.
"""

import argparse
import hashlib
import json
import os
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.intervals import bootstrap
from rulekit import Program, Transition, learn, load_rules, read_log
from rulekit.engine.prediction import predict_each
from rulekit.errors import RulekitError
from rulekit.files import open_text


class Tally(NamedTuple):
    """Of one game's steps."""

    foreseen: int
    alarms: int
    failures: int


def part_of(game: str) -> str:
    return "report" if hashlib.sha256(game.encode()).digest()[0] % 2 else "dev"


def learned_from(lines: Sequence[str]) -> tuple[Program, float]:
    """The rules file that `rulekit learn` writes, and the CPU seconds that it takes."""
    with TemporaryDirectory() as folder:
        log, rules = Path(folder, "log.jsonl"), Path(folder, "learned.rules")
        log.write_text("".join(lines), "utf-8")
        start = time.process_time()
        learn(log, output=rules)
        return load_rules(rules), time.process_time() - start


def report(program: Program, steps: Sequence[Transition]) -> None:
    predictions = predict_each(program, [(step.before, step.action) for step in steps])
    games: dict[object, list[tuple[bool, bool]]] = defaultdict(list)
    missed: Counter[str] = Counter()
    for step, prediction in zip(steps, predictions, strict=True):
        games[step.group].append((prediction.ok is False, step.ok is False))
        if step.ok is False and prediction.ok is not False:
            missed[step.action.name + f" ({step.error})" * bool(step.error)] += 1
    tallies = [
        Tally(sum(map(all, rows)), sum(said for said, _ in rows), sum(was for _, was in rows))
        for rows in games.values()
    ]
    print(f"  on {len(games)} other games, {len(steps):,} steps")
    print(f"  precision {_share([(t.foreseen, t.alarms) for t in tallies])}")
    print(f"  recall    {_share([(t.foreseen, t.failures) for t in tallies])}")
    print("  missed   ", ", ".join(f"{n} {kind}" for kind, n in missed.most_common()))


def _share(pairs: Sequence[tuple[int, int]]) -> str:
    def ratio(games: Sequence[int]) -> float:
        return sum(pairs[g][0] for g in games) / max(1, sum(pairs[g][1] for g in games))

    games = range(len(pairs))
    low, high = bootstrap(games, ratio)
    hits, total = map(sum, zip(*pairs, strict=True))
    return f"{ratio(games):.3f} ({low:.3f} to {high:.3f}), {hits:,} of {total:,}"


def measure(path: str, part: str, size: int | None, repeats: int) -> None:
    with open_text(path) as stream:
        records = [(json.loads(line)["name"], line) for line in stream]
    dev = sorted({game for game, _ in records if part_of(game) == "dev"})
    size = min(size or (len(dev) if part == "report" else len(dev) // 2), len(dev))
    steps = [step for step in read_log(path) if part_of(str(step.group)) == part]
    for seed in range(repeats):
        chosen = set(Random(seed).sample(dev, size))
        lines = [line for game, line in records if game in chosen]
        program, seconds = learned_from(lines)
        print(f"{size} games, {len(lines)} transcripts: learned in {seconds:.0f} CPU s")
        report(program, [step for step in steps if step.group not in chosen])
        for rule in (rule for rule in program.rules if rule.outcome is False and repeats == 1):
            print(" ", *str(rule).split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    data = os.path.join(os.environ.get("RULEKIT_TEST_DATA", ""), "alfworld-logs", "knowagent.jsonl")
    parser.add_argument("log", nargs="?", default=data, help="by default, in RULEKIT_TEST_DATA")
    parser.add_argument("--part", choices=["dev", "report"], default="dev", help="what to predict")
    parser.add_argument("--games", type=int, metavar="N", help="learn from N games, drawn by lot")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="draw N times")
    args = parser.parse_args()
    try:
        measure(args.log, args.part, args.games, args.repeats)
    except RulekitError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
