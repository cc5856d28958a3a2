"""What an agent makes of readings that may be wrong."""

from random import Random

import pytest

from rulekit import Fact, State, parse_rules
from rulekit.loop.estimate import Estimate

VOCABULARY = parse_rules("type key\nfluent color(key, one text)\nfluent held(key)").vocabulary
HELD = Fact.parse("held(k)")


def after(first, *steps, noise=0.05):
    """Each step is an action and then the facts that are read."""
    estimate = Estimate(VOCABULARY, noise)
    estimate.update(State.of(first), None)
    for action, *facts in steps:
        estimate.update(State.of(facts), Fact.parse(action))
    return estimate


def views(estimate, fact=HELD):
    """What is acted on, and what is recorded: None if that waits for the next reading."""
    recorded = {estimate.before(State.of(facts)).truth(fact) for facts in ([], [fact])}
    return estimate.likeliest.truth(fact), recorded.pop() if len(recorded) == 1 else None


def test_a_stray_fact_is_not_acted_on_and_is_recorded_only_if_it_is_read_again():
    assert views(after([], ["wait"], ["wait", "held(k)"])) == (False, None)
    assert views(after([], ["wait"], ["wait", "held(k)"], ["wait"])) == (False, False)


def test_a_change_to_a_thing_that_the_action_names_is_believed_at_once():
    assert views(after([], ["wait"], ["take(k)", "held(k)"])) == (True, True)


def test_any_other_change_is_believed_when_it_is_read_again():
    assert views(after([], ["wait"], ["wait", "held(k)"], ["wait", "held(k)"])) == (True, True)


def test_what_an_action_brought_about_may_be_undone_by_any_other():
    assert views(after([], ["take(k)", "held(k)"], ["drop"])) == (False, False)
    at_rest = after([], ["take(k)", "held(k)"], ["drop"], ["wait"], ["wait", "held(k)"])
    assert views(at_rest) == (False, None)


def test_a_type_does_not_change_for_being_named():
    estimate = after(["key(k)"], ["wait", "key(k)"], ["take(k)"])
    assert views(estimate, Fact.parse("key(k)")) == (True, None)


def test_a_thing_has_one_colour_however_it_was_read():
    random = Random(0)
    steps = [["take(k)", f"color(k, {random.choice('abc')})"] for _ in range(30)]
    assert {len(after([], *steps[:n], noise=0.3).likeliest.true) for n in range(30)} <= {0, 1}


def test_no_change_is_recorded_that_was_not_read_across_that_step():
    random, estimate, last = Random(0), after([], noise=0.2), State()
    for _ in range(200):
        reading = State.of([HELD] * random.randrange(2))
        assert estimate.before(reading) in (last, reading)
        estimate.update(last := reading, Fact.parse(random.choice(["wait", "take(k)"])))


def test_a_misread_colour_is_put_right_in_the_record():
    red = State.of(["color(k, red)"])
    estimate = after(red.true, ["wait", "color(k, red)"], ["wait", "color(k, blue)"])
    assert estimate.before(red) == red


def test_what_the_world_leaves_unknown_stays_so():
    estimate = after(["held(k)"])
    estimate.update(State.of([], unknown=["held(_)"]), Fact("wait"))
    assert views(estimate) == (None, None)


@pytest.mark.parametrize("noise", [0, 0.05, 0.45])
def test_a_first_reading_is_taken_as_it_is(noise):
    estimate = after(["held(k)"], noise=noise)
    assert estimate.likeliest == estimate.before(State()) == State.of(["held(k)"])


def test_without_noise_only_the_latest_reading_counts():
    estimate = after([], ["wait"], ["wait", "held(k)"], noise=0)
    assert estimate.likeliest == estimate.before(State()) == State.of(["held(k)"])
