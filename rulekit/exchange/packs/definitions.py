"""Setting the definitions, rules and policies of two programs side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from rulekit.language.diagnostics import RuleError
from rulekit.language.loader import parse_rules
from rulekit.language.program import Item, Program
from rulekit.language.rules import Atom, Derivation, Goal, Policy, Rule
from rulekit.language.subsumption import equivalent
from rulekit.language.vocabulary import Declaration, Type

Name = tuple[str, str]
"""A `predicate`, an `action` or a `goal`, and what it is called."""


@dataclass(frozen=True, slots=True)
class Clash:
    """A name with two meanings, each as rule text."""

    name: Name
    ours: str
    theirs: str


def items_of(program: Program) -> list[Item]:
    return [*definitions_of(program), *program.policies, *program.rules]


def definitions_of(program: Program) -> list[Item]:
    return [*program.vocabulary, *program.derivations, *program.goals]


def name_of(definition: Item) -> Name:
    match definition:
        case Derivation(head):
            return "predicate", head.name
        case Declaration("action", name):
            return "action", name
        case Goal(name):
            return "goal", name
    return "predicate", definition.name


def names_in(node: object) -> Iterator[Name]:
    """Every predicate and action that an item, or a part of one, defines or mentions."""
    match node:
        case Atom(name):
            yield "predicate", name
        case Type(parent=parent):
            yield name_of(node)
            yield from [("predicate", parent)] if parent else ()
        case Declaration(parameters=parameters):
            yield name_of(node)
            yield from (("predicate", parameter.type) for parameter in parameters)
        case tuple() | list():
            for part in node:
                yield from names_in(part)
    for name, part in () if isinstance(node, Atom) else parts_of(node):
        if name == "action" and isinstance(part, Atom):
            yield "action", part.name
        else:
            yield from names_in(part)


def parts_of(node: object) -> list[tuple[str, object]]:
    """The fields that give a node of the language its meaning."""
    own = fields(node) if is_dataclass(node) else ()
    return [(each.name, getattr(node, each.name)) for each in own if each.compare]


def says_the_same(one: Item, other: Item) -> bool:
    """Whether two items differ only in description or, for claims, in names, order and chance."""
    if type(one) is not type(other):
        return False
    ours, theirs = _claim(one), _claim(other)
    if ours and theirs:
        return ours == theirs or equivalent(ours, theirs)
    return replace(one, description="") == replace(other, description="")


def compare(ours: Program, theirs: Program) -> tuple[list[Item], list[Clash]]:
    """Those of their definitions that we lack, and the names that mean something else to them.

    An action that they mark less gravely than we do means the same.
    """
    own, other = _meanings(ours), _meanings(theirs)
    new, clashes = [], []
    for key, items in other.items():
        if key not in own:
            new += items
        elif _with_both_marks(own[key][0], items[0]) == own[key][0]:
            continue
        elif not (_covers(own[key], items) and _covers(items, own[key])):
            clashes.append(Clash(key[0], _text(own[key]), _text(items)))
    return new, clashes


def with_graver_marks(ours: Program, theirs: Program) -> Program:
    """Our program, with the higher cost for each action, and irreversible if either says so."""
    actions, other = ours.vocabulary.actions, theirs.vocabulary.actions
    wary = {n: _with_both_marks(own, other.get(n)) or own for n, own in actions.items()}
    return replace(ours, vocabulary=replace(ours.vocabulary, actions=wary))


def problems(program: Program) -> list[str]:
    """What would stop the program from being read back as a rules file."""
    try:
        parse_rules(str(program))
    except RuleError as error:
        return [diagnostic.message for diagnostic in error.diagnostics]
    return []


def _claim(item: Item) -> Rule | None:
    match item:
        case Rule():
            return replace(item, name="", description="")
        case Policy():
            return replace(item.as_rule(), name="")
        case Derivation():
            return Rule("", item.head, item.conditions, outcome=True)
    return None


def _with_both_marks(ours: Item, theirs: Item | None) -> Declaration | None:
    """The action, if both declare it and differ in nothing but its marks and description."""
    if not (isinstance(ours, Declaration) and isinstance(theirs, Declaration)):
        return None
    marks: dict[str, Any] = {
        "cost": max(ours.cost, theirs.cost),
        "is_irreversible": ours.is_irreversible or theirs.is_irreversible,
    }
    wary = replace(ours, **marks)
    return wary if says_the_same(wary, replace(theirs, **marks)) else None


def _meanings(program: Program) -> dict[tuple[Name, bool], list[Item]]:
    """A name has at most one declaration, and apart from it any number of derivations."""
    meanings = defaultdict(list)
    for item in definitions_of(program):
        meanings[name_of(item), isinstance(item, Derivation)].append(item)
    return meanings


def _covers(ours: Sequence[Item], theirs: Sequence[Item]) -> bool:
    return all(any(says_the_same(own, item) for own in ours) for item in theirs)


def _text(items: Sequence[Item]) -> str:
    return "\n".join(str(replace(item, description="")) for item in items)
