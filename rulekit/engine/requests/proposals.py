"""A rule for what the latest request led to: an error, or a change to a thing that it names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log2
from typing import NamedTuple

from rulekit.engine.requests.features import Feature, is_word
from rulekit.engine.requests.paths import CALL, Path, Request, Step, Wording, is_request, request_of
from rulekit.engine.requests.separation import separate
from rulekit.engine.search.odds import Odds
from rulekit.engine.statistics import log_wealth
from rulekit.engine.verdicts import Result
from rulekit.language.facts import Fact, Value
from rulekit.language.history import FAILED_BEFORE
from rulekit.language.rules import Atom, Does, Effect, Rule, in_written_order
from rulekit.language.states import Transition

_ANY_KIND_BITS = 2  # for taking errors of several kinds to have one cause
_MISS_BITS = 2  # for each doubling of the rules that have been wrong
_GROUPS_FOR_NO_CONDITION = 3


def explain(
    history: Sequence[Transition], surprise: Result, misses: int = 0, odds: Odds | None = None
) -> Rule | None:
    """All of `history` is of one tool, and the surprise is a result of the last.

    `misses` counts the rules about the tool that have been wrong. The more there are, the likelier
    that it follows no law. `odds` allow exceptions, as for a tool that is flaky under some
    condition.
    """
    bar = _Bar(_MISS_BITS * log2(1 + misses), odds)
    if not may_be_explained(surprise):
        return None
    if isinstance(surprise, bool):
        return _failure(_requests(history, odds), bar)
    claims = _claims(request_of(history[-1]), surprise.fact)
    rules = (_effect(_requests(history, odds), claim, bar) for claim in claims)
    return next(filter(None, rules), None)


def may_be_explained(surprise: Result) -> bool:
    """Success is what a tool does unless something is wrong, and a value only goes for another."""
    return not surprise if isinstance(surprise, bool) else surprise.became


class _Bar(NamedTuple):
    """By how many bits a condition has to beat chance, and whether it may have exceptions."""

    bits: float
    odds: Odds | None

    def is_met_mostly(self, held: Sequence[bool | None]) -> bool:
        """Whether a result comes so often that a rule with no condition might pass the gate."""
        won, lost = held.count(True), held.count(False)
        return self.odds is not None and log_wealth(won, lost, self.odds.floor) > 1


def _requests(history: Sequence[Transition], odds: Odds | None) -> list[Request]:
    """A repeat of a failure is the same case again, and has a rule of its own.

    To count only the repeats that worked would make a flaky tool look better than it is.
    """
    firsts = (
        t
        for t in history[:-1]
        if is_request(t) and ((t.ok and not odds) or FAILED_BEFORE not in t.before.true)
    )
    return [request_of(transition) for transition in (*firsts, history[-1])]


def _failure(requests: Sequence[Request], bar: _Bar) -> Rule | None:
    steps = [request.transition for request in requests]
    kind, name = steps[-1].error, f"{steps[-1].action.name}_fails"
    failed = [None if step.ok is None else not step.ok for step in steps]
    bare = replace(_rule(name, requests, (), Wording()), outcome=False)
    if _always(requests, failed):
        return bare
    alike = [None if f and step.error != kind else f for f, step in zip(failed, steps, strict=True)]
    best = separate(requests, alike, *bar)
    wider = separate(requests, failed, *bar) if alike != failed else None
    if wider and wider.bits - _ANY_KIND_BITS > (best.bits if best else bar.bits):
        best, kind = wider, None
    if not best:
        return bare if bar.is_met_mostly(failed) else None
    return replace(_rule(name, requests, best.features, Wording()), outcome=False, error=kind)


class _Claim(NamedTuple):
    """That a field of the thing at `subject` gets a certain value, or that of another argument."""

    subject: Path
    field: Step
    value: Path | Value

    def held(self, request: Request) -> bool | None:
        if isinstance(self.value, Path):
            pairs = list(request.pairs(self.subject, self.value))
        else:
            pairs = [(subject, self.value) for subject in request.values(self.subject)]
        facts = [Fact(self.field.name, (s, *self.field.key, value)) for s, value in pairs]
        after = [request.transition.after.truth(fact) for fact in facts]
        if False in after:
            return False
        return (all(after) and not all(map(request.state.truth, facts))) or None


def _claims(request: Request, fact: Fact) -> Iterator[_Claim]:
    if len(fact.args) not in (2, 3):
        return
    given = [path for path in request.trails if path.steps and request.is_given(path)]
    field, value = Step(fact.name, fact.args[1:-1]), fact.args[-1]
    for subject in (path for path in given if fact.args[0] in request.values(path)):
        yield from (_Claim(subject, field, path) for path in given if value in request.values(path))
        if is_word(request, value):
            yield _Claim(subject, field, value)


def _effect(requests: Sequence[Request], claim: _Claim, bar: _Bar) -> Rule | None:
    held = [claim.held(request) for request in requests]
    is_sure = _always(requests, held)
    best = None if is_sure else separate(requests, held, *bar)
    if not (is_sure or best or bar.is_met_mostly(held)):
        return None
    features = best.features if best else ()
    wording = Wording()
    subject = wording.term(claim.subject)
    value = wording.term(claim.value) if isinstance(claim.value, Path) else claim.value
    effect = Effect(Does.ADD, Atom(claim.field.name, (subject, *claim.field.key, value)))
    name = f"{requests[-1].transition.action.name}_sets_{claim.field.name}"
    return replace(_rule(name, requests, features, wording), effects=(effect,))


def _always(requests: Sequence[Request], held: Sequence[bool | None]) -> bool:
    groups = {r.transition.trial for r, truth in zip(requests, held, strict=True) if truth}
    return False not in held and len(groups) >= _GROUPS_FOR_NO_CONDITION


def _rule(
    name: str, requests: Sequence[Request], features: Sequence[Feature], wording: Wording
) -> Rule:
    tests = [feature.condition(wording) for feature in features]
    action = Atom(requests[-1].transition.action.name, (CALL,))
    return Rule(name, action, in_written_order((*wording.atoms, *tests)))
