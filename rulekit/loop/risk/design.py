"""Choosing experiments for the most information at the least risk.

With no action marked, each method hands back what the actor would have chosen anyway.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.planning import Plan, Planner
from rulekit.engine.prediction import predict
from rulekit.language.facts import Fact
from rulekit.language.states import State
from rulekit.loop.risk import information
from rulekit.loop.risk.budget import EXPERIMENTS, Budget
from rulekit.loop.risk.information import Setting, Settings, gain, setting
from rulekit.loop.risk.ways import way_of, ways
from rulekit.loop.trust import Trust

Tester = Callable[[Belief, Sequence[Fact]], Plan | None]
"""Plans a test of a rule, with only these actions."""

_PAUSE = 2  # steps that a try in a new setting waits, for each unit of risk
_PATIENCE = 30  # as many more, if it would tell half as much
_BLIND = "explore", "retry"
_TARGETS = 3  # settings that are compared for one test


class _Offer(NamedTuple):
    worth: float
    belief: Belief
    plan: Plan


class Design:
    """One episode's choices among experiments. It only reads; `Budget.clears` has the last word.

    An experiment's *worth* is its information for each unit of risk. A blind one is *due* some
    steps after its action was last so tried: the more, the less it tells and the more it risks.
    So the budget waits for good occasions, and does not wait for ever.
    """

    def __init__(self, knowledge: Knowledge, budget: Budget | None = None) -> None:
        self._budget = budget or Budget(Beliefs().store)  # which has no marks
        self._settings, self._trust = Settings(knowledge), Trust(knowledge)

    def is_marked(self, action: Fact) -> bool:
        return action.name in self._budget.marks

    def affords(self, actions: Sequence[Fact]) -> bool:
        return not any(map(self.is_marked, actions)) or self._budget.allowance().affords(actions)

    def allowed(self, actions: Sequence[Fact]) -> Sequence[Fact]:
        if not (marks := self._budget.marks):
            return actions
        allowance = self._budget.allowance()
        return [a for a in actions if a.name not in marks or allowance.affords([a])]

    def risk(self, actions: Sequence[Fact]) -> float:
        """0 for steps with no mark, and infinite for those that the budget would not allow."""
        risks = self._budget.marks.risks
        return sum(risks.get(a.name, 0) for a in actions) if self.affords(actions) else math.inf

    def sift(self, state: State, actions: Sequence[Fact]) -> list[Fact]:
        """Those that may be tried blindly now: any without a mark, and the best that is due."""
        due, _ = self._by_worth(state, actions)
        return [action for action in actions if action in due[:1] or not self.is_marked(action)]

    def rank(self, state: State, actions: Sequence[Fact]) -> list[Fact]:
        """An explorer's order, less what is not allowed, and with what is not due at the end.

        So is an action whose effects are known in part, as `probe` knows better where to try it.
        """
        due, rest = self._by_worth(state, actions)
        known = {rule.action.name for rule in self._trust.program().rules if due and rule.affected}
        usual = [a for a in actions if not self.is_marked(a) or (a in due and a.name not in known)]
        return [*usual, *(action for action in due if action.name in known), *rest]

    def probe(self, planner: Planner) -> Plan | None:
        """The blind try of a marked action that is due and of most worth, with the way there.

        Rationed actions are left to the explorer, which knows when to save them.
        """
        actions = [a for a in self.allowed(planner.actions) if a.name not in planner.tries]
        if not any(self.is_marked(a) and self._is_due([a], gain(0)) for a in actions):
            return None
        offers = {}
        for plan, state, foreseers in ways(planner.program, planner.state, actions):
            if self.is_marked(last := plan.actions[-1]):
                bits = self._settings.about(state, last, foreseers)
                if self._is_due(plan.actions, bits):
                    offers[plan] = bits / self.risk(plan.actions)
        return max(offers, key=offers.__getitem__, default=None)

    def way(
        self,
        actions: Sequence[Fact],
        aim: Callable[[Sequence[Fact]], Plan | None],
        counted: Callable[[Plan], Sequence[Fact]] = lambda plan: plan.actions,
    ) -> Plan | None:
        """The plan whose riskiest action is the least so, if its `counted` steps are affordable."""
        plans = filter(None, map(aim, self._tiers(actions)))
        return next((plan for plan in plans if self.affords(counted(plan))), None)

    def test(
        self, beliefs: Sequence[Belief], planner: Planner, tester: Tester
    ) -> tuple[Belief, Plan] | None:
        """The first test that risks nothing, or else the one of most worth.

        The plan names each rule whose trial counted towards its worth.
        """
        marks = self._budget.marks
        free = [action for action in planner.actions if action.name not in marks]
        for belief in beliefs:
            if belief.rule.action.name not in marks and (plan := tester(belief, free)):
                return belief, plan
        allowed = self.allowed(planner.actions)
        if not (marks and any(map(self.is_marked, allowed))):
            return None
        rivals = [belief for belief in beliefs if not self._trust.is_withheld(belief)]
        if len(rivals) < len(beliefs) and self.probe(planner):
            beliefs = rivals  # a blind try may give the others what they lack
        offer = partial(self._offer, rivals, planner, tester)
        if not (best := _best(offer(belief, allowed) for belief in beliefs)):
            return None
        targets = self._targets(best.belief.rule.action.name, planner.state, allowed)
        best = _best([best, *(offer(best.belief, some) for some in targets)]) or best
        return best.belief, best.plan

    def _offer(
        self,
        rivals: Sequence[Belief],
        planner: Planner,
        tester: Tester,
        belief: Belief,
        actions: Sequence[Fact],
    ) -> _Offer | None:
        """The least risky test of a rule, and what it tells of that rule, its rivals and others.

        No test gives a withheld rule the support that it lacks, so such a test has to be due.
        """
        own = [action for action in actions if action.name == belief.rule.action.name]

        def is_timely(steps: Sequence[Fact]) -> bool:
            return belief in rivals or self._is_due(steps, information.about([belief]), EXPERIMENTS)

        def attempt(some: Sequence[Fact]) -> Plan | None:
            return tester(belief, some) if own[0] in some else None

        if not (own and is_timely(own[:1]) and (plan := self.way(actions, attempt))):
            return None
        if not (is_timely(plan.actions) and (risk := self.risk(plan.actions))):
            return None
        end, last = way_of(planner.program, planner.state, plan).state, plan.actions[-1]
        doubted = {b.name: b for b in rivals if b.rule.action.signature == last.signature}
        claims = replace(planner.program, rules=tuple(b.rule for b in doubted.values()))
        tried = {belief.name: belief} | {n: doubted[n] for n in predict(claims, end, last).rules}
        bits = information.about(tried.values()) + self._settings.about(end, last)
        rules = tuple(dict.fromkeys((*plan.rules, *tried)))
        return _Offer(bits / risk, belief, replace(plan, rules=rules))

    def _targets(self, name: str, state: State, actions: Sequence[Fact]) -> list[list[Fact]]:
        """The actions, with those of this name cut down to each of their least tried settings."""
        kinds: dict[Setting, list[Fact]] = {}
        for action in (action for action in actions if action.name == name):
            kinds.setdefault(setting(state, action), []).append(action)
        groups = sorted(kinds.values(), key=lambda group: -self._settings.about(state, group[0]))
        others = [action for action in actions if action.name != name]
        return [[*others, *group] for group in groups[:_TARGETS] if len(groups) > 1]

    def _tiers(self, actions: Sequence[Fact]) -> Iterator[Sequence[Fact]]:
        """Those without a mark, then with ever riskier ones that are allowed, and then all."""
        risks, allowed = self._budget.marks.risks, self.allowed(actions)
        for most in sorted({risks.get(action.name, 0) for action in allowed}):
            yield [action for action in allowed if risks.get(action.name, 0) <= most]
        if len(allowed) < len(actions):
            yield actions

    def _by_worth(self, state: State, actions: Sequence[Fact]) -> tuple[list[Fact], list[Fact]]:
        """The marked actions that are allowed, best first: those that are due, and the rest."""
        risks = self._budget.marks.risks
        marked = self.allowed([action for action in actions if action.name in risks])
        bits = {action: self._settings.about(state, action) for action in marked}
        ranked = sorted(bits, key=lambda action: -bits[action] / risks[action.name])
        due = [action for action in ranked if self._is_due([action], bits[action])]
        return due, [action for action in ranked if action not in due]

    def _is_due(self, actions: Sequence[Fact], bits: float, since: Sequence[str] = _BLIND) -> bool:
        marked = (action for action in reversed(actions) if self.is_marked(action))
        waited = (self._budget.steps_since(action.name, since) for action in marked)
        wait = self.risk(actions) * (_PAUSE + _PATIENCE * max(gain(0) / bits - 1, 0))
        return next(waited, 0) >= wait


def _best(offers: Iterable[_Offer | None]) -> _Offer | None:
    return max(filter(None, offers), key=lambda o: (o.worth, -len(o.plan.actions)), default=None)
