"""Putting a pack into other words."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.packs.definitions import items_of, names_in, parts_of, problems
from rulekit.exchange.packs.pack import Pack
from rulekit.exchange.packs.records import Lineage, Step
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt, is_name
from rulekit.language.history import SCOPES
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Policy, Rule
from rulekit.language.vocabulary import BUILT_IN_TYPES, Declaration, Parameter, Type
from rulekit.loop.seeking.sightings import Sightings

_ABOUT_ACTIONS = {scope.name for scope in SCOPES if scope.args}  # as in `called(search)`


def rename_pack(
    pack: Pack,
    predicates: Mapping[str, str] | None = None,
    *,
    actions: Mapping[str, str] | None = None,
    rules: Mapping[str, str] | None = None,
) -> Pack:
    """The next version of a pack, with new names for old. All change at once, so two can swap.

    `predicates` covers fluents, derived predicates and types, and `rules` covers policies too.
    Raises `InputError` if the pack lacks a name, or if two names would become one.
    """
    words = _Words(predicates or {}, actions or {}, rules or {})
    wanted = {"predicate": words.predicates, "action": words.actions, "rule": words.rules}
    if not any(wanted.values()):
        raise InputError("name a predicate, an action or a rule to rename")
    present = _names(pack.program)
    for kind, names in wanted.items():
        _check(kind, names, present)
    program = Program.of(map(words.applied_to, items_of(pack.program)))
    for problem in problems(program):
        raise InputError(f"the new names do not work: {problem}")

    notes = (f"{kind} {old} to {new}" for kind, own in wanted.items() for old, new in own.items())
    records, descents = {}, {}
    for old, record in pack.records.items():
        new, descent = words.rules.get(old, old), pack.lineage.descent(old)
        records[new] = record
        descents[new] = replace(descent, names=(*descent.names, old)) if new != old else descent
    steps = (*pack.lineage.steps, Step("renamed", (pack.source,), tuple(notes)))
    types = {
        old: new for old, new in words.predicates.items() if old in pack.program.vocabulary.types
    }
    sightings = _with_kinds(pack.sightings, types)
    return Pack(
        pack.origin, program, records, sightings, pack.version + 1, Lineage(steps, descents)
    )


@dataclass(frozen=True)
class _Words:
    predicates: Mapping[str, str]
    actions: Mapping[str, str]
    rules: Mapping[str, str]

    def applied_to(self, node: Any) -> Any:
        """A copy of an item, or of any part of one, in the new words."""
        if isinstance(node, tuple):
            return tuple(map(self.applied_to, node))
        changes = {name: self.applied_to(part) for name, part in parts_of(node)}
        return replace(node, **changes | self._own_names(node)) if changes else node

    def _own_names(self, node: object) -> dict[str, object]:
        predicates, actions = self.predicates, self.actions
        if isinstance(node, Rule | Policy):
            atom = replace(node.action, name=actions.get(node.action.name, node.action.name))
            return {"name": self.rules.get(node.name, node.name), "action": atom}
        match node:
            case Atom(name, (str() as action, *rest)) if name in _ABOUT_ACTIONS:
                args = (actions.get(action, action), *rest)
                return {"name": predicates.get(name, name), "args": args}
            case Declaration("action", name):
                return {"name": actions.get(name, name)}
            case Atom(name) | Declaration(_, name):
                return {"name": predicates.get(name, name)}
            case Type(name, parent):
                parent = parent and predicates.get(parent, parent)
                return {"name": predicates.get(name, name), "parent": parent}
            case Parameter(kind):
                return {"type": predicates.get(kind, kind)}
        return {}


def _names(program: Program) -> dict[str, set[str]]:
    names: dict[str, set[str]] = {"predicate": set(), "action": set(), "rule": set()}
    for kind, name in names_in(items_of(program)):
        names[kind].add(name)
    names["rule"] = {r.name for r in program.rules} | {p.name for p in program.policies}
    return names


def _check(kind: str, names: Mapping[str, str], present: Mapping[str, Collection[str]]) -> None:
    own = sorted(present[kind])
    after = Counter(names.get(name, name) for name in own)
    for old, new in names.items():
        if old not in own or (kind == "predicate" and old in BUILT_IN_TYPES):
            others = [k for k in present if k != kind and old in present[k]]
            hint = did_you_mean(old, set(own) - {old}, "`rulekit pack show --full` lists its words")
            hint = f"rename it with --{others[0]}" if others else hint
            raise InputError(f"the pack has no {kind} called {excerpt(old)}; {hint}")
        if not is_name(new):
            raise InputError(
                f"{excerpt(new)} is no name: start with a small letter, and use letters, digits "
                "and `_`"
            )
        if after[new] > 1:
            raise InputError(f"two of the pack's {kind}s would be called `{new}`")


def _with_kinds(sightings: Sightings, types: Mapping[str, str]) -> Sightings:
    """A thing that has no other kind is counted under its type."""
    places = sightings.to_json()
    for seen in places.values():
        seen["finds"] = {types.get(kind, kind): times for kind, times in seen["finds"].items()}
    return Sightings.from_json({types.get(kind, kind): seen for kind, seen in places.items()})
