"""`import` and `facts`, and other formats in the commands that read logs."""

import gzip
import json
from pathlib import Path

import pytest

from tests.exchange.talk import chat

RULES = """
rule sent { when cancel_order(C) if order_id(C, O), status(O, sent) then fails "already sent" }
"""
POLICY = "policy ask_first { when cancel_order(C) requires called(confirm) }"


@pytest.fixture(autouse=True)
def _talks(_beside_the_example, write):
    write("talks", [{"task_id": task, "messages": chat()} for task in (1, 12)])
    write("shop.rules", RULES)


def test_import_says_what_it_read(rulekit):
    done = rulekit("import talks doors.jsonl -o out --json")
    assert [file["format"] for file in done.json["files"]] == ["openai", "native"]
    assert done.json["transitions"] == len(Path("out").read_text().splitlines())
    assert (
        "Wrote 4 transitions in 2 episodes to out; 2 failed." in rulekit("import talks -o out").out
    )


def test_import_goes_from_a_compressed_pipe_to_a_pipe(rulekit):
    rulekit("import talks -o out")
    piped = rulekit("import - -o -", stdin=gzip.compress(Path("talks").read_bytes()))
    assert piped.out == Path("out").read_text()


@pytest.mark.parametrize(
    "command",
    [
        "import talks -o out",
        "learn talks -o out",
        "audit shop.rules talks",
        "predict shop.rules talks",
        "facts talks",
    ],
)
def test_every_command_skips_only_on_request_and_counts(rulekit, write, folder, command):
    write("talks", Path("talks").read_text() + '{"messages": [\n')
    before = folder()
    refused = rulekit(command)
    assert (refused.code, folder()) == (2, before)
    assert refused.err.startswith("error: talks:3: ")
    done = rulekit(f"{command} --skip-unreadable --json")
    assert (done.code, done.json["unreadable"]) == (0, 1)
    assert "skipped 1 unreadable record" in done.err


def test_a_mapping_is_read_and_never_overwritten(rulekit, write):
    write("map.toml", 'ignore_tools = ["get_order"]')
    assert rulekit("import talks --mapping map.toml -o out --json").json["transitions"] == 2
    assert rulekit("import talks --mapping map.toml -o map.toml").code == 2


def test_predict_gives_the_kind_of_error_and_the_violated_policies(rulekit, write):
    write("shop.rules", RULES + POLICY)
    look, cancel, *_ = rulekit("predict shop.rules talks --json").json["predictions"]
    assert (look["error"], look["policies"]) == (None, [])
    assert (cancel["error"], cancel["policies"]) == ("already sent", ["ask_first"])
    assert 'fails "already sent", violates ask_first' in rulekit("predict shop.rules talks").out


def test_facts_lists_episodes_and_then_steps(rulekit):
    assert "2 episodes." in rulekit("facts talks").out
    steps = rulekit("facts talks --episode task1").out
    assert 'failed: already sent  cancel_order: order_id="W1"' in steps
    episodes = rulekit("facts talks --json").json["episodes"]
    assert [(e["group"], e["from"], len(e["steps"])) for e in episodes] == [
        (1, "talks:1", 2),
        (12, "talks:2", 2),
    ]


def test_facts_shows_the_state_of_a_call(rulekit):
    shown = rulekit("facts talks --episode task12 --step 1").out
    assert "Arguments\n  order_id(call_" in shown
    assert 'True before the action\n  status("W1", sent)\n' in shown
    assert "Unknown\n  every other fact\n" in shown
    step = rulekit("facts talks --step 0 --json").json
    assert (step["revealed"], step["added"], step["error"]) == (['status("W1", sent)'], [], None)


def test_facts_shows_what_changed(rulekit, write):
    write("log", json.dumps({"episode": 1, "before": ["p"], "action": "a", "after": ["q"]}))
    shown = rulekit("facts log --step 0").out
    assert "Every other fact is false." in shown
    assert shown.endswith("Added by the action\n  q\n\nRemoved by the action\n  p\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--episode task", "2 episodes start with `task`"),
        ("--episode nine", "the log has no episode `nine`"),
        ("--step 5", "has no step 5; its steps go from 0 to 1"),
    ],
)
def test_facts_names_what_is_not_there(rulekit, options, message):
    done = rulekit(f"facts talks {options}")
    assert (done.code, done.out) == (2, "")
    assert message in done.err
