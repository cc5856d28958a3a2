"""Where a policy could miss a call that its author meant it to stop."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache

from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.names import field_name, tool_name
from rulekit.guard.reasons import Case
from rulekit.language.conditions import Comparison, Condition, Variable, atoms_in, leaves, terms_of
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import ANY, Fact, Signature, Value
from rulekit.language.program import Program
from rulekit.language.rules import Term
from rulekit.language.safety import dependencies
from rulekit.language.states import State

_NUMERAL = re.compile(r"\s*[+-]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[+-]?\d{1,4})?\s*", re.IGNORECASE)


def readings(definitions: Program, case: Case) -> list[State]:
    """The call as it was written, and as its tool will take it. A policy must allow each.

    A tool fills in its defaults, and is apt to make a number of "500".
    """
    if case.tool is None:
        return [case.state]
    amounts = _amounts(definitions, case.action.signature)
    facts = case.state.true | case.defaults
    if amounts:
        facts = frozenset(_as_number(f) if (f.name, len(f.args)) in amounts else f for f in facts)
    if facts == case.state.true:
        return [case.state]
    return [case.state, replace(case.state, true=facts)]


def flaws(
    definitions: Program, tool: str, parameters: Collection[str] | None, mapping: Mapping
) -> Iterator[str]:
    """Why policies that seem meant for a tool cannot work. `parameters` are its own, if known."""
    name = tool_name(tool)
    fields = None if parameters is None else set(map(field_name, parameters))
    derived = {predicate for predicate, _ in definitions.derived}
    for policy in (p for p in definitions.policies if tool_name(p.action.name) == name):
        opening = f"policy {policy.name} cannot work on {tool}"
        if policy.action.signature != (name, 1):
            yield f"{opening}, whose action is `{name}(Call)`"
        elif mapping.is_ignored(tool):
            yield f"{opening}, which the mapping ignores"
        elif (call := policy.action.args[0]) is not ANY:
            for atom in atoms_in(policy.as_rule().conditions):
                if atom.args[:1] == (call,) and atom.name not in derived:
                    is_compared = isinstance(atom.args[-1], Value)
                    if flaw := _flaw_of_field(atom.name, is_compared, fields, mapping):
                        yield f"{opening}: {flaw}"


def _flaw_of_field(
    name: str, is_compared: bool, fields: Collection[str] | None, mapping: Mapping
) -> str | None:
    if name != field_name(name):
        return f"the argument `{name}` is spelt `{field_name(name)}` in rules"
    if fields is not None and name not in fields:
        hint = did_you_mean(name, fields, f"it has {', '.join(sorted(fields)) or 'none'}")
        return f"it has no argument `{name}`; {hint}"
    if mapping.is_omitted(name):
        return f"the mapping omits `{name}`"
    if is_compared and mapping.is_redacted(name):
        return f"`{name}` is redacted, so it equals no value that a policy names"
    return None


@lru_cache(maxsize=1 << 10)
def _amounts(definitions: Program, action: Signature) -> set[Signature]:
    """The facts whose last argument the action's policies put in order, or compute with."""
    policies = (policy for policy in definitions.policies if policy.action.signature == action)
    bodies = [policy.as_rule().conditions for policy in policies]
    found = {signature for body in bodies for signature in _measured(body, set())}
    in_use = dependencies(
        definitions.derivations, {a.signature for b in bodies for a in atoms_in(b)}
    )
    derivations = [each for each in definitions.derivations if each.head.signature in in_use]
    for _ in derivations:  # each round follows an amount down one more derivation
        for each in derivations:
            passed_up = set(each.head.args[-1:] if each.head.signature in found else ())
            found |= _measured(each.conditions, passed_up)
    return found


def _measured(conditions: Sequence[Condition], terms: set[Term]) -> set[Signature]:
    for leaf in leaves(conditions):
        if isinstance(leaf, Comparison) and not (leaf.is_plain and leaf.operator in ("=", "!=")):
            terms = terms | {term for term, _ in terms_of(leaf) if isinstance(term, Variable)}
    return {atom.signature for atom in atoms_in(conditions) if terms.intersection(atom.args[-1:])}


def _as_number(fact: Fact) -> Fact:
    *others, last = fact.args
    if not (isinstance(last, str) and _NUMERAL.fullmatch(last)):
        return fact
    return Fact(fact.name, (*others, Decimal(last)))
