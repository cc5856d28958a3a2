"""Living through log files: auditing given rules against them, and learning new ones."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Unpack

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.lookahead import CheckAhead
from rulekit.engine.gate import Gate
from rulekit.exchange.formats.native import NATIVE
from rulekit.exchange.formats.options import LogOptions
from rulekit.exchange.formats.vocabularies import definitions_of, worlds_in
from rulekit.exchange.inheritance import Resolver
from rulekit.exchange.logs import Logs
from rulekit.exchange.repeats import Novelty
from rulekit.files import StrPath, replacing, require_distinct
from rulekit.language.loader import load_rules
from rulekit.language.program import Program

Progress = Callable[[int, int], None]
"""Told the total number of transitions, and how many are done."""


@dataclass(frozen=True, slots=True)
class Replay:
    """Where the rules ended. `skipped` lines were in the ledger already.

    `unreadable` has the problem with each record that `skip_unreadable` left out. `disorder` is
    a note on the first new step whose number does not rise.
    """

    rules: tuple[Belief, ...]
    beliefs: Beliefs
    transitions: int
    skipped: int
    unreadable: tuple[str, ...] = ()
    disorder: str | None = None


def audit(
    rules: Program | StrPath,
    *logs: StrPath,
    ledger: StrPath | None = None,
    gate: Gate | None = None,
    progress: Progress | None = None,
    count_first: bool = True,
    jobs: int = 1,
    ray: str | None = None,
    **options: Unpack[LogOptions],
) -> Replay:
    """Start each rule as a candidate and live through the logs. Nothing new is proposed.

    A failure leaves the ledger as it was, or absent. Without `count_first`, the logs are not read
    twice merely to tell `progress` their total, which is 0 until they have been read. With `jobs`
    processes, or the cluster at the address `ray`, the logs are checked in shards.
    """
    require_distinct(logs if isinstance(rules, Program) else [rules, *logs], [ledger])
    program = rules if isinstance(rules, Program) else load_rules(rules)
    is_counted = ledger is not None or (progress is not None and count_first)
    read = Logs(logs, options, outputs=[ledger], once=not is_counted)
    novelty = None if ledger is None else Novelty(read)
    if is_counted:
        read.finish()
    with _in_shards(jobs, ray) as ahead, transaction(ledger, learn=False, gate=gate) as beliefs:
        beliefs.add(program)
        outcome = _live_through(beliefs, read, novelty, progress, ahead)
    return Replay(tuple(beliefs[rule.name] for rule in program.rules), beliefs, *outcome)


def learn(
    *logs: StrPath,
    output: StrPath | None = None,
    include_candidates: bool = False,
    ledger: StrPath | None = None,
    gate: Gate | None = None,
    progress: Progress | None = None,
    **options: Unpack[LogOptions],
) -> Replay:
    """Live through the logs, proposing rules from their surprises.

    The ledger first gets the definitions of `world`, or of the world that the logs were read in.
    `output` gets the committed rules and, with `include_candidates`, the candidates that nothing
    has contradicted. A failure leaves the output and the ledger as they were, or absent.
    """
    from rulekit.exchange.formats.signatures import signature_of  # late: `audit` needs none
    from rulekit.exchange.formats.trajectories import is_from_a_plan
    from rulekit.exchange.rule_files import rules_file

    require_distinct(logs, [ledger, output])
    with nullcontext() if output is None else replacing(output) as write:
        read = Logs(logs, options, outputs=[ledger, output])
        novelty = None if ledger is None else Novelty(read)
        definitions = definitions_of(read, options.get("world"), worlds_in(read))
        with transaction(ledger, learn=True, gate=gate) as beliefs:
            for program in definitions:
                beliefs.add(program)
            known = beliefs.store.knowledge
            # Only traces begin a signature, so native logs are not read again to look for one.
            is_native = all(log.format == NATIVE for log in read.files)
            lines = () if is_native and not list(known.definitions.vocabulary) else read
            if signature := signature_of(lines, known.transitions, known.definitions):
                beliefs.add(signature)
            known.expects_plans = any(map(is_from_a_plan, islice(read, 1)))
            outcome = _live_through(beliefs, read, novelty, progress)
            if write:
                write(rules_file(beliefs, include_candidates))
    return Replay(tuple(beliefs), beliefs, *outcome)


@contextmanager
def transaction(
    ledger: StrPath | None, *, learn: bool, gate: Gate | None = None
) -> Iterator[Beliefs]:
    """Beliefs whose changes are stored whole or not at all. A failure leaves no new ledger."""
    is_new = ledger is not None and not os.path.exists(ledger)
    beliefs = None
    try:
        beliefs = Beliefs(ledger, learn=learn, gate=gate)
        with beliefs, beliefs.store.writing():
            yield beliefs
    except BaseException:
        # Anything beyond its first event, the gate, is the work of another process.
        if ledger and is_new and (beliefs is None or beliefs.store.knowledge.events <= 1):
            with suppress(OSError):
                os.remove(os.path.realpath(ledger))
        raise


def _in_shards(jobs: int, ray: str | None) -> AbstractContextManager[CheckAhead | None]:
    if jobs == 1 and ray is None:
        return nullcontext()
    from rulekit.beliefs.shards import checking  # late: a serial audit needs none of it

    return checking(jobs, ray)


def _live_through(
    beliefs: Beliefs,
    logs: Logs,
    novelty: Novelty | None,
    progress: Progress | None,
    check_ahead: CheckAhead | None = None,
) -> tuple[int, int, tuple[str, ...], str | None]:
    """Record the lines that are new to the ledger. Returns the rest of a `Replay`."""
    knowledge = beliefs.store.knowledge
    known, skipped = len(knowledge.transitions), novelty.note_in(knowledge) if novelty else 0
    resolve = Resolver(knowledge.latest.get if known else None)

    def report(done: int) -> None:
        if progress:
            progress((logs.total or 0) - skipped, done)

    beliefs.store.take(map(resolve, novelty or logs), report, check_ahead)
    return len(knowledge.transitions) - known, skipped, logs.unreadable, resolve.disorder
