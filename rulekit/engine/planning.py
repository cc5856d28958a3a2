"""Short and likely plans: to a goal, to a look at something unknown, or to a test of a rule."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from rulekit.engine.chances import STEP_PRICE, Bet, chance_of, needs, price, prices, ranks, read_by
from rulekit.engine.compiler import Compilation
from rulekit.engine.forecasts import MAX_COMPUTED, forecast
from rulekit.engine.situations import restrict, unknown_facts, values_in_sight
from rulekit.engine.solving import Answer, solve
from rulekit.errors import RunError
from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.program import Program
from rulekit.language.rules import Condition, Does, Goal, Rule
from rulekit.language.states import State
from rulekit.language.words import count

PATIENCE = 10_000
"""The solver's conflicts in the search for a likelier plan. Proving one the best can take long."""

logger = logging.getLogger("rulekit")


@dataclass(frozen=True, slots=True)
class Plan:
    """Actions in order, and the rules that shaped them: those relied on, and those that forbid.

    `chance` is the product of the chances that it counts on, or None if it counts on none.
    """

    actions: tuple[Fact, ...]
    rules: tuple[str, ...]
    chance: float | None = None


@dataclass(frozen=True)
class Planner:
    """Plans from one state, trusting every rule of `program` and obeying its policies.

    Facts that no rule mentions are assumed to persist, and a look is assumed to show what the
    plan needs. So a plan is a guess: take its first step, observe, and plan again.

    The plan is the shortest or, if rules state chances, the likeliest that is worth its steps. It
    may hope for the effects of a rule that is not likely.

    A rule that would pass the limit of `engine/costs.py` at some step is named in the log, and left
    out unless there is a plan that ends sooner. Such a policy forbids its action altogether, and
    such a goal is a `RunError`.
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
        return self._plan(goal=goal)

    def look(self) -> Plan | None:
        """A plan whose last action reveals something unknown."""
        return self._plan() if self.state.unknown else None

    def test(self, rule: Rule, *, overrule: bool = False) -> Plan | None:
        """A plan whose last action puts a prediction of `rule` at risk, without relying on it.

        With `overrule`, that last action may be one that the trusted rules say will fail.
        """
        return self._plan(tested=[rule], overrule=overrule)

    def _plan(
        self, goal: Goal | None = None, tested: Sequence[Rule] = (), overrule: bool = False
    ) -> Plan | None:
        aim = ["aim(goal)." if goal else "aim(look)."]
        if tested:
            aim = [f"aim(test({len(self.program.rules)})).", "overrule." if overrule else ""]
        rules = [*self.program.rules, *tested, *self._orders]
        everything = [*rules, *self._cautions]
        compiled = Compilation(self.program, everything, goal)
        state = restrict(self.program, self.state, compiled.reads)
        unknown = unknown_facts(compiled, state, self.actions)
        ahead = forecast(self.program, rules, goal, state.true, unknown, self.actions, self.horizon)
        if ahead.staged:
            compiled = Compilation(self.program, everything, goal, staged=True)
        if not ahead.stopped:
            return self._solve(compiled, state, unknown, aim, goal, tested)
        nearer = replace(self, horizon=ahead.horizon)
        if ahead.horizon > 0 and (
            plan := nearer._solve(compiled, state, unknown, aim, goal, tested)
        ):
            return plan
        if goal and (why := ahead.stopped.get(len(rules))):
            raise RunError(f"goal `{goal.name}` was stopped: {why}")
        rest = self._without(ahead.stopped, tested)
        return rest._plan(goal, tested, overrule) if rest else None

    def _without(self, stopped: Mapping[int, str], tested: Sequence[Rule]) -> "Planner | None":
        """A planner without what is at these places: rules, the tested one, and then policies."""
        rules, policies = self.program.rules, self.program.policies
        first = len(rules) + len(tested)
        for place, why in stopped.items():
            name = (*rules, *tested, *self._orders)[place].name
            _warn(f"{'rule' if place < first else 'policy'} {name} was stopped in planning: {why}")
        if tested and len(rules) in stopped:
            return None
        barred = {p.action.signature for i, p in enumerate(policies, first) if i in stopped}
        program = replace(
            self.program,
            rules=tuple(rule for place, rule in enumerate(rules) if place not in stopped),
            policies=tuple(p for p in policies if p.action.signature not in barred),
        )
        actions = [action for action in self.actions if action.signature not in barred]
        return replace(self, program=program, actions=actions)

    def _solve(
        self,
        compiled: Compilation,
        state: State,
        unknown: Sequence[Pattern],
        aim: Sequence[str],
        goal: Goal | None,
        tested: Sequence[Rule],
    ) -> Plan | None:
        trusted, orders = self.program.rules, self.program.policies
        rules = [*trusted, *tested]
        term = compiled.symbols.term
        lines = [f"trusted({i})." for i, rule in enumerate(trusted) if rule.is_likely]
        # No policy is violated, not even to test a rule.
        lines += (f":- applies(_,{len(rules) + i},_)." for i in range(len(orders)))

        lines += (f"listed(0,{term(fact)})." for fact in sorted(state.true, key=repr))
        for fact in unknown:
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

        encodings = ["states", "risk", "expectations", "planning"]
        has_chances = any(rule.chance for rule in trusted)
        if has_chances or compiled.columns:
            lines += ranks(trusted)
        if has_chances:
            encodings += ["chances", "chance_planning"]
            lines += prices(trusted)
            lines += needs(self.program, self._wanted(goal, tested), compiled.symbols)
        if compiled.columns:
            encodings += ["shifts", "shift_expectations", "shift_planning"]
            numbered = dict(enumerate(self._cautions, len(rules) + len(orders)))
            lines += self._blurring(compiled, state, numbered)

        answer = self._search(compiled, encodings, aim, lines)
        if answer is None:
            return None
        relied_on = {number for _, number, *_ in (*answer["speaks"], *answer["bet"])}
        shaping = [rule for i, rule in enumerate(trusted) if i in relied_on or rule.can_veto]
        bets = self._bets(answer)
        return Plan(
            tuple(compiled.symbols.fact(numbers) for _, *numbers in sorted(answer["action"])),
            tuple(dict.fromkeys(rule.name for rule in (*shaping, *tested))),
            chance_of(bets) if bets else None,
        )

    def _wanted(self, goal: Goal | None, tested: Sequence[Rule]) -> Sequence[Condition]:
        """What decides whether the aim is met."""
        if goal:
            return goal.conditions
        if tested:
            return [each for rule in tested for each in (*rule.consulted, *rule.affected)]
        lookers = (r for r in self.program.rules if any(e.does is Does.REVEAL for e in r.effects))
        return [condition for rule in lookers for condition in rule.conditions]

    @cached_property
    def _orders(self) -> list[Rule]:
        return [policy.as_rule() for policy in self.program.policies]

    @cached_property
    def _cautions(self) -> list[Rule]:
        """The vetoes and policies that read a number which some rule moves."""
        moving = {shift.atom.signature for rule in self.program.rules for shift in rule.shifts}
        if not moving:
            return []
        clauses = (c for rule in self.program.rules if rule.is_likely for c in rule.clauses())
        vetoes = (clause for clause in (*clauses, *self._orders) if clause.can_veto)
        bans = (Rule(veto.name, veto.action, veto.conditions) for veto in vetoes)
        return [ban for ban in bans if moving & read_by(self.program, ban.conditions)]

    def _blurring(
        self, compiled: Compilation, state: State, cautions: Mapping[int, Rule]
    ) -> Iterator[str]:
        """What `solver/shift_planning.lp` needs to know of each column of numbers."""
        symbols = compiled.symbols
        values = values_in_sight(compiled, state, self.actions)
        yield from (f"guess({symbols.number(v)})." for v in values if not isinstance(v, str))
        for column in compiled.columns:
            slot = column.term(symbols)
            yield f"unknown(T+1,{column.term(symbols, 'N')}) :- blurred(T,{slot}); guess(N)."
            for number, caution in cautions.items():
                if column.signature in read_by(self.program, caution.conditions):
                    yield f"wary(T,{number}) :- lost(T,{slot})."

    def _bets(self, answer: Answer) -> list[Bet]:
        return [(self.program.rules[rule], bool(right)) for _, rule, right in answer["bet"]]

    def _search(
        self,
        compiled: Compilation,
        encodings: Sequence[str],
        aim: Sequence[str],
        facts: Sequence[str],
    ) -> Answer | None:
        """Computed values multiply with every step, so with those, try short plans first."""
        compiled.symbols.allow(MAX_COMPUTED)
        best, patience = None, PATIENCE if "chances" in encodings else None
        for horizon in (*range(1, self.horizon if compiled.computes else 0), self.horizon):
            if best is not None and not self._could_improve(best, horizon):
                break
            # The order of the lines decides which of equal plans a seed gives.
            lines = [*compiled.lines, *aim, f"horizon({horizon}).", *facts]
            try:
                best = solve(encodings, lines, compiled.symbols.tests, self.seed, patience)
            except OverflowError:
                if best is not None:
                    break
                raise RunError(
                    f"plans of {count(horizon, 'step')} could compute more than the limit of "
                    f"{MAX_COMPUTED:,} values; offer fewer actions, or plan for a nearer goal"
                ) from None
        return best

    def _could_improve(self, answer: Answer, steps: int) -> bool:
        """Whether a certain plan of this many steps would be better."""
        return (steps - len(answer["action"])) * STEP_PRICE < sum(map(price, self._bets(answer)))


@lru_cache(maxsize=256)
def _warn(message: str) -> None:
    """Once, since an agent plans again at every step."""
    logger.warning("%s", message)
