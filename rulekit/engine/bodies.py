"""Conjunctions of conditions as the bodies of clingo rules."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from rulekit.engine.calculator import Calculator
from rulekit.engine.solving import instance
from rulekit.engine.symbols import RELATIONS
from rulekit.language.conditions import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Expression,
    Known,
    Not,
    Term,
    Unless,
    Variable,
    assignments,
    bound_by,
    operands,
    terms_of,
    variables_in,
)
from rulekit.language.facts import ANY, Signature, Value
from rulekit.language.rules import Derivation

# A condition is evaluated in two modes, and negation swaps them: `not p` is known true when `p`
# is not even possible, and possible when `p` is not known true.
OPPOSITE = {"true": "possible", "possible": "true"}

_Column = tuple[Signature, int]


@dataclass(frozen=True)
class Scope:
    """Literals that bind the state `S` and some variables.

    A `computed` variable may hold a value that no state mentions or, where it is only possible,
    an unknown one. So it is matched with possible facts by `@alike`, and not by identity.
    """

    literals: tuple[str, ...]
    bound: frozenset[Variable] = frozenset()
    computed: frozenset[Variable] = frozenset()

    def extended(self, literals: Iterable[str], bound: Iterable[Variable]) -> "Scope":
        return Scope((*self.literals, *literals), self.bound.union(bound), self.computed)

    def shared_with(self, condition: Condition) -> list[Variable]:
        return [variable for variable in variables_in([condition]) if variable in self.bound]


class Bodies:
    """Writes bodies, and adds to `lines` the rules that they lean on."""

    def __init__(self, derivations: Sequence[Derivation]) -> None:
        self.symbols = Calculator()
        self.constants: set[Value] = set()
        self.lines: list[str] = []
        self.computes = False
        """Whether any body so far has arithmetic or an aggregate."""
        self._variables: dict[Variable, str] = {}
        self._fresh = count()
        self._columns: set[_Column] = set()
        while found := set(self._computed_columns(derivations)) - self._columns:
            self._columns |= found

    def body(self, mode: str, conditions: Sequence[Condition], outer: Scope) -> list[str]:
        """The scope's literals are not among those returned."""
        return self._conjunction(mode, conditions, outer)[0]

    def computed_by(self, conditions: Sequence[Condition], outer: Scope) -> set[Variable]:
        """The variables that the conditions assign, or take from what a derivation computes."""
        return {*assignments(conditions, outer.bound), *self._sources(conditions, outer)}

    def atom(self, atom: Atom, name_wildcards: bool = False) -> str:
        args = [
            f"W{i}" if name_wildcards and term is ANY else self.term(term)
            for i, term in enumerate(atom.args)
        ]
        return self.symbols.call(atom.signature, args)

    def stand_in(self, atom: Atom, computed: Collection[Variable], wildcard: str = "W{}") -> str:
        """The fact, with `SOME` for each computed value that is not in sight of domain `D`."""
        args = (wildcard.format(i) if t is ANY else self.term(t) for i, t in enumerate(atom.args))
        pairs = zip(atom.args, args, strict=True)
        covered = (f"@stand_in(D,{arg})" if term in computed else arg for term, arg in pairs)
        return self.symbols.call(atom.signature, covered)

    def term(self, term: Term) -> str:
        if term is ANY:
            return "_"
        if isinstance(term, Variable):
            return self._variables.setdefault(term, f"V{len(self._variables)}")
        self.constants.add(term)
        return str(self.symbols.number(term))

    def value(self, expression: Expression, scope: Scope) -> tuple[list[str], str]:
        """Literals that work out an expression, and the clingo variable that then holds it."""
        results, call = self._call("evaluate", expression, scope)
        variable = self.term(self._variable())
        return [*results, f"{variable}={call}"], variable

    def emit(self, head: str, *body: str) -> None:
        self.lines.append(f"{head} :- {'; '.join(body)}.")

    def _computed_columns(self, derivations: Sequence[Derivation]) -> Iterable[_Column]:
        for derivation in derivations:
            head, computed = derivation.head, self.computed_by(derivation.conditions, Scope(()))
            yield from ((head.signature, i) for i, term in enumerate(head.args) if term in computed)

    def _sources(self, conditions: Sequence[Condition], outer: Scope) -> dict[Variable, object]:
        """For each variable that a computed column binds, the first such atom and column."""
        found: dict[Variable, object] = {}
        for atom in (c for c in conditions if isinstance(c, Atom)):
            for i, term in enumerate(atom.args):
                is_computed = (atom.signature, i) in self._columns
                if is_computed and isinstance(term, Variable) and term not in outer.bound:
                    found.setdefault(term, (atom, i))
        return found

    def _conjunction(
        self, mode: str, conditions: Sequence[Condition], outer: Scope
    ) -> tuple[list[str], Scope]:
        scope = replace(outer, computed=outer.computed | self.computed_by(conditions, outer))
        sources = self._sources(conditions, outer)
        done: dict[Condition, list[str]] = {}
        for atom in (c for c in conditions if isinstance(c, Atom)):
            done[atom] = self._lookup(mode, atom, scope, sources)[1]
            scope = scope.extended(done[atom], variables_in([atom]))
        for variable, comparison in assignments(conditions, outer.bound).items():
            assert comparison.assignment
            results, call = self._call(f"assign_{mode}", comparison.assignment[1], scope)
            done[comparison] = [*results, f"{self.term(variable)}={call}"]
            scope = scope.extended(done[comparison], [variable])
        parts = (done.get(c) or self._test(mode, c, scope) for c in conditions)
        return [literal for part in parts for literal in part], scope

    def _lookup(
        self, mode: str, atom: Atom, scope: Scope, sources: dict[Variable, object]
    ) -> tuple[Atom, list[str]]:
        """The atom as it is matched, and the literals that match it."""
        args, links = list(atom.args), []
        for i, term in enumerate(atom.args if mode == "possible" else ()):
            is_computed = term in scope.computed or (atom.signature, i) in self._columns
            is_source = isinstance(term, Variable) and sources.get(term) == (atom, i)
            if is_computed and not is_source and term is not ANY:
                args[i] = self._variable()
                links.append(f"@alike(D,{self.term(term)},{self.term(args[i])})=1")
        matched = replace(atom, args=tuple(args))
        return matched, [f"{mode}(S,{self.atom(matched)})", *["domain(S,D)"] * bool(links), *links]

    def _test(self, mode: str, condition: Condition, scope: Scope) -> list[str]:
        match condition:
            case Comparison():
                return self._comparison(mode, condition, scope)
            case Not(atom):
                return [f"not {self._exists(OPPOSITE[mode], atom, scope)}"]
            case Known(atom, negated=True):
                return [self._unknown(mode, atom, scope)]
            case Known(atom):
                return [f"not {self._unknown(OPPOSITE[mode], atom, scope)}"]
            case Unless(literals):
                return [f"#false:{','.join(self.body(OPPOSITE[mode], literals, scope))}"]
        raise AssertionError(condition)

    def _comparison(self, mode: str, comparison: Comparison, scope: Scope) -> list[str]:
        if comparison.is_plain and scope.computed.isdisjoint(comparison.args):
            sides = ",".join(self.term(t) for t, _ in terms_of(comparison))
            return [f"@{mode}({RELATIONS.index(comparison.operator)},{sides})=1"]
        results, call = self._call("surely" if mode == "true" else "possibly", comparison, scope)
        return [*results, f"{call}=1"]

    def _exists(self, mode: str, atom: Atom, scope: Scope) -> str:
        """An atom that holds if `atom` does for some value of its local variables."""
        literals, shared = self.body(mode, [atom], scope), scope.shared_with(atom)
        is_direct = len(literals) == 1
        if is_direct and ANY not in atom.args and len(shared) == len(variables_in([atom])):
            return literals[0]
        head = self._head("exists", shared)
        self.emit(head, *(() if is_direct else scope.literals), *literals)
        return head

    def _unknown(self, mode: str, atom: Atom, scope: Scope) -> str:
        """An atom that holds if some match of `atom` is possible and not true."""
        shared, atom = scope.shared_with(atom), self._with_variables(atom)
        head, sources = self._head("open", shared), self._sources([atom], scope)
        inner = replace(scope, computed=scope.computed.union(sources))
        matched, literals = self._lookup("possible", atom, inner, sources)
        untrue = (f"not true(S,{self.atom(each)})" for each in dict.fromkeys((atom, matched)))
        clear = []
        if computed := [variable for variable in shared if variable in scope.computed]:
            vague = f"@vague({self._listed(computed)})"  # then there is no telling what is asked
            clear.append(f"{vague}=0")
            if mode == "possible":
                self.emit(head, *scope.literals, f"{vague}=1")
        self.emit(head, *scope.literals, *literals, *untrue, *clear)
        return head

    def _call(
        self, function: str, node: Comparison | Expression, scope: Scope
    ) -> tuple[list[str], str]:
        """A callback on a formula, after the literals that give its aggregates their results."""
        self.computes = True
        results, args = [], [str(self.symbols.formula(node))]
        for operand, _ in operands(node):
            if isinstance(operand, Aggregate):
                args.append(self.term(self._variable()))
                results.append(f"result({self._aggregate(operand, scope)},{args[-1]})")
            else:
                args.append(self.term(operand))
        return results, f"@{function}({','.join(args)})"

    def _aggregate(self, aggregate: Aggregate, scope: Scope) -> str:
        """Give `solver/aggregate.lp` its input, and return the arguments that name a group."""
        site, key = (
            self.symbols.formula(aggregate),
            scope.shared_with(Comparison("=", (aggregate,))),
        )
        group = f"{site},S,key({self._listed(key)})"
        self.lines.append(instance("aggregate", site))
        self.emit(f"group({group})", *scope.literals)

        outer = Scope((f"group({group})",), frozenset(key), scope.computed.intersection(key))
        literals = [
            self._with_variables(c) if isinstance(c, Atom) else c for c in aggregate.literals
        ]
        match = f"match({self._listed(bound_by(literals))})"
        body, inner = self._conjunction("true", literals, outer)
        term = self._call("evaluate", aggregate.term, inner)[1]
        self.emit(f"sure({group},{match},{term})", *outer.literals, *body)
        if not aggregate.known:
            possible = self.body("possible", literals, outer)
            self.emit(f"maybe({group},{match})", *outer.literals, *possible)
        elif key:
            self.emit(f"doubt({group})", *outer.literals, f"@unnamed({self._listed(key)})=1")
        return group

    def _with_variables(self, atom: Atom) -> Atom:
        return replace(atom, args=tuple(self._variable() if t is ANY else t for t in atom.args))

    def _variable(self) -> Variable:
        return Variable(f"_{next(self._fresh)}")

    def _head(self, stem: str, variables: Iterable[Variable]) -> str:
        return f"{stem}{next(self._fresh)}({','.join(['S', *map(self.term, variables)])})"

    def _listed(self, variables: Iterable[Variable]) -> str:
        return ",".join(map(self.term, variables))
