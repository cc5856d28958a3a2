"""Each limit admits what it states and refuses one more. Large files below them are checked."""

import pytest

from rulekit.errors import InputError
from rulekit.language import lint
from rulekit.language.diagnostics import MAX_PROBLEMS
from rulekit.language.loader import MAX_CHARACTERS, parse_rules


def listed(template: str, count: int, separator: str = ", ") -> str:
    return separator.join(template.format(i, i + 1) for i in range(count))


SPLIT = "split it into several facts"
DERIVE = "move some of them into a derived predicate"
LIMITS = [
    ("rule r {{ when a(X) if {} then fails }}", "p{}(X)", ", ", 100, "conditions", DERIVE),
    ("derive r {{ if {} }}", "p{}(X)", ", ", 100, "conditions", DERIVE),
    ("goal r {{ {} }}", "unless p{}(X)", " ", 100, "conditions", DERIVE),
    (
        "rule r {{ when a(X) then {} }}",
        "p{}(X)",
        ", ",
        100,
        "effects",
        "split it into several rules",
    ),
    ("goal g {{ if r({}) }}", "X{}", ", ", 64, "arguments", SPLIT),
    ("fluent r({})", "any", ", ", 64, "arguments", SPLIT),
]


@pytest.mark.parametrize(("frame", "part", "separator", "limit", "what", "hint"), LIMITS)
def test_limits_on_an_item(check, frame, part, separator, limit, what, hint):
    assert check(frame.format(listed(part, limit, separator))) == []
    [found] = check(frame.format(listed(part, limit + 1, separator)))
    assert (found.code, found.span.text, found.hint) == ("limit", "r", hint)
    assert found.message == f"more than the limit of {limit} {what}"


def test_a_block_far_beyond_the_limits_is_not_parsed(check):
    assert check('goal g { if p("' + "," * 100_000 + '") }') == []
    [found] = check("goal g { if " + "p(X), " * 100_000 + "}")
    assert (found.code, found.span.column, found.hint) == ("limit", 8, "split this block")
    assert found.message == "more than the limit of 100 conditions, 100 effects or 64 arguments"


def test_depth_of_types(check):
    assert check("type t0 is any\n" + listed("type t{1} is t{0}", 31, "\n")) == []
    [found] = check("type t0\n" + listed("type t{1} is t{0}", 32, "\n"))
    assert (found.span.text, found.hint) == ("t32", "flatten the hierarchy")
    assert found.message == "more than the limit of 32 levels of types"


def test_length(check):
    assert check("#" * MAX_CHARACTERS) == []
    for read in (check, parse_rules):
        with pytest.raises(InputError, match="longer than the limit of 2,000,000 characters"):
            read("#" * (MAX_CHARACTERS + 1))


@pytest.mark.parametrize(
    ("item", "severity"),
    [
        ("rule {{ }}", "error"),
        ("goal g{} {{ if X < 1 }}", "error"),
        ("rule r{} {{ when wait then fails }}", "warning"),
    ],
)
def test_a_flood_of_problems_is_cut_short(check, item, severity):
    *shown, last = check(listed(item, 2 * MAX_PROBLEMS, " "))
    assert len(shown) == MAX_PROBLEMS
    assert (last.severity, last.code, last.hint) == (
        severity,
        "limit",
        "mend these, and check again",
    )
    assert last.message == f"more than the limit of 500 {severity}s"


@pytest.mark.parametrize("flood", ["(", "p(", "{", "}", ")", "not ", '\\"', "[", "\0"])
def test_a_flood_of_one_token_is_a_syntax_error(check, flood):
    assert {d.code for d in check("rule r { when a(X) if " + flood * 100_000)} == {"syntax"}


def test_a_chain_may_be_longer_than_the_python_stack(check):
    chain = listed("derive d{0}(X) {{ if d{1}(X) }}", 1_500, "\n")
    [found] = check(chain + "\nderive d1500(X) { if p(X), not d0(X) }")
    assert (found.code, found.span.line) == ("unstratified-negation", 1_501)


@pytest.mark.parametrize(
    "rule", ["when a(X) if p{0}(X)", "when a(X) if p(X, {0})", "when a(X, {0})"]
)
def test_one_contradiction_among_many_rules_needs_few_comparisons(check, monkeypatch, rule):
    monkeypatch.setattr(lint, "MAX_EFFORT", 5_000)
    bodies = [f"{rule.format(i)} then {'fails' if i % 2 else 'succeeds'}" for i in range(400)]
    bodies.append(f"{rule.format(7)} if late then succeeds")
    [found] = check("\n".join(f"rule r{i} {{ {body} }}" for i, body in enumerate(bodies)))
    assert found.message.startswith("rule `r400` contradicts `r7`")


def test_the_search_for_contradictions_says_when_it_gives_up(check, monkeypatch):
    monkeypatch.setattr(lint, "MAX_EFFORT", 100)
    pair = (
        "rule a{0} {{ when a(X) if p(X) then fails }}\n"
        "rule b{0} {{ when a(X) if not p(X) then succeeds }}"
    )
    [found] = check(listed(pair, 10, "\n"))
    assert (found.severity, found.code, found.span.text) == ("warning", "limit", "a0")
    assert found.message == "these rules are too many or too alike to compare them all"
    assert found.hint == "check them in smaller files to be told of every contradiction"
