"""Shortest plans to a goal, to a look and to a test."""

from random import Random

import pytest

from rulekit import Fact, RunError, State, parse_rules
from rulekit.engine.planning import Planner
from tests.engine import generators, reference
from tests.engine.shorthand import state

HOUSE = """
    rule walks { when go(To) if at(From), door(From, To) then not at(_), at(To) }
    rule takes { when take(X) if at(Room), in(X, Room) then holding(X), not in(X, Room) }
    rule drops { when drop(X) if at(Room), holding(X) then in(X, Room), not holding(X) }
    rule full  { when take(X) if holding(_) then fails }
    rule looks { when look(Room) if at(Room) then reveals in(_, Room) }
"""
DOORS = "door(a, b); door(b, a); door(b, c); door(c, b); "
ACTIONS = "go(a) go(b) go(c) take(key) take(mug) drop(mug) look(a) look(b) look(c) sing"


def planner(facts, rules=HOUSE, actions=ACTIONS, **options):
    choices = [Fact.parse(action) for action in actions.split()]
    return Planner(parse_rules(rules), state(DOORS + facts), choices, **options)


def goal(conditions):
    return parse_rules(f"goal g {{ if {conditions} }}").goals[0]


def rule(text):
    return parse_rules(f"rule doubt {{ {text} }}").rules[0]


def steps(plan):
    return plan and " ".join(map(str, plan.actions))


@pytest.mark.parametrize(
    ("facts", "aim", "expected"),
    [
        ("at(a)", "at(a)", ""),
        ("at(a)", "at(c)", "go(b) go(c)"),
        ("at(a); door(a, c)", "at(c)", "go(c)"),
        ("at(a)", "at(a), at(b)", None),
        ("at(a)", "holding(key)", None),
        ("at(a); in(key, b)", "holding(key), at(a)", "go(b) take(key) go(a)"),
        ("at(a); in(key, a); holding(mug)", "holding(key)", "drop(mug) take(key)"),
        ("at(a); in(key, a); holding(pan)", "holding(key)", None),
        ("at(a); holding(mug)", "not holding(_)", "drop(mug)"),
        ("at(a); size(b, 2); size(c, 1e30)", "at(R), size(R, N), N > 2", "go(b) go(c)"),
        ("?at(_)", "at(b)", None),
        ("at(a); ?in(_, b)", "holding(key)", "go(b) look(b) take(key)"),
        ("at(a); ?in(_, b); not in(key, b)", "holding(key)", None),
        ("at(a); ?in(_, a); in(key, c)", "holding(key)", "go(b) go(c) take(key)"),
        ("at(a); ?in(_, a)", "not in(_, a)", "look(a)"),
    ],
)
def test_reach(facts, aim, expected):
    assert steps(planner(facts).reach(goal(aim))) == expected


def test_a_goal_may_be_derived():
    rules = HOUSE + "derive near(X) { if at(Room), in(X, Room) }"
    assert steps(planner("at(a); in(key, b)", rules).reach(goal("near(key)"))) == "go(b)"


def test_without_rules_only_what_holds_can_be_reached():
    assert steps(planner("at(a)", "").reach(goal("at(a)"))) == ""
    assert planner("at(a)", "").reach(goal("at(b)")) is None


@pytest.mark.parametrize(("horizon", "expected"), [(0, None), (1, None), (2, "go(b) go(c)")])
def test_the_horizon_bounds_a_plan(horizon, expected):
    assert steps(planner("at(a)", horizon=horizon).reach(goal("at(c)"))) == expected


@pytest.mark.parametrize(
    ("tries", "expected"),
    [({"go": 1}, None), ({"go": 2**40}, "go(b) go(c)"), ({"take": -1}, "go(b) go(c)")],
)
def test_rations_bound_a_plan(tries, expected):
    assert steps(planner("at(a)", tries=tries).reach(goal("at(c)"))) == expected


def test_a_plan_names_the_rules_it_relies_on_and_those_that_forbid():
    assert planner("at(a)").reach(goal("at(b)")).rules == ("walks", "full")


def test_a_seed_picks_among_equals_and_always_the_same():
    def first_step(seed):
        return steps(planner("at(b)", seed=seed).reach(goal("not at(b)")))

    assert {first_step(seed) for seed in range(12)} == {"go(a)", "go(c)"}
    assert len({first_step(5) for _ in range(4)}) == 1


@pytest.mark.parametrize(
    ("facts", "expected"),
    [("at(a); ?in(_, c)", "go(b) go(c) look(c)"), ("at(a)", None), ("at(a); ?hot(_)", None)],
)
def test_look(facts, expected):
    assert steps(planner(facts).look()) == expected


def test_a_test_ends_where_the_rule_is_at_risk():
    plan = planner("at(a)").test(rule("when sing if at(c) then happy"))
    assert steps(plan) == "go(b) go(c) sing"
    assert plan.rules == ("walks", "full", "doubt")
    assert planner("at(c); happy").test(rule("when sing if at(c) then happy")) is None


def test_a_test_does_not_rely_on_the_rule():
    doubt = rule("when go(To) if lit(To), next(To, Next) then lit(Next), not dark(To)")
    facts = "lit(a); lit(b); next(a, b); next(c, a); dark(c); next(b, a)"
    assert planner(facts).test(doubt) is None
    assert steps(planner(facts + "; lit(c)").test(doubt)) == "go(c)"


def test_a_vetoed_test_needs_to_overrule():
    stuck, doubt = planner("at(a); holding(pan)"), rule("when take(key) then heavy")
    assert stuck.test(doubt) is None
    assert steps(stuck.test(doubt, overrule=True)) == "take(key)"


def successor(program, now, action):
    ok, add, remove, _ = reference.prediction(program, now, action)
    return None if ok is False else State(frozenset(Fact(*f) for f in (now.true - remove) | add))


@pytest.mark.parametrize("seed", range(25))
def test_plans_work_and_are_as_short_as_a_search_finds(seed):
    random, values, horizon = Random(seed), ["a", "b"], 3
    program = generators.Author(random, values).program()
    start = generators.known_state(random, values)
    actions = [Fact("act", (x, y)) for x in values for y in values]
    layers = [{start}]
    for _ in range(horizon):
        layers.append({successor(program, s, a) for s in layers[-1] for a in actions} - {None})
    # Aim to flip each fact in turn, but for types, which are true without being listed.
    facts = [fact for fact in generators.all_facts(values) if fact.name != "thing"]
    flipped = [f for f in facts if any(f in s.true ^ start.true for s in layers[-1])]
    for fact in [*flipped[:3], random.choice(facts)]:
        aim = goal(f"not {fact}" if fact in start.true else fact)
        depths = [n for n, at in enumerate(layers) if any(fact in s.true ^ start.true for s in at)]
        plan = Planner(program, start, actions, horizon=horizon).reach(aim)
        assert (plan and len(plan.actions)) == min(depths, default=None), str(program)
        now = start
        for action in plan.actions if plan else ():
            now = successor(program, now, action)
        assert (fact in now.true ^ start.true) == bool(plan)


SHOP = """
    rule buys { when buy(X) if price(X, P), cash(Old), New = Old - P requires New >= 0
                then has(X), not cash(_), cash(New) }
    rule works { when work if cash(Old), New = Old + 4 then not cash(_), cash(New) }
    policy thrift { when buy(X) if count(has(_)) >= 2 }
"""


@pytest.mark.parametrize(
    ("aim", "expected"),
    [
        ("has(pan)", "work work buy(pan)"),
        ("cash(C), C * 2 = 7", "work buy(mug)"),
        ("sum(P for has(X), price(X, P)) = 9", "work work buy(pan)"),
        ("count(has(_)) = 3", None),
    ],
)
def test_plans_compute(aim, expected):
    facts = "cash(2); price(pan, 9); price(mug, 2.5); price(cup, 1)"
    shop = planner(facts, SHOP, "work buy(pan) buy(mug) buy(cup)", horizon=5)
    assert steps(shop.reach(goal(aim))) == expected


def test_a_search_that_computes_too_many_values_says_so():
    facts = "; ".join(f"price(i{n}, {2**n})" for n in range(30))
    with pytest.raises(RunError, match="1 step could compute more than the limit of 500"):
        planner(facts + "; at(a)").reach(goal("at(b), sum(P for price(_, P)) > 0"))


def test_a_plan_looks_in_order_to_know():
    assert steps(planner("at(a); ?in(_, b)").reach(goal("known in(_, b)"))) == "go(b) look(b)"


def test_not_even_a_test_violates_a_policy():
    doubt = rule("when take(key) then fails")
    assert steps(planner("at(a)").test(doubt, overrule=True)) == "take(key)"
    strict = planner("at(a)", HOUSE + "policy p { when take(_) if at(a) }")
    assert steps(strict.test(doubt, overrule=True)) == "go(b) take(key)"


CROWD = "at(a); " + "; ".join(f"item(i{n})" for n in range(60))
WIDE = "item(A), item(B), item(C), item(D)"


def test_an_explosive_rule_is_named_and_left_out(caplog):
    rules = HOUSE + f"rule crowded {{ when go(To) if {WIDE} then fails }}"
    assert steps(planner(CROWD, rules).reach(goal("at(c)"))) == "go(b) go(c)"
    assert "rule crowded was stopped in planning: its conditions would take" in caplog.text


def test_an_explosive_rule_is_not_tested():
    assert planner(CROWD).test(rule(f"when go(To) if {WIDE} then fails")) is None


def test_an_explosive_policy_forbids_its_action(caplog):
    rules = HOUSE + f"policy strict {{ when take(X) if {WIDE} }}"
    house = planner(CROWD + "; in(key, a)", rules)
    assert house.reach(goal("holding(key)")) is None
    assert steps(house.reach(goal("at(b)"))) == "go(b)"
    assert "policy strict was stopped" in caplog.text


def test_an_explosive_goal_is_an_error():
    with pytest.raises(RunError, match="goal `g` was stopped"):
        planner(CROWD).reach(goal(WIDE))


def test_a_rule_that_explodes_only_on_later_facts_serves_short_plans(caplog):
    rules = (
        HOUSE
        + """
        rule wakes { when go(c) if at(b), item(I) then awake(I) }
        rule sings { when sing if awake(A), awake(B), awake(C), awake(D) then fails }
        rule hums  { when sing then tuned }
    """
    )
    assert "sings" in planner(CROWD, rules).reach(goal("tuned")).rules
    assert not caplog.text
    assert steps(planner(CROWD, rules).reach(goal("at(c)"))) == "go(b) go(c)"
    assert "rule sings was stopped" in caplog.text


def test_a_long_chain_of_selective_joins_is_planned_with():
    links = "; ".join(f"link(n{n}, n{n + 1}, x)" for n in range(200))
    chain = "link(D, E, _), link(B, C, _), link(C, D, _), link(A, B, _), link(n0, A, _)"
    rules = f"rule far {{ when sing if link(n0, A, x), {chain} then at(E) }}"
    assert steps(planner(links, rules).reach(goal("at(n5)"))) == "sing"
