"""Rules, derivations and goals as clingo rules. `solver/states.lp` lists what they define."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

from rulekit.engine.relevance import Relevance
from rulekit.engine.symbols import RELATIONS, Symbols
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
    Not,
    Rule,
    Term,
    Unless,
    Variable,
    atoms_in,
    bound_by,
    variables_in,
)
from rulekit.language.safety import dependencies

# A condition is evaluated in two modes, and negation swaps them: `not p` is known true when `p`
# is not even possible, and possible when `p` is not known true.
_OPPOSITE = {"true": "possible", "possible": "true"}


class Compilation:
    """The clingo text for some rules, and which facts and values it can be affected by.

    Rule `i` is called `i`. Its binding is a tuple of its clause's number and the values of that
    clause's variables.
    """

    def __init__(
        self,
        program: Program,
        rules: Sequence[Rule] = (),
        goal: Goal | None = None,
        derive: Collection[Signature] = (),
    ) -> None:
        self.symbols = Symbols()
        self.vocabulary = program.vocabulary
        self.constants: set[Value] = set()
        self.lines: list[str] = []
        self._clauses = [rule.clauses() for rule in rules]
        self._variables: dict[Variable, str] = {}
        self._fresh = count()

        conditions = [c for rule in rules for c in (*rule.conditions, *rule.requires)]
        conditions += goal.conditions if goal else ()
        derivations = derivations_of(program)
        asked = {atom.signature for atom in atoms_in(conditions)} | set(derive)
        # An effect may name a type, which its subtypes imply after the action as well as before.
        named = {effect.atom.signature for rule in rules for effect in rule.effects}
        self.writes = dependencies(derivations, named)
        self.reads = dependencies(derivations, asked) | self.writes
        self._program, self._rules = program, rules

        for derivation in derivations:
            if derivation.head.signature in self.reads:
                self._derivation(derivation)
        for number, clauses in enumerate(self._clauses):
            for part, clause in enumerate(clauses):
                self._clause(number, part, clause)
        if goal:
            self._emit("goal_met(S)", "situation(S)", *self._body("true", goal.conditions, ()))
        for name, arity in sorted(derive):
            fact = self._atom(Atom(name, (ANY,) * arity), name_wildcards=True)
            self._emit(f"derived(S,{fact})", f"possible(S,{fact})")

    @cached_property
    def before(self) -> Relevance:
        """What the rules need of the state in which an action is taken."""
        read = ((r, a) for r in self._rules for a in atoms_in((*r.conditions, *r.requires)))
        return Relevance(self._program, (*read, *self._written()))

    @cached_property
    def after(self) -> Relevance:
        return Relevance(self._program, self._written())

    def _written(self) -> Iterator[tuple[Rule, Atom]]:
        return ((rule, effect.atom) for rule in self._rules for effect in rule.effects)

    def binding(self, rule: int, numbers: Sequence[int]) -> tuple[tuple[str, Value], ...]:
        """A binding from the solver, as pairs of a variable's name and its value."""
        names = (variable.name for variable in self._clauses[rule][numbers[0]].variables)
        return tuple(zip(names, map(self.symbols.value, numbers[1:]), strict=True))

    def _derivation(self, derivation: Derivation) -> None:
        scope = "state(S)" if derivation.head.signature in self.writes else "situation(S)"
        for mode in _OPPOSITE:
            body = self._body(mode, derivation.conditions, ())
            self._emit(f"{mode}(S,{self._atom(derivation.head)})", scope, *body)

    def _clause(self, number: int, part: int, clause: Rule) -> None:
        action = f"action(S,{self._atom(clause.action)})"
        given = bound_by([clause.action])
        instance = f"S,{number},({part},{','.join(map(self._term, clause.variables))})"
        applies = f"applies({instance})"
        self._emit(applies, action, *self._body("true", clause.conditions, given))
        possible = self._body("possible", clause.conditions, given)
        self._emit(f"might_apply(S,{number})", "uncertain(S)", action, *possible)
        if clause.outcome is not None:
            self._emit(f"outcome({instance},{int(clause.outcome)})", applies)
        for effect in self._with_implied(clause.effects):
            fact = self._atom(effect.atom, name_wildcards=True)
            if effect.does is Does.ADD:
                self._emit(f"adds({instance},{fact})", applies)
            elif effect.does is Does.REMOVE and ANY not in effect.atom.args:
                self._emit(f"removes({instance},{fact})", applies)
            else:
                verb = "clears" if effect.does is Does.REMOVE else "reveals"
                self._emit(f"{verb}({instance},{fact})", applies, f"in_view(S,{fact})")

    def _with_implied(self, effects: Iterable[Effect]) -> Iterator[Effect]:
        """Giving a single-valued fluent a value takes its other values away."""
        for effect in effects:
            yield effect
            if effect.does is Does.ADD:
                args = effect.atom.args
                for i in self.vocabulary.single_positions(*effect.atom.signature):
                    others = replace(effect.atom, args=(*args[:i], ANY, *args[i + 1 :]))
                    yield Effect(Does.REMOVE, others)

    def _body(
        self, mode: str, conditions: Sequence[Condition], outer: Sequence[Variable]
    ) -> list[str]:
        bound = (*outer, *bound_by(conditions))
        return [self._condition(mode, condition, bound) for condition in conditions]

    def _condition(self, mode: str, condition: Condition, bound: Sequence[Variable]) -> str:
        match condition:
            case Atom():
                return f"{mode}(S,{self._atom(condition)})"
            case Comparison(relation, (left, right)):
                sides = f"{self._term(left)},{self._term(right)}"
                return f"@{mode}({RELATIONS.index(relation)},{sides})=1"
            case Not(atom):
                return f"not {self._exists(_OPPOSITE[mode], atom, bound)}"
            case Unless(literals):
                return f"#false:{','.join(self._body(_OPPOSITE[mode], literals, bound))}"
        raise AssertionError(condition)

    def _exists(self, mode: str, atom: Atom, bound: Sequence[Variable]) -> str:
        """An atom that holds if `atom` does for some value of its local variables."""
        literal = f"{mode}(S,{self._atom(atom)})"
        variables = variables_in([atom])
        shared = [variable for variable in variables if variable in bound]
        if ANY not in atom.args and len(shared) == len(variables):
            return literal
        head = f"exists{next(self._fresh)}({','.join(['S', *map(self._term, shared)])})"
        self._emit(head, literal)
        return head

    def _atom(self, atom: Atom, name_wildcards: bool = False) -> str:
        args = [
            f"W{i}" if name_wildcards and term is ANY else self._term(term)
            for i, term in enumerate(atom.args)
        ]
        return self.symbols.call(atom.signature, args)

    def _term(self, term: Term) -> str:
        if term is ANY:
            return "_"
        if isinstance(term, Variable):
            return self._variables.setdefault(term, f"V{len(self._variables)}")
        self.constants.add(term)
        return str(self.symbols.number(term))

    def _emit(self, head: str, *body: str) -> None:
        self.lines.append(f"{head} :- {'; '.join(body)}.")
