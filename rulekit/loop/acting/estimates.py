"""What an action was expected to do, held against what was then observed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rulekit.engine.prediction import predict
from rulekit.engine.verdicts import Finding, Result, judge
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Atom, Does, Effect, Rule
from rulekit.language.states import Change, Transition
from rulekit.llm.acting.remarks import facts_among
from rulekit.loop.acting.wording import changes_in, listed

_OUTCOMES = {"succeeds": True, "fails": False}
_MAX_STATEMENTS = 30


@dataclass(frozen=True, slots=True)
class Check:
    lines: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    """Those behind the estimate."""


def check(program: Program, step: Transition, statements: Sequence[str]) -> Check:
    """The program's estimate for a step, and the model's statements where the program is silent.

    Each claim is judged as a rule of its own. None of these verdicts is evidence.
    """
    if not step.is_evidence:
        return Check(("This step was not observed well enough to check.",))
    expected = predict(program, step.before, step.action)
    claims: dict[Result, str] = {} if expected.ok is None else {expected.ok: "the rules"}
    for facts, became in ((expected.add, True), (expected.remove, False)):
        claims |= {Change(fact, became): "the rules" for fact in sorted(facts, key=str)}
    spoken = set(map(_subject, claims))
    own = _claims_in(statements[:_MAX_STATEMENTS], program)
    claims |= {claim: "you" for claim in own if _subject(claim) not in spoken}

    rules = [_as_rule(f"claim_{i}", step, claim) for i, claim in enumerate(claims)]
    verdicts = judge(program, rules, [step])[0]
    lines = []
    for rule, (claim, source) in zip(rules, claims.items(), strict=True):
        finding = verdicts[rule.name].finding
        lines.append(f"- {source} expected `{_text(claim)}`: {_verdict(finding, claim, step)}")
    results: list[Result] = [*[False] * (step.ok is False), *changes_in(step, program.vocabulary)]
    if surprises := [_text(result) for result in results if result not in claims]:
        lines.append(f"- not expected, but observed: {listed(surprises)}")
    return Check(tuple(lines), expected.rules)


def _claims_in(statements: Iterable[str], program: Program) -> Iterator[Result]:
    """Those that could be the effect of a rule."""
    vocabulary = program.vocabulary
    declared = {(name, len(fluent.parameters)) for name, fluent in vocabulary.fluents.items()}
    derived = {d.head.signature for d in derivations_of(program)}
    for claim in facts_among(statements):
        name, signature = claim.fact.name, claim.fact.signature
        if name in _OUTCOMES and not claim.fact.args:
            yield _OUTCOMES[name] == claim.became
        elif signature in declared or not (declared or signature in derived):
            yield claim


def _subject(claim: Result) -> object:
    return claim.fact if isinstance(claim, Change) else "the outcome"


def _as_rule(name: str, step: Transition, claim: Result) -> Rule:
    action = Atom(*step.action)
    if isinstance(claim, bool):
        return Rule(name, action, outcome=claim)
    does = Does.ADD if claim.became else Does.REMOVE
    return Rule(name, action, effects=(Effect(does, Atom(*claim.fact)),))


def _text(claim: Result) -> str:
    return str(claim) if isinstance(claim, Change) else "succeeds" if claim else "fails"


def _verdict(finding: Finding, claim: Result, step: Transition) -> str:
    if finding is not Finding.INCONCLUSIVE:
        return "confirmed" if finding is Finding.SUPPORT else "WRONG, the opposite was observed"
    is_known = isinstance(claim, Change) and step.after.truth(claim.fact) is not None
    return "it was so already" if is_known else "not observed either way"
