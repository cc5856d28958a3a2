"""A state and an action in the making, with slots where their values will be."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

from rulekit.language.facts import ANY, Signature
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import (
    Atom,
    Comparison,
    Derivation,
    Term,
    Variable,
    variables_in,
)
from rulekit.language.subsumption import substitute, substitute_atom
from rulekit.language.vocabulary import Declaration, Vocabulary

_SUFFIX = re.compile(r"#\d+")
_ALLOWANCE = 1500


class Clash(Exception):
    """What was asked of a sketch cannot all hold. It is thrown away, and another is begun."""


class Definitions:
    """What one side means by its predicates."""

    def __init__(self, program: Program) -> None:
        self.vocabulary = program.vocabulary
        self.size = len(program.derivations)
        self._blocks: dict[Signature, list[Derivation]] = defaultdict(list)
        for block in derivations_of(program):
            self._blocks[block.head.signature].append(block)
        enumerated = {(kind.name, 1) for kind in self.vocabulary.types.values() if kind.members}
        self._unlisted = program.derived | enumerated

    def blocks(self, atom: Atom) -> Sequence[Derivation]:
        return self._blocks.get(atom.signature, ())

    def is_observed(self, atom: Atom) -> bool:
        """Whether it is for a state to list. A log may list a derived fact, but no sketch does."""
        return atom.signature not in self._unlisted


class Sketch:
    """A slot is a variable that has a type here. Any other variable is local to its condition.

    Two slots have different values unless they have been unified, or their tests lead there.
    `work` counts the steps spent on it, and it is given up when they pass its `allowance`.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.work, self.allowance = 0, _ALLOWANCE
        self.types: dict[Variable, str] = {}
        self.action = Atom("")
        self.unknown: list[Atom] = []
        self.tests: list[tuple[Comparison, Definitions]] = []
        self._facts: dict[Signature, dict[Atom, None]] = defaultdict(dict)
        self._columns: dict[tuple[Signature, int], dict[Term, list[Atom]]] = {}
        self._links: dict[Variable, Term] = {}
        self._numbers = count()

    @property
    def facts(self) -> list[Atom]:
        return [fact for facts in self._facts.values() for fact in facts]

    def spend(self, steps: int = 1) -> None:
        self.work += steps
        if self.work > self.allowance:
            raise Clash

    def facts_like(self, atom: Atom) -> list[Atom]:
        return list(self._facts.get(atom.signature, ()))

    def facts_with(self, signature: Signature, position: int, term: Term) -> Sequence[Atom]:
        if (column := self._columns.get((signature, position))) is None:
            column = self._columns[signature, position] = defaultdict(list)
            for fact in self._facts.get(signature, ()):
                column[fact.args[position]].append(fact)
        return column.get(term, ())

    def variable(self, name: str) -> Variable:
        """One that nothing else uses."""
        return Variable(f"{stem(name)}#{next(self._numbers)}")

    def slot(self, name: str = "") -> Variable:
        self.types[slot := self.variable(name)] = "any"
        return slot

    def apart(self, block: Derivation) -> Derivation:
        """The block with variables of its own."""
        self.spend(2 * len(block.conditions))
        names = {v: self.variable(v.name) for v in variables_in((block.head, *block.conditions))}
        conditions = tuple(substitute(condition, names) for condition in block.conditions)
        return Derivation(substitute_atom(block.head, names), conditions)

    def is_local(self, term: Term) -> bool:
        return isinstance(term, Variable) and term not in self.types

    def leader(self, term: Term) -> Term:
        """The slot or value that stands for all that a term is unified with."""
        while isinstance(term, Variable) and term in self._links:
            term = self._links[term]
        return term

    @property
    def leaders(self) -> dict[Variable, Term]:
        return {slot: self.leader(slot) for slot in self._links}

    def resolved(self, atom: Atom) -> Atom:
        return Atom(atom.name, tuple(map(self.leader, atom.args)))

    def act(self, action: Atom) -> None:
        self.action = action
        self._declare(action, self.vocabulary.actions.get(action.name))

    def add(self, atom: Atom) -> None:
        """List a fact. Where there is room for one value only, it is the one already there."""
        atom = self.resolved(atom)
        self._declare(atom, self.vocabulary.fluents.get(atom.name))
        for i in self.vocabulary.single_positions(*atom.signature):
            for other in self.facts_like(atom):
                if (*other.args[:i], *other.args[i + 1 :]) == (*atom.args[:i], *atom.args[i + 1 :]):
                    self.unify(other.args, atom.args)
        self._facts[atom.signature][self.resolved(atom)] = None
        self._columns.clear()

    def doubt(self, atom: Atom) -> None:
        """Make every match unknown."""
        args = (ANY if self.is_local(term) else term for term in atom.args)
        self.unknown.append(Atom(atom.name, tuple(args)))

    def unify(self, ours: Sequence[Term], theirs: Sequence[Term]) -> None:
        for pair in zip(ours, theirs, strict=True):
            kept, lost = map(self.leader, pair)
            if kept == lost or ANY in pair:
                continue
            if not isinstance(lost, Variable):
                kept, lost = lost, kept
            if not isinstance(lost, Variable):
                raise Clash
            self._narrow(kept, self.types[lost])
            self._links[lost] = kept
            self._columns.clear()
            for signature, facts in self._facts.items():
                if any(lost in fact.args for fact in facts):
                    self._facts[signature] = dict.fromkeys(map(self.resolved, facts))

    def could_be(self, one: Term, other: Term) -> bool:
        """Whether types and values let two terms be one."""
        one, other = self.leader(one), self.leader(other)
        if not isinstance(one, Variable):
            one, other = other, one
        if not isinstance(one, Variable) or other is ANY:
            return one == other or ANY in (one, other)
        if isinstance(other, Variable):
            return self._narrower(self.types[one], self.types[other]) is not None
        return self.vocabulary.admits(self.types[one], other)

    def _declare(self, atom: Atom, declaration: Declaration | None) -> None:
        types = [parameter.type for parameter in declaration.parameters] if declaration else []
        if not declaration and atom.name in self.vocabulary.types:
            types = [atom.name]
        if len(types) == len(atom.args):
            for term, kind in zip(atom.args, types, strict=True):
                self._narrow(self.leader(term), kind)

    def _narrow(self, term: Term, kind: str) -> None:
        if isinstance(term, Variable):
            if (narrower := self._narrower(self.types[term], kind)) is None:
                raise Clash
            self.types[term] = narrower

    def _narrower(self, one: str, other: str) -> str | None:
        lineage = self.vocabulary.lineage
        return one if other in lineage(one) else other if one in lineage(other) else None


def stem(name: str) -> str:
    """The name that the author gave to a slot's variable."""
    return _SUFFIX.sub("", name)
