"""Who may veto, who may warn, and what that does to the evidence."""

import json
from datetime import date

import pytest

from rulekit import InputError, Status, parse_rules
from rulekit.cli import main
from rulekit.guard import Guard, Mapping
from rulekit.guard.referee import MAX_HUNCHES
from tests.guard.shop import POLICY, RULE, Shop, purposes, steps, story


def test_a_rule_vetoes_only_once_it_has_passed_the_gate(guarded, ledger):
    shop = Shop(guarded(rules=RULE))
    assert shop.visits(3) == ["failed", "failed", "vetoed"]
    assert shop.visit("pending") == "refunded"
    assert shop.runs == 3
    assert purposes(ledger) == ["veto"]


def test_a_veto_gives_the_rule_its_evidence_and_a_remedy(guarded):
    shop = Shop(guarded(rules=RULE))
    shop.visits(3)
    order = list(shop.statuses)[-1]
    assert str(shop.veto).splitlines() == [
        "Vetoed: refund was not run.",
        "Rule too_late expects it to fail.",
        f'  Because: argument `order_id` is "{order}"; `status` of "{order}" is delivered.',
        f'  It would pass if: `status` of "{order}" is not delivered.',
        "  Evidence: it was right 2 times in 2 episodes; "
        'the last error was "order _ cannot be refunded".',
    ]
    assert shop.veto.check.reasons[0].rule == str(RULE.rules[0])


def test_what_an_episode_has_not_seen_vetoes_nothing(guarded):
    shop = Shop(guarded(rules=RULE))
    shop.visits(2)
    with shop.guard.episode():
        assert shop.attempt(next(iter(shop.statuses))) == "failed"


@pytest.mark.parametrize("same", [{"group": "ann"}, {"name": "chat-1"}])
def test_repeats_of_one_task_do_not_pass_the_gate_even_across_restarts(guarded, same):
    shops = [Shop(guarded(rules=RULE)) for _ in range(3)]
    assert [shop.visit(**same) for shop in shops] == ["failed"] * 3
    assert shops[0].visit() == "failed"
    assert shops[1].visit() == "vetoed"
    assert len({step.episode for step in steps(shops[1].guard)}) == (3 if "name" in same else 5)


def test_a_named_episode_goes_on(guarded):
    shop = Shop(guarded(rules=RULE))
    shop.visits(2)
    with shop.guard.episode("chat", group=7):
        order = shop.get_order(shop.order())["order_id"]
    with shop.guard.episode("chat"):
        assert shop.attempt(order) == "vetoed"
    with pytest.raises(InputError, match="group cannot change"):
        shop.guard.episode("chat", group=8)


def test_a_policy_vetoes_at_once_and_is_never_retried(guarded):
    shop = Shop(guarded(rules=POLICY, retry_every=1))
    order = shop.order("pending")
    assert {shop.attempt(order, amount=120) for _ in range(12)} == {"vetoed"}
    assert str(shop.veto).splitlines()[1:] == [
        "Policy small_refunds forbids it: Large refunds need a manager.",
        "  Because: argument `amount` (120) > 100.",
        "  It would pass if: argument `amount` <= 100.",
    ]
    assert shop.attempt(order, amount=100) == "refunded"


def test_watching_learns_and_logs_but_shapes_nothing(guarded, ledger, caplog):
    guarded(rules=POLICY)
    warnings = []
    shop = Shop(guarded(rules=RULE, mode="watch", retry_every=1), on_warning=warnings.append)
    assert shop.visits(4) == ["failed"] * 4
    assert shop.attempt(shop.order("pending"), amount=500) == "refunded"
    assert caplog.text.count("would have vetoed refund") == 3
    told = story(ledger)
    assert (told["status"], told["decisions"], warnings) == ("committed", [], [])
    assert all(support["independent"] for support in told["surviving_support"])


def test_a_candidate_warns_only_after_independent_support(guarded, ledger):
    warnings = []
    shop = Shop(guarded(rules=RULE), on_warning=warnings.append)
    assert (shop.visit(), warnings) == ("failed", [])
    assert shop.visit() == "failed"
    assert warnings[0].message.startswith("Warning: refund may fail.")
    assert "not confirmed" in warnings[0].message
    assert shop.visit() == "vetoed"
    assert [s["independent"] for s in story(ledger)["surviving_support"]] == [True, False]


def test_an_agent_that_heeds_every_warning_still_opens_the_gate(guarded):
    def heed(check):
        raise ValueError("never mind")

    shop = Shop(guarded(rules=RULE), on_warning=heed)
    assert shop.visits(MAX_HUNCHES + 3)[-2:] == ["failed", "vetoed"]
    assert shop.runs == 2


def test_rules_in_conflict_only_warn(guarded):
    rules = f"{RULE} rule small {{ when refund(Call) if amount(Call, 1) then succeeds }}"
    warnings = []
    shop = Shop(guarded(rules=parse_rules(rules)), on_warning=warnings.append)
    shop.visits(2)
    for status in ("pending", "pending", "delivered"):
        with shop.guard.episode():
            outcome = shop.attempt(shop.get_order(shop.order(status))["order_id"], amount=1)
    assert outcome == "failed"
    assert "not confirmed" not in warnings[-1].message


def test_a_rule_waits_for_a_person(guarded, ledger):
    warnings = []
    shop = Shop(guarded(rules=RULE, mode="approve"), on_warning=warnings.append)
    assert shop.visits(3) == ["failed"] * 3
    assert len(warnings) == 2
    with Guard(ledger) as person:
        assert [belief.name for belief in person.awaiting_approval()] == ["too_late"]
        person.approve("too_late", version=1)
        assert person.awaiting_approval() == []
        assert shop.visit() == "vetoed"
        assert Shop(guarded(mode="approve")).visit() == "vetoed"
        person.withdraw_approval("too_late")
        assert shop.visit() == "failed"
        assert "approval withdrawn" in person.why("too_late")
        with pytest.raises(InputError, match="did you mean `too_late`"):
            person.approve("too_lat")


def test_an_approval_is_for_one_version(guarded):
    guard = guarded(rules=parse_rules("rule shut { when ship(Call) then fails }"), mode="approve")

    def ship(parcel, speed):
        with guard.episode():
            check = guard.check("ship", {"parcel_id": parcel, "speed": speed})
            if check.is_allowed:
                guard.record(check, error=None if speed == "slow" else "no express")
            return check.decision

    for parcel in range(3):
        ship(parcel, "fast")
    guard.approve("shut")
    assert ship(3, "fast") == "veto"
    while ship(4, "slow") == "veto":  # the budget ends this
        pass
    (belief,) = guard.awaiting_approval()
    assert (belief.status, len(belief.versions)) == (Status.COMMITTED, 2)
    assert ship(5, "fast") == "warn"
    with pytest.raises(InputError, match="now at version 2"):
        guard.approve("shut", version=1)


def test_vetoed_calls_are_retried_on_each_tools_budget(guarded, ledger):
    shop = Shop(guarded(rules=RULE, retry_every={"refund": 3, "*": 0}))
    assert shop.visits(8)[2:] == ["vetoed", "vetoed", "failed"] * 2
    assert purposes(ledger) == ["veto", "veto", "experiment"] * 2
    assert Shop(guarded(retry_every={"refund": 0})).visits(12) == ["vetoed"] * 12


def test_the_budget_outlives_the_process(guarded):
    Shop(guarded(rules=RULE)).visits(2)
    assert [Shop(guarded(retry_every=3)).visit() for _ in range(3)][1:] == ["vetoed", "failed"]


@pytest.mark.parametrize("learn", [False, True])
def test_a_guard_notices_that_a_restriction_was_lifted(guarded, ledger, learn):
    shop = Shop(guarded(rules=RULE, retry_every=4, learn=learn))
    assert shop.visits(3)[-1] == "vetoed"
    shop.is_strict = False
    assert shop.visits(8) == ["vetoed"] * 2 + ["refunded"] * 6
    assert story(ledger)["status"] in ("demoted", "retired")


def test_the_guard_supplies_the_date_whatever_a_logs_mapping_says(guarded):
    policy = "policy past { when book(Call) if date(Call, Date), today(Today), Date < Today }"
    options = {"rules": parse_rules(policy), "mapping": Mapping(today="1999-01-01")}
    guard = guarded(**options, today=lambda: date(2030, 5, 15))
    assert "< today (" in guard.check("book", {"date": "2030-05-14"}).message
    assert guard.check("book", '{"date": "2030-05-15"}').is_allowed
    assert not guarded(**options).check("book", {"date": "2000-01-01"}).is_allowed


def test_files_of_rules_and_mappings(guarded, tmp_path):
    (tmp_path / "shop.rules").write_text(f"{RULE}{POLICY}")
    (tmp_path / "shop.toml").write_text('ignore_tools = ["get_*"]')
    shop = Shop(guarded(rules=tmp_path / "shop.rules", mapping=tmp_path / "shop.toml"))
    assert shop.visits(3) == ["failed"] * 3
    assert {step.action.name for step in steps(shop.guard)} == {"refund"}
    assert shop.attempt(shop.order(), amount=101) == "vetoed"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "strict"}, "enforce, approve, watch"),
        ({"on_error": "raise"}, "allow, veto"),
        ({"retry_every": -1}, "whole number"),
        ({"retry_every": {"refund": 0.5}}, "whole number"),
        ({"rules": "missing.rules"}, "missing.rules"),
    ],
)
def test_bad_options_are_refused_before_a_ledger_is_made(ledger, options, message):
    with pytest.raises(InputError, match=message):
        Guard(ledger, **options)
    assert not ledger.exists()


def test_a_file_that_is_no_ledger_is_refused(ledger):
    ledger.write_text("notes")
    with pytest.raises(InputError, match="not a rulekit ledger"):
        Guard(ledger)


def test_it_learns_by_itself_that_delivered_orders_are_not_refunded(guarded):
    shop = Shop(guarded(learn=True, retry_every=0))
    outcomes = [shop.visit(status) for status in ["pending", "delivered"] * 10]
    assert outcomes[-6:] == ["refunded", "vetoed"] * 3
    assert set(outcomes[::2]) == {"refunded"}
    assert "`status` of" in str(shop.veto)


def test_it_learns_by_itself_to_stop_a_repeated_failing_call(guarded):
    shop = Shop(guarded(learn=True))
    for _ in range(3):
        shop.attempt(shop.order("pending"))
        with shop.guard.episode():
            order = shop.order()
            outcomes = [shop.attempt(order) for _ in range(3)]
    assert outcomes == ["failed", "vetoed", "vetoed"]
    assert "this identical call has already failed" in str(shop.veto)


def test_it_starts_from_a_ledger_that_was_learned_from_logs(guarded, ledger, tmp_path):
    with Guard(learn=False) as earlier:
        shop = Shop(earlier)
        for status in ["pending", "delivered"] * 10:
            shop.visit(status)
        log = tmp_path / "calls.jsonl"
        log.write_text("".join(f"{json.dumps(step.to_json())}\n" for step in steps(earlier)))
    assert (
        main(["learn", str(log), "-o", str(tmp_path / "out.rules"), "--ledger", str(ledger)]) == 0
    )
    shop = Shop(guarded())
    assert [shop.visit("delivered"), shop.visit("pending")] == ["vetoed", "refunded"]


@pytest.mark.parametrize(
    "report",
    [
        lambda check: {"error": "blocked by the guard"},
        lambda check: {"result": check.message},
        lambda check: {"result": {"note": f"Sorry. {check.message}"}},
    ],
)
def test_a_veto_that_is_recorded_is_no_evidence(guarded, report):
    guard = guarded(rules=POLICY, learn=True)
    for amount in range(500, 506):
        with guard.episode():
            guard.record(check := guard.check("refund", {"amount": amount}), **report(check))
    assert not any(step.is_evidence for step in steps(guard))


def test_a_vetoed_call_that_is_made_and_works_is_a_counterexample(guarded):
    shop = Shop(guarded(rules=RULE))
    assert shop.visits(3)[-1] == "vetoed"
    shop.guard.record(shop.veto.check, "done")
    assert shop.guard.rules()[0].counterexamples == 1


def test_influence_on_a_named_episode_outlives_the_process(guarded, ledger):
    shop = Shop(guarded(rules=RULE), on_warning=print)
    shop.visit()
    with shop.guard.episode("chat"):
        order = shop.get_order(shop.order())["order_id"]
        assert shop.guard.check("refund", {"order_id": order}).decision == "warn"
    assert Shop(guarded()).visit(name="chat") == "failed"
    latest = story(ledger)["surviving_support"][-1]
    assert (latest["episode"], latest["step"], latest["independent"]) == ("chat", 2, False)


def test_an_error_that_one_user_met_is_not_shown_to_another(guarded):
    guard = guarded(rules=parse_rules("rule shut { when enter(Call) then fails }"))
    for user in ("ann", "bob"):
        with guard.episode():
            guard.record(guard.check("enter", {"user": user}), error=f"{user} is barred")
    check = guard.check("enter", {"user": "eve"})
    assert (check.decision, "barred" in check.message) == ("veto", False)


def test_a_fault_in_the_wording_does_not_lift_a_veto(guarded, monkeypatch, caplog):
    monkeypatch.setattr("rulekit.guard.grounds.Grounds.told", lambda _: 1 / 0)
    assert "need a manager" in guarded(rules=POLICY).check("refund", {"amount": 500}).message
    assert "ZeroDivisionError" in caplog.text
