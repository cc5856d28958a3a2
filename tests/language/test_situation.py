"""Partial observations, added up."""

import pytest

from rulekit import Fact, parse_rules
from rulekit.language.reports import Report
from rulekit.language.situation import Situation
from rulekit.language.view import View
from tests.loop.workshop import Workshop

VOCABULARY = Workshop.program.vocabulary
OPENING = ["station(rack_1)", "station(chest_2)", "not beside(_)", "not gripped(_)"]
AT_THE_RACK = ["beside(rack_1)", "rests(axe_1, rack_1)", "not rests(_, rack_1)"]


def after(*steps):
    situation = Situation(VOCABULARY)
    situation.update(Report.of(OPENING))
    for action, facts, *ok in steps:
        situation.update(Report.of(facts, *ok), Fact.parse(action))
    return situation


def truths(situation, *facts):
    return [situation.state.truth(Fact.parse(fact)) for fact in facts]


def test_what_nobody_reported_is_unknown():
    facts = "shut(chest_2)", "rests(axe_1, chest_2)", "beside(rack_1)"
    assert truths(after(), *facts) == [None, None, False]


def test_a_listing_is_complete_for_its_own_place_only():
    situation = after(("walk(rack_1)", AT_THE_RACK))
    facts = "rests(axe_1, rack_1)", "rests(saw_1, rack_1)", "rests(saw_1, chest_2)"
    assert truths(situation, *facts) == [True, False, None]


def test_the_latest_word_on_a_fact_counts():
    situation = after(
        ("walk(rack_1)", AT_THE_RACK),
        ("walk(chest_2)", ["beside(chest_2)", "shut(chest_2)"]),
        ("unlatch(chest_2)", ["not shut(chest_2)"]),
    )
    facts = "beside(rack_1)", "shut(chest_2)", "rests(axe_1, rack_1)"
    assert truths(situation, *facts) == [False, False, True]


@pytest.mark.parametrize(
    ("action", "ok", "truth"),
    [
        ("rub(axe_1, rack_1)", True, None),
        ("rub(axe_1, rack_1)", None, None),
        ("rub(axe_1, rack_1)", False, True),
        ("walk(rack_1)", True, True),
    ],
)
def test_an_action_on_a_thing_may_change_its_hidden_facts(action, ok, truth):
    situation = after(("study(axe_1)", ["sharp(axe_1)"]), (action, [], ok))
    assert truths(situation, "sharp(axe_1)") == [truth]


def test_types_come_from_places_and_kinds_from_names():
    situation = after(("walk(rack_1)", AT_THE_RACK))
    facts = "tool(axe_1)", "model(axe_1, axe)", "model(chest_2, chest)", "station(axe_1)"
    assert truths(situation, *facts) == [True, True, True, False]


def test_actions_are_formed_from_the_things_mentioned_so_far():
    assert {action.name for action in after().actions} == {"walk", "unlatch"}
    assert Fact.parse("lay(axe_1, chest_2)") in after(("walk(rack_1)", AT_THE_RACK)).actions


def test_after_a_missed_observation_only_what_things_are_is_known():
    situation = after(("walk(rack_1)", AT_THE_RACK))
    situation.forget()
    facts = "beside(rack_1)", "rests(axe_1, rack_1)", "tool(axe_1)"
    assert truths(situation, *facts) == [None, None, True]


def test_a_report_and_a_trait_read_back_as_written():
    report = Report.of(AT_THE_RACK, ok=True)
    assert Report.of(report.listing(), ok=True) == report
    assert parse_rules(str(Workshop.program)).vocabulary == VOCABULARY
    assert VOCABULARY.fluents_that_are("hidden") == ["sharp", "oiled"]


def test_a_view_singles_out_only_what_is_known_of_everything():
    situation = after(("walk(chest_2)", ["shut(chest_2)"]), ("walk(rack_1)", AT_THE_RACK))
    view = View(VOCABULARY, situation.state)
    assert (view.singled_out, view.at_hand) == ({"rack_1"}, {"rack_1", "axe_1"})
    assert view.traits(Fact.parse("study(axe_1)")) == {("rests", (0, "beside"))}
    assert [place for place, _ in view.hiding_places()] == ["chest_2"]
