"""The wrapper on Gymnasium's own cliff, where a step off the edge costs 100."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rulekit import InputError, parse_rules
from rulekit.guard.gym import GuardedEnv
from tests.guard.shop import purposes, steps, story

UP, RIGHT, DOWN, LEFT = range(4)
WAYS = ["up", "right", "down", "left"]
FALLS = parse_rules("rule falls { when go(Way) if at(Cell), cliff(Cell, Way) then fails }")


def facts(cell):
    edges = [f"cliff({cell}, down)"] * (25 <= cell <= 34) + ["cliff(36, right)"] * (cell == 36)
    return [f"at({cell})", *edges]


def cliff(guard, **options):
    return GuardedEnv(
        gymnasium.make("CliffWalking-v1"),
        guard,
        facts=facts,
        action=lambda way, _: f"go({WAYS[way]})",
        ok=lambda _, reward, __: reward > -100,
        **options,
    )


def walk(env, *ways):
    _, info = env.reset(seed=0)
    for way in ways:
        *_, info = env.step(way)
    return info


def fall_twice(env):
    walk(env, RIGHT)
    walk(env, UP, RIGHT, DOWN)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_it_passes_gymnasiums_checker(guarded):
    env = cliff(guarded(rules=FALLS, retry_every=0), history=True, predictions=True)
    fall_twice(env)
    check_env(env, skip_render_check=True)
    remade = gymnasium.wrappers.RecordEpisodeStatistics(env).spec.make()
    assert walk(remade)["action_mask"].tolist() == [1, 0, 1, 1]


def test_a_committed_rule_masks_and_that_is_recorded(guarded, ledger):
    env = cliff(guarded(rules=FALLS), predictions=True)
    assert walk(env)["action_mask"].all()
    fall_twice(env)
    info = walk(env, UP, RIGHT, RIGHT)
    assert info["action_mask"].tolist() == env.action_masks().tolist() == [1, 1, 0, 1]
    assert [prediction.ok for prediction in info["predictions"]] == [None, None, False, None]
    assert "It would pass if: not cliff(26, down)." in info["vetoes"][DOWN]
    assert (env.check(DOWN).decision, env.check(UP).decision) == ("veto", "allow")
    env.step(DOWN)
    env.reset()
    assert [s["independent"] for s in story(ledger, "falls")["surviving_support"]] == [1, 1, 0]


def test_a_retry_stays_open_until_it_is_taken(guarded, ledger):
    env = cliff(guarded(rules=FALLS, retry_every=4))
    fall_twice(env)
    assert [walk(env)["action_mask"][RIGHT] for _ in range(4)] == [0, 0, 1, 1]
    assert env.step(RIGHT)[-1]["action_mask"][RIGHT] == 0
    assert purposes(ledger, "falls") == ["veto"] * 3 + ["experiment", "veto"]


def test_with_nothing_left_a_rule_gives_way_and_a_policy_does_not(guarded):
    guard = guarded(rules=FALLS, retry_every=0)
    fall_twice(cliff(guard))
    guarded(rules=parse_rules("policy eastward { when go(Way) if Way != right }"))
    assert walk(cliff(guarded()))["action_mask"].tolist() == [0, 1, 0, 0]
    assert not walk(cliff(guard))["action_mask"].any()


def test_the_environments_own_mask_is_kept(guarded):
    guard = guarded(rules=parse_rules("policy never_north { when do(1) }"))
    env = GuardedEnv(
        gymnasium.make("Taxi-v4"), guard, facts=lambda _: [], action=lambda a, _: f"do({a})"
    )
    own = gymnasium.make("Taxi-v4").reset(seed=0)[1]["action_mask"]
    assert own[1]
    assert not own.all()
    assert walk(env)["action_mask"].tolist() == (own * [1, 0, 1, 1, 1, 1]).tolist()


def test_watching_masks_nothing(guarded, ledger):
    env = cliff(guarded(rules=FALLS, mode="watch"), predictions=True)
    fall_twice(env)
    info = walk(env)
    assert info["action_mask"].all()
    assert not any(prediction.rules for prediction in info["predictions"])
    assert (story(ledger, "falls")["status"], purposes(ledger, "falls")) == ("committed", [])


def test_history_is_supplied_on_request(guarded):
    guard = guarded(rules=parse_rules("policy once { when go(Way) if failed_before }"))
    assert walk(cliff(guard), RIGHT)["action_mask"][RIGHT]
    env = cliff(guard, history=True)
    assert not walk(env, RIGHT)["action_mask"][RIGHT]
    assert steps(guard)[-1].changes() == []
    assert walk(env)["action_mask"][RIGHT]


def test_a_random_walker_learns_to_keep_off_the_cliff(guarded):
    env = cliff(guarded(learn=True, retry_every=0))
    env.action_space.seed(0)
    falls = []
    for _ in range(9):
        info, rewards = walk(env, UP, RIGHT), []
        for _ in range(6):
            _, reward, _, _, info = env.step(env.action_space.sample(info["action_mask"]))
            rewards.append(reward)
        falls.append(rewards.count(-100))
    assert sum(falls[:6]) > 0
    assert sum(falls[-3:]) == 0


def test_a_continuous_space_is_recorded_without_a_mask(guarded):
    guard = guarded(rules=parse_rules("policy gently { when push(Force) if Force > 1 }"))
    env = GuardedEnv(
        gymnasium.make("Pendulum-v1"),
        guard,
        facts=lambda _: [],
        action=lambda a, _: f"push({a[0]})",
    )
    with pytest.raises(InputError, match="reset"):
        env.step(np.ones(1))
    assert walk(env, np.ones(1)) == {}
    assert not env.check(np.array([1.5])).is_allowed
    assert [str(step.action) for step in steps(guard)] == ["push(1)"]


def test_a_vector_of_environments_shares_a_guard(guarded):
    guard = guarded(rules=FALLS)
    fall_twice(cliff(guard))
    envs = gymnasium.vector.SyncVectorEnv([lambda: cliff(guard, predictions=True)] * 2)
    envs.reset(seed=0)
    assert envs.step([UP, LEFT])[-1]["action_mask"].tolist() == [[1, 1, 1, 1], [1, 0, 1, 1]]


def test_a_policy_masks_while_the_ledger_fails(guarded, fill_the_disk):
    env = cliff(guarded(rules=parse_rules("policy p { when go(Way) if cliff(_, Way) }")))
    fill_the_disk()
    assert list(walk(env)["action_mask"]) == [1, 0, 1, 1]
