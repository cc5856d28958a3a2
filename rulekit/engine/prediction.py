"""What a set of rules expects of an action."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rulekit.engine.compiler import Compilation
from rulekit.engine.situations import encode, solve_by_action
from rulekit.engine.solving import deduce
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import Rule, kind_of
from rulekit.language.states import State, as_fact, as_state

Case = tuple[State, Fact]


@dataclass(frozen=True, slots=True)
class Prediction:
    """`ok` is None where no rule speaks of the outcome, or rules conflict.

    `add` and `remove` hold every effect that the rules state, whether or not it holds already,
    less those on which they conflict. `rules` names the rules that apply. `error` is the kind of
    failure, if a failure is expected and the rules that name a kind agree.
    """

    ok: bool | None = None
    add: frozenset[Fact] = frozenset()
    remove: frozenset[Fact] = frozenset()
    rules: tuple[str, ...] = ()
    error: str | None = None


def predict(
    program: Program, state: State | Iterable[str | Fact], action: str | Fact
) -> Prediction:
    """What the program's rules expect of one action. Every rule in it is trusted."""
    return predict_each(program, [(as_state(state), as_fact(action))])[0]


def predict_each(program: Program, cases: Sequence[tuple[State, Fact]]) -> list[Prediction]:
    """Like `predict`, for many states and actions at once."""
    found = solve_by_action(program, program.rules, ((c[1], c) for c in cases), essence, _solve)
    return [found.get(position, Prediction()) for position in range(len(cases))]


def essence(compiled: Compilation, case: Case) -> Case:
    state, action = case
    return compiled.before.part_of(state, action, state), action


def situations(compiled: Compilation, cases: Sequence[Case]) -> Iterator[str]:
    """The solver's facts for some states, each with the action that is about to be taken."""
    for s, (state, action) in enumerate(cases):
        yield f"situation({s}). action({s},{compiled.symbols.term(action)})."
        yield from encode(compiled, s, state, [action])


def _solve(compiled: Compilation, rules: Sequence[Rule], cases: Sequence[Case]) -> list[Prediction]:
    lines = [*compiled.lines, f"trusted(0..{len(rules) - 1}).", *situations(compiled, cases)]
    answer = deduce(["states", "expectations", "prediction"], lines, compiled.symbols.tests)

    outcomes = {s: bool(ok) for s, ok in answer["expected_outcome"]}
    facts = defaultdict(set)
    for s, truth, *numbers in answer["expected"]:
        facts[s, bool(truth)].add(compiled.symbols.fact(numbers))
    speakers = defaultdict(list)
    for s, rule in sorted(answer["speaks"]):
        speakers[s].append(rules[rule].name)
    errors: dict[int, list[str | None]] = defaultdict(list)
    for s, rule in sorted(answer["names_a_kind"]):
        errors[s].append(rules[rule].error)
    return [
        Prediction(
            outcomes.get(s),
            frozenset(facts[s, True]),
            frozenset(facts[s, False]),
            tuple(speakers[s]),
            errors[s][0] if s in outcomes and len(set(map(kind_of, errors[s]))) == 1 else None,
        )
        for s in range(len(cases))
    ]
