"""Scopes in the lifecycle, from a log or a trace to a PDDL domain."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from rulekit import (
    Beliefs,
    Fact,
    Gate,
    State,
    Transition,
    audit,
    export,
    learn,
    load_rules,
    predict,
)
from rulekit.beliefs import scopes
from rulekit.exchange.rule_files import rules_file
from tests.export.interpreter import Domain
from tests.scopes.domains import HARBOUR, MUSEUM, blurred, laws_in

TRACE = """
(:trajectory (:objects b1 b2 - toy-block t - table)
  (:state (on-top b1 t) (on-top b2 t) (hand-empty))
  (:action (pick-up b1 t))
  (:state (on-top b2 t) (holding b1)))
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def learned(log, imported=f"pddl:{0:016}", **options):
    """By default, from a log that `import` made of traces."""
    lines = (json.dumps(step.to_json() | {"imported": imported}) for step in log)
    Path("log.jsonl").write_text("".join(f"{line}\n" for line in lines))
    learn("log.jsonl", output="out.rules", **options)
    return Path("out.rules").read_text()


def of_plans(*ledger, **options):
    beliefs = Beliefs(*ledger, **options)
    beliefs.store.knowledge.expects_plans = True
    return beliefs


def living(beliefs):
    return [(b.rule, b.status, b.support, b.counterexamples) for b in beliefs if b.is_live]


@pytest.mark.parametrize("ok", [True, None])
def test_each_action_ends_with_one_committed_rule(ok):
    log = [replace(step, ok=ok) for step in MUSEUM.walks(1)]
    assert laws_in(text := learned(log)) == MUSEUM.laws
    assert text.count("# committed") == len(MUSEUM.laws)
    assert not any(rule.counterexamples for rule in audit("out.rules", "log.jsonl").rules)
    assert predict(load_rules("out.rules"), log[0].before, log[0].action).ok is ok


def test_an_ordinary_log_that_happens_to_have_no_failure_gets_the_general_rule():
    def opening(door, *accidents):
        before = State.of([f"closed({door})", *accidents])
        after = State.of([f"opened({door})", *accidents])
        return Transition(door, 0, before, Fact("open", (door,)), after, ok=True)

    log, new = [opening(door, "daytime", f"wooden({door})") for door in "abc"], opening("d")
    learned(log, imported=None)
    expected = predict(load_rules("out.rules"), new.before, new.action)
    assert (expected.ok, expected.add, expected.remove) == (True, new.after.true, new.before.true)
    (beliefs := Beliefs()).record(log)
    assert beliefs.committed().rules == load_rules("out.rules").rules


def test_a_native_log_of_plans_gets_the_best_fit():
    log = MUSEUM.walks(1, episodes=6)
    assert laws_in(learned(log, imported=None, include_candidates=True)) == MUSEUM.laws


def test_a_wider_rule_withdraws_the_narrower_and_is_tested_only_by_what_follows():
    beliefs = of_plans()
    beliefs.record(MUSEUM.walks(0))
    *narrower, last = (b for b in beliefs if b.rule.action.name == "walk")
    assert narrower
    assert all(b.status == "retired" and b.rule.size > last.rule.size for b in narrower)
    assert all(support.transition > last.origin for support in last.evidence.supports)


def test_an_action_seen_once_is_written_only_as_a_candidate():
    log = MUSEUM.walks(0)[:1]
    assert not laws_in(learned(log))
    [(name, law)] = laws_in(text := learned(log, include_candidates=True)).items()
    assert law >= MUSEUM.laws[name]
    assert "# candidate" in text


def test_a_move_to_the_same_place_is_outside_a_committed_rule_and_inside_the_best_fit():
    log = HARBOUR.walks(0)
    assert "Y != Z" in learned(log)
    assert "!=" not in (text := learned(log, include_candidates=True))
    assert laws_in(text) == HARBOUR.laws


def test_noise_gets_a_rule_for_each_effect_and_one_best_fit():
    log, gate = blurred(MUSEUM.walks(0, steps=30), 0.05), Gate(noise=0.05)
    committed = laws_in(learned(log, gate=gate))
    assert committed["walk"] == MUSEUM.laws["walk"]
    assert all(len(rule.effects) <= 1 and rule.chance for rule in load_rules("out.rules").rules)
    assert laws_in(learned(log, gate=gate, include_candidates=True)) == MUSEUM.laws
    assert len(load_rules("out.rules").rules) == len(MUSEUM.laws)


def spoilt(log, at, **changes):
    return [*log[:at], replace(log[at], after=log[at].before, **changes), *log[at:]]


@pytest.mark.parametrize("changes", [{"ok": False}, {"ok": None}], ids=["failed", "idle"])
def test_a_late_failure_leaves_the_rules_of_the_search(changes, monkeypatch):
    log = MUSEUM.walks(0, episodes=3, steps=4)
    log = spoilt(log, max(i for i, t in enumerate(log) if t.action.name == "walk"), **changes)
    (late := of_plans()).record(log)
    text = rules_file(late, include_candidates=True)
    assert any(belief.name.endswith("_as_seen") for belief in late)

    monkeypatch.setattr(scopes, "are_in_charge", lambda knowledge: False)
    monkeypatch.setattr(scopes, "best_fit", lambda knowledge: {})
    plain = Beliefs()
    plain.record(log)
    assert living(late) == living(plain)
    assert text == rules_file(plain, include_candidates=True)


def test_a_time_out_is_no_failure():
    log = spoilt(MUSEUM.walks(1), 30, ok=False, error="timeout")
    assert laws_in(learned(log)) == MUSEUM.laws


@pytest.mark.parametrize("noise", [None, 0.1])
def test_one_go_and_step_by_step_agree(noise):
    log = blurred(HARBOUR.walks(0, episodes=4, steps=5), noise or 0)
    log = spoilt(log, 18, ok=False)
    whole = of_plans(gate=Gate(noise=noise))
    whole.record(log)
    for step in log:
        with of_plans("ledger.db", gate=Gate(noise=noise)) as beliefs:
            beliefs.record([step])
    with Beliefs("ledger.db") as reopened:
        assert [(b.to_json(), b.history) for b in reopened] == [
            (b.to_json(), b.history) for b in whole
        ]


def test_an_agent_that_decides_with_its_rules_gets_the_search():
    episode = (beliefs := of_plans()).episode("e", ["near(door)"])
    episode.decide("explore", [], "push(door)")
    episode.record("push(door)", State.of(["near(door)", "open(door)"]))
    assert [(b.name, b.rule.conditions) for b in beliefs] == [("push_makes_open", ())]


def test_hyphens_and_types_come_back_in_the_export():
    Path("trace").write_text(TRACE)
    learn("trace", output="out.rules", include_candidates=True)
    text = export("out.rules", "pddl").text
    assert "(:action pick-up\n    :parameters (?toyblock - toy-block ?table - table)" in text
    objects = {"b": "toy-block", "t": "table"}
    before = {("on-top", "b", "t"), ("hand-empty",)}
    assert Domain(text).successor(objects, before, "pick-up", ("b", "t")) == {("holding", "b")}
    assert Domain(text).successor(objects, {("hand-empty",)}, "pick-up", ("b", "t")) is None


def test_a_ledger_keeps_the_spelling_and_takes_new_names_later():
    Path("trace").write_text(TRACE)
    learn("trace", ledger="ledger.db")
    text = learned(MUSEUM.walks(0), ledger="ledger.db", include_candidates=True)
    assert laws_in(text).keys() == {"pick_up", *MUSEUM.laws}
    assert "(:action pick-up" in export("out.rules", "pddl").text


def test_a_running_cost_gets_a_rule_of_its_own_beside_the_scope():
    def costing(state, cost):
        return State.of([*state.true, f"cost({cost})"])

    walks = [step for step in MUSEUM.walks(1, episodes=6) if step.action.name == "walk"]
    log = [
        replace(step, before=costing(step.before, 2 * n), after=costing(step.after, 2 * n + 2))
        for n, step in enumerate(walks)
    ]
    assert laws_in(learned(log, include_candidates=True))["walk"] == MUSEUM.laws["walk"]
    expected = predict(load_rules("out.rules"), costing(log[0].before, 0), log[0].action)
    assert "cost(2)" in map(str, expected.add)
