"""Real conversations: tau-bench's airline."""

import pytest

from benchmarks.tool_calls import WRITTEN, score
from rulekit import Beliefs, load_rules, read_log
from rulekit.engine.policies import violations


@pytest.fixture(scope="module")
def bookings(outside_data):
    log = read_log(outside_data("tool-logs/tau-bench-airline.json"))
    return [step for step in log if step.action.name.startswith(("book", "update", "cancel"))]


def test_the_written_rules_foresee_most_errors_and_nothing_else(bookings):
    found = score(load_rules(WRITTEN), bookings)
    assert found["errors"] == 54
    assert found["vetoed"] == found["foreseen"] >= 0.7 * found["errors"]


def test_policies_catch_what_the_tools_accepted(bookings):
    accepted = [(step.before, step.action) for step in bookings if step.ok]
    broken = {
        each.policy.name for found in violations(load_rules(WRITTEN), accepted) for each in found
    }
    assert {"flown_trips_stay", "one_certificate", "look_before_cancelling"} <= broken


def test_rules_from_other_tasks_foresee_the_repeats_of_one(bookings):
    beliefs = Beliefs()
    beliefs.record(step for step in bookings if str(step.group) != "13")
    found = score(beliefs.committed(), [step for step in bookings if str(step.group) == "13"])
    assert found["vetoed"] == found["foreseen"] >= 4
