"""`why --episode` and `--step`: one decision, one prediction, and one rule's part in them."""

from dataclasses import replace

import pytest

from rulekit import Beliefs, Gate
from rulekit.guard import Guard
from tests.beliefs.doors import OPENS, push, pushes
from tests.guard.shop import POLICY, RULE, Shop

JAMS = "rule jams { when push(D) if jammed(D) then fails }"

REFUTED = """\
At episode live, step 0: push(x).

1 decision:
  prediction push(x)
    opens (version 1, committed; now version 2, committed) applies, and says `open(x)`
      with D = x

What came of push(x):
  predicted  observed
  open(x)    not open(x)  differs
  -          dented(x)

These applied, and had a say:
  opens, as above

The rules as they are now predict nothing.

What it did to the rules:
  opens (version 1): counterexample: this did not bear out `open(x)`
  opens: narrowed: added `unless jammed(D)`, which keeps 2 of 2 supports
"""


def events(document):
    return [(each["rule"], each["event"], each["when"]) for each in document["consequences"]]


def test_the_whole_story_of_a_step(live, rulekit):
    episode = live.episode("live", ["jammed(x)"])
    episode.predict("push(x)")
    episode.record("push(x)", ["jammed(x)", "dented(x)"])
    assert rulekit("why live.ledger --episode live --step 0").out == REFUTED
    step = rulekit("why live.ledger --episode live --step 0 --json").json
    (shaper,) = step["decisions"][0]["rules"]
    assert (shaper["then"], shaper["now"]["version"]) == ({"version": 1, "status": "committed"}, 2)
    assert step["comparison"][0] == {
        "predicted": "open(x)",
        "observed": "not open(x)",
        "agrees": False,
    }
    assert (step["prediction"]["add"], step["prediction_now"]["add"]) == (["open(x)"], [])


def test_all_adds_the_state_and_the_nearest_misses(doors):
    brief, whole = (doors(f"--episode e1 --step 2 {flag}").out for flag in ("", "--all"))
    for detail in ("unmet  color(door_1, blue)", "The state before the action:"):
        assert detail in whole
        assert detail not in brief


def test_an_episode_in_brief(doors):
    assert doors("--episode e4").out.splitlines()[2].split() == [
        *("1", "toggle(door_4)", "-", "-", "key_opens_door:", "counterexample,", "narrowed")
    ]
    steps = doors("--episode e1 --json").json["steps"]
    assert [step["step"] for step in steps if step["decisions"]] == [4]


def test_a_long_episode_is_abridged(live, rulekit):
    live.record(push("long", f"x{n}", step=n) for n in range(70))
    assert rulekit("why live.ledger --episode long").out.endswith(
        "10 more steps, which --all lists\n"
    )
    assert len(rulekit("why live.ledger --episode long --all").out.splitlines()) == 71


def test_a_rule_that_was_added_later_did_not_exist(live, rulekit):
    live.add(OPENS.replace("opens", "late"))
    role = rulekit("why live.ledger late --episode e1 --step 0 --json").json
    assert (role["existed"], role["authority"], role["applies"]) == (False, False, True)
    assert events(role) == [
        ("late", "support", "added later"),
        ("late", "committed", "added later"),
    ]
    assert "It did not exist yet" in rulekit("why live.ledger late --episode e1 --step 0").out
    step = rulekit("why live.ledger --episode e1 --step 0 --json").json
    assert [rule["name"] for rule in step["rules"]] == ["opens"]
    assert step["prediction"]["rules"] == []  # it is this step that committed `opens`


@pytest.mark.parametrize(
    ("rule", "where", "told"),
    [
        ("hands_full", "e1 --step 2", "it is about `take(Item)`"),
        (
            "key_opens_door",
            "e1 --step 2",
            "`color(door_1, blue)` is not met; instead color(door_1, red)",
        ),
        (
            "key_opens_door",
            "e1 --step 6",
            "It was a candidate (version 1), and so had no authority",
        ),
        (
            "key_opens_door",
            "e4 --step 1",
            "As it is now, it does not apply: `unless jammed(door_4)`",
        ),
        ("drop_frees_hand", "e1 --step 4", "support: the rule had shaped this episode"),
    ],
)
def test_one_rule_at_a_step(doors, rule, where, told):
    assert told in doors(f"{rule} --episode {where}").out


def test_the_verdict_of_a_step_is_the_ledgers(doors):
    story = doors("key_opens_door --json").json
    for kind, verdict in (("surviving_support", "support"), ("refutations", "counterexample")):
        for at in story[kind]:
            role = doors(
                f"key_opens_door --episode {at['episode']} --step {at['step']} --json"
            ).json
            assert (role["applies"], role["verdict"]) == (True, verdict)


def test_a_veto_is_explained_on_the_action_that_was_not_taken(rulekit):
    with Beliefs("l", learn=False, gate=Gate(0, 0)) as beliefs:
        beliefs.add(JAMS)
        episode = beliefs.episode("e", ["jammed(x)"])
        episode.predict("push(x)")
        episode.record("push(y)", ["jammed(x)"], ok=True)
        episode.predict("push(x)")
    assert "veto push(x), where it applies" in rulekit("why l jams --episode e --step 0").out
    last = rulekit("why l --episode e --step 1 --json").json
    assert last.keys() == rulekit("why l --episode e --step 0 --json").json.keys()
    assert (last["action"], last["decisions"][0]["rules"][0]["claim"]) == (None, "fails")


def test_a_guards_vetoes_name_their_rule_or_policy(rulekit):
    with Guard("l", rules=replace(RULE, policies=POLICY.policies), learn=False) as guard:
        shop = Shop(guard)
        assert [shop.visit(name=f"c{n}") for n in range(4)][-1] == "vetoed"
        with guard.episode("large"):
            shop.attempt(shop.order(), amount=500)
    assert 'refund(order_id="W' in rulekit("why l --episode c0 --step 1").out
    assert "too_late (version 1, committed)" in rulekit("why l --episode c3 --step 1").out
    assert "small_refunds (a policy)" in rulekit("why l --episode large --step 0").out
    role = rulekit("why l too_late --episode c3 --step 1 --json").json
    assert (role["applies"], role["decisions"][0]["purpose"]) == (None, "veto")


def test_a_struck_step_keeps_what_happened_at_the_time(live, rulekit):
    live.record(pushes("j", start=2))
    for correct in (live.strike, live.reinstate, live.strike):
        correct("e2", 0, author="ann", reason="glare")
    step = rulekit("why live.ledger --episode e2 --step 0 --json").json
    assert step["struck"]
    assert [each["kind"] for each in step["edits"]] == ["struck", "reinstated", "struck"]
    assert events(step) == [
        ("opens", "counterexample", "at the time"),
        ("opens", "narrowed", "at the time"),
        ("opens", "inconclusive", "reheard"),
    ]
    for question in ("", "opens", "--episode e2 --step 0"):
        assert (
            "ann struck step 0 of episode e2, push(d2)"
            in rulekit(f"why live.ledger {question}").out
        )


def test_a_retirement_by_a_person_is_not_the_last_steps_doing(live, rulekit):
    live.retire("opens", author="bo", reason="obsolete")
    step = rulekit("why live.ledger --episode e1 --step 0 --json").json
    assert [event for _, event, _ in events(step)] == ["support", "committed"]
    assert rulekit("why live.ledger opens --json").json["edits"][0]["author"] == "bo"


def test_a_run_is_told_by_what_the_agent_knew(rulekit):
    rulekit("run minigrid-drift --episodes 8 --ledger l")
    (rule, *_) = (r for r in rulekit("why l --json").json["rules"] if r["status"] == "committed")
    story = rulekit(f"why l {rule['name']} --json").json
    birth = story["history"][0]
    step = rulekit(f"why l --episode {birth['episode']} --step {birth['step']} --json").json
    assert (rule["name"], "proposed", "at the time") in events(step)
    with Beliefs("l") as beliefs:
        plan = next(
            d
            for d in beliefs.store.knowledge.provenance.decisions_shaped_by("toggle_makes_open")
            if d.purpose == "plan"
        )
    (decision,) = rulekit(f"why l --episode {plan.episode} --step {plan.step} --json").json[
        "decisions"
    ]
    assert {r["name"]: r["then"] for r in decision["rules"]} == {
        name: {"version": version, "status": "committed"} for name, version in plan.rules.items()
    }


@pytest.mark.parametrize(
    "name", [7, -7, "007", 10**30, "é \"'\\", "a\0b", "\ud800", "\U0001f511", ""]
)
def test_any_name_finds_its_own_episode(live, rulekit, name):
    live.record([push(name, "x"), push("a", "y"), push(10**30 + 1, "z")])
    found = rulekit("why live.ledger --json", f"--episode={name}").json
    assert (found["episode"], [step["action"] for step in found["steps"]]) == (name, ["push(x)"])


def test_a_step_number_that_was_used_twice(live, rulekit):
    live.record([push("e0", "x")])
    result = rulekit("why live.ledger --episode e0 --step 0")
    assert result.out.startswith("At episode e0, step 0: push(x).")
    assert "2 such steps" in result.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--episode e11", "no episode `e11`; did you mean `e1`?"),
        ("--episode monday", "it has e1, e2, e3, e4, e5"),
        ("--episode e1 --step 9", "has no step 9; its steps go from 0 to 6"),
        ("hands_ful --episode e1 --step 0", "did you mean `hands_full`?"),
        ("hands_ful --fallen", "did you mean `hands_full`?"),
        ("--step 1", "--step needs --episode"),
        ("hands_full --episode e1", "name a step with --step"),
        ("--given lit", "--given needs --action"),
        ("--log doors.jsonl", "--log needs --episode and --step"),
        ("--fallen --episode e1", "--fallen does not go with --episode"),
        ("--episode e1 --step 1 --action go --given lit", "--given does not go with --episode"),
        ("--action Go", "`Go` is not a fact"),
        ("--action go --given at(a", "`at(a` is not a fact"),
        ("--log doors.jsonl --episode e9 --step 0", "the log has no episode `e9`"),
        ("--log doors.jsonl --episode e3 --step 5", "its steps go from 0 to 2"),
    ],
)
def test_a_bad_question(doors, line, message):
    result = doors(line)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("name", ["chat-7", "f00d", "chat-7-f00d"])
def test_the_start_or_the_end_of_a_name_will_do(live, rulekit, name):
    for episode in ("chat-7-f00d", "chat-70-beef"):
        live.episode(episode, []).record("push(x)", ["open(x)"])
    assert rulekit("why live.ledger --json --episode", name).json["episode"] == "chat-7-f00d"
    assert "episode chat-7-f00d" in rulekit("graph live.ledger --to dot --episode", name).out
    struck = rulekit("ledger strike live.ledger --step 0 --reason blurred --episode", name)
    assert "struck step 0 of episode chat-7-f00d" in struck.out


def test_a_name_that_could_mean_two_episodes_strikes_neither(live, rulekit):
    for episode in ("chat-1", "chat-2"):
        live.episode(episode, []).record("push(x)", ["open(x)"])
    result = rulekit("ledger strike live.ledger --step 0 --reason blurred --episode chat")
    assert (result.code, result.err) == (2, "error: `chat` could mean 2 episodes: chat-1, chat-2\n")
    assert rulekit("ledger edits live.ledger --json").json["edits"] == []


def test_a_row_of_a_log_by_the_start_of_its_episode(rulekit, write):
    row = '{"episode": "chat-%s", "before": [], "action": "take(key_%s)"}\n'
    write("chats.jsonl", row % ("10-a", 1) + row % ("1-b", 2))
    found = rulekit("why doors.rules --log chats.jsonl --episode chat-1 --step 0 --json").json
    assert (found["episode"], found["action"]) == ("chat-1-b", "take(key_2)")
