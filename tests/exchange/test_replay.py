"""`audit` and `learn` as Python functions."""

import gzip
import json
from pathlib import Path

import pytest

from rulekit import InputError, audit, learn, load_rules, parse_rules

RULES = parse_rules("rule lights { when press(L) if wired(L) then lit(L) }")


def presses(*numbers, **keys):
    return [
        {
            "episode": n,
            "before": [f"wired(l{n})"],
            "action": f"press(l{n})",
            "after": [f"lit(l{n})"],
        }
        | keys
        for n in numbers
    ]


def test_audit_takes_a_program_and_reports_progress(read):
    read(presses(1, 2))
    told = []
    replay = audit(RULES, "log", progress=lambda *counts: told.append(counts))
    assert [(rule.status, rule.support) for rule in replay.rules] == [("committed", 2)]
    assert (replay.transitions, replay.skipped, told[-1]) == (2, 0, (2, 2))


@pytest.mark.parametrize(("group", "status"), [("g", "candidate"), ("", "committed")])
def test_a_group_counts_as_one_episode_unless_it_is_blank(read, group, status):
    read(presses(1, 2, group=group))
    assert audit(RULES, "log").rules[0].status == status


def test_an_episode_goes_on_from_where_the_ledger_left_it(read):
    read([{"episode": 1, "action": "wire(l)", "after": ["wired(l)"]}])
    audit(RULES, "log", ledger="l")
    read([{"episode": 1, "action": "press(l)", "after": []}])
    [rule] = audit(RULES, "log", ledger="l").rules
    assert [update.step for update in rule.history if update.event == "refuted"] == [1]


def test_a_ledger_knows_a_log_under_another_name_and_packing(read):
    read(presses(1, 2))
    audit(RULES, "log", ledger="l")
    Path("copy").write_bytes(gzip.compress(json.dumps(presses(1, 2, 3)).encode()))
    replay = audit(RULES, "copy", ledger="l")
    assert (replay.skipped, replay.transitions, replay.rules[0].support) == (2, 1, 3)


def test_a_log_that_only_starts_like_an_earlier_one_is_new(read):
    read(presses(1, 2))
    audit(RULES, "log", ledger="l")
    read(presses(1, 3))
    assert audit(RULES, "log", ledger="l").skipped == 0


def test_learned_rules_are_written_with_the_definitions_they_need(read):
    read(presses(1, 2))
    text = "derive live(L) { if wired(L) } rule lights { when press(L) if live(L) then lit(L) }"
    audit(parse_rules(text), "log", ledger="l")
    learn("log", ledger="l", output="out")
    assert str(load_rules("out")) == str(parse_rules(text))


def test_learn_refuses_to_write_over_its_log(read):
    read(presses(1))
    with pytest.raises(InputError, match="named twice"):
        learn("log", output=Path("log"))
