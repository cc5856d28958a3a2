"""A disk that fills up. Each command must exit with 3, and lose nothing that it acknowledged."""

import os
import resource
import shutil
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.durability import work
from benchmarks.durability.kills import Job, live
from rulekit import RunError
from rulekit.beliefs.verification import verify

_MOST_ROOM = 600_000  # bytes
_LARGEST_DISK = 64 << 20


def full_disks(
    folder: Path, trials: int, seed: int, *, size: int, episodes: int, disk: Path | None = None
) -> Counter[str]:
    """How often each job met a full disk. Raises `AssertionError` at the first loss.

    `disk` is a folder on a small file system, to fill. Without one, the size of a file is limited.
    """
    if disk and shutil.disk_usage(disk).total > _LARGEST_DISK:
        raise SystemExit(f"{disk} is not on a small file system, so it will not be filled")
    random, met = Random(seed), Counter[str]()
    work.write_log(log := folder / "log.jsonl", work.transitions(size, "logged"))
    start = folder / "start"
    assert live(work.record, start, 10).exit == 0
    jobs: list[tuple[str, Job, int, Path | None]] = [
        ("writer", work.record, size, None),
        ("writer", work.record, size, start),
        ("run", work.play, episodes, None),
        ("learn", partial(_learn, log), size, start),
    ]
    heads = []
    for number, (_, job, amount, before) in enumerate(jobs):
        whole = _ledger_in(folder / f"whole{number}", before)
        assert live(job, whole, amount).exit == 0
        heads.append(work.head_of(whole))
    for trial in range(trials):
        (name, job, amount, before), head = jobs[trial % len(jobs)], heads[trial % len(jobs)]
        place = (disk or folder) / "full-disk-trial"
        ledger, room = _ledger_in(place, before), int(_MOST_ROOM * random.random() ** 3)
        (output := place / "out.rules").write_text("old")
        if disk:
            (place / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - room))
        life = live(partial(_cramped, job, None if disk else room), ledger, amount)
        (place / "ballast").unlink(missing_ok=True)
        where = f"{name}, with room for {room} bytes"
        assert life.exit in (0, 3), f"{where}: exit {life.exit}"
        if life.exit:
            met[name] += 1
            assert output.read_text() == "old", f"{where}: the output changed"
            assert not list(place.glob(".*")), f"{where}: a draft is left"
            if ledger.exists() or life.said:
                found = verify(ledger, life.said.get("head"))
                assert found.sound, f"{where}: {found.problem}"
            assert live(job, ledger, amount).exit == 0, f"{where}: no going on"
        assert work.head_of(ledger) == head, f"{where}: other records"
        shutil.rmtree(place)
    return met


def _ledger_in(folder: Path, start: Path | None) -> Path:
    folder.mkdir()
    if start:
        shutil.copy(start, folder / "ledger")
    return folder / "ledger"


def _learn(log: Path, ledger: Path, *_: object) -> None:
    work.command("learn", log, "-o", ledger.with_name("out.rules"), "--ledger", ledger)


def _cramped(job: Job, limit: int | None, *arguments: object) -> None:
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    if limit is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    try:
        job(*arguments)
    except RunError:
        sys.exit(3)
