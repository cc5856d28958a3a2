"""Every actor keeps to the budget. What the world was made to do is the witness."""

import json
from pathlib import Path

import pytest

from rulekit import Beliefs, InputError, parse_rules, run
from rulekit.beliefs.intake import take_on_trust
from rulekit.cli import main
from rulekit.loop.agent import Agent
from rulekit.loop.choices import Habits
from rulekit.loop.risk.budget import EXPERIMENTS, Budget, Limits
from tests.acting.players import LAMPS, play, recipe_with, records
from tests.acting.test_resuming import interrupted
from tests.acting.test_verified import FIND, HEAT, HELD, trusting
from tests.loop.workshop import Workshop

CELLAR = Path(__file__).parents[2] / "examples" / "cellar.toml"


def taken(ledger, name):
    """The purpose of each step that took this action."""
    last = (step["choices"][-1] for step in records(ledger, "acted"))
    return [choice["purpose"] for choice in last if choice["action"].startswith(f"{name}(")]


def lamps_with(folder, risk):
    world = json.dumps(f"{LAMPS.with_suffix('.py')}:Lamps")
    (path := folder / "lamps.toml").write_text(f"world = {world}\nagent.steps = 12\n[risk]\n{risk}")
    return path


def test_a_ledger_goes_on_from_what_it_has_spent(ledger):
    first = run(CELLAR, episodes=2, ledger=ledger, budget=5).risk
    assert (first.spent, first.left, first.unaffordable) == (4, 1, ("chill",))
    second = run(CELLAR, episodes=2, ledger=ledger, budget=6).risk
    assert (second.spent, second.left) == (2, 0)
    assert (len(taken(ledger, "chill")), taken(ledger, "uncork")) == (3, [])
    assert first.refused + second.refused == len(records(ledger, "answered")) == 2


def test_each_irreversible_step_had_its_own_yes(ledger):
    answers = iter([True, False, True, False])
    risk = run(CELLAR, episodes=3, ledger=ledger, approve=lambda request: next(answers)).risk
    assert [request.is_granted for request in risk.requests][:3] == [True, False, True]
    assert risk.irreversible == len(taken(ledger, "uncork")) == 2
    assert "refused" in {decision["purpose"] for decision in records(ledger, "decided")}
    decided = {(d["episode"], d["step"]): d["rules"] for d in records(ledger, "decided")}
    assert all(decided[each.episode, each.step] == each.rules for each in risk.experiments)
    assert any(each.rules for each in risk.experiments)


def test_a_resumed_run_neither_asks_nor_pays_again(tmp_path):
    options = {"episodes": 1, "approve": lambda request: request.step > 10}
    whole = run(CELLAR, ledger=tmp_path / "whole", **options).risk
    with interrupted(after := whole.requests[0].asked.step + 1):
        run(CELLAR, ledger=tmp_path / "parts", **options)
    assert after not in [each.step for each in whole.experiments]
    run(CELLAR, ledger=tmp_path / "parts", **options)
    assert records(tmp_path / "parts") == records(tmp_path / "whole")


def test_one_yes_is_not_spent_twice_by_resuming(tmp_path, caplog):
    options = {"episodes": 1, "approve": lambda request: True}
    recipe = lamps_with(tmp_path, 'irreversible = ["plug"]')
    with interrupted(run(recipe, **options).risk.experiments[0].step + 1):
        run(recipe, ledger=tmp_path / "l", **options)
    assert [each.episode for each in run(recipe, ledger=tmp_path / "l", **options).episodes] == [2]
    assert "would repeat an irreversible step" in caplog.text


def test_a_committed_plan_is_neither_asked_about_nor_charged(tmp_path):
    run(LAMPS, episodes=6, save_pack=(pack := tmp_path / "lamps.pack"))
    recipe = lamps_with(tmp_path, 'irreversible = ["switch"]\ncosts = { plug = 1 }')
    result = run(recipe, episodes=1, pack=pack, ledger=(ledger := tmp_path / "l"))
    assert result.episodes[0].success
    assert set(taken(ledger, "switch") + taken(ledger, "plug")) == {"plan"}
    assert result.risk.experiments == ()


@pytest.mark.parametrize("control", ["no-rules", "stale", "no-gate"])
def test_the_controls_keep_to_it_too(control):
    result = run(CELLAR, episodes=1, control=control, budget=2)
    assert not result.episodes[0].success
    assert result.risk.spent <= 2


@pytest.mark.parametrize("is_approved", [False, True])
def test_in_a_world_seen_in_parts(is_approved, ledger):
    limits = Limits.of(4, {"unlatch": 1}, ["rub"], lambda request: is_approved)
    with Beliefs(ledger) as beliefs:
        budget = Budget(beliefs.store, limits)
        agent = Agent(Workshop(0), beliefs, habits=Habits(steps=25), budget=budget)
        assert [agent.play(number).steps > 0 for number in (1, 2, 3)] == [True] * 3
        account = budget.account()
    rubs, latches = (sum(p in EXPERIMENTS for p in taken(ledger, n)) for n in ("rub", "unlatch"))
    assert 0 < latches == account.spent <= 4
    assert account.requests
    assert rubs == account.irreversible == len(account.requests) * is_approved


@pytest.mark.parametrize("is_approved", [False, True])
def test_a_look_that_serves_a_probe_is_part_of_it(is_approved, ledger):
    look = "rule shows { when study(T) if gripped(T) then reveals sharp(T), reveals oiled(T) }"
    with Beliefs(ledger) as beliefs:
        with beliefs.store.writing() as knowledge:
            take_on_trust(knowledge, parse_rules(look), {"shows": "a test"}, "a test")
        budget = Budget(beliefs.store, Limits.of(0, {}, ["study"], lambda request: is_approved))
        Agent(Workshop(0), beliefs, habits=Habits(steps=25), budget=budget).play(1)
        account = budget.account()
    assert any("shows" in request.asked.rules for request in account.requests)
    assert (
        len(taken(ledger, "study")) == account.irreversible == len(account.requests) * is_approved
    )


@pytest.mark.parametrize(
    ("risk", "approve", "expected"),
    [
        ("costs = { heat = 1 }\nbudget = 1", None, ["veto", "retry"]),
        ("costs = { heat = 1 }", None, ["veto"] * 2 + ["model"]),
        ('irreversible = ["heat"]', lambda request: True, ["veto", "retry"]),
        ('irreversible = ["heat"]', None, ["veto", "refused", "model"]),
    ],
)
def test_a_model_that_insists_on_a_vetoed_action(risk, approve, expected, tmp_path):
    ledger, recipe = trusting(tmp_path / "l", HELD), recipe_with(tmp_path, steps=2)
    recipe.write_text(f"{recipe.read_text()}\n[risk]\n{risk}")
    options = {"actor": "verified", "episodes": 1, "approve": approve}
    result, _ = play(FIND, HEAT, HEAT, FIND, recipe=recipe, ledger=ledger, **options)
    assert [decision["purpose"] for decision in records(ledger, "decided")][1:] == expected
    assert len(result.risk.experiments) == expected.count("retry")


def test_what_the_command_prints(capsys):
    assert main(["run", str(CELLAR), "--episodes", "1", "--budget", "3"]) == 0
    printed = capsys.readouterr().out
    assert "Experiments spent 2, and 1 of the budget of 3 is left." in printed
    assert "too little to experiment with chill" in printed
    assert "a no because there was nobody to ask" in printed
    assert main(["run", str(CELLAR), "--episodes", "1", "--budget", "inf", "--json"]) == 0
    risk = json.loads(capsys.readouterr().out)["risk"]
    assert (risk["budget"], risk["left"], risk["irreversible"]) == (None, None, 0)
    assert risk["spent"] == 2 * len(risk["experiments"]) > 0
    assert risk["asked"] == risk["refused"] == len(risk["requests"]) > 0


def test_without_marks_nothing_is_said_of_risk():
    assert "risk" not in run(LAMPS, episodes=1).to_json()


@pytest.mark.parametrize(
    ("risk", "message"),
    [
        ("budgit = 3", "did you mean `budget`"),
        ("budget = nan", "must be a number"),
        ('irreversible = "switch"', "a list"),
        ('costs = { plug = "dear" }', "cost of `plug`"),
    ],
)
def test_a_bad_recipe(risk, message, tmp_path):
    with pytest.raises(InputError, match=f"lamps.toml:4: .*{message}"):
        run(lamps_with(tmp_path, risk))


def test_a_misspelt_mark_is_pointed_out(tmp_path, caplog):
    run(lamps_with(tmp_path, 'irreversible = ["swich"]'), episodes=2)
    (warning,) = caplog.messages
    assert "did you mean `switch`" in warning
