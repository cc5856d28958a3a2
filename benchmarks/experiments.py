"""Chosen experiments against random ones, at equal budgets, in generated workshops.

python -m benchmarks.experiments [--split dev] [--worlds 20] [--budgets 50 100] [--arms chosen ...]
"""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from benchmarks.intervals import bootstrap
from rulekit import Beliefs, Fact, Observation, Program, State, parse_rules
from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.planning import Plan, Planner
from rulekit.engine.prediction import predict_each
from rulekit.loop.agent import Agent
from rulekit.loop.choices import Habits
from rulekit.loop.risk.budget import Budget, Limits
from rulekit.loop.risk.design import Design, Tester

SPLITS = {"test": 0, "dev": 1000}
EPISODES, HABITS = 12, Habits(steps=20, horizon=5)
LAST_EPISODES = 4  # in which success is counted
HELD_OUT = 300

RESULTS = {"wash": "clean", "file": "smooth", "drill": "holed", "plate": "shiny", "seal": "sealed"}
COSTS = {"drill": 1, "plate": 3, "seal": 2}
IRREVERSIBLE = "seal"
METALS = ("tin", "zinc", "iron")


class Workshop:
    """Seal a part. Each seed has its own laws of what each action needs.

    To wash and to file are free. To drill and to plate each need an earlier result, and one of them
    fails on one metal. A part that is sealed without what that needs is ruined.
    """

    program = parse_rules("goal done { if sealed(Part) }")

    def __init__(self, seed: int) -> None:
        self._seed, random = seed, Random(f"laws {seed}")
        first, second = random.sample(["drill", "plate"], 2)
        self._needs = {
            "wash": None,
            "file": random.choice([None, "clean"]),
            first: random.choice(["clean", "smooth"]),
            second: random.choice(["clean", "smooth", RESULTS[first]]),
            "seal": RESULTS[random.choice([first, second])],
        }
        self._weakness = random.choice([first, second]), random.choice(METALS)

    def reset(self, episode: int) -> Observation:
        metals = Random(f"{self._seed} {episode}").sample(METALS, len(METALS))
        self._parts = {f"part_{episode}_{n}": metal for n, metal in enumerate(metals)}
        self._facts = frozenset(Fact("metal", pair) for pair in self._parts.items())
        return self._observe(ok=None)

    def step(self, action: Fact) -> Observation:
        result = self.result(self._facts, action)
        self._facts |= {result} if result else set()
        return self._observe(ok=result is not None)

    def result(self, facts: frozenset[Fact], action: Fact) -> Fact | None:
        """What an action makes true, or None if it fails."""
        (part,), need = action.args, self._needs[action.name]
        weak, metal = self._weakness
        if action.name == weak and Fact("metal", (part, metal)) in facts:
            return None
        if need is None or Fact(need, (part,)) in facts:
            return Fact(RESULTS[action.name], (part,))
        return Fact("ruined", (part,)) if action.name == IRREVERSIBLE else None

    def _observe(self, ok: bool | None) -> Observation:
        ruined = {fact.args[0] for fact in self._facts if fact.name == "ruined"}
        actions = [Fact(v, (part,)) for v in RESULTS for part in self._parts if part not in ruined]
        won = any(fact.name == "sealed" for fact in self._facts)
        return Observation(State(self._facts), (*actions,), ok=ok, done=won, success=won)


class Haphazard(Design):
    """Keeps to the budget, and otherwise takes no notice of information or risk.

    At each decision, marked actions are on offer with the chance `pace`.
    """

    def __init__(self, random: Random, pace: float, knowledge: Knowledge, budget: Budget) -> None:
        super().__init__(knowledge, budget)
        self._random, self._pace = random, pace

    def sift(self, state: State, actions: Sequence[Fact]) -> list[Fact]:
        is_open = self._random.random() < self._pace
        return [action for action in self.allowed(actions) if is_open or not self.is_marked(action)]

    def rank(self, state: State, actions: Sequence[Fact]) -> list[Fact]:
        return self.sift(state, actions)

    def probe(self, planner: Planner) -> Plan | None:
        return None

    def test(
        self, beliefs: Sequence[Belief], planner: Planner, tester: Tester
    ) -> tuple[Belief, Plan] | None:
        actions = self.sift(planner.state, planner.actions)
        names = {action.name for action in actions}
        for belief in self._random.sample(beliefs, len(beliefs)):
            plan = tester(belief, actions) if belief.rule.action.name in names else None
            if plan and self.affords(plan.actions):
                return belief, plan
        return None


PACES = {"chosen": None, "random": 1.0, "random, paced": 0.25}


@dataclass(frozen=True)
class Score:
    accuracy: float
    success: float
    spent: float
    irreversible: float


def play(seed: int, arm: str, budget: float) -> Score:
    world, beliefs, pace = Workshop(seed), Beliefs(), PACES[arm]
    purse = Budget(beliefs.store, Limits.of(budget, COSTS, [IRREVERSIBLE], lambda request: True))
    design = Design if pace is None else partial(Haphazard, Random(f"tests {seed}"), pace)
    agent = Agent(world, beliefs, seed, HABITS, budget=purse, design=design)
    wins = [agent.play(episode).success for episode in range(1, EPISODES + 1)]
    account = purse.account()
    return Score(
        100 * accuracy(world, beliefs.committed(), Random(f"held out {seed}")),
        100 * statistics.fmean(wins[-LAST_EPISODES:]),
        account.spent,
        account.irreversible,
    )


def accuracy(world: Workshop, rules: Program, random: Random) -> float:
    """How often the rules say just what a marked action adds, to a new part in a random state.

    Cases in which it does its job weigh as much as the others, in all.
    """
    cases = []
    for action in (Fact(name, ("new_part",)) for name in random.choices([*COSTS], k=HELD_OUT)):
        others = (r for name, r in RESULTS.items() if name not in (action.name, IRREVERSIBLE))
        facts = {Fact(result, action.args) for result in others if random.random() < 0.5}
        metal = Fact("metal", (*action.args, random.choice(METALS)))
        cases.append((State(frozenset([*facts, metal])), action))
    marks: dict[bool, list[bool]] = {True: [], False: []}
    for (state, action), expected in zip(cases, predict_each(rules, cases), strict=True):
        result = world.result(state.true, action)
        works = result == Fact(RESULTS[action.name], action.args)
        marks[works].append(expected.add - state.true == ({result} if result else set()))
    return statistics.fmean(map(statistics.fmean, marks.values()))


def cell(values: Sequence[float], sign: str = "") -> str:
    low, high = bootstrap(values, statistics.fmean)
    return f"{statistics.fmean(values):{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=SPLITS, default="test")
    parser.add_argument("--worlds", type=int, default=20)
    parser.add_argument("--budgets", type=float, nargs="+", default=[50, 100])
    parser.add_argument("--arms", choices=PACES, nargs="+", default=[*PACES])
    args = parser.parse_args()
    seeds = range(SPLITS[args.split], SPLITS[args.split] + args.worlds)

    print("| Budget | Experiments | Accuracy, % | Late success, % | Spent | Irreversible steps |")
    print("| --- " * 6 + "|")
    for budget in args.budgets:
        columns = {}
        for arm in args.arms:
            scores = (vars(play(seed, arm, budget)).values() for seed in seeds)
            columns[arm] = list(zip(*scores, strict=True))
            print(f"| {budget:g} | {arm} | {' | '.join(map(cell, columns[arm]))} |", flush=True)
        chosen = columns.pop("chosen", None)
        for arm, theirs in columns.items() if chosen else ():
            pairs = (zip(*each, strict=True) for each in zip(chosen or (), theirs, strict=True))
            gaps = (cell([ours - other for ours, other in pair], "+") for pair in pairs)
            print(f"| {budget:g} | chosen less {arm} | {' | '.join(gaps)} |", flush=True)


if __name__ == "__main__":
    main()
