"""A rule or a policy that would explode is stopped and named, and the others go on."""

import json
from itertools import permutations

import pytest

from rulekit import parse_rules
from rulekit.guard import Guard

EXPLOSIVE = "when go(X) if item(A), item(B), item(C), item(D), item(E)"
HONEST = "rule honest { when go(X) then there(X) }"
WIDE = f"rule wide {{ {EXPLOSIVE} then there(X) }}"
ITEMS = [f"item(n{n})" for n in range(100)]


def log(before, action="go", ok=True):
    lines = (
        {"episode": n, "before": before, "action": f"{action}(n{n})", "ok": ok}
        | {"after": [*before, f"there(n{n})"]}
        for n in range(2)
    )
    return "\n".join(map(json.dumps, lines))


@pytest.fixture(autouse=True)
def _files(write):
    write("wide.rules", f"{WIDE}\n{HONEST}")
    write("items.jsonl", log(ITEMS))
    write("policy.rules", f"policy wide {{ {EXPLOSIVE} }}")


def test_an_audit_retires_it(rulekit):
    result = rulekit("audit wide.rules items.jsonl --json")
    assert [rule["status"] for rule in result.json["rules"]] == ["retired", "committed"]
    assert result.json["stopped"] == ["wide"]
    assert "the rule `wide` was stopped" in result.err
    assert "stopped as too costly" in rulekit("audit wide.rules items.jsonl").out


def test_it_has_no_say_in_a_prediction(rulekit):
    found = rulekit("predict wide.rules items.jsonl --json").json
    assert [each["rules"] for each in found["predictions"]] == [["honest"]] * 2
    assert found["stopped"] == ["wide"]


def test_a_policy_forbids_what_it_cannot_check(rulekit):
    result = rulekit("audit policy.rules items.jsonl --json")
    assert (result.code, result.json["stopped"], len(result.json["violations"])) == (1, ["wide"], 2)


def test_a_guard_vetoes_for_such_a_policy():
    wide = ", ".join(f"items(Call, {name})" for name in "ABCDE")
    with Guard(rules=parse_rules(f"policy wide {{ when buy(Call) if {wide} }}")) as guard:
        assert guard.check("buy", {"items": []}).is_allowed
        assert "could not be checked" in guard.check("buy", {"items": [*range(100)]}).message


def test_explaining_a_failure_does_not_unfold_a_recursion_without_end(rulekit, write):
    write(
        "cycle.rules",
        """derive reaches(A, B) { if link(A, B) }
        derive reaches(A, D) { if reaches(A, B), reaches(B, C), reaches(C, D) }
        rule cycle { when open(X) if reaches(X, X) then fails }""",
    )
    links = [f"link(n{a}, n{b})" for a, b in permutations(range(12), 2)]
    write("cycle.jsonl", log(links, "open", ok=False))
    assert rulekit("audit cycle.rules cycle.jsonl --json").json["summary"]["avoidable"] == 2
