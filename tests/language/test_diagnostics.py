"""One broken input for every message, with all that its author is told."""

import pytest

from rulekit.language.diagnostics import MAX_PROBLEMS, RuleError, nearest
from rulekit.language.loader import parse_rules
from tests.language.slips import CASES, WORLD


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.text.removeprefix(WORLD)[-50:])
def test_one_slip_gives_one_diagnostic(check, case):
    [found] = check(case.text)
    assert f"{found.severity} {found.code}" == case.kind
    assert (found.span.line, found.span.column, found.span.text) == case.place
    assert (found.message, found.hint) == (case.message, case.hint)


def test_problems_of_every_kind_come_together_in_source_order(check):
    found = check(
        "rule a { when take(Item) then held(Itme) }\n"
        "rule b { when take(Item then fails }\n"
        "rule c { when wait then fails }\n"
        "derive d(X) { if p(X), not d(X) }\n"
        "rule e { when take(Item)\n"
        "rule f { when drop(Item) then at(_) }\n"
    )
    assert [(d.span.line, d.code) for d in found] == [
        (1, "unbound-variable"),
        (2, "syntax"),
        (3, "single-binding"),
        (4, "unstratified-negation"),
        (5, "syntax"),
        (6, "misplaced-wildcard"),
    ]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("type thing", "type thing ="),
        ("type key is thing", "type key is"),
        ("fluent locked(door)", "fluent locked(door"),
        ("fluent weight", "flunt weight"),
        ("action take(thing)", "action take(thing,)"),
        ("if weight(X, W), W > 9", "if weight(X, W) W > 9"),
    ],
)
def test_a_broken_definition_does_not_make_its_uses_errors(check, right, wrong):
    text = WORLD + (
        "action wait\ntype card is key\n"
        "derive heavy(X) { if weight(X, W), W > 9 }\n"
        "rule r { when take(K) if card(K), heavy(K), locked(D), weight(D, 1) then fails }\n"
    )
    assert check(text) == []
    assert [d.code for d in check(text.replace(right, wrong))] == ["syntax"]


def test_a_syntax_error_hides_no_unrelated_unknown_name(check):
    found = check(WORLD + "fluent hot(\nrule r { when take(X) if hot(X), cold(X) then fails }")
    assert [d.span.text for d in found if d.code == "unknown-name"] == ["cold"]


def test_loading_raises_the_errors_and_lets_warnings_pass():
    assert parse_rules("rule r { when wait then fails }").rules[0].name == "r"
    with pytest.raises(RuleError) as raised:
        parse_rules("rule r { when wait then p(X), q(Y) }", "model")
    assert [str(d.span) for d in raised.value.diagnostics] == ["model:1:27", "model:1:33"]


def test_warnings_beyond_the_limit_hide_no_error():
    noise = "".join(f"goal g{i} {{ if p(X), p(X, X) }}\n" for i in range(MAX_PROBLEMS + 9))
    with pytest.raises(RuleError, match="not of type `number`"):
        parse_rules(noise + "action pay(number) rule r { when pay(much) then fails }")


def test_text_underlines_by_terminal_columns(check):
    [found] = check("rule 鍵 {\n\twhen 取る(Item) then p(Itme)\n}")
    assert str(found) == (
        "t.rules:2:23: error: variable `Itme` is unbound [unbound-variable]\n"
        "  2 |  when 取る(Item) then p(Itme)\n"
        "    |                         ^^^^\n"
        "    = hint: did you mean `Item`?"
    )


def test_json_has_the_same_content(check):
    [found] = check("type a is a")
    assert found.to_json() == {
        "file": "t.rules",
        "line": 1,
        "column": 11,
        "text": "a",
        "severity": "error",
        "code": "circular-type",
        "message": "type `a` is its own ancestor",
        "hint": "remove one `is`",
    }


def test_long_lines_and_control_characters_do_not_reach_the_terminal(check):
    name = "X" * 10_000
    [found] = check(f'rule r {{ when a({"b" * 10_000}, A) then p("\x1b[2J", {name}) }}')
    assert len(str(found)) < 1_500
    assert "\x1b" not in str(found)


@pytest.mark.parametrize(
    ("name", "meant"),
    [("fi", "if"), ("DOOR", "Door"), ("hodling", "holding"), ("Room", None), ("of", None)],
)
def test_nearest(name, meant):
    assert nearest(name, ["if", "Door", "holding", "hot"]) == meant
