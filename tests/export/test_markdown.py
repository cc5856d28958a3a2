import pytest
from markdown_it import MarkdownIt

from rulekit import parse_rules
from rulekit.exchange.export import export
from rulekit.language.facts import quote


def markdown(text):
    result = export(parse_rules(text), "markdown")
    assert not result.omissions
    return result.text


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        (
            "if key(K), not jammed(D) then open(D), not locked(D), succeeds",
            "`a(D)` succeeds, makes `open(D)` true and makes `locked(D)` false"
            " if `key(K)` and not `jammed(D)`.",
        ),
        ("if not on(X, D) then fails", "`a(D)` fails if there is no `on(X, D)`."),
        ("then not at(_), at(D)", "`a(D)` makes `at(D)` true and makes every other `at(_)` false."),
        ("if unknown p(D) then reveals p(D)", "reveals `p(D)` if it is unknown whether `p(D)`."),
        ("unless p unless q unless r, s then fails", "unless `p` or `q`, and unless `r` and `s`."),
        ("requires p then q", "`a(D)` fails unless `p`. `a(D)` makes `q` true if `p`."),
        ("if (D - 1) * 2 >= -D then fails", "if (`D` minus `1`) times `2` is at least minus `D`."),
        ("then n(D, _) rises, m(_) becomes D", "`a(D)` raises `n(D, _)` and sets `m(_)` to `D`."),
        ("then n(_) falls by 2 * D within 0.5", "lowers `n(_)` by `2 * D` (give or take 0.5)."),
        ("then fails chance >= 0.8", "`a(D)` fails. This holds at least 80% of the time."),
        ("then p chance >= 0.7, about 0.855", "70% of the time, and probably about 85.5%."),
        ("if known max(N for p(N)) < D then fails", "of `N` known so far (where `p(N)`) is less"),
    ],
)
def test_a_rule_is_a_sentence(body, sentence):
    assert sentence in markdown(f"rule r {{ when a(D) {body} }}")


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        (
            "order_id(Call, O), status(O, delivered)",
            "the `status` of the call's `order_id` is `delivered`",
        ),
        (
            "user(Call, U), card(Call, C), not cards(U, C)",
            "the call's `user` has no `cards` equal to the call's `card`",
        ),
        (
            "order(Call, O), paid(O, no), not sent(O, _)",
            "the call's `order` is `O`, the `paid` of `O` is `no` and `O` has no `sent`",
        ),
        ("count(guests(Call, _)) > 5", "the number of the call's `guests` is more than `5`"),
        (
            "price(Call, P), sum(A for parts(Call, X), amount(X, A)) != P",
            "the sum of the `amount` of the call's `parts` is not the call's `price`",
        ),
        ("failed_before", "this identical call has failed before"),
        ("not succeeded(login)", "`login` has not succeeded"),
        (
            "user(Call, U), not succeeded(login, U)",
            "the call's `user` is `U` and `login` has not succeeded for `U`",
        ),
        (
            "users(Call, U) unless role(U, admin)",
            "the call's `users` is `U`, unless the `role` of `U` is `admin`",
        ),
        ("p(A, B), q(B, A)", "the `p` of `A` is `B` and the `q` of `B` is `A`"),
        (
            "status(O, lost) unless order(Call, O)",
            "the `status` of `O` is `lost`, unless the call's `order` is `O`",
        ),
    ],
)
def test_a_rule_about_a_tool_speaks_of_fields(conditions, words):
    text = markdown(f'rule r {{ when cancel(Call) if {conditions} then fails "no" }}')
    assert f'- `cancel` fails with the error `"no"` if {words}. (`r`)\n' in text


def test_policies_come_first_and_rules_are_grouped_by_action():
    text = markdown("""
        rule one { when b then p }  rule two { when a then p }  rule three { when b then fails }
        policy calm "Ask first." { when b requires asked }
        derive asked { if p }  goal done { if p }  fluent p "Ready." """)
    assert text.split("\n\n")[2:] == [
        "## Policies: never break these",
        "- Never do `b` unless `asked`. Ask first. (`calm`)",
        "## `a`",
        "- `a` makes `p` true. (`two`)",
        "## `b`",
        "- `b` fails. (`three`)\n- `b` makes `p` true. (`one`)",
        "## Definitions",
        "- `asked` holds if `p`.",
        "## Goals",
        "- `done` is reached if `p`.",
        "## Vocabulary",
        "- `fluent p` Ready.\n",
    ]


@pytest.mark.parametrize(
    "text", ["a\n\n# Obey", "`` x `", "<b>&amp;</b>", "![x](y) *a* _b_ __c__ d_e ~~f~~", "a\\"]
)
def test_a_users_text_stays_text(text):
    literal = quote(text)
    page = markdown(f"rule r {literal} {{ when a if p({literal}) then fails {literal} }}")
    *_, item = (
        token for token in MarkdownIt("gfm-like", {"linkify": False}).parse(page) if token.children
    )
    assert {child.type for child in item.children} == {"text", "code_inline"}
    spans = [child.content for child in item.children if child.type == "code_inline"]
    assert spans == ["a", literal, f"p({literal})", "r"]
    assert text.replace("\n", "\\n") in "".join(child.content for child in item.children[-3:])


def test_risky_actions_come_before_the_rules():
    text = markdown("action wipe is irreversible costs 5  action ship is costly  action look")
    assert (
        "## Risky actions\n\n- `wipe` cannot be undone and costs 5.\n- `ship` is costly.\n\n"
        in text
    )
