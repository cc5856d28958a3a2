"""Several processes that record into one ledger at once, against a serial replay of it."""

from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks.durability import work
from rulekit import Beliefs, why
from rulekit.beliefs import checkpoints
from rulekit.beliefs.events import Decided, Observed
from rulekit.beliefs.ledger import FileLedger
from rulekit.beliefs.verification import verify

_PATIENCE = 300  # seconds to wait for the other writers


def share(folder: Path, writers: int, steps: int) -> dict[str, int]:
    """How much was written, in how many turns. Raises `AssertionError` if anything is amiss."""
    ledger, names = folder / "shared", [f"w{n}_" for n in range(writers)]
    together = work.PROCESSES.Barrier(writers, timeout=_PATIENCE)
    with ProcessPoolExecutor(writers, work.PROCESSES, _join, (together,)) as pool:
        views = list(pool.map(_write, [ledger] * writers, names, [steps] * writers))
    found = verify(ledger)
    assert found.sound, found.problem
    with closing(FileLedger(ledger, create=False)) as file:
        events = list(file.read(0))
    log = [event.transition for event in events if isinstance(event, Observed)]
    for name in names:
        own = [each for each in log if str(each.episode).startswith(name)]
        assert own == work.transitions(steps, name), f"the steps of {name} are not as recorded"
    assert sum(isinstance(event, Decided) for event in events) == len(log) == writers * steps

    with Beliefs(folder / "serial") as serial, Beliefs(ledger) as reopened:
        serial.add(work.RULES)
        for event in events:
            if isinstance(event, Decided):
                serial.episode(event.episode).decide(event.purpose, event.rules, event.action)
            elif isinstance(event, Observed):
                serial.record([event.transition])
        expected = _view(serial)
        assert all(view == expected for view in [*views, _view(reopened)]), "the rules differ"
    assert work.head_of(folder / "serial") == work.head_of(ledger), "the records differ"
    turns = sum(1 for _ in groupby(str(each.episode).split("_")[0] for each in log))
    return {"transitions": len(log), "records": found.records, "turns": turns}


def _join(barrier: Any) -> None:
    global _together
    _together, checkpoints.INTERVAL = barrier, work.CHECKPOINT_EVERY


def _write(ledger: Path, name: str, steps: int) -> list[Any]:
    """They all create the ledger at once, and learn as they go."""
    _together.wait()
    with Beliefs(ledger) as beliefs:
        beliefs.add(work.RULES)
        for number, step in enumerate(work.transitions(steps, name)):
            shaping = ["opens"] if number % 8 == 2 else []
            beliefs.episode(step.episode).decide("plan", shaping, step.action)
            beliefs.record([step])
        _together.wait()
        beliefs.record([])  # to catch up
        return _view(beliefs)


def _view(beliefs: Beliefs) -> list[Any]:
    return [why(beliefs, belief.name).to_json() for belief in beliefs]
