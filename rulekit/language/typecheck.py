"""Names, arities and types, checked against the vocabulary or, without one, against each other."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rulekit.language.diagnostics import Diagnostic, Span, did_you_mean, error, warning
from rulekit.language.facts import ANY, format_value
from rulekit.language.program import Item, Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Derivation,
    Goal,
    Rule,
    Variable,
    atoms_in,
    bound_by,
    leaves,
)
from rulekit.language.vocabulary import BUILT_IN_TYPES, Declaration, Parameter, Type, Vocabulary


def check_duplicates(items: Iterable[Item]) -> Iterator[Diagnostic]:
    first: dict[tuple[str, str], Span] = {}
    for item in items:
        if isinstance(item, Derivation):
            continue
        match item:
            case Rule():
                kind = "rule"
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


def check_types(program: Program) -> Iterator[Diagnostic]:
    vocabulary = program.vocabulary
    yield from _declarations(vocabulary)
    fluents = {
        **{name: Declaration("type", name, (Parameter("any"),)) for name in vocabulary.types},
        **vocabulary.fluents,
    }
    blocks = list(_blocks(program))
    heads = [derivation.head for derivation in program.derivations]
    used_fluents = [*heads, *(atom for block in blocks for atom in atoms_in(block.body))]
    used_actions = [rule.action for rule in program.rules]
    derived = {head.name for head in heads}
    yield from _names("fluent", used_fluents, fluents, derived, closed=bool(vocabulary.fluents))
    yield from _names("action", used_actions, vocabulary.actions, set(), bool(vocabulary.actions))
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
    for derivation in program.derivations:
        yield _Block(None, (*derivation.conditions, derivation.head))
    for goal in program.goals:
        yield _Block(None, goal.conditions)


def _declarations(vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    known = [*BUILT_IN_TYPES, *vocabulary.types]
    mentions: list[tuple[str, Span]] = []
    for item in vocabulary:
        if isinstance(item, Declaration):
            mentions += [(parameter.type, parameter.span) for parameter in item.parameters]
        elif item.name in BUILT_IN_TYPES:
            message = f"`{item.name}` is a built-in type"
            yield error("duplicate-name", item.span, message, "choose another name")
        elif item.parent:
            mentions.append((item.parent, item.parent_span))
            if item.name in vocabulary.lineage(item.parent):
                message = f"type `{item.name}` is its own ancestor"
                yield error("circular-type", item.parent_span, message, "remove one `is`")
    for name, span in mentions:
        if name not in known:
            hint = did_you_mean(name, known, f"declare it: type {name}")
            yield error("unknown-name", span, f"unknown type `{name}`", hint)


def _names(
    kind: str,
    atoms: Sequence[Atom],
    declared: dict[str, Declaration],
    derived: set[str],
    closed: bool,
) -> Iterator[Diagnostic]:
    uses = Counter(atom.name for atom in atoms)
    slips = _slips(uses)
    first: dict[str, Atom] = {}
    for atom in atoms:
        earlier = first.setdefault(atom.name, atom)
        if declaration := declared.get(atom.name):
            if len(atom.args) != len(declaration.parameters):
                takes = _count(len(declaration.parameters))
                message = f"`{atom.name}` takes {takes}, not {len(atom.args)}"
                hint = f"it is declared as a {declaration.keyword} of {takes}"
                if declaration.keyword != "type":
                    hint = f"it is declared as: {declaration}"
                yield error("wrong-arity", atom.span, message, hint)
        elif closed and atom.name not in derived:
            hint = did_you_mean(atom.name, [*declared, *derived], f"declare it with `{kind}`")
            yield error("unknown-name", atom.name_span, f"unknown {kind} `{atom.name}`", hint)
        elif len(atom.args) != len(earlier.args):
            message = (
                f"`{atom.name}` has {_count(len(atom.args))} here "
                f"and {len(earlier.args)} at {earlier.span}"
            )
            hint = "the two never match the same fact; is an argument missing?"
            yield warning("wrong-arity", atom.span, message, hint)
        elif atom.name in slips:
            message = f"`{atom.name}` is used nowhere else"
            hint = f"did you mean `{slips[atom.name]}`?"
            yield warning("possible-typo", atom.name_span, message, hint)


def _slips(uses: Counter[str]) -> dict[str, str]:
    """Names used once that are one keystroke from a name used more, or earlier."""
    meant: dict[str, str] = {}
    slips: dict[str, str] = {}
    for name, times in uses.most_common():
        if not 5 <= len(name) <= 60 or any(c.isdigit() for c in name):
            continue
        # Two names are a keystroke apart if dropping at most one letter of each makes them equal.
        stems = [name, *(name[:i] + name[i + 1 :] for i in range(1, len(name)))]
        if times == 1 and (match := next((meant[s] for s in stems if s in meant), None)):
            slips[name] = match
        else:
            meant |= dict.fromkeys(stems, name)
    return slips


def _arguments(block: _Block, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    head = [block.action] if block.action else []
    shared = set(bound_by([*head, *block.body]))
    types: dict[Variable, str] = {}
    # Atoms that bind come first, so that the blame falls on a later use.
    for condition in sorted([*head, *block.body], key=lambda c: not isinstance(c, Atom)):
        types = {variable: kind for variable, kind in types.items() if variable in shared}
        for leaf in leaves([condition]):
            if isinstance(leaf, Comparison):
                expected = [types.get(t) if isinstance(t, Variable) else None for t in leaf.args]
                expected.reverse()
            else:
                expected = _parameter_types(leaf, vocabulary, is_action=leaf is block.action)
            # A test of type narrows a variable only where it has to hold.
            narrows = isinstance(condition, Atom)
            yield from _terms(leaf, expected, types, vocabulary, narrows)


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
        if term is ANY or wanted is None or wanted not in (*BUILT_IN_TYPES, *vocabulary.types):
            continue
        if not isinstance(term, Variable):
            if not vocabulary.admits(wanted, term):
                kind = vocabulary.types.get(wanted)
                members = [format_value(member) for member in kind.members] if kind else []
                advice = f"use one of: {', '.join(members)}" if members else "check the declaration"
                message = f"`{format_value(term)}` is not of type `{wanted}`"
                yield error("wrong-type", span, message, did_you_mean(span.text, members, advice))
            continue
        known = types.setdefault(term, wanted)
        if known in vocabulary.lineage(wanted):
            types[term] = wanted if narrows else known
        elif wanted not in vocabulary.lineage(known):
            message = f"`{term.name}` is of type `{known}`, but `{wanted}` is needed here"
            yield error("wrong-type", span, message, "check the order of the arguments")
            return


def _count(arguments: int) -> str:
    return f"{arguments} argument{'' if arguments == 1 else 's'}"
