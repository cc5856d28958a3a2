"""The facts that some rules could read or write, once the action is given."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

from rulekit.engine.demand import demanded
from rulekit.language.facts import ANY, EVERYTHING, Fact, Pattern, Signature, Value, Wildcard
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Atom, Rule, Term, Variable
from rulekit.language.safety import dependencies
from rulekit.language.states import State

_Slot = int | tuple[Value | Wildcard]
"""A place in the action, or a wrapped constant or `_`."""


class Relevance:
    """`in(Item, Box)` under `take(Item, Box)` concerns one fact, however large the state is."""

    def __init__(self, program: Program, uses: Iterable[tuple[Rule, Atom]]) -> None:
        derivations = derivations_of(program)
        derived = {derivation.head.signature for derivation in derivations}
        self._shapes: dict[Signature, set[tuple[_Slot, ...]]] = {}
        self._program = program
        self._rules: dict[int, Rule] = {}
        for rule, atom in uses:
            self._rules[id(rule)] = rule
            # One value of a single-valued fluent decides the others.
            single = program.vocabulary.single_positions(*atom.signature)
            terms = (ANY if i in single else term for i, term in enumerate(atom.args))
            self._add(atom.signature, [_slot(term, rule.action) for term in terms])
        for signature in dependencies(derivations, derived.intersection(self._shapes)):
            self._add(signature, [(ANY,)] * signature[1])

    def part_of(self, state: State, action: Fact, before: State) -> State:
        """`before` is the state in which the action is taken, and may be `state` itself."""
        patterns = list(self._patterns(action, before))
        true = matches(state.true, patterns)
        if not state.unknown:
            return State(true)
        wanted: dict[str, list[Pattern]] = {}
        for pattern in patterns:
            wanted.setdefault(pattern.name, []).append(pattern)
        if EVERYTHING in state.unknown:
            unknown = [p for p in patterns if (p.name, len(p.args)) not in self._program.derived]
        else:
            pairs = ((u, pattern) for u in state.unknown for pattern in wanted.get(u.name, ()))
            unknown = [_meet(one, other) for one, other in pairs if one.overlaps(other)]
        still_open = frozenset(pattern for pattern in unknown if not state.is_complete(pattern))
        return State(true, matches(state.false, patterns), still_open, state.complete)

    def _patterns(self, action: Fact, before: State) -> Iterator[Pattern]:
        if before.complete:
            found = demanded(self._program, self._rules.values(), before, action)
            yield from (p for p in found if (p.name, len(p.args)) in self._shapes)
            return
        for (name, _), shapes in self._shapes.items():
            filled = ([action.args[s] if isinstance(s, int) else s[0] for s in x] for x in shapes)
            yield from (Pattern(name, tuple(args)) for args in filled)

    def _add(self, signature: Signature, slots: Sequence[_Slot]) -> None:
        shapes = self._shapes.setdefault(signature, set())
        widest = ((ANY,),) * signature[1]
        shapes.add(tuple(slots))
        if widest in shapes:
            shapes.intersection_update([widest])


def matches(facts: frozenset[Fact], patterns: Iterable[Pattern]) -> frozenset[Fact]:
    """The facts that match some pattern, in time that does not grow with the two multiplied."""
    found = set()
    given: dict[str, dict[tuple[bool, ...], set[tuple[object, ...]]]] = defaultdict(dict)
    for name, args in patterns:
        if ANY in args:
            mask = tuple([arg is not ANY for arg in args])
            given[name].setdefault(mask, set()).add(tuple(compress(args, mask)))
        elif (fact := Fact(name, args)) in facts:  # type: ignore[arg-type]
            found.add(fact)
    for fact in [fact for fact in facts if fact[0] in given] if given else ():
        for mask, values in given[fact.name].items():
            if len(mask) == len(fact.args) and tuple(compress(fact.args, mask)) in values:
                found.add(fact)
    return frozenset(found)


def _slot(term: Term, action: Atom) -> _Slot:
    if not isinstance(term, Variable):
        return (term,)
    return action.args.index(term) if term in action.args else (ANY,)


def _meet(one: Pattern, other: Pattern) -> Pattern:
    pairs = zip(one.args, other.args, strict=True)
    return Pattern(one.name, tuple(b if a is ANY else a for a, b in pairs))
