"""States as a search for conditions sees them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rulekit.engine.compiler import Compilation
from rulekit.engine.situations import encode, restrict
from rulekit.engine.solving import deduce
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.states import State


def describable(program: Program, states: Sequence[State]) -> list[State]:
    """Each state with the derived facts added, and without those that no rule may mention."""
    if program.vocabulary.fluents:
        states = [
            replace(
                state, true=frozenset(fact for fact in state.true if is_declared(program, fact))
            )
            for state in states
        ]
    heads = {derivation.head.signature for derivation in program.derivations}
    if not heads:
        return list(states)
    compiled = Compilation(program, derive=heads)
    lines = list(compiled.lines)
    for s, state in enumerate(states):
        lines += (f"situation({s}).", *encode(compiled, s, restrict(state, compiled.reads)))
    answer = deduce(["states", "derived"], lines, compiled.symbols.tests)
    true, unknown = defaultdict(set), defaultdict(set)
    for s, *numbers in answer["derived_true"]:
        true[s].add(compiled.symbols.fact(numbers))
    for s, *numbers in answer["derived_unknown"]:
        unknown[s].add(compiled.symbols.pattern(numbers))
    return [
        State(state.true | true[s], state.false - true[s], state.unknown | unknown[s])
        for s, state in enumerate(states)
    ]


def is_declared(program: Program, fact: Fact) -> bool:
    """Whether a rule may mention this fact. Where no fluent is declared, it may mention any."""
    vocabulary = program.vocabulary
    if fluent := vocabulary.fluents.get(fact.name):
        return len(fluent.parameters) == len(fact.args)
    return not vocabulary.fluents or (fact.name in vocabulary.types and len(fact.args) == 1)
