"""`rulekit ledger add`, `retire`, `strike`, `reinstate` and `edits`."""

from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _ledger(_beside_the_example, rulekit, monkeypatch):
    monkeypatch.setenv("RULEKIT_AUTHOR", "auditor")
    rulekit("audit doors.rules doors.jsonl --ledger l")


def test_a_strike_tells_what_followed_from_it(rulekit):
    result = rulekit("ledger strike l --episode e4 --step 1 --step 2 --reason blurred")
    assert result.code == 0
    assert result.out.startswith(
        "auditor struck steps 1, 2 of episode e4.\n"
        "kick_opens_door was retired, and is now candidate.\n"
    )
    assert "restored as version 3" in result.out
    undone = rulekit("ledger reinstate l --episode e4 --step 2 --reason sharp --json").json
    assert [(r["name"], r["was"], r["status"]) for r in undone["rules"]] == [
        ("kick_opens_door", "candidate", "retired")
    ]
    assert rulekit("ledger verify l").code == 0


def test_a_step_that_bears_on_no_rule_can_be_struck(rulekit):
    result = rulekit("ledger strike l --episode e1 --step 1 --reason blurred")
    assert result.out.endswith("take(key_2).\nNo rule's evidence changes.\n")


def test_an_added_rule_is_judged_at_once_and_only_added_once(rulekit):
    Path("new.rules").write_text(
        "rule takes { when take(K) unless holding(_) then holding(K) }"
        "rule slip { when kick(D) if lokced(D) then fails }"
    )
    result = rulekit("ledger add l new.rules --reason manual --author owner")
    assert result.out.startswith("owner added takes, slip.\n")
    assert "did you mean `locked`?" in result.err
    story = rulekit("why l takes --json").json
    assert (story["status"], story["author"]) == ("committed", "owner")
    assert "already" in rulekit("ledger add l new.rules --reason again").out
    assert len(rulekit("ledger edits l --json").json["edits"]) == 1


def test_edits_are_listed_with_who_and_why(rulekit):
    assert rulekit("ledger edits l").out == "Nobody has edited this ledger.\n"
    rulekit("ledger retire l hands_full --reason", "two hands now")
    [edit] = rulekit("ledger edits l --json").json["edits"]
    assert edit.pop("time") in rulekit("ledger edits l").out
    assert edit == {
        "kind": "retired",
        "author": "auditor",
        "reason": "two hands now",
        "names": ["hands_full"],
        "steps": [],
    }
    assert "hands_full" not in rulekit("export l --to markdown").out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("retire l hands_full", "--reason"),
        ("retire l hands_full hand_ful --reason x", "did you mean `hands_full`"),
        ("retire l kick_opens_door --reason x", "retired already"),
        ("retire nothing hands_full --reason x", "no such ledger"),
        ("strike l --episode e1 --step 0 --step 9 --reason x", "its steps go from 0 to 6"),
        ("add l doors.jsonl --reason x", "this is JSON"),
    ],
)
def test_a_refused_edit_leaves_everything_as_it_was(rulekit, folder, command, message):
    before, result = folder(), rulekit(f"ledger {command}")
    assert (result.code, folder()) == (2, before)
    assert message in result.err
