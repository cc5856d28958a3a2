"""States as clingo facts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from rulekit.engine.compiler import Compilation
from rulekit.errors import InputError
from rulekit.language.facts import ANY, EVERYTHING, Fact, Pattern, Signature, Value, Wildcard
from rulekit.language.program import Program
from rulekit.language.states import State, Transition

MAX_UNKNOWN_FACTS = 1_000_000


class Essence(NamedTuple):
    """As much of a transition as rules speak of. Ahead of the action, it has only two parts."""

    before: State
    action: Fact
    after: State = State()
    ok: bool | None = None
    error: str | None = None

    @property
    def size(self) -> int:
        states = (self.before, self.after)
        return sum(len(s.true) + len(s.false) + len(s.unknown) + len(s.complete) for s in states)


Case = Essence | Transition


def restrict(program: Program, state: State, signatures: Collection[Signature]) -> State:
    """The part of a state that is about these predicates."""
    true = frozenset(fact for fact in state.true if (fact.name, len(fact.args)) in signatures)
    if not state.unknown:
        return State(true)
    if EVERYTHING in state.unknown:
        observed = set(signatures) - program.derived
        unknown = frozenset(Pattern(name, (ANY,) * arity) for name, arity in observed)
    else:
        unknown = frozenset(p for p in state.unknown if (p.name, len(p.args)) in signatures)
    false = frozenset(fact for fact in state.false if fact.signature in signatures)
    return State(true, false, unknown, state.complete)


def unknown_facts(
    compiled: Compilation,
    state: State,
    context: Iterable[Fact | Pattern] = (),
    *,
    by_sort: bool = False,
) -> list[Pattern]:
    """Each fact that the unknown patterns leave open, with `_` for any value not in sight.

    `context` holds whatever else mentions values that a rule could meet in this state. With
    `by_sort`, `_` also stands for the values in sight that no rule could bring to that argument.
    """
    patterns = [p for p in state.unknown if (p.name, len(p.args)) in compiled.doubts]
    if not patterns:
        return []
    if by_sort:
        ranges = compiled.sorts.ranges(patterns, (*mentions(state), *context), compiled.constants)
    else:
        domain = values_in_sight(compiled, state, context)
        ranges = {p: [domain if arg is ANY else [arg] for arg in p.args] for p in patterns}
    sizes = {pattern: prod(map(len, ranges[pattern])) for pattern in patterns}
    if sum(sizes.values()) > MAX_UNKNOWN_FACTS:
        widest = max(patterns, key=sizes.__getitem__)
        values = max(map(len, ranges[widest]), default=0)
        raise InputError(
            f"the unknown pattern `{widest}` ranges over {values:,} values, which passes "
            f"the limit of {MAX_UNKNOWN_FACTS:,} unknown facts in a state; fix one of its arguments"
        )
    taken = {slot for fact in state.true for slot in _single_slots(compiled, fact)}
    known: set[Fact | Pattern] = {*state.true, *state.false}
    facts = dict.fromkeys(
        Pattern(pattern.name, args)
        for pattern in sorted(patterns, key=repr)
        for args in product(*ranges[pattern])
    )
    unlisted = (fact for fact in facts if fact not in known and not state.is_complete(fact))
    return [fact for fact in unlisted if taken.isdisjoint(_single_slots(compiled, fact))]


def values_in_sight(
    compiled: Compilation, state: State, context: Iterable[Fact | Pattern]
) -> list[Value | Wildcard]:
    mentioned = (arg for fact in (*mentions(state), *context) for arg in fact.args)
    return sorted({ANY, *compiled.constants, *mentioned}, key=repr)


def mentions(state: State) -> tuple[Fact | Pattern, ...]:
    return (*state.true, *state.false, *state.unknown)


def encode(
    compiled: Compilation, name: object, state: State, context: Iterable[Fact | Pattern] = ()
) -> Iterator[str]:
    """The facts of a state that has been restricted to what the rules read."""
    term, context = compiled.symbols.term, tuple(context)
    if compiled.computes:
        domain = compiled.symbols.domain(values_in_sight(compiled, state, context))
        yield f"domain({name},{domain})."
    yield from (f"listed({name},{term(fact)})." for fact in state.true)
    unknown = unknown_facts(compiled, state, context, by_sort=True)
    yield from (f"unknown({name},{term(fact)})." for fact in unknown)


def attempts(compiled: Compilation, cases: Sequence[Essence]) -> Iterator[str]:
    """The solver's facts for some states, each with the action that is about to be taken."""
    for s, case in enumerate(cases):
        yield f"situation({s}). action({s},{compiled.symbols.term(case.action)})."
        yield from encode(compiled, s, case.before, [case.action])


def _single_slots(compiled: Compilation, fact: Fact | Pattern) -> list[object]:
    """The places with room for one value that this fact would fill."""
    positions = compiled.vocabulary.single_positions(fact.name, len(fact.args))
    return [(fact.name, i, fact.args[:i], fact.args[i + 1 :]) for i in positions]
