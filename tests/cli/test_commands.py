"""`check`, `audit`, `predict`, `learn` and `why`, on the example."""

import gzip
import json
import re
from pathlib import Path

import pytest

from rulekit import load_rules

AUDIT = "audit doors.rules doors.jsonl"
UNBOUND = "rule r { when take(Item) then holding(Itme) }"
NEVER_AT_RISK = "rule r { when take(X) if holding(X) then holding(X) }"


def example_lines():
    return Path("doors.jsonl").read_text().splitlines(keepends=True)


def test_the_example_is_clean(rulekit):
    done = rulekit("check doors.rules --strict")
    assert (done.code, done.out, done.err) == (0, "No problems found.\n", "")


@pytest.mark.parametrize(
    ("text", "flag", "code", "summary"),
    [
        (UNBOUND, "", 2, "1 error, 0 warnings"),
        (NEVER_AT_RISK, "", 0, "0 errors, 1 warning"),
        (NEVER_AT_RISK, "--strict", 1, "0 errors, 1 warning"),
    ],
)
def test_check_exit_codes(rulekit, write, text, flag, code, summary):
    write("r.rules", text)
    done = rulekit(f"check doors.rules r.rules {flag}")
    assert done.code == code
    assert done.out.startswith("r.rules:1:")
    assert done.out.splitlines()[-1] == summary


def test_check_json_from_standard_input(rulekit):
    done = rulekit("check - --json", stdin=UNBOUND.encode())
    [found] = done.json["diagnostics"]
    assert (found["file"], found["line"], found["column"]) == ("<stdin>", 1, 39)
    assert (done.code, found["hint"]) == (2, "did you mean `Item`?")


def test_audit_json(rulekit):
    done = rulekit(AUDIT, "--json")
    keys = ("status", "support", "counterexamples", "inconclusive")
    assert {name: tuple(map(rule.get, keys)) for name, rule in done.rules.items()} == {
        "key_opens_door": ("committed", 4, 1, 0),
        "hands_full": ("committed", 3, 0, 0),
        "drop_frees_hand": ("candidate", 2, 0, 0),
        "kick_opens_door": ("retired", 0, 4, 0),
    }
    assert "jammed(Door)" in done.rules["key_opens_door"]["text"]
    assert (done.code, done.err) == (1, "")


def test_audit_says_what_went_wrong_and_where(rulekit):
    out = rulekit(AUDIT).out
    assert re.search(r"episode e4, step 1: narrowed: .*jammed\(Door\)", out)
    assert "drop_frees_hand: lacks independent support" in out
    assert out.endswith("4 rules, 23 transitions; 2 met a counterexample.\n")


def test_audit_without_a_counterexample_is_exit_0(rulekit, write):
    write("r.rules", "rule full { when take(X) if holding(Y) then fails }")
    done = rulekit("audit r.rules doors.jsonl")
    assert (done.code, done.out.splitlines()[1].split()) == (0, ["full", "committed", *"300"])


def test_audit_warns_of_names_that_the_log_never_uses(rulekit, write):
    write(
        "r.rules",
        "rule a { when tgogle(D) then open(D) }\n"
        "rule b { when take(X) if holding(X, Y) then fails }",
    )
    assert rulekit("audit r.rules doors.jsonl").err.splitlines() == [
        "warning: a: the log has no action `tgogle`; did you mean `toggle`?",
        "warning: b: the log has no fact `holding` with 2 arguments; it has one with 1",
    ]


@pytest.mark.parametrize("command", ["audit", "predict"])
def test_empty_files_are_valid_and_remarked_on(rulekit, write, command):
    write("empty", "")
    done = rulekit(f"{command} empty empty --json")
    assert (done.code, next(iter(done.json.values()))) == (0, [])
    assert "no transitions" in done.err
    assert "no rules" in done.err


@pytest.mark.parametrize("command", ["audit", "predict"])
def test_steps_out_of_order_are_remarked_on(rulekit, write, command):
    write("log", [{"episode": 1, "step": n, "action": "a", "after": []} for n in (0, 2, 1)])
    assert "in episode `1`, step 1 follows step 2" in rulekit(f"{command} doors.rules log").err


def test_several_logs_standard_input_and_gzip_are_one_log(rulekit, write):
    lines = example_lines()
    write("a", "".join(lines[:3]))
    write("c", [[json.loads(line) for line in lines[9:]]])
    middle = gzip.compress("".join(lines[3:9]).encode())
    pieces = rulekit("audit doors.rules a - --json c", stdin=middle)
    assert pieces.json == rulekit(AUDIT, "--json").json


def test_a_ledger_skips_what_it_has_and_takes_what_was_added(rulekit, write):
    write("log", "".join(example_lines()[:3]))
    rulekit("audit doors.rules log --ledger l")
    write("log", "".join(example_lines()))
    grown, again = (rulekit("audit doors.rules log --ledger l --json") for _ in range(2))
    assert grown.err == "skipped 3 lines that the ledger had already\n"
    assert again.err == "skipped 23 lines that the ledger had already\n"
    assert grown.json == again.json == rulekit(AUDIT, "--json").json


def test_predict_json(rulekit):
    rows = rulekit("predict doors.rules doors.jsonl --json").json["predictions"]
    assert len(rows) == 23
    assert [(row["step"], row["ok"], row["rules"]) for row in rows[2:4]] == [
        (2, None, []),
        (3, False, ["hands_full"]),
    ]
    assert rows[6] == {
        "episode": "e1",
        "step": 6,
        "action": "toggle(door_1)",
        "ok": None,
        "add": ["open(door_1)"],
        "remove": ["locked(door_1)"],
        "rules": ["key_opens_door"],
    }


def test_predict_needs_no_after_and_lists_effects_that_hold_already(rulekit, write):
    write("log", [{"episode": 7, "before": ["locked(d)", "open(d)"], "action": "kick(d)"}])
    assert rulekit("predict doors.rules log").out.splitlines() == [
        "episode  step  action   expected  rules",
        "7           0  kick(d)  open(d)   kick_opens_door",
    ]


def test_learn_writes_the_committed_rules_and_they_predict(rulekit):
    learned = rulekit("learn doors.jsonl -o out.rules --json")
    committed = [name for name, rule in learned.rules.items() if rule["status"] == "committed"]
    assert [rule.name for rule in load_rules("out.rules").rules] == committed
    last = rulekit("predict out.rules doors.jsonl --json").json["predictions"][-2:]
    assert [row["add"] for row in last] == [["holding(key_8)"], ["open(door_5)"]]


def test_learn_marks_candidates_and_can_write_to_standard_output(rulekit, write, folder):
    write("log", "".join(example_lines()[:2]))
    before = folder()
    assert rulekit("learn log -o -").out == "# No rule has passed the gate.\n"
    assert rulekit("learn log -o - --include-candidates").out.startswith("# candidate")
    assert folder() == before


def test_learn_says_what_it_wrote(rulekit):
    out = rulekit("learn doors.jsonl -o out.rules.gz").out
    assert out.endswith(f"Wrote {len(load_rules('out.rules.gz').rules)} rules to out.rules.gz.\n")


def test_why_lists_the_rules_or_tells_of_one(rulekit, folder):
    audited = rulekit(AUDIT, "--ledger", "l", "--json")
    before = folder()
    assert rulekit("why l --json").json == {"rules": audited.json["rules"]}
    assert re.search("kick_opens_door +retired", rulekit("why l").out)
    assert "lacks independent support" in rulekit("why l drop_frees_hand --all").out
    assert len(rulekit("why l --json key_opens_door").json["versions"]) == 2
    wrong = rulekit("why l hands_ful")
    assert (wrong.code, wrong.out) == (2, "")
    assert "did you mean `hands_full`?" in wrong.err
    assert folder() == before
