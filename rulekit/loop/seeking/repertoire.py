"""The sets of rules that the seeker plans with, from the surest down."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from rulekit.beliefs.belief import Belief
from rulekit.engine.planning import Plan
from rulekit.language.program import Program
from rulekit.language.rules import Does, Rule
from rulekit.loop.trust import Trust


def changes_facts(rule: Rule) -> bool:
    return any(effect.does is not Does.REVEAL for effect in rule.effects)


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
        return replace(program, rules=tuple(r for r in program.rules if r.effects or r.can_veto))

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

    def surest(
        self, purpose: str, aim: Callable[[Program], Plan | None]
    ) -> tuple[str, Plan] | None:
        """Committed rules plan. Failing that, a way that needs other rules is a test of those."""
        tried = None
        for name, program in self._programs(purpose):
            if program.rules != tried and (plan := aim(program)) and plan.actions:
                return name, plan
            tried = program.rules
        return None

    def _programs(self, purpose: str) -> Iterator[tuple[str, Program]]:
        yield purpose, self.trusted()
        yield "experiment", (program := self.unrefuted())
        rules = (*program.rules, *(belief.rule for belief in self._hunches() if belief.streak))
        yield "retest", replace(program, rules=rules)
        if self.may_test and self.may_retry:
            yield "retry", replace(program, rules=tuple(rule for rule in rules if rule.effects))

    def _hunches(self) -> list[Belief]:
        hunches = (b for b in self.trust.hunches() if b.rule.effects and self.may_test)
        return [b for b in hunches if not (self.may_wait and self.trust.is_withheld(b))]
