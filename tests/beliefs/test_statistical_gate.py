"""The life of a rule that is on trial."""

from dataclasses import replace
from random import Random

import pytest

from benchmarks.dice import Dice
from rulekit import Beliefs, Gate, InputError, Pack, Status, import_pack, parse_rules, why
from rulekit.report.chances import gate_advice, is_contradicted
from tests.beliefs.doors import OPENS, events, lived, push, pushes, stories

BY_CHANCE = Gate(noise=0)
MOSTLY = "++++++-"
OFTEN = "rule opens { when push(D) then open(D) chance >= 0.8 }"


def opens(script, rules=OPENS, gate=BY_CHANCE):
    return lived(pushes(script), rules, gate=gate)["opens"]


def is_faulted(script, rules=OPENS, gate=BY_CHANCE):
    beliefs = lived(pushes(script), rules, gate=gate)
    return is_contradicted(beliefs["opens"], beliefs.store.knowledge)


def committed(beliefs):
    return [" ".join(str(replace(r, chance=None)).split()[3:-1]) for r in beliefs.committed().rules]


def test_two_supports_are_not_enough_and_the_story_says_how_many_would_be():
    beliefs = lived(pushes("++"), gate=BY_CHANCE)
    assert "more than 60% of the time: 8 more supports in a row" in str(why(beliefs, "opens"))
    assert opens("+" * 9).status is Status.CANDIDATE
    assert opens("+" * 10).status is Status.COMMITTED


def test_misses_at_a_steady_rate_leave_a_rule_committed_with_its_chance():
    belief = opens(MOSTLY * 30)
    assert events(belief) == "committed"
    assert belief.chance == 6 / 7
    low, high = belief.interval
    assert 0.75 < low < 6 / 7 < high < 0.95
    assert belief.measured.chance.about == 0.86
    assert low - 0.01 < belief.measured.chance.least <= low
    assert belief.to_json()["interval"] == [low, high]


@pytest.mark.parametrize(
    ("script", "status", "is_wrong"),
    [
        ("+" * 19 + "-", Status.COMMITTED, False),
        ("++++-" * 4, Status.CANDIDATE, False),
        ("+-" * 10, Status.RETIRED, True),
    ],
)
def test_a_stated_chance_is_the_bar_under_either_gate(script, status, is_wrong):
    for gate in (Gate(), BY_CHANCE):
        assert opens(script * 5, OFTEN, gate).status is status
        assert is_faulted(script * 5, OFTEN, gate) == is_wrong


def test_a_law_that_states_its_certainty_is_measured_like_any_other():
    certain = opens(MOSTLY * 30, OFTEN.replace("0.8", "1"))
    assert certain.measured.chance == opens(MOSTLY * 30).measured.chance


def test_a_lucky_start_over_a_low_bar_does_not_make_a_rule_likely():
    beliefs = lived(pushes("+++"), OFTEN.replace("0.8", "0.1"))
    assert beliefs["opens"].status is Status.COMMITTED
    assert not beliefs.episode("a").predict("push(d)").add
    beliefs.record(pushes("+" * 20, start=3))
    assert beliefs.episode("b").predict("push(d)").add


def test_misreads_excuse_a_shortfall_but_never_help_a_rule_pass():
    assert opens("+++-" * 100, OFTEN.replace("0.8", "0.85")).status is Status.RETIRED
    assert opens("+++-" * 100, OFTEN.replace("0.8", "0.85"), Gate(noise=0.15)).status == "candidate"


def test_a_law_may_miss_only_as_often_as_facts_are_misread():
    assert is_faulted(MOSTLY * 30, gate=Gate(noise=0.01))
    assert not is_faulted(MOSTLY * 30, gate=Gate(noise=0.15))


def test_misreads_of_a_rare_condition_are_excused_at_every_use_of_the_action():
    oiled = "rule opens { when push(D) if oiled(D) then open(D) }"
    log = [
        push(n, f"d{n}", "oiled(@)" * (n % 20 < 3), opens=n % 20 < 2)  # one in twenty is misread
        for n in range(400)
    ]
    for noise, is_wrong in ((0.05, False), (0.005, True)):
        beliefs = lived(log, oiled, gate=Gate(noise=noise))
        assert is_contradicted(beliefs["opens"], beliefs.store.knowledge) == is_wrong


def test_bindings_episodes_and_independence_are_still_needed():
    one_door = [push(f"e{n}", "d") for n in range(30)]
    one_episode = [push("e", f"d{n}", step=n) for n in range(30)]
    shaped = [replace(step, influenced_by=("opens",)) for step in pushes("+" * 30)]
    for log in (one_door, one_episode, shaped):
        beliefs = lived(log, gate=BY_CHANCE)
        assert beliefs["opens"].status is Status.CANDIDATE
        beliefs.record(pushes("+", start=100))
        assert beliefs["opens"].status is Status.COMMITTED


def test_a_rule_that_holds_only_when_it_steers_is_not_committed():
    shaped = [replace(step, influenced_by=("opens",)) for step in pushes("+" * 60, start=10)]
    beliefs = lived([*pushes("+--"), *shaped], gate=BY_CHANCE)
    assert beliefs["opens"].status is Status.CANDIDATE
    assert "steps that it did not shape" in str(why(beliefs, "opens"))


def test_what_a_rule_was_fitted_to_is_no_trial():
    beliefs = Beliefs(learn=False, gate=BY_CHANCE)
    beliefs.record(pushes("+" * 50))
    beliefs.propose(OPENS, author="a model")
    assert (beliefs["opens"].status, beliefs["opens"].chance) == (Status.CANDIDATE, None)


def test_many_candidates_are_paid_for_whatever_their_order():
    idle = "\n".join(f"rule idle_{n} {{ when wait(D) then dusty(D, {n}) }}" for n in range(50))
    commits = [opens("+" * 30, rules).last_commit for rules in (OPENS, OPENS + idle, idle + OPENS)]
    assert commits[0] < commits[1] == commits[2]


def test_narrowing_waits_for_significance_and_then_needs_new_trials():
    assert events(opens("+" * 20 + "j+j+")) == "committed"
    narrowed = opens("+" * 20 + "j+" * 4)
    assert events(narrowed) == "committed narrowed demoted"
    assert "unless jammed(D)" in str(narrowed.rule)
    assert narrowed.trials.total == 1
    assert opens("+" * 20 + "j+" * 30).status is Status.COMMITTED


def test_accidents_do_not_narrow_a_flaky_rule():
    beliefs = lived(
        Dice(0.85).log(300, 0), "rule lights { when poke(X) then lit(X) }", gate=BY_CHANCE
    )
    assert events(beliefs["lights"]) == "committed"


def test_a_drift_demotes_and_then_retires():
    belief = opens(MOSTLY * 30 + "-" * 25)
    assert events(belief) == "committed superseded demoted retired"
    assert "the world has changed" in belief.history[-2].reason


def test_a_rule_recovers_from_an_outage_on_new_evidence():
    belief = opens("+" * 100 + "-" * 5 + "+" * 30)
    assert events(belief) == "committed superseded demoted committed"
    assert belief.trials.total <= 32


def test_a_pack_carries_the_chance_and_trust_in_it_ends_with_a_shortfall():
    pack = Pack.from_ledger(lived(pushes(MOSTLY * 30), gate=BY_CHANCE))
    beliefs = Beliefs(learn=False)
    import_pack(pack, beliefs, trust=True)
    assert beliefs.committed().rules[0].chance.about == 0.86
    beliefs.record(pushes("-+"))
    assert beliefs["opens"].status is Status.COMMITTED
    beliefs.record(pushes("-----", start=2))
    assert beliefs["opens"].status is not Status.COMMITTED


@pytest.mark.parametrize("is_proposed_here", [False, True])
@pytest.mark.parametrize(("script", "is_trusted"), [("+++-++++++", True), ("+-+-", False)])
def test_trust_allows_a_rule_the_misses_that_its_chance_does(script, is_trusted, is_proposed_here):
    beliefs = Beliefs(learn=False)
    beliefs.record(pushes(script))
    if is_proposed_here:
        beliefs.propose(OFTEN, author="a model")
    (arrival,) = import_pack(Pack.from_rules(parse_rules(OFTEN)), beliefs, trust=True).rules
    assert (arrival.belief.is_on_trust, arrival.is_contradicted) == (is_trusted, not is_trusted)


def test_a_ledger_keeps_its_gate_and_reopens_to_the_same_tests(tmp_path):
    log = Dice.with_a_law(1, 1, 0.85).log(120, 1) + Dice(0.1).log(60, 1, "later")
    at_once, gate = Beliefs(gate=Gate(noise=0, alpha=0.1)), Gate(noise=0, alpha=0.1)
    at_once.record(log)
    for start in range(0, len(log), 45):
        with Beliefs(tmp_path / "l", gate=None if start else gate) as beliefs:
            beliefs.record(log[start : start + 45])
    with Beliefs(tmp_path / "l") as reopened:
        assert stories(reopened) == stories(at_once)
    with pytest.raises(InputError, match=r"statistical gate at noise 0, alpha 0\.1"):
        Beliefs(tmp_path / "l", gate=Gate())


def test_a_ledger_knows_its_own_learned_rules_but_not_a_changed_chance():
    beliefs = Beliefs(gate=BY_CHANCE)
    beliefs.record(Dice(0.85).log(80, 2))
    assert beliefs.committed().rules
    assert beliefs.add(parse_rules(str(beliefs.committed()))) == []
    with pytest.raises(InputError, match="a different rule"):
        lived([], OFTEN).add(OFTEN.replace("0.8", "0.7"))


@pytest.mark.parametrize(
    "settings",
    [
        {"noise": 0.5},
        {"noise": -0.1},
        {"noise": "0"},
        {"alpha": 0},
        {"floor": 1},
        {"noise": float("nan")},
    ],
)
def test_a_gate_refuses_rates_that_mean_nothing(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        Gate(**settings)


def test_coin_flips_commit_nothing():
    for seed in range(5):
        beliefs = Beliefs(gate=BY_CHANCE)
        updates = beliefs.record(Dice(0.5, reports=True).log(120, 100_000 + seed))
        assert list(beliefs)
        assert all(update.event != "committed" for update in updates)


@pytest.mark.parametrize(("chance", "noise"), [(0.85, 0), (1, 0.05)])
def test_a_law_is_learned_through_chance_or_misreads_and_nothing_else_is(chance, noise):
    beliefs = Beliefs(gate=Gate(noise=noise))
    beliefs.record(Dice(chance, 0.1, (("wet", True),), noise=noise).log(300, 100_000))
    assert committed(beliefs) == ["when poke(X) if wet(X) then lit(X)"]


def test_a_successor_is_learned_after_a_drift():
    beliefs = Beliefs(gate=BY_CHANCE)
    beliefs.record(Dice(0.9, law=(("wet", True),)).log(200, 100_000))
    beliefs.record(Dice(0.9, law=(("wet", False),)).log(300, 100_000, "later"))
    assert committed(beliefs) == ["when poke(X) if not wet(X) then lit(X)"]
    assert beliefs[beliefs.committed().rules[0].name].predecessors


def test_the_count_gate_names_the_option_only_for_a_fickle_rule():
    coins = "".join(Random(0).choices("+-", k=60))
    for script in (MOSTLY * 5, coins):
        assert "--noise" in gate_advice([opens(script, gate=Gate())])
    for script in ("++j" * 20, "+" * 20 + "-" * 20):
        assert gate_advice([opens(script, gate=Gate())]) is None
