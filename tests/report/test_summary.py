from dataclasses import replace

import pytest

from rulekit import Beliefs, Fact, State, Transition, parse_rules
from rulekit.exchange.calls.call import Call, Reply
from rulekit.exchange.calls.conversation import Conversation
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.packs import Pack, import_pack
from rulekit.report.failures import Shown
from rulekit.report.summary import summarise
from tests.beliefs.doors import lived

LOCKED = "rule locked { when pull(D) if locked(D) then fails }"


def episode(name, *, opens=False):
    """A look shows that the door is locked, and the agent pulls it all the same."""
    door = f"door_{name}"
    unseen, seen = State.of([], ["locked(_)"]), State.of([f"locked({door})"])
    return [
        Transition(name, 0, unseen, Fact("look"), seen, True),
        Transition(name, 1, seen, Fact("wait"), seen, True),
        Transition(name, 2, seen, Fact("pull", (door,)), seen, opens),
    ]


def log(script):
    return [s for n, c in enumerate(script) for s in episode(f"e{n}", opens=c == "+")]


def standings(beliefs):
    return [failure.standing for failure in summarise(beliefs).failures]


def calls(name, *exchanges):
    conversation, steps = Conversation(Mapping()), []
    for step, (tool, arguments, result) in enumerate(exchanges):
        pending = conversation.ask(Call(tool, arguments))
        answer = conversation.answer(pending, Reply(result))
        steps.append(Transition(name, step, pending.before, pending.action, *answer))
    return steps


def orders(*names, refusal="Error: too late"):
    return [
        step
        for name in names
        for step in calls(
            name,
            ("get_order", {"order_id": name}, {"order_id": name, "status": "sent", "n": [1, 2]}),
            *[("cancel", {"order_id": name, "lines": [{"sku": "A"}, {"sku": "B"}]}, refusal)] * 2,
        )
    ]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("---", ["hindsight", "hindsight", "committed"]),
        ("-", ["unproven"]),
        ("---+", [None] * 3),
        ("---++++", [None] * 3),
        ("--+---", [None, None, "hindsight", "hindsight", "committed"]),
    ],
)
def test_blame_is_honest_about_hindsight_and_ends_with_a_rules_standing(script, expected):
    beliefs = lived(log(script), LOCKED)
    assert standings(beliefs) == expected
    assert len(summarise(beliefs).avoidable) == sum(
        s in ("hindsight", "committed") for s in expected
    )


def test_trust_is_not_the_gate():
    beliefs = Beliefs(learn=False)
    import_pack(Pack.from_rules(parse_rules(LOCKED)), beliefs, trust=True)
    beliefs.record(log("---"))
    assert standings(beliefs) == ["hindsight", "hindsight", "committed"]


def test_a_candidate_gets_no_credit_for_what_it_was_fitted_to():
    beliefs = Beliefs(learn=False)
    beliefs.record(log("-"))
    beliefs.propose(LOCKED, author="a model")
    assert standings(beliefs) == [None]
    [miss] = summarise(beliefs).to_json()["near_misses"]
    assert (miss["name"], miss["lacks"]) == ("locked", "2 supports, 1 of them independent")


def test_a_contradicted_candidate_is_no_near_miss():
    assert summarise(lived(log("+-"), LOCKED)).near_misses == ()


def test_a_time_out_is_no_failure():
    steps = [replace(step, error="timeout") if not step.ok else step for step in log("--")]
    summary = summarise(lived(steps, LOCKED))
    assert (summary.failures, summary.excused) == ((), 2)


def test_neglect_names_the_fact_and_the_step_that_showed_it():
    failure = summarise(lived(log("--"), LOCKED)).failures[1]
    assert failure.against == (Shown("locked(door_e1)", 0),)


@pytest.mark.parametrize(
    ("rules", "facts"),
    [
        ("rule r { when pull(D) requires not locked(D) then succeeds }", ["locked(door_e0)"]),
        ("rule r { when pull(D) if not oiled(D) then fails }", ["not oiled(door_e0)"]),
        (
            "rule r { when pull(D) requires locked(D), oiled(D) then succeeds }",
            ["not oiled(door_e0)"],
        ),
        (
            "derive fast(D) { if locked(D) } derive fast(D) { if glued(D) }"
            "rule r { when pull(D) if fast(D) then fails }",
            ["locked(door_e0)"],
        ),
        (
            "derive free(D) { if oiled(D) } rule r { when pull(D) unless free(D) then fails }",
            ["not oiled(door_e0)"],
        ),
        ("rule r { when pull(D) if count(locked(X)) > 0 then fails }", ["locked(door_e0)"]),
    ],
)
def test_the_facts_are_found_however_the_rule_is_written(rules, facts):
    assert [s.fact for s in summarise(lived(log("--"), rules)).failures[0].against] == facts


def test_a_sum_rests_on_all_that_it_adds_up():
    rule = """rule r { when cancel(C) if order_id(C, O), sum(N for n(O, N)) > 2
    unless n(O, M), M * 2 > 9 then fails }"""
    failure = summarise(lived(orders("w1", "w2"), rule)).failures[0]
    assert set(failure.against) == {Shown("n(w1, 1)", 0), Shown("n(w1, 2)", 0)}


def test_a_repeat_needs_no_rule_but_the_same_situation():
    *_, pull = steps = episode("e")
    moved = State.of(["locked(door_e)", "oiled(door_e)"])
    steps += [replace(pull, step=3), replace(pull, step=4, before=moved, after=moved)]
    assert [f.repeats for f in summarise(lived(steps, "")).failures] == [None, 2, None]


def test_a_tool_call_is_spelt_out_and_its_own_arguments_are_no_observation():
    rules = """rule again { when cancel(C) if failed_before then fails }
    rule sent { when cancel(C) if order_id(C, O), status(O, sent) then fails }"""
    *_, first, second = summarise(lived(orders("w1", "w2", "w3"), rules)).failures
    assert first.call == 'cancel(order_id=w3, lines=[{sku="A"}, {sku="B"}])'
    assert (first.rule, first.against, first.repeats) == (
        "sent",
        (Shown("status(w3, sent)", 0),),
        None,
    )
    assert (second.rule, second.repeats) == ("sent", 1)


def test_calls_that_went_out_together_do_not_repeat_each_other():
    [first] = calls("e", ("cancel", {"order_id": "w"}, "Error: no"))
    summary = summarise(lived([first, replace(first, step=1)], ""))
    assert [failure.repeats for failure in summary.failures] == [None, None]


@pytest.mark.parametrize(("reply", "ok"), [("done", True), ("Error: too late", False)])
def test_a_violation_is_listed_once_a_step_whether_or_not_the_tool_accepted_it(reply, ok):
    policy = "policy unsent { when cancel(C) if order_id(C, O), status(O, sent), lines(C, L) }"
    found = summarise(lived(orders("w1", refusal=reply), policy)).to_json()["violations"]
    assert [(v["episode"], v["step"], v["policy"], v["ok"]) for v in found] == [
        ("w1", step, "unsent", ok) for step in (1, 2)
    ]
