"""Why committed rules say that an action will fail."""

from collections.abc import Iterator
from dataclasses import dataclass

from rulekit.engine.prediction import predict
from rulekit.engine.verdicts import Binding, Finding, judge
from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Atom, Rule, Variable, atoms_in
from rulekit.language.states import State, Transition
from rulekit.loop.acting.wording import listed, one_line

_MATCHES = 3  # facts given for one condition


@dataclass(frozen=True, slots=True)
class Veto:
    rules: tuple[str, ...]
    lines: tuple[str, ...]
    """Each rule, and the facts that made it apply."""


def veto(program: Program, state: State, action: Fact) -> Veto | None:
    """None unless the rules agree that the action fails."""
    if predict(program, state, action).ok is not False:
        return None
    rules = {rule.name: rule for rule in program.rules if rule.can_veto}
    # A clause that foresees this failure is one that a refusal would support.
    refusal = Transition("", 0, state, action, state, ok=False)
    reasons = {}
    for name, rule in rules.items():
        for clause in (c for c in rule.clauses() if c.outcome is False):
            bare = Rule(name, clause.action, clause.conditions, outcome=False)
            verdict = judge(program, [bare], [refusal])[0].get(name)
            if verdict and verdict.finding is Finding.SUPPORT:
                facts = listed(set(_grounds(program, bare, verdict.bindings[0], state)))
                reasons[name] = f"- {one_line(rule)}" + f"\n  because: {facts}" * bool(facts)
    return Veto(tuple(reasons), tuple(reasons.values()))


def _grounds(program: Program, rule: Rule, binding: Binding, state: State) -> Iterator[str]:
    """What is known of each fact that the rule's conditions ask about."""
    values = dict(binding)
    derived = {d.head.signature for d in derivations_of(program)}
    for condition in rule.conditions:
        for atom in atoms_in([condition]):
            args = (values.get(a.name, ANY) if isinstance(a, Variable) else a for a in atom.args)
            pattern = Pattern(atom.name, tuple(args))
            if matches := sorted(map(str, filter(pattern.overlaps, state.true))):
                yield from matches[:_MATCHES]
            elif isinstance(condition, Atom):  # it holds, so it is derived
                yield str(pattern)
            elif atom.signature not in derived and _is_known(pattern, state):
                yield f"not {pattern}"


def _is_known(pattern: Pattern, state: State) -> bool:
    known: set[Fact | Pattern] = {*state.false}
    return pattern in known or not state.is_open(pattern)
