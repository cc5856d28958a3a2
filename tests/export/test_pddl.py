"""An exported domain means what the rules do, and says what it lacks."""

import tarfile
from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from rulekit import Fact, State, parse_rules
from rulekit.engine.prediction import predict_each
from rulekit.exchange.export import export
from rulekit.language.rules import Does
from tests.engine import generators
from tests.export.interpreter import Domain, conjuncts, read, typed

BLOCKS = """
type block
fluent on(block, block)  fluent clear(block)  fluent holding(block)  fluent handempty
action stack(block, block)
rule stacking {
  when     stack(Top, Base)
  requires holding(Top), clear(Base)
  then     on(Top, Base), clear(Top), handempty, not holding(Top), not clear(Base), succeeds
}
rule empty_hand { when stack(A, B) if not holding(A) then fails }
"""


def exported(text):
    result = export(parse_rules(text), "pddl")
    assert all(f"; {omission}\n" in result.text for omission in result.omissions)
    return result, Domain(result.text)


def changes_facts(rule):
    return rule.outcome is not False and any(e.does is not Does.REVEAL for e in rule.effects)


def successors(program, cases):
    """What the docs promise: the facts after each action, or None where it is not offered."""
    clauses = [clause for rule in program.rules for clause in rule.clauses()]
    bans = [c for c in clauses if c.outcome is False] + [p.as_rule() for p in program.policies]
    offers = list(filter(changes_facts, clauses)) or [c for c in clauses if c.outcome]
    said = (predict_each(replace(program, rules=tuple(each)), cases) for each in (bans, offers))
    for (state, _), banned, offered in zip(cases, *said, strict=True):
        is_offered = not banned.rules and (offered.rules or (bans and not offers))
        yield (state.true - offered.remove) | offered.add if is_offered else None


def agree(program, values, states):
    """Compare each action in each state. A type is an object's own unless it is a predicate."""
    result = export(program, "pddl")
    lost = {o.item for o in result.omissions if not o.part and "never allow" not in o.reason}
    kept = replace(program, rules=tuple(r for r in program.rules if f"rule {r.name}" not in lost))
    domain, seen = Domain(result.text), Counter()
    if any("conflict" in str(omission) for omission in result.omissions):
        return seen

    def listed(facts):
        return {(f.name, *f.args) for f in facts if f.name in domain.predicates}

    cases = [(s, Fact("act", args)) for s in states for args in product(values, repeat=2)]
    for (state, action), after in zip(cases, successors(kept, cases), strict=True):
        objects = dict.fromkeys(values, "any" if "any" in domain.parents else "object")
        for kind in ("thing", "key", "door"):
            objects |= {f.args[0]: kind for f in state.true if f.name == kind in domain.parents}
        found = domain.successor(objects, listed(state.true), *action)
        assert found == (None if after is None else listed(after)), (result.text, state, action)
        seen["refused" if after is None else "same" if after == state.true else "changed"] += 1
    return seen


@pytest.mark.parametrize("relations", [("=", "!="), generators.RELATIONS])
def test_generated_programs_have_the_same_transitions(relations, monkeypatch):
    monkeypatch.setattr(generators, "RELATIONS", relations)
    values, seen = ["a", "b", "c"], Counter()
    for seed in range(60):
        random = Random(f"{relations}{seed}")
        program = generators.Author(random, values).program()
        seen += agree(program, values, [generators.known_state(random, values) for _ in range(2)])
    assert min(seen["refused"], seen["changed"], seen["same"]) > 50, seen


@pytest.mark.parametrize(
    "rules",
    [
        "rule r { when act(X, Y) if key(X), door(Y), X != Y then hot(Y) }",
        "rule r { when act(X, _) if not key(X) then hot(X) }",
        "rule r { when act(X, _) if door(_), key(K), on(K, X) then not on(K, _), at(K) }",
        "rule r { when act(X, _) if key(X) then lit } rule s { when act(X, X) then not lit }",
        "rule r { when act(X, _) then at(X) } policy p { when act(X, Y) requires key(Y), hot(X) }",
        "derive low(X) { if key(X), not hot(X) } rule r { when act(X, _) unless low(X) then lit }",
    ],
)
def test_types_become_pddl_types(rules):
    program = parse_rules(f"""
        type thing  type key is thing  type door is thing  action act(thing, thing)
        fluent lit  fluent hot(thing)  fluent at(one thing)  fluent on(thing, thing)  {rules}""")
    assert Domain(export(program, "pddl").text).parents["key"] == "thing"
    random, values, states = Random(0), ["a", "b", "c"], []
    for _ in range(12):
        facts = {f for f in generators.known_state(random, values).true if f.name != "key"}
        kinds = {Fact(random.choice(["thing", "key", "door"]), (value,)) for value in values}
        states.append(State(frozenset(facts | kinds)))
    assert agree(program, values, states)["changed"]


def test_strips_stays_strips():
    result, domain = exported(BLOCKS)
    assert (result.omissions, domain.requirements) == ((), {":strips", ":typing"})
    assert domain.actions["stack"] == {
        ":parameters": read("(?top - block ?base - block)"),
        ":precondition": read("(and (holding ?top) (clear ?base))"),
        ":effect": read("""(and (on ?top ?base) (clear ?top) (handempty)
                                (not (holding ?top)) (not (clear ?base)))"""),
    }


@pytest.mark.parametrize(
    ("body", "needs"),
    [
        ("if p(X) then q(X)", ""),
        ("if not p(X) then q(X)", "negative-preconditions"),
        ("if X = Y then q(X)", "equality"),
        ("if p(_) then q(X)", "existential-preconditions"),
        ("if not p(_) then q(X)", "negative-preconditions universal-preconditions"),
        ("unless p(X), p(Y) then q(X)", "negative-preconditions disjunctive-preconditions"),
        ("then not q(_), q(X)", "conditional-effects"),
        ("then q(X) } rule s { when a(Z, _) if p(Z) then r(Z)", "conditional-effects"),
        ("if d then q(X) } derive d { if r", "derived-predicates"),
    ],
)
def test_only_what_is_used_is_required(body, needs):
    result, domain = exported(f"rule r {{ when a(X, Y) {body} }}")
    assert domain.requirements == {f":{name}" for name in ["strips", *needs.split()]}
    assert not result.omissions


@pytest.mark.parametrize(
    ("text", "report"),
    [
        ("rule x { when a(N) if N > 3 then q }", "rule x: classical PDDL has no order for `N > 3`"),
        ("rule x { when a(N) if N + 1 = 2 then q }", "rule x: classical PDDL cannot compute"),
        ("policy x { when a(N) if count(q()) = N }", "so the export allows `a` where this forbids"),
        ("rule x { when a(N) unless known p(N) then q }", "`known p(N)` has no meaning in PDDL"),
        ("rule x { when a(N) then reveals q }", "rule x: nothing is unknown"),
        ("rule x { when a(N) then r(N), reveals q }", "`reveals q` in rule x"),
        ("rule x { when a(N) if q then fails, r(N) }", "`r(N)` in rule x: an action that fails"),
        ('rule x { when a(N) if q then fails "busy" }', 'the kind of `fails "busy"` in rule x'),
        ("rule x { when a(N) if q then succeeds }", "`succeeds` in rule x"),
        ("rule x { when b(M, N) then not r(M), r(N) }", "a conflict on `r(N)` in rule x"),
        ("rule x { when b then q } policy y { when b }", "never allow `b`"),
        ("goal x { if r(_) }", "goal x: a goal belongs in a problem"),
    ],
)
def test_what_pddl_cannot_say_is_reported(text, report):
    result, domain = exported(f"rule kept {{ when a(N) if p(N) then r(N) }} {text}")
    (omission,) = result.omissions
    assert report in str(omission)
    assert domain.successor({"n": "object"}, {("p", "n")}, "a", ["n"]) == {("p", "n"), ("r", "n")}


def test_a_derived_predicate_goes_whole_and_takes_its_readers_with_it():
    result, domain = exported("""
        derive big(X) { if huge(X) }
        derive big(X) { if size(X, N), N > 3 }
        derive small(X) { if item(X), not big(X) }
        rule lift { when lift(X) if small(X) then held(X) }""")
    assert len(result.omissions) == 4
    assert not domain.actions
    assert not domain.derivations


def test_every_name_gets_a_spelling_of_its_own():
    result, domain = exported("""
        rule r { when and(Ab, AB, Ключ) if pA(Ab), pa(AB), pa(AB, Ключ), 鍵(3), 扉("3"), é(-3)
                 then or("Room 4"), or("room-4"), or("a)\\n(b"), or(""), or(object) }""")
    names = dict(result.renamed)
    assert names['value "Room 4"'] == "room-4-2"
    assert (len(domain.predicates), len(domain.constants)) == (7, 8)
    assert len(set(domain.actions[names["action and/3"]][":parameters"])) == 3
    assert str(read(result.text)).isascii()


@pytest.mark.parametrize(
    ("rule", "why"),
    [
        ("when forge(X) then key(X)", "`key(X)` can change"),
        ("when take(X) if key(X), near(anvil) then near(X)", "do not settle the type of `anvil`"),
    ],
)
def test_types_that_pddl_cannot_hold_become_predicates(rule, why):
    result, domain = exported(f"type thing type key is thing fluent near(thing) rule r {{{rule}}}")
    assert why in result.text
    assert (domain.parents, list(domain.predicates)) == ({}, ["thing", "key", "near"])


def as_rules(domain):
    """A STRIPS domain as a rules file."""

    def word(name):
        return name.replace("-", "_").replace("?", "V")

    def call(name, args):
        return f"{word(name)}({', '.join(map(word, args))})"

    def literals(formula):
        return ", ".join(
            f"not {call(f[1][0], f[1][1:])}" if f[0] == "not" else call(f[0], f[1:])
            for f in conjuncts(formula)
        )

    lines = ["type object"]
    lines += [f"type {word(t)} is {word(p)}" for t, p in domain.parents.items() if t != "object"]
    lines += [f"fluent {call(p, dict(slots).values())}" for p, slots in domain.predicates.items()]
    for name, action in domain.actions.items():
        parameters = dict(typed(action[":parameters"]))
        lines.append(f"action {call(name, parameters.values())}")
        lines.append(f"rule {word(name)} {{ when {call(name, parameters)}")
        lines.append(f"requires {literals(action[':precondition'])}")
        lines.append(f"then {literals(action[':effect'])} }}")
    return "\n".join(lines)


def syntax(action):
    """An action up to the names of its parameters and the order of its literals."""
    parameters = typed(action[":parameters"])

    def plain(tree):
        if isinstance(tree, list):
            return tuple(map(plain, tree))
        return next((i for i, p in enumerate(parameters) if p[0] == tree), tree.replace("-", "_"))

    parts = (set(map(plain, conjuncts(action[key]))) for key in (":precondition", ":effect"))
    return [plain(kind) for _, kind in parameters], *parts


def test_published_strips_domains_come_back_as_they_were(outside_data):
    with tarfile.open(outside_data("action-traces/traces.tar.xz")) as archive:
        files = (archive.extractfile(m) for m in archive if m.name.startswith("domains/"))
        domains = [Domain(file.read().decode()) for file in files if file]
    assert len(domains) == 12
    for domain in domains:
        result, back = exported(as_rules(domain))
        assert back.requirements == {":strips", ":typing"}
        assert not result.omissions
        assert list(map(syntax, back.actions.values())) == list(
            map(syntax, domain.actions.values())
        )
