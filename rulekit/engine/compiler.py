"""Rules, derivations and goals as clingo rules. `solver/states.lp` lists what they define."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from rulekit.engine.bodies import OPPOSITE, Bodies, Scope
from rulekit.engine.relevance import Relevance
from rulekit.engine.shifts import columns_of, compile_shift, slot_lines
from rulekit.engine.sorts import Sorts
from rulekit.engine.stages import StagedBodies
from rulekit.language.conditions import aggregates_in
from rulekit.language.facts import ANY, Signature, Value
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Derivation,
    Does,
    Effect,
    Goal,
    Rule,
    Unless,
    Variable,
    atoms_in,
    bound_by,
    kind_of,
    leaves,
)
from rulekit.language.safety import dependencies
from rulekit.language.vocabulary import Vocabulary


class Compilation:
    """The clingo text for some rules, and which facts and values it can be affected by.

    Rule `i` is called `i`. Its binding is a tuple of its clause's number and the values of that
    clause's variables. If `staged`, the solver is held to the order of joins in `stages.py`.
    If `certain`, the text is shorter, and good only for states without unknown facts.
    """

    def __init__(
        self,
        program: Program,
        rules: Sequence[Rule] = (),
        goal: Goal | None = None,
        derive: Collection[Signature] = (),
        derive_unknown: bool = True,
        staged: bool = False,
        certain: bool = False,
    ) -> None:
        self.vocabulary = program.vocabulary
        self.names_kinds = any(rule.error for rule in rules)
        self._has_chances = any(rule.chance for rule in rules)
        self._clauses = [rule.clauses() for rule in rules]

        conditions = [c for rule in rules for c in rule.consulted]
        conditions += goal.conditions if goal else ()
        derivations = derivations_of(program)
        asked = {atom.signature for atom in atoms_in(conditions)} | set(derive)
        # An effect may name a type, which its subtypes imply after the action as well as before.
        named = {atom.signature for rule in rules for atom in rule.affected}
        self.writes = dependencies(derivations, named)
        self.reads = dependencies(derivations, asked) | self.writes
        self._program, self._rules = program, rules

        derivations = [d for d in derivations if d.head.signature in self.reads]
        roots = [
            *_doubted(conditions, positive=True),
            *(atom for d in derivations for atom in _doubted(d.conditions, positive=False)),
        ]
        self.doubts = dependencies(
            [replace(d, conditions=(*_doubted(d.conditions, positive=True),)) for d in derivations],
            {
                *(atom.signature for atom in roots),
                *(derive if derive_unknown else ()),
                *self.writes,
            },
        )
        """The predicates whose unknown facts matter."""

        self._derivations = derivations
        read = leaves([*conditions, *(c for d in derivations for c in d.conditions)])
        self._is_certain = certain and all(isinstance(x, Atom) or x.is_plain for x in read)

        bodies = self._bodies = (StagedBodies if staged else Bodies)(derivations)
        self.symbols, self.constants, self.lines = bodies.symbols, bodies.constants, bodies.lines
        for derivation in derivations:
            self._derivation(derivation)
        for number, clauses in enumerate(self._clauses):
            for part, clause in enumerate(clauses):
                self._clause(number, part, clause)
        if goal:
            self._rule("goal_met(S)", "true", goal.conditions, Scope(("situation(S)",)))
        for name, arity in sorted(derive):
            fact = bodies.atom(Atom(name, (ANY,) * arity), name_wildcards=True)
            mode = "possible" if derive_unknown else "true"
            bodies.emit(f"derived(S,{fact})", f"{mode}(S,{fact})")
        self.columns = columns_of(rules)
        """Where the numbers are that the rules move."""
        self.lines += slot_lines(self.symbols, self.columns)
        self.computes = bodies.computes
        if self.computes:  # a result can be unknown although no fact is
            bodies.emit("uncertain(S)", "situation(S)")

    @cached_property
    def before(self) -> Relevance:
        """What the rules need of the state in which an action is taken."""
        read = ((r, a) for r in self._rules for a in atoms_in(r.consulted))
        return Relevance(self._program, (*read, *self._written()))

    @cached_property
    def after(self) -> Relevance:
        return Relevance(self._program, self._written())

    @cached_property
    def sorts(self) -> Sorts:
        rules = ((r.action, *r.consulted, *r.affected) for r in self._rules)
        return Sorts([*rules, *((d.head, *d.conditions) for d in self._derivations)])

    def _written(self) -> Iterator[tuple[Rule, Atom]]:
        return ((rule, atom) for rule in self._rules for atom in rule.affected)

    def binding(self, rule: int, numbers: Sequence[int]) -> tuple[tuple[str, Value], ...]:
        """A binding from the solver, as pairs of a variable's name and its value."""
        names = (variable.name for variable in self._clauses[rule][numbers[0]].variables)
        return tuple(zip(names, map(self.symbols.value, numbers[1:]), strict=True))

    def kind(self, error: str | None) -> int | None:
        """The number of a kind of failure."""
        return self.symbols.number(kind) if (kind := kind_of(error)) else None

    def _rule(self, head: str, mode: str, conditions: Sequence[Condition], scope: Scope) -> None:
        self._bodies.emit(head, *scope.literals, *self._bodies.body(mode, conditions, scope))

    def _derivation(self, derivation: Derivation) -> None:
        head, conditions = derivation.head, derivation.conditions
        scope = Scope(("state(S)" if head.signature in self.writes else "situation(S)",))
        for mode in OPPOSITE if head.signature in self.doubts else ["true"]:
            self._rule(f"{mode}(S,{self._bodies.atom(head)})", mode, conditions, scope)

    def _clause(self, number: int, part: int, clause: Rule) -> None:
        bodies, conditions = self._bodies, clause.conditions
        action = f"action(S,{bodies.atom(clause.action)})"
        scope = Scope((action,), frozenset(bound_by([clause.action])))
        instance = f"S,{number},({part},{','.join(map(bodies.term, clause.variables))})"
        applies = f"applies({instance})"
        self._rule(applies, "true", conditions, scope)
        if not self._is_certain:
            in_doubt = replace(scope, literals=("uncertain(S)", action))
            self._rule(f"might_apply(S,{number})", "possible", conditions, in_doubt)
        if clause.outcome is not None:
            bodies.emit(f"outcome({instance},{int(clause.outcome)})", applies)
        if (kind := self.kind(clause.error)) is not None:
            bodies.emit(f"fails_with({instance},{kind})", applies)
        computed = bodies.computed_by(conditions, scope)
        for effect in with_implied(self.vocabulary, clause.effects):
            self._effect(effect, instance, computed)
            if self._has_chances and effect.does is Does.REMOVE and ANY not in effect.atom.args:
                bodies.emit(f"denies(S,{number},{bodies.atom(effect.atom)})", applies)
        for shift in clause.shifts:
            applying = Scope((applies,), frozenset(clause.variables), frozenset(computed))
            compile_shift(bodies, shift, clause, instance, applying)

    def _effect(self, effect: Effect, instance: str, computed: set[Variable]) -> None:
        bodies, applies = self._bodies, f"applies({instance})"
        fact = bodies.atom(effect.atom, name_wildcards=True)
        stand_ins = (
            []
            if computed.isdisjoint(effect.atom.args)
            else [bodies.stand_in(effect.atom, computed)]
        )
        if effect.does is not Does.REVEAL and ANY not in effect.atom.args:
            verb = "adds" if effect.does is Does.ADD else "removes"
            bodies.emit(f"{verb}({instance},{fact})", applies)
            for other in stand_ins:
                bodies.emit(f"stand_in(S,{fact},{other})", applies, "domain(S,D)")
            return
        verb = "clears" if effect.does is Does.REMOVE else "reveals"
        bodies.emit(f"{verb}({instance},{fact})", applies, f"in_view(S,{fact})")
        for other in stand_ins:
            match = ("domain(S,D)", "in_view(S,Fact)", f"Fact={other}")
            bodies.emit(f"{verb}({instance},Fact)", applies, *match)


def with_implied(vocabulary: Vocabulary, effects: Iterable[Effect]) -> Iterator[Effect]:
    """Giving a single-valued fluent a value takes its other values away."""
    for effect in effects:
        yield effect
        if effect.does is Does.ADD:
            args = effect.atom.args
            for i in vocabulary.single_positions(*effect.atom.signature):
                others = replace(effect.atom, args=(*args[:i], ANY, *args[i + 1 :]))
                yield Effect(Does.REMOVE, others)


def _doubted(conditions: Iterable[Condition], *, positive: bool) -> Iterator[Atom]:
    """The atoms of which it matters whether they are possible, and not only whether they are true.

    That is never so of the facts in a `known` aggregate, and of other facts only if `positive`.
    """
    for condition in conditions:
        if isinstance(condition, Comparison):
            for aggregate in aggregates_in(condition):
                yield from _doubted(aggregate.literals, positive=not aggregate.known)
        elif isinstance(condition, Unless):
            yield from _doubted(condition.literals, positive=True)
        elif positive or not isinstance(condition, Atom):
            yield from atoms_in([condition])
