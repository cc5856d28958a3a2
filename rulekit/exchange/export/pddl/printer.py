"""Formulas and declarations as PDDL text. Printing notes what the domain must declare."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from rulekit.exchange.export.pddl.actions import Action, Change
from rulekit.exchange.export.pddl.bodies import Scope
from rulekit.exchange.export.pddl.formulas import (
    EQUALS,
    TRUE,
    Formula,
    Junction,
    Quantified,
    Test,
    conjuncts,
)
from rulekit.exchange.export.pddl.names import as_logged, spellings
from rulekit.exchange.export.pddl.types import ROOT, Types
from rulekit.language.facts import Signature, Value, format_value
from rulekit.language.rules import Atom, Term, Variable
from rulekit.language.vocabulary import Declaration, Type, Vocabulary

Tree = str | list["Tree"]

_WIDTH = 100
_LETTERS = "xyz"


class Printer:
    def __init__(
        self,
        types: Types,
        predicates: Iterable[Signature],
        constants: Iterable[Value],
        derived: Collection[Signature],
        vocabulary: Vocabulary,
    ) -> None:
        """The types of a `derived` predicate's arguments follow from its uses alone."""
        self._types = types
        self.requirements = {"strips", *(["typing"] if types.parents else [])}
        declared: dict[str, Type | Declaration] = {**vocabulary.types, **vocabulary.fluents}
        self.predicates = spellings({p: as_logged(p[0], declared) for p in predicates}, "p")
        self.constants = spellings({value: _text(value) for value in constants}, "c")
        roots = [name for name, parent in types.parents.items() if parent == ROOT]
        same = {ROOT: "object", "object": "object"} if roots == ["object"] else {}
        named = (name for name in (ROOT, *types.parents) if name not in same)
        self.type_names = same | spellings({n: as_logged(n, declared) for n in named}, "t")
        self._is_root_used = False
        self._slots = {s: types.slots(s) for s in self.predicates if s not in derived}
        self._variables: dict[Variable, str] = {}

    def action(self, name: str, action: Action) -> str:
        self._variables = {}
        scope = action.parameters
        parameters = self._typed_variables(scope)
        precondition = [self._formula(part, scope) for part in conjuncts(action.precondition)]
        effects = [tree for change in action.changes for tree in self._change(change, scope)]
        return (
            f"(:action {name}\n  :parameters {parameters}\n"
            f"  :precondition {layout(['and', *precondition], 4, 18)}\n"
            f"  :effect {layout(['and', *effects], 4, 12)})"
        )

    def derived(self, signature: Signature, scope: Scope, body: Formula) -> str:
        self._variables = {}
        self.requirements.add("derived-predicates")
        self._fact(Atom(signature[0], tuple(scope)), scope)
        head = " ".join([self.predicates[signature], self._typed_variables(scope)[1:-1]]).rstrip()
        return layout([f":derived ({head})", self._formula(body, scope)])

    def goal(self, formula: Formula) -> str:
        self._variables = {}
        return layout([":goal", self._formula(formula, {})])

    def declarations(self) -> list[Tree]:
        """The sections on types and constants. They come last, as they depend on all the rest."""
        names, types = self.type_names, self._types
        kinds = ((name, self._type(types.of_term(v, {}))) for v, name in self.constants.items())
        constants = _grouped(kinds) if types.parents else [*self.constants.values()]
        # Some parsers refuse `object` as the type of a term, so `any` stands between if it is used.
        top = names[ROOT] if self._is_root_used else "object"
        parents = {names[t]: top if p == ROOT else names[p] for t, p in types.parents.items()}
        hierarchy = [pair for pair in [(top, "object"), *parents.items()] if pair[0] != "object"]
        sections = {":types": _grouped(hierarchy), ":constants": constants}
        return [[keyword, *items] for keyword, items in sections.items() if items]

    def predicate(self, signature: Signature) -> str:
        """Its declaration, wide enough for all that has been printed."""
        arity = signature[1]
        names = _LETTERS if arity <= len(_LETTERS) else [f"x{i + 1}" for i in range(arity)]
        slots = zip(names, self._slots.get(signature, [ROOT] * arity), strict=False)
        return layout([self.predicates[signature], *(self._typed(f"?{n}", t) for n, t in slots)])

    def _change(self, change: Change, outer: Scope) -> list[Tree]:
        scope = outer | dict(change.variables)
        trees = [self._signed(self._fact(f.atom, scope), f.holds) for f in change.facts]
        if change.condition != TRUE:
            trees = [["when", self._formula(change.condition, scope), _together(trees)]]
        if change.variables:
            trees = [[f"forall {self._typed_variables(dict(change.variables))}", _together(trees)]]
        if change.variables or change.condition != TRUE:
            self.requirements.add("conditional-effects")
        return trees

    def _formula(self, formula: Formula, scope: Scope) -> Tree:
        if isinstance(formula, Test):
            return self._test(formula, scope)
        if isinstance(formula, Junction):
            self.requirements.update([] if formula.every else ["disjunctive-preconditions"])
            parts = (self._formula(part, scope) for part in formula.parts)
            return ["and" if formula.every else "or", *parts]
        own, body = dict(formula.variables), formula.body
        if isinstance(body, Junction) and not body.parts:
            # Fast Downward would drop the quantifier, although the type may have no object.
            body = Test(Atom(EQUALS, (next(iter(own)),) * 2), body.every)
        word, need = ("forall", "universal") if formula.every else ("exists", "existential")
        self.requirements.add(f"{need}-preconditions")
        return [f"{word} {self._typed_variables(own)}", self._formula(body, scope | own)]

    def _test(self, test: Test, scope: Scope) -> Tree:
        atom = test.atom
        if self._types.is_test(atom):
            other = Variable(f"some-{atom.name}")
            same = Test(Atom(EQUALS, (other, atom.args[0])), test.holds)
            return self._formula(Quantified(not test.holds, ((other, atom.name),), same), scope)
        self.requirements.update([] if test.holds else ["negative-preconditions"])
        if atom.name != EQUALS:
            return self._signed(self._fact(atom, scope), test.holds)
        self.requirements.add("equality")
        return self._signed(layout([EQUALS, *map(self._term, atom.args)]), test.holds)

    def _signed(self, fact: str, holds: bool) -> Tree:
        return fact if holds else f"(not {fact})"

    def _fact(self, atom: Atom, scope: Mapping[Variable, str]) -> str:
        kinds = [self._types.of_term(term, scope) for term in atom.args]
        earlier = self._slots.get(atom.signature, kinds)
        self._slots[atom.signature] = list(map(self._types.common, earlier, kinds))
        return f"({' '.join([self.predicates[atom.signature], *map(self._term, atom.args)])})"

    def _term(self, term: Term) -> str:
        if isinstance(term, Value):
            return self.constants[term]
        assert isinstance(term, Variable)
        if term not in self._variables:
            wanted = {term: term.name.lower()}
            self._variables |= spellings(wanted, "v", taken=self._variables.values())
        return f"?{self._variables[term]}"

    def _typed_variables(self, scope: Scope) -> str:
        return f"({' '.join(self._typed(self._term(v), kind) for v, kind in scope.items())})"

    def _typed(self, name: str, kind: str) -> str:
        return f"{name} - {self._type(kind)}" if self._types.parents else name

    def _type(self, kind: str) -> str:
        self._is_root_used |= kind == ROOT and bool(self._types.parents)
        return self.type_names[kind]


def layout(tree: Tree, indent: int = 2, column: int = 2) -> str:
    """On one line if it fits from `column`, and otherwise with each part on a line of its own."""
    flat = _flat(tree)
    if isinstance(tree, str) or column + len(flat) <= _WIDTH:
        return flat
    parts = (f"\n{' ' * indent}{layout(part, indent + 2, indent + 2)}" for part in tree[1:])
    return f"({tree[0]}{''.join(parts)})"


def _flat(tree: Tree) -> str:
    return tree if isinstance(tree, str) else f"({' '.join(map(_flat, tree))})"


def _grouped(names: Iterable[tuple[str, str]]) -> list[Tree]:
    groups: dict[str, list[str]] = {}
    for name, kind in names:
        groups.setdefault(kind, []).append(name)
    return [f"{' '.join(group)} - {kind}" for kind, group in groups.items()]


def _together(trees: Sequence[Tree]) -> Tree:
    return trees[0] if len(trees) == 1 else ["and", *trees]


def _text(value: Value) -> str:
    return value if isinstance(value, str) else format_value(value)
