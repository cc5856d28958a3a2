"""`rulekit diff` on files, packs, ledgers and logs."""

from pathlib import Path

import pytest

from tests.diff.test_changes import rule

NARROWED = """\
changed rule key_opens_door: narrower
    rule key_opens_door {
      when   toggle(Door)
      if     holding(Key), color(Key, C), color(Door, C), locked(Door)
  +   unless jammed(Door)
      then   open(Door), not locked(Door)
    }
  For example:
    state     color(door_1, c_1), color(key_1, c_1), holding(key_1), jammed(door_1), locked(door_1)
    action    toggle(door_1)
    old       open(door_1), not locked(door_1) (by key_opens_door)
    new       nothing

1 difference: 1 changed. The two predict differently.
"""


@pytest.fixture
def _narrowed(write):
    text = Path("doors.rules").read_text("utf-8")
    write(
        "new.rules",
        text.replace("then   open(Door), not", "unless jammed(Door) then open(Door), not"),
    )


@pytest.fixture
def _ledgers(rulekit, write):
    """`early.db` has lived through the start of the log that `late.db` has."""
    write("start.jsonl", "".join(Path("doors.jsonl").read_text("utf-8").splitlines(True)[:3]))
    rulekit("audit doors.rules start.jsonl --ledger early.db")
    rulekit("audit doors.rules doors.jsonl --ledger late.db")


def changes(result):
    return {change["name"]: change for change in result.json["changes"]}


def test_no_difference(rulekit):
    result = rulekit("diff doors.rules doors.rules")
    assert (result.code, result.out) == (0, "No difference.\n")
    assert rulekit("diff doors.rules doors.rules --json").json == {
        "different": False,
        "predictions": "same",
        "changes": [],
        "observed": None,
    }


@pytest.mark.usefixtures("_narrowed")
def test_the_text(rulekit):
    result = rulekit("diff doors.rules new.rules")
    assert (result.code, result.out) == (1, NARROWED)


@pytest.mark.usefixtures("_narrowed")
@pytest.mark.parametrize("log", ["", "--log doors.jsonl"])
def test_predict_takes_the_example_and_agrees(rulekit, write, log):
    example = changes(rulekit(f"diff doors.rules new.rules --json {log}"))["key_opens_door"][
        "example"
    ]
    write("example.jsonl", [example["transition"]])
    for side, path in (("old", "doors.rules"), ("new", "new.rules")):
        (row,) = rulekit(f"predict {path} example.jsonl --json").json["predictions"]
        assert all(row[key] == example[side][key] for key in ("ok", "add", "remove", "rules"))


@pytest.mark.usefixtures("_narrowed")
def test_a_real_transition_says_who_was_right(rulekit):
    result = rulekit("diff doors.rules new.rules --log doors.jsonl --json")
    example = changes(result)["key_opens_door"]["example"]
    assert (example["source"], example["right"]) == ("doors.jsonl", "new")
    assert "jammed(door_4)" in example["transition"]["before"]
    rows = [
        rulekit(f"predict {n}.rules doors.jsonl --json").json["predictions"]
        for n in ("doors", "new")
    ]
    observed = result.json["observed"]
    assert observed["transitions"] == len(rows[0])
    assert observed["disagreements"] == sum(a != b for a, b in zip(*rows, strict=True))
    assert "new was right" in rulekit("diff doors.rules new.rules --log doors.jsonl").out


@pytest.mark.usefixtures("_narrowed")
def test_a_log_is_read_with_the_options_of_other_commands(rulekit, write):
    write("torn.jsonl", Path("doors.jsonl").read_text() + "not json\n")
    command = "diff doors.rules new.rules --log torn.jsonl"
    assert rulekit(command).code == 2
    assert "new was right" in rulekit(f"{command} --skip-unreadable").out


@pytest.mark.parametrize(
    ("old", "new", "outcome", "right"),
    [
        ("fails", "succeeds", {"ok": False}, "old"),
        ("fails", "succeeds", {"ok": False, "error": "timeout"}, "untold"),
        ('fails "full"', 'fails "shut"', {"ok": False, "error": "Shut."}, "new"),
        ("a", "b", {"after": ["a", "b"]}, "both"),
        ("a", "b", {"after": []}, "neither"),
        ("a", "b", {"after": [], "unknown_after": ["a", "b"]}, "untold"),
        ("n(_) rises", "n(_) falls", {"after": ["n(9)"]}, "old"),
        ("n(_) rises by 3", "n(_) rises by 3 within 1", {"after": ["n(9)"]}, "new"),
        ("n(_) rises by 3", "n(_) rises by 4", {"after": ["n(9)"]}, "new"),
        ("reveals a", "reveals b", {"after": [], "unknown_after": ["a"]}, "new"),
    ],
)
def test_verdicts(rulekit, write, old, new, outcome, right):
    write("a.rules", rule(f"then {old}"))
    write("b.rules", rule(f"then {new}"))
    write(
        "log.jsonl",
        [{"episode": 1, "before": ["n(5)"], "action": "act(x)", "after": ["n(5)"]} | outcome],
    )
    result = rulekit("diff a.rules b.rules --log log.jsonl --json")
    assert changes(result)["r"]["example"]["right"] == right
    assert result.json["observed"]["right"][right] == 1


@pytest.mark.usefixtures("_ledgers")
def test_ledgers_differ_in_status_and_are_left_alone(rulekit, folder):
    before = folder()
    result = rulekit("diff early.db late.db --json")
    found = changes(result)
    assert [found["hands_full"][side]["status"] for side in ("old", "new")] == [
        "candidate",
        "committed",
    ]
    assert found["hands_full"]["example"]["source"] == "late.db"
    assert found["kick_opens_door"]["proof"] == "only a committed rule predicts"
    assert "drop_frees_hand" not in found
    assert result.json["observed"]["transitions"] == 23  # the three that both have count once
    assert folder() == before


@pytest.mark.usefixtures("_ledgers")
def test_a_ledger_against_its_pack_and_its_rules(rulekit):
    rulekit("pack create late.db -o late.json")
    assert rulekit("diff late.db late.json").code == 0
    assert (
        "changed rule kick_opens_door: in force -> retired"
        in rulekit("diff doors.rules late.db").out
    )
    assert (
        "changed rule hands_full: committed -> candidate" in rulekit("diff late.json early.db").out
    )


def test_one_side_may_be_piped(rulekit):
    assert rulekit("diff - doors.rules", stdin=Path("doors.rules").read_bytes()).code == 0


def test_it_says_when_it_does_not_know(rulekit, write):
    write("a.rules", rule("if n(X, N), N + N > 4 then fails"))
    write("b.rules", rule("if n(X, N), N > 2 then fails"))
    result = rulekit("diff a.rules b.rules")
    assert result.code == 1
    assert "No example found in" in result.out
    assert "nor a proof" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("doors.rules missing.rules", "missing.rules"),
        ("doors.rules bad.rules", "bad.rules:1:"),
        ("doors.jsonl doors.rules", "not a rule pack"),
        ("doors.rules doors.rules --log bad.rules", "bad.rules"),
        ("- -", "only one file"),
    ],
)
def test_bad_input(rulekit, write, arguments, message):
    write("bad.rules", "rule {")
    result = rulekit(f"diff {arguments}")
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_real_transition_keeps_the_number_that_was_observed(rulekit, write):
    write("a.rules", rule("then n(_) rises by 1"))
    write("b.rules", rule("then n(_) rises by 2"))
    states = {"before": ["n(5)", "dust"], "after": ["n(9)", "dust", "noise"]}
    write("log.jsonl", [{"episode": 1, "action": "act(x)"} | states])
    example = changes(rulekit("diff a.rules b.rules --log log.jsonl --json"))["r"]["example"]
    assert (example["transition"]["before"], example["transition"]["after"]) == (["n(5)"], ["n(9)"])
    assert example["right"] == "neither"


def test_test_blocks_are_no_difference(rulekit, write):
    write("a.rules", rule("then fails"))
    write("b.rules", rule("then fails") + "test t { when act(x) expect fails }")
    assert rulekit("diff a.rules b.rules").code == 0
