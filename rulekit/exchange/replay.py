"""Living through log files: auditing given rules against them, and learning new ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Imported
from rulekit.exchange.logs import Line, read_lines, resolve
from rulekit.files import StrPath
from rulekit.language.loader import load_rules
from rulekit.language.program import Program

Progress = Callable[[int, int], None]
"""Told the total number of transitions, and how many are done."""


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
    """Start each rule as a candidate and live through the logs. Nothing new is proposed."""
    program = rules if isinstance(rules, Program) else load_rules(rules)
    return _replay(program, logs, ledger, progress)


def learn(
    *logs: StrPath, ledger: StrPath | None = None, progress: Progress | None = None
) -> Replay:
    """Live through the logs, proposing rules from their surprises."""
    return _replay(None, logs, ledger, progress)


def _replay(
    program: Program | None,
    paths: Sequence[StrPath],
    ledger: StrPath | None,
    progress: Progress | None,
) -> Replay:
    logs = [list(read_lines(path)) for path in paths]
    # Resolved before the ledger is touched, so that a bad line leaves no trace.
    transitions = list(resolve((line for log in logs for line in log), {}))
    with Beliefs(ledger, learn=program is None) as beliefs, beliefs.store.writing() as knowledge:
        if program:
            beliefs.add(program)
        seen = {imported.digest for imported in knowledge.imports}
        unseen = [log[_already_imported(log, seen) :] for log in logs]
        for log, lines in zip(logs, unseen, strict=True):
            if lines:
                knowledge.add(Imported(log[-1].file, len(log), log[-1].digest))
        total = len(transitions)
        if knowledge.transitions:  # an episode may go on from where the ledger left it
            transitions = list(resolve((x for lines in unseen for x in lines), knowledge.latest))
        beliefs.record(transitions, progress=progress and partial(progress, len(transitions)))
    rules = tuple(beliefs[rule.name] for rule in program.rules) if program else tuple(beliefs)
    return Replay(rules, beliefs, len(transitions), total - len(transitions))


def _already_imported(log: Sequence[Line], digests: set[str]) -> int:
    """How many of a log's first lines make up an earlier import, as when a file has grown.

    Counting one counterexample twice would be enough to demote a rule.
    """
    return max((count for count, line in enumerate(log, 1) if line.digest in digests), default=0)
