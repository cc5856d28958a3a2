"""Two sets of rules side by side: list the edits, prove what can be, and look for examples."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from rulekit.exchange.diff.bearing import Bearing
from rulekit.exchange.diff.changes import Change, Diff
from rulekit.exchange.diff.constructing import Search, Studio
from rulekit.exchange.diff.edits import edits
from rulekit.exchange.diff.recorded import Record
from rulekit.exchange.diff.referee import Referee
from rulekit.exchange.diff.sides import Side, opened
from rulekit.exchange.formats.options import LogOptions
from rulekit.exchange.inheritance import Resolver
from rulekit.exchange.logs import Logs
from rulekit.files import StrPath, require_distinct
from rulekit.language.program import Program
from rulekit.language.states import Transition

MAX_SKETCHES = 20_000
"""No further round begins once all the searches together have sketched so many states."""


def diff(
    old: StrPath | Program, new: StrPath | Program, *logs: StrPath, **options: Unpack[LogOptions]
) -> Diff:
    """Compare two rules files, packs, ledgers or programs by what they say.

    Each change comes with a transition on which it makes the two predict differently, if one is
    found. It is taken from the `logs` or from a ledger if they have one, and is otherwise
    constructed. The same inputs give the same result, and none is changed. Raises `InputError`.
    """
    require_distinct([*(side for side in (old, new) if not isinstance(side, Program)), *logs])
    with opened(old) as before, opened(new) as after:
        read, resolve = Logs(logs, options, outcomes=False, once=True), Resolver()
        result = _compare(before, after, [(log.file, map(resolve, log)) for log in read.files])
    read.finish()
    return result


def _compare(old: Side, new: Side, logs: Sequence[tuple[str, Iterable[Transition]]]) -> Diff:
    found = edits(old, new)
    bearing = Bearing(old.program, new.program, found)
    proofs = {edit: bearing.proof(edit) for edit in found}
    actions = {edit: bearing.actions(edit) for edit in found if not proofs[edit]}
    referees = {edit: Referee(*bearing.programs, edit, actions[edit]) for edit in actions}

    ledgers = [(side.name, side.transitions) for side in (new, old) if side.transitions and actions]
    record = Record(bearing, set().union(*actions.values()))
    record.read([*logs, *ledgers])
    examples = {edit: record.example(edit, referee) for edit, referee in referees.items()}

    studio = Studio(bearing)
    searches = {e: Search(studio, e, referees[e]) for e in examples if not examples[e]}
    _run(list(searches.values()))
    examples |= {edit: search.example() for edit, search in searches.items()}
    tried = {edit: search.tried for edit, search in searches.items()}
    changes = (
        Change(e, bearing.scope(e), examples.get(e), proofs[e], tried.get(e, 0)) for e in found
    )
    return Diff(tuple(changes), record.tally if logs or ledgers else None)


def _run(searches: Sequence[Search]) -> None:
    """They take turns, so that a few hard edits cannot use up what the rest need."""
    sketches = 0
    while searches and sketches < MAX_SKETCHES:
        sketches += sum(search.step() for search in searches)
        searches = [search for search in searches if not search.is_over]
