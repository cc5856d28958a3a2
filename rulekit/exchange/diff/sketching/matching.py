"""The ways in which a conjunction's facts are found in a sketch, derived ones included."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rulekit.exchange.diff.sketching.sketch import Definitions, Sketch
from rulekit.language.facts import ANY, Signature
from rulekit.language.rules import Atom, Comparison, Condition, Derivation, Term, Variable, bound_by
from rulekit.language.subsumption import substitute

_MAX_DEPTH = 3  # of a derived predicate within itself


class Match(NamedTuple):
    """`values` are those of the conjunction's own variables, and of each `_` in its facts.

    `assignments` compute some of the slots. The match holds if its `tests` do, which are all the
    other conditions but facts, with those of the blocks that it went through.
    """

    values: dict[Variable, Term]
    assignments: list[Comparison]
    tests: list[Condition]


class _Goal(NamedTuple):
    """An atom to find, and the derived predicates that were unfolded on the way to it."""

    atom: Atom
    above: tuple[Signature, ...] = ()


class _Path(NamedTuple):
    pending: tuple[_Goal, ...]
    values: Mapping[Variable, Term]
    tests: tuple[Condition, ...]


def matches(
    sketch: Sketch, conditions: Sequence[Condition], definitions: Definitions
) -> list[Match]:
    """One match for each distinct binding, by its shortest derivation. It changes no slot."""
    conditions = [_named(sketch, c) if isinstance(c, Atom) else c for c in conditions]
    own = [variable for variable in bound_by(conditions) if sketch.is_local(variable)]
    paths = deque([_extended(_Path((), {}, ()), conditions, (), definitions)])
    found: dict[tuple[Term, ...], Match] = {}
    while paths:
        sketch.spend()
        if (path := paths.popleft()).pending:
            paths += _onward(sketch, path, definitions)
        elif (key := tuple(_value(sketch, v, path.values) for v in own)) not in found:
            found[key] = _match(sketch, path, own)
    return list(found.values())


def _named(sketch: Sketch, atom: Atom) -> Atom:
    return Atom(atom.name, tuple(sketch.variable("") if t is ANY else t for t in atom.args))


def _extended(
    path: _Path,
    conditions: Sequence[Condition],
    above: tuple[Signature, ...],
    definitions: Definitions,
) -> _Path:
    """Observed facts come first, since they end a hopeless path soonest."""
    goals = (*(_Goal(c, above) for c in conditions if isinstance(c, Atom)), *path.pending)
    pending = sorted(goals, key=lambda goal: not definitions.is_observed(goal.atom))
    tests = (c for c in conditions if not isinstance(c, Atom))
    return _Path(tuple(pending), path.values, (*path.tests, *tests))


def _onward(sketch: Sketch, path: _Path, definitions: Definitions) -> Iterator[_Path]:
    (atom, above), rest = path.pending[0], path.pending[1:]
    terms = (_value(sketch, term, path.values) for term in atom.args)
    fixed = ((i, t) for i, t in enumerate(terms) if t is not ANY and not sketch.is_local(t))
    columns = [sketch.facts_with(atom.signature, i, term) for i, term in fixed]
    for fact in min(columns, key=len) if columns else sketch.facts_like(atom):
        if (values := bind(sketch, atom, fact, path.values)) is not None:
            yield _Path(rest, values, path.tests)
    blocks = definitions.blocks(atom) if above.count(atom.signature) < _MAX_DEPTH else ()
    for block in (sketch.apart(b) for b in blocks if _has_a_chance(sketch, b, definitions)):
        if (values := bind(sketch, block.head, atom, path.values)) is not None:
            onward = _Path(rest, values, path.tests)
            yield _extended(onward, block.conditions, (*above, atom.signature), definitions)


def _has_a_chance(sketch: Sketch, block: Derivation, definitions: Definitions) -> bool:
    atoms = (condition for condition in block.conditions if isinstance(condition, Atom))
    return all(definitions.blocks(atom) or sketch.facts_like(atom) for atom in atoms)


def bind(
    sketch: Sketch, one: Atom, other: Atom, values: Mapping[Variable, Term]
) -> dict[Variable, Term] | None:
    """`values`, with whatever makes the two atoms one. Only local variables give way."""
    if one.signature != other.signature:
        return None
    values = dict(values)
    for pair in zip(one.args, other.args, strict=True):
        ours, theirs = (_value(sketch, term, values) for term in pair)
        if ours == theirs or ANY in pair:
            continue
        if not sketch.is_local(ours):
            ours, theirs = theirs, ours
        if not (isinstance(ours, Variable) and sketch.is_local(ours)):
            return None
        values[ours] = theirs
    return values


def _value(sketch: Sketch, term: Term, values: Mapping[Variable, Term]) -> Term:
    while isinstance(term, Variable) and term in values:
        term = values[term]
    return sketch.leader(term)


def _match(sketch: Sketch, path: _Path, own: Sequence[Variable]) -> Match:
    values, assigning = dict(path.values), []
    for test in path.tests:
        if isinstance(test, Comparison) and (sides := test.assignment):
            result = _value(sketch, sides[0], values)
            if isinstance(result, Variable) and sketch.is_local(result):
                values[result] = sketch.slot(result.name)
                assigning.append(test)
    final = sketch.leaders | {variable: _value(sketch, variable, values) for variable in values}
    tests = [(test in assigning, substitute(test, final)) for test in path.tests]
    return Match(
        {variable: final.get(variable, variable) for variable in own},
        [test for assigns, test in tests if assigns and isinstance(test, Comparison)],
        [test for assigns, test in tests if not assigns],
    )
