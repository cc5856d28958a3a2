"""What one transition says about one rule."""

import pytest

from rulekit import Fact, State, Transition, parse_rules
from rulekit.engine.verdicts import judge, results
from rulekit.language.states import Change
from tests.engine.shorthand import state

SUPPORT, COUNTER, NEITHER, SILENT = "support", "counterexample", "inconclusive", None

OPENS = "rule r { when push(D) if door(D) unless jammed(D) then open(D) }"
SHUTS = "rule r { when pull(D) then not open(D) }"
BOTH = "rule r { when push(D) then open(D), not locked(D) }"
FULL = "rule r { when take(X) if holding(Y) then fails }"
EMPTY = "rule r { when take(X) if not holding(_) then holding(X) }"
BOXED = "rule r { when lift(X) unless in(X, B), closed(B) then up(X) }"
HEATS = "rule r { when heat if in(X) then hot(X) }"
WALKS = "rule r { when go(R) then not at(_), at(R) }"
ONE_PLACE = "fluent at(one any)  rule r { when go(R) then at(R) }"
AWAY = "fluent at(one any)  fluent lost  rule r { when call if not at(home) then lost }"
LOOKS = "rule r { when look(B) then reveals in(_, B) }"
NEEDS = "rule r { when unlock(D) if locked(D) requires has(K), fits(K, D) then not locked(D) }"
PAYS = "rule r { when pay(A) if left(L), A > L then fails }"
TOOLS = "type tool  type axe is tool  rule r { when craft(X) then tool(X) }"
TOWER = """
    derive above(X, Y) { if on(X, Y) }
    derive above(X, Z) { if on(X, Y), above(Y, Z) }
    rule r { when drop(X) if not above(X, floor) then fails }
"""

# Rule, facts before, action, facts after, ok, finding. `?` marks an unknown pattern.
CASES = {
    "effect seen": (OPENS, "door(d)", "push(d)", "open(d)", None, SUPPORT),
    "effect missing": (OPENS, "door(d)", "push(d)", "", None, COUNTER),
    "effect held already": (OPENS, "door(d); open(d)", "push(d)", "open(d)", None, NEITHER),
    "effect held and was lost": (OPENS, "door(d); open(d)", "push(d)", "", None, COUNTER),
    "effect unknown before": (OPENS, "door(d); ?open(_)", "push(d)", "open(d)", None, SUPPORT),
    "effect unknown after": (OPENS, "door(d)", "push(d)", "?open(_)", None, NEITHER),
    "effect listed false": (OPENS, "door(d)", "push(d)", "?open(_); not open(d)", None, COUNTER),
    "nothing observed": (OPENS, "door(d)", "push(d)", "?_", None, NEITHER),
    "effects ignore ok": (OPENS, "door(d)", "push(d)", "open(d)", False, SUPPORT),
    "other changes are no matter": (OPENS, "door(d)", "push(d)", "open(d); lit", None, SUPPORT),
    "other action": (OPENS, "door(d)", "kick(d)", "", None, SILENT),
    "other arity": (OPENS, "door(d)", "push(d, hard)", "", None, SILENT),
    "condition false": (OPENS, "", "push(d)", "", None, SILENT),
    "condition unknown": (OPENS, "?door(_)", "push(d)", "", None, NEITHER),
    "unknown elsewhere": (OPENS, "?door(e)", "push(d)", "", None, SILENT),
    "exception true": (OPENS, "door(d); jammed(d)", "push(d)", "", None, SILENT),
    "exception unknown": (OPENS, "door(d); ?jammed(_)", "push(d)", "", None, NEITHER),
    "exception false": (OPENS, "door(d); ?jammed(_); not jammed(d)", "push(d)", "", None, COUNTER),
    "removal seen": (SHUTS, "open(d)", "pull(d)", "", None, SUPPORT),
    "removal missing": (SHUTS, "open(d)", "pull(d)", "open(d)", None, COUNTER),
    "nothing to remove": (SHUTS, "", "pull(d)", "", None, NEITHER),
    "one effect at risk is enough": (BOTH, "", "push(d)", "open(d)", None, SUPPORT),
    "one wrong effect is enough": (BOTH, "", "push(d)", "open(d); locked(d)", None, COUNTER),
    "every effect must be seen": (BOTH, "", "push(d)", "open(d); ?locked(_)", None, NEITHER),
    "failure seen": (FULL, "holding(a)", "take(b)", "", False, SUPPORT),
    "failure missing": (FULL, "holding(a)", "take(b)", "holding(a)", True, COUNTER),
    "silence is not failure": (FULL, "holding(a)", "take(b)", "holding(a)", None, NEITHER),
    "variables may be equal": (FULL, "holding(a)", "take(a)", "", False, SUPPORT),
    "an unnamed thing might do": (FULL, "?holding(_)", "take(b)", "", True, NEITHER),
    "no match": (EMPTY, "", "take(a)", "holding(a)", None, SUPPORT),
    "an unnamed match": (EMPTY, "?holding(_); not holding(a)", "take(a)", "", None, NEITHER),
    "half an exception": (BOXED, "in(a, b); closed(c)", "lift(a)", "up(a)", None, SUPPORT),
    "a whole exception": (BOXED, "in(a, b); closed(b)", "lift(a)", "", None, SILENT),
    "false beats unknown": (BOXED, "?in(_, _)", "lift(a)", "", None, COUNTER),
    "one wrong binding": (HEATS, "in(a); in(b)", "heat", "hot(a)", None, COUNTER),
    "one right binding": (HEATS, "in(a); in(b)", "heat", "hot(a); ?hot(b)", None, SUPPORT),
    "wildcard spares the addition": (WALKS, "at(a)", "go(b)", "at(b)", None, SUPPORT),
    "wildcard leaves one": (WALKS, "at(a)", "go(b)", "at(a); at(b)", None, COUNTER),
    "wildcard meets a new one": (WALKS, "", "go(b)", "at(b); at(c)", None, COUNTER),
    "wildcard unobserved": (WALKS, "at(a)", "go(b)", "at(b); ?at(_)", None, NEITHER),
    "one value removes others": (ONE_PLACE, "at(a)", "go(b)", "at(a); at(b)", None, COUNTER),
    "one value settles others": (ONE_PLACE, "at(a)", "go(b)", "at(b); ?at(_)", None, SUPPORT),
    "one value settles a condition": (AWAY, "at(a); ?at(_)", "call", "lost", None, SUPPORT),
    "revealed": (LOOKS, "?in(_, b)", "look(b)", "in(a, b)", None, SUPPORT),
    "revealed to be empty": (LOOKS, "?in(_, b)", "look(b)", "?in(_, c)", None, SUPPORT),
    "still hidden": (LOOKS, "?in(_, b)", "look(b)", "in(a, b); ?in(_, b)", None, COUNTER),
    "nothing to reveal": (LOOKS, "", "look(b)", "", None, NEITHER),
    "requirement met": (NEEDS, "locked(d); has(k); fits(k, d)", "unlock(d)", "", None, SUPPORT),
    "unmet, and fails": (NEEDS, "locked(d); has(k)", "unlock(d)", "locked(d)", False, SUPPORT),
    "unmet, and succeeds": (NEEDS, "locked(d)", "unlock(d)", "", True, COUNTER),
    "maybe met": (NEEDS, "locked(d); has(k); ?fits(_, _)", "unlock(d)", "", True, NEITHER),
    "unmet, out of scope": (NEEDS, "", "unlock(d)", "", True, SILENT),
    "beyond 32 bits": (PAYS, "left(5)", "pay(4294967296)", "", False, SUPPORT),
    "beyond a float": (PAYS, "left(0.1)", "pay(0.10000000000000000001)", "", False, SUPPORT),
    "equal numbers": (PAYS, "left(1e2)", "pay(100.0)", "", False, SILENT),
    "a string and a number": (PAYS, "left(5)", 'pay("7")', "", False, SILENT),
    "an unknown number": (PAYS, "?left(_)", "pay(7)", "", True, NEITHER),
    "quoted name": (OPENS, 'door("d")', "push(d)", 'open("d")', None, SUPPORT),
    "NUL": (OPENS, r'door("d\u0000a")', r'push("d\u0000b")', "", None, SILENT),
    "a subtype bears out its type": (TOOLS, "", "craft(a)", "axe(a)", None, SUPPORT),
    "an unknown subtype": (TOOLS, "", "craft(a)", "?axe(_)", None, NEITHER),
    "a subtype held already": (TOOLS, "axe(a)", "craft(a)", "axe(a)", None, NEITHER),
    "derived in two steps": (TOWER, "on(a, b); on(b, floor)", "drop(a)", "", True, SILENT),
    "derived and listed": (TOWER, "above(a, floor)", "drop(a)", "", True, SILENT),
    "not derived": (TOWER, "on(a, b); on(b, a)", "drop(a)", "", True, COUNTER),
    "perhaps derived": (TOWER, "on(a, b); ?on(b, _)", "drop(a)", "", True, NEITHER),
}


def verdict(rules, before, action, after, ok=None, error=None):
    program = parse_rules(rules)
    transition = Transition("e", 0, state(before), Fact.parse(action), state(after), ok, error)
    return judge(program, program.rules, [transition])[0].get("r")


@pytest.mark.parametrize("case", CASES)
def test_finding(case):
    *given, expected = CASES[case]
    found = verdict(*given)
    assert (found and found.finding) == expected


@pytest.mark.parametrize("error", ["timeout", "Timed out", "rate_limit", "malformed command"])
@pytest.mark.parametrize("ok", [True, False])
def test_trouble_with_the_channel_is_inconclusive(error, ok):
    assert verdict(FULL, "holding(a)", "take(b)", "", ok, error).finding == NEITHER


def test_any_other_error_is_evidence():
    assert verdict(FULL, "holding(a)", "take(b)", "", False, "hands_full").finding == SUPPORT


def test_a_binding_leaves_out_local_variables_and_wildcards():
    rule = "rule r { when go(X, _) if at(Y), not on(Z, X) unless in(X, B), shut(B) then succeeds }"
    found = verdict(rule, "at(2); at(b); in(a, c)", "go(a, fast)", "", True)
    assert found.bindings == ((("X", "a"), ("Y", 2)), (("X", "a"), ("Y", "b")))


def test_a_counterexample_names_the_wrong_bindings_and_predictions():
    found = verdict(HEATS, "in(a); in(b)", "heat", "hot(a)")
    assert found.bindings == ((("X", "b"),),)
    assert found.mistakes == ("hot(b)",)
    assert found.foreseen == {Change(Fact.parse("hot(a)"), True)}


def test_what_stayed_hidden_is_named_once():
    found = verdict(LOOKS, "in(a, c)", "look(b)", "?in(_, b)")
    assert found.mistakes == ("reveals in(_, b)",)


def test_an_unknown_fact_becoming_known_is_no_result():
    before, after = state("?hot(_); lit"), state("hot(a); wet")
    transition = Transition("e", 0, before, Fact("wait"), after, True)
    assert list(map(str, results(transition))) == ["wet", "not lit", "True"]


def test_a_long_log_keeps_its_order():
    program = parse_rules(PAYS)
    log = [
        Transition("e", n, state("left(600)"), Fact("pay", (n,)), State(), n % 2 == 0)
        for n in range(1200)
    ]
    found = [v["r"].finding if v else SILENT for v in judge(program, program.rules, log)]
    assert found == [SILENT] * 601 + [SUPPORT, COUNTER] * 299 + [SUPPORT]


def test_an_unknown_pattern_that_is_too_wide_stops_the_rule():
    rule = "rule r { when go if p(A, B, C, D, E, F, G, H) then fails }"
    listed = "; ".join(f"p{(n,) * 8}" for n in range(6))
    found = verdict(rule, f"{listed}; ?p(_, _, _, _, _, _, _, _)", "go", "")
    assert found.finding == "inconclusive"
    assert "passes the limit" in found.stopped


def test_an_unknown_argument_ranges_only_over_values_that_could_meet_it():
    rule = "rule r { when go if p(A, B, C, D, E, F, G, H) then fails }"
    before = "p(1, 2, 3, 4, 5, 6, 7, 8); ?p(_, _, _, _, _, _, _, _)"
    assert verdict(rule, before, "go", "").finding == "inconclusive"
