"""What the agent takes to be so of hidden facts, while it has not seen them."""

from collections.abc import Sequence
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
        self.rules: set[Rule] = set()
        """The rules whose word has been taken."""
        self.unchecked: list[Fact] = []
        """What the last step may have changed unseen."""

    def believed(self, state: State) -> State:
        guesses = {f: truth for f, truth in self._truths.items() if state.truth(f) is None}
        true = {fact for fact, truth in guesses.items() if truth}
        return replace(state, true=state.true | true, false=state.false | (guesses.keys() - true))

    def follow(self, program: Program, step: Transition, *, is_probe: bool) -> None:
        """After a planned step the rules say what changed. After a probe, anything may have."""
        hidden = program.vocabulary.hidden_facts(step.action.args, step.before.true)
        unseen = [fact for fact in hidden if step.after.truth(fact) is None]
        before = self.believed(step.before)
        self.unchecked = []
        if is_probe and step.ok is not False:
            self._forget(hidden)
            self.unchecked = unseen
        elif unseen:
            self._truths |= {f: t for f in unseen if (t := before.truth(f)) is not None}
            expected = predict(program, before, step.action)
            self.unchecked = [f for f in unseen if f in expected.add | expected.remove]
            if self.unchecked and step.ok is not False:
                self._truths |= {fact: fact in expected.add for fact in self.unchecked}
                self.rules.update(rule for rule in program.rules if rule.name in expected.rules)

    def give_up(self) -> set[Rule]:
        """Forget them all, and return the rules that were behind them."""
        rules, self.rules, self._truths = self.rules, set(), {}
        return rules

    def _forget(self, facts: Sequence[Fact]) -> None:
        self._truths = {fact: truth for fact, truth in self._truths.items() if fact not in facts}
