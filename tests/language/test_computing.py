"""The syntax and the checks of arithmetic, aggregates, `known`, kinds of failure and policies."""

import pytest

from rulekit import parse_rules
from rulekit.engine.naming import tidy
from rulekit.language.limits import MAX_NESTING
from rulekit.language.loader import check_text
from rulekit.language.rules import Atom, atoms_in, variables_in
from rulekit.language.subsumption import equivalent
from rulekit.language.vocabulary import Vocabulary
from tests.language.slips import WORLD


def text(conditions, then="fails"):
    return f"rule r {{ when take(X) if {conditions} then {then} }}"


def rule(conditions, then="fails"):
    return parse_rules(text(conditions, then)).rules[0]


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("X-1>X -1", "X - 1 > X - 1"),
        ("(X*2)+(X/3) = ((X))", "X * 2 + X / 3 = X"),
        ("X-(X-1) = (X+1)*(X*2)", "X - (X - 1) = (X + 1) * (X * 2)"),
        ("-(X+1) < - 1, --X == X*-1", "-(X + 1) < -(1), --X = X * -1"),
        ("count (p(X,_))>1", "count(p(X, _)) > 1"),
        ("count(not lit) > count(lit())", "count(not lit) > count(lit())"),
        ("count(X > 1) = known  max(Y for p(Y), known q(Y))", None),
        ('sum( # (all)\n 2*Y for p(Y, ")")) < days(X,X)', 'sum(2 * Y for p(Y, ")")) < days(X, X)'),
        ("known # so far\n p(X), unknown then()", "known p(X), unknown then()"),
        ("p(Ключ), Ключ + 1 > Ключ", None),
    ],
)
def test_conditions_print_in_one_way_and_read_back(written, printed):
    parsed = rule(written)
    assert dict(parsed.lines())["if"] == (printed or written.replace("  ", " "))
    assert parse_rules(str(parsed)).rules == (parsed,)


@pytest.mark.parametrize(
    "fact",
    [
        "count(X, 3)",
        'sum("a(", -1)',
        "min()",
        "max(X # (\n)",
        "days(X, X)",
        "known(X)",
        "known",
        "unknown",
        "for",
        "policy",
    ],
)
def test_the_new_words_still_name_facts(fact):
    parsed = rule(f"{fact}, X != unknown, X != count, {fact}", then=fact)
    assert type(parsed.conditions[0]) is type(parsed.conditions[-1]) is Atom
    assert parse_rules(str(parsed)).rules == (parsed,)


def test_a_program_with_policies_and_kinds_reads_back():
    program = parse_rules(
        'policy p "Ask." { when a(X) unless b(X) requires c(X) if d(X) } policy q { when a(_) }'
        'rule p { when a(X) then fails "no \\"room\\"", e(X) }'
    )
    assert (program.rules[0].error, len(program.policies)) == ('no "room"', 2)
    assert parse_rules(str(program)) == program


def test_what_a_rule_reads_and_binds():
    parsed = rule("N = sum(W for weight(Y, W), not hot(Y)), unknown wet(Z), N > 1")
    assert [atom.name for atom in atoms_in(parsed.conditions)] == ["weight", "hot", "wet"]
    assert [variable.name for variable in variables_in(parsed.conditions)] == [*"NWYZ"]
    assert [variable.name for variable in parsed.variables] == ["X", "N"]
    assert equivalent(tidy(parsed, Vocabulary()), parsed)


@pytest.mark.parametrize(
    ("source", "code", "underlined", "told"),
    [
        (text("X = key-1"), "wrong-type", "key", "takes double quotes"),
        (text("X < 2024-05-15"), "syntax", "2024-05-15", 'write "2024-05-15"'),
        (text('days(X, "May") > 1'), "wrong-type", '"May"', "is not a date"),
        (text("days(X) > 1"), "syntax", "days(X)", "days(From, To)"),
        (text("weight(X) > 1"), "syntax", "weight(X)", "a variable for its value"),
        (text("count(X) > 1"), "syntax", "count(X)", "it takes conditions"),
        (text("X > max(X, 1)"), "syntax", "max(X, 1)", "max(P for price(_, P))"),
        (text("sum(weight(_, W)) > 1"), "syntax", ")", "VALUE for CONDITIONS"),
        (text("count(p(Y), count(q(Y)) > 1) > 1"), "syntax", "count(q(Y))", "do not nest"),
        (text("count(p(_))"), "syntax", "then", "expected a comparison"),
        (text("not known p(X)"), "syntax", "p", "write `unknown` for"),
        (text("known not p(X)"), "syntax", "p", "remove `not`"),
        (text("avg(W for p(W)) > 1"), "syntax", "for", "aggregates read"),
        (text("p(X)", "q(X - 1)"), "syntax", "-", "assign it to a variable first"),
        (text("X % 2 = 0"), "syntax", "%", "the operators are"),
        (text("1 < X < 3"), "syntax", "<", "do not chain"),
        (text("(X + 1 > 2"), "syntax", ">", "close the bracket"),
        (text("count(p(Y) unless q(Y)) > 1"), "syntax", "unless", "with `not`"),
        (text("X + > 1"), "syntax", ">", "expected a name, a variable"),
        (text("X + _ > 1"), "misplaced-wildcard", "_", "which value"),
        (text("sum(V for p(W)) > 1"), "unbound-variable", "V", "is unbound"),
        (text("sum(W for known p(W)) > 1"), "unbound-variable", "W", "known sum("),
        (text("count(p(Y)) > 1", "q(Y)"), "unbound-variable", "Y", "is unbound"),
        (text("N = N + 1"), "unbound-variable", "N = N + 1", "in a circle"),
        (text("A = count(p(B)), B = A + 1"), "unbound-variable", "A = count(p(B))", "in a circle"),
        (text("p(X)", 'fails "?"'), "syntax", '"?"', "a letter or a digit"),
        (text("p(X)", 'fails "a", fails "b"'), "syntax", "fails", "one kind"),
        (text("p(X)", 'fails "Timed out"'), "never-at-risk", "r", "never evidence"),
        (text("Sum = X + 1"), "possible-typo", "Sum", "assigned and never used"),
        (text("1 + X / 0 > 1"), "never-applies", "X / 0", "divides by zero"),
        (text("X + 1 > 5, X + 1 < 2"), "never-applies", "X + 1 < 2", "cannot hold"),
        (WORLD + text("X + 1 > 5"), "wrong-type", "X", "a number is needed"),
        (WORLD + text("sum(C for painted(X, C)) > 5"), "wrong-type", "C", "a number is needed"),
        (WORLD + text("count(lokced(_)) > 5"), "unknown-name", "lokced", "`locked`?"),
        (WORLD + "policy p { when tkae(X) }", "unknown-name", "tkae", "`take`?"),
        ("policy p { when a(X) then fails }", "syntax", "then", "with no `then`"),
        ("policy p { when a(X) if Y > 1 }", "unbound-variable", "Y", "is unbound"),
        ("policy p { when a(X) if b(X) requires b(X) }", "never-applies", "b(X)", "policy `p`"),
        ("policy p { when a } policy p { when b }", "duplicate-name", "p", "already defined"),
        ("derive n(M) { if n(K), M = K + 1 }", "computed-recursion", "M", "might never end"),
        ("derive n(M) { if M = count(n(_)) }", "unstratified-negation", "n(_)", "an aggregate"),
        ("derive n(M) { if p(M), known n(M) }", "unstratified-negation", "n(M)", "`known`"),
    ],
)
def test_one_slip_gives_one_diagnostic(source, code, underlined, told):
    [found] = check_text(source)
    assert (found.code, found.span.text) == (code, underlined)
    assert told in f"{found.message} {found.hint}"


@pytest.mark.parametrize(
    "source",
    [
        WORLD + text("count(painted(X, V)) > sum(V for weight(X, V))"),
        "type size = 1 | 2 action take(size)" + text("X * 2 > 1"),
        "derive far(X, Z) { if far(X, Y), hop(Y, Z), N = Z - X, N < count(hop(_, _)) }",
    ],
)
def test_what_only_looks_wrong(source):
    assert check_text(source) == []


@pytest.mark.parametrize("deep", ["({})", "-{}", "{} + X", "X * ({})"])
def test_expressions_nest_up_to_a_limit(deep):
    def nested(levels):
        opening, closing = deep.split("{}")
        return text(f"{opening * levels}X{closing * levels} > 0")

    program = parse_rules(nested(MAX_NESTING // (2 if "*" in deep else 1)))
    assert parse_rules(str(program)) == program
    assert [found.code for found in check_text(nested(3000))] == ["limit"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("count(in(_, X)) > 1", "1 < count(in(Y, X))", True),
        ("count(in(_, X)) > 1", "count(in(X, _)) > 1", False),
        ("count(in(_, X)) > 1", "known count(in(_, X)) > 1", False),
        ("count(in(Y, Y)) > 1", "count(in(_, _)) > 1", False),
        ("p(Y), count(in(Y, X)) > 1", "p(Z), count(in(Y, X)) > 1", False),
        ("sum(A for p(A, B)) > 1", "sum(B for p(B, _)) > 1", True),
        ("sum(A for p(A, B)) > 1", "sum(B for p(A, B)) > 1", False),
        ("p(A), N = A + X, N > 1", "M > 1, B + X = M, p(B)", True),
        ("N = X + 1, N > 1", "N = X + 2, N > 1", False),
        ("known p(X, Y)", "known p(X, _)", True),
        ("known p(X)", "unknown p(X)", False),
    ],
)
def test_equivalence(one, other, same):
    assert equivalent(rule(one), rule(other)) is same


def test_kinds_of_failure_tell_rules_apart():
    plain, full, loud = (rule("p(X)", f"fails {kind}") for kind in ("", '"full"', '"FULL!"'))
    assert equivalent(full, loud)
    assert not equivalent(plain, full)
