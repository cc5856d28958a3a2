"""What checking a log in shards costs and gains, and what a billion transitions would need.

    python -m benchmarks.speed.shards [--transitions N] [--jobs N] [--world NAME]

`rulekit audit` is run as a whole process, serially and with `--jobs`, with a ledger and without, on
a log and on its first half. The two sides must give the same JSON and the same records. A cost per
transition is the difference between the two lengths, so starting up is no part of it. The estimate
multiplies that cost out, and so assumes that it stays as it is.
"""

import argparse
import hashlib
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed import workload

BILLION = 10**9
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Reading:
    """Of one audit, in seconds and bytes."""

    wall: float
    coordinator: float
    workers: float
    memory: int
    worker_memory: int
    disk: int
    result: tuple[str, str | None]


def audit(rules: Path, log: Path, jobs: int, has_ledger: bool) -> Reading:
    ledger, usage = log.with_name("ledger"), log.with_name("usage.json")
    line = ["audit", rules, log, "--json", "--jobs", jobs, *["--ledger", ledger] * has_ledger]
    start = time.perf_counter()
    done = subprocess.run(_calling("metered", usage, *line), capture_output=True, text=True)
    wall = time.perf_counter() - start
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(done.stderr)
    disk, records = (ledger.stat().st_size, _digest(ledger)) if has_ledger else (0, None)
    ledger.unlink(missing_ok=True)
    result = hashlib.sha256(done.stdout.encode()).hexdigest(), records
    return Reading(wall, *json.loads(usage.read_text()), disk, result)


def metered(usage: str, *line: str) -> None:
    """Be the command, and then write down what it and its workers used."""
    from rulekit.cli import main

    code = main(line)
    own, theirs = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = [each.ru_utime + each.ru_stime for each in (own, theirs)]
    peaks = [each.ru_maxrss * _RSS_UNIT for each in (own, theirs)]
    Path(usage).write_text(json.dumps([*seconds, *peaks]))
    sys.exit(code)


def shipped(rules: str, log: str) -> None:
    """Print the bytes that go to workers and come back, for each transition."""
    from rulekit import Beliefs, load_rules, read_log
    from rulekit.beliefs.shards import check_ahead
    from rulekit.parallel import Workers, tasks

    sizes = [0, 0]

    class Scales(Workers):
        def map(self, function: Callable, items: Iterable, ahead: Any = None) -> Iterator:
            for item in items:
                reply = tasks.perform(task := tasks.pack(function, item))
                sizes[:] = sizes[0] + len(task), sizes[1] + len(reply)
                yield tasks.unpack(reply)

    beliefs, transitions = Beliefs(learn=False), list(read_log(log))
    beliefs.add(load_rules(rules))
    beliefs.store.record(transitions, check_ahead=partial(check_ahead, Scales()))
    print(*(size / len(transitions) for size in sizes))


def report(world: str, size: int, jobs: int, folder: Path) -> None:
    rules, sample = workload.write(folder, world, min(size, 4000))
    logs = [workload.write(folder, world, length)[1] for length in (size // 2, size)]
    counted = subprocess.run(_calling("shipped", rules, sample), stdout=subprocess.PIPE, check=True)
    out, back = map(float, counted.stdout.split())
    line = logs[1].stat().st_size / size
    print(f"\n{world}: {size:,} transitions, {jobs} workers, {os.cpu_count()} cores")
    print(f"  bytes per transition: {line:,.0f} of log, {out:,.0f} shipped, {back:,.0f} returned")
    print(f"  a billion: {_tb(line)} of log, {_tb(out + back)} between processes")
    for has_ledger in (False, True):
        serial, sharded = ([audit(rules, log, n, has_ledger) for log in logs] for n in (1, jobs))
        if [each.result for each in serial] != [each.result for each in sharded]:
            sys.exit(f"{world}: the results in shards are not those of the serial run")
        print(f"  {'with' if has_ledger else 'without'} a ledger; results equal")
        _print_costs(serial, sharded, size - size // 2)


def _print_costs(serial: list[Reading], sharded: list[Reading], more: int) -> None:
    def each(readings: list[Reading], measure: str) -> float:
        return (getattr(readings[1], measure) - getattr(readings[0], measure)) / more

    alone, own = each(serial, "coordinator"), each(sharded, "coordinator")
    theirs, growth = each(sharded, "workers"), max(each(sharded, "memory"), 0)
    if min(alone, own, theirs) <= 0:
        sys.exit("the log is too short to tell its cost from noise")
    (half, whole), walls = sharded, (serial[1].wall, sharded[1].wall)
    lines = [
        f"wall: {walls[0]:.1f} s serial, {walls[1]:.1f} s in shards ({walls[0] / walls[1]:.2f}x)",
        f"CPU per transition: {1e6 * alone:,.0f} us serial; in shards, "
        f"{1e6 * own:,.0f} us in the coordinator and {1e6 * theirs:,.0f} us in workers",
        f"at best {alone / own:.1f}x, with {math.ceil(theirs / own)} workers on cores of their own",
        f"peak memory: coordinator {half.memory / 1e6:,.0f} MB at half, "
        f"{whole.memory / 1e6:,.0f} MB in all; a worker {whole.worker_memory / 1e6:,.0f} MB",
        f"a billion: {_hours(alone)} serial; in shards, {_hours(own)} of the coordinator's core "
        f"and {_hours(theirs)} of the workers'",
        f"a billion: {(whole.memory + growth * BILLION) / 1e9:,.1f} GB of memory, "
        f"if it went on growing by {growth:,.0f} bytes per transition",
    ]
    if disk := each(sharded, "disk"):
        lines.append(f"a billion: {_tb(disk)} of ledger, at {disk:,.0f} bytes per transition")
    print(*(f"    {line}" for line in lines), sep="\n", flush=True)


def _calling(function: str, *arguments: object) -> list[str]:
    """In a new process, as a child starts with the peak memory of its parent."""
    script = f"import sys; from benchmarks.speed import shards; shards.{function}(*sys.argv[1:])"
    return [sys.executable, "-c", script, *map(str, arguments)]


def _digest(ledger: Path) -> str:
    import sqlite3

    digest = hashlib.sha256()
    with closing(sqlite3.connect(ledger)) as database:
        for row in database.execute("SELECT kind, body FROM events ORDER BY id"):
            digest.update(repr(row).encode())
    return digest.hexdigest()


def _hours(seconds_each: float) -> str:
    return f"{seconds_each * BILLION / 3600:,.0f} h"


def _tb(bytes_each: float) -> str:
    return f"{bytes_each * BILLION / 1e12:.2f} TB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--transitions", type=int, default=60_000, metavar="N")
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="2 or more")
    parser.add_argument("--world", choices=workload.WORLDS, action="append")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.world or workload.WORLDS:
            report(name, args.transitions, max(args.jobs, 2), Path(scratch))
