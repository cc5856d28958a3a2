"""Putting rules and transitions together, in order, with as few solver calls as possible."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Defined, Moved, Observed, Proposed, Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.learning import explain_surprises
from rulekit.beliefs.lifecycle import admit, versions_to_check, weigh
from rulekit.beliefs.pruning import retire_outdone
from rulekit.engine.verdicts import Verdict, judge
from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import Signature, excerpt
from rulekit.language.loader import parse_rules
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Derivation, Rule, atoms_in
from rulekit.language.safety import dependencies
from rulekit.language.states import Transition
from rulekit.language.subsumption import equivalent

CHUNK = 1000
"""How many transitions are checked ahead of the one being lived through."""


def take_transitions(knowledge: Knowledge, chunk: Sequence[Transition], learn: bool) -> None:
    """Live through transitions one by one. Checking ahead changes the cost, not the result."""
    ahead = _Lookahead(knowledge.definitions, chunk, len(knowledge.transitions))
    for transition in chunk:
        at, action = len(knowledge.transitions), transition.action.signature
        knowledge.add(Observed(transition))
        verdicts = _weigh_all(knowledge, knowledge.about[action], at, ahead)
        if learn:
            retire_outdone(knowledge, action, at)
            explain_surprises(knowledge, at, verdicts)


def take_program(knowledge: Knowledge, program: Program, author: str, *, fitted: bool) -> None:
    """Admit the rules that are new. Unless `fitted` to the ledger, they live through all of it."""
    origin = len(knowledge.transitions) - 1 if fitted and knowledge.transitions else None
    _define(knowledge, program, fitted=fitted)
    new: dict[Signature, list[Belief]] = {}
    for rule in program.rules:
        if not (belief := knowledge.beliefs.get(rule.name)):
            _check_new(knowledge, rule, origin)
            proposal = Proposed(rule, author, origin, f"supplied by {author}")
            new.setdefault(rule.action.signature, []).append(admit(knowledge, proposal))
        elif not any(rule == known or equivalent(rule, known) for known in belief.versions):
            raise InputError(
                f"{rule.span}: the ledger has a different rule called `{rule.name}`; "
                "rename this one, or use a new ledger"
            )
    for start in range(0, len(knowledge.transitions) if new and origin is None else 0, CHUNK):
        chunk = knowledge.transitions[start : start + CHUNK]
        ahead = _Lookahead(knowledge.definitions, chunk, start)
        for at, transition in enumerate(chunk, start):
            _weigh_all(knowledge, new.get(transition.action.signature, ()), at, ahead)


def take_on_trust(
    knowledge: Knowledge, program: Program, authors: Mapping[str, str], source: str
) -> None:
    """Give authority to rules that earned it elsewhere. It lasts until a counterexample.

    After one, a rule needs what any other does: support in this ledger that passes the gate.
    """
    _define(knowledge, program, fitted=False)
    for rule in program.rules:
        belief = admit(knowledge, Proposed(rule, authors[rule.name], None, f"taken from {source}"))
        if belief.status is not Status.COMMITTED:
            knowledge.add(Moved(rule.name, None, Status.COMMITTED, f"trusted from {source}", ()))


def withdraw_policy(knowledge: Knowledge, name: str) -> None:
    old = knowledge.definitions
    if name not in (names := [policy.name for policy in old.policies]):
        hint = did_you_mean(name, names, f"it has {', '.join(names) or 'none'}")
        raise InputError(f"the ledger has no policy called {excerpt(name)}; {hint}")
    kept = tuple(policy for policy in old.policies if policy.name != name)
    knowledge.add(Defined(str(replace(old, policies=kept))))


def _check_new(knowledge: Knowledge, rule: Rule, origin: int | None) -> None:
    """What only the ledger can know to be wrong with a rule."""
    derived = knowledge.definitions.derived
    for atom in (effect.atom for effect in rule.effects if effect.atom.signature in derived):
        raise InputError(
            f"{atom.span}: the ledger derives `{atom.name}`, so no action can change it directly"
        )
    for belief in knowledge.about[rule.action.signature] if origin is not None else ():
        if belief.is_no_law and any(equivalent(rule, known) for known in belief.versions):
            raise InputError(
                f"{rule.span}: `{rule.name}` says the same as `{belief.name}`, which proved no law"
            )


def _weigh_all(
    knowledge: Knowledge, beliefs: Iterable[Belief], at: int, ahead: "_Lookahead"
) -> dict[str, Verdict]:
    """Weigh one transition for each belief, and return the verdicts on the live ones."""
    versions = [(belief, number) for belief in beliefs for number in versions_to_check(belief)]
    current = {}
    for (belief, number), verdict in zip(versions, ahead.verdicts(versions, at), strict=True):
        if verdict:
            if belief.is_live and number == len(belief.versions):
                current[belief.name] = verdict
            weigh(knowledge, belief, number, at, verdict)
    return current


class _Lookahead:
    """Verdicts on a chunk, computed for the rest of it when a version is first asked about."""

    def __init__(self, definitions: Program, chunk: Sequence[Transition], start: int) -> None:
        self._definitions, self._chunk, self._start = definitions, chunk, start
        self._found: dict[tuple[Belief, int], dict[int, Verdict]] = {}

    def verdicts(self, versions: Sequence[tuple[Belief, int]], at: int) -> list[Verdict | None]:
        if missing := [version for version in versions if version not in self._found]:
            rules = [replace(b.versions[n - 1], name=str(i)) for i, (b, n) in enumerate(missing)]
            self._found |= {version: {} for version in missing}
            found = judge(self._definitions, rules, self._chunk[at - self._start :])
            for position, verdicts in enumerate(found, at):
                for i, verdict in verdicts.items():
                    self._found[missing[int(i)]][position] = verdict
        return [self._found[version].get(at) for version in versions]


def _define(knowledge: Knowledge, program: Program, *, fitted: bool) -> None:
    """Add a program's definitions, unless they would change what past verdicts meant.

    A policy replaces the one of its name. A `fitted` program is a proposal, which gives no orders.
    """
    old = knowledge.definitions
    orders = [policy for policy in program.policies if policy not in old.policies]
    if fitted and orders:
        raise InputError(
            f"{orders[0].span}: `{orders[0].name}` is a policy, which only a person may add"
        )
    derivations = old.derivations if fitted else _still_meant(old.derivations, program)
    items = dict.fromkeys(
        [*old.vocabulary, *program.vocabulary, *derivations, *program.derivations]
    )
    if not orders and items.keys() == {*old.vocabulary, *old.derivations}:
        return
    policies = {policy.name: policy for policy in (*old.policies, *orders)}
    text = "\n".join(map(str, (*items, *policies.values())))
    merged = parse_rules(text, "<the ledger's definitions and the new ones>")
    rules = [rule for belief in knowledge.beliefs.values() for rule in belief.versions]
    if knowledge.transitions and (name := _redefined(old, merged, rules)):
        raise InputError(
            f"the ledger's rules were judged with another meaning of `{name}`; "
            "give the new one a new name, or use a new ledger"
        )
    if fitted and (name := _redefined(old, merged, [p.as_rule() for p in old.policies])):
        raise InputError(f"a proposal cannot change the meaning of `{name}`, which a policy uses")
    knowledge.add(Defined(text))


def _still_meant(derivations: Sequence[Derivation], program: Program) -> list[Derivation]:
    """A policy means what its own file says, so a way that was deleted there must not excuse it."""
    read = atoms_in(c for policy in program.policies for c in policy.as_rule().conditions)
    in_use = dependencies(program.derivations, {atom.signature for atom in read})
    restated = in_use.intersection(each.head.signature for each in program.derivations)
    return [d for d in derivations if d.head.signature not in restated or d in program.derivations]


def _redefined(old: Program, new: Program, rules: Sequence[Rule]) -> str | None:
    """The name of a predicate that the rules depend on and that has changed its meaning."""
    atoms = [a for r in rules for a in atoms_in((*r.conditions, *r.requires))]
    atoms += (effect.atom for rule in rules for effect in rule.effects)
    in_use = sorted(dependencies(derivations_of(new), {atom.signature for atom in atoms}))
    return next((s[0] for s in in_use if _meaning(old, s) != _meaning(new, s)), None)


def _meaning(program: Program, signature: Signature) -> object:
    derivations = derivations_of(program)
    ways = {(d.head, d.conditions) for d in derivations if d.head.signature == signature}
    return ways, program.vocabulary.single_positions(*signature)
