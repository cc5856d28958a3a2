"""`test` blocks as text, and what `check` says of them."""

import pytest

from rulekit.language.loader import load_tests, parse_rules
from rulekit.language.parser import parse
from rulekit.language.states import State

RULES = """\
rule opens { when toggle(D) if holding(K), locked(D) then open(D) }
policy quiet { when shout(X) if night }
derive free(D) { if open(D) }
"""
TYPED = "type color = red | green\nfluent painted(text, color)\naction paint(text)\n"
WORDS = ["test", "given", "expect", "nothing", "allowed", "forbidden", "unchanged", "applies"]

# The body of a test, then the code, the underlined text, and a part of the message or the hint.
SLIPS = [
    ("given locked(Door) when toggle(d) expect fails", "unbound-variable", "Door", "write `door`"),
    ("given locked(_) when toggle(d) expect fails", "misplaced-wildcard", "_", "name a value"),
    ("when toggle(_) expect fails", "misplaced-wildcard", "_", "name a value"),
    ("when toggle(d) expect open(_)", "misplaced-wildcard", "_", "name a value"),
    ("given known _ when toggle(d) expect fails", "misplaced-wildcard", "_", "`unknown _`"),
    ("when toggle(d) expect n(d) rises", "misplaced-wildcard", "n(d)", "which of its arguments"),
    ("when toggle(d) expect n(_) becomes 1 + 1", "wrong-type", "1 + 1", "a plain number"),
    ("given a(b), not a(_) when toggle(d) expect fails", "contradiction", "a(_)", "both `a(b)`"),
    ("given a, unknown a when toggle(d) expect fails", "contradiction", "a", "`unknown a`"),
    ("when toggle(d) expect free(d)", "derived-effect", "free(d)", "no rule predicts it"),
    ("when toggle(d) expect opnes applies", "unknown-name", "opnes", "did you mean `opens`?"),
    ("when shout(d) expect quiet applies", "unknown-name", "quiet", "`forbidden by quiet`"),
    ("when toggle(d) expect allowed by opens", "unknown-name", "opens", "`opens applies`"),
    (f"when go({'a, ' * 64}a) expect fails", "limit", "go", "64 arguments"),
    ("given lokced(d) when toggle(d) expect nothing", "possible-typo", "lokced", "`locked`"),
    ("when toggle(d) expect forbiden", "possible-typo", "forbiden", "`forbidden`"),
    ("when toggle(d) expect not fails", "possible-typo", "fails", "read as a fact"),
    ("given locked when toggle(d) expect nothing", "wrong-arity", "locked", "1 in the rules"),
    ("when togle(d) expect nothing", "vacuous-test", "nothing", "did you mean `toggle`?"),
    ("when toggle expect open(d) unchanged", "vacuous-test", "open(d)", "takes 1 argument"),
    ("when toggle(d) expect shut(d) unchanged", "vacuous-test", "shut(d)", "nothing else mentions"),
    ("when toggle(d) expect allowed", "vacuous-test", "allowed", "no policy is about"),
    ("when toggle(d) expect allowed by quiet", "vacuous-test", "quiet", "about `shout(X)`"),
    ("when shout(d) expect opens does not apply", "vacuous-test", "opens", "about `toggle(D)`"),
    ("if a when go expect fails", "syntax", "if", "state is in `given`"),
    ("when go given a expect fails", "syntax", "given", "`given` comes first"),
    ("when go then fails", "syntax", "then", "says `expect`"),
    ("when go expect a chance 1", "syntax", "chance", "only a rule"),
    ("when go", "syntax", "}", "a test reads"),
    ("given when go expect a", "syntax", "given", "nothing follows `given`"),
    ("given a, when go expect a", "syntax", ",", "nothing follows this comma"),
    ("given a > 1 when go expect a", "syntax", ">", "compares nothing"),
    ("when go expect not opens applies", "syntax", "applies", "`RULE does not apply`"),
    ("when go expect opens does apply", "syntax", "apply", "expected `not`"),
    ("when go expect opens does not fire", "syntax", "fire", "expected `apply`"),
    ("when go expect unchanged a", "syntax", "a", "follows its fact"),
]


@pytest.mark.parametrize(("body", "code", "text", "told"), SLIPS, ids=[s[0][:60] for s in SLIPS])
def test_one_slip_gives_one_diagnostic(check, body, code, text, told):
    [found] = check(f"{RULES}test t {{ {body} }}")
    assert (found.code, found.span.line, found.span.text) == (code, 4, text)
    assert told in f"{found.message} {found.hint}"


def test_a_test_needs_a_name_of_its_own(check):
    test = "{ when toggle(d) expect nothing }\n"
    assert check(f"{RULES}test opens {test}") == []
    assert [d.code for d in check(f"{RULES}test t {test}test t {test}")] == ["duplicate-name"]
    assert "a name comes before" in check(f'{RULES}test "t" {test}')[0].hint


def test_the_vocabulary_holds_for_tests(check):
    text = "test t { given painted(a, blue), wet(a), unknown _ when pain(a) expect painted(a) }"
    errors = [(d.code, d.span.text) for d in check(TYPED + text) if d.severity == "error"]
    assert errors == [
        ("wrong-type", "blue"),
        ("unknown-name", "wet"),
        ("unknown-name", "pain"),
        ("wrong-arity", "painted(a)"),
    ]


def test_a_broken_rule_or_import_is_not_blamed_on_its_tests(check):
    test = "test t { when go(a) expect r does not apply, nothing }"
    assert [d.code for d in check(f"rule r {{ when go(X) }}\n{test}")] == ["syntax"]
    assert [d.code for d in check(f'import "gone.rules"\n{test}')] == ["import"]


def test_tests_are_no_part_of_a_program():
    tested = parse_rules(RULES + "test t { when toggle(d) expect nothing }")
    plain = parse_rules(RULES)
    assert (tested, hash(tested), str(tested)) == (plain, hash(plain), str(plain))


@pytest.mark.parametrize("word", WORDS)
def test_the_words_of_tests_stay_names_elsewhere(word):
    text = "type W is W = W |\nW\nrule W { when\nW if W, known W,\nW unless\nW then\nW\n}"
    found, problems = parse(text.replace("W", word), "t")
    assert problems == []
    assert [str(item).replace(word, "w") for item in found] == [
        str(item) for item in parse(text.replace("W", "w"), "t")[0]
    ]


@pytest.mark.parametrize("word", [*WORDS, "known", "unknown", "when", "does", "fails"])
def test_a_test_may_use_any_name_and_reads_back(word):
    text = "test W { given W(), not W(W), W() when W expect W(), W(W), W() unchanged, W() }"
    found, problems = parse(text.replace("W", word), "t")
    assert problems == []
    assert parse(str(found[0]), "t") == (found, [])


def test_given_is_a_state_as_a_log_writes_it(tmp_path):
    path = tmp_path / "t.rules"
    path.write_text(
        'test t { given a("B", 1.0), not b(c), unknown _, unknown b(_)\n'
        "given known c(_), not d(_), known _(box) when go expect fails }"
    )
    [test] = load_tests(path)[1]
    assert test.state == State.of(
        ['a("B", 1)', "not b(c)"], ["_", "b(_)"], ["c(_)", "d(_)", "_(box)"]
    )
