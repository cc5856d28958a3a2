"""Which policies an action would violate."""

from collections.abc import Sequence
from dataclasses import dataclass

from rulekit.engine.compiler import Compilation
from rulekit.engine.prediction import Case, essence, situations
from rulekit.engine.situations import solve_by_action
from rulekit.engine.solving import deduce
from rulekit.engine.verdicts import Binding, binding_order
from rulekit.language.program import Program
from rulekit.language.rules import Policy, Rule


@dataclass(frozen=True, slots=True)
class Violation:
    """A policy, and the values of its variables under which it forbids the action."""

    policy: Policy
    binding: Binding


def violations(program: Program, cases: Sequence[Case]) -> list[tuple[Violation, ...]]:
    """For each state and action, one violation per policy and binding, in the program's order.

    A policy is violated only by what is known: it is silent where unknown facts would decide.
    """
    policies = {policy.name: policy for policy in program.policies}

    def solve(
        compiled: Compilation, rules: Sequence[Rule], batch: Sequence[Case]
    ) -> list[tuple[Violation, ...]]:
        lines = [*compiled.lines, *situations(compiled, batch), "#show applies/3."]
        applying = deduce(["states"], lines, compiled.symbols.tests)["applies"]
        bindings = ((s, rule, compiled.binding(rule, numbers)) for s, rule, *numbers in applying)
        found: list[list[Violation]] = [[] for _ in batch]
        for s, rule, binding in sorted(bindings, key=lambda b: (b[1], binding_order(b[2]))):
            found[s].append(Violation(policies[rules[rule].name], binding))
        return list(map(tuple, found))

    rules = [policy.as_rule() for policy in program.policies]
    found = solve_by_action(program, rules, ((case[1], case) for case in cases), essence, solve)
    return [found.get(position, ()) for position in range(len(cases))]
