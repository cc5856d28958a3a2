"""Running each variant of some recipes with each of several seeds, and summing them up."""

import json
import os
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rulekit.errors import InputError, RulekitError, RunError
from rulekit.files import StrPath, read_text, require_writable, write_bytes, write_text
from rulekit.language.diagnostics import RuleError
from rulekit.llm import Model
from rulekit.parallel import Workers
from rulekit.worlds import streams
from rulekit.worlds.controls import keeps_a_ledger
from rulekit.worlds.shares import map_sharing
from rulekit.worlds.variants import Variant

Document = dict[str, Any]
"""A run, as `Run.to_json` gives it."""

_MAX_CHARACTERS = 1_000_000_000


@dataclass(frozen=True, slots=True)
class Spread:
    """Over seeds. `sd` is the sample standard deviation, which one seed does not have."""

    mean: float
    sd: float | None

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        return cls(statistics.fmean(values), statistics.stdev(values) if values[1:] else None)


@dataclass(frozen=True, slots=True)
class Series:
    """A variant's runs, by seed."""

    variant: Variant
    runs: dict[int, Document]

    @property
    def success(self) -> Spread:
        """The share of episodes won."""
        return self._per_episode("success")

    @property
    def steps(self) -> Spread:
        return self._per_episode("steps")

    @property
    def committed(self) -> Spread:
        """How many rules ended so."""
        statuses = ([rule["status"] for rule in run["rules"]] for run in self.runs.values())
        return Spread.of([each.count("committed") for each in statuses])

    def to_json(self) -> dict[str, Any]:
        spreads = {name: asdict(getattr(self, name)) for name in ("success", "steps", "committed")}
        runs = [{"seed": seed} | run for seed, run in self.runs.items()]
        return self.variant.to_json() | spreads | {"runs": runs}

    def _per_episode(self, key: str) -> Spread:
        streams = (run["episodes"] for run in self.runs.values())
        return Spread.of([statistics.fmean(episode[key] for episode in each) for each in streams])


@dataclass(frozen=True, slots=True)
class Sweep:
    series: tuple[Series, ...]
    reused: int
    """How many of the runs were in the folder already."""

    def to_json(self) -> dict[str, Any]:
        return {"variants": [series.to_json() for series in self.series]}


class _Task(NamedTuple):
    variant: Variant
    seed: int
    digest: str
    has_ledger: bool

    @property
    def name(self) -> str:
        return self.variant.name(self.seed)


def sweep(
    variants: Sequence[Variant],
    seeds: Sequence[int],
    workers: Workers,
    *,
    model: Model | None = None,
    folder: StrPath | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Sweep:
    """Each run is what `run` gives from a new ledger, with nobody to approve an experiment.

    The `folder` gets each run's result and ledger, and a run that it has is not played again.
    The runs that are played share the model's budget equally. The first failure ends the sweep.
    """
    digests = [variant.digest(model) for variant in variants]
    # Seed by seed, so that a variant that cannot work is found out in the first round.
    tasks = [
        _Task(variant, seed, digest, folder is not None and keeps_a_ledger(variant.control))
        for seed in seeds
        for variant, digest in zip(variants, digests, strict=True)
    ]
    shelf = None if folder is None else _Shelf(folder, tasks)
    runs = {at: run for at, task in enumerate(tasks) if shelf and (run := shelf.get(task))}
    reused, missing = len(runs), [at for at in range(len(tasks)) if at not in runs]
    played = map_sharing(workers, model, _play, [tasks[at] for at in missing])
    for at, (runs[at], ledger) in zip(missing, played, strict=True):
        if shelf:
            shelf.put(tasks[at], runs[at], ledger)
        if progress:
            progress(len(tasks), len(runs))
    series = (
        Series(
            variant, {tasks[at].seed: runs[at] for at in range(first, len(tasks), len(variants))}
        )
        for first, variant in enumerate(variants)
    )
    return Sweep(tuple(series), reused)


def _play(task: _Task, model: Model | None) -> tuple[Document, bytes | None]:
    """The ledger is new at each attempt and travels with the result, so no disk is shared."""
    variant = task.variant
    try:
        if variant.digest(model) != task.digest:
            raise RunError("the recipe's files are not those that the sweep began with")
        with ExitStack() as stack:
            ledger = None
            if task.has_ledger:
                ledger = Path(stack.enter_context(tempfile.TemporaryDirectory()), "run.ledger")
            result = streams.run(
                variant.recipe, seed=task.seed, ledger=ledger, model=model, **variant.arguments()
            )
            return result.to_json(), ledger.read_bytes() if ledger else None
    except RulekitError as error:
        if not isinstance(error, RuleError):
            error.args = (f"{task.name}: {error}",)
        raise


class _Shelf:
    """The folder of a sweep. A run's result is written last, and so marks it as done."""

    def __init__(self, folder: StrPath, tasks: Sequence[_Task]) -> None:
        self._folder = Path(folder)
        for name, times in Counter(task.name.casefold() for task in tasks).items():
            if times > 1:
                raise InputError(f"two runs would be kept as {name}; rename one of the recipes")
        if not os.path.isdir(folder):
            require_writable(os.fspath(folder).rstrip(os.sep))
            if os.path.lexists(self._folder):
                raise InputError(f"{folder}: a sweep is kept in a folder, and this is a file")
            try:
                self._folder.mkdir()
            except OSError as error:
                raise RunError(f"{folder}: cannot create it: {error.strerror}") from error

    def get(self, task: _Task) -> Document | None:
        require_writable(self._path(task, "ledger"))
        if not os.path.lexists(path := self._path(task, "json")):
            return None
        try:
            kept = json.loads(read_text(path, _MAX_CHARACTERS))
            digest, run = kept.pop("digest"), dict(kept)
            Series(task.variant, {task.seed: run}).to_json()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{path}: not a run's result; delete it to run that again") from None
        if digest != task.digest:
            raise InputError(
                f"{path}: this was run with other settings or files; delete it, or use a new folder"
            )
        return run

    def put(self, task: _Task, run: Document, ledger: bytes | None) -> None:
        if ledger is not None:
            write_bytes(self._path(task, "ledger"), ledger)
        text = json.dumps(run | {"digest": task.digest}, indent=2)
        write_text(self._path(task, "json"), f"{text}\n")

    def _path(self, task: _Task, suffix: str) -> Path:
        return self._folder / f"{task.name}.{suffix}"
