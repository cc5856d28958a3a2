"""Warnings about rules that are valid but cannot do what their author wants."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, product

from rulekit.language.conditions import assignments, terms_of
from rulekit.language.contradictions import contradictions, cost_of_comparing, disagree, empties
from rulekit.language.diagnostics import Diagnostic, nearest, warning
from rulekit.language.program import Program
from rulekit.language.rules import (
    Condition,
    Does,
    Effect,
    Moves,
    Not,
    Rule,
    Variable,
    bound_by,
    leaves,
)
from rulekit.language.satisfiability import impossibility, pinned
from rulekit.language.spelling import slip_hint, slips
from rulekit.language.states import is_evidence
from rulekit.language.subsumption import Effort

MAX_EFFORT = 1_000_000


def lint(program: Program) -> Iterator[Diagnostic]:
    effort = Effort(MAX_EFFORT)
    applicable = []
    for rule in program.rules:
        clause = rule.clauses()[0]
        if impossible := _never_applies("rule", clause, program, effort):
            yield impossible
            continue
        applicable.append(rule)
        yield from _single_binding(clause)
        yield from _pointless_effects(rule, effort)
        yield from _misspelt_variables(clause)
        yield from _misspelt_outcome(rule, program)
    for policy in program.policies:
        if impossible := _never_applies("policy", policy.as_rule(), program, effort):
            yield impossible
        whole = Rule(policy.name, policy.action, (*policy.conditions, *policy.requires))
        yield from _misspelt_variables(whole)
    yield from contradictions(applicable, program.vocabulary, effort)
    if effort.left < 0:
        message = "these rules are too many or too alike to compare them all"
        hint = "check them in smaller files to be told of every contradiction"
        yield warning("limit", (program.rules or program.policies)[0].span, message, hint)


def _never_applies(kind: str, clause: Rule, program: Program, effort: Effort) -> Diagnostic | None:
    if not (impossible := impossibility(clause, program.vocabulary, effort)):
        return None
    span, cause = impossible
    message = f"{kind} `{clause.name}` can never apply: {cause}"
    hint = "remove or correct one of the conditions"
    if re.match(r"chance\s*[>=]", span.text):
        hint = "to state the rule's chance, take it out of the conditions and put it last"
    return warning("never-applies", span, message, hint)


def _single_binding(rule: Rule) -> Iterator[Diagnostic]:
    if pinned(rule).issuperset(rule.variables):
        message = f"rule `{rule.name}` can never have two bindings, so it can never be committed"
        hint = "replace a constant or `_` in `when` or `if` with a variable"
        yield warning("single-binding", rule.span, message, hint)


def _pointless_effects(rule: Rule, effort: Effort) -> Iterator[Diagnostic]:
    added = {effect.atom for effect in rule.effects if effect.does is Does.ADD}
    for effect in rule.effects:
        if effect.does is Does.REMOVE and effect.atom in added:
            message = f"rule `{rule.name}` makes `{effect.atom}` both true and false"
            yield warning("contradiction", effect.atom.span, message, "keep one of the two")
    shifts = rule.shifts if rule.shifts and effort.spend(cost_of_comparing(rule, rule)) else ()
    for first, second in combinations(shifts, 2):
        if disagree(first, second):
            message = f"rule `{rule.name}` says both `{first}` and `{second}`"
            yield warning("contradiction", second.atom.span, message, "keep one of the two")
    for shift, effect in product(shifts, rule.effects):
        if empties(effect, shift):
            message = f"rule `{rule.name}` says both `{effect}` and `{shift}`"
            hint = "a numeric effect takes the old number away by itself"
            yield warning("contradiction", effect.atom.span, message, hint)
    has_outcome = rule.outcome is not None or bool(rule.requires)
    is_still = all(s.amount == 0 and s.moves is not Moves.BECOMES for s in rule.shifts)
    if (
        not has_outcome
        and is_still
        and set(rule.conditions).issuperset(map(_as_condition, rule.effects))
    ):
        message = f"rule `{rule.name}` predicts only what it assumes, so nothing can support it"
        yield warning("never-at-risk", rule.span, message, "state what the action changes")
    if not is_evidence(rule.error):
        message = f"rule `{rule.name}` predicts an error that is never evidence"
        hint = "time-outs, rate limits and malformed commands say nothing of the world"
        yield warning("never-at-risk", rule.span, message, hint)


def _as_condition(effect: Effect) -> Condition | None:
    if effect.does is Does.REVEAL:
        return None
    return effect.atom if effect.does is Does.ADD else Not(effect.atom)


def _misspelt_variables(rule: Rule) -> Iterator[Diagnostic]:
    """`unless jammed(Dor)` is valid, and excludes every case in which anything is jammed."""
    uses = [
        (term.name, span)
        for leaf in (rule.action, *leaves(rule.consulted), *rule.affected)
        for term, span in terms_of(leaf)
        if isinstance(term, Variable)
    ]
    counts = Counter(name for name, _ in uses)
    meant = slips(counts, shortest=3)
    assigned = {v.name for v in assignments(rule.conditions, bound_by([rule.action]))}
    for name, span in uses:
        if name in meant:
            message = f"variable `{name}` is used only once, so it matches anything"
            yield warning("possible-typo", span, message, slip_hint(name, meant[name]))
        elif name in assigned and counts[name] == 1:
            message = f"variable `{name}` is assigned and never used, so nothing is compared"
            yield warning("possible-typo", span, message, "use it, or bind it in a fact")


def _misspelt_outcome(rule: Rule, program: Program) -> Iterator[Diagnostic]:
    """`then fail` is valid, and predicts a fact of that name."""
    for atom in (effect.atom for effect in rule.effects if effect.does is Does.ADD):
        if atom.args or atom.name in program.vocabulary.fluents or atom.name[0] not in "fs":
            continue
        if meant := nearest(atom.name, ("fails", "succeeds"), cutoff=0.85):
            message = f"`{atom.name}` is read as a fact, not as the outcome of the action"
            yield warning("possible-typo", atom.span, message, f"did you mean `{meant}`?")
