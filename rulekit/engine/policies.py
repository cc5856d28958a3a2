"""Which policies an action would violate."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulekit.engine.compiler import Compilation
from rulekit.engine.footprints import Binding, Footprint, Match
from rulekit.engine.prediction import Case
from rulekit.engine.questions import Question, Stencil, ask_each, silence
from rulekit.engine.rulebook import rulebook
from rulekit.engine.situations import Essence, attempts
from rulekit.engine.solving import deduce
from rulekit.engine.verdicts import binding_order
from rulekit.language.program import Program
from rulekit.language.rules import Policy, Rule

_Answer = list[Binding] | str
"""The bindings under which a policy forbids, or why it was stopped."""


@dataclass(frozen=True, slots=True)
class Violation:
    """A policy, and the values of its variables under which it forbids the action."""

    policy: Policy
    binding: Binding
    stopped: str | None = None
    """Why the policy was too costly to check, if it was. It then forbids, with no binding."""


def violations(program: Program, cases: Sequence[Case]) -> list[tuple[Violation, ...]]:
    """For each state and action, one violation per policy and binding, in the program's order.

    A policy is violated only by what is known: it is silent where unknown facts would decide.
    """
    if not program.policies:
        return [()] * len(cases)
    book = rulebook(program, tuple(policy.as_rule() for policy in program.policies))
    tries = [Essence(*case) for case in cases]
    return [
        tuple(
            v
            for policy, name in zip(program.policies, book.names, strict=True)
            for v in _violations(policy, found.get(name, []))
        )
        for found in ask_each(_FORBID, book, tries, lambda bindings: bindings, lambda why: why)
    ]


def _violations(policy: Policy, answer: _Answer) -> list[Violation]:
    if isinstance(answer, str):
        return [Violation(policy, (), stopped=answer)]
    return [Violation(policy, binding) for binding in sorted(answer, key=binding_order)]


def _solve(
    compiled: Compilation, rules: Sequence[Rule], cases: Sequence[Essence]
) -> list[dict[str, list[Binding]]]:
    lines = [*compiled.lines, *attempts(compiled, cases), "#show applies/3."]
    found: list[dict[str, list[Binding]]] = [{} for _ in cases]
    for s, rule, *numbers in deduce(["states"], lines, compiled.symbols.tests)["applies"]:
        found[s].setdefault(rules[rule].name, []).append(compiled.binding(rule, numbers))
    return found


def _stencil(found: dict[str, list[Binding]], footprint: Footprint) -> Stencil[_Answer]:
    chosen = [footprint[1].index((0, binding)) for each in found.values() for binding in each]

    def fill(matches: list[Match], _: object) -> list[Binding]:
        return [matches[i][1] for i in chosen]

    return fill if chosen else silence


_FORBID = Question(_solve, _stencil)
