"""Programs that differ by one slip, and random states to tell them apart by brute force."""

from collections import defaultdict
from dataclasses import fields, is_dataclass, replace
from decimal import Decimal
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

from rulekit.exchange.diff import Predictions, diff
from rulekit.exchange.diff.expectations import Aspect, Oracle, disputed
from rulekit.exchange.export.blocks import blocks_of, facts_in
from rulekit.exchange.export.source import read_source
from rulekit.language.diagnostics import RuleError
from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.loader import parse_rules
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Chance,
    Comparison,
    Does,
    Effect,
    Known,
    Moves,
    Not,
    Operation,
    Rule,
    Shift,
    Unless,
    Variable,
    atoms_in,
)
from rulekit.language.safety import check_safety
from rulekit.language.states import State
from rulekit.language.vocabulary import Vocabulary
from tests.engine import generators
from tests.engine.reference import inside

ROOT = Path(__file__).parents[2]
SHIPPED = {
    "alfworld": ["agents/packs/alfworld.json"],
    "airline": ["examples/airline.rules"],
    "houses": ["benchmarks/speed/house.rules", "examples/doors.rules", "examples/printer.rules"],
}
GENERATED = {
    "logic": lambda random: generators.Author(random, ["a", "b", 3]),
    "arithmetic": lambda random: generators.Reckoner(random, [1, 2, 3], assigns=True, knows=True),
    "numbers": lambda random: generators.Gambler(random, [1, 2, 3]),
}
FAMILIES = [*GENERATED, *SHIPPED]


class Trial(NamedTuple):
    revealed: bool
    """Whether a random state showed that the two differ by more than a chance."""
    found: bool
    """Whether `diff` has an example of that."""
    proved: bool
    facts: int


def trial(family, seed, states):
    old, new = pair(family, seed)
    result = diff(old, new)
    examples = [c.example for c in result.changes if c.example]
    examples = [each for each in examples if each.differs_in != [Aspect.CHANCE]]
    return Trial(
        is_revealed(Random(seed), old, new, states),
        bool(examples),
        result.predictions is Predictions.SAME,
        max((len(each.transition.before.true) for each in examples), default=0),
    )


def pair(family, seed):
    """A program and a valid mutant of it, in either order."""
    random = Random(f"{family} {seed}")
    if family in GENERATED:
        program = GENERATED[family](random).program()
    else:
        program = _shipped(random.choice(SHIPPED[family]))
    while (mutant := _mutant(random, program)) == program or not _is_valid(mutant, family):
        pass
    return random.sample([program, mutant], 2)


@cache
def _shipped(path):
    return read_source(ROOT / path).program


def _is_valid(program, family):
    """A generated program's vocabulary is not one that the type checker would pass."""
    checked = replace(program, vocabulary=Vocabulary()) if family in GENERATED else program
    try:
        return str(parse_rules(str(checked))) == str(checked) and not list(check_safety(program))
    except RuleError:
        return False


def _mutant(random, program):
    if program.vocabulary.fluents and random.random() < 0.04:
        fluent = random.choice(list(program.vocabulary.fluents.values()))
        at = random.randrange(len(fluent.parameters))
        flipped = replace(fluent.parameters[at], single=not fluent.parameters[at].single)
        fluent = replace(fluent, parameters=_with(fluent.parameters, at, flipped))
        fluents = program.vocabulary.fluents | {fluent.name: fluent}
        return replace(program, vocabulary=replace(program.vocabulary, fluents=fluents))
    places = [
        (n, i)
        for n in ("rules", "policies", "derivations")
        for i in range(len(getattr(program, n)))
    ]
    name, at = random.choice(places)
    blocks = getattr(program, name)
    if random.random() < 0.08:
        return replace(program, **{name: _with(blocks, at)})
    atoms = [atom for block in blocks_of(program) for atom in facts_in(block)] or [Atom("lit")]
    slips = _Slips(random, blocks[at], atoms)
    return replace(program, **{name: _with(blocks, at, random.choice(slips.variants(blocks[at])))})


def _with(items, at, *instead):
    return (*items[:at], *instead, *items[at + 1 :])


class _Slips:
    def __init__(self, random, block, atoms):
        self.random, self.atoms = random, atoms
        head = getattr(block, "action", None) or block.head
        self.variables = inside([head, *block.conditions], Variable) or [ANY]

    def variants(self, node):
        """The node, with one slip in it or in one of its parts."""
        found = list(self._slips(node))
        if isinstance(node, tuple):
            found += [_with(node, i, new) for i, x in enumerate(node) for new in self.variants(x)]
        elif is_dataclass(node) and not isinstance(node, Variable | Chance):
            for name in (f.name for f in fields(node) if f.compare):
                if not isinstance(part := getattr(node, name), str | bool | None):
                    found += [replace(node, **{name: new}) for new in self._parts(name, part)]
        return found

    def _parts(self, name, part):
        yield from self.variants(part)
        can_shrink = name in ("conditions", "requires", "effects", "shifts")
        if can_shrink or (name == "literals" and len(part) > 1):  # no text has an empty `unless`
            yield from (_with(part, i) for i in range(len(part)))
        if name in ("conditions", "requires", "literals"):
            yield self.random.choice([self._atom(), Not(self._atom())]), *part
            yield Comparison("!=", tuple(self.random.choices(self.variables, k=2))), *part
        if name == "conditions":
            yield *part, Unless((self._atom(), self._atom()))
            for i, each in enumerate(part):
                if isinstance(each, Atom | Not):
                    atom = next(atoms_in([each]))
                    others = [Not(atom) if each == atom else atom] * 3
                    yield _with(part, i, self.random.choice([*others, Known(atom)]))
        if name == "effects":
            yield *part, Effect(self.random.choice(list(Does)), self._atom())

    def _slips(self, node):
        pick = self.random.choice
        match node:
            case Rule():
                yield replace(node, outcome=pick([True, False, None]), error=None)
                yield replace(node, outcome=False, error="another kind")
                yield replace(node, chance=pick([None, Chance(0.4), Chance(0.8)]))
                if node.conditions and not isinstance(node.conditions[-1], Unless):
                    yield replace(
                        node, conditions=node.conditions[:-1], requires=node.conditions[-1:]
                    )
            case Comparison():
                yield from (replace(node, operator=pick(generators.RELATIONS)) for _ in range(2))
            case Operation(operator, (_, _)) if operator != "days":
                yield replace(node, operator=pick("+-*/"))
            case Aggregate():
                yield replace(node, known=not node.known)
                if node.function != "count":
                    yield replace(node, function=pick(["sum", "min", "max"]))
            case Known():
                yield replace(node, negated=not node.negated)
            case Effect():
                yield replace(node, does=pick(list(Does)))
            case Shift():
                yield replace(node, moves=pick(list(Moves)))
            case Atom():
                yield replace(node, name=pick(self.atoms).name)
                yield replace(node, args=node.args[::-1])
            case Variable():
                yield pick([*self.variables, ANY])
            case int() | Decimal():
                yield from (node + pick([-1, 1]), node + pick([2, 20]))
            case str():
                yield pick([*inside(self.atoms, str), "other"])

    def _atom(self):
        atom = self.random.choice(self.atoms)
        args = (t if isinstance(t, str) else self.random.choice(self.variables) for t in atom.args)
        return Atom(atom.name, tuple(args))


def is_revealed(random, old, new, states):
    """The states owe nothing to the search in `diff`, and are judged by the same engine."""
    world, oracles = _World(old, new), (Oracle(old), Oracle(new))
    for _ in range(0, states if world.actions else 0, 50):
        cases = [world.case(random) for _ in range(50)]
        disputes = map(disputed, *(oracle.expect(cases) for oracle in oracles))
        if any(aspect is not Aspect.CHANCE for claims in disputes for aspect, _ in claims):
            return True
    return False


class _World:
    """Each argument takes the constants written there, and two things or the programs' numbers."""

    def __init__(self, old, new):
        self.programs = old, new
        speakers = [{*program.rules, *program.policies} for program in self.programs]
        is_defined_alike = (old.derivations, old.vocabulary) == (new.derivations, new.vocabulary)
        changed = speakers[0] ^ speakers[1] if is_defined_alike else speakers[0] | speakers[1]
        self.actions = sorted({each.action.signature for each in changed})
        blocks = [b for p in self.programs for b in (*p.derivations, *p.policies, *p.rules)]
        blocks = [
            b for b in blocks if not hasattr(b, "action") or b.action.signature in self.actions
        ]
        self.constants, self.numeric, numbers = defaultdict(set), set(), {0, 1, 2}
        for block in blocks:
            self._survey(block, numbers)
        self.numbers = sorted({n + step for n in numbers for step in (-1, 0, 1)})
        named = {atom.signature for block in blocks for atom in facts_in(block)}
        named |= {("key", 1)} if "key" in old.vocabulary.types else set()
        self.fluents = sorted(named - old.derived - new.derived)

    def _survey(self, block, numbers):
        shifts = getattr(block, "shifts", ())
        computing = [*inside([*block.conditions, *getattr(block, "requires", ())], Comparison)]
        computing += [shift.amount for shift in shifts]
        numbers.update(inside(computing, int | Decimal))
        counted = {ANY, *inside(computing, Variable)} - (set() if shifts else {ANY})
        for atom in (*facts_in(block), getattr(block, "action", Atom(""))):
            for i, term in enumerate(atom.args):
                if term in counted:
                    self.numeric.add((atom.name, i))
                elif isinstance(term, str | int | Decimal):
                    self.constants[atom.name, i].add(term)

    def case(self, random):
        things = random.choice([["p"], ["p", "q"], ["p", "q"], ["p", "q", "r"]])
        numbers = random.sample(self.numbers, random.choice([2, 3]))
        everywhere = sorted({c for each in self.constants.values() for c in each}, key=str)
        if is_mixed := random.random() < 0.4:  # one domain for every argument
            things = random.sample([*numbers, *numbers, *things, *everywhere], 3)

        def domain(name, i):
            own = sorted(self.constants[name, i], key=str)
            base = numbers if (name, i) in self.numeric and not is_mixed else things
            return [*base, *random.sample(own, min(len(own), 2))]

        density, true, unknown, filled = random.choice([0.1, 0.25, 0.5, 0.8]), set(), set(), set()
        for name, arity in self.fluents:
            facts = [Fact(name, a) for a in product(*(domain(name, i) for i in range(arity)))]
            single = {i for p in self.programs for i in p.vocabulary.single_positions(name, arity)}
            own = random.choice([density, density, 0, 1 / len(facts)])
            for fact in random.sample(facts, len(facts)):
                places = {(name, i, *_with(fact.args, i)) for i in single}
                if random.random() < own and filled.isdisjoint(places):
                    true.add(fact)
                    filled |= places
            if random.random() < 0.06:
                args = (random.choice([ANY, arg]) for arg in random.choice(facts).args)
                unknown.add(Pattern(name, tuple(args)))
        name, arity = random.choice(self.actions)
        action = Fact(name, tuple(random.choice(domain(name, i)) for i in range(arity)))
        return State(frozenset(true), unknown=frozenset(unknown)), action
