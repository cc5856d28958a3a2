"""The actor whose estimates come from committed rules, and whose belief is checked."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from rulekit.beliefs.knowledge import Knowledge
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import Goal, Rule
from rulekit.language.states import State, Transition
from rulekit.llm.acting.menu import Menu
from rulekit.loop.acting.estimates import Check, check
from rulekit.loop.acting.unchecked import React, Setup
from rulekit.loop.acting.vetoes import Veto, veto
from rulekit.loop.acting.wording import one_line, section
from rulekit.loop.choices import Choice, Habits
from rulekit.loop.neglect import was_refused
from rulekit.loop.risk.design import Design
from rulekit.loop.trust import Trust
from rulekit.loop.world import Observation

MAX_PROPOSALS = 4  # for one step
_MAX_RULES = 60  # in one prompt


class Verified(React):
    """Only committed rules are ever shown, so all others can still get independent support.

    What makes an action fail is told only as the reason for a veto. A model that knew it
    beforehand would never ask for that action, and the rule could never be found wrong.
    """

    def __init__(
        self,
        setup: Setup,
        knowledge: Knowledge,
        goals: Sequence[Goal],
        habits: Habits,
        random: Random,
    ) -> None:
        super().__init__(setup, knowledge, goals, habits, random)
        self._trust, self._check = Trust(knowledge), Check()
        self._retries, self._design = habits.retries, Design(knowledge, setup.budget)
        self._is_curious = random.random() < habits.curiosity
        self._vetoed: set[tuple[State, Fact]] = set()
        self._refused: set[tuple[State, Fact]] = set()

    def recall(self, seen: Observation, choices: Sequence[Choice]) -> None:
        super().recall(seen, choices)
        self._vetoed.update((seen.state, c.action) for c in choices if c.purpose == "veto")

    def observe(self, choice: Choice, transition: Transition) -> None:
        super().observe(choice, transition)
        if choice.purpose == "retry":
            self._retries, self._is_curious = max(self._retries - 1, 0), False
        if was_refused(transition):
            self._refused.add((transition.before, transition.action))
        program = self._trust.program()
        self._check = check(program, transition, self._said.estimate)
        self._trust.check(program, transition)

    def _belief(self, seen: Observation) -> str:
        return self._situation(seen.state)

    def _decide(self, seen: Observation, menu: Menu) -> list[Choice]:
        program = self._trust.program()
        laws = self._laws(program)
        known = section("Confirmed rules", (f"- {one_line(rule)}" for rule in laws))
        checked = section("Check of the last action", self._check.lines)
        shown = {*(rule.name for rule in laws), *self._check.rules}
        choices: list[Choice] = []
        objections: dict[Fact, str] = {}
        for left in reversed(range(MAX_PROPOSALS)):
            choice = self._ask(seen, menu, known, checked, "\n\n".join(objections.values()))
            action = choice.action
            objection = veto(program, seen.state, action)
            shown.update(choice.rules, objection.rules if objection else ())
            choice = replace(choice, rules=tuple(sorted(shown)))
            if not objection:
                return [*choices, choice]
            is_due = self._is_due(seen.state, action, objection, insists=action in objections)
            if self._retries and (is_due or not left) and self._design.affords([action]):
                return [*choices, replace(choice, purpose="retry")]
            # The last choice has all that was shown. A veto has only the rules that made it.
            choices.append(Choice(action, "veto", objection.rules, remarks=choice.remarks))
            objections[action] = section(
                f"{action} was not taken, as it would fail", objection.lines
            )
        return choices

    def _laws(self, program: Program) -> list[Rule]:
        """What actions bring about. If that is too much, the best supported of it."""
        laws = [rule.clauses()[0] for rule in program.rules if rule.affected]
        supports = {r.name: len(self._knowledge.beliefs[r.name].evidence.supports) for r in laws}
        best = sorted(supports, key=supports.__getitem__, reverse=True)[:_MAX_RULES]
        return [rule for rule in laws if rule.name in best]

    def _is_due(self, state: State, action: Fact, objection: Veto, *, insists: bool) -> bool:
        """Whether to take a vetoed action anyway, since a veto blocks its own refutation."""
        if (state, action) in self._refused:
            return False
        tried = max(self._knowledge.beliefs[name].last_support for name in objection.rules)
        is_reopened = self._trust.is_reopened(action.signature, tried)
        return insists or (state, action) in self._vetoed or is_reopened or self._is_curious
