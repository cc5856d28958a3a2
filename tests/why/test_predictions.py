"""`why --action` and `--log`: a prediction that nobody has to have made."""

import pytest

FACTS = "locked(d), color(d, red), holding(k), color(k, red)"


@pytest.mark.parametrize("source", ["doors.rules", "doors.ledger", "doors.pack"])
def test_a_hypothetical_action(doors, rulekit, source):
    rulekit("pack create doors.ledger -o doors.pack")
    found = rulekit(f"why {source} --json --action toggle(d) --given", FACTS).json
    assert (found["prediction"]["add"], found["observed"]) == (["open(d)"], None)
    assert found["rules"][0]["bindings"] == [{"Door": "d", "Key": "k", "C": "red"}]


def test_a_rule_without_authority_has_no_say(doors):
    found = doors("--json --action drop(k) --given holding(k)").json
    (rule,) = found["rules"]
    assert (found["prediction"]["rules"], rule["applies"], rule["authority"]) == ([], True, False)
    assert "and so has no authority" in doors("drop_frees_hand --action drop(k)").out


def test_given_facts_may_be_false_or_unknown(doors):
    ask = "key_opens_door --json --action toggle(d) --given"
    role = doors(ask, FACTS, "unknown jammed(_)").json
    assert (role["applies"], role["reason"]) == (None, "`unless jammed(d)` is unknown")
    assert doors(ask, FACTS, "unknown jammed(_), not jammed(d)").json["applies"]


def test_a_comma_in_a_string_does_not_end_a_fact(doors):
    found = doors("--json --action go --given", 'says(a, "x), \\"y"), lit,').json
    assert found["state"] == ["lit", 'says(a, "x), \\"y")']


def test_another_action_in_a_steps_state_goes_by_the_rules_of_the_time(doors):
    early, late = (
        doors(f"--episode {at} --action take(x)").out for at in ("e1 --step 2", "e3 --step 2")
    )
    assert early.startswith("Of take(x), the rules of the time predict nothing.")
    assert "The rules as they are now predict `fails`." in early
    assert late.startswith("Of take(x), the rules of the time predict `fails`.")


def test_each_row_of_predict(rulekit):
    for row in rulekit("predict doors.rules doors.jsonl --json").json["predictions"]:
        where = f"--episode {row['episode']} --step {row['step']}"
        found = rulekit(f"why doors.rules --log doors.jsonl {where} --json").json
        for key in ("ok", "add", "remove", "rules"):
            assert found["prediction"][key] == row[key]
        assert [rule["name"] for rule in found["rules"] if rule["applies"]] == row["rules"]


def test_a_row_without_a_result(rulekit, write):
    write("log.jsonl", [{"episode": 1, "before": ["holding(a)"], "action": "take(b)"}])
    told = rulekit("why doors.rules --log log.jsonl --episode 1 --step 0").out
    assert told.startswith("Of take(b), the rules predict `fails`.")


def test_a_policy_forbids_what_the_rules_expect_to_work(rulekit, write):
    write("r.rules", "policy cap { when pay(N) if N > 9 } rule pays { when pay(N) then succeeds }")
    told = rulekit("why r.rules --action pay(10)").out
    assert told.startswith("Of pay(10), the rules predict `succeeds`. It violates cap.")
    assert "`5 > 9` is not met" in rulekit("why r.rules cap --action pay(5)").out


def test_another_kind_of_failure_neither_agrees_nor_differs(rulekit, write):
    write("r.rules", 'rule full { when book then fails "no seats" }')
    step = {"episode": 1, "action": "book", "after": []}
    write(
        "l.jsonl",
        [
            step | {"ok": ok, "error": error}
            for ok, error in [(False, "NO_SEATS"), (False, "closed"), (True, None)]
        ],
    )
    rows = (rulekit(f"why r.rules --log l.jsonl --episode 1 --step {n} --json") for n in range(3))
    assert [row.json["comparison"][0]["agrees"] for row in rows] == [True, None, False]


def test_a_log_is_read_with_the_options_of_other_commands(rulekit, write):
    write(
        "torn.jsonl", '{"episode": 1, "action": "wait"}\nnot json\n{"episode": 2, "action": "go"}\n'
    )
    command = "why doors.rules --log torn.jsonl --episode 2 --step 0 --json"
    assert rulekit(command).code == 2
    assert rulekit(f"{command} --skip-unreadable").json["action"] == "go"


def test_a_conflict_and_an_unlikely_rule_are_named(rulekit, write):
    write(
        "r.rules",
        "rule a { when go(X) then open(X), seen(X) }"
        "rule b { when go(X) if old(X) then not open(X) }"
        "rule c { when go(X) then lucky(X) chance 0.2 }",
    )
    told = rulekit("why r.rules --action go(a) --given old(a)").out
    assert "predict `seen(a)`" in told
    assert "the prediction leaves out `open(a)`, `not open(a)`." in told
    assert "`lucky(a)`, but too seldom for a prediction" in told
    assert "conflict" not in rulekit("why r.rules --action go(a)").out
