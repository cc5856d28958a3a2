"""Other people's tools read an exported domain and plan with it, and rulekit bears the plan out."""

import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import rulekit
from rulekit import Fact, parse_rules, predict
from rulekit.engine.policies import violations
from rulekit.exchange.export import export
from rulekit.exchange.packs import Pack
from tests.engine import generators
from tests.export.interpreter import Domain, read
from tests.export.test_pddl import BLOCKS

pytestmark = [pytest.mark.planner, pytest.mark.filterwarnings("ignore:::unified_planning.*")]

ALFWORLD = Path(__file__).parents[2] / "agents/packs/alfworld.json"

TOWERS = """
derive above(X, Y) { if on(X, Y) }
derive above(X, Z) { if on(X, Y), above(Y, Z) }
rule move { when move(B, To) if block(B), B != To, not above(_, B) then not on(B, _), on(B, To) }
rule taken { when move(B, To) if block(To), on(_, To) then fails }
policy fragile { when move(_, To) if glass(To) }
"""


@pytest.fixture(scope="module")
def parse():
    """unified-planning's reader, which checks types. It has no derived predicates."""
    planning = pytest.importorskip("unified_planning.environment")
    from unified_planning.io import PDDLReader

    planning.get_environment().error_used_name = False  # `open` is an action and a fact
    return PDDLReader().parse_problem_string


@pytest.fixture
def solve():
    """Fast Downward's shortest plan, or None if it proves that there is none."""
    package = Path(pytest.importorskip("up_fast_downward").__file__).parent

    def run(text, facts, goal):
        domain, facts = Domain(text), list(map(Fact.parse, facts))
        objects = {value: "object" for fact in facts for value in fact.args}
        objects |= {fact.args[0]: fact.name for fact in facts if fact.name in domain.parents}
        declared = (f"{o} - {kind}" for o, kind in objects.items() if o not in domain.constants)
        init = (f"({' '.join([f.name, *f.args])})" for f in facts if f.name in domain.predicates)
        Path("domain.pddl").write_text(text)
        Path("problem.pddl").write_text(
            f"(define (problem p) (:domain {read(text)[1][1]}) (:objects {' '.join(declared)})"
            f" (:init {' '.join(init)}) (:goal {goal}))"
        )
        command = [sys.executable, package / "downward/fast-downward.py", "domain.pddl"]
        command += ["problem.pddl", "--search", "astar(blind())"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if "Completely explored state space" in done.stdout:
            return None
        assert done.returncode == 0, done.stdout + done.stderr
        steps = read(f"({Path('sas_plan').read_text()})")
        return [Fact(name, tuple(args)) for name, *args in steps]

    return run


def followed(program, facts, plan):
    """The facts after a plan, each step of which rulekit expects to have an effect."""
    state = set(map(Fact.parse, facts))
    for action in plan:
        prediction = predict(program, state, action)
        assert prediction.ok is not False
        assert prediction.add or prediction.remove
        assert violations(program, [(rulekit.State.of(state), action)]) == [()]
        state = (state - prediction.remove) | prediction.add
    return set(map(str, state))


def test_an_independent_parser_reads_the_exports(parse):
    (stack,) = parse(export(parse_rules(BLOCKS), "pddl").text).actions
    assert [(p.name, p.type.name) for p in stack.parameters] == [
        ("top", "block"),
        ("base", "block"),
    ]
    assert len(parse(export("doors.rules", "pddl").text).actions) == 4
    assert parse(export(ALFWORLD, "pddl").text).has_action("heat")
    awkward = """
        type object  type key is object  type door  type size = 1 | "X L"  fluent 鍵(key)
        fluent fits(door, one size)  action when(object, door)
        rule r { when when(A, D) if not 鍵(A), A != D unless key(A) then fits(D, "X L") }"""
    assert len(parse(export(parse_rules(awkward), "pddl").text).actions) == 1


def test_the_parser_reads_generated_programs(parse):
    programs = (generators.Author(Random(seed), ["a", "B", 3]).program() for seed in range(25))
    texts = [export(program, "pddl").text for program in programs if not program.derivations]
    read_back = [len(parse(text).actions) for text in texts]
    assert read_back == [text.count("(:action") for text in texts]
    assert sum(read_back) > 5


def test_the_alfworld_pack_plans_to_heat_an_egg_and_serve_it(solve):
    places = ("fridge", "microwave", "table")
    facts = [f for p in places for f in (f"receptacle({p}_1)", f"kind({p}_1, {p})", f"sort({p})")]
    facts += ["item(egg_1)", "in(egg_1, fridge_1)", "closed(fridge_1)", "at(table_1)"]
    plan = solve(export(ALFWORLD, "pddl").text, facts, "(and (hot egg_1) (in egg_1 table_1))")
    assert [step.name for step in plan] == ["goto", "open", "take", "goto", "heat", "goto", "put"]
    end = followed(Pack.load(ALFWORLD).program, facts, plan)
    assert end >= {"hot(egg_1)", "in(egg_1, table_1)"}


def test_rules_learned_in_minigrid_plan_to_swap_keys_and_open_the_door(solve):
    rulekit.run("minigrid-drift", episodes=8, ledger="grid.db")
    facts = ["key(k1)", "key(k2)", "door(d)", "colour(red)", "colour(blue)", "holding(k1)"]
    facts += ["color(k1, red)", "color(k2, blue)", "color(d, blue)", "locked(d)"]
    plan = solve(export("grid.db", "pddl").text, facts, "(open d)")
    assert list(map(str, plan)) == ["drop", "pickup(k2)", "toggle(d)"]
    with rulekit.Beliefs("grid.db") as beliefs:
        assert "open(d)" in followed(beliefs.committed(), facts, plan)


def test_plans_use_derived_facts_and_obey_policies(solve):
    program = parse_rules(TOWERS)
    text = export(program, "pddl").text
    facts = ["block(a)", "block(b)", "block(c)", "on(a, b)", "on(b, c)", "on(c, floor)"]
    plan = solve(text, facts, "(and (above c b) (above b a))")
    assert len(plan) == 3
    assert followed(program, facts, plan) >= {"on(c, b)", "on(b, a)"}
    assert solve(text, [*facts, "glass(a)"], "(above b a)") is None
