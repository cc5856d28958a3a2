"""Shortest plans: to a goal, to a look at something unknown, or to a test of a rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rulekit.engine.compiler import Compilation
from rulekit.engine.situations import restrict, unknown_facts, values_in_sight
from rulekit.engine.solving import Answer, solve
from rulekit.errors import RunError
from rulekit.language.facts import ANY, Fact
from rulekit.language.program import Program
from rulekit.language.rules import Goal, Rule
from rulekit.language.states import State
from rulekit.language.words import count

MAX_COMPUTED = 500
"""The most new values that one search may compute. Its cost grows with their square."""


@dataclass(frozen=True, slots=True)
class Plan:
    """Actions in order, and the rules that shaped them: those relied on, and those that forbid."""

    actions: tuple[Fact, ...]
    rules: tuple[str, ...]


@dataclass(frozen=True)
class Planner:
    """Plans from one state, trusting every rule of `program` and obeying its policies.

    Facts that no rule mentions are assumed to persist, and a look is assumed to show what the
    plan needs. So a plan is a guess: take its first step, observe, and plan again.
    """

    program: Program
    state: State
    actions: Sequence[Fact]
    tries: Mapping[str, int] = field(default_factory=dict)
    """How many more times each rationed action, by name, may be taken."""
    horizon: int = 8
    seed: int = 0
    """Chooses among equally short plans."""

    def reach(self, goal: Goal) -> Plan | None:
        """A plan that makes the goal known true. It is empty if the goal holds already."""
        return self._plan(["aim(goal)."], goal=goal)

    def look(self) -> Plan | None:
        """A plan whose last action reveals something unknown."""
        return self._plan(["aim(look)."]) if self.state.unknown else None

    def test(self, rule: Rule, *, overrule: bool = False) -> Plan | None:
        """A plan whose last action puts a prediction of `rule` at risk, without relying on it.

        With `overrule`, that last action may be one that the trusted rules say will fail.
        """
        aim = f"aim(test({len(self.program.rules)}))."
        return self._plan([aim, "overrule." if overrule else ""], tested=[rule])

    def _plan(
        self, aim: Sequence[str], goal: Goal | None = None, tested: Sequence[Rule] = ()
    ) -> Plan | None:
        trusted = self.program.rules
        rules = [*trusted, *tested]
        orders = [policy.as_rule() for policy in self.program.policies]
        compiled = Compilation(self.program, [*rules, *orders], goal)
        term = compiled.symbols.term
        lines = [f"trusted(0..{len(trusted) - 1})."]
        # No policy is violated, not even to test a rule.
        lines += (f":- applies(_,{len(rules) + i},_)." for i in range(len(orders)))

        state = restrict(self.program, self.state, compiled.reads)
        lines += (f"listed(0,{term(fact)})." for fact in sorted(state.true, key=repr))
        for fact in unknown_facts(compiled, state, self.actions):
            lines.append(f"unknown(0,{term(fact)}).")
            lines.append(f"unnamed({term(fact)})." if ANY in fact.args else "")
        if compiled.computes:
            domain = compiled.symbols.domain(values_in_sight(compiled, state, self.actions))
            lines.append(f"domain(T,{domain}) :- situation(T).")

        useful = {rule.action.signature for rule in rules}
        options = [action for action in self.actions if action.signature in useful]
        lines += (f"option({term(action)})." for action in options)
        for ration, (name, left) in enumerate(self.tries.items()):
            lines.append(f"ration({ration},{max(0, min(left, self.horizon))}).")
            lines += (f"rationed({term(a)},{ration})." for a in options if a.name == name)

        answer = self._search(compiled, aim, lines)
        if answer is None:
            return None
        relied_on = {number for _, number in answer["speaks"]}
        shaping = [rule for i, rule in enumerate(trusted) if i in relied_on or rule.can_veto]
        return Plan(
            tuple(compiled.symbols.fact(numbers) for _, *numbers in sorted(answer["action"])),
            tuple(dict.fromkeys(rule.name for rule in (*shaping, *tested))),
        )

    def _search(
        self, compiled: Compilation, aim: Sequence[str], facts: Sequence[str]
    ) -> Answer | None:
        """Computed values multiply with every step, so with those, try short plans first."""
        encodings, tests = ["states", "risk", "expectations", "planning"], compiled.symbols.tests
        compiled.symbols.allow(MAX_COMPUTED)
        for horizon in (*range(1, self.horizon if compiled.computes else 0), self.horizon):
            # The order of the lines decides which of equal plans a seed gives.
            lines = [*compiled.lines, *aim, f"horizon({horizon}).", *facts]
            try:
                answer = solve(encodings, lines, tests, self.seed)
            except OverflowError:
                raise RunError(
                    f"plans of {count(horizon, 'step')} could compute more than the limit of "
                    f"{MAX_COMPUTED:,} values; offer fewer actions, or plan for a nearer goal"
                ) from None
            if answer is not None:
                return answer
        return None
