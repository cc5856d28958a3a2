"""The types of the values in facts, comparisons and arithmetic."""

from collections.abc import Iterable, Iterator, Sequence

from rulekit.language.arithmetic import calculate
from rulekit.language.conditions import (
    Aggregate,
    Atom,
    Comparison,
    Condition,
    Expression,
    Operation,
    Unless,
    Variable,
    leaves,
    terms_of,
)
from rulekit.language.diagnostics import Diagnostic, Span, did_you_mean, error
from rulekit.language.facts import ANY, Value, excerpt, format_value
from rulekit.language.results import Shift
from rulekit.language.vocabulary import BUILT_IN_TYPES, Vocabulary

_Types = dict[Variable, str]


def check_arguments(
    action: Atom | None, body: Sequence[Condition], vocabulary: Vocabulary
) -> Iterator[Diagnostic]:
    """Check atoms and conditions that share their variables."""
    shared: _Types = {}
    if action:
        expected = _parameter_types(action, vocabulary, is_action=True)
        yield from _terms(action, expected, shared, vocabulary, narrows=True)
    # Atoms that bind come first, so that the blame falls on a later use.
    for condition in sorted(body, key=lambda c: not isinstance(c, Atom)):
        # A test of type narrows a variable only where it has to hold.
        narrows = isinstance(condition, Atom)
        literals = condition.literals if isinstance(condition, Unless) else [condition]
        yield from _literals(literals, shared if narrows else dict(shared), vocabulary, narrows)


def check_shift(shift: Shift, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    """What moves must be able to hold a number."""
    expected = _parameter_types(shift.atom, vocabulary, is_action=False)
    for (term, span), kind in zip(terms_of(shift.atom), expected, strict=True):
        if term is ANY and kind and _is_text(kind, vocabulary):
            message = f"this argument of `{shift.atom.name}` is of type `{kind}`, and no number"
            hint = "`_` marks the number; to set any other value, write the fact with that value"
            yield error("wrong-type", span, message, hint)


def _literals(
    literals: Iterable[Condition], types: _Types, vocabulary: Vocabulary, narrows: bool = False
) -> Iterator[Diagnostic]:
    for literal in sorted(literals, key=lambda literal: isinstance(literal, Comparison)):
        leaf = next(leaves([literal]))
        if isinstance(leaf, Atom):
            expected = _parameter_types(leaf, vocabulary, is_action=False)
            yield from _terms(leaf, expected, types, vocabulary, narrows)
        elif len(leaf.args) == 1:  # the amount of a numeric effect
            yield from _expression(leaf.args[0], leaf.span, "number", types, vocabulary)
        elif leaf.is_plain:
            expected = _compared_types(leaf, types, vocabulary)
            yield from _terms(leaf, expected, types, vocabulary, narrows)
        else:
            wanted = "number" if any(map(_is_numeric, leaf.args)) else None
            for side, span in zip(leaf.args, leaf.arg_spans, strict=True):
                yield from _expression(side, span, wanted, types, vocabulary)


def _is_numeric(expression: Expression) -> bool:
    if isinstance(expression, Aggregate):
        return expression.function in ("count", "sum")
    return isinstance(expression, Operation)


def _expression(
    expression: Expression, span: Span, wanted: str | None, types: _Types, vocabulary: Vocabulary
) -> Iterator[Diagnostic]:
    """`wanted` is `number`, `date` or, where any value will do, None."""
    if isinstance(expression, Operation):
        wanted = "date" if expression.operator == "days" else "number"
        for arg, place in zip(expression.args, expression.arg_spans, strict=True):
            yield from _expression(arg, place, wanted, types, vocabulary)
    elif isinstance(expression, Aggregate):
        inner, wanted = dict(types), "number" if _is_numeric(expression) else wanted
        yield from _literals(expression.literals, inner, vocabulary)
        yield from _expression(expression.term, expression.term_span, wanted, inner, vocabulary)
    elif isinstance(expression, Variable):
        kind = types.get(expression, "any")
        if wanted == "number" and _is_text(kind, vocabulary):
            message = f"`{expression.name}` is of type `{kind}`, but a number is needed here"
            yield error("wrong-type", span, message, "check the order of the arguments")
    elif wanted == "number" and isinstance(expression, str):
        hint = "a variable starts with a capital, and a value with `-` in it takes double quotes"
        yield error("wrong-type", span, f"{excerpt(span.text)} is not a number", hint)
    elif (
        wanted == "date"
        and expression is not ANY
        and calculate("days", expression, expression) is None
    ):
        hint = 'write it as "2024-05-15" or "2024-05-15T09:30:00"'
        yield error("wrong-type", span, f"{excerpt(span.text)} is not a date", hint)


def _is_text(name: str, vocabulary: Vocabulary) -> bool:
    if (kind := vocabulary.types.get(name)) and kind.members:
        return all(isinstance(member, str) for member in kind.members)
    return "text" in vocabulary.lineage(name) or vocabulary.is_entity_type(name)


def _compared_types(
    comparison: Comparison, types: _Types, vocabulary: Vocabulary
) -> list[str | None]:
    """A constant must suit the variable opposite it. Variables of any two types may be compared."""
    expected: list[str | None] = []
    for term, other in (comparison.args, comparison.args[::-1]):
        kind = types.get(other) if isinstance(other, Variable) and isinstance(term, Value) else None
        if kind and comparison.operator not in ("=", "!="):  # a bound need not be a member
            kind = "number" if "number" in vocabulary.lineage(kind) else None
        expected.append(kind)
    return expected


def _parameter_types(atom: Atom, vocabulary: Vocabulary, is_action: bool) -> list[str | None]:
    if not is_action and atom.name in vocabulary.types and len(atom.args) == 1:
        return [atom.name]
    declaration = (vocabulary.actions if is_action else vocabulary.fluents).get(atom.name)
    if declaration and len(declaration.parameters) == len(atom.args):
        return [parameter.type for parameter in declaration.parameters]
    return [None] * len(atom.args)


def _terms(
    leaf: Atom | Comparison,
    expected: Sequence[str | None],
    types: _Types,
    vocabulary: Vocabulary,
    narrows: bool,
) -> Iterator[Diagnostic]:
    for (term, span), wanted in zip(terms_of(leaf), expected, strict=True):
        if term is ANY or wanted is None or not _is_defined(wanted, vocabulary):
            continue
        if not isinstance(term, Variable):
            if not vocabulary.admits(wanted, term):
                message = f"`{format_value(term)}` is not of type `{wanted}`"
                yield error("wrong-type", span, message, _value_hint(term, wanted, vocabulary))
            continue
        known = types.setdefault(term, wanted)
        if known in vocabulary.lineage(wanted):
            types[term] = wanted if narrows else known
        elif wanted not in vocabulary.lineage(known):
            message = f"`{term.name}` is of type `{known}`, but `{wanted}` is needed here"
            yield error("wrong-type", span, message, "check the order of the arguments")
            return


def _is_defined(name: str, vocabulary: Vocabulary) -> bool:
    root = vocabulary.lineage(name)[-2]
    return root in BUILT_IN_TYPES or root in vocabulary.types


def _value_hint(value: Value, wanted: str, vocabulary: Vocabulary) -> str:
    kind = vocabulary.types.get(wanted)
    if not kind or not kind.members:
        return "write a number" if isinstance(value, str) else "write a name or a string"
    members = [format_value(member) for member in kind.members[:1000]]
    listed = ", ".join(members if len(members) <= 10 else [*members[:10], "..."])
    return did_you_mean(format_value(value), members, f"use one of: {listed}")
