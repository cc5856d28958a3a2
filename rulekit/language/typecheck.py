"""Names, arities and types, checked against the vocabulary or, without one, against each other."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rulekit.language.diagnostics import Diagnostic, Span, did_you_mean, error, warning
from rulekit.language.facts import ANY, Value, format_value
from rulekit.language.program import Item, Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Derivation,
    Goal,
    Policy,
    Rule,
    Variable,
    atoms_in,
    leaves,
)
from rulekit.language.spelling import slips
from rulekit.language.vocabulary import (
    BUILT_IN_TYPES,
    HIDDEN,
    NAMED,
    TRAITS,
    Declaration,
    Parameter,
    Type,
    Vocabulary,
)
from rulekit.language.words import count


def check_duplicates(items: Iterable[Item]) -> Iterator[Diagnostic]:
    first: dict[tuple[str, str], Span] = {}
    for item in items:
        if isinstance(item, Derivation):
            continue
        match item:
            case Rule():
                kind = "rule"
            case Policy():
                kind = "policy"
            case Goal():
                kind = "goal"
            case Type():
                kind = "fluent"
            case Declaration():
                kind = item.keyword
        earlier = first.setdefault((kind, item.name), item.span)
        if earlier is not item.span:
            message = f"`{item.name}` is already defined at {earlier}"
            yield error("duplicate-name", item.span, message, "rename or remove one of them")


def check_types(
    program: Program, excused: Callable[[str], bool] = lambda name: False
) -> Iterator[Diagnostic]:
    """`excused` picks the names that text which could not be read may have defined."""
    vocabulary = program.vocabulary
    yield from _declarations(vocabulary, excused)
    fluents = {
        **{name: Declaration("type", name, (Parameter("any"),)) for name in vocabulary.types},
        **vocabulary.fluents,
    }
    blocks = list(_blocks(program))
    heads = [derivation.head for derivation in program.derivations]
    used_fluents = [*heads, *(atom for block in blocks for atom in atoms_in(block.body))]
    used_actions = [block.action for block in blocks if block.action]
    derived = dict.fromkeys(head.name for head in heads)
    for kind, atoms, declared, known, closed in (
        ("fluent", used_fluents, fluents, {**fluents, **derived}, vocabulary.fluents),
        ("action", used_actions, vocabulary.actions, vocabulary.actions, vocabulary.actions),
    ):
        yield from _arities([a for a in atoms if a.name in known or not closed], declared)
        strangers = [a for a in atoms if a.name not in known and not excused(a.name)]
        if closed:
            yield from _unknown(kind, strangers, list(known))
        else:
            yield from _misspelt(strangers, atoms)
    for block in blocks:
        yield from _arguments(block, vocabulary)


@dataclass(frozen=True)
class _Block:
    """The atoms that share variables."""

    action: Atom | None
    body: Sequence[Condition]


def _blocks(program: Program) -> Iterator[_Block]:
    for rule in program.rules:
        effects = (effect.atom for effect in rule.effects)
        yield _Block(rule.action, (*rule.conditions, *rule.requires, *effects))
    for policy in program.policies:
        yield _Block(policy.action, (*policy.conditions, *policy.requires))
    for derivation in program.derivations:
        yield _Block(None, (*derivation.conditions, derivation.head))
    for goal in program.goals:
        yield _Block(None, goal.conditions)


def _declarations(vocabulary: Vocabulary, excused: Callable[[str], bool]) -> Iterator[Diagnostic]:
    known = dict.fromkeys([*BUILT_IN_TYPES, *vocabulary.types])
    mentions: list[tuple[str, Span]] = []
    for item in vocabulary:
        if isinstance(item, Declaration):
            mentions += [(parameter.type, parameter.span) for parameter in item.parameters]
            yield from _trait(item)
        elif item.name in BUILT_IN_TYPES:
            message = f"`{item.name}` is a built-in type"
            yield error("duplicate-name", item.span, message, "choose another name")
        elif item.parent:
            mentions.append((item.parent, item.parent_span))
            if item.name in vocabulary.lineage(item.parent):
                message = f"type `{item.name}` is its own ancestor"
                yield error("circular-type", item.parent_span, message, "remove one `is`")
    for name, span in mentions:
        if name not in known and not excused(name):
            hint = did_you_mean(name, known, f"declare it: type {name}")
            yield error("unknown-name", span, f"unknown type `{name}`", hint)


def _trait(declared: Declaration) -> Iterator[Diagnostic]:
    trait, span = declared.trait, declared.trait_span
    if trait and declared.keyword == "action":
        yield error("syntax", span, f"an action cannot be `{trait}`", "only a fluent takes `is`")
    elif trait and trait not in TRAITS:
        hint = did_you_mean(trait, TRAITS, "a fluent is `hidden` or `named`")
        yield error("unknown-name", span, f"a fluent cannot be `{trait}`", hint)
    elif trait == NAMED and len(declared.parameters) != 2:
        hint = "write it as: fluent kind(thing, one text) is named"
        yield error("wrong-arity", span, "a `named` fluent takes a thing and a word", hint)
    elif trait == HIDDEN and len(declared.parameters) != 1:
        hint = "write it as: fluent hot(thing) is hidden"
        yield error("wrong-arity", span, "a `hidden` fluent takes one thing", hint)


def _arities(atoms: Sequence[Atom], declared: dict[str, Declaration]) -> Iterator[Diagnostic]:
    first: dict[str, Atom] = {}
    for atom in atoms:
        earlier = first.setdefault(atom.name, atom)
        if declaration := declared.get(atom.name):
            if len(atom.args) != len(declaration.parameters):
                takes = count(len(declaration.parameters), "argument")
                message = f"`{atom.name}` takes {takes}, not {len(atom.args)}"
                hint = f"it is declared as: {replace(declaration, description='')}"
                if declaration.keyword == "type":
                    hint = f"it is a type, so it tests one value: {atom.name}(X)"
                yield error("wrong-arity", atom.span, message, hint)
        elif len(atom.args) != len(earlier.args):
            message = (
                f"`{atom.name}` has {count(len(atom.args), 'argument')} here "
                f"and {len(earlier.args)} at {earlier.span}"
            )
            hint = "the two never match the same fact; is an argument missing?"
            yield warning("wrong-arity", atom.span, message, hint)


def _unknown(kind: str, strangers: Sequence[Atom], known: Sequence[str]) -> Iterator[Diagnostic]:
    for atom in strangers:
        hint = did_you_mean(atom.name, known, f"declare it with `{kind}`")
        yield error("unknown-name", atom.name_span, f"unknown {kind} `{atom.name}`", hint)


def _misspelt(strangers: Sequence[Atom], atoms: Sequence[Atom]) -> Iterator[Diagnostic]:
    meant = slips(Counter(atom.name for atom in atoms), shortest=4)
    signatures = {atom.signature for atom in atoms}
    for atom in strangers:
        if (meant.get(atom.name), len(atom.args)) in signatures:
            message = f"`{atom.name}` is used nowhere else"
            hint = f"did you mean `{meant[atom.name]}`?"
            yield warning("possible-typo", atom.name_span, message, hint)


def _arguments(block: _Block, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    head = [block.action] if block.action else []
    shared: dict[Variable, str] = {}
    # Atoms that bind come first, so that the blame falls on a later use.
    for condition in sorted([*head, *block.body], key=lambda c: not isinstance(c, Atom)):
        # A test of type narrows a variable only where it has to hold.
        narrows = isinstance(condition, Atom)
        types = shared if narrows else dict(shared)
        for leaf in sorted(leaves([condition]), key=lambda leaf: isinstance(leaf, Comparison)):
            if isinstance(leaf, Comparison):
                expected = _compared_types(leaf, types, vocabulary)
            else:
                expected = _parameter_types(leaf, vocabulary, is_action=leaf is block.action)
            yield from _terms(leaf, expected, types, vocabulary, narrows)


def _compared_types(
    comparison: Comparison, types: dict[Variable, str], vocabulary: Vocabulary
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
    types: dict[Variable, str],
    vocabulary: Vocabulary,
    narrows: bool,
) -> Iterator[Diagnostic]:
    for term, span, wanted in zip(leaf.args, leaf.arg_spans, expected, strict=True):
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
