"""The sets of rules that the seeker plans with, from the surest down."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from rulekit.beliefs.belief import Belief
from rulekit.engine.planning import Plan
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import Does, Rule
from rulekit.loop.seeking.moment import Moment
from rulekit.loop.trust import Trust

Aim = Callable[[Moment, Program], Plan | None]


def changes_facts(rule: Rule) -> bool:
    return bool(rule.shifts) or any(effect.does is not Does.REVEAL for effect in rule.effects)


@dataclass(frozen=True)
class Repertoire:
    trust: Trust
    may_test: bool
    may_wait: bool
    """Whether there is still the patience and the time to withhold a rule."""
    may_retry: bool

    def trusted(self) -> Program:
        """That an action succeeds is of no use in choosing one, so such rules are left out."""
        program = self.trust.program()
        return replace(program, rules=tuple(r for r in program.rules if r.affected or r.can_veto))

    def unrefuted(self) -> Program:
        """Those, and the hunches that may be tested and have not just been wrong."""
        program = self.trusted()
        hunches = (belief.rule for belief in self._hunches() if not belief.streak)
        return replace(program, rules=(*program.rules, *hunches))

    def withheld(self) -> list[Rule]:
        return [belief.rule for belief in self.trust.withheld()] if self.may_test else []

    def fallen(self) -> Program:
        """The rules of change that have lost their authority and have no heir, as first written."""
        rules = (belief.versions[0] for belief in self.trust.fallen())
        return replace(self.trust.program(), rules=tuple(filter(changes_facts, rules)))

    def surest(self, purpose: str, now: Moment, aim: Aim) -> tuple[str, Plan] | None:
        """Committed rules plan. Failing that, a way that needs other rules is a test of those."""
        tried = None
        for name, program in self._programs(purpose):
            if program.rules != tried:
                plan = aim(now, program) if name == purpose else self._trial(now, aim, program)
                if plan and plan.actions:
                    return name, plan
            tried = program.rules
        return None

    def _trial(self, now: Moment, aim: Aim, program: Program) -> Plan | None:
        """The least risky way. Past its last doubtful step it is a plan, and spends nothing."""
        trusted = {rule.name for rule in self.trusted().rules}

        def doubtful_part(plan: Plan) -> Sequence[Fact]:
            hunches = set(plan.rules) - trusted
            tested = {rule.action.name for rule in program.rules if rule.name in hunches}
            ends = (i for i, action in enumerate(plan.actions, 1) if action.name in tested)
            return plan.actions[: max(ends, default=None)]

        def way(actions: Sequence[Fact]) -> Plan | None:
            return aim(now.among(actions), program)

        return now.design.way(now.seen.actions, way, doubtful_part)

    def _programs(self, purpose: str) -> Iterator[tuple[str, Program]]:
        yield purpose, self.trusted()
        yield "experiment", (program := self.unrefuted())
        rules = (*program.rules, *(belief.rule for belief in self._hunches() if belief.streak))
        yield "retest", replace(program, rules=rules)
        if self.may_test and self.may_retry:
            yield "retry", replace(program, rules=tuple(rule for rule in rules if rule.affected))

    def _hunches(self) -> list[Belief]:
        hunches = (b for b in self.trust.hunches() if b.rule.affected and self.may_test)
        return [b for b in hunches if not (self.may_wait and self.trust.is_withheld(b))]
