"""A comparison in words."""

from collections import Counter
from collections.abc import Iterable, Iterator

from rulekit.exchange.diff.bearing import Scope
from rulekit.exchange.diff.changes import Change, Diff, Predictions
from rulekit.exchange.diff.edits import Entry
from rulekit.exchange.diff.examples import Example
from rulekit.exchange.diff.expectations import Expectation
from rulekit.exchange.diff.observing import Verdict
from rulekit.exchange.diff.recorded import Tally
from rulekit.language.rules import described
from rulekit.language.states import UNOBSERVED, State, Transition
from rulekit.language.words import count

_MAX_FACTS = 30
_RIGHT = {
    Verdict.OLD: "old was right",
    Verdict.NEW: "new was right",
    Verdict.BOTH: "both were right",
    Verdict.NEITHER: "neither was right",
    Verdict.UNTOLD: "nothing shows which was right",
}
_FORBIDS = {Scope.NARROWER: "forbids less", Scope.WIDER: "forbids more"}
_PREDICTIONS = {
    Predictions.DIFFER: "The two predict differently.",
    Predictions.SAME: "Proved: the two predict the same.",
    Predictions.UNDECIDED: "No example was found, nor a proof that the two predict the same.",
}


def heading(change: Change) -> str:
    """Such as `changed rule key_opens_door: narrower, committed -> demoted`."""
    edit = change.edit
    first, last = edit.entries[0], edit.entries[-1]
    notes: list[str] = []
    if change.scope:
        notes.append(_FORBIDS[change.scope] if change.kind == "policy" else change.scope)
    if edit.changes_chance:
        notes.append(f"chance {first.chance or 'certain'} -> {last.chance or 'certain'}")
    if edit.changes_status:
        notes.append(f"{_status(first)} -> {_status(last)}")
    elif not last.is_in_force:
        notes.append(_status(last))
    name = f"{first.name} -> {last.name}" if edit.changes_name else last.name
    return f"{change.how} {change.kind} {name}" + (f": {', '.join(notes)}" if notes else "")


def finding(change: Change) -> Iterator[str]:
    """The example, or why there is none."""
    if change.example:
        yield from _example(change.example)
    elif change.proof:
        yield f"Proved to change no prediction: {change.proof}."
    else:
        yield f"No example found in {count(change.tried, 'state')}. There may be one."


def summary(diff: Diff) -> Iterator[str]:
    if diff:
        hows = Counter(change.how for change in diff.changes)
        listed = ", ".join(f"{number:,} {how}" for how, number in hows.items())
        total = count(len(diff.changes), "difference")
        yield f"{total}: {listed}. {_PREDICTIONS[diff.predictions]}"
    else:
        yield "No difference."
    if diff and diff.observed:
        yield _tally(diff.observed)


def _status(entry: Entry) -> str:
    return entry.status or "in force"


def _example(example: Example) -> Iterator[str]:
    step = example.transition
    if example.source is None:
        yield "For example:"
    else:
        yield f"In {example.source}, episode {step.episode}, step {step.step}:"
    rows = [
        ("state", _listed(step.before.listing()) or "nothing holds"),
        ("unknown", _listed(sorted(map(str, step.before.unknown)))),
        ("complete", _listed(sorted(map(str, step.before.complete)))),
        ("action", str(step.action)),
        ("old", _expectation(example.old)),
        ("new", _expectation(example.new)),
    ]
    if example.verdict:
        rows.append(("observed", f"{_observation(step)}; {_RIGHT[example.verdict]}"))
    yield from (f"  {label:<8}  {text}" for label, text in rows if text)


def _expectation(expected: Expectation) -> str:
    said = expected.to_json()
    parts = [
        *said["add"],
        *(f"not {fact}" for fact in said["remove"]),
        *said["trends"],
        *said["tolerances"],
        *(f"reveals {pattern}" for pattern in said["reveals"]),
        *_outcome(said["ok"], said["error"]),
    ]
    text = _listed(parts) or "nothing"
    text += "" if said["chance"] in (None, 1) else f", with chance {said['chance']:.6g}"
    text += f" (by {_listed(said['rules'])})" if said["rules"] else ""
    if not expected.policies:
        return text
    forbidden = f"violates {_listed(expected.policies)}"
    return f"{text}; {forbidden}" if said["rules"] else forbidden


def _observation(step: Transition) -> str:
    changes = [*map(str, step.changes()), *_learned(step.before, step.after)]
    unchanged = "no outcome" if step.after == UNOBSERVED else "no change to these facts"
    return _listed([*changes, *_outcome(step.ok, step.error)]) or unchanged


def _learned(before: State, after: State) -> list[str]:
    return sorted(str(fact) for fact in after.true if before.truth(fact) is None)


def _outcome(ok: bool | None, error: str | None) -> list[str]:
    return [] if ok is None else ["succeeds" if ok else described("fails", error or "")]


def _listed(parts: Iterable[str]) -> str:
    parts = list(parts)
    more = [f"and {len(parts) - _MAX_FACTS:,} more"] if len(parts) > _MAX_FACTS else []
    return ", ".join([*parts[:_MAX_FACTS], *more])


def _tally(tally: Tally) -> str:
    total = count(tally.transitions, "real transition")
    if not tally.disagreements:
        return f"They disagree on none of {total}."
    told = _RIGHT | {Verdict.UNTOLD: "nothing settles it"}
    rights = (f"{told[each]} on {tally.right[each]:,}" for each in Verdict if tally.right[each])
    return f"They disagree on {tally.disagreements:,} of {total}: {', '.join(rights)}."
