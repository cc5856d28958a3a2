"""What rules predicted of a transition, beside what was observed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from rulekit.engine.prediction import Prediction, predict_each
from rulekit.engine.verdicts import Binding, Finding, Verdict, judge
from rulekit.language.facts import ANY, Fact, Pattern, format_value
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Does, Effect, Rule, Shift, Variable, described, kind_of
from rulekit.language.states import Change, State, Transition

Result = Literal["right", "wrong", "held already", "not seen", "open", "surprise"]


class Line(NamedTuple):
    """A claim and what became of it, or a change that nothing claimed."""

    predicted: str | None
    observed: str | None
    result: Result


class Comparison(NamedTuple):
    prediction: Prediction
    claims: list[Line]
    surprises: list[Line]


class _Part(NamedTuple):
    """An effect that only the solver can weigh, as a rule of its own."""

    of: str
    effect: Shift | Effect
    alone: Rule


def compare(program: Program, steps: Sequence[Transition]) -> list[Comparison]:
    """For each step, the prediction of all the program's rules together."""
    predictions = predict_each(program, [(step.before, step.action) for step in steps])
    parts = list(_parts(program.rules))
    verdicts = judge(program, [part.alone for part in parts], steps)
    return [
        _compared(step, prediction, parts, found)
        for step, prediction, found in zip(steps, predictions, verdicts, strict=True)
    ]


def outcome(ok: bool | None, error: str | None) -> str | None:
    """As a `then` line would write it."""
    return None if ok is None else "succeeds" if ok else described("fails", error or "")


def _parts(rules: Sequence[Rule]) -> Iterator[_Part]:
    for law in (rule.clauses()[0] for rule in rules):
        bare = Rule(law.name, law.action, law.conditions)
        for i, shift in enumerate(law.shifts):
            yield _Part(law.name, shift, replace(bare, name=f"{law.name} {i}", shifts=(shift,)))
        for i, effect in enumerate(law.effects, len(law.shifts)):
            if effect.does is Does.REVEAL:
                alone = replace(bare, name=f"{law.name} {i}", effects=(effect,))
                yield _Part(law.name, effect, alone)


def _compared(
    step: Transition, expected: Prediction, parts: Sequence[_Part], verdicts: Mapping[str, Verdict]
) -> Comparison:
    claims = [] if expected.ok is None else [_of_outcome(step, expected)]
    numbers: list[Pattern] = []
    for part in (p for p in parts if p.of in expected.rules and p.alone.name in verdicts):
        verdict = verdicts[part.alone.name]
        for slot in dict.fromkeys(_slot(part.effect.atom, b) for b in verdict.bindings):
            claims.append(_of_part(step, expected, part.effect, slot, verdict.finding))
            numbers += [slot] if isinstance(part.effect, Shift) else []

    def is_apart(change: Change) -> bool:
        return not any(slot.overlaps(change.fact) for slot in numbers)

    effects = [
        Change(fact, became)
        for facts, became in ((expected.add, True), (expected.remove, False))
        for fact in sorted(facts, key=str)
    ]
    claims += (_of_effect(step, effect) for effect in effects if is_apart(effect))
    claimed = set(effects)
    news = [str(change) for change in step.changes() if change not in claimed and is_apart(change)]
    if expected.ok is None and step.ok is False:
        news.insert(0, described("fails", step.error or ""))
    return Comparison(expected, claims, [Line(None, each, "surprise") for each in news])


def _of_outcome(step: Transition, expected: Prediction) -> Line:
    said, seen = outcome(expected.ok, expected.error), outcome(step.ok, step.error)
    if step.ok is None:
        return Line(said, seen, "not seen")
    if step.ok != expected.ok:
        return Line(said, seen, "wrong" if step.is_evidence else "open")
    is_that_kind = not expected.error or kind_of(expected.error) == kind_of(step.error)
    return Line(said, seen, "right" if is_that_kind and step.is_evidence else "open")


def _of_effect(step: Transition, effect: Change) -> Line:
    if (truth := step.after.truth(effect.fact)) is None:
        return Line(str(effect), None, "not seen")
    result: Result = "right" if truth == effect.became else "wrong"
    if result == "right" and step.before.truth(effect.fact) == truth:
        result = "held already"
    seen = str(Change(effect.fact, truth))
    return Line(str(effect), seen, result if step.is_evidence else "open")


def _of_part(
    step: Transition, expected: Prediction, effect: Shift | Effect, slot: Pattern, finding: Finding
) -> Line:
    said, seen = str(replace(effect, atom=Atom(*slot))), _matches(slot, step.after)
    if isinstance(effect, Shift):
        if targets := _matches(slot, State(expected.add)):
            said = f"{targets} within {format_value(effect.within)}" if effect.within else targets
        seen = f"{seen or 'none'}; it was {_matches(slot, step.before) or 'none'}"
    return Line(said, seen or "none", "right" if finding is Finding.SUPPORT else "wrong")


def _slot(atom: Atom, binding: Binding) -> Pattern:
    values = dict(binding)
    args = (values.get(arg.name, ANY) if isinstance(arg, Variable) else arg for arg in atom.args)
    return Pattern(atom.name, tuple(args))


def _matches(slot: Pattern, state: State) -> str:
    found: list[Fact] = [fact for fact in state.true if slot.overlaps(fact)]
    return ", ".join(sorted(map(str, found)))
