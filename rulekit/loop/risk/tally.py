"""What a ledger's risks add up to. Each of them is read once, however often a budget asks."""

from collections.abc import Collection
from fractions import Fraction
from math import inf
from weakref import WeakKeyDictionary

from rulekit.beliefs.events import Answered, Asked, Spent
from rulekit.beliefs.knowledge import Knowledge
from rulekit.loop.risk.account import Question, total


class Tally:
    def __init__(self) -> None:
        self.asked = 0
        self._read = 0
        self._spent: Fraction | float = Fraction(0)  # exact, as `total` would add them
        self._positions: dict[tuple[str, str], int] = {}
        self._questions: dict[int, Question] = {}
        self._last_yes: dict[tuple[str, str], int] = {}

    @classmethod
    def of(cls, knowledge: Knowledge) -> "Tally":
        """The one tally of this knowledge, up to date."""
        if (tally := _TALLIES.get(knowledge)) is None:
            tally = _TALLIES[knowledge] = cls()
        for place in range(tally._read, len(knowledge.risks)):
            tally._note(knowledge.risks[place])
            tally._read += 1
        return tally

    @property
    def spent(self) -> float:
        return total([float(self._spent)])

    @property
    def questions(self) -> Collection[Question]:
        """In order, less each yes that a later one about the same action has made idle."""
        return self._questions.values()

    def last_spent(self, name: str, purposes: Collection[str]) -> int:
        """The position of the latest such experiment with an action, or 0."""
        return max((self._positions.get((name, purpose), 0) for purpose in purposes), default=0)

    def _note(self, entry: Asked | Answered | Spent) -> None:
        if isinstance(entry, Spent):
            self._spent += Fraction(entry.cost) if entry.cost < inf else inf
            self._positions[entry.name, entry.purpose] = entry.position
        elif isinstance(entry, Asked):
            self.asked += 1
            self._questions[entry.request] = Question(entry)
        elif question := self._questions.get(entry.request):
            asked = question.asked
            self._questions[entry.request] = Question(asked, entry.granted, entry.fault)
            if entry.granted:
                other = self._last_yes.get((asked.name, asked.of), entry.request)
                self._last_yes[asked.name, asked.of] = max(other, entry.request)
                if other != entry.request:
                    del self._questions[min(other, entry.request)]


_TALLIES: WeakKeyDictionary[Knowledge, Tally] = WeakKeyDictionary()
