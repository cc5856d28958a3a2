"""Policies: what violates one, where they are kept, and who may give them."""

from dataclasses import replace

import pytest

from rulekit import Beliefs, Fact, InputError, parse_rules
from rulekit.engine.policies import violations
from rulekit.llm.proposals import Words
from tests.engine.shorthand import state

NO_CELLAR = "policy no_cellar { when go(cellar) }"
WALKS = "rule walks { when go(To) if at(From), door(From, To) then not at(_), at(To) }"


def violated(text, facts, action="pay(card)"):
    (found,) = violations(parse_rules(text), [(state(facts), Fact.parse(action))])
    return [(violation.policy.name, dict(violation.binding)) for violation in found]


@pytest.mark.parametrize(
    ("lines", "facts", "is_violated"),
    [
        ("", "", True),
        ("if stolen(C)", "stolen(card)", True),
        ("if stolen(C)", "?_", False),
        ("unless approved(C)", "", True),
        ("unless approved(C)", "?approved(_)", False),
        ("if big(C) requires owner(C, O), agreed(O)", "big(card); owner(card, ann)", True),
        ("if big(C) requires owner(C, O), agreed(O)", "owner(card, ann)", False),
        ("requires owner(C, O), agreed(O)", "owner(card, ann); agreed(ann)", False),
        ("requires owner(C, O), agreed(O)", "owner(card, ann); ?agreed(_)", False),
        ("requires known owner(C, _)", "?_", True),
        ("requires count(used(C, _)) < 2", "used(card, 1); used(card, 2); ?_", True),
    ],
)
def test_only_what_is_known_violates_a_policy(lines, facts, is_violated):
    found = violated(f"policy p {{ when pay(C) {lines} }}", facts)
    assert found == [("p", {"C": "card"})] * is_violated


def test_violations_come_in_order_with_their_bindings():
    text = f"policy z {{ when pay(C) if debt(N) }} {NO_CELLAR} policy a {{ when pay(_) }}"
    assert violated(text, "debt(10); debt(9)") == [
        ("z", {"C": "card", "N": 9}),
        ("z", {"C": "card", "N": 10}),
        ("a", {}),
    ]
    assert violated(text, "", "go(hall)") == violated(text, "", "sing") == []


def test_a_ledger_keeps_the_latest_policy_of_each_name(tmp_path):
    newer = "policy no_cellar { when go(cellar) unless lit(cellar) }"
    with Beliefs(tmp_path / "l") as beliefs:
        beliefs.add(f"{NO_CELLAR} policy quiet {{ when sing }}")
        beliefs.episode("e").record("go(cellar)", [], ok=True)
        beliefs.add(f"{newer} derive dark(R) {{ if room(R), not lit(R) }}")
        records = beliefs.store.knowledge.events
        beliefs.add(newer)
        assert beliefs.store.knowledge.events == records
    with Beliefs(tmp_path / "l") as beliefs:
        assert (
            beliefs.committed().policies
            == parse_rules(newer + "policy quiet { when sing }").policies
        )
        assert "no_cellar" not in beliefs


def test_an_episode_plans_round_a_policy():
    beliefs = Beliefs(learn=False)
    beliefs.add(WALKS)
    for a, b in ("ab", "cd"):
        door = f"door({a}, {b})"
        beliefs.episode(a, [f"at({a})", door]).record(f"go({b})", [f"at({b})", door])
    doors = ("hall, cellar", "cellar, yard", "hall, den", "den, shed", "shed, yard")
    episode = beliefs.episode("now", ["at(hall)", *(f"door({door})" for door in doors)])
    (goal,) = parse_rules("goal out { if at(yard) }").goals
    actions = [f"go({room})" for room in ("cellar", "yard", "den", "shed")]
    assert list(map(str, episode.plan(goal, actions))) == ["go(cellar)", "go(yard)"]
    beliefs.add(NO_CELLAR)
    assert list(map(str, episode.plan(goal, actions))) == ["go(den)", "go(shed)", "go(yard)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NO_CELLAR, "only a person"),
        ("policy asks { when pay(C) if never }", "only a person"),
        ("derive approved(C) { if card(C) }", "which a policy uses"),
    ],
)
def test_a_proposal_can_neither_give_an_order_nor_undo_one(text, message):
    beliefs = Beliefs()
    beliefs.add("policy asks { when pay(C) requires approved(C) }")
    definitions = beliefs.committed()
    with pytest.raises(InputError, match=message):
        beliefs.propose(f"{WALKS} {text}", author="a model")
    with pytest.raises(ValueError, match=r"nothing else|already defined"):
        Words(definitions).rules_in([f"{WALKS} {text}"])
    assert beliefs.committed() == definitions
    assert "walks" not in beliefs


def test_policies_of_one_name_from_two_files_both_forbid():
    files = [
        parse_rules(NO_CELLAR.replace("(cellar)", f"({room})")) for room in ("cellar", "attic")
    ]
    program = replace(files[0], policies=files[0].policies + files[1].policies)
    found = violations(program, [(state(""), Fact("go", (room,))) for room in ("cellar", "attic")])
    assert [[v.policy for v in each] for each in found] == [[p] for p in program.policies]
