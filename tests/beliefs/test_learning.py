"""Learning over a whole log: what is proposed, what is withdrawn, and what ends committed."""

from random import Random

import pytest

from benchmarks.induction import TARGET, learn_through_a_drift
from rulekit import Beliefs, InputError, parse_rules
from rulekit.language.subsumption import equivalent
from tests.beliefs.doors import OPENS, lived, push, pushes, stories


def learned(log):
    beliefs = Beliefs()
    beliefs.record(log)
    return beliefs


def says(beliefs, *bodies):
    """Whether the committed rules are these, up to names."""
    rules = beliefs.committed().rules
    wanted = [parse_rules(f"rule wanted {{ {body} }}").rules[0] for body in bodies]
    return len(rules) == len(wanted) and all(any(equivalent(r, w) for r in rules) for w in wanted)


def painted(colours, opening, start=0):
    return [
        push(f"e{n}", f"d{n}", f"paint(@, {colour})", opens=colour in opening)
        for n, colour in enumerate(colours, start)
    ]


@pytest.mark.parametrize(("script", "status"), [("++", "candidate"), ("+++", "committed")])
def test_the_surprise_itself_is_no_evidence(script, status):
    [belief] = learned(pushes(script))
    assert (belief.status, belief.support) == (status, len(script) - 1)


def test_nothing_is_proposed_for_what_a_rule_foresaw():
    beliefs = Beliefs()
    beliefs.add(OPENS)
    beliefs.record(pushes("+++"))
    assert [belief.name for belief in beliefs] == ["opens"]


def test_a_time_out_prompts_nothing():
    assert not list(learned([push("e", "d", opens=False, ok=False, error="timeout")]))


def test_one_action_gets_a_rule_for_each_way_to_its_effect():
    causes = ["ajar(@)", "", "oiled(@)", "painted(@)"] * 6
    log = [push(n, f"d{n}", cause, opens=cause[:1] in ("a", "o")) for n, cause in enumerate(causes)]
    beliefs = learned(log)
    opened = [
        bool(beliefs.episode(cause, [cause]).predict("push(x)").add)
        for cause in ("ajar(x)", "oiled(x)", "painted(x)", "bare(x)")
    ]
    assert opened == [True, True, False, False]


def test_a_drift_replaces_the_rule():
    colours = ["red", "blue", "green"] * 10
    beliefs = learned(painted(colours, {"red"}) + painted(colours, {"blue"}, start=30))
    assert says(beliefs, "when push(D) if paint(D, blue) then open(D)")


def test_a_rule_fitted_to_an_accident_gives_way_to_the_law():
    facts = ["wet(@)", "", "wet(@)", "wet(@)", "wet(@); ajar(@)", "", "ajar(@)"]
    log = [push("first", "d", opens=False)]
    log += [push(n, f"d{n}", "wet(@); ajar(@); aged(@)") for n in range(3)]
    log += [push(n, f"d{n}", f, opens="ajar" in f) for n, f in enumerate(facts * 3, 3)]
    beliefs = learned(log)
    assert says(beliefs, "when push(D) if ajar(D) then open(D)")
    assert any("better rules" in update.reason for b in beliefs for update in b.history)


def test_a_rule_is_not_withdrawn_if_it_alone_foresees_the_outcome():
    causes = ["ajar(@)", "ajar(@)", ""] * 12
    log = [push(n, f"d{n}", c, opens=bool(c), ok=bool(c)) for n, c in enumerate(causes)]
    beliefs = learned(log)
    assert beliefs.episode("now", ["ajar(x)"]).predict("push(x)").ok is True
    assert all(belief.origin < 12 for belief in beliefs)


def test_coin_flips_are_searched_less_and_less():
    coin = Random(0)
    log = [push(n, f"d{n}", f"mark(@, {n % 7})", opens=coin.random() < 0.5) for n in range(400)]
    origins = [belief.origin for belief in learned(log)]
    assert sum(origin >= 200 for origin in origins) < sum(origin < 200 for origin in origins) / 2


def test_one_go_and_step_by_step_learn_the_same(tmp_path):
    log = painted(["red", "blue"] * 6, {"red"}) + painted(["red", "blue"] * 6, {"blue"}, start=12)
    for transition in log:
        with Beliefs(tmp_path / "ledger.db") as beliefs:
            beliefs.record([transition])
    assert stories(beliefs) == stories(learned(log))


def test_a_rule_that_proved_no_law_cannot_come_back_under_a_new_name():
    beliefs = lived(pushes("++-++-++-"))
    with pytest.raises(InputError, match="same as `opens`, which proved no law"):
        beliefs.propose("rule again { when push(Door) then open(Door) }", author="a model")
    assert "again" not in beliefs


def test_a_later_rule_cannot_change_a_fact_that_the_ledger_derives():
    beliefs = Beliefs()
    beliefs.add("derive open(X) { if ajar(X) }")
    with pytest.raises(InputError, match="derives `open`"):
        beliefs.add(OPENS)


def test_a_random_world_is_learned_and_learned_again_after_a_drift():
    before, after = learn_through_a_drift(1000)
    assert min(before.states, after.states) >= TARGET > max(before.no_change, after.no_change)
