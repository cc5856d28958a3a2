"""From a sketch to a state and an action: a value for every slot."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from random import Random

from rulekit.engine.prediction import Case
from rulekit.exchange.diff.sketching.matching import matches
from rulekit.exchange.diff.sketching.naming import Namer
from rulekit.exchange.diff.sketching.nudging import FIRST_DAY, System
from rulekit.exchange.diff.sketching.sketch import Clash, Definitions, Sketch, stem
from rulekit.language.facts import ANY, Fact, Pattern, Value, Wildcard
from rulekit.language.rules import (
    Aggregate,
    Comparison,
    Expression,
    Operation,
    Term,
    Variable,
)
from rulekit.language.states import State
from rulekit.language.subsumption import Substitution

_MAX_TESTS = 2000
_SORTS = ("name", "number", "date")  # of two that a slot is used as, the later one wins


def finished(sketch: Sketch, random: Random, taken: Collection[Value]) -> Case:
    """No thing gets a name that is `taken`. Raises `Clash` if a computed value is none."""
    system = _system(sketch)
    facts, action = sketch.facts, sketch.resolved(sketch.action)
    unknown = list(map(sketch.resolved, sketch.unknown))
    uses = [each for part in system.parts for each in _sorts(part)]
    sorts = dict(sorted(uses, key=lambda use: _SORTS.index(use[1])))
    terms = (term for atom in (action, *facts, *unknown) for term in atom.args)
    slots = dict.fromkeys(term for term in (*terms, *sorts) if isinstance(term, Variable))
    members = {slot: _members(sketch, slot) for slot in slots}
    namer = Namer(taken)
    for slot in slots:
        kind = sketch.types.get(slot, "any")
        if members[slot]:
            system.values[slot] = random.choice(members[slot])
        elif sorts.get(slot) == "date":
            system.values[slot] = (FIRST_DAY + timedelta(random.randrange(9))).isoformat()
        elif sorts.get(slot) == "number" or "number" in sketch.vocabulary.lineage(kind):
            system.values[slot] = random.randint(1, 9)
        else:
            system.values[slot] = namer.name(stem(slot.name), kind)
    system.repair(random, members)

    def value(term: Term) -> Value:
        if not isinstance(found := system.value(term), Value):
            raise Clash
        return found

    def match(term: Term) -> Value | Wildcard:
        return ANY if term is ANY else value(term)

    state = State(
        frozenset(Fact(fact.name, tuple(map(value, fact.args))) for fact in facts),
        unknown=frozenset(Pattern(atom.name, tuple(map(match, atom.args))) for atom in unknown),
    )
    return state, Fact(action.name, tuple(map(value, action.args)))


def _members(sketch: Sketch, slot: Variable) -> tuple[Value, ...]:
    kind = sketch.vocabulary.types.get(sketch.types.get(slot, "any"))
    return kind.members if kind else ()


def _system(sketch: Sketch) -> System:
    """The sketch's tests, with each aggregate spelt out over the facts that the sketch has."""
    system, pending = System(), list(sketch.tests)

    def spelt(node: Expression, values: Substitution, definitions: Definitions) -> Expression:
        match node:
            case Variable():
                return sketch.leader(values.get(node, node))
            case Operation(operator, args):
                return Operation(operator, tuple(spelt(arg, values, definitions) for arg in args))
            case Aggregate(function, literals, term):
                found = matches(sketch, literals, definitions)
                if function == "count":
                    return len(found)
                pending.extend((test, definitions) for each in found for test in each.assignments)
                terms = tuple(spelt(term, each.values, definitions) for each in found)
                return (
                    Operation("+", (0, *terms)) if function == "sum" else Operation(function, terms)
                )
        return node

    for done, (test, definitions) in enumerate(pending):
        if done > _MAX_TESTS:
            raise Clash
        sides = [spelt(side, {}, definitions) for side in test.assignment or test.args]
        if test.assignment and isinstance(sides[0], Variable):
            system.define(sides[0], sides[1])
        else:
            system.tests.append(Comparison(test.operator, tuple(sides)))
    return system


def _sorts(node: Comparison | Expression) -> Iterator[tuple[Variable, str]]:
    """What each slot in a test had best start out as."""
    if isinstance(node, Variable):
        yield node, "name"
    elif isinstance(node, Comparison | Operation):
        is_named = node.operator in ("=", "!=") and all(
            isinstance(a, Variable | str) for a in node.args
        )
        sort = "date" if node.operator == "days" else "name" if is_named else "number"
        for arg in node.args:
            yield from [(arg, sort)] if isinstance(arg, Variable) else _sorts(arg)
