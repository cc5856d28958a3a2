"""What each expectation means, what a failure says, and what counts as covered."""

import re
from pathlib import Path

import pytest

from rulekit.testing.runner import run_tests

RULES = """\
rule opens { when toggle(D) if holding(K), fits(K, D) unless jammed(D) then open(D), not locked(D) }
rule unlocks { when unlock(D) if locked(D) requires holding(K), fits(K, D) then not locked(D) }
rule pays { when pay(C, A) if funds(C, L), A <= L then funds(C, _) falls by A, succeeds }
rule overdraft { when pay(C, A) if funds(C, L), A > L then fails "no funds" }
rule heats { when heat(P) then warmth(P, _) rises }
rule on { when flip(L) then lit(L) }
rule off { when flip(L) if old(L) then not lit(L) }
rule rare { when shake(L) then broken(L) chance 0.2 }
rule walks { when go(R) then not at(_), at(R), reveals in(_, R) }
rule drops { when drop(X) then not holding(X) }
rule sweeps { when sweep(R) then not dust(_, R) }
policy large { when pay(C, A) if A > 100 unless trusted(C) }
policy look { when cancel(B) requires known cabin(B, _) }
"""
KEY = "given holding(k), fits(k, d), locked(d)"
PAY = "given funds(c, 100) when pay(c, 30)"
OVER = "given funds(c, 100) when pay(c, 300)"

# A state and an action, the expectations that are met, and those that are not.
CASES = [
    (f"{KEY} when toggle(d)", "open(d); not locked(d); holding(_) unchanged; opens applies",
     "open(e); holding(k); not open(d); not jammed(d); locked(d) unchanged; open(_) unchanged; "
     "nothing; succeeds; fails; opens does not apply"),
    (f"{KEY}, open(d) when toggle(d)", "open(d); open(d) unchanged", "nothing"),
    (f"{KEY}, unknown open(d) when toggle(d)", "open(d)", "open(d) unchanged"),
    (f"{KEY}, unknown _ when toggle(d)", "nothing; opens does not apply", "open(d); locked(d)"),
    (f"{KEY}, unknown _, not jammed(d) when toggle(d)", "open(d)", "nothing"),
    (f"{KEY}, unknown _, not jammed(_) when toggle(d)", "open(d)", "nothing"),
    (f"{KEY}, unknown _, known _(d) when toggle(d)", "open(d)", "nothing"),
    ("given locked(d) when unlock(d)", "fails; unlocks applies", 'not locked(d); fails "x"'),
    (PAY, "funds(c, 70.0); not funds(c, 100); funds(c, _) falls; funds(c, _) falls by 30; succeeds;"
     "funds(c, _) becomes 71 within 1; funds(c, _) rises by -30; allowed; allowed by large",
     "funds(c, 60); funds(c, _) rises; funds(c, _) falls by 31; funds(c, _) falls within 30; fails;"
     "funds(c, _) becomes 72 within 1; funds(c, _) unchanged; funds(e, _) falls; forbidden"),
    (OVER, 'fails; fails "NO_FUNDS"; forbidden; forbidden by large; funds(c, _) unchanged',
     'fails "late"; succeeds; allowed; allowed by large; forbidden by look; nothing'),
    ("when heat(p)", "warmth(p, _) rises; warmth(q, _) unchanged",
     "warmth(p, _) falls; warmth(p, _) rises by 1; warmth(p, _) unchanged"),
    ("given old(l) when flip(l)", "on applies; off applies",
     "lit(l); not lit(l); lit(l) unchanged; nothing"),
    ("when shake(l)", "rare applies; nothing; broken(l) unchanged", "broken(l)"),
    ("given at(a) when go(b)", "at(b); not at(a); reveals in(_, b); reveals in(x, b)",
     "not at(_); reveals in(_, a); reveals in(_, _)"),
    ("given at(a) when go(a)", "at(_) unchanged", "not at(a)"),
    ("given holding(k) when drop(k)", "not holding(_)", "holding(_) unchanged"),
    ("given holding(k), holding(j) when drop(k)", "not holding(k)", "not holding(_)"),
    ("given holding(k), unknown holding(_) when drop(k)", "not holding(k)", "not holding(_)"),
    ("given unknown dust(_, r) when sweep(r)", "not dust(_, r)",
     "not dust(_, _); dust(_, r) unchanged; dust(x, r) unchanged"),
    ("given unknown _ when cancel(b)", "forbidden by look", "allowed"),
]  # fmt: skip


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run some bodies of tests against `RULES`."""
    monkeypatch.chdir(tmp_path)

    def run(*bodies, rules=RULES):
        Path("w.rules").write_text(rules, "utf-8")
        tests = "".join(f"test t{n} {{ {body} }}\n" for n, body in enumerate(bodies))
        Path("t.rules").write_text(f'import "w.rules"\n{tests}', "utf-8")
        outcome = run_tests("t.rules")
        assert outcome.setbacks == []
        return outcome

    return run


@pytest.mark.parametrize(("scene", "met", "unmet"), CASES, ids=[case[0] for case in CASES])
def test_expectations(run, scene, met, unmet):
    wanted = dict.fromkeys(met.split(";"), True) | dict.fromkeys(unmet.split(";"), False)
    results = run(*(f"{scene} expect {each}" for each in wanted)).results
    assert [result.doubts for result in results if result.doubts] == []
    assert dict(zip(wanted, (result.passed for result in results), strict=True)) == wanted


def test_a_sweep_is_not_met_while_another_rule_adds_a_match(run):
    rules = "rule a { when go(X) then not p(_) } rule b { when go(X) if q(X) then p(X) }"
    bodies = "when go(x) expect not p(_)", "given q(x) when go(x) expect not p(_)"
    assert [result.passed for result in run(*bodies, rules=rules).results] == [True, False]


def test_a_new_value_may_change_the_unknown_ones_of_a_single_valued_fluent(run):
    rules = "fluent at(one any) rule go { when go(X) then at(X) }"
    bodies = (
        f"given {given} when go(a) expect at(b) unchanged" for given in ("at(c)", "unknown at(_)")
    )
    assert [result.passed for result in run(*bodies, rules=rules).results] == [True, False]


def test_a_failure_in_full(run):
    [result] = run(f"{PAY}\nexpect succeeds,\nfails").results
    assert str(result) == (
        "t.rules:2: FAILED t0\n"
        "  when       pay(c, 30)\n"
        "  expected   succeeds, fails\n"
        "  predicted  funds(c, 70), not funds(c, 100), succeeds\n"
        "  applied    pays (w.rules:3): funds(c, _) falls by 30, succeeds\n"
        "  unmet      fails (line 4)\n"
        "               overdraft (w.rules:4) would give it, but `30 > 100` is not met"
    )


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("given holding(k) when toggle(d) expect open(d)", "but `fits(k, d)` is not met"),
        (f"{KEY}, jammed(d) when toggle(d) expect opens applies", "`unless jammed(d)` is not met"),
        (f"{KEY}, unknown _ when toggle(d) expect open(d)", "`unless jammed(d)` is unknown"),
        (f"{KEY} when unlock(d) expect fails", "`requires holding(K), fits(K, D)` is met"),
        ("when cancel(b) expect forbidden", "`requires known cabin(B, _)` is met"),
        (f"{PAY} expect forbidden", "large (w.rules:12) would give it, but `30 > 100`"),
        (f"{OVER} expect allowed", "forbidden  by large (w.rules:12)"),
        (f"{OVER} expect funds(c, _) falls", "pays (w.rules:3) would give it, but `300 <= 100`"),
        ("when go(a) expect forbidden", "no policy is about `go(a)`"),
        ("when go(a) expect opens applies", "it is about `toggle(D)`"),
        ("when togle(d) expect open(d)", "no rule is about `togle(d)`; did you mean `toggle`?"),
        (f"{KEY} when toggle(d) expect holding(k)", "write `holding(k) unchanged`"),
        (f"{KEY} when toggle(d) expect open(e)", "no rule about `toggle` could predict it"),
        (f"{KEY} when toggle(d) expect succeeds", "only `then succeeds` predicts success"),
        ("given old(l) when flip(l) expect lit(l)", "another effect or outcome contradicts it"),
        ("when shake(l) expect broken(l)", "too seldom for a prediction"),
        ("when heat(p) expect warmth(p, _) rises by 1", "`given` has no number"),
        ("when go(b) expect not at(_)", "`at(b)` would be true afterwards"),
        ("when togle(d) expect nothing", "cannot fail: no rule is about `togle(d)`"),
        ("given hodling(k), fits(k, d) when toggle(d) expect nothing", "did you mean `holding`?"),
    ],
)
def test_what_a_failure_says(run, body, told):
    [result] = run(body).failures
    assert told in str(result)


def test_the_obstacle_is_that_of_the_expected_values(run):
    rules = "rule spills { when tip(B) if in(X, B) unless stuck(X) then loose(X) }"
    [result] = run(
        "given in(a, b), in(c, b), stuck(c) when tip(b) expect loose(c)", rules=rules
    ).failures
    assert "would give it, but `unless stuck(c)` is not met" in str(result)


def test_derived_facts_and_single_values_work_as_in_a_prediction(run):
    rules = (
        "type key is thing type thing fluent color(thing, one text)\n"
        "rule paints { when paint(X, C) if thing(X) then color(X, C) }"
    )
    body = (
        "given key(k), color(k, red) when paint(k, blue) expect color(k, blue), not color(k, red)"
    )
    assert run(body, rules=rules).passed


def test_a_rule_that_is_stopped_fails_the_test(run):
    wide = ", ".join(f"p({name})" for name in "ABCDEF")
    rules = f"rule wide {{ when go if {wide} then q(A, B, C, D, E, F) }}"
    given = ", ".join(f"p({n})" for n in range(40))
    [result] = run(f"given {given} when go expect nothing", rules=rules).failures
    assert result.reason == "`wide` was stopped as too costly to check"


@pytest.mark.parametrize(
    ("scene", "covered"),
    [
        (f"{KEY} when toggle(d)", ["opens"]),
        (f"{KEY}, jammed(d) when toggle(d)", ["unless jammed(D)"]),
        ("given jammed(d) when toggle(d)", []),
        (f"{KEY} when unlock(d)", ["unlocks"]),
        ("given locked(d) when unlock(d)", ["unlocks", "requires holding(K), fits(K, D)"]),
        ("when shake(l)", ["rare"]),
        ("when pay(c, 300)", ["large"]),
        ("given trusted(c) when pay(c, 300)", ["unless trusted(C)"]),
        ("when cancel(b)", ["requires known cabin(B, _)"]),
    ],
)
def test_coverage(run, scene, covered):
    entries = run(f"{scene} expect fails").coverage.entries
    blocks = [entry.block.name for entry in entries if entry.tests]
    lines = [str(guard) for entry in entries for guard in entry.guards if guard.is_covered]
    assert blocks + lines == covered


def test_the_tests_in_the_manual_pass(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/language.md").read_text("utf-8")
    (tmp_path / "t.rules").write_text(re.search(r"(?s)## Tests.*?```rules\n(.*?)```", manual)[1])
    assert [result.passed for result in run_tests(tmp_path).results] == [True, True]
