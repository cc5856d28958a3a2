"""The solver and the brute-force reference agree on generated rules and logs."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from random import Random

from hypothesis import given, note, settings
from hypothesis import strategies as st

from rulekit.engine.prediction import predict_each
from rulekit.engine.verdicts import judge
from rulekit.language.loader import parse_rules
from rulekit.language.vocabulary import Vocabulary
from tests.engine import generators, reference

QUICK = settings(max_examples=80, derandomize=True, database=None, deadline=None)
BRIEF = settings(QUICK, max_examples=30)

PLAIN = ["a", "b", 3]

# Each group holds values that a careless encoding would confuse or put out of order.
AWKWARD = [
    [0, 2**32, 2**64],
    [2**31 - 1, 2**31, -(2**31) - 1],
    [10**40, 10**40 + 1, Decimal("1e400")],
    [Decimal("0.1"), Decimal("0.10000000000000000001"), Decimal("-1e-400")],
    [1, "1", "1.0"],
    [9, 10, "9"],
    ["a", "a\0", "a\0b"],
    ["a\tb", "a\\tb", "a b"],
    ['"', '\\"', '"). listed(0,p0). %'],
    ["", "_", "X"],
    ["é", "e\u0301", "\U0001f511"],
    ["not", "\uffff", "\n"],
]

ANY_VALUE = st.integers() | st.decimals(allow_nan=False, allow_infinity=False) | st.text(max_size=3)
VALUES = (
    st.just(PLAIN)
    | st.sampled_from(AWKWARD)
    | st.lists(ANY_VALUE, min_size=3, max_size=3, unique=True)
)
NUMBERS = st.sampled_from([[1, 2, 3], [0, 2, "a"], [-1, Decimal("0.5"), 2**32]])
RANDOMS = st.integers(0, 2**32).map(Random)


def findings(program, log):
    return [
        {name: (v.finding, set(map(frozenset, v.bindings))) for name, v in verdicts.items()}
        for verdicts in judge(program, program.rules, log)
    ]


@QUICK
@given(RANDOMS, VALUES)
def test_verdicts_agree(random, values):
    program, log = generators.scenario(random, values)
    note(str(program))
    for transition, found in zip(log, findings(program, log), strict=True):
        assert found == reference.verdicts(program, transition), transition.to_json()


@QUICK
@given(RANDOMS, VALUES)
def test_predictions_agree(random, values):
    program, log = generators.scenario(random, values)
    note(str(program))
    cases = [(transition.before, transition.action) for transition in log]
    for case, found in zip(cases, predict_each(program, cases), strict=True):
        expected = reference.prediction(program, *case)
        assert (found.ok, found.add, found.remove, found.rules) == expected, case


@QUICK
@given(RANDOMS)
def test_a_verdict_does_not_depend_on_what_else_is_judged(random):
    program, log = generators.scenario(random, PLAIN, size=3)
    note(str(program))
    for transition, together in zip(log, judge(program, program.rules, log), strict=True):
        for rule in program.rules:
            (alone,) = judge(program, [rule], [transition])
            assert alone.get(rule.name) == together.get(rule.name), transition.to_json()


@QUICK
@given(RANDOMS)
def test_hiding_facts_neither_refutes_a_rule_nor_rules_it_out(random):
    """Unlike the reference, this does not assume that one stranger can stand for many values."""
    program = generators.Author(random, PLAIN).program()
    # Random states break the promise of `one`, and hiding part of a broken promise misleads.
    program = replace(program, vocabulary=replace(program.vocabulary, fluents={}))
    note(str(program))
    values = [*PLAIN, "c", 4]
    log = [generators.known_transition(random, values, program) for _ in range(3)]
    hidden = [generators.partly_seen(random, values, transition) for transition in log]
    lookers = {rule.name for rule in program.rules if "reveals" in str(rule)}  # they deny hiding
    for whole, part in zip(findings(program, log), findings(program, hidden), strict=True):
        assert whole.keys() <= part.keys()
        for name, (finding, _) in part.items():
            if finding == "counterexample" and name not in lookers:
                assert whole[name][0] == "counterexample"


def assert_agreement(program, log):
    note(str(program))
    for transition, found in zip(log, findings(program, log), strict=True):
        assert found == reference.verdicts(program, transition), transition.to_json()
    cases = [(transition.before, transition.action) for transition in log]
    for case, found in zip(cases, predict_each(program, cases), strict=True):
        expected = reference.prediction(program, *case)
        assert (found.ok, found.add, found.remove, found.rules) == expected, case


@BRIEF
@given(RANDOMS, NUMBERS)
def test_computing_agrees_where_all_is_known(random, values):
    program, log, _ = generators.reckoning(random, values, assigns=True, knows=True)
    assert parse_rules(str(replace(program, vocabulary=Vocabulary()))).rules == program.rules
    assert_agreement(program, log)


@BRIEF
@given(RANDOMS, NUMBERS)
def test_computing_agrees_where_facts_are_unknown(random, values):
    program, _, hidden = generators.reckoning(random, values, assigns=False, knows=True)
    assert_agreement(program, hidden)


@BRIEF
@given(RANDOMS, NUMBERS)
def test_what_is_computed_from_part_of_a_state_holds_of_the_whole(random, values):
    program, log, hidden = generators.reckoning(random, values, assigns=True, knows=False)
    program = replace(program, vocabulary=Vocabulary())
    note(str(program))
    lookers = {rule.name for rule in program.rules if "reveals" in str(rule)}
    for whole, part in zip(findings(program, log), findings(program, hidden), strict=True):
        assert whole.keys() <= part.keys()
        for name, (finding, bindings) in part.items():
            if finding == "counterexample" and name not in lookers:
                assert whole[name][0] == "counterexample"
                assert bindings <= whole[name][1]
    predictions = (predict_each(program, [(t.before, t.action) for t in x]) for x in (log, hidden))
    for whole, part in zip(*predictions, strict=True):
        assert set(part.rules) <= set(whole.rules)


@QUICK
@given(RANDOMS, NUMBERS)
def test_numeric_effects_and_chances_agree(random, values):
    program, log = generators.gamble(random, values)
    assert parse_rules(str(replace(program, vocabulary=Vocabulary()))).rules == program.rules
    assert_agreement(program, log)


def test_numeric_effects_get_every_finding_often():
    seen = Counter()
    for seed in range(30):
        program, log = generators.gamble(Random(seed), [1, 2, 3])
        for verdicts in judge(program, [rule for rule in program.rules if rule.shifts], log):
            seen.update(verdict.finding for verdict in verdicts.values())
    assert len(seen) == 3
    assert min(seen.values()) > 0.1 * seen.total(), seen


def test_the_generators_produce_every_finding_often():
    seen = Counter()
    for seed in range(60):
        program, log = generators.scenario(Random(seed), PLAIN)
        for verdicts in judge(program, program.rules, log):
            seen.update(
                verdicts[r.name].finding if r.name in verdicts else None for r in program.rules
            )
    for finding in ("support", "counterexample", "inconclusive", None):
        assert seen[finding] > 0.1 * seen.total(), seen
