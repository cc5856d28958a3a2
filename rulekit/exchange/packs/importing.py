"""Bringing a pack into a ledger, new or in use, with or without trust."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Adopted, Status
from rulekit.beliefs.intake import take_program
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.trust import grant
from rulekit.errors import InputError
from rulekit.exchange.packs.definitions import (
    Name,
    compare,
    items_of,
    name_of,
    names_in,
    problems,
    says_the_same,
)
from rulekit.exchange.packs.pack import Pack
from rulekit.files import StrPath, require_distinct
from rulekit.language.program import Item, Program, derivations_of
from rulekit.language.rules import Goal, Policy, Rule


@dataclass(frozen=True, slots=True)
class Arrival:
    """One of a pack's rules: its `name` there, and the `belief` that stands for it here."""

    name: str
    belief: Belief
    is_new: bool
    is_contradicted: bool

    def to_json(self) -> dict[str, Any]:
        return self.belief.to_json() | {
            "name_in_pack": self.name,
            "new": self.is_new,
            "trusted": self.belief.is_on_trust,
            "contradicted": self.is_contradicted,
        }


@dataclass(frozen=True, slots=True)
class Import:
    """What became of a pack's rules, and which of its policies are in force and withheld."""

    rules: tuple[Arrival, ...]
    policies: tuple[str, ...]
    withheld: tuple[str, ...]
    changed: bool

    def to_json(self) -> dict[str, Any]:
        return {
            "rules": [arrival.to_json() for arrival in self.rules],
            "policies": list(self.policies),
            "withheld_policies": list(self.withheld),
            "changed": self.changed,
        }


def import_pack(pack: Pack | StrPath, ledger: Beliefs | StrPath, *, trust: bool = False) -> Import:
    """Add a pack's rules as candidates, for which the whole ledger counts as evidence.

    With `trust`, each that the ledger does not contradict has authority until evidence goes against
    it, and the pack's policies come into force. A rule that the ledger has or has had is not added
    again. A failure leaves the ledger as it was, or absent.
    """
    from rulekit.exchange.replay import transaction

    if not isinstance(pack, Pack):
        require_distinct([pack], [None if isinstance(ledger, Beliefs) else ledger])
        pack = Pack.load(pack)
    if not isinstance(ledger, Beliefs):
        with transaction(ledger, learn=False) as beliefs:
            return import_pack(pack, beliefs, trust=trust)
    with ledger.store.writing() as knowledge:
        return _take(knowledge, pack, trust)


def is_unused(knowledge: Knowledge) -> bool:
    """Whether a ledger can still begin with a pack, and take its search order."""
    return not (knowledge.beliefs or knowledge.transitions or knowledge.adopted)


def _take(knowledge: Knowledge, pack: Pack, trust: bool) -> Import:
    events, had = knowledge.events, set(knowledge.beliefs)
    names, rules = _place_rules(knowledge, pack.program.rules)
    lacking = [p for p in pack.program.policies if not _has_policy(knowledge, p)]
    policies = _place_policies(knowledge, lacking) if trust else []
    added = _with_definitions(knowledge, pack, [*policies, *rules])
    if is_unused(knowledge):
        knowledge.add(Adopted(pack.origin, pack.digest, pack.sightings.to_json()))
    take_program(knowledge, added, str(pack.source), fitted=False)

    beliefs = {name: knowledge.beliefs[local] for name, local in names.items()}
    refused = grant(knowledge, list(beliefs.values()), pack.source) if trust else []
    withheld = () if trust else tuple(policy.name for policy in lacking)
    return Import(
        tuple(
            Arrival(name, b, b.name not in had, b.is_doubted or b in refused)
            for name, b in beliefs.items()
        ),
        tuple(policy.name for policy in pack.program.policies if policy.name not in withheld),
        withheld,
        knowledge.events > events,
    )


def _place_rules(
    knowledge: Knowledge, rules: tuple[Rule, ...]
) -> tuple[dict[str, str], list[Rule]]:
    """What the ledger will call each rule, and those that are new to it."""
    names: dict[str, str] = {}
    new: list[Rule] = []
    taken = {*knowledge.beliefs, *(rule.name for rule in rules)}
    for rule in rules:
        peers = sorted(knowledge.about[rule.action.signature], key=lambda b: not b.is_live)
        known = [*(version for belief in peers for version in belief.versions), *new]
        twin = next((other for other in known if says_the_same(rule, other)), None)
        if twin is None:
            name = _free(rule.name, taken) if rule.name in knowledge.beliefs else rule.name
            new.append(twin := replace(rule, name=name))
            taken.add(name)
        names[rule.name] = twin.name
    return names, new


def _free(name: str, taken: set[str]) -> str:
    return next(free for n in count(2) if (free := f"{name}_{n}") not in taken)


def _has_policy(knowledge: Knowledge, policy: Policy) -> bool:
    return any(says_the_same(policy, own) for own in knowledge.definitions.policies)


def _place_policies(knowledge: Knowledge, policies: list[Policy]) -> list[Policy]:
    """A pack never replaces a policy that a person gave this ledger."""
    own = {policy.name for policy in knowledge.definitions.policies}
    for name in (policy.name for policy in policies if policy.name in own):
        raise InputError(
            f"the ledger has a different policy called `{name}`; "
            f"give the pack's another name with `rulekit pack rename --rule {name}=NEW`"
        )
    return policies


def _with_definitions(knowledge: Knowledge, pack: Pack, items: list[Item]) -> Program:
    """The items with the definitions that the ledger lacks, if all can be read together."""
    new, clashes = compare(knowledge.definitions, pack.program)
    new = [item for item in new if not isinstance(item, Goal)]
    own = knowledge.program(*Status) if new else knowledge.definitions
    joint = Program.of([*items_of(own), *new, *items])
    for kind, name in (*(clash.name for clash in clashes), *_redefined(own, joint)):
        raise InputError(
            f"the {kind} `{name}` is defined one way in the ledger and another in the pack; "
            f"give the pack's another name with `rulekit pack rename --{kind} {name}=NEW`"
        )
    for problem in problems(joint):
        raise InputError(
            f"the pack and the ledger do not use the same words: {problem}; "
            "`rulekit pack rename` changes the pack's"
        )
    return Program.of([*new, *items])


def _redefined(own: Program, joint: Program) -> list[Name]:
    """What the ledger's rules and policies read, and the pack would derive in some new way."""
    added = set(derivations_of(joint)).difference(derivations_of(own))
    read = set(names_in((own.rules, own.policies, own.derivations)))
    return sorted(read.intersection(map(name_of, added)))
