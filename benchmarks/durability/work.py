"""What the processes under test do, and how they say where they are."""

import json
import multiprocessing
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from random import Random
from typing import Any

from rulekit import Beliefs, Fact, State, Transition
from rulekit.beliefs import checkpoints
from rulekit.beliefs.ledger import APPLICATION_ID, FileLedger
from rulekit.beliefs.migrations import MIGRATIONS
from rulekit.cli import main

RULES = """
rule opens { when push(D) then open(D) }
rule sticks { when push(D) if jammed(D) then fails }
rule shuts { when pull(D) if open(D) then not open(D) }
rule rings { when pull(D) then rung(D) }
"""
RECIPE = Path(__file__).parents[2] / "examples" / "lamps.toml"
CHECKPOINT_EVERY = 60
"""Records. Far fewer than usual, so that a short run writes many checkpoints."""

# Each process is forked from one that has imported rulekit, which is most of a short run's time.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([__name__, "rulekit.worlds.streams"])

Tell = Callable[[str, Any], None]


def transitions(count: int, name: str = "e") -> list[Transition]:
    """Doors that open unless they are jammed, in episodes of four steps."""
    random, log = Random(name), []
    for number in range(count):
        door = f"door_{random.randrange(50)}"
        facts = {Fact("near", (door, f"room_{random.randrange(9)}")) for _ in range(8)}
        is_jammed, is_push = random.random() < 0.1, random.random() < 0.7
        facts |= {Fact("jammed", (door,))} if is_jammed else set()
        shut, opened = State(frozenset(facts)), State(frozenset({*facts, Fact("open", (door,))}))
        if is_push:
            step = shut, Fact("push", (door,)), shut if is_jammed else opened, not is_jammed
        else:
            step = opened, Fact("pull", (door,)), shut, True
        log.append(Transition(f"{name}{number // 4}", number % 4, *step))
    return log


def record(ledger: Path, count: int, tell: Tell) -> None:
    """Go on until the ledger has `count` transitions, one call for each."""
    log = transitions(count)
    with Beliefs(ledger, learn=False) as beliefs:
        beliefs.add(RULES)
        for transition in log[len(beliefs.store.knowledge.transitions) :]:
            beliefs.record([transition])
            tell("transitions", len(beliefs.store.knowledge.transitions))


def play(ledger: Path, episodes: int, tell: Tell) -> None:
    """`rulekit run`, until the ledger has this many episodes."""
    left = episodes
    if ledger.exists():
        with Beliefs(ledger) as beliefs:
            left -= len(beliefs.store.knowledge.ended)
    if left:
        command("run", RECIPE, "--episodes", left, "--json", "--ledger", ledger)


def command(*words: object) -> None:
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    if code := main(list(map(str, words))):
        raise SystemExit(code)


def watched(job: Callable[..., None], ledger: Path, size: int, pipe: Any) -> None:
    """Do a job, and send word of each phase that begins or ends and of each commit."""

    def tell(kind: str, value: Any) -> None:
        pipe.send((kind, value, time.monotonic()))

    def announce(owner: Any, name: str, phase: Callable[..., str | None]) -> None:
        function = getattr(owner, name)

        def announced(*args: Any, **options: Any) -> Any:
            if not (now := phase(*args)):
                return function(*args, **options)
            tell("begin", now)
            result = function(*args, **options)
            tell("end", now)
            return result

        setattr(owner, name, announced)

    writing = FileLedger.writing

    @contextmanager
    def acknowledged(self: FileLedger) -> Iterator[None]:
        with writing(self):
            yield
            head = self.ask("SELECT hash FROM head WHERE records")
        if head:
            tell("head", head[0][0])

    checkpoints.INTERVAL = CHECKPOINT_EVERY
    FileLedger.writing = acknowledged
    announce(Beliefs, "__init__", lambda *_: None if ledger.exists() else "creation")
    announce(FileLedger, "_migrate", lambda *_: "migration")
    announce(checkpoints, "save", lambda *_: "checkpoint")
    announce(Beliefs, "close", lambda *_: "closing")
    tell("begin", "work")
    job(ledger, size, tell)
    tell("end", "work")


def head_of(ledger: Path) -> bytes:
    """Equal heads mean equal records, from the first to the last."""
    with closing(sqlite3.connect(ledger)) as db:
        return db.execute("SELECT hash FROM events ORDER BY id DESC LIMIT 1").fetchone()[0]


def copy_in_format_4(ledger: Path, copy: Path) -> None:
    with closing(sqlite3.connect(copy)) as db, db:
        for step in (step for migration in MIGRATIONS[:4] for step in migration):
            db.execute(step)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute("PRAGMA user_version = 4")
        db.execute("ATTACH ? AS new", (str(ledger),))
        db.execute("INSERT INTO main.events SELECT id, kind, body FROM new.events")


def write_log(path: Path, log: Sequence[Transition]) -> None:
    path.write_text("".join(json.dumps(each.to_json()) + "\n" for each in log), "utf-8")
