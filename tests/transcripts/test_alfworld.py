"""What the steps of an ALFWorld transcript say, and what is learned from real ones."""

import json

import pytest

from benchmarks.transcripts import part_of
from rulekit import Beliefs, Fact, learn, load_rules, read_log
from rulekit.engine.prediction import predict_each
from rulekit.exchange.formats.transcripts.definitions import with_history
from rulekit.llm.worlds import load_definitions
from tests.transcripts.test_layouts import OPENING

DESK = "> go to desk 1\nOn the desk 1, you see a pen 1."
TAKE = "> take pen 1 from desk 1\nYou pick up the pen 1 from the desk 1."


@pytest.fixture
def play(read):
    """A turn without a reply is refused."""

    def play(*turns, opening=OPENING):
        whole = (turn if "\n" in turn else f"> {turn}\nNothing happens." for turn in turns)
        return read("\n".join([opening, *whole]))

    return play


def truth(state, fact):
    return state.truth(Fact.parse(fact))


def test_the_opening_lists_every_receptacle_and_no_item(play):
    [step] = play(DESK)
    facts = ("receptacle(safe_1)", "receptacle(bed_1)", "item(pen_1)", "in(pen_1, desk_1)")
    assert [truth(step.before, fact) for fact in facts] == [True, False, None, None]
    assert list(map(str, step.changes())) == ["at(desk_1)"]


def test_without_an_opening_any_receptacle_may_exist(play):
    [step] = play(DESK, opening="")
    assert truth(step.before, "receptacle(bed_1)") is None


def test_naming_a_thing_does_not_make_it_exist(play):
    *_, last = play("go to bed 1", "take cd 1 from bed 1", DESK)
    assert not {"bed_1", "cd_1"} & {arg for fact in last.after.true for arg in fact.args}


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("go to the room", 'goto("the room")'),
        ("take hot pen 1 from desk 1", 'take("hot pen 1", desk_1)'),
        ("Go to desk 1", 'command("Go to desk 1")'),
        ("go to desk_1", 'command("go to desk_1")'),
        ("", 'command("")'),
    ],
)
def test_a_malformed_command_is_a_row_but_no_evidence(play, command, action):
    [step] = play(command)
    assert (str(step.action), step.ok, step.error) == (action, False, "malformed command")
    assert step.after == step.before


@pytest.mark.parametrize(
    ("arrival", "errors"),
    [
        ("", [None, None]),
        ("You arrive at loc 5. ", [None, "malformed command"]),
        ("You arrive at desk 1. ", ["malformed command", None]),
    ],
)
def test_a_command_of_the_other_dialect_is_malformed(play, arrival, errors):
    _, *puts = play(
        DESK.replace("On the", f"{arrival}On the"), "put pen 1 in/on safe 1", "move pen 1 to safe 1"
    )
    assert {str(step.action) for step in puts} == {"put(pen_1, safe_1)"}
    assert [step.error for step in puts] == errors


def test_a_refusal_to_go_to_a_possible_neighbour_is_no_evidence(play):
    _, *refused = play(DESK, "go to safe 1", "go to desk 1", "go to bed 1")
    assert [(s.ok, s.is_evidence) for s in refused] == [
        (False, False),
        (False, True),
        (False, True),
    ]


def test_the_agent_is_at_a_neighbour_that_a_refusal_has_shown(play):
    _, first, again, back = play(DESK, "go to safe 1", "go to safe 1", TAKE)
    assert [truth(step.before, "at(safe_1)") for step in (first, again)] == [False, True]
    assert again.is_evidence
    assert truth(back.before, "at(desk_1)") is True


def test_an_unknown_reply_is_no_evidence_and_leaves_the_state_unknown(play, caplog):
    _, odd, cut = play(DESK, "> take pen 1 from desk 1\nGot it!", "> go to safe 1\n")
    assert [(step.ok, step.error) for step in (odd, cut)] == [(None, "unobserved")] * 2
    assert truth(odd.after, "holding(pen_1)") is None
    assert truth(odd.after, "receptacle(bed_1)") is False
    assert "log:1: no evidence in the reply `Got it!`" in caplog.text


def test_the_history_is_about_the_action_and_is_no_change(play):
    first, _, again = play("take pen 1 from desk 1", DESK, TAKE)
    facts = ("failed_before", "succeeded_since(goto)", "called(take)")
    assert [truth(first.after, fact) for fact in facts] == [False] * 3
    assert [truth(again.before, fact) for fact in facts] == [True] * 3
    assert list(map(str, again.changes())) == ["holding(pen_1)", "not in(pen_1, desk_1)"]


@pytest.mark.parametrize("layout", ["reply", "opening first", "observation before"])
def test_a_list_of_steps_is_a_transcript(play, tmp_path, layout):
    turns = [turn.split("\n") for turn in (DESK, "> think: a pen\nOK.", TAKE)]
    actions, replies = zip(*turns, strict=True)
    if layout != "reply":
        replies = OPENING, *replies
        actions = (None, *actions) if layout == "opening first" else (*actions, None)
    steps = [{"action": a, "observation": r} for a, r in zip(actions, replies, strict=True)]
    opening = {"opening": OPENING} if layout == "reply" else {}
    (tmp_path / "steps.json").write_text(json.dumps(opening | {"steps": steps}))
    read = [(step.action, step.after) for step in read_log(tmp_path / "steps.json")]
    assert read == [(step.action, step.after) for step in play(DESK, TAKE)]


def test_learning_from_a_transcript_tests_whether_failures_repeat(tmp_path):
    (tmp_path / "game.txt").write_text(f"{OPENING}\n{DESK}\n> open desk 1\nNothing happens.\n")
    assert "open_fails_again" in learn(tmp_path / "game.txt").beliefs


def test_rules_from_a_few_real_games_foresee_the_failures_of_others(outside_data, tmp_path):
    lines = outside_data("alfworld-logs/knowagent.jsonl").read_text("utf-8").splitlines(True)
    lines = [line for line in lines if part_of(json.loads(line)["name"]) == "dev"]
    seen = {json.loads(line)["name"] for line in lines[:60]}
    others = [line for line in lines[60:110] if json.loads(line)["name"] not in seen]
    (tmp_path / "seen").write_text("".join(lines[:60]), "utf-8")
    (tmp_path / "others").write_text("".join(others), "utf-8")

    learn(tmp_path / "seen", output=tmp_path / "rules")
    steps = read_log(tmp_path / "others")
    found = predict_each(load_rules(tmp_path / "rules"), [(s.before, s.action) for s in steps])
    alarms = [step.ok for step, said in zip(steps, found, strict=True) if said.ok is False]
    assert alarms.count(False) >= 0.98 * len(alarms)
    assert alarms.count(False) >= 0.6 * sum(step.ok is False for step in steps) > 0


def test_a_repeat_rule_that_needed_patching_gives_way_to_the_law(read):
    def game(n, *turns):
        opening = OPENING.replace("safe 1", f"safe {n}")
        return "\n".join([opening, *turns, ""]).replace("safe N", f"safe {n}")

    refused = "> open safe N\nNothing happens."
    opens = "> go to safe N\nThe safe N is closed.\n> open safe N\nYou open the safe N."
    games = [game(n, refused, refused, opens) for n in range(1, 9)]
    beliefs = Beliefs()
    beliefs.add(with_history(load_definitions("alfworld")))
    beliefs.record(read("".join(games)))
    failures = [rule for rule in beliefs.committed().rules if rule.outcome is False]
    assert [list(map(str, rule.conditions)) for rule in failures] == [["not at(Receptacle)"]]
    assert beliefs["open_fails_again"].support > 0
