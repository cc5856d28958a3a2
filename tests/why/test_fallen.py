"""`why --fallen`: the decisions that rested on a rule that no longer stands behind them."""

import pytest

from rulekit import Beliefs, Gate
from tests.beliefs.doors import push, pushes


@pytest.fixture
def fallen(rulekit):
    def ask(line=""):
        decisions = rulekit(f"why live.ledger --fallen --json {line}").json["decisions"]
        return [(d["episode"], d["fall"]["event"], d["recovered"]) for d in decisions]

    return ask


def rely(beliefs, name, *facts, opens=True):
    episode = beliefs.episode(name, facts)
    episode.predict(f"push({name})")
    episode.record(f"push({name})", [*facts, *[f"open({name})"] * opens])


def test_nothing_has_fallen(live, rulekit):
    rely(live, "a")
    assert (
        rulekit("why live.ledger --fallen").out
        == "No decision rested on a rule that has since fallen.\n"
    )


def test_a_demotion_and_a_recovery(live, fallen, rulekit):
    rely(live, "a")
    live.record(pushes("-", start=2))
    assert fallen() == [("a", "demoted", False)]
    live.record(pushes("++", start=3))
    rely(live, "b")
    assert fallen() == [("a", "demoted", True)]
    assert rulekit("why live.ledger opens --fallen").out == (
        "1 decision rested on opens before it fell.\n\n"
        "opens was demoted at episode e2, step 0: no condition explains the counterexample.\n"
        "It has recovered, and is committed (version 1). 1 decision:\n"
        "  episode a, step 0: prediction push(a)\n"
    )


def test_narrowing_fells_only_what_it_excludes(live, fallen, rulekit):
    rely(live, "a")
    live.episode("far").decide("plan", ["opens"], "walk(hall)")
    rely(live, "b", "jammed(b)", opens=False)
    assert fallen() == [("b", "narrowed", False)]
    assert "That leaves out 1 use of a rule" in rulekit("why live.ledger --fallen").out


def test_an_experiment_on_a_rule_without_authority_did_not_rest_on_it(live, fallen):
    live.add("rule shuts { when push(D) if odd(D) then shut(D) }")
    live.episode("a").decide("experiment", ["shuts"], "push(a)")
    live.record([push("b", "b", influenced_by=("shuts", "stranger"))])
    live.retire("shuts", author="ann", reason="a guess")
    assert fallen() == [("b", "retired", False)]
    assert fallen("opens") == []


def test_a_retry_went_against_its_veto(fallen):
    with Beliefs("live.ledger", learn=False, gate=Gate(0, 0)) as beliefs:
        beliefs.add("rule stuck { when push(D) then fails }")
        beliefs.episode("a").predict("push(a)")
        beliefs.episode("b").decide("retry", ["stuck"], "push(b)")
        beliefs.retire("stuck", author="ann", reason="oiled")
    assert fallen() == [("a", "retired", False)]


def test_a_rule_that_a_strike_deprives_of_authority_has_fallen(live, fallen, rulekit):
    live.episode("a").predict("push(a)")
    live.strike("e1", 0, author="ann", reason="glare")
    assert fallen() == [("a", "candidate", False)]
    told = rulekit("why live.ledger --fallen").out
    assert "opens lost its authority: ann struck step 0 of episode e1: glare." in told
    live.reinstate("e1", 0, author="bo", reason="it was right")
    assert fallen() == [("a", "candidate", True)]


def test_a_rehearing_that_changes_nothing_is_no_fall(live, fallen):
    live.record(pushes("-++", start=2))
    rely(live, "a")
    live.strike("e0", 0, author="ann", reason="glare")
    assert fallen() == []


def test_the_list_is_abridged(live, rulekit):
    for n in range(20):
        rely(live, f"a{n}")
    live.retire("opens", author="ann", reason="new doors")
    brief, whole = (rulekit(f"why live.ledger --fallen {flag}").out for flag in ("", "--all"))
    assert "opens was retired by ann: new doors." in brief
    assert (brief.count("prediction"), whole.count("prediction")) == (8, 20)
