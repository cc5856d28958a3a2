"""What a page keeps of a ledger that is too long for it, and its account of the rest."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulekit import InputError
from rulekit.report.page.selection import spread
from tests.beliefs.doors import lived, pushes
from tests.page.ledgers import crowded, reported, rule_of


def kept(data):
    return {step["position"] for step in data["steps"]}


@given(st.integers(0, 200))
def test_a_spread_has_each_item_once_and_the_ends_first(size):
    order = list(spread(range(size)))
    assert sorted(order) == list(range(size))
    assert size < 2 or order[:2] == [size - 1, 0]


@pytest.mark.parametrize("room", [0, 1, 7, 40, 200, 500])
def test_the_room_is_filled_and_the_account_is_exact(demo_ledger, room):
    data, whole = reported(demo_ledger, transitions=room), reported(demo_ledger)
    assert data["coverage"]["transitions"] == [min(room, len(whole["steps"])), len(whole["steps"])]
    assert data["curves"] == whole["curves"]
    assert [r["counts"] for r in data["rules"]] == [r["counts"] for r in whole["rules"]]
    for kind, name in [("support", "supports"), ("counterexample", "counterexamples")]:
        of_kind = [
            e["position"] for r in whole["rules"] for e in r["evidence"] if e["kind"] == kind
        ]
        assert data["coverage"][name] == [sum(at in kept(data) for at in of_kind), len(of_kind)]


def test_the_telling_transitions_come_first():
    beliefs = lived(pushes("+" * 100 + "j" + "+" * 100 + "-" + "+" * 100))
    beliefs.strike("e50", 0, author="Ann", reason="misread")
    data = reported(beliefs, transitions=20)
    witnesses = {each.transition for each in beliefs["opens"].evidence.witnesses()}
    assert kept(data) >= {0, 1, 50, 100, 201, *witnesses}


def test_a_busy_rule_crowds_out_no_other():
    rare = "rule rare { when push(D) if jammed(D) then open(D) }"
    busy = "rule busy { when push(D) then loud(D) chance 0.001 }"
    data = reported(lived(pushes("+" * 150 + "j" + "+" * 150), busy + rare), transitions=10)
    assert [e["position"] for e in rule_of(data, "rare")["evidence"]] == [150]


def test_a_transition_that_concerns_many_rules_takes_more_room():
    rules = "".join(f"rule r{n} {{ when push(D) then open(D) }}" for n in range(60))
    assert len(reported(lived(pushes("+" * 30), rules), transitions=40)["steps"]) == 10


def test_a_named_episode_is_whole_and_takes_no_room(demo_ledger):
    data = reported(demo_ledger, transitions=3, episodes=["test-0-23"])
    (episode,) = (each for each in data["episodes"] if each["name"] == "test-0-23")
    assert sum(step["episode"] == episode["number"] for step in data["steps"]) == episode["length"]
    assert len(data["steps"]) == episode["length"] + 3


def test_an_unknown_episode_is_refused(demo_ledger):
    with pytest.raises(InputError, match=r"no episode .*did you mean"):
        reported(demo_ledger, episodes=["test-0-233"])


def test_a_huge_state_keeps_the_facts_about_the_action():
    beliefs = crowded(rules=3)
    data = reported(beliefs)
    facts = data["steps"][-1]["before"]["facts"]
    assert (data["texts"][facts["items"][0]], facts["more"]) == ("wanted(x)", 2901)
    listed, total = data["coverage"]["details"]
    assert total - listed == 2901 + data["steps"][-1]["estimate"]["lines"]["more"]
    assert reported(beliefs, transitions=None)["coverage"]["details"] == [total, total]


def test_a_long_history_loses_its_middle():
    data = reported(lived(pushes("+-" * 150)))
    history = rule_of(data)["history"]
    assert (len(history["early"]), history["more"], len(history["late"])) == (50, 51, 50)
    assert data["coverage"]["history"] == [100, 151]
