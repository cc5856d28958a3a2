"""A guard around a Gymnasium environment."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rulekit.beliefs.events import Answered
from rulekit.engine.prediction import Prediction
from rulekit.errors import InputError
from rulekit.guard.checks import Check
from rulekit.guard.guard import Guard
from rulekit.guard.pleas import Plea
from rulekit.guard.reasons import Case
from rulekit.guard.referee import Referee
from rulekit.language.facts import Fact
from rulekit.language.history import SCOPES, History
from rulekit.language.states import State, as_fact, as_state

Info = dict[str, Any]
Advice = tuple[list[Check], list[Prediction]]


class GuardedEnv(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Records each step in the guard's ledger, and says which actions the rules advise against.

    `facts(observation)` is the state, `action(action, observation)` the action as a fact, and
    `ok(observation, reward, info)` whether the step that led there worked. No step is ever blocked.
    In a `Discrete` space, `info` gains `action_mask`, `vetoes` and, if asked for, `predictions`.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        guard: Guard,
        *,
        facts: Callable[[Any], State | Iterable[str | Fact]],
        action: Callable[[Any, Any], str | Fact],
        ok: Callable[[Any, float, Info], bool | None] | None = None,
        history: bool = False,
        predictions: bool = False,
        group: str | int | None = None,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(
            self,
            _disable_deepcopy=True,
            guard=guard,
            facts=facts,
            action=action,
            ok=ok,
            history=history,
            predictions=predictions,
            group=group,
        )
        super().__init__(env)
        self._desk, self._facts, self._action, self._ok = guard.desk, facts, action, ok
        self._has_history, self._has_predictions = history, predictions
        self._episode = self._desk.episode(None, group)
        self._history = History()
        self._observation: Any = None
        self._state: State | None = None
        self._retries: dict[Fact, Check] = {}
        """The actions that were left unmasked to test a rule."""
        self._asked: Fact | None = None
        self._approved: Fact | None = None
        """The irreversible action that may be retried once, until the episode ends."""
        self._is_over = False
        self._options: Sequence[int] = ()
        if isinstance(space := env.action_space, gymnasium.spaces.Discrete):
            self._options = range(int(space.start), int(space.start + space.n))
        self._mask = np.ones(len(self._options), np.int8)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._episode, self._history = self._desk.episode(None, self._episode.group), History()
        self._observation, self._state = observation, as_state(self._facts(observation))
        self._approved, self._is_over = None, False
        return observation, self._advised(info)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, Info]:
        case = self._case(action)
        episode, retry = self._episode, self._take_up(case)
        observation, reward, terminated, truncated, info = self.env.step(action)
        said = self._ok(observation, float(reward), info) if self._ok else None
        ok = None if said is None else bool(said)
        self._observation, self._state = observation, as_state(self._facts(observation))
        after = self._with_history(self._state, case.action)
        self._history.add(case.action, ok)
        self._is_over = terminated or truncated

        def record(referee: Referee) -> Any:
            if retry:
                referee.announce(episode, retry, case.action)
            return referee.record(episode, case.state, case.action, after, ok, None)

        self._desk.recording(case.subject, record)
        return observation, reward, terminated, truncated, self._advised(info)

    def action_masks(self) -> NDArray[np.bool_]:
        """The latest mask, under the name that maskable policies look for."""
        return self._mask.astype(bool)

    def check(self, action: Any) -> Check:
        """Decide about one action, in any kind of space."""
        case = self._case(action)
        # A retry that the mask left open is counted, and paid for, when it is taken.
        return self._retries.get(case.action) or self._desk.check_case(self._episode, case)

    def _take_up(self, case: Case) -> Check | None:
        """The retry that this step is, if any. It is paid for now, as the step may never return."""
        if case.action == self._approved:
            self._approved = None
        if retry := self._retries.pop(case.action, None):

            def charge(referee: Referee) -> Any:
                return referee.charge(self._episode, retry, case)

            self._desk.recording(case.subject, charge).exception()
        return retry

    def _case(self, action: Any) -> Case:
        if self._state is None:
            raise InputError("reset the environment before its first step")
        fact = as_fact(self._action(action, self._observation))
        return Case(self._with_history(self._state, fact), fact)

    def _with_history(self, state: State, action: Fact) -> State:
        if not self._has_history:
            return state
        true = state.true | self._history.facts(action)
        return replace(state, true=true, complete=state.complete | SCOPES)

    def _advised(self, info: Info) -> Info:
        if not self._options:
            return info
        cases = [self._case(option) for option in self._options]
        offered = np.asarray(info.get("action_mask", np.ones(len(cases))), bool)
        try:
            checks, expected = self._desk.decide(partial(self._advise, cases, offered))
        except Exception as fault:
            checks = [self._desk.after_fault("the actions", fault)] * len(cases)
            expected = [Prediction()] * len(cases)
        self._retries = {c.action: k for c, k in zip(cases, checks, strict=True) if k.retried}
        self._mask = (offered & [check.is_allowed for check in checks]).astype(np.int8)
        advice = {"action_mask": self._mask.copy(), "vetoes": tuple(c.message for c in checks)}
        return info | advice | ({"predictions": tuple(expected)} if self._has_predictions else {})

    def _advise(
        self,
        cases: Sequence[Case],
        offered: NDArray[np.bool_],
        answer: Answered | None,
        referee: Referee,
    ) -> Advice | Plea[Advice]:
        if referee.mode == "watch":
            return [Check(case.subject) for case in cases], [Prediction()] * len(cases)
        try:
            with referee.beliefs.store.writing():
                return self._enforce(cases, offered, answer, referee)
        except Exception as fault:  # some vetoes need nothing from the ledger's file
            self._approved = None
            otherwise = self._desk.after_fault("the actions", fault)
            checks = [veto or otherwise for veto in referee.standing(cases)]
            return checks, [Prediction()] * len(cases)

    def _enforce(
        self,
        cases: Sequence[Case],
        offered: NDArray[np.bool_],
        answer: Answered | None,
        referee: Referee,
    ) -> Advice | Plea[Advice]:
        if answer and answer.granted:
            self._approved = self._asked
        checks = referee.review(cases, warn=False)
        # With nothing left to do, it is every rule's turn. It is never a policy's.
        for is_turn in (referee.is_due, referee.may_give_way):
            for place, case in enumerate(cases):
                if not is_turn(veto := checks[place], case):
                    continue
                if offered[place] and not (answer or self._approved or self._is_over):
                    otherwise = list(checks), [Prediction()] * len(cases)
                    if plea := referee.plead(self._episode, case, veto, otherwise):
                        self._asked = case.action
                        return plea
                is_approved = case.action == self._approved
                checks[place] = referee.relent(veto, case, is_approved=is_approved)
            if any(offered & [check.is_allowed for check in checks]):
                break
        # One decision for the whole mask. A retry counts once the agent takes it.
        reasons = {reason.name: reason for check in checks for reason in check.reasons}
        referee.announce(self._episode, Check("", "veto", (*reasons.values(),)), None)
        return checks, referee.predict(self._episode, cases if self._has_predictions else ())
