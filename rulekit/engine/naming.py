"""Making a rule that a search found read like one that a person wrote."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, product

from rulekit.language.facts import ANY, Value
from rulekit.language.rules import (
    Atom,
    Comparison,
    Condition,
    Does,
    Moves,
    Rule,
    Term,
    Variable,
    atoms_in,
    leaves,
    variables_in,
)
from rulekit.language.subsumption import (
    substitute,
    substitute_atom,
    substitute_effect,
    substitute_shift,
)
from rulekit.language.vocabulary import Vocabulary


def tidy(rule: Rule, vocabulary: Vocabulary) -> Rule:
    """The same claim, named after its effect and with variables named after their types."""
    rule = _with_a_variable(_without_equalities(rule))
    types = _types(rule, vocabulary) | _measures(rule, vocabulary)
    letters = chain("XYZUVW", (f"X{n}" for n in count(7)))
    used: Counter[str] = Counter()
    names: dict[Variable, Term] = {}
    for variable in variables_in((rule.action, *rule.conditions)):
        stem = _capitalised(types.get(variable, ""))
        stem = stem if stem[:1].isupper() else next(letters)
        used[stem] += 1
        names[variable] = Variable(stem if used[stem] == 1 else f"{stem}_{used[stem]}")
    return replace(_substituted(rule, names), name=_name(rule))


def named_after_facts(
    added: Sequence[Condition], taken: Collection[Variable]
) -> tuple[Condition, ...]:
    """Conditions to add to a rule, with each new measure named after its fact unless `taken`."""
    names: dict[Variable, Term] = {}
    for variable, fact in _measures(Rule("", Atom(""), tuple(added)), Vocabulary()).items():
        name = Variable(_capitalised(fact))
        if name.name[:1].isupper() and not {name, variable} & {*taken, *names.values()}:
            names[variable] = name
    return tuple(substitute(condition, names) for condition in added)


def _capitalised(name: str) -> str:
    return name.title().replace("_", "")


def _name(rule: Rule) -> str:
    if rule.shifts and not rule.effects:
        verbs = {Moves.RISES: "raises", Moves.FALLS: "lowers", Moves.BECOMES: "sets"}
        return f"{rule.action.name}_{verbs[rule.shifts[0].moves]}_{rule.shifts[0].atom.name}"
    if rule.outcome is False or not rule.effects:
        return f"{rule.action.name}_{'succeeds' if rule.outcome else 'fails'}"
    effect = rule.effects[0]
    verb = {Does.ADD: "makes", Does.REMOVE: "ends", Does.REVEAL: "shows"}[effect.does]
    return f"{rule.action.name}_{verb}_{effect.atom.name}"


def _without_equalities(rule: Rule) -> Rule:
    """`when set(X, Y) if Y = high` reads better as `when set(X, high)`."""
    for condition in rule.conditions:
        match condition:
            case Comparison("=", (Variable() as variable, value)) if isinstance(value, Value):
                rest = replace(rule, conditions=tuple(c for c in rule.conditions if c != condition))
                return _without_equalities(_substituted(rest, {variable: value}))
    return rule


def _with_a_variable(rule: Rule) -> Rule:
    """A rule with no variable has one binding and cannot pass the gate, so name each `_`."""
    if rule.variables:
        return rule
    fresh = (Variable(f"W{n}") for n in count())

    def named(condition: Condition) -> Condition:
        if not isinstance(condition, Atom):
            return condition
        return replace(
            condition, args=tuple(next(fresh) if a is ANY else a for a in condition.args)
        )

    return replace(rule, conditions=tuple(map(named, rule.conditions)))


def _types(rule: Rule, vocabulary: Vocabulary) -> dict[Variable, str]:
    """The most specific declared type of each variable that has one."""

    def uses(atoms: Iterable[Atom]) -> Iterator[tuple[Term, str]]:
        for atom in atoms:
            declared = vocabulary.actions if atom is rule.action else vocabulary.fluents
            if atom.name in declared:
                kinds = (parameter.type for parameter in declared[atom.name].parameters)
                yield from zip(atom.args, kinds, strict=False)
            elif atom.name in vocabulary.types:
                yield from ((term, atom.name) for term in atom.args)

    # What a variable must not be says less of its type than what it must be.
    asserted = set(uses(c for c in (rule.action, *rule.conditions) if isinstance(c, Atom)))
    every = uses((rule.action, *atoms_in(rule.conditions)))
    by_depth = sorted(every, key=lambda use: (use in asserted, len(vocabulary.lineage(use[1]))))
    return {t: kind for t, kind in by_depth if isinstance(t, Variable) and kind != "any"}


def _measures(rule: Rule, vocabulary: Vocabulary) -> dict[Variable, str]:
    """A number that is ordered or computed with is named after its fact, or a telling type."""
    orderings = (
        c for c in leaves(rule.conditions) if isinstance(c, Comparison) and c.operator[0] in "<>"
    )
    numbers = list(variables_in([*orderings, *(c for s in rule.shifts for c in s.reckoning)]))
    for shift, atom in product(rule.shifts, atoms_in(rule.conditions)):
        if atom.signature == shift.atom.signature:
            numbers += variables_in([Atom(atom.name, (atom.args[shift.position],))])
    names = {t: atom.name for atom in reversed(list(atoms_in(rule.conditions))) for t in atom.args}
    names |= dict.fromkeys(rule.action.args, "n")
    types = _types(rule, vocabulary)
    return {v: names[v] for v in numbers if v in names and types.get(v, "number") == "number"}


def _substituted(rule: Rule, values: dict[Variable, Term]) -> Rule:
    return replace(
        rule,
        action=substitute_atom(rule.action, values),
        conditions=tuple(substitute(condition, values) for condition in rule.conditions),
        effects=tuple(substitute_effect(effect, values) for effect in rule.effects),
        shifts=tuple(substitute_shift(shift, values) for shift in rule.shifts),
    )
