"""The vocabulary's types as PDDL's, in which an object has one type for good."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

from rulekit.exchange.export.pddl.formulas import (
    EQUALS,
    FALSE,
    TRUE,
    Formula,
    Junction,
    Quantified,
    Test,
    any_of,
    equal,
    joined,
    quantified,
)
from rulekit.language.facts import Signature, Value, format_value
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Does, Term, Variable
from rulekit.language.vocabulary import Declaration, Vocabulary

ROOT = "any"

_Made = tuple[Atom, Atom | None, list[Atom]]
"""A fact that is added or derived, with the action and the facts that bind its variables."""


class Types:
    """Where PDDL's types would not do, `obstacle` says why, and each type is a predicate."""

    def __init__(self, program: Program, facts: Sequence[Atom], actions: Sequence[Atom]) -> None:
        """`facts` and `actions` are all that the program mentions."""
        self._vocabulary = vocabulary = program.vocabulary
        self.parents = _hierarchy(vocabulary)
        self._slots = {_signature(f): self._declared(f) for f in vocabulary.fluents.values()}
        self._parameters = {_signature(a): self._declared(a) for a in vocabulary.actions.values()}
        self._admit(list(_made(program)))
        demands = self._demands(facts, actions)
        self.obstacle = next(self._obstacles(program, demands), None)
        if self.obstacle:
            self.parents, self._slots, self._parameters, demands = {}, {}, {}, {}
        self.constants: dict[Term, str] = {
            value: self.narrowest(kinds) for value, kinds in demands.items()
        }

    def slots(self, fluent: Signature) -> list[str]:
        return self._slots.get(fluent, [ROOT] * fluent[1])

    def parameters(self, action: Signature) -> list[str]:
        return self._parameters.get(action, [ROOT] * action[1])

    def is_test(self, atom: Atom) -> bool:
        """Whether a fact asks for an object's PDDL type."""
        name, arity = atom.signature
        return arity == 1 and name in self.parents and name in self._vocabulary.types

    def fact(self, atom: Atom) -> Formula:
        """A fact as a condition. A type that is a predicate takes in its subtypes and members."""
        types = self._vocabulary.types
        if atom.name not in types or len(atom.args) != 1 or self.is_test(atom):
            return Test(atom)
        below = [t for t in types.values() if atom.name in self._vocabulary.lineage(t.name)]
        members = [equal(atom.args[0], member) for kind in below for member in kind.members]
        return any_of([*(Test(Atom(kind.name, atom.args)) for kind in below), *members])

    def of(self, variable: Variable, facts: Iterable[Atom], declared: str = ROOT) -> str:
        """The narrowest type that a variable has wherever these facts hold."""
        uses = (
            kind
            for atom in facts
            for term, kind in zip(atom.args, self._expected(atom), strict=True)
            if term == variable
        )
        return self.narrowest([declared, *uses])

    def settled(self, formula: Formula, scope: Mapping[Variable, str]) -> Formula:
        """A formula without the tests that the types of its variables decide."""
        if isinstance(formula, Junction):
            return joined(formula.every, (self.settled(part, scope) for part in formula.parts))
        if isinstance(formula, Quantified):
            body = self.settled(formula.body, {**scope, **dict(formula.variables)})
            return quantified(formula.every, formula.variables, body)
        kinds = [self.of_term(term, scope) for term in formula.atom.args]
        if self.is_test(formula.atom):
            if self.includes(formula.atom.name, kinds[0]):
                return TRUE if formula.holds else FALSE
            kinds.append(formula.atom.name)
        elif formula.atom.name != EQUALS:
            return formula
        if self.common(*kinds) in kinds:
            return formula
        return FALSE if formula.holds else TRUE

    def of_term(self, term: Term, scope: Mapping[Variable, str]) -> str:
        return scope[term] if isinstance(term, Variable) else self.constants.get(term, ROOT)

    def includes(self, wide: str, narrow: str) -> bool:
        return wide in self._lineage(narrow)

    def narrowest(self, kinds: Iterable[str]) -> str:
        return reduce(lambda one, other: other if self.includes(one, other) else one, kinds, ROOT)

    def common(self, one: str, other: str) -> str:
        return next(kind for kind in self._lineage(one) if self.includes(kind, other))

    def _lineage(self, name: str) -> list[str]:
        return [ROOT] if name not in self.parents else [name, *self._lineage(self.parents[name])]

    def _declared(self, declaration: Declaration) -> list[str]:
        return [self._lineage(parameter.type)[0] for parameter in declaration.parameters]

    def _expected(self, atom: Atom) -> list[str]:
        return [atom.name] if self.is_test(atom) else self.slots(atom.signature)

    def _admit(self, made: Sequence[_Made]) -> None:
        """Widen each fluent until it takes whatever an effect or a derivation can put there."""
        earlier = None
        while earlier != self._slots:
            earlier = dict(self._slots)
            for atom, action, facts in made:
                if slots := self._slots.get(atom.signature):
                    given = self._given(action)
                    self._slots[atom.signature] = [
                        self.common(slot, self.of(term, facts, given.get(term, ROOT)))
                        if isinstance(term, Variable)
                        else slot
                        for term, slot in zip(atom.args, slots, strict=True)
                    ]

    def _given(self, action: Atom | None) -> dict[Term, str]:
        if action is None:
            return {}
        return dict(zip(action.args, self.parameters(action.signature), strict=True))

    def _demands(self, facts: Sequence[Atom], actions: Sequence[Atom]) -> dict[Value, list[str]]:
        """For each constant, the types that it must have."""
        demands = defaultdict(list)
        for kind in self._vocabulary.types.values():
            for member in kind.members:
                demands[member].append(kind.name)
        uses = [(a, self.slots(a.signature)) for a in facts]
        for atom, kinds in [*uses, *((a, self.parameters(a.signature)) for a in actions)]:
            for term, name in zip(atom.args, kinds, strict=True):
                if isinstance(term, Value):
                    demands[term].append(name)
        return demands

    def _obstacles(self, program: Program, demands: dict[Value, list[str]]) -> Iterator[str]:
        effects = (e for rule in program.rules for e in rule.effects if e.does is not Does.REVEAL)
        for atom in (*(e.atom for e in effects), *(d.head for d in program.derivations)):
            if self.is_test(atom):
                yield f"`{atom}` can change"
        members = {value for kind in self._vocabulary.types.values() for value in kind.members}
        entities = filter(self._vocabulary.is_entity_type, self.parents)
        divided = {self.parents[name] for name in entities}
        for value, kinds in demands.items():
            narrowest = self.narrowest(kinds)
            if not all(self.includes(kind, narrowest) for kind in kinds):
                yield f"`{format_value(value)}` has two types"
            elif narrowest in divided and isinstance(value, str) and value not in members:
                yield f"the rules do not settle the type of `{format_value(value)}`"


def _hierarchy(vocabulary: Vocabulary) -> dict[str, str]:
    """Each type's parent. `text` and `number` are types like any other, if they are used."""
    parents = {name: kind.parent or ROOT for name, kind in vocabulary.types.items()}
    declarations = (*vocabulary.fluents.values(), *vocabulary.actions.values())
    used = {*parents.values(), *(p.type for each in declarations for p in each.parameters)}
    return parents | {name: ROOT for name in ("number", "text") if name in used}


def _signature(declaration: Declaration) -> Signature:
    return declaration.name, len(declaration.parameters)


def _made(program: Program) -> Iterator[_Made]:
    for rule in program.rules:
        facts = [c for c in (*rule.conditions, *rule.requires) if isinstance(c, Atom)]
        yield from ((e.atom, rule.action, facts) for e in rule.effects if e.does is Does.ADD)
    for derivation in program.derivations:
        yield derivation.head, None, [c for c in derivation.conditions if isinstance(c, Atom)]
