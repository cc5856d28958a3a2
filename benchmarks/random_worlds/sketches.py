"""Drawing laws at random, and altering them."""

from collections.abc import Callable
from itertools import product
from random import Random

from benchmarks.random_worlds.laws import Action, Law, Literal
from benchmarks.random_worlds.vocabulary import Vocabulary


class Sketch:
    """A law being drawn. Each motif adds conditions, and perhaps variables for later ones."""

    def __init__(self, random: Random, vocabulary: Vocabulary, action: Action) -> None:
        self._random, self._vocabulary = random, vocabulary
        self._parameters = action.parameters
        self._scope = dict(action.parameters)
        self.conditions: list[Literal] = []
        if not self._scope:
            self._witness()

    def resume(self, law: Law) -> "Sketch":
        """Go on from the conditions of an existing law."""
        self.conditions, self._scope = list(law.conditions), dict(self._parameters)
        signatures = {predicate.name: predicate.sorts for predicate in self._vocabulary.predicates}
        for literal in law.conditions:
            if literal.positive and literal.name in signatures:
                self._scope.update(zip(literal.terms, signatures[literal.name], strict=True))
        self._scope.pop("_", None)
        return self

    def fact(self) -> None:
        """A property or relation of what is in scope."""
        self.conditions.append(self._random.choice(self._atoms(fluent_only=False)))

    def negation(self) -> None:
        """A fact that must not hold, or a relation that must hold of nothing."""
        atom = self._random.choice(self._atoms(fluent_only=False))
        if len(atom.terms) == 2 and self._random.random() < 0.6:
            atom = atom._replace(terms=(atom.terms[0], "_"))
        self.conditions.append(atom.negated())

    def conjunction(self) -> None:
        self.fact()
        self._random.choice([self.fact, self.negation])()

    def constant(self) -> None:
        """An attribute with one particular value."""
        name, values = self._random.choice(list(self._vocabulary.attributes.items()))
        self.conditions.append(Literal(name, (self._variable(), self._random.choice(values))))

    def hop(self) -> None:
        """A relation to some other entity, which usually has to have a property as well."""
        links = [
            (predicate, variable, side)
            for predicate in self._vocabulary.predicates
            if len(predicate.sorts) == 2
            for (variable, sort), side in product(self._scope.items(), (0, 1))
            if predicate.sorts[side] == sort
        ]
        predicate, variable, side = self._random.choice(links)
        other = self._fresh(predicate.sorts[1 - side])
        terms = (other, variable) if side else (variable, other)
        self.conditions.append(Literal(predicate.name, terms))
        if self._random.random() < 0.7:
            about = [atom for atom in self._atoms(fluent_only=False) if other in atom.terms]
            self.conditions.append(self._signed(self._random.choice(about), 0.7))

    def likeness(self) -> None:
        """An attribute shared with another argument, or with any entity that has some property."""
        one = self._variable()
        others = [variable for variable in self._scope if variable != one]
        other = others[0] if others and self._random.random() < 0.4 else self._witness()
        name = self._random.choice(list(self._vocabulary.attributes))
        self.conditions += [Literal(name, (variable, "Value")) for variable in (one, other)]

    def law(self) -> Law:
        """Finish with one or two effects. Some are conditional on not holding already."""
        atoms = self._atoms(fluent_only=True)
        effects = []
        for atom in self._random.sample(atoms, self._random.randint(1, 2)):
            effect = atom.negated() if atom in self.conditions else self._signed(atom, 0.5)
            effects.append(effect)
            if len(self.conditions) < 3 and self._random.random() < 0.25:
                self.conditions.append(effect.negated())
        return Law(tuple(dict.fromkeys(self.conditions)), tuple(effects))

    def _witness(self) -> str:
        flags = [p for p in self._vocabulary.predicates if len(p.sorts) == 1]
        predicate = self._random.choice(flags)
        variable = self._fresh(*predicate.sorts)
        self.conditions.append(Literal(predicate.name, (variable,)))
        return variable

    def _atoms(self, *, fluent_only: bool) -> list[Literal]:
        return [
            Literal(predicate.name, terms)
            for predicate in self._vocabulary.predicates
            if predicate.fluent or not fluent_only
            for terms in product(self._scope, repeat=len(predicate.sorts))
            if tuple(map(self._scope.get, terms)) == predicate.sorts
            and len(set(terms)) == len(terms)
        ]

    def _fresh(self, sort: str) -> str:
        variable = next(name for name in "PQRS" if name not in self._scope)
        self._scope[variable] = sort
        return variable

    def _variable(self) -> str:
        return self._random.choice(list(self._scope))

    def _signed(self, atom: Literal, chance_positive: float) -> Literal:
        return atom._replace(positive=self._random.random() < chance_positive)


Motif = Callable[[Sketch], None]
MOTIFS: tuple[Motif, ...] = (
    Sketch.hop,
    Sketch.likeness,
    Sketch.constant,
    Sketch.negation,
    Sketch.conjunction,
    Sketch.fact,
)


def draw_law(random: Random, vocabulary: Vocabulary, action: Action, motif: Motif) -> Law:
    sketch = Sketch(random, vocabulary, action)
    motif(sketch)
    if len(sketch.conditions) < 3 and random.random() < 0.4:
        random.choice([sketch.fact, sketch.negation, sketch.constant])()
    return sketch.law()


def draw_failure(random: Random, vocabulary: Vocabulary, action: Action) -> tuple[Literal, ...]:
    sketch = Sketch(random, vocabulary, action)
    random.choice([sketch.fact, sketch.negation, sketch.constant])()
    if random.random() < 0.4:
        random.choice([sketch.fact, sketch.negation, sketch.hop])()
    return tuple(sketch.conditions)


ALTERATIONS = ("replace", "loosen", "tighten", "redirect")


def alter(random: Random, vocabulary: Vocabulary, action: Action, law: Law, how: str) -> Law:
    sketch = Sketch(random, vocabulary, action).resume(law)
    if how == "replace":
        return draw_law(random, vocabulary, action, random.choice(MOTIFS))
    if how == "loosen":
        return random.choice(list(law.loosenings()) or [law])
    if how == "tighten":
        random.choice([sketch.fact, sketch.negation, sketch.constant])()
        return law._replace(conditions=tuple(dict.fromkeys(sketch.conditions)))
    return sketch.law()
