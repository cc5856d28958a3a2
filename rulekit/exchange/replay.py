"""Living through log files: auditing given rules against them, and learning new ones."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Imported
from rulekit.exchange.lines import Line
from rulekit.exchange.logs import read_lines, resolve
from rulekit.exchange.rule_files import rules_file
from rulekit.files import StrPath, display_name, replacing, require_distinct
from rulekit.language.loader import load_rules
from rulekit.language.program import Program

Progress = Callable[[int, int], None]
"""Told the total number of transitions, and how many are done."""

_Log = tuple[str, list[tuple[Line, str]]]


@dataclass(frozen=True, slots=True)
class Replay:
    """Where the rules ended. `skipped` lines were in the ledger already."""

    rules: tuple[Belief, ...]
    beliefs: Beliefs
    transitions: int
    skipped: int


def audit(
    rules: Program | StrPath,
    *logs: StrPath,
    ledger: StrPath | None = None,
    progress: Progress | None = None,
) -> Replay:
    """Start each rule as a candidate and live through the logs. Nothing new is proposed.

    A failure leaves the ledger as it was, or absent.
    """
    require_distinct(logs if isinstance(rules, Program) else [rules, *logs], [ledger])
    program = rules if isinstance(rules, Program) else load_rules(rules)
    read = _read(logs)
    with transaction(ledger, learn=False) as beliefs:
        beliefs.add(program)
        counts = _live_through(beliefs, read, progress)
    return Replay(tuple(beliefs[rule.name] for rule in program.rules), beliefs, *counts)


def learn(
    *logs: StrPath,
    output: StrPath | None = None,
    include_candidates: bool = False,
    ledger: StrPath | None = None,
    progress: Progress | None = None,
) -> Replay:
    """Live through the logs, proposing rules from their surprises.

    `output` gets the committed rules and, with `include_candidates`, the candidates that nothing
    has contradicted. A failure leaves the output and the ledger as they were, or absent.
    """
    require_distinct(logs, [ledger, output])
    with nullcontext() if output is None else replacing(output) as write:
        read = _read(logs)
        with transaction(ledger, learn=True) as beliefs:
            counts = _live_through(beliefs, read, progress)
            if write:
                write(rules_file(beliefs, include_candidates))
    return Replay(tuple(beliefs), beliefs, *counts)


def _read(paths: Sequence[StrPath]) -> list[_Log]:
    return [(display_name(path), list(read_lines(path))) for path in paths]


@contextmanager
def transaction(ledger: StrPath | None, *, learn: bool) -> Iterator[Beliefs]:
    """Beliefs whose changes are stored whole or not at all. A failure leaves no new ledger."""
    is_new = ledger is not None and not os.path.exists(ledger)
    beliefs = None
    try:
        beliefs = Beliefs(ledger, learn=learn)
        with beliefs, beliefs.store.writing():
            yield beliefs
    except BaseException:
        # Anything beyond its first event, the gate, is the work of another process.
        if ledger and is_new and (beliefs is None or beliefs.store.knowledge.events <= 1):
            with suppress(OSError):
                os.remove(os.path.realpath(ledger))
        raise


def _live_through(
    beliefs: Beliefs, logs: Sequence[_Log], progress: Progress | None
) -> tuple[int, int]:
    """Record the lines that are new to the ledger. Returns how many were, and how many not."""
    knowledge = beliefs.store.knowledge
    seen = {imported.digest for imported in knowledge.imports}
    unseen: list[Line] = []
    for name, lines in logs:
        # A log may have grown since. Counting one counterexample twice is enough to demote a rule.
        known = max((n for n, (_, digest) in enumerate(lines, 1) if digest in seen), default=0)
        if known < len(lines):
            unseen += (line for line, _ in lines[known:])
            knowledge.add(Imported(name, len(lines), lines[-1][1]))
    transitions = list(resolve(unseen, knowledge.latest))
    beliefs.record(transitions, progress=progress and partial(progress, len(transitions)))
    return len(unseen), sum(len(lines) for _, lines in logs) - len(unseen)
