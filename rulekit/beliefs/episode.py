"""One episode of a live agent. Every use of a rule through it is recorded as influence."""

from collections.abc import Iterable, Mapping

from rulekit.beliefs.belief import Update
from rulekit.beliefs.events import Decided, Status
from rulekit.beliefs.store import Store
from rulekit.engine.planning import Planner
from rulekit.engine.prediction import Prediction, predict
from rulekit.errors import InputError
from rulekit.language.facts import Fact, excerpt
from rulekit.language.program import Program
from rulekit.language.rules import Goal
from rulekit.language.states import State, Transition, as_fact, as_state


class Episode:
    """Get one from `Beliefs.episode`. `state` is the situation, and `step` the next step."""

    def __init__(
        self, store: Store, name: str | int, state: State | None, group: str | int | None
    ) -> None:
        if type(name) not in (str, int) or type(group) not in (str, int, type(None)):
            raise InputError("an episode and its group are named by a string or a whole number")
        last = store.knowledge.latest.get(str(name))
        if last and group is not None and (last.group is None or str(last.group) != str(group)):
            raise InputError(f"episode {excerpt(str(name))} has begun, so its group cannot change")
        self.name = name
        self.state = state or (last.after if last else State())
        self.step = last.step + 1 if last else 0
        self._group = last.group if last and group is None else group
        self._store = store

    def predict(self, action: str | Fact) -> Prediction:
        """What the committed rules expect of an action. `ok is False` is a veto."""
        prediction = predict(self._committed(), self.state, action)
        if prediction.rules:
            purpose = "veto" if prediction.ok is False else "prediction"
            self.decide(purpose, prediction.rules, action)
        return prediction

    def plan(
        self, goal: Goal, actions: Iterable[str | Fact], tries: Mapping[str, int] | None = None
    ) -> tuple[Fact, ...] | None:
        """A short, likely plan by the committed rules. Take its first action, then plan again."""
        if not isinstance(goal, Goal):
            raise InputError("a plan needs one of a program's `goals`")
        options = [as_fact(action) for action in actions]
        program = self._committed()
        plan = Planner(program, self.state, options, tries or {}).reach(goal)
        if plan and plan.actions:
            self.decide("plan", plan.rules, plan.actions[0])
        elif not plan and (vetoes := [rule.name for rule in program.rules if rule.can_veto]):
            self.decide("plan", vetoes)  # they may be why there is none
        return plan.actions if plan else None

    def show(self) -> str:
        """The committed rules as text, for a prompt."""
        program = self._committed()
        if program.rules:
            self.decide("prompt", [rule.name for rule in program.rules])
        return str(program)

    def decide(self, purpose: str, rules: Iterable[str], action: str | Fact | None = None) -> None:
        """Record that these rules shaped a decision in some other way."""
        text = None if action is None else str(as_fact(action))
        names = (rules,) if isinstance(rules, str) else tuple(rules)
        if not all(isinstance(word, str) for word in (purpose, *names)):
            raise InputError("a decision takes its purpose and the names of rules as strings")
        with self._store.writing() as knowledge:
            # A misspelt name would let the real rule's support pass for independent.
            for name in names:
                knowledge.belief(name)
            knowledge.add(
                Decided(self.name, self.step, purpose, text, knowledge.versions_of(names))
            )

    def record(
        self,
        action: str | Fact,
        after: State | Iterable[str | Fact],
        *,
        ok: bool | None = None,
        error: str | None = None,
    ) -> list[Update]:
        """Record what an action led to, move on to that state, and return what became of rules."""
        if not (isinstance(ok, bool | None) and isinstance(error, str | None)):
            raise InputError("`ok` is True, False or None, and `error` is a string or None")
        state, fact = as_state(after), as_fact(action)
        transition = Transition(
            self.name, self.step, self.state, fact, state, ok, error, self._group
        )
        updates = self._store.record([transition])
        self.state, self.step = state, self.step + 1
        return updates

    def _committed(self) -> Program:
        return self._store.knowledge.program(Status.COMMITTED)
