"""`rulekit test`: exit codes, choosing tests, and its reports."""

from pathlib import Path

import pytest
from junitparser import Error, Failure, JUnitXml

WRONG = 'import "doors.rules"\ntest kicks "{}" {{ when kick({}) expect fails }}\n'


def cases(name):
    return {case.name: case for suite in JUnitXml.fromfile(name) for case in suite}


def test_the_example_passes(rulekit):
    result = rulekit("test doors.test.rules")
    assert (result.code, result.out) == (0, "5 passed, 0 failed\ncoverage: 3 of 4 rules (75%)\n")
    shown = rulekit("test doors.test.rules -v --coverage").out
    assert "doors.test.rules:7: ok matching_key_opens" in shown
    assert ": rule kick_opens_door never applied" in shown
    assert rulekit("check --strict doors.test.rules").code == 0


def test_a_failure_is_exit_1(rulekit, write):
    write("t.rules", WRONG.format("", "d").replace("fails", "open(d)"))
    result = rulekit("test t.rules --json")
    [test] = result.json["tests"]
    assert (result.code, result.json["ok"], result.json["failed"]) == (1, False, 1)
    assert (test["file"], test["line"], test["predicted"]) == ("t.rules", 2, [])
    [obstacle] = test["unmet"][0]["obstacles"]
    assert (obstacle["name"], obstacle["reason"]) == ("kick_opens_door", "`locked(d)` is not met")


@pytest.mark.parametrize(("least", "code"), [("75", 0), ("75.1%", 1), ("0.8", 2), ("101", 2)])
def test_minimum_coverage(rulekit, least, code):
    result = rulekit(f"test doors.test.rules --min-coverage {least}")
    assert (result.code, "kick_opens_door" in result.out) == (code, code == 1)


def test_filters(rulekit):
    document = rulekit("test doors.test.rules -k key_*s -k dropping --json").json
    assert (document["passed"], document["skipped"]) == (3, 2)
    result = rulekit("test doors.test.rules -k matching_key_opnes")
    assert (result.code, "did you mean `matching_key_opens`?" in result.err) == (2, True)


def test_no_tests_is_no_success(rulekit):
    result = rulekit("test doors.rules --junit out.xml")
    assert (result.code, result.out, "no tests in doors.rules" in result.err) == (2, "", True)
    assert JUnitXml.fromfile("out.xml").errors == 1
    assert rulekit("test doors.rules --json").json["ok"] is False


def test_each_test_and_rule_counts_once_however_it_is_reached(rulekit, write):
    Path("d/tests").mkdir(parents=True)
    write("d/w.rules", "rule r { when go(X) then at(X) } test own { when go(a) expect at(a) }")
    for name in "ab":
        test = f"test {name} {{ when go(b) expect at(b) }}"
        write(f"d/tests/{name}.rules", f'import "../w.rules" {test}')
    for paths in ("d", "d/tests", "d d/w.rules"):
        document = rulekit(f"test {paths} --json").json
        assert sorted(test["name"] for test in document["tests"]) == ["a", "b", "own"]
        [rule] = document["coverage"]["rules"]
        assert (rule["file"], len(rule["tests"])) == ("d/w.rules", 3)


def test_a_broken_file_is_exit_2_while_the_others_run(rulekit, write):
    write("bad.rules", "test t { when go(X) expect fails }")
    result = rulekit("test bad.rules doors.test.rules")
    assert (result.code, "bad.rules:1:18: error" in result.err) == (2, True)
    assert "5 passed, 0 failed, 1 file with errors" in result.out


def test_standard_input(rulekit):
    result = rulekit("test -", stdin=WRONG.format("", "d").encode())
    assert (result.code, result.out.split("\n")[0]) == (1, "<stdin>:2: FAILED kicks")


def test_junit_is_read_by_a_real_reader_whatever_the_text(rulekit, write):
    nasty = r"<&]]>\u0000\u001b\ud800\uffff é"
    write("t<\x01.rules", WRONG.format(nasty, f'"{nasty}"'))
    write("bad.rules", "type \x02")
    line = "test t<\x01.rules bad.rules doors.test.rules --min-coverage 100 --junit out.xml"
    assert rulekit(line).code == 2
    report, found = JUnitXml.fromfile("out.xml"), cases("out.xml")
    assert (report.tests, report.failures, report.errors) == (8, 2, 1)
    assert found["matching_key_opens"].is_passed
    kinds = [type(found[name].result[0]) for name in ("kicks", "coverage", "load")]
    assert kinds == [Failure, Failure, Error]
    assert "<&]]>" in found["kicks"].result[0].text


@pytest.mark.parametrize("target", ["doors.test.rules", "doors.rules", "gone/out.xml"])
def test_junit_overwrites_no_rules(rulekit, folder, target):
    before = folder()
    assert rulekit(f"test doors.test.rules --junit {target}").code == 2
    assert folder() == before


@pytest.mark.parametrize(
    "line",
    [
        "audit {} doors.jsonl --json",
        "predict {} doors.jsonl --json",
        *(f"export {{}} --to {form}" for form in ("pddl", "asp", "markdown", "json")),
    ],
)
def test_other_commands_do_not_see_tests(rulekit, line):
    before = rulekit(line.format("doors.rules"))
    with open("doors.rules", "a") as file:
        file.write("test secret { when kick(d) expect fails }\n")
    assert rulekit(line.format("doors.rules")) == before
    assert before.out
