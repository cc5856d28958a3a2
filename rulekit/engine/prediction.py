"""What a set of rules expects of an action."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rulekit.engine.compiler import Compilation
from rulekit.engine.situations import encode, solve_by_action
from rulekit.engine.solving import deduce
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import Rule
from rulekit.language.states import State, as_fact, as_state

_Case = tuple[State, Fact]


@dataclass(frozen=True, slots=True)
class Prediction:
    """`ok` is None where no rule speaks of the outcome, or rules conflict.

    `add` and `remove` hold every effect that the rules state, whether or not it holds already,
    less those on which they conflict. `rules` names the rules that apply.
    """

    ok: bool | None = None
    add: frozenset[Fact] = frozenset()
    remove: frozenset[Fact] = frozenset()
    rules: tuple[str, ...] = ()


def predict(
    program: Program, state: State | Iterable[str | Fact], action: str | Fact
) -> Prediction:
    """What the program's rules expect of one action. Every rule in it is trusted."""
    return predict_each(program, [(as_state(state), as_fact(action))])[0]


def predict_each(program: Program, cases: Sequence[tuple[State, Fact]]) -> list[Prediction]:
    """Like `predict`, for many states and actions at once."""
    found = solve_by_action(program, program.rules, ((c[1], c) for c in cases), _essence, _solve)
    return [found.get(position, Prediction()) for position in range(len(cases))]


def _essence(compiled: Compilation, case: _Case) -> _Case:
    return compiled.before.part_of(*case), case[1]


def _solve(
    compiled: Compilation, rules: Sequence[Rule], cases: Sequence[_Case]
) -> list[Prediction]:
    lines = [*compiled.lines, f"trusted(0..{len(rules) - 1})."]
    for s, (state, action) in enumerate(cases):
        lines.append(f"situation({s}). action({s},{compiled.symbols.term(action)}).")
        lines += encode(compiled, s, state, [action])
    answer = deduce(["states", "expectations", "prediction"], lines, compiled.symbols.tests)

    outcomes = {s: bool(ok) for s, ok in answer["expected_outcome"]}
    facts = defaultdict(set)
    for s, truth, *numbers in answer["expected"]:
        facts[s, bool(truth)].add(compiled.symbols.fact(numbers))
    speakers = defaultdict(list)
    for s, rule in sorted(answer["speaks"]):
        speakers[s].append(rules[rule].name)
    return [
        Prediction(
            outcomes.get(s), frozenset(facts[s, True]), frozenset(facts[s, False]), (*speakers[s],)
        )
        for s in range(len(cases))
    ]
