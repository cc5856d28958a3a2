"""Living through log files: auditing given rules against them, and learning new ones."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Unpack

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.exchange.formats.options import LogOptions
from rulekit.exchange.formats.vocabularies import definitions_of
from rulekit.exchange.logs import Logs, read_logs, resolve
from rulekit.exchange.repeats import take_new_lines
from rulekit.exchange.rule_files import rules_file
from rulekit.files import StrPath, replacing, require_distinct
from rulekit.language.loader import load_rules
from rulekit.language.program import Program

Progress = Callable[[int, int], None]
"""Told the total number of transitions, and how many are done."""


@dataclass(frozen=True, slots=True)
class Replay:
    """Where the rules ended. `skipped` lines were in the ledger already.

    `unreadable` has the problem with each record that `skip_unreadable` left out.
    """

    rules: tuple[Belief, ...]
    beliefs: Beliefs
    transitions: int
    skipped: int
    unreadable: tuple[str, ...] = ()


def audit(
    rules: Program | StrPath,
    *logs: StrPath,
    ledger: StrPath | None = None,
    progress: Progress | None = None,
    **options: Unpack[LogOptions],
) -> Replay:
    """Start each rule as a candidate and live through the logs. Nothing new is proposed.

    A failure leaves the ledger as it was, or absent.
    """
    require_distinct(logs if isinstance(rules, Program) else [rules, *logs], [ledger])
    program = rules if isinstance(rules, Program) else load_rules(rules)
    read = read_logs(logs, options, outputs=[ledger])
    with transaction(ledger, learn=False) as beliefs:
        beliefs.add(program)
        counts = _live_through(beliefs, read, progress)
    return Replay(
        tuple(beliefs[rule.name] for rule in program.rules), beliefs, *counts, read.unreadable
    )


def learn(
    *logs: StrPath,
    output: StrPath | None = None,
    include_candidates: bool = False,
    ledger: StrPath | None = None,
    progress: Progress | None = None,
    **options: Unpack[LogOptions],
) -> Replay:
    """Live through the logs, proposing rules from their surprises.

    The ledger first gets the definitions of `world`, or of the world that the logs were read in.
    `output` gets the committed rules and, with `include_candidates`, the candidates that nothing
    has contradicted. A failure leaves the output and the ledger as they were, or absent.
    """
    require_distinct(logs, [ledger, output])
    with nullcontext() if output is None else replacing(output) as write:
        read = read_logs(logs, options, outputs=[ledger, output])
        definitions = definitions_of(read.lines(), options.get("world"))
        with transaction(ledger, learn=True) as beliefs:
            for program in definitions:
                beliefs.add(program)
            counts = _live_through(beliefs, read, progress)
            if write:
                write(rules_file(beliefs, include_candidates))
    return Replay(tuple(beliefs), beliefs, *counts, read.unreadable)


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


def _live_through(beliefs: Beliefs, logs: Logs, progress: Progress | None) -> tuple[int, int]:
    """Record the lines that are new to the ledger. Returns how many were, and how many not."""
    knowledge = beliefs.store.knowledge
    unseen = take_new_lines(knowledge, logs.files)
    transitions = list(resolve(unseen, knowledge.latest))
    beliefs.record(transitions, progress=progress and partial(progress, len(transitions)))
    return len(unseen), len(logs.lines()) - len(unseen)
