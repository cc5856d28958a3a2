"""Rules as JSON, in the shape that grammar/rules.schema.json states. Nothing is left out."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from rulekit.exchange.export.result import Export
from rulekit.exchange.export.source import Source
from rulekit.language.facts import ANY, format_value
from rulekit.language.rules import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Derivation,
    Expression,
    Goal,
    Known,
    Not,
    Operation,
    Policy,
    Rule,
    Shift,
    Unless,
    Variable,
)
from rulekit.language.vocabulary import Declaration, Type

FORMAT = 1

_Json = dict[str, Any]
_EVIDENCE = ("author", "version", "supports", "episodes", "counterexamples", "committed_in")
_OUTCOMES = {True: "succeeds", False: "fails", None: None}


def write(source: Source) -> Export:
    program = source.program
    vocabulary = program.vocabulary
    document = {
        "rulekit_rules": FORMAT,
        "types": [_type(kind) for kind in vocabulary.types.values()],
        "fluents": [_declaration(fluent) for fluent in vocabulary.fluents.values()],
        "actions": [_action(action) for action in vocabulary.actions.values()],
        "derivations": [{"head": _atom(d.head), **_block(d)} for d in program.derivations],
        "goals": [{"name": goal.name, **_block(goal)} for goal in program.goals],
        "policies": [_about_an_action(policy) for policy in program.policies],
        "rules": [_rule(rule, source) for rule in program.rules],
    }
    return Export(json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def _described(item: Rule | Policy | Derivation | Goal | Type | Declaration) -> _Json:
    return {"description": item.description, "text": str(item)}


def _type(kind: Type) -> _Json:
    members = _expressions(kind.members)
    return {"name": kind.name, **_described(kind), "parent": kind.parent, "members": members}


def _declaration(item: Declaration) -> _Json:
    parameters = [{"type": each.type, "one": each.single} for each in item.parameters]
    return {"name": item.name, **_described(item), "parameters": parameters, "trait": item.trait}


def _action(action: Declaration) -> _Json:
    return _declaration(action) | {"cost": action.cost, "irreversible": action.is_irreversible}


def _block(block: Rule | Policy | Derivation | Goal) -> _Json:
    return {**_described(block), "conditions": _conditions(block.conditions)}


def _about_an_action(block: Rule | Policy) -> _Json:
    head = {"name": block.name, **_described(block), "action": _atom(block.action)}
    return head | _block(block) | {"requires": _conditions(block.requires)}


def _rule(rule: Rule, source: Source) -> _Json:
    record = source.records.get(rule.name)
    return _about_an_action(rule) | {
        "effects": [{"kind": e.does.name.lower(), **_atom(e.atom)} for e in rule.effects],
        "shifts": [_shift(shift) for shift in rule.shifts],
        "outcome": _OUTCOMES[rule.outcome],
        "error": rule.error,
        "chance": asdict(rule.chance) if rule.chance else None,
        "evidence": {key: getattr(record, key) for key in _EVIDENCE} if record else None,
    }


def _shift(shift: Shift) -> _Json:
    return {
        "kind": shift.moves.value,
        **_atom(shift.atom),
        "amount": None if shift.amount is None else _expression(shift.amount),
        "within": _expression(shift.within),
    }


def _atom(atom: Atom) -> _Json:
    return {"name": atom.name, "args": _expressions(atom.args)}


def _conditions(conditions: Iterable[Condition]) -> list[_Json]:
    return [_condition(condition) for condition in conditions]


def _condition(condition: Condition) -> _Json:
    match condition:
        case Atom():
            return {"kind": "fact", **_atom(condition)}
        case Not(atom):
            return {"kind": "not", **_atom(atom)}
        case Known(atom, negated):
            return {"kind": "unknown" if negated else "known", **_atom(atom)}
        case Comparison(relation, sides):
            return {"kind": "comparison", "operator": relation, "args": _expressions(sides)}
        case Unless(literals):
            return {"kind": "unless", "conditions": _conditions(literals)}


def _expressions(expressions: Iterable[Expression]) -> list[_Json]:
    return [_expression(expression) for expression in expressions]


def _expression(expression: Expression) -> _Json:
    """A number is written as a string, since most readers of JSON would round it."""
    if isinstance(expression, Operation):
        args = _expressions(expression.args)
        return {"kind": "operation", "operator": expression.operator, "args": args}
    if isinstance(expression, Aggregate):
        return {
            "kind": "aggregate",
            "function": expression.function,
            "term": None if expression.function == "count" else _expression(expression.term),
            "conditions": _conditions(expression.literals),
            "known": expression.known,
        }
    if isinstance(expression, Variable):
        return {"kind": "variable", "name": expression.name}
    if isinstance(expression, str):
        return {"kind": "text", "value": expression}
    if expression is ANY:
        return {"kind": "wildcard"}
    return {"kind": "number", "value": format_value(expression)}
