"""Deciding about an action, and writing down what shaped the decision. It is for one thread."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

from rulekit.beliefs.belief import Belief, Update
from rulekit.beliefs.beliefs import Beliefs
from rulekit.beliefs.events import Decided, Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.policies import violations
from rulekit.engine.prediction import Prediction, predict_each
from rulekit.errors import InputError
from rulekit.files import StrPath
from rulekit.guard.checks import Check, Reason
from rulekit.guard.episodes import LiveEpisode
from rulekit.guard.policies import readings
from rulekit.guard.reasons import Case, against, forbidding
from rulekit.guard.retries import EXPERIMENT, VETO, Retries
from rulekit.language.facts import Fact
from rulekit.language.program import Program
from rulekit.language.states import State, Transition
from rulekit.loop.trust import Trust

Mode = Literal["enforce", "approve", "watch"]

MAX_HUNCHES = 3
"""Warnings from one version of a rule without authority. An agent that heeds them tests nothing."""

_WARNING, _HUNCH, _APPROVAL, _WITHDRAWAL = "warning", "suggestion", "approved", "approval withdrawn"
_APPROVALS = "(approvals)"  # the episode that they are kept in, which has no steps
_STILL_IN_FORCE = (
    "policy %s is not in the rules that were given, and stays in force in the ledger; "
    "`withdraw_policy`, or `rulekit mcp --withdraw-policy`, ends it"
)

logger = logging.getLogger("rulekit")


@dataclass(frozen=True)
class Referee:
    beliefs: Beliefs
    mode: Mode
    retries: Retries

    @classmethod
    @contextmanager
    def opened(
        cls, ledger: StrPath | None, rules: Program | None, learn: bool, mode: Mode, every: Retries
    ) -> Iterator["Referee"]:
        with Beliefs(ledger, learn=learn) as beliefs:
            if rules:
                beliefs.add(rules)
                given = {policy.name for policy in rules.policies}
                for name in (p.name for p in beliefs.committed().policies if p.name not in given):
                    logger.warning(_STILL_IN_FORCE, name)
            yield cls(beliefs, mode, every)

    @property
    def knowledge(self) -> Knowledge:
        return self.beliefs.store.knowledge

    def caught_up(self) -> Beliefs:
        """The beliefs, with all that other processes have written."""
        self.beliefs.store.seek(None)
        return self.beliefs

    def check(self, episode: LiveEpisode, case: Case, warn: bool) -> Check:
        """Decide, and record the decision. In watch mode, only log what it would have been."""
        if self.mode == "watch":
            self.caught_up()
            if reasons := self.review([case], warn=False)[0].reasons:
                logger.warning("the guard would have vetoed %s\n%s", case.subject, reasons[0])
            return Check(case.subject)
        try:
            with self.beliefs.store.writing():  # one transaction, so that processes share a budget
                (check,) = self.review([case], warn=warn)
                self.announce(episode, check, case.action)
        except Exception as fault:
            if not (forbidden := self.forbidden([case])[0]):
                raise
            logger.warning("the guard could not record a veto of %s; %s", case.subject, fault)
            return forbidden
        return check

    def review(self, cases: Sequence[Case], *, warn: bool) -> list[Check]:
        """What an enforcing guard would say of each. Nothing is written, so show nobody."""
        pairs = [(case.state, case.action) for case in cases]
        expected = predict_each(self.beliefs.committed(), pairs)
        return [
            forbidden or self._review(case, prediction, warn)
            for case, prediction, forbidden in zip(
                cases, expected, self.forbidden(cases), strict=True
            )
        ]

    def forbidden(self, cases: Sequence[Case]) -> list[Check | None]:
        """The vetoes of policies, which need nothing from the ledger's file."""
        definitions = self.knowledge.definitions
        read = [
            (place, replace(case, state=state))
            for place, case in enumerate(cases)
            for state in readings(definitions, case)
        ]
        found = violations(definitions, [(case.state, case.action) for _, case in read])
        vetoes: dict[int, Check] = {}
        for (place, case), broken in zip(read, found, strict=True):
            if broken and place not in vetoes:
                reasons = forbidding(self.knowledge, broken, case)
                vetoes[place] = Check(case.subject, "veto", reasons)
        return list(map(vetoes.get, range(len(cases))))

    def announce(self, episode: LiveEpisode, check: Check, action: Fact | None) -> None:
        """Record that the agent is told this."""
        if check.retried:
            self.decide(episode, EXPERIMENT, check.retried, action)
        purposes: dict[str, list[str]] = {}
        for reason in check.reasons:
            if reason.is_policy:
                purposes[f"{VETO} by policy {reason.name}"] = []
            else:
                purposes.setdefault(self._purpose(check, reason), []).append(reason.name)
        for purpose, names in purposes.items():
            self.decide(episode, purpose, names, action)

    def predict(self, episode: LiveEpisode, cases: Sequence[Case]) -> list[Prediction]:
        """What the committed rules expect, for the agent to see. Nothing in watch mode."""
        if self.mode == "watch":
            return [Prediction() for _ in cases]
        expected = predict_each(self.caught_up().committed(), [(c.state, c.action) for c in cases])
        if names := [name for prediction in expected for name in prediction.rules]:
            self.decide(episode, "prediction", names, cases[0].action if len(cases) == 1 else None)
        return expected

    def decide(
        self, episode: LiveEpisode, purpose: str, names: Iterable[str], action: Fact | None
    ) -> None:
        with self.beliefs.store.writing() as knowledge:
            rules, text = knowledge.versions_of(tuple(names)), action and str(action)
            knowledge.add(Decided(episode.name, self._next_step(episode), purpose, text, rules))

    def record(
        self,
        episode: LiveEpisode,
        before: State,
        action: Fact,
        after: State,
        ok: bool | None,
        error: str | None,
    ) -> list[Update]:
        with self.beliefs.store.writing():
            step = self._next_step(episode)
            taken = Transition(episode.name, step, before, action, after, ok, error, episode.group)
            return self.beliefs.record([taken])

    def awaiting_approval(self) -> list[Belief]:
        committed = (b for b in self.caught_up() if b.status is Status.COMMITTED)
        return [b for b in committed if b.rule.can_veto and not self._is_approved(b)]

    def approve(self, name: str, version: int | None, *, is_granted: bool) -> None:
        with self.beliefs.store.writing() as knowledge:
            current = len(knowledge.belief(name).versions)
            if version not in (None, current):
                raise InputError(f"`{name}` is now at version {current}; read it again")
            purpose = _APPROVAL if is_granted else _WITHDRAWAL
            knowledge.add(Decided(_APPROVALS, 0, purpose, None, {name: current}))

    def _next_step(self, episode: LiveEpisode) -> int:
        latest = self.knowledge.latest.get(episode.name)
        return latest.step + 1 if latest else 0

    def _review(self, case: Case, prediction: Prediction, warn: bool) -> Check:
        knowledge = self.knowledge
        speakers = [knowledge.beliefs[name] for name in prediction.rules]
        if prediction.ok is False:
            entitled = [b for b in speakers if self.mode != "approve" or self._is_approved(b)]
            if reasons := against(knowledge, entitled, case):
                vetoing = [knowledge.beliefs[reason.name] for reason in reasons]
                is_due = all(self.retries.is_due(b, self._decisions(b)) for b in vetoing)
                if is_due and self.mode != "watch":
                    return Check(case.subject, retried=tuple(b.name for b in vetoing))
                return Check(case.subject, "veto", reasons)
        if not warn or prediction.ok:
            return Check(case.subject)
        reasons = against(knowledge, [*speakers, *self._hunches(case.action)], case)
        return Check(case.subject, "warn" if reasons else "allow", reasons)

    def _hunches(self, action: Fact) -> Iterator[Belief]:
        """A rule without authority may warn once it has the independent support that it needs."""
        trust = Trust(self.knowledge)
        for belief in trust.hunches():
            if belief.rule.action.signature != action.signature or not belief.evidence.supports:
                continue
            given = self._decisions(belief, of_this_version=True)
            is_spent = sum(decision.purpose == _HUNCH for decision in given) >= MAX_HUNCHES
            if not (is_spent or belief.streak or trust.is_withheld(belief)):
                yield belief

    def _purpose(self, check: Check, reason: Reason) -> str:
        if check.decision == "veto":
            return VETO
        is_committed = self.knowledge.beliefs[reason.name].status is Status.COMMITTED
        return _WARNING if is_committed else _HUNCH

    def _is_approved(self, belief: Belief) -> bool:
        decisions = self._decisions(belief, of_this_version=True)
        said = [d.purpose for d in decisions if d.purpose in (_APPROVAL, _WITHDRAWAL)]
        return said[-1:] == [_APPROVAL]

    def _decisions(self, belief: Belief, *, of_this_version: bool = False) -> list[Decided]:
        decisions = self.knowledge.provenance.decisions_shaped_by(belief.name)
        version = len(belief.versions)
        return [d for d in decisions if not of_this_version or d.rules[belief.name] == version]
