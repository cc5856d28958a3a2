"""An action as STRIPS has it: facts about its arguments that it needs, adds and removes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from rulekit.engine.naming import tidy
from rulekit.engine.search.drafts import variable
from rulekit.language.facts import Fact, Signature, Value
from rulekit.language.rules import MAX_CONDITIONS, Atom, Comparison, Does, Effect, Rule, Variable
from rulekit.language.states import Transition
from rulekit.language.vocabulary import Vocabulary

EPISODES_FOR_A_CONSTANT = 3
"""A condition that names a value must have been seen in this many."""

_MAX_LIFTINGS = 64  # of one fact, where an action repeats its arguments
_MAX_CONDITIONS = MAX_CONDITIONS - 20  # which leaves room for narrowing


class Constant(NamedTuple):
    value: Value


class Lifted(NamedTuple):
    """A fact in terms of an action: each term is the place of an argument, or a constant."""

    name: str
    terms: tuple[int | Constant, ...]

    @property
    def signature(self) -> Signature:
        return self.name, len(self.terms)

    @property
    def constants(self) -> int:
        return list(map(type, self.terms)).count(Constant)

    def ground(self, action: Fact) -> Fact:
        args = action.args
        values = tuple([args[t] if isinstance(t, int) else t[0] for t in self.terms])
        return tuple.__new__(Fact, (self.name, values))  # as `Fact(...)`, at half the cost

    def atom(self) -> Atom:
        terms = (variable(t) if isinstance(t, int) else t.value for t in self.terms)
        return Atom(self.name, tuple(terms))


def plainness(lifted: Lifted) -> tuple[int, str, list[int], str]:
    """A sort key. Facts with no constant come first, then those with their arguments in order."""
    places = [term for term in lifted.terms if isinstance(term, int)]
    return lifted.constants, lifted.name, places, repr(lifted.terms)


def liftings(facts: Iterable[Fact], action: Fact) -> Iterator[Lifted]:
    """Each way to say each fact of this action. An argument that is repeated gives several."""
    return (lifted for fact in facts for lifted in liftings_of(fact, action))


def liftings_of(fact: Fact, action: Fact) -> Sequence[Lifted]:
    (name, values), args = fact, action.args
    if len(set(args)) == len(args):
        return [Lifted(name, tuple([args.index(v) if v in args else Constant(v) for v in values]))]
    ways: list[Sequence[int | Constant]] = [
        [place for place, arg in enumerate(args) if arg == value] or [Constant(value)]
        for value in values
    ]
    return [Lifted(name, terms) for terms in islice(product(*ways), _MAX_LIFTINGS)]


def rule_name(action: str) -> str:
    return f"{action}_as_seen"


@dataclass(frozen=True, slots=True)
class Schema:
    """Where an addition and a removal are the same fact, the addition wins, as in PDDL."""

    action: Signature
    needs: tuple[Lifted, ...]
    adds: tuple[Lifted, ...]
    removes: tuple[Lifted, ...]
    succeeds: bool

    @classmethod
    def of(
        cls,
        uses: Sequence[Transition],
        needs: Iterable[Lifted],
        adds: Iterable[Lifted],
        removes: Iterable[Lifted],
    ) -> "Schema":
        needed, added, removed = (tuple(sorted(p, key=plainness)) for p in (needs, adds, removes))
        return cls(uses[0].action.signature, needed, added, removed, any(use.ok for use in uses))

    @staticmethod
    @lru_cache(maxsize=256)
    def stated_by(rule: Rule) -> "Schema":
        """The schema that a rule was made from, whatever narrowing has added since."""
        places = {term: place for place, term in enumerate(rule.action.args)}

        def lifted(atoms: Iterable[object]) -> Iterator[Lifted]:
            for atom in (atom for atom in atoms if isinstance(atom, Atom)):
                terms = [Constant(t) if isinstance(t, Value) else places.get(t) for t in atom.args]
                if None not in terms:
                    yield Lifted(atom.name, tuple(term for term in terms if term is not None))

        needs = tuple(lifted(rule.conditions))
        adds = tuple(lifted(e.atom for e in rule.effects if e.does is Does.ADD))
        removes = tuple(lifted(e.atom for e in rule.effects if e.does is Does.REMOVE))
        return Schema(rule.action.signature, needs, adds, removes, bool(rule.outcome))

    @property
    def effects(self) -> tuple[Lifted, ...]:
        return *self.adds, *self.removes

    def accounts_for(self, step: Transition) -> bool:
        """Whether a fully seen step is in scope, and did all that this says and no more."""
        needs, adds, removes = (
            {lifted.ground(step.action) for lifted in part}
            for part in (self.needs, self.adds, self.removes)
        )
        before = step.before.true
        is_in_scope = needs <= before and (self.succeeds or not step.ok)
        return is_in_scope and step.after.true == (before - removes) | adds

    def rule(self, vocabulary: Vocabulary, uses: Iterable[Transition] = ()) -> Rule:
        """A rule cannot both add and remove a fact, so it keeps out of the `uses` that did."""
        name, arity = self.action
        effects = [Effect(Does.ADD, lifted.atom()) for lifted in self.adds]
        effects += (Effect(Does.REMOVE, lifted.atom()) for lifted in self.removes)
        needs = (lifted.atom() for lifted in self.needs[:_MAX_CONDITIONS])
        distinctions = sorted(set(self.distinctions(uses)), key=str)
        action = Atom(name, tuple(map(variable, range(arity))))
        rule = Rule(name, action, (*needs, *distinctions), tuple(effects), self.succeeds or None)
        return replace(tidy(rule, vocabulary), name=rule_name(name))

    def parts(self) -> Iterator["Schema"]:
        """One schema for each effect and for the outcome, all with the same scope."""
        bare = replace(self, adds=(), removes=(), succeeds=False)
        yield from (replace(bare, adds=(lifted,)) for lifted in self.adds)
        yield from (replace(bare, removes=(lifted,)) for lifted in self.removes)
        if self.succeeds:
            yield replace(bare, succeeds=True)

    def distinctions(self, uses: Iterable[Transition]) -> Iterator[Comparison]:
        """What rules out each use in which an addition and a removal were the same fact."""
        rivals = [(a, r) for a in self.adds for r in self.removes if a.signature == r.signature]
        for use, (added, removed) in product(uses if rivals else (), rivals):
            if added.ground(use.action) == removed.ground(use.action):
                pairs = zip(removed.atom().args, added.atom().args, strict=True)
                pair = next(pair for pair in pairs if pair[0] != pair[1])
                yield Comparison("!=", pair if isinstance(pair[0], Variable) else pair[::-1])
