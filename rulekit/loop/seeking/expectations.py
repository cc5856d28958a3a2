"""What the agent takes to be so of hidden facts, while it has not seen them."""

from dataclasses import replace

from rulekit.engine.prediction import predict
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.rules import Rule
from rulekit.language.states import State, Transition


class Expectations:
    """They are planned with, and never recorded: only what was seen is evidence."""

    def __init__(self) -> None:
        self._truths: dict[Fact, bool] = {}
        self._grounds: dict[Fact, list[Rule]] = {}
        self.unchecked: list[Fact] = []
        """What the last step may have changed unseen."""

    @property
    def rest_on_rules(self) -> bool:
        return bool(self._grounds)

    def believed(self, state: State) -> State:
        guesses = {f: truth for f, truth in self._truths.items() if state.truth(f) is None}
        true = {fact for fact, truth in guesses.items() if truth}
        return replace(state, true=state.true | true, false=state.false | (guesses.keys() - true))

    def follow(self, program: Program, step: Transition, *, is_probe: bool) -> list[Rule]:
        """Move on by one step, and return the rules whose word it has shown to be false.

        After a planned step, the program says what changed. After a probe, anything may have.
        """
        before = self.believed(step.before)
        seen = {f: truth for f in self._truths if (truth := step.after.truth(f)) is not None}
        wrong = [f for f, truth in seen.items() if truth != self._truths[f]]
        misleading = [rule for fact in wrong for rule in self._grounds.get(fact, ())]
        self._forget(list(seen))

        hidden = program.vocabulary.hidden_facts(step.action.args, step.before.true)
        unseen = [fact for fact in hidden if step.after.truth(fact) is None]
        self.unchecked = []
        if is_probe and step.ok is not False:
            self._forget(unseen)
            self.unchecked = unseen
        elif unseen:
            self._truths |= {f: truth for f in unseen if (truth := before.truth(f)) is not None}
            expected = predict(program, before, step.action)
            self.unchecked = [fact for fact in unseen if fact in expected.add | expected.remove]
            rules = [r for r in program.rules if r.name in expected.rules and r.effects]
            if step.ok is False:
                return misleading + rules * bool(self.unchecked)
            self._truths |= {fact: fact in expected.add for fact in self.unchecked}
            self._grounds |= dict.fromkeys(self.unchecked, rules)
        return misleading

    def give_up(self) -> list[Rule]:
        """Forget what rules have said and nobody has seen, and return those rules."""
        rules = [rule for rules in self._grounds.values() for rule in rules]
        self._forget(list(self._grounds))
        return rules

    def _forget(self, facts: list[Fact]) -> None:
        for fact in facts:
            self._truths.pop(fact, None)
            self._grounds.pop(fact, None)
