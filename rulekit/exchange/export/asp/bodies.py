"""Conditions as the bodies of clingo rules, over what `solver/export*.lp` define.

A condition is read in one of two modes, `true` and `possible`, and negation swaps them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from rulekit.exchange.export.asp.terms import (
    SOME,
    spell_atom,
    spell_term,
    spell_tuple,
    statement,
)
from rulekit.language.conditions import assignments
from rulekit.language.facts import ANY, Signature, format_call
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Expression,
    Known,
    Literal,
    Not,
    Operation,
    Unless,
    Variable,
    bound_by,
    variables_in,
)

_OPPOSITE = {"true": "possible", "possible": "true"}


@dataclass(frozen=True)
class _Scope:
    """Literals that bind some variables. Those in `unsure` may stand for an unnamed value.

    `facts` bind all that is not `computed`, and wait for no arithmetic.
    """

    facts: tuple[str, ...]
    literals: tuple[str, ...]
    bound: frozenset[Variable]
    unsure: frozenset[Variable] = frozenset()
    computed: frozenset[Variable] = frozenset()

    def shared_with(self, condition: Condition) -> list[Variable]:
        return [variable for variable in variables_in([condition]) if variable in self.bound]


class Bodies:
    def __init__(self) -> None:
        self.asks: dict[str, Signature] = {}
        """For each fact that is read as possible, a rule that asks for just its matches."""
        self.computes = False
        self._helpers: list[str] = []
        self._numbers = count(1)

    def rule(
        self, head: str, action: Atom | None, conditions: Sequence[Condition], mode: str = "true"
    ) -> list[str]:
        """One clingo rule, and then those that it leans on."""
        given = (f"action({spell_atom(action)})",) if action else ()
        scope = _Scope(given, given, frozenset(bound_by([action] if action else [])))
        self._helpers = []
        body, _ = self._conjunction(mode, conditions, scope)
        return [statement(head, [*given, *body]), *dict.fromkeys(self._helpers)]

    def _conjunction(
        self, mode: str, conditions: Sequence[Condition], scope: _Scope
    ) -> tuple[list[str], _Scope]:
        """The literals, and the scope within them."""
        facts = [condition for condition in conditions if isinstance(condition, Atom)]
        assigning = assignments(conditions, scope.bound)
        body = []
        for fact in facts:
            body.append(self._fact(mode, fact, scope))
            own = frozenset(bound_by([fact])) - scope.bound
            scope = replace(
                scope,
                facts=(*scope.facts, body[-1]),
                literals=(*scope.literals, body[-1]),
                bound=scope.bound | own,
                unsure=scope.unsure | own if mode == "possible" else scope.unsure,
            )
        for variable, comparison in assigning.items():
            assert comparison.assignment
            name, value = spell_term(variable), self._expression(comparison.assignment[1], scope)
            self._emit(f"needs({value})", scope.literals)
            is_usable = f"exact({name})" if mode == "true" else f"{name} != _none"
            body += [f"amount({value}, {name})", is_usable]
            scope = replace(
                scope,
                literals=(*scope.literals, *body[-2:]),
                bound=scope.bound | {variable},
                computed=scope.computed | {variable},
            )
        tests = (c for c in conditions if c not in (*facts, *assigning.values()))
        return [*body, *(self._test(mode, test, scope) for test in tests)], scope

    def _fact(self, mode: str, atom: Atom, scope: _Scope) -> str:
        if mode == "possible":
            named = self._named(atom)
            values = (f"value({spell_term(v)})" for v in bound_by([named]) if v not in scope.bound)
            body = ["unknown(_)", *scope.facts, *values]
            self.asks[statement(f"asks({spell_atom(named)})", body)] = atom.signature
        return f"{mode}({spell_atom(atom)})"

    def _test(self, mode: str, condition: Condition, scope: _Scope) -> str:
        match condition:
            case Not(atom) | Unless((Atom() as atom,)) if scope.bound.issuperset(bound_by([atom])):
                return f"not {self._fact(_OPPOSITE[mode], atom, scope)}"
            case Not(atom):
                return self._none(mode, (atom,), scope)
            case Unless(literals):
                return self._none(mode, literals, scope)
            case Known(atom, negated):
                head, named = self._head("unknown", atom, scope), self._named(atom)
                is_open = [self._fact("possible", named, scope), f"not true({spell_atom(named)})"]
                self._emit(head, is_open)
                return head if negated else f"not {head}"
            case Comparison():
                return self._comparison(mode, condition, scope)
        raise AssertionError(condition)

    def _none(self, mode: str, literals: tuple[Literal, ...], scope: _Scope) -> str:
        """That no values of their local variables meet the literals."""
        head = self._head("exception", Unless(literals), scope)
        facts = [literal for literal in literals if isinstance(literal, Atom)]
        if len(facts) == len(literals):
            scope = replace(scope, literals=())
        self._emit(head, [*scope.literals, *self._conjunction(_OPPOSITE[mode], literals, scope)[0]])
        return f"not {head}"

    def _comparison(self, mode: str, comparison: Comparison, scope: _Scope) -> str:
        relation = comparison.operator
        left, right = (self._expression(side, scope) for side in comparison.args)
        is_plain = comparison.is_plain and scope.computed.isdisjoint(comparison.args)
        if is_plain and relation in ("=", "!="):
            # Two values that nothing names may or may not be the same.
            if scope.unsure.issuperset(comparison.args) and (relation == "=") == (mode == "true"):
                head = self._head("same", comparison, scope)
                self._emit(head, [*scope.literals, f"{left} = {right}", f"{left} != {SOME}"])
                return head if relation == "=" else f"not {head}"
            return f"{left} {relation} {right}"
        question = f'({left}, "{relation}", {right})'
        self.computes = True
        self._emit(f"compares({question})", scope.literals)
        return f"{'surely' if mode == 'true' else 'possibly'}({question})"

    def _expression(self, expression: Expression, scope: _Scope) -> str:
        if not isinstance(expression, Operation | Aggregate):
            return spell_term(expression)
        self.computes = True
        if isinstance(expression, Aggregate):
            return self._aggregate(expression, scope)
        *left, right = (self._expression(arg, scope) for arg in expression.args)
        return f'({left[0] if left else 0}, "{expression.operator}", {right})'

    def _aggregate(self, aggregate: Aggregate, scope: _Scope) -> str:
        """A term for its result, by a number and the values of its outer variables."""
        key = scope.shared_with(Comparison("=", (aggregate,)))
        group = f"{aggregate.function}({next(self._numbers)}, {spell_tuple(map(spell_term, key))})"
        outer = replace(scope, literals=(f"needs({group})",), bound=frozenset(key))
        literals = [self._named(c) if isinstance(c, Atom) else c for c in aggregate.literals]
        match = spell_tuple(spell_term(v) for v in bound_by(literals) if v not in outer.bound)
        body, inner = self._conjunction("true", literals, outer)
        term = self._expression(aggregate.term, inner)
        self._emit(f"sure({group}, {match}, {term})", [*outer.literals, *body])
        if not aggregate.known:
            body, _ = self._conjunction("possible", literals, outer)
            self._emit(f"maybe({group}, {match})", [*outer.literals, *body])
        for variable in key:
            if aggregate.known and variable in scope.unsure | scope.computed:
                self._emit(f"doubt({group})", [*outer.literals, f"vague({spell_term(variable)})"])
        return group

    def _named(self, atom: Atom) -> Atom:
        args = (
            Variable(f"Any'{next(self._numbers)}") if term is ANY else term for term in atom.args
        )
        return Atom(atom.name, tuple(args))

    def _head(self, stem: str, condition: Condition, scope: _Scope) -> str:
        shared = map(spell_term, scope.shared_with(condition))
        return format_call(f"{stem}_{next(self._numbers)}", shared)

    def _emit(self, head: str, body: Iterable[str]) -> None:
        self._helpers.append(statement(head, body))
