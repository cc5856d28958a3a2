"""Users' values keep their meaning, and their text is shown as text."""

import itertools
import json

import pytest

from rulekit import Fact

ESCAPE = "\x1b[2J"
MARKUP = "[bold]:smile:[/x]"

# Each value, and a neighbour that a careless reader would take for it.
VALUES = {
    "huge": ("1" + "0" * 5000, "1" + "0" * 4999 + "1"),
    "beyond a float": ("9007199254740993", "9007199254740992"),
    "beyond clingo": ("4294967297", "1"),
    "decimal": ("0.1", "0.10000000000000000001"),
    "exponent": ("-1e400", "-1e401"),
    "number or string": ('"1"', "1"),
    "tab": (r'"a\tb"', '"a b"'),
    "quotes": (r'"say \"hi\", \\ (ok)"', r'"say \"hi\", (ok)"'),
    "nul": (r'"a\u0000b"', r'"a\u0000c"'),
    "line ends": (r'"a\r\n\u2028"', r'"a\n\u2028"'),
    "lone surrogate": (r'"\ud800"', r'"\ud801"'),
    "scripts": ('"Ключ 鍵 😀"', '"ключ 鍵 😀"'),
    "keyword": ('"not"', '"_"'),
}


@pytest.mark.parametrize(("value", "neighbour"), VALUES.values(), ids=VALUES)
def test_a_value_survives_learning_the_ledger_and_prediction(rulekit, write, value, neighbour):
    def line(n, code, works):
        before = [f"code(d{n}, {code})"]
        after = before + [f"shows(d{n}, {value})"] * works
        return {"episode": n, "before": before, "action": f"press(d{n})", "after": after}

    write("log", [line(n, value, True) for n in range(4)])
    assert rulekit("learn log -o out --ledger l").code == 0
    assert rulekit("why l --json").rules == rulekit("learn log -o out --json").rules
    [first, *_] = rulekit("predict out log --json").json["predictions"]
    assert list(map(Fact.parse, first["add"])) == [Fact.parse(f"shows(d0, {value})")]

    write("r", f"rule r {{ when press(D) if code(D, {value}) then shows(D, {value}) }}")
    write("log", [line(0, value, True), line(1, neighbour, False)])
    rule = rulekit("audit r log --json").rules["r"]
    assert (rule["support"], rule["counterexamples"]) == (1, 0)


@pytest.mark.parametrize("episode", [10**30, "\ud800", "a\0b", "鍵", ""], ids=ascii)
def test_an_episode_keeps_its_name(rulekit, write, episode):
    write("log", [{"episode": episode, "before": ["locked(d)"], "action": "kick(d)", "after": []}])
    rulekit("audit doors.rules log --ledger l")
    [told] = rulekit("why l kick_opens_door --json").json["refutations"]
    [predicted] = rulekit("predict doors.rules log --json").json["predictions"]
    assert told["episode"] == predicted["episode"] == episode


@pytest.mark.parametrize("columns", [None, 200], ids=["pipe", "terminal"])
def test_text_is_neither_markup_nor_an_escape(rulekit, write, columns):
    text = MARKUP + ESCAPE
    door = json.dumps(text)
    line = {"episode": text, "before": [f"locked({door})"], "action": f"kick({door})", "after": []}
    write("log", [line])
    write(f"{ESCAPE}.rules", f"# {text}\nrule {text}")
    write("other", [{"episode": 1, "action": text, "after": []}])
    for command in [
        ("audit doors.rules log --ledger l",),
        ("predict doors.rules log",),
        ("why l kick_opens_door",),
        ("why l", text),
        ("check", f"{ESCAPE}.rules"),
        ("check", text),
        ("audit", f"{ESCAPE}.rules", "log"),
        ("audit doors.rules other",),
        ("run", text),
        ("demo", text),
    ]:
        done = rulekit(*command, columns=columns)
        assert MARKUP in done.out + done.err, command
        assert "\x1b" not in done.out + done.err, command


@pytest.mark.parametrize("columns", [60, 80])
def test_everything_fits_a_terminal(rulekit, columns):
    for command in [
        "audit doors.rules doors.jsonl --ledger l",
        "predict doors.rules doors.jsonl",
        "why l key_opens_door",
    ]:
        out = rulekit(command, columns=columns).out
        assert max(map(len, out.splitlines())) <= columns, command
        assert "…" not in out


def test_remarks_go_beside_the_rows_where_there_is_room(rulekit):
    row = rulekit("audit doors.rules doors.jsonl", columns=120).out.splitlines()[1]
    assert row.rstrip().endswith("0  narrowed to version 2")


def test_a_piped_table_lines_up_wide_letters_and_cuts_nothing(rulekit, write):
    write("log", [{"episode": name, "action": "a"} for name in ("鍵鍵鍵鍵", "e", "x" * 100)])
    assert rulekit("predict doors.rules log").out.splitlines()[1:] == [
        "鍵鍵鍵鍵     0  a       -",
        "e            0  a       -",
        "x" * 100 + "     0  a       -",
    ]


def test_progress_goes_to_standard_error(rulekit, monkeypatch):
    clock = itertools.count(step=10)
    monkeypatch.setattr("rulekit.cli.output.time.monotonic", lambda: next(clock))
    done = rulekit("audit doors.rules doors.jsonl --json")
    assert (len(done.rules), done.err) == (4, "auditing: 23 of 23\n")
