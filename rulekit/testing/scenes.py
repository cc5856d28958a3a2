"""What a program makes of the state and the action of one test."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rulekit.engine.compiler import with_implied
from rulekit.engine.policies import violations
from rulekit.engine.prediction import Prediction, predict
from rulekit.language.conditions import Atom, Condition, Variable, join
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import Effect, Policy, Rule, Shift
from rulekit.language.subsumption import Substitution, substitute_effect, substitute_shift
from rulekit.language.tests import Outcome, Test, pattern_of
from rulekit.report.grounds import unified
from rulekit.report.probes import Answer, Probe

Claim = Effect | Shift | Outcome


@dataclass(frozen=True, slots=True)
class Applied:
    """A rule that applies, and its `then` under each binding, be it overruled or not."""

    rule: Rule
    claims: tuple[Claim, ...]

    def __str__(self) -> str:
        remark = "" if self.rule.is_likely else ", but too seldom for a prediction"
        return join(self.claims) + remark


class Scene:
    """`program` is cut down to the rules and policies that are about the test's action."""

    def __init__(self, program: Program, test: Test) -> None:
        self.state, self.action = test.state, Fact.parse(str(test.action))
        about = self.action.signature
        self.program = replace(
            program,
            rules=tuple(each for each in program.rules if each.action.signature == about),
            policies=tuple(each for each in program.policies if each.action.signature == about),
        )
        self.prediction = predict(self.program, self.state, self.action)
        [self._violations] = violations(self.program, [(self.state, self.action)])
        self._probe = Probe(self.program, self.state, self.action)

    @cached_property
    def applied(self) -> list[Applied]:
        """As in a prediction, a rule whose requirement is known false applies, and says `fails`."""
        asked = (
            r for r in self.program.rules if r.name in self.prediction.rules or not r.is_likely
        )
        found = (Applied(rule, tuple(dict.fromkeys(self._claims(rule)))) for rule in asked)
        return [each for each in found if each.claims]

    @cached_property
    def speakers(self) -> list[Applied]:
        """The rules that have a say in the prediction."""
        return [each for each in self.applied if each.rule.is_likely]

    @cached_property
    def claims(self) -> list[Claim]:
        return [claim for each in self.speakers for claim in each.claims]

    @cached_property
    def forbidding(self) -> list[Policy]:
        return list(dict.fromkeys(violation.policy for violation in self._violations))

    @property
    def stopped(self) -> list[str]:
        """The rules and policies that were too costly to check."""
        return [*self.prediction.stopped, *(v.policy.name for v in self._violations if v.stopped)]

    def left(self, atom: Atom) -> list[Fact]:
        """The matches that stay true, and those that some rule adds, even against another."""
        added = (fact for said in self.alone for fact in said.add)
        after = (self.state.true - self.prediction.remove).union(added)
        return list(filter(pattern_of(atom).overlaps, after))

    def entailed(self, claims: Sequence[Claim]) -> Iterator[Claim]:
        """The claims, and that a single-valued fluent loses its other values."""
        vocabulary = self.program.vocabulary
        yield from (claim for claim in claims if not isinstance(claim, Effect))
        yield from with_implied(vocabulary, (each for each in claims if isinstance(each, Effect)))

    @cached_property
    def alone(self) -> list[Prediction]:
        """What each of the `speakers` would predict, with no other to contradict it."""
        programs = (replace(self.program, rules=(each.rule,)) for each in self.speakers)
        return [predict(program, self.state, self.action) for program in programs]

    def ask(self, block: Rule | Policy, conditions: Sequence[Condition]) -> Answer:
        """Whether conditions hold, with the values that the action gives the block's variables."""
        named = unified(block.action, self.action.args, {})
        if named is None:
            return Answer(False)
        return self._probe.ask(conditions, {Variable(name): named[name] for name in named})

    def _claims(self, rule: Rule) -> Iterator[Claim]:
        for clause in rule.clauses():
            for way in self.ask(clause, clause.conditions).ways:
                values: Substitution = dict(way.items())
                yield from (substitute_effect(effect, values) for effect in clause.effects)
                yield from (substitute_shift(shift, values) for shift in clause.shifts)
                if clause.outcome is not None:
                    yield Outcome(clause.outcome, clause.error)
