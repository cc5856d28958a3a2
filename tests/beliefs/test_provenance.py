"""Which supports a rule had a hand in."""

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulekit import Fact, InputError, parse_rules, why
from rulekit.beliefs.events import Decided, Observed
from tests.beliefs.doors import OPENS, lived, push, pushes

LOCKED = "rule locked { when push(D) if locked(D) then fails }"
GOAL = parse_rules("goal through { if open(x) }").goals[0]


def independence(beliefs, name="opens"):
    return [support.independent for support in why(beliefs, name).supports]


def purposes(beliefs, name="opens"):
    return [decision.purpose for decision in why(beliefs, name).decisions]


def with_a_veto():
    refusals = [push(door, door, "locked(@); open(@)", ok=False) for door in "ab"]
    return lived([*pushes("++"), *refusals], OPENS + LOCKED)


def test_influence_reaches_the_rest_of_its_episode_and_no_further():
    log = [
        push(1, "a"),
        push(1, "b", influenced_by=("opens",)),
        push(2, "c"),
        push("1", "d"),
        push(3, "e", influenced_by=("another",)),
    ]
    assert independence(lived(log)) == [True, False, True, False, True]


def test_a_log_may_name_a_rule_before_it_is_added():
    beliefs = lived([push(1, "a"), push(1, "b", influenced_by=("opens",))], rules="")
    beliefs.add(OPENS)
    assert independence(beliefs) == [True, False]


def test_an_earlier_version_counts():
    log = [*pushes("+"), push("e", "a", "jammed(@)", opens=False, influenced_by=("opens",))]
    beliefs = lived([*log, push("e", "b")])
    assert len(beliefs["opens"].versions) == 2
    assert independence(beliefs) == [True, False]


@pytest.mark.parametrize(
    ("use", "recorded"),
    [
        (lambda episode: episode.predict("push(x)"), ["prediction"]),
        (lambda episode: episode.plan(GOAL, ["push(x)"]), ["plan"]),
        (lambda episode: episode.show(), ["prompt"]),
        (lambda episode: episode.decide("experiment", "opens"), ["experiment"]),
        (lambda episode: episode.predict("wait"), []),
        (lambda episode: episode.decide("explore", []), []),
    ],
)
def test_every_use_of_a_rule_shapes_the_episode(use, recorded):
    beliefs = lived(pushes("++"))
    episode = beliefs.episode("live")
    use(episode)
    episode.record("wait", [])
    episode.record("push(y)", ["open(y)"])
    assert purposes(beliefs) == recorded
    assert independence(beliefs) == [True, True, not recorded]


def test_a_veto_is_a_decision():
    beliefs = with_a_veto()
    assert beliefs.episode("live", ["locked(x)"]).predict("push(x)").ok is False
    assert purposes(beliefs, "locked") == ["veto"]


@pytest.mark.parametrize(("facts", "plan"), [([], (Fact("push", ("x",)),)), (["locked(x)"], None)])
def test_a_rule_that_forbids_shapes_a_plan_or_the_lack_of_one(facts, plan):
    beliefs = with_a_veto()
    assert beliefs.episode("live", facts).plan(GOAL, ["push(x)"]) == plan
    assert purposes(beliefs, "locked") == ["plan"]


def test_a_candidate_is_withheld():
    beliefs = lived(pushes("+"))
    episode = beliefs.episode("live")
    assert episode.show() == ""
    assert episode.plan(GOAL, ["push(x)"]) is None
    assert not episode.predict("push(x)").rules
    assert [update.event for update in episode.record("push(x)", ["open(x)"])] == ["committed"]
    assert independence(beliefs) == [True, True]


def test_a_decision_names_rules_by_their_names():
    beliefs = lived([])
    with pytest.raises(InputError, match="names of rules"):
        beliefs.episode("live").decide("experiment", [beliefs["opens"].rule])


STEPS = st.tuples(st.integers(0, 2), st.none() | st.sets(st.sampled_from("abc"), max_size=1))


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.lists(STEPS, min_size=5, max_size=30))
def test_independence_is_the_absence_of_a_path(steps):
    """A step is a decision by some rules, or None for a transition."""
    beliefs = lived([])
    with beliefs.store.writing() as knowledge:
        for episode, rules in steps:
            if rules is None:
                knowledge.add(Observed(push(episode, "a")))
            else:
                knowledge.add(Decided(episode, 0, "plan", None, dict.fromkeys(rules, 1)))
    provenance, graph = knowledge.provenance, beliefs.provenance()
    for at in range(len(knowledge.transitions)):
        ancestors = nx.ancestors(graph, ("transition", at))
        behind = {name for kind, name in ancestors if kind == "rule"}
        assert provenance.rules_behind(at) == behind
        assert provenance.was_decided(at) == bool(ancestors)
        assert {name for name in "abc" if not provenance.is_independent(name, at)} == behind


def test_the_graph_says_what_each_node_is_and_can_be_had_for_one_episode():
    beliefs = lived(pushes("++"))
    episode = beliefs.episode("live")
    episode.predict("push(x)")
    episode.record("push(x)", ["open(x)"])
    graph = beliefs.provenance(["live"])
    assert list(nx.topological_sort(graph)) == [
        ("rule", "opens"),
        ("decision", 0),
        ("transition", 2),
    ]
    assert graph.nodes["decision", 0] == {
        "episode": "live",
        "step": 0,
        "action": "push(x)",
        "purpose": "prediction",
    }
    assert graph.edges[("rule", "opens"), ("decision", 0)] == {"version": 1}


def test_a_misspelt_influence_is_refused_rather_than_lost():
    with pytest.raises(InputError, match="did you mean `opens`"):
        lived([]).episode("e").decide("experiment", ["opns"])


def test_a_plan_needs_a_goal():
    with pytest.raises(InputError, match="goals"):
        lived([]).episode("e").plan("out", ["push(d)"])
