"""The one place where an experiment is allowed, asked about and paid for.

The ledger is the only tally, so restarts and other processes go on from the same sum.
"""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from rulekit.beliefs.events import Answered, Asked, Spent
from rulekit.beliefs.store import Store
from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import Fact, excerpt
from rulekit.language.vocabulary import Vocabulary
from rulekit.loop.risk.account import Account, Question, questions, total
from rulekit.loop.risk.approval import NOBODY, Approve, Approver, Request
from rulekit.loop.risk.marks import Marks, is_amount
from rulekit.loop.risk.tally import Tally

EXPERIMENTS = ("explore", "experiment", "retest", "retry")
"""The purposes of the steps that are taken to learn, and so count."""

_RESPITE = 10  # steps without a request after one no; each no in a row multiplies them by as much

logger = logging.getLogger("rulekit")


@dataclass(frozen=True, slots=True)
class Limits:
    """What a person has said of risk. `budget` is for the whole life of a ledger."""

    budget: float = 0
    marks: Marks = field(default_factory=Marks)
    approver: Approver = field(default_factory=Approver)

    def __post_init__(self) -> None:
        if not is_amount(self.budget):
            raise InputError("the budget must be a number, 0 or more")

    @classmethod
    def of(
        cls,
        budget: float = 0,
        costs: Mapping[str, float] | None = None,
        irreversible: Collection[str] = (),
        approve: Approve = None,
    ) -> "Limits":
        return cls(budget, Marks({} if costs is None else costs, irreversible), Approver(approve))

    def for_run(self, world: Vocabulary, budget: float | None, approve: Approve) -> "Limits":
        """A recipe's limits, with its world's marks and what the caller says."""
        stated = self.budget if budget is None else budget
        return Limits(stated, self.marks.over(world), Approver(approve))


@dataclass(frozen=True, slots=True)
class Allowance:
    """What experiments may do at one moment, though an irreversible one has yet to be approved."""

    marks: Marks
    budget: float
    spent: float
    refused: Collection[str]
    """Actions in full, to which somebody said no."""
    resting: Collection[str]
    """The names of those that are not to be asked about yet."""

    def allows(self, name: str, action: str) -> bool:
        is_barred = name in self.resting or action in self.refused
        return self.covers([name]) and not (name in self.marks.irreversible and is_barred)

    def affords(self, actions: Sequence[Fact]) -> bool:
        """Whether all of these steps could be taken, one after another."""
        marked = [action for action in actions if action.name in self.marks]
        is_each_allowed = all(self.allows(action.name, str(action)) for action in marked)
        return is_each_allowed and self.covers([action.name for action in marked])

    def covers(self, names: Sequence[str]) -> bool:
        costs = [self.marks.cost(name) for name in names]
        return not any(costs) or total([self.spent, *costs]) <= self.budget


class Budget:
    """`Limits`, held to in one ledger, whose vocabulary may mark actions too."""

    def __init__(self, store: Store, limits: Limits | None = None) -> None:
        self._store, self.limits = store, limits or Limits()
        self._read: tuple[Vocabulary, Marks] | None = None
        self._is_vetted = False

    @property
    def marks(self) -> Marks:
        vocabulary = self._store.knowledge.definitions.vocabulary
        if not self._read or self._read[0] is not vocabulary:
            self._read = vocabulary, self.limits.marks.over(vocabulary)
        return self._read[1]

    def allowance(self) -> Allowance:
        tally = Tally.of(self._store.knowledge)
        # That nobody was there is no reason not to ask somebody who is.
        is_alone = self.limits.approver.name == NOBODY
        past = [q for q in tally.questions if is_alone or q.asked.of != NOBODY]
        refused = {q.asked.action for q in past if not (q.is_granted or q.fault)}
        resting = {name for name in self.marks.irreversible if self._is_resting(name, past)}
        return Allowance(self.marks, self.limits.budget, tally.spent, refused, resting)

    def steps_since(self, name: str, purposes: Collection[str]) -> int:
        """How many the ledger has gained since such an experiment with an action, or its start."""
        knowledge = self._store.knowledge
        return len(knowledge.transitions) - Tally.of(knowledge).last_spent(name, purposes)

    def clears(
        self, episode: str, step: int, action: Fact, purpose: str, rules: tuple[str, ...]
    ) -> bool:
        """Whether a step may be taken. If so, it has been approved and paid for, as need be."""
        if purpose not in EXPERIMENTS or (name := action.name) not in self.marks:
            return True
        request = Request(episode, step, name, str(action), purpose, rules, self.marks.cost(name))
        if name in self.marks.irreversible:
            if (number := self.ask(request)) is None:
                return False
            if not self.hear(self.limits.approver.answer(number, request)):
                return False
        return self.pay(request)

    def ask(self, request: Request) -> int | None:
        """Put a request on record, and give its number. None if it is not to be made."""
        with self._store.writing() as knowledge:
            if not self.allowance().allows(request.name, request.action):
                return None
            number = Tally.of(knowledge).asked + 1
            knowledge.add(Asked(number, self.limits.approver.name, *self._particulars(request)))
            return number

    def hear(self, answer: Answered) -> bool:
        with self._store.writing() as knowledge:
            knowledge.add(answer)
        return answer.granted

    def pay(self, request: Request) -> bool:
        """Charge a step that is about to be taken, unless the budget does not cover it."""
        with self._store.writing():
            if is_covered := self.allowance().covers([request.name]):
                self.charge(request)
            return is_covered

    def charge(self, request: Request) -> None:
        with self._store.writing() as knowledge:
            is_irreversible = request.name in self.marks.irreversible
            knowledge.add(Spent(*self._particulars(request), is_irreversible))

    def account(self, since: int = 0) -> Account:
        """From that many of the ledger's `risks` on."""
        entries, now = self._store.knowledge.risks[since:], self.allowance()
        return Account(
            now.budget,
            max(total([now.budget, -now.spent]), 0),
            tuple(entry for entry in entries if isinstance(entry, Spent)),
            tuple(questions(entries)),
            tuple(name for name in now.marks.risks if not now.covers([name])),
        )

    def vet(self, offered: Collection[Fact]) -> None:
        """Warn, once, of a mark on no known action. A misspelt one would protect nothing."""
        if self._is_vetted or not self.limits.marks:
            return
        self._is_vetted = True
        declared = self._store.knowledge.definitions.vocabulary.actions
        known = sorted({*declared, *(action.name for action in offered)})
        for name in (name for name in self.limits.marks.risks if name not in known):
            hint = did_you_mean(name, known, "it counts if the world offers it later")
            logger.warning("%s is marked, and is no action so far; %s", excerpt(name), hint)

    def _particulars(
        self, request: Request
    ) -> tuple[str, int, int, str, str, str, dict[str, int], float]:
        knowledge, r = self._store.knowledge, request
        position, versions = len(knowledge.transitions), knowledge.versions_of(r.rules)
        return r.episode, r.step, position, r.name, r.action, r.purpose, versions, r.cost

    def _is_resting(self, name: str, past: Sequence[Question]) -> bool:
        latest = (question for question in reversed(past) if question.asked.name == name)
        noes = list(takewhile(lambda question: not question.is_granted, latest))
        now = len(self._store.knowledge.transitions)
        return bool(noes) and now < noes[0].asked.position + _RESPITE ** len(noes)
