"""Putting rules and transitions together, in order, with as few solver calls as possible."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rulekit.beliefs import checkpoints, scopes
from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Defined, Moved, Observed, Proposed, Status
from rulekit.beliefs.explaining import SEARCH, Explainer
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.learning import explain_surprises
from rulekit.beliefs.lifecycle import admit, weigh
from rulekit.beliefs.lookahead import CHUNK, Found, Lookahead
from rulekit.beliefs.pruning import retire_outdone
from rulekit.beliefs.thinning import thin_out
from rulekit.engine.statistics import share
from rulekit.engine.verdicts import Verdict
from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import Signature, excerpt
from rulekit.language.loader import parse_rules
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Derivation, Rule, atoms_in
from rulekit.language.safety import dependencies
from rulekit.language.states import Transition
from rulekit.language.subsumption import equivalent
from rulekit.language.vocabulary import Declaration


def take_transitions(
    knowledge: Knowledge, chunk: Sequence[Transition], learn: bool, found: Found | None = None
) -> None:
    """Live through transitions one by one. Some verdicts on them may have been `found` already."""
    start = len(knowledge.transitions)
    ahead = Lookahead(knowledge, knowledge.about, chunk, start, found, learn=learn)
    for at, transition in enumerate(chunk, start):
        knowledge.add(Observed(transition))
        if not (learn and scopes.are_in_charge(knowledge)):
            _live_through(knowledge, at, ahead, learn)
        elif (schemas := scopes.refitted(knowledge, at)) is not None:
            _live_through(knowledge, at, ahead, learn=False)
            scopes.propose(knowledge, schemas, at)
        else:
            scopes.withdraw_all(knowledge, at)
            _live_through(knowledge, at, ahead, learn=False)
            _search_again(knowledge)
            scopes.end(knowledge, at)


def take_program(
    knowledge: Knowledge, program: Program, author: str, *, fitted: bool, reason: str = ""
) -> None:
    """Admit the rules that are new. Unless `fitted` to the ledger, they live through all of it."""
    origin = len(knowledge.transitions) - 1 if fitted and knowledge.transitions else None
    _define(knowledge, program, fitted=fitted)
    new, portion = [], _equal_portion(knowledge, program)
    supplied = f"supplied by {author}" + (f" ({reason})" if reason else "")
    for rule in program.rules:
        if not (belief := knowledge.beliefs.get(rule.name)):
            _check_new(knowledge, rule, origin)
            new.append(admit(knowledge, Proposed(rule, author, origin, supplied), portion))
        elif not _is_a_version(rule, belief):
            raise InputError(
                f"{rule.span}: the ledger has a different rule called `{rule.name}`; "
                "rename this one, or use a new ledger"
            )
    catch_up(knowledge, new)


def catch_up(
    knowledge: Knowledge, beliefs: Sequence[Belief], explainer: Explainer = SEARCH
) -> None:
    """Have rules that are without evidence live through all that the ledger has for them."""
    about: dict[Signature, list[Belief]] = {}
    for belief in beliefs:
        about.setdefault(belief.rule.action.signature, []).append(belief)
    end = len(knowledge.transitions)
    for start in range(min((belief.first_evidence for belief in beliefs), default=end), end, CHUNK):
        chunk = knowledge.transitions[start : start + CHUNK]
        ahead = Lookahead(knowledge, about, chunk, start)
        for at in range(start, start + len(chunk)):
            for belief, number, verdict in ahead.verdicts(at):
                if at >= belief.first_evidence:
                    weigh(knowledge, belief, number, at, verdict, explainer)
        knowledge.make_room()


def take_on_trust(
    knowledge: Knowledge, program: Program, authors: Mapping[str, str], source: str
) -> None:
    """Give authority to rules that earned it elsewhere, until evidence goes against them.

    After that, a rule needs what any other does: support in this ledger that passes the gate.
    """
    _define(knowledge, program, fitted=False)
    portion = _equal_portion(knowledge, program)
    for rule in program.rules:
        proposal = Proposed(rule, authors[rule.name], None, f"taken from {source}")
        belief = admit(knowledge, proposal, portion)
        if belief.status is not Status.COMMITTED:
            knowledge.add(Moved(rule.name, None, Status.COMMITTED, f"trusted from {source}", ()))


def withdraw_policy(knowledge: Knowledge, name: str) -> None:
    old = knowledge.definitions
    if name not in (names := [policy.name for policy in old.policies]):
        hint = did_you_mean(name, names, f"it has {', '.join(names) or 'none'}")
        raise InputError(f"the ledger has no policy called {excerpt(name)}; {hint}")
    kept = tuple(policy for policy in old.policies if policy.name != name)
    knowledge.add(Defined(str(replace(old, policies=kept))))


def _equal_portion(knowledge: Knowledge, program: Program) -> float:
    """Rules that arrive together share alpha equally, so their order in a file does not matter."""
    new = (rule for rule in program.rules if rule.name not in knowledge.beliefs)
    return share(knowledge.tests, among=sum(map(knowledge.gate.puts_on_trial, new)) or 1)


def _is_a_version(rule: Rule, belief: Belief) -> bool:
    """A learned rule is written out with its measured chance, and is the same rule with it."""
    stated, claimed = (r.chance.least if r.chance else 1 for r in (belief.rule, rule))
    is_measured = stated == 1 and belief.trials is not None and belief.origin is not None
    return (is_measured or stated == claimed) and any(
        rule == known or equivalent(rule, known) for known in belief.versions
    )


def _check_new(knowledge: Knowledge, rule: Rule, origin: int | None) -> None:
    """What only the ledger can know to be wrong with a rule."""
    derived = knowledge.definitions.derived
    for atom in (atom for atom in rule.affected if atom.signature in derived):
        raise InputError(
            f"{atom.span}: the ledger derives `{atom.name}`, so no action can change it directly"
        )
    for belief in knowledge.about[rule.action.signature] if origin is not None else ():
        if belief.is_barred and any(equivalent(rule, known) for known in belief.versions):
            fate = "proved no law" if belief.is_no_law else "a person retired"
            raise InputError(
                f"{rule.span}: `{rule.name}` says the same as `{belief.name}`, which {fate}"
            )


def _live_through(knowledge: Knowledge, at: int, ahead: Lookahead, learn: bool) -> None:
    verdicts = _weigh_all(knowledge, at, ahead)
    if learn:
        action = knowledge.transitions[at].action.signature
        withdraw = thin_out if knowledge.gate.is_statistical else retire_outdone
        withdraw(knowledge, action, at)
        explain_surprises(knowledge, at, verdicts)


def _search_again(knowledge: Knowledge) -> None:
    """Give the ledger what the search would have made of it, had it been asked from the start."""
    rerun = checkpoints.scratch()
    rerun.gate, rerun.definitions = knowledge.gate, knowledge.definitions
    # Names stay taken, and the tests that were opened stay paid for.
    rerun.beliefs.update(knowledge.beliefs)
    rerun.tests = knowledge.tests
    size = CHUNK // 10
    for start in range(0, len(knowledge.transitions), size):
        chunk = knowledge.transitions[start : start + size]
        ahead = Lookahead(rerun, rerun.about, chunk, start, learn=True)
        for at, transition in enumerate(chunk, start):
            rerun.apply(Observed(transition))
            if at in knowledge.struck:
                rerun.apply(replace(knowledge.struck[at], positions=(at,)))
            _live_through(rerun, at, ahead, learn=True)
        for event in rerun.unsaved:
            knowledge.add(event)
        rerun.unsaved.clear()
        knowledge.make_room()
        rerun.make_room()


def _weigh_all(knowledge: Knowledge, at: int, ahead: Lookahead) -> dict[str, Verdict]:
    """Weigh one transition for each belief, and return the verdicts on the live ones."""
    current = {}
    for belief, number, verdict in ahead.verdicts(at):
        if belief.is_live and number == belief.version:
            current[belief.name] = verdict
        weigh(knowledge, belief, number, at, verdict)
    return current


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
    _protect_other_policies(old, program, derivations)
    words = _words(old, program, fitted=fitted)
    items = dict.fromkeys([*words, *derivations, *program.derivations])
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


def _words(old: Program, new: Program, *, fitted: bool) -> list[object]:
    """Both vocabularies. A person's marks on an action replace the old; silence keeps them."""
    words: dict[object, object] = {}
    for word in (*old.vocabulary, *new.vocabulary):
        plain = word
        if isinstance(word, Declaration):
            plain = replace(word, cost=0, is_irreversible=False)
        if plain not in words or (word != plain and not fitted):
            words[plain] = word
    return list(words.values())


def _still_meant(derivations: Sequence[Derivation], program: Program) -> list[Derivation]:
    """A policy means what its own file says, so a way that was deleted there must not excuse it."""
    read = atoms_in(c for policy in program.policies for c in policy.as_rule().conditions)
    in_use = dependencies(program.derivations, {atom.signature for atom in read})
    restated = in_use.intersection(each.head.signature for each in program.derivations)
    return [d for d in derivations if d.head.signature not in restated or d in program.derivations]


def _protect_other_policies(old: Program, new: Program, kept: Sequence[Derivation]) -> None:
    """A `derive` block that one policy's file replaces may be what another policy rests on."""
    if len(kept) == len(old.derivations):
        return
    rest, restated = replace(old, derivations=tuple(kept)), {p.name for p in new.policies}
    for policy in old.policies:
        if policy.name not in restated and (name := _redefined(old, rest, [policy.as_rule()])):
            raise InputError(
                f"the ledger's policy `{policy.name}` rests on another meaning of `{name}`; "
                "give the new one a new name, or restate or retire that policy"
            )


def _redefined(old: Program, new: Program, rules: Sequence[Rule]) -> str | None:
    """The name of a predicate that the rules depend on and that has changed its meaning."""
    atoms = [atom for rule in rules for atom in (*atoms_in(rule.consulted), *rule.affected)]
    in_use = sorted(dependencies(derivations_of(new), {atom.signature for atom in atoms}))
    return next((s[0] for s in in_use if _meaning(old, s) != _meaning(new, s)), None)


def _meaning(program: Program, signature: Signature) -> object:
    derivations = derivations_of(program)
    ways = {(d.head, d.conditions) for d in derivations if d.head.signature == signature}
    return ways, program.vocabulary.single_positions(*signature)
