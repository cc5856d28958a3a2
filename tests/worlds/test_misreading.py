"""The misreading is the one that the manual states."""

from collections import Counter

import pytest

from rulekit import Fact, InputError, Observation, State, parse_rules
from rulekit.worlds.misreading import Misread

VOCABULARY = """
    type key
    type door
    type colour is text
    fluent color(any, one colour)
    fluent holding(key)
    fluent open(door)
    action wait
"""
ROOM = ["key(k)", "key(j)", "door(d)", "color(k, red)", "color(j, blue)", "holding(k)"]
WAIT = Fact("wait")
READINGS = 4000


class Still:
    def __init__(self, state, vocabulary=VOCABULARY, actions=(WAIT,)):
        self.program = parse_rules(vocabulary)
        self._seen = Observation(state, actions, "the truth", True, tries={"wait": 3}, success=True)

    def reset(self, episode):
        return self._seen

    def step(self, action):
        return self._seen


def readings(world, rate=0.1, seed=0, episode=1, count=READINGS):
    misread = Misread(world, rate, seed)
    return [misread.reset(episode).state, *(misread.step(WAIT).state for _ in range(count - 1))]


def shares(states):
    counts = Counter(str(fact) for state in states for fact in state.true)
    return {fact: count / len(states) for fact, count in counts.items()}


def test_each_answer_is_wrong_at_the_stated_rate():
    found = shares(readings(Still(State.of(ROOM))))
    expected = dict.fromkeys(ROOM, 0.9) | {"holding(j)": 0.1, "open(d)": 0.1}
    expected |= dict.fromkeys(["door(k)", "door(j)", "key(d)"], 0.05)
    expected |= dict.fromkeys(["color(k, blue)", "color(j, red)"], 0.05)
    expected |= dict.fromkeys(["color(d, blue)", "color(d, red)"], 0.05)
    assert found == pytest.approx(expected, abs=0.015)


def test_mistakes_are_independent_between_facts_and_between_readings():
    states = readings(Still(State.of(ROOM)), rate=0.3)
    dropped = [Fact.parse("holding(k)") not in state.true for state in states]
    added = [Fact.parse("open(d)") in state.true for state in states]
    for other in (added, [*dropped[1:], False]):
        both = sum(a and b for a, b in zip(dropped, other, strict=True))
        assert both / READINGS == pytest.approx(0.09, abs=0.015)


def test_a_thing_is_never_read_with_two_colours():
    for state in readings(Still(State.of(ROOM)), rate=0.4, count=200):
        things = [fact.args[0] for fact in state.true if fact.name == "color"]
        assert len(things) == len(set(things))


def test_without_a_vocabulary_a_fact_is_imagined_of_things_like_its_own():
    actions = (Fact.parse("plug(a)"), Fact.parse("plug(b)"))
    world = Still(State.of(["lit(a)", "room(hall)"]), "", actions)
    assert shares(readings(world, count=300)).keys() == {"lit(a)", "lit(b)", "room(hall)"}


def test_the_unknown_stays_unknown_and_a_dropped_fact_is_read_as_false():
    states = readings(Still(State.of(ROOM, unknown=["holding(_)"])), count=300)
    assert {state.truth(Fact.parse("holding(j)")) for state in states} == {None}
    assert {state.truth(Fact.parse("holding(k)")) for state in states} == {True, False}


def test_mistakes_depend_on_the_seed_and_the_episode_alone():
    world = Still(State.of(ROOM))
    used = Misread(world, 0.1, 0)
    used.reset(7)
    again = [used.reset(1).state, *(used.step(WAIT).state for _ in range(19))]
    assert again == readings(world, count=20)
    assert again not in (readings(world, seed=1, count=20), readings(world, episode=2, count=20))


def test_only_the_facts_are_misread_and_the_text_is_withheld():
    seen = Misread(Still(State.of(ROOM)), 0.4, 0).reset(1)
    assert (seen.actions, seen.ok, seen.tries, seen.success) == ((WAIT,), True, {"wait": 3}, True)
    assert not seen.text


@pytest.mark.parametrize("rate", [-0.1, 0.5, float("nan"), True, "0.1"])
def test_a_rate_that_is_no_chance_below_a_half_is_refused(rate):
    with pytest.raises(InputError, match="rate of misreading"):
        Misread(Still(State()), rate, 0)


def test_a_predicate_with_too_many_facts_is_refused():
    state = State.of([f"between(a{n}, a{n + 1}, a{n + 2})" for n in range(50)])
    with pytest.raises(InputError, match="`between` has over 100,000 facts"):
        Misread(Still(state, ""), 0.1, 0).reset(1)
