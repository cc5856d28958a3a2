"""The schemas that fit a log: exactly, through gaps and through noise."""

import random
from dataclasses import replace

import pytest

from rulekit import Fact, State, Transition
from rulekit.engine.scopes.models import best_schemas
from rulekit.language.vocabulary import Vocabulary
from tests.scopes.domains import HARBOUR, MUSEUM, blurred, laws_in


def fitted(log, noise=0):
    rules = (s.rule(Vocabulary()) for s in best_schemas(log, noise).values() if s)
    return laws_in("\n".join(map(str, rules)))


def step(before, action, after, episode="e"):
    return Transition(episode, 0, State.of(before), Fact.parse(action), State.of(after))


@pytest.mark.parametrize("domain", [MUSEUM, HARBOUR], ids=["museum", "harbour"])
def test_a_clean_log_gives_the_laws(domain):
    assert fitted(domain.walks(0)) == domain.laws


@pytest.mark.parametrize(("noise", "seen"), [(0.1, 1), (0.2, 1), (0, 0.3), (0.1, 0.5)])
def test_so_does_one_with_errors_or_gaps(noise, seen):
    assert fitted(blurred(MUSEUM.walks(0, steps=30), noise, seen), noise) == MUSEUM.laws


def test_repeated_arguments_do_not_hide_an_effect_in_noise():
    log = HARBOUR.walks(0)
    assert any(t.action.name == "sail" and t.before == t.after for t in log)
    assert fitted(blurred(log, 0.1), 0.1)["sail"] == HARBOUR.laws["sail"]


def test_a_later_use_settles_which_repeated_argument_was_meant():
    log = [
        step(["fit(a)"], "tag(a, a)", ["fit(a)", "it(a)"]),
        step(["fit(a)"], "tag(a, b)", ["fit(a)", "it(b)"]),
    ]
    assert fitted(log) == laws_in("rule r { when tag(X, Y) if fit(X) then it(Y) }")


def test_a_mirror_image_stays_if_one_road_was_ever_one_way():
    roads = ["road(a, b)", "road(b, a)"]
    log = [step([*roads, "road(b, c)"], "go(a, b)", [*roads, "road(b, c)", "at(b)"])]
    law = "rule r { when go(X, Y) if road(X, Y), road(Y, X) then at(Y) }"
    assert fitted(log) == laws_in(law)


def test_a_value_is_named_in_an_effect_and_in_what_it_removes():
    log = [
        step([f"door({d}, shut)", "sky(grey)"], f"push({d})", [f"door({d}, ajar)", "sky(grey)"], d)
        for d in "abcdefgh"
    ]
    law = "rule r { when push(X) if door(X, shut) then door(X, ajar), not door(X, shut) }"
    assert fitted(log) == laws_in(law)


def _wandering(draw, state, room):
    return {f for f in state if f.name != "in"} | {Fact("in", (room,))}


def _flaky(draw, state, room):
    return state ^ {Fact("lit", (room,))} if draw.random() < 0.5 else state


def _counting(draw, state, room):
    [old] = (f for f in state if f.name == "visits" and f.args[0] == room)
    return state - {old} | {Fact("visits", (room, old.args[1] + 1))}


def _elsewhere(draw, state, room):
    return state ^ {Fact("lit", (f"attic_{draw.randrange(12)}",))}


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize("law", [_wandering, _flaky, _counting, _elsewhere])
def test_an_action_that_is_not_strips_gets_no_schema(law, noise):
    draw, log, rooms = random.Random(0), [], ["a", "b", "c", "d"]
    for episode in range(20):
        state = State.of(["in(a)", *(f"visits({room}, 0)" for room in rooms)])
        for number in range(10):
            room = draw.choice(rooms)
            after = replace(state, true=frozenset(law(draw, state.true, room)))
            log.append(Transition(episode, number, state, Fact("go", (room,)), after))
            state = after
    assert best_schemas(blurred(log, noise), noise) == {("go", 1): None}
