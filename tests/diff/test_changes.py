"""What counts as a change, what kind it is, and what can be proved of it."""

from dataclasses import replace
from random import Random

import pytest

from rulekit import parse_rules
from rulekit.exchange.diff import diff
from rulekit.exchange.diff.forms import form
from rulekit.exchange.diff.wording import heading
from rulekit.language.rules import Variable, variables_in
from rulekit.language.subsumption import substitute, substitute_atom, substitute_effect
from tests.engine.generators import Reckoner


def compared(old, new):
    return diff(parse_rules(old), parse_rules(new))


def rule(body, name="r"):
    return f"rule {name} {{ when act(X) {body} }}\n"


SAME = [
    ("if p(X), q(X, Y), r(Y) then a(X), b(Y)", "if r(Z), q(X, Z) if p(X) then b(Z), a(X)"),
    ("if not p(X) then fails", "unless p(X) then fails"),
    ("if holding(Other) then fails", "if holding(_) then fails"),
    ("if w(X, A), A > 1.0, X != A then fails", "if 1 < B, B != X, w(X, B) then fails"),
    ("unless p(X, U), p(U, V), q(V) then fails", "unless q(A), p(B, A), p(X, B) then fails"),
    ("if not p(L, L), not q(L, L) then fails", "if not p(A, A), not q(B, B) then fails"),
    ("if count(p(X, A), q(A)) > 2 then fails", "if 2 < count(q(B), p(X, B)) then fails"),
    ("if w(X, A) then n(X, _) rises by A * 2", "if w(X, B) then n(X, _) rises by 2 * B"),
    ('then fails "No room"', 'then fails "no_room."'),
    ("if p(X), p(X) then fails", "if p(X) then fails"),
    ("if w(X, A), A > 5, A > 3 then fails", "if w(X, A), A > 5 then fails"),
]


@pytest.mark.parametrize(("old", "new"), SAME)
def test_spelling_is_no_difference(old, new):
    result = compared(rule(old), rule(new))
    assert not result
    assert result.predictions == "same"


def test_nor_are_order_comments_and_descriptions():
    one, other = rule("then fails", "a"), rule("if p(X) then q(X)", "b")
    described = other.replace("{", '"Said in words." {')
    assert not compared(one + other, f"# A comment\n{described}{one}")
    assert not compared("type c = red | blue", 'type c = blue | red "Colours."')


@pytest.mark.parametrize("seed", range(40))
def test_a_form_survives_renaming_and_shuffling(seed):
    random = Random(seed)
    for old in Reckoner(random, [1, 2, 3], assigns=True, knows=True).program().rules:
        variables = variables_in((old.action, *old.consulted))
        names = random.sample("ABCDEFGHIJ", len(variables))
        other = dict(zip(variables, map(Variable, names), strict=True))
        conditions = [substitute(each, other) for each in old.conditions]
        new = replace(
            old,
            action=substitute_atom(old.action, other),
            conditions=tuple(random.sample(conditions, len(conditions))),
            requires=tuple(substitute(each, other) for each in reversed(old.requires)),
            effects=tuple(substitute_effect(each, other) for each in reversed(old.effects)),
        )
        assert form(new) == form(old)


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ("if p(X), q(X)", "if p(X)"),
        ("if p(X) unless q(X)", "if p(X)"),
        ("if t(X, T), T > 120", "if t(X, U), 100 < U"),
        ("if t(X, T), T < 5", "if t(X, T), T <= 5"),
        ("if count(p(X, _)) = 7", "if count(p(X, _)) >= 2"),
        ("unless p(X)", "unless p(X), q(X)"),
        ("unless t(X, T), T > 100", "unless t(X, T), T > 120"),
        ("if not on(_, _)", "if not on(X, _)"),
        ("if on(X, X)", "if on(X, Y), on(Y, X)"),
    ],
)
def test_narrower_and_wider(narrow, wide):
    narrow, wide = (rule(f"{body} then done(X)") for body in (narrow, wide))
    assert [change.scope for change in compared(wide, narrow).changes] == ["narrower"]
    assert [change.scope for change in compared(narrow, wide).changes] == ["wider"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (rule("if p(X) then a"), rule("if q(X) then a")),
        (rule("if p(X) then a"), rule("if p(X), q(X) then b")),
        (rule("then a"), rule("requires p(X) then a")),
        (rule('if t(T), T > "a" then a'), rule("if t(T), T > 1 then a")),
        (rule("if p(Y), not q(Y) then a"), rule("if p(Z), not q(Y), r(Y) then a")),
        (
            "derive d(X) { if p(X) }" + rule("if d(X) then a"),
            "derive d(X) { if q(X) }" + rule("if d(X), r(X) then a"),
        ),
    ],
)
def test_neither_narrower_nor_wider(old, new):
    assert {change.scope for change in compared(old, new).changes} == {None}


def test_every_kind_of_change_is_listed():
    old = """
        type color = red | blue   fluent at(any)   fluent p(any)   fluent q(any)   action act(any)
        derive d(X) { if p(X) }
        goal g { if p(X) }   goal h { if q(a) }
        policy ban { when act(X) if p(X) }
        rule gone { when act(X) then q(X) }
        rule first { when act(X) if d(X) then at(X) }
        rule odds { when act(X) then succeeds chance 0.7 }
    """
    new = """
        type color = red   fluent at(one any)   fluent p(any)   fluent q(any)
        action act(any) is irreversible
        derive d(X) { if p(X) }   derive d(X) { if q(X) }
        goal g { if p(X), q(X) }   goal i { if q(a) }
        policy ban { when act(X) if p(X), q(X) }   policy more { when act(a) }
        rule second { when act(Y) if d(Y) then at(Y) }
        rule odds { when act(X) then succeeds chance 0.9 }
    """
    assert [(heading(c), c.predictions) for c in compared(old, new).changes] == [
        ("changed type color", "same"),
        ("changed fluent at", "differ"),
        ("changed action act", "same"),
        ("changed derive d/1: wider", "differ"),
        ("changed goal g: narrower", "same"),
        ("renamed goal h -> i", "same"),
        ("changed policy ban: forbids less", "differ"),
        ("added policy more", "differ"),
        ("removed rule gone", "differ"),
        ("renamed rule first -> second", "same"),
        ("changed rule odds: chance >= 0.7 -> >= 0.9", "differ"),
    ]


def test_rules_that_swap_names_are_renamed():
    old, new = (rule("then a", x) + rule("then b", y) for x, y in ("pq", "qp"))
    assert [change.how for change in compared(old, new).changes] == ["renamed", "renamed"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (rule("then a, b"), rule("then a") + rule("then b", "s")),
        (rule("then fails"), rule("then fails") + rule("if p(X) then fails", "s")),
        (
            rule("requires p(X) then a"),
            rule("if p(X) then a") + rule("unless p(X) then fails", "s"),
        ),
        ("", rule("if p(X), not p(X) then a")),
        ("", rule("then a chance 0.3")),
        ("", "derive unused(X) { if p(X) }"),
        ("policy p { when act(X) }", "policy p { when act(X) } policy q { when act(a) }"),
    ],
)
def test_a_rewriting_is_proved_to_predict_the_same(old, new):
    result = compared(old, new)
    assert result
    assert result.predictions == "same"


def test_what_is_the_same_without_a_proof_is_undecided():
    old = rule("if p(X), q(X) then a")
    result = compared(old, "derive both(X) { if p(X), q(X) }" + rule("if both(X) then a"))
    assert result.predictions == "undecided"
    assert all(change.tried and not change.example for change in result.changes)


def test_a_long_line_is_compared_condition_by_condition():
    facts = ", ".join(f'fact_{i}(X, "a, (b")' for i in range(9))
    old, new = (rule(f"if {facts}, w(X, W), W > {limit}, p(X) then fails") for limit in (1, 2))
    (change,) = compared(old, new).changes
    assert [line.split() for line in change.lines if line[0] != " "] == [
        ["-", "W", ">", "1,"],
        ["+", "W", ">", "2,"],
    ]
    assert '           fact_3(X, "a, (b"),' in change.lines
