"""Constructed examples: that one is found, that it is true, and that it is small."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from rulekit import parse_rules, predict
from rulekit.engine.policies import violations
from rulekit.exchange.diff import diff
from tests.diff import mutants
from tests.diff.test_changes import compared, rule
from tests.engine import reference

ABOVE = "derive above(X, Y) { if on(X, Y) }"
TRANSITIVE = ABOVE + "derive above(X, Z) { if on(X, Y), above(Y, Z) }"
COLOURS = "fluent color(any, one shade) action act(any) type shade = red | blue"


def example(old, new):
    (found,) = [change.example for change in compared(old, new).changes if change.example]
    return found


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("if p(X)", "if p(X), not q(X)", ["p(x_1)", "q(x_1)"]),
        ("unless p(X), q(X)", "unless p(X)", ["p(x_1)"]),
        ("if t(X, T), T > 100", "if t(X, T), T > 120", ["t(x_1, 101)"]),
        ("if t(X, T), T > 100", "if t(X, T), T >= 100", ["t(x_1, 100)"]),
        ("if t(X, T), T > 0.1, T < 0.2", "if t(X, T), T > 0.1, T < 0.11", ["t(x_1, 0.11)"]),
        ("if t(X, T), 3 * T + 1 = 1000", "if t(X, T), 3 * T + 1 = 1000, q", ["t(x_1, 333)"]),
        ("if t(X, T), T >= 1e400", "if t(X, T), T > 1e400", ["t(x_1, 1e400)"]),
        ("if on(X, Y)", "if on(X, Y), X != Y", ["on(x_1, x_1)"]),
        ("if kind(X, mug)", "if kind(X, mug), X != mug_1", ["kind(mug_1, mug)"]),
        ('if at(D), D >= "2024-05-01"', 'if at(D), D > "2024-05-01"', ['at("2024-05-01")']),
    ],
)
def test_the_state_holds_just_what_matters(old, new, state):
    found = example(rule(f"{old} then fails"), rule(f"{new} then fails"))
    assert found.transition.before.listing() == state


@pytest.mark.parametrize(
    ("old", "new", "aspect"),
    [
        (rule("then fails"), rule("then succeeds"), "ok"),
        (rule("if p(X) then a"), rule("requires p(X) then a"), "ok"),
        (rule('then fails "full"'), rule('then fails "closed"'), "error"),
        (rule("then at(X)"), rule("then not at(_), at(X)"), "remove"),
        (rule("then n(X, _) rises"), rule("then n(X, _) falls"), "trends"),
        (rule("then n(_) rises by X"), rule("then n(_) rises by X * X"), "add"),
        (rule("then n(_) becomes 5"), rule("then n(_) becomes 5 within 1"), "tolerances"),
        (rule("then reveals in(_, X)"), rule("then reveals in(egg, X)"), "reveals"),
        (rule("then a"), rule("then a chance 0.8"), "chance"),
        (rule("then a chance 0.4"), rule("then a chance 0.8"), "add"),
        ("policy p { when act(X) requires known q(X) }", "", "policies"),
        (rule("if count(p(_)) > 100 then a"), rule("if count(p(_)) > 120 then a"), "add"),
        (rule("if sum(A for p(_, A)) > 9 then a"), rule("if max(A for p(_, A)) > 9 then a"), "add"),
        (rule("if count(p(_)) = 0 then a"), rule("if known count(p(_)) = 0 then a"), "add"),
        (
            rule("if d(A, B), days(A, B) > 30 then a"),
            rule("if d(A, B), days(A, B) > 31 then a"),
            "add",
        ),
        (rule("then a"), rule("if known p(X) then a"), "add"),
        (
            ABOVE + rule("if above(X, top) then a"),
            TRANSITIVE + rule("if above(X, top) then a"),
            "add",
        ),
        (
            ABOVE + rule("unless above(X, b) then a"),
            TRANSITIVE + rule("unless above(X, b) then a"),
            "add",
        ),
        (
            "type thing type key " + rule("if thing(X) then fails"),
            "type thing type key is thing " + rule("if thing(X) then fails"),
            "ok",
        ),
    ],
)
def test_each_way_to_differ_is_found(old, new, aspect):
    found = example(old, new)
    assert aspect in found.differs_in
    state, action = found.transition.before, found.transition.action
    for text, expected in ((old, found.old), (new, found.new)):
        program = parse_rules(text)
        assert predict(program, state, action) == expected.prediction
        assert bool(violations(program, [(state, action)])[0]) == bool(expected.policies)


def test_it_gets_round_the_rules_that_would_hide_the_change():
    masks = "".join(rule(f"if p(X), not m{i}(X) then fails", f"mask{i}") for i in range(8))
    found = example(masks + rule("if p(X) then fails"), masks)
    assert len(found.transition.before.true) == 9


def test_an_example_shows_its_own_change_and_not_another():
    old = rule("then a", "always") + rule("if rare(X) then b", "seldom")
    by_name = {c.name: c.example for c in compared(old, "").changes}
    assert by_name["always"].transition.before.listing() == []
    assert by_name["seldom"].transition.before.listing() == ["rare(x_1)"]


def test_a_removal_has_something_to_remove():
    assert example("", rule("then not lit(X)")).transition.before.listing() == ["lit(x_1)"]


def test_states_keep_to_the_vocabulary():
    red = rule("if color(X, red) then fails")
    both = rule("if color(X, red), color(X, C), C != red then succeeds", "s")
    assert compared(f"{COLOURS} {red}", f"{COLOURS} {red} {both}").predictions == "undecided"
    found = example(f"{COLOURS} {red}", f"{COLOURS} {rule('if color(X, _) then fails')}")
    assert found.transition.before.listing() == ["color(x_1, blue)"]


def test_definitions_that_cannot_be_mixed():
    reader = rule("if a(X) then fails")
    old = "derive a(X) { if p(X), not b(X) } derive b(X) { if q(X) }"
    new = "derive b(X) { if p(X), not a(X) } derive a(X) { if q(X) }"
    assert compared(old + reader, new + reader).predictions == "differ"


def test_a_long_chain_of_derived_predicates():
    chain = "".join(f"derive d{i}(X) {{ if d{i + 1}(X) }}" for i in range(60))
    found = example(chain, chain + rule("if d0(X) then fails"))
    assert found.transition.before.listing() == ["d60(x_1)"]


def test_every_process_finds_the_same_example(write):
    text = (mutants.ROOT / "benchmarks/speed/house.rules").read_text("utf-8")
    write("a.rules", text)
    write("b.rules", text.replace("W >= 5", "W >= 7").replace("unless rusty(D)", ""))
    command = [sys.executable, "-m", "rulekit", "diff", "a.rules", "b.rules", "--json"]
    one, other = (
        subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert (one.returncode, one.stdout) == (1, other.stdout)


@pytest.mark.parametrize("family", ["logic", "numbers", "alfworld", "houses"])
@pytest.mark.parametrize("seed", range(6))
def test_it_finds_what_random_states_do_and_proves_nothing_false(family, seed):
    trial = mutants.trial(family, seed, states=100)
    assert trial.found >= trial.revealed
    assert not (trial.found and trial.proved)


@pytest.mark.parametrize("seed", range(6, 16))
def test_the_reference_evaluator_bears_an_example_out(seed):
    old, new = mutants.pair("logic", seed)
    result = diff(replace(old, rules=()), new)
    for found in (change.example for change in result.changes if change.example):
        ok, add, remove, _ = reference.prediction(
            new, found.transition.before, found.transition.action
        )
        expected = found.new.prediction
        assert (ok, add, remove) == (expected.ok, expected.add, expected.remove)
    assert result


def test_a_chain_of_assignments_too_long_to_solve_is_no_fault():
    chain = "".join(f"derive d{i}(N) {{ if d{i + 1}(M), N = M + 1 }}" for i in range(400))
    assert compared(chain, chain + rule("if d0(N), N > 500 then fails")).predictions == "undecided"
