"""Valid files: what they parse to, and that none raises a false alarm."""

import re
from decimal import Decimal
from pathlib import Path

import pytest

from rulekit.language.facts import ANY
from rulekit.language.loader import parse_rules
from rulekit.language.rules import Atom, Comparison, Does, Effect, Not, Rule, Unless, Variable
from rulekit.language.subsumption import equivalent

ROOT = Path(__file__).parents[2]

QUIET = {
    "empty": "",
    "only a comment": '# rule { "',
    "line breaks anywhere": "rule\nr{when\ngo(X)if\ngoal\nthen\ntype\nthen at(X)}",
    "a keyword opens a line": "rule r { when go(X) if\n  goal then fails }",
    "keywords as names": "rule rule { when when(X) if not(X), not not(goal) then fails(X) }",
    "other scripts": "rule дверь { when открыть(Д) if 鍵(Д), खुला(Д) then مفتوح(Д) }",
    "punctuation in strings": 'rule r "a } # b" { when say(X, "}#,") then fails }',
    "look-alike words": """
        rule r { when use(X) if cooked(X), clean(X), close(X), pos_x(X), door_a(X), item1(X)
                 then cooled(X), clear(X), closed(X), pos_y(X), door_b(X), item12(X), failed }""",
    "look-alike variables": """
        rule r { when pay(Amount, Room, Key, DoorA) if owns(Account, From, Keys, DoorB)
                 then paid(Amount, Room, Key, DoorA) }""",
    "local variables": "rule r { when go(X) if not on(Y, X) unless in(X, Y), shut(Y) then fails }",
    "some other value": "rule r { when go(X) if at(Y), not at(X) unless at(Z), Z != Y then fails }",
    "each wildcard is its own": "rule r { when go(X) if at(_) unless at(X) then fails }",
    "a range": "rule r { when pay(N) if 1 < N, N < 2, N != 1.5, N != free then fails }",
    "move": "rule r { when go(X) then not at(_), at(X) }\nrule s { when go(Y) then at(Y) }",
    "requires is at risk": "rule r { when go(X) requires at(X) then at(X) }",
    "reveals is at risk": "rule r { when look(X) if in(_, X) then reveals in(_, X) }",
    "the exception is excluded": """
        rule a { when take(X) unless heavy(X) then succeeds }
        rule b { when take(X) if heavy(X) then fails }""",
    "the instance is excluded": """
        rule a { when put(X, P) if P != sink then fails }
        rule b { when put(X, sink) then succeeds }""",
    "different instances": """
        rule a { when put(X, bin) then fails }
        rule b { when put(X, sink) then succeeds }""",
    "unrelated conditions": """
        rule a { when toggle(D) if open(D) then not open(D) }
        rule b { when toggle(D) if closed(D) then open(D) }""",
    "failure says nothing of facts": """
        rule a { when take(X) then fails }
        rule b { when take(X) then held(X) }""",
    "the same requirement": """
        rule a { when go(X) requires open(X) then succeeds }
        rule b { when go(X) if not open(X) then fails }""",
    "recursion below negation": """
        derive above(X, Y) { if on(X, Y) }
        derive above(X, Z) { if on(X, Y), above(Y, Z) }
        derive top(X) { if block(X), not above(_, X) }""",
    "subtypes": """
        type thing  type key is thing  type door is thing
        type color = red  type dark is color = ink
        fluent locked(door)  fluent painted(thing, one color)  action use(thing)
        rule r { when use(X) if key(K), locked(X), K != X, painted(K, ink), painted(X, red)
                 then not locked(X) }""",
    "numeric types": """
        type price is number  type budget is number  type level = 1 | 5
        fluent left(one budget)  fluent at(level)  action pay(price)
        rule r { when pay(P) if left(B), at(L), P > B, L < 3, P > 0.5 then fails }""",
    "a declared fact named fail": "fluent fail\nrule r { when go(X) then fail }",
}


@pytest.mark.parametrize("text", QUIET.values(), ids=QUIET)
def test_no_false_alarm(check, text):
    assert check(text) == []
    program = parse_rules(text)
    assert parse_rules(str(program)) == program


def test_a_rule_parses_to_its_parts():
    [rule] = parse_rules("""
        rule r "Why." {
          when go(To) unless shut(To), dark if not hurt(_), To == "hall" requires fuel(1.50)
          then not at(_), at(To) then reveals in(_, To), succeeds
        }""").rules
    to = Variable("To")
    assert rule == Rule(
        "r",
        Atom("go", (to,)),
        (
            Not(Atom("hurt", (ANY,))),
            Comparison("=", (to, "hall")),
            Unless((Atom("shut", (to,)), Atom("dark"))),
        ),
        (
            Effect(Does.REMOVE, Atom("at", (ANY,))),
            Effect(Does.ADD, Atom("at", (to,))),
            Effect(Does.REVEAL, Atom("in", (ANY, to))),
        ),
        True,
        (Atom("fuel", (Decimal("1.5"),)),),
        "Why.",
    )


def test_requires_is_two_clauses():
    short, met, unmet = parse_rules("""
        rule a { when open(D) if door(D) requires key(K), fits(K, D) unless bent(K) then ajar(D) }
        rule b { when open(D) if door(D), key(K), fits(K, D) unless bent(K) then ajar(D) }
        rule c { when open(D) if door(D) unless key(K), fits(K, D) then fails }""").rules
    assert [c.lines() for c in short.clauses()] == [met.lines(), unmet.lines()]


def test_types_imply_derivations():
    vocabulary = parse_rules("type thing type key is thing = k1").vocabulary
    assert [str(d) for d in vocabulary.implied()] == [
        "derive thing(X) {\n  if     key(X)\n}",
        "derive key(k1) {\n}",
    ]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("if p(X, A), q(A) then fails", "if q(B), p(X, B) then fails", True),
        ("if not p(X, A) then fails", "unless p(X, _) then fails", True),
        ("if X > 1 then fails", "if 1.0 < X then fails", True),
        ("if p(X, _) then fails", "if p(X, A) then fails", True),
        ("if p(X, _) then fails", "if p(X, X) then fails", False),
        ("if not p(A, A) then fails", "if not p(_, _) then fails", False),
        ("then p(X)", "then p(X), succeeds", False),
        ("if p(X) then q(X)", "requires p(X) then q(X)", False),
    ],
)
def test_equivalence(one, other, same):
    a, b = parse_rules(f"rule a {{ when go(X) {one} }} rule b {{ when go(X) {other} }}").rules
    assert (equivalent(a, b), equivalent(b, a)) == (same, same)


EXAMPLES = [
    pytest.param(text, id=f"{page.name}-{number}")
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    for number, text in enumerate(re.findall(r"(?ms)^```rules\n(.*?)^```", page.read_text("utf-8")))
    if not re.match(r"# \S+\.rules\n", text)  # a file of a walk-through, which is run as a whole
]


@pytest.mark.parametrize("text", EXAMPLES)
def test_examples_in_the_docs_are_valid(check, text):
    assert [str(d) for d in check(text) if d.severity == "error"] == []


def test_the_reference_lists_every_code():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("rulekit/language/*.py"))
    reference = (ROOT / "docs/language.md").read_text("utf-8").partition("## Diagnostics")[2]
    codes = set(re.findall(r'\b(?:error|warning)\("([a-z-]+)"', source))
    assert codes == set(re.findall(r"(?m)^\| `([a-z-]+)` \|", reference))
