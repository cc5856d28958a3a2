import re

import pytest

from tests.report.test_summary import LOCKED, log, orders

POLICY = 'policy patience "Never pull a locked door." { when pull(D) if locked(D) }'


@pytest.fixture
def logged(write):
    def logged(steps, rules=LOCKED):
        write("rules", rules)
        write("log", [step.to_json() for step in steps])

    return logged


def test_totals_come_first_and_the_listing_is_capped(rulekit, logged):
    logged(log("-" * 12))
    brief, full = rulekit("audit rules log"), rulekit("audit rules log --all")
    assert brief.code == 0
    assert brief.out.index("12 of 36 steps failed") < brief.out.index("Episode e0")
    assert (
        "rule     locked, in hindsight\n    ignored  locked(door_e0), seen at step 0" in brief.out
    )
    assert "9 more episodes; --all" in brief.out
    assert (brief.out.count("ignored"), full.out.count("ignored")) == (3, 12)


def test_the_json_has_every_failure(rulekit, logged):
    logged(log("-" * 12))
    found = rulekit("audit rules log --json").json
    assert (found["summary"]["by_rule"], found["summary"]["hindsight"]) == ({"locked": 12}, 2)
    [failure] = found["episodes"][-1]["failures"]
    assert (failure["step"], failure["rule"], failure["standing"]) == (2, "locked", "committed")
    assert failure["neglected"] == [{"fact": "locked(door_e11)", "step": 0}]


def test_a_policy_violation_is_exit_1(rulekit, logged):
    logged(log("+-"), POLICY)
    done = rulekit("audit rules log")
    assert (done.code, done.err) == (1, "")
    assert "patience: 2 steps, 1 accepted.\n    Never pull a locked door." in done.out
    assert "episode e0, step 2, accepted: pull(door_e0)" in done.out
    logged(log("+-")[:2], POLICY)
    assert rulekit("audit rules log").code == 0


def test_learn_gives_the_totals_and_the_near_misses(rulekit, logged):
    logged(orders("w1"))
    done, found = rulekit("learn log -o out"), rulekit("learn log -o out --json").json
    assert "2 of 3 steps failed" in done.out
    assert found["near_misses"]
    assert all(
        f"  {miss['name']}: lacks {miss['lacks']}" in done.out for miss in found["near_misses"]
    )


def test_learn_spells_out_the_laws_of_failure(rulekit):
    out = rulekit("learn doors.jsonl -o out").out
    assert re.search(r"Laws: .*\n  take_fails\n    when take\(\w+\) if holding.* then fails\n", out)


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_the_summary_fits_a_terminal(rulekit, logged, columns):
    rule = "rule sent { when cancel(C) if order_id(C, O), status(O, sent) then fails }"
    logged(orders(*(f"order {n} " + "of a long name " * 5 for n in range(3))), rule)
    out = rulekit("audit rules log", columns=columns).out
    assert "cancel(order_id=" in out
    assert max(map(len, out.splitlines())) <= columns
