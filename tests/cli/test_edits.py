"""`rulekit ledger add`, `retire`, `strike`, `reinstate` and `edits`."""

from pathlib import Path

import pytest

from rulekit import Beliefs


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


def test_a_rule_and_a_policy_of_one_name_are_kept_apart(rulekit, write):
    write("p.rules", "policy hands_full { when take(X) if heavy(X) }")
    rulekit("ledger add l p.rules --reason safety")
    told = rulekit("why l --action take(x) --given heavy(x) --json").json["rules"]
    assert [(each["kind"], each["applies"]) for each in told] == [("policy", True), ("rule", False)]
    refused = rulekit("ledger retire l hands_full --reason done")
    assert (refused.code, "'policy hands_full'" in refused.err) == (2, True)
    for kind, policies, status in (("policy", 0, "committed"), ("rule", 1, "retired")):
        rulekit("ledger add l p.rules --reason safety")
        with Beliefs("l") as beliefs:
            beliefs.retire(f"{kind} hands_full", author="auditor", reason="done")
            assert len(beliefs.committed().policies) == policies
            assert beliefs["hands_full"].status == status
    assert rulekit("ledger verify l").code == rulekit("report l -o l.html").code == 0


def test_one_policy_cannot_redefine_what_another_rests_on(rulekit, write):
    write("a.rules", "derive bad(X) { if heavy(X) } policy a { when take(X) if bad(X) }")
    write("b.rules", "derive bad(X) { if hot(X) } policy b { when drop(X) if bad(X) }")
    rulekit("ledger add l a.rules --reason safety")
    result = rulekit("ledger add l b.rules --reason safety")
    assert (result.code, "policy `a` rests on another meaning of `bad`" in result.err) == (2, True)
    assert "It violates a." in rulekit("why l --action take(x) --given heavy(x)").out


def test_a_ledger_with_only_some_words_declared_can_be_written_out(rulekit, write):
    write("w.rules", "fluent wet(any) action wipe(any) is irreversible")
    rulekit("ledger add l w.rules --reason marks")
    assert rulekit("pack create l -o l.json").code == 0
    rulekit("learn doors.jsonl --ledger l -o out.rules")
    assert "action toggle(any)" in Path("out.rules").read_text()
    assert rulekit("check out.rules").code == 0


def test_a_rule_that_a_person_retired_stays_so_and_has_no_successor(rulekit, write):
    write("idle.rules", "rule idle { when take(X) if holding(X) then fails }")
    write("twin.rules", "rule twin { when take(X) if holding(Y) then fails }")
    rulekit("ledger add l idle.rules --reason hunch")
    assert "It has never applied. To see what stopped it at take(" in rulekit("why l idle").out
    rulekit("ledger retire l idle --reason slip")
    rulekit("ledger add l twin.rules --reason better")
    assert rulekit("why l twin --json").json["status"] == "committed"
    assert rulekit("why l idle --json").json["successor"] is None
    assert "`idle` stays retired" in rulekit("ledger add l idle.rules --reason again").err


def test_a_corrected_line_can_be_struck_apart_from_the_misread_one(rulekit, write):
    strike = "ledger strike l --episode e1 --step 1 --reason blurred --json"
    rulekit(strike)
    write("fixed.jsonl", [{"episode": "e1", "step": 1, "action": "wait", "after": []}])
    rulekit("audit doors.rules fixed.jsonl --ledger l")
    assert [step["action"] for step in rulekit(strike).json["edits"][0]["steps"]] == ["wait"]


@pytest.mark.parametrize(
    "command",
    [
        "graph l --to dot -o",
        "export l --to json -o",
        "pack create l -o",
        "learn doors.jsonl -o",
        "import doors.jsonl -o",
        "test doors.test.rules --junit",
        "run lamps.toml --save-pack",
    ],
)
def test_no_output_replaces_another_ledger(rulekit, command):
    Path("other").write_bytes(content := Path("l").read_bytes())
    assert (rulekit(f"{command} other").code, Path("other").read_bytes()) == (2, content)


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
