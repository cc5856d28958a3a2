"""SIGKILL at random moments. Afterwards the ledger must verify, have all that was acknowledged,
and go on to the very records that an undisturbed process writes.
"""

import shutil
import signal
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from benchmarks.durability import work
from rulekit.beliefs.verification import verify

Job = Callable[..., None]


@dataclass
class Life:
    """What a process said before it ended."""

    exit: int | None = None
    said: dict[str, Any] = field(default_factory=dict)
    phases: list[tuple[str, float]] = field(default_factory=list)
    """Those that it was in, with their starts."""
    lengths: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


def live(job: Job, ledger: Path, size: int, kill: tuple[str, int, float] | None = None) -> Life:
    """Run a job. `kill` is a phase, which of its occurrences, and seconds after that begins."""
    ours, theirs = work.PROCESSES.Pipe(duplex=False)
    process = work.PROCESSES.Process(target=work.watched, args=(job, ledger, size, theirs))
    process.start()
    theirs.close()
    life, deadline = Life(), None
    with ours:
        while True:
            if deadline is not None and (wait := deadline - time.monotonic()) < 0.002:
                time.sleep(max(0, wait))  # polling counts in whole milliseconds
                process.kill()
                deadline = None
            if deadline is not None and not ours.poll(wait - 0.001):
                continue
            try:
                kind, value, moment = ours.recv()
            except EOFError:
                break
            if kind == "begin":
                life.phases.append((value, moment))
                if kill and kill[:2] == (value, len(life.lengths[value])):
                    deadline = moment + kill[2]
            elif kind == "end":
                life.lengths[value].append(moment - life.phases.pop()[1])
            else:
                life.said[kind] = value
    process.join()
    life.exit = process.exitcode
    return life


@dataclass
class Course:
    """A job, the ledger that it starts from, and what it does when nobody kills it."""

    job: Job
    size: int
    start: Path | None
    undisturbed: Life
    head: bytes


def kills(folder: Path, wanted: int, seed: int, *, size: int, episodes: int) -> Counter[str]:
    """How many kills hit each job in each phase. Raises `AssertionError` at the first loss."""
    random, hits = Random(seed), Counter[str]()
    courses = {
        "writer": _courses(folder / "writer", work.record, size),
        "run": _courses(folder / "run", work.play, episodes),
    }
    aims = [
        (name, course, phase)
        for name, (new, old) in courses.items()
        for course, phase in [
            (new, "work"),
            (new, "creation"),
            (old, "migration"),
            (new, "checkpoint"),
            (new, "work"),
            (new, "closing"),
            (old, "work"),
        ]
    ]
    random.shuffle(aims)
    for attempt in range(20 * wanted):
        name, course, phase = aims[attempt % len(aims)]
        lengths = course.undisturbed.lengths[phase]
        moment = phase, random.randrange(len(lengths)), random.uniform(0, median(lengths))
        if hit := _trial(folder / "trial", course, moment):
            hits[f"{name}, {hit}"] += 1
        if hits.total() == wanted:
            return hits
    raise AssertionError(f"only {hits.total()} kills came in time")


def _courses(folder: Path, job: Job, size: int) -> tuple[Course, Course]:
    """One from nothing, and one from a half-done ledger in the format before."""
    folder.mkdir()
    new, half, old, migrated = (folder / name for name in ("new", "half", "old", "migrated"))
    whole = live(job, new, size)
    assert (whole.exit, live(job, half, size // 2).exit) == (0, 0)
    work.copy_in_format_4(half, old)
    rest = live(job, shutil.copy(old, migrated), size)
    assert rest.exit == 0
    return (
        Course(job, size, None, whole, work.head_of(new)),
        Course(job, size, old, rest, work.head_of(migrated)),
    )


def _trial(folder: Path, course: Course, moment: tuple[str, int, float]) -> str | None:
    """The phase in which the process died, unless it had finished."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    ledger = folder / "ledger"
    if course.start:
        shutil.copy(course.start, ledger)
    life = live(course.job, ledger, course.size, moment)
    assert life.exit in (0, -signal.SIGKILL), f"it failed by itself, with {life.exit}"
    if not life.phases:
        return None
    if ledger.exists() or life.said:
        found = verify(ledger, life.said.get("head"))
        assert found.sound, f"after a kill at {moment}: {found.problem}"
        assert found.transitions >= life.said.get("transitions", 0), f"lost at {moment}"
    assert live(course.job, ledger, course.size).exit == 0, f"no resuming after {moment}"
    assert work.head_of(ledger) == course.head, f"other records after a kill at {moment}"
    assert verify(ledger).sound, f"unsound once resumed, after a kill at {moment}"
    assert list(folder.glob("ledger*")) == [ledger], f"not one file after a kill at {moment}"
    return life.phases[-1][0]
