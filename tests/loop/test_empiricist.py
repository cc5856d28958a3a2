"""Decisions and whole runs under the statistical gate."""

from random import Random

import pytest

from rulekit import Beliefs, Fact, Gate, Observation, Transition, parse_rules
from rulekit.loop.choices import Habits
from rulekit.loop.empiricist import Empiricist
from rulekit.loop.trust import promise
from tests.engine.shorthand import state

GOAL = parse_rules("goal out { if open(_) }").goals
PUSHES = "rule pushes { when push(D) then open(D) }"
KICKS = "rule kicks { when kick(D) then open(D) }"
UNLOCKS = "rule unlocks { when unlock(D) then unlocked(D) }"
ENTERS = "rule enters { when push(D) if unlocked(D) then open(D) }"
SURE, FLAKY = "+" * 20, "+++++-" * 10 + "+"


def tried(rules, noise=0, shaped=False, **scripts):
    """Each action worked (+) or did nothing (-), on a new door each time."""
    beliefs = Beliefs(learn=False, gate=Gate(noise=noise))
    beliefs.add(rules)
    for verb, script in scripts.items():
        for n, sign in enumerate(script):
            episode, door = beliefs.episode(f"{verb}{n}"), f"d{n}"
            if shaped:
                episode.decide("experiment", [belief.name for belief in beliefs])
            episode.record(f"{verb}({door})", [f"open({door})"] * (sign == "+"))
    return beliefs


class Episode:
    """An actor whose steps lead to the readings that a test dictates."""

    def __init__(self, beliefs, facts="", actions="wave push(x) kick(x)", tries=None, **habits):
        self._actions, self._tries = tuple(map(Fact.parse, actions.split())), tries or {}
        self._seen = Observation(state(facts), self._actions, tries=self._tries)
        random, habits = Random(0), Habits(**{"curiosity": 0} | habits)
        self._actor = Empiricist(beliefs.store.knowledge, GOAL, self._seen, habits, random)

    def step(self, facts=None):
        before, choice = self._seen.state, self._actor.choose(self._seen)[-1]
        after = before if facts is None else state(facts)
        self._actor.observe(choice, Transition("e", 0, before, choice.action, after))
        self._seen = Observation(after, self._actions, tries=self._tries)
        return choice.purpose, str(choice.action), set(choice.rules)

    def uses_of(self, rule, steps=8):
        return sum(rule in self.step()[2] for _ in range(steps))


@pytest.mark.parametrize(("best", "other"), [("push", "kick"), ("kick", "push")])
def test_the_most_promising_hunch_is_tried_first_and_as_an_experiment(best, other):
    beliefs = tried(PUSHES + KICKS, **{best: "++++", other: "+-+"})
    assert Episode(beliefs).step()[:2] == ("experiment", f"{best}(x)")


def test_a_way_through_several_hunches_is_recorded_as_shaped_by_each():
    episode = Episode(tried(UNLOCKS + ENTERS), actions="wave push(x) unlock(x)")
    assert episode.step("unlocked(x)") == ("experiment", "unlock(x)", {"unlocks", "enters"})
    assert episode.step() == ("experiment", "push(x)", {"enters"})


def test_a_committed_rule_plans_before_any_hunch():
    beliefs = tried(PUSHES + KICKS, push=FLAKY, kick="++++++")
    assert Episode(beliefs, steps=5).step() == ("plan", "push(x)", {"pushes"})


def test_a_hunch_vetoes_nothing():
    beliefs = tried(PUSHES + "rule stuck { when push(D) then fails }", push="++")
    assert Episode(beliefs, retries=0).step() == ("experiment", "push(x)", {"pushes"})


def test_misses_in_a_row_outweigh_a_long_record():
    fresh, stale = (tried(PUSHES, push=script)["pushes"] for script in ("", "+" * 8 + "---"))
    assert promise(stale) < promise(fresh)


def test_a_step_is_retried_for_longer_the_flakier_it_has_been():
    uses = [Episode(tried(PUSHES, push=script)).uses_of("pushes") for script in (SURE, FLAKY)]
    assert uses == [2, 3]


def test_a_rationed_step_is_retried_only_for_a_flaky_rule():
    episodes = (Episode(tried(PUSHES, push=s), tries={"push": 9}) for s in (SURE, FLAKY))
    assert [episode.uses_of("pushes") for episode in episodes] == [1, 3]


def test_a_rationed_try_is_not_repeated_for_a_second_hunch_that_it_refuted():
    beliefs = tried(PUSHES + "rule also { when push(D) if not red(D) then open(D) }", push="++")
    episode = Episode(beliefs, tries={"push": 9})
    assert [episode.step()[0] for _ in range(3)] == ["experiment", "explore", "explore"]


def test_under_noise_no_rationed_try_is_staked_on_the_first_reading():
    episode = Episode(tried(PUSHES, noise=0.05, push="+++"), tries={"push": 3})
    purpose, action, rules = episode.step()
    assert (purpose, rules) == ("explore", {"pushes"})
    assert action != "push(x)"
    assert episode.step()[1] == "push(x)"


@pytest.mark.parametrize(("later", "is_used_again"), [("", True), ("unlocked(x)", False)])
def test_a_rule_is_pardoned_if_its_condition_turns_out_misread(later, is_used_again):
    beliefs = tried(ENTERS, noise=0.05)
    episode = Episode(beliefs, "unlocked(x)", "wave push(x)", {"push": 3}, steps=9)
    assert episode.step(later)[1] == "push(x)"
    episode.step(later)
    episode.step("unlocked(x)")
    assert (episode.step() == ("experiment", "push(x)", {"enters"})) is is_used_again


def test_a_rule_is_withheld_only_once_independence_is_nearly_all_that_it_lacks():
    early, late = (tried(PUSHES, shaped=True, push=script) for script in ("++", SURE))
    assert Episode(early).step() == ("experiment", "push(x)", {"pushes"})
    assert late["pushes"].status == "candidate"
    assert Episode(late).step()[::2] == ("explore", set())
    assert Episode(late, patience=0).step() == ("experiment", "push(x)", {"pushes"})


def test_a_withheld_rule_makes_no_difference_to_the_choices():
    withheld, none = Episode(tried(PUSHES, shaped=True, push=SURE)), Episode(tried(""))
    assert [withheld.step() for _ in range(6)] == [none.step() for _ in range(6)]
