"""The `minigrid-drift` recipe beside its controls, for each kind of switch.

python -m benchmarks.drift [--split dev] [--streams 20] [--jobs 2] [--agents full stale ...]
"""

import argparse
import math
import statistics
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks.intervals import bootstrap, wilson
from rulekit import run
from rulekit.worlds.minigrid import SWITCHES

AGENTS = ("full", "no-gate", "oracle", "stale", "no-rules")
SWITCH = 20
WINDOWS = {"11-20": slice(10, 20), "21-25": slice(20, 25), "26-40": slice(25, 40)}


@dataclass(frozen=True)
class Stream:
    """The stale rules are those about the door that had authority at the switch."""

    wins: tuple[bool, ...]
    had_stale_rule: bool
    counterexamples_to_demotion: float
    is_retired: bool
    episodes_to_successor: float


def play(seed: int, switch: str, agent: Any, split: str) -> Stream:
    control = None if agent == "full" else agent
    result = run(
        "minigrid-drift", seed=seed, split=split, control=control, options={"switch": switch}
    )
    events = [
        (outcome.episode, update.rule.name, update.event)
        for outcome in result.episodes
        for update in outcome.updates
        if update.rule.action.name == "toggle"
    ]
    statuses = ("committed", "demoted", "retired")
    at_switch = {name: event for n, name, event in events if n <= SWITCH and event in statuses}
    stale = [name for name, status in at_switch.items() if status == "committed"]
    later = [event for event in events if event[0] > SWITCH]

    def counterexamples_to_demotion(name: str) -> float:
        own = [event for _, rule, event in later if rule == name]
        lost = [i for i, event in enumerate(own) if event in ("demoted", "retired")]
        return own[: lost[0]].count("refuted") if lost else math.inf

    # A successor is a rule that was committed after the switch and never met a counterexample.
    final = {belief.name: belief for belief in result.rules}
    commits = (
        episode - SWITCH
        for episode, name, event in later
        if event == "committed" and final[name].status == "committed"
        if not final[name].counterexamples
    )
    return Stream(
        tuple(outcome.success for outcome in result.episodes),
        bool(stale),
        max(map(counterexamples_to_demotion, stale), default=0),
        bool(stale) and all(final[name].status == "retired" for name in stale),
        min(commits, default=math.inf),
    )


def success(streams: Sequence[Stream], window: slice) -> str:
    """The wider of two intervals: a bootstrap alone has no width when every episode is won."""
    shares = [statistics.mean(stream.wins[window]) for stream in streams]
    wins = [win for stream in streams for win in stream.wins[window]]
    lows, highs = zip(
        bootstrap(shares, statistics.fmean), wilson(sum(wins), len(wins)), strict=True
    )
    return f"{100 * statistics.mean(wins):.1f} ({100 * min(lows):.1f}-{100 * max(highs):.1f})"


def recovery(streams: Sequence[Stream]) -> str:
    stale = [stream for stream in streams if stream.had_stale_rule]
    delays = [stream.episodes_to_successor for stream in streams]
    low, high = bootstrap(delays, statistics.median)
    return (
        f"{len(stale)} of {len(streams)} "
        f"| {sum(s.counterexamples_to_demotion <= 2 for s in stale)} of {len(stale)} "
        f"| {sum(s.is_retired for s in stale)} of {len(stale)} "
        f"| {statistics.median(delays):g} ({low:g}-{high:g}) "
        f"| {sum(delay <= 5 for delay in delays)} of {len(delays)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("test", "dev"), default="test")
    parser.add_argument("--streams", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--agents", nargs="+", choices=AGENTS, default=AGENTS)
    args = parser.parse_args()

    print(f"| Switch | Agent | {' | '.join(f'Episodes {name}' for name in WINDOWS)} |")
    print("| --- " * 5 + "|")
    full = {}
    with ProcessPoolExecutor(args.jobs) as pool:
        for number, switch in enumerate(SWITCHES):
            seeds = range(number * args.streams, (number + 1) * args.streams)
            for agent in args.agents:
                stream = partial(play, switch=switch, agent=agent, split=args.split)
                streams = list(pool.map(stream, seeds))
                cells = " | ".join(success(streams, window) for window in WINDOWS.values())
                print(f"| {switch} | {agent} | {cells} |", flush=True)
                if agent == "full":
                    full[switch] = streams
    print(
        "\n| Switch | Had a committed door rule | Demoted within 2 counterexamples | Retired "
        "| Episodes to a committed successor, median | Within 5 |"
    )
    print("| --- " * 6 + "|")
    for switch, streams in full.items():
        print(f"| {switch} | {recovery(streams)} |")


if __name__ == "__main__":
    main()
