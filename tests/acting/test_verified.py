"""Estimates, vetoes and memories, and the trace that they leave in the ledger."""

import re

import pytest

from rulekit import Beliefs, Fact, State, Transition, parse_rules
from rulekit.beliefs.intake import take_on_trust
from rulekit.loop.acting.estimates import check
from rulekit.loop.acting.memory import Memory
from rulekit.loop.acting.verified import MAX_PROPOSALS
from rulekit.loop.acting.vetoes import veto
from tests.acting.kitchen import Kitchen
from tests.acting.players import briefing, cook, move, next_step, play, recipe_with, records

HELD = "rule held { when heat(X) unless holding(X) then fails }"
FIND, HEAT = move("search(box_2)"), move("heat(egg_1)")


def trusting(ledger, text):
    with Beliefs(ledger) as beliefs, beliefs.store.writing() as knowledge:
        beliefs.add(Kitchen.program)
        program = parse_rules(text)
        take_on_trust(knowledge, program, {rule.name: "a test" for rule in program.rules}, "a test")
    return ledger


def one_episode(tmp_path, *replies, text=HELD, model="openai/scripted", options=None, **habits):
    """The purposes of its decisions, and its requests."""
    ledger, recipe = trusting(tmp_path / "l", text), recipe_with(tmp_path, **habits)
    arguments = {"actor": "verified", "episodes": 1, "options": options}
    _, requests = play(*replies, recipe=recipe, model=model, ledger=ledger, **arguments)
    return [decision["purpose"] for decision in records(ledger, "decided")], requests


class TestEstimates:
    RULES = parse_rules("rule opens { when push(D) then open(D), not shut(D) }")

    def lines(self, after, *own, ok=True, error=None):
        before = State.of(["shut(d)", "lit"], ["hot(_)"])
        step = Transition(
            1, 0, before, Fact.parse("push(d)"), State.of(after, ["hot(_)"]), ok, error
        )
        return check(self.RULES, step, own).lines

    @pytest.mark.parametrize(
        ("law", "after", "verdict"),
        [
            ("rises", 26, "confirmed"),
            ("rises by 5 within 2", 26, "confirmed"),
            ("rises by 5", 26, "WRONG, it went otherwise"),
            ("falls", 20, "WRONG, it went otherwise"),
        ],
    )
    def test_a_number_is_held_to_what_its_rule_says(self, law, after, verdict):
        rules = parse_rules(f"rule warms {{ when heat(P) then warmth(P, _) {law} }}")
        states = (State.of([f"warmth(pot, {n})", f"warmth(pan, {n})"]) for n in (20, after))
        step = Transition(1, 0, next(states), Fact.parse("heat(pot)"), next(states), True)
        line, *surprises = check(rules, step, ["warmth(pot, 99)"]).lines
        assert line == f"- the rules expected `warmth(pot, _) {law}`: {verdict}"
        assert ["pan" in each and "pot" not in each for each in surprises] == [True] * (after != 20)

    def test_the_model_speaks_only_where_the_rules_are_silent(self):
        own = ["not open(d)", "fails", "lit", "hot(d)", "it will creak"]
        assert self.lines(["open(d)", "shut(d)", "lit", "ajar(d)"], *own) == (
            "- the rules expected `open(d)`: confirmed",
            "- the rules expected `not shut(d)`: WRONG, the opposite was observed",
            "- you expected `fails`: WRONG, the opposite was observed",
            "- you expected `lit`: it was so already",
            "- you expected `hot(d)`: not observed either way",
            "- not expected, but observed: ajar(d)",
        )

    def test_a_step_that_is_no_evidence_confirms_nothing(self):
        [line] = self.lines(["open(d)"], "succeeds", error="timeout")
        assert "not observed" in line


class TestVetoes:
    def test_the_reason_has_the_facts_that_matter(self):
        program = parse_rules("""
            rule takes { when take(X) if at(R) requires in(X, R), not holding(_) then holding(X) }
            rule other { when take(X) if heavy(X) then fails }
        """)
        state = State.of(["at(desk)", "in(pen, desk)", "in(cup, desk)", "holding(mug)"])
        found = veto(program, state, Fact.parse("take(pen)"))
        assert found.rules == ("takes",)
        assert found.lines[0].endswith("because: at(desk), holding(mug), in(pen, desk)")
        assert (
            veto(program, State.of(["at(desk)", "in(pen, desk)"]), Fact.parse("take(pen)")) is None
        )

    def test_it_goes_back_to_the_model_which_chooses_again(self, tmp_path, model):
        replies = FIND, HEAT, move("take(egg_1, box_2)")
        purposes, requests = one_episode(tmp_path, *replies, model=model, steps=2)
        assert purposes == ["model", "veto", "model"]
        assert "held" not in briefing(requests[1])
        reason = "held: when heat(X) unless holding(X) then fails\n  because: not holding(egg_1)"
        assert reason in briefing(requests[2])
        assert [d["rules"] for d in records(tmp_path / "l", "decided")][1:] == [{"held": 1}] * 2

    def test_a_model_that_insists_can_refute_the_rule(self, tmp_path):
        purposes, _ = one_episode(tmp_path, FIND, HEAT, steps=2, options={"hands_free_after": 0})
        assert purposes == ["model", "veto", "retry"]
        with Beliefs(tmp_path / "l") as beliefs:
            assert beliefs["held"].status == "demoted"

    def test_retries_are_on_a_budget_and_proposals_within_a_bound(self, tmp_path):
        purposes, requests = one_episode(tmp_path, FIND, HEAT, retries=2)
        assert purposes.count("retry") == 2
        assert [next_step(r) for r in requests] == [
            1,
            2,
            2,
            *[3] * MAX_PROPOSALS,
            *[4] * MAX_PROPOSALS,
        ]

    def test_a_curious_episode_waives_one_veto_unasked(self, tmp_path):
        replies = FIND, HEAT, move("search(box_1)"), HEAT, FIND
        purposes, _ = one_episode(tmp_path, *replies, steps=4, curiosity=1)
        assert purposes == ["model", "retry", "model", "veto", "model"]

    def test_a_counterexample_on_the_action_reopens_it(self, tmp_path):
        text = """
            rule anywhere { when search(B) then served(egg_1) }
            rule only_once { when search(B) if in(_, B) then fails }
        """
        assert one_episode(tmp_path, FIND, text=text, steps=2)[0] == ["model", "retry"]


def test_every_rule_that_is_shown_is_recorded_and_has_authority(tmp_path):
    result, requests = play(
        cook, actor="verified", episodes=5, ledger=trusting(tmp_path / "l", HELD)
    )
    texts = [briefing(request) for request in requests]
    decisions = records(tmp_path / "l", "decided")
    assert "veto" in {decision["purpose"] for decision in decisions}
    shown = set()
    for text, decision in zip(texts, decisions, strict=True):
        names = set(re.findall(r"(?m)^- (\w+): when", text))
        assert decision["purpose"] == "veto" or names <= set(decision["rules"])
        shown |= names
    committed = {b.name for b in result.rules if any(u.event == "committed" for u in b.history)}
    assert {"held"} < shown <= committed


class TestMemory:
    def test_a_decision_keeps_its_memories_and_the_rules_behind_them(self, tmp_path):
        ledger = trusting(tmp_path / "l", "rule takes { when take(X, B) then holding(X) }")
        play(cook, actor="verified", episodes=1, ledger=ledger)
        first = len(records(ledger, "observed"))
        _, requests = play(cook, actor="react", episodes=1, memory=True, ledger=ledger)
        last = records(ledger, "decided")[-1]
        memories = re.findall(r"(?m)^- (.*?): ", briefing(requests[-1]))
        steps = [step["transition"]["action"] for step in records(ledger, "observed")]
        assert memories == [re.sub(r"\d_k1", "a", steps[at]) for at in last["memories"]]
        assert 0 <= min(last["memories"]) <= max(last["memories"]) < first
        assert "takes" in last["rules"]
        supports = [v for v in records(ledger, "judged") if v["name"] == "takes"]
        assert [v["independent"] for v in supports] == [False, False]

    @pytest.fixture
    def beliefs(self):
        return Beliefs(learn=False)

    def test_the_likest_step_comes_first(self, beliefs):
        for n, colour in enumerate(["red", "blue", "green"]):
            before = [f"colour(lamp_{n}, {colour})"]
            beliefs.episode(n, before).record(f"switch(lamp_{n})", before, ok=colour != "red")
        recall = Memory(beliefs.store.knowledge, []).recall
        assert recall(State.of(["colour(lamp_9, blue)"])).positions == (1, 0)
        assert recall(State.of(["colour(lamp_9, red)"])).positions == (0, 2)

    def test_it_is_kept_from_a_rule_that_still_needs_independent_support(self, beliefs):
        beliefs.add("rule opens { when push(D) then open(D) }")
        steered = beliefs.episode("steered")
        steered.decide("experiment", ["opens"])
        steered.record("push(a)", ["open(a)"])
        assert Memory(beliefs.store.knowledge, []).recall(State()).positions == ()
        beliefs.episode("free").record("push(b)", ["open(b)"], ok=True)
        recalled = Memory(beliefs.store.knowledge, []).recall(State())
        assert (recalled.positions, recalled.rules) == ((1, 0), ("opens",))
