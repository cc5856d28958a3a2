"""What a search is to explain."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from math import log2

from rulekit.engine.search.claims import Claim, claims, right_and_wrong
from rulekit.engine.search.constants import places
from rulekit.engine.search.odds import Agreement, Odds, Savings
from rulekit.engine.search.tables import Row, Table
from rulekit.engine.search.uses import Uses
from rulekit.engine.verdicts import Result, results
from rulekit.language.facts import Fact

Seeds = dict[Claim, list[tuple[int, Row]]]
"""Each way to state the surprise, with the bits and rows under which it does."""


class Aim(ABC):
    """`alike` are the cases that a rule might explain, and each earns at most `reward` bits."""

    alike: Sequence[int]
    reward: float
    savings: Savings | None
    """What a rule earns if it may have exceptions."""

    @abstractmethod
    def seeds(self, table: Table) -> Seeds: ...

    @abstractmethod
    def right_and_wrong(self, claim: Claim, table: Table, cases: Sequence[int]) -> tuple[int, int]:
        """Where a claim is at risk and right, and where it is wrong, in a table of these cases."""

    def missing(self, table: Table) -> int:
        """How many of the surprise's values the table cannot speak of."""
        return 0

    def accepts(self, table: Table, rows: int, start: int, bits: float) -> bool:
        """Whether to believe conditions of this length that leave these rows, from this case on."""
        return True


class ResultAim(Aim):
    """An outcome, or a fact that came or went."""

    def __init__(self, uses: Uses, surprise: Result, odds: Odds | None) -> None:
        self._uses, self._surprise = uses, surprise
        history = uses.history
        roles = [transition.action if odds else None for transition in history]
        kind = kind_of(surprise, roles[-1])
        self.alike = [
            i for i, t in enumerate(history) if kind in (kind_of(r, roles[i]) for r in results(t))
        ]
        self.savings = Savings(odds.floor, len(self.alike), len(history)) if odds else None
        if odds and odds.is_law:
            self.savings = Agreement(odds.floor, len(self.alike), len(history), odds.noise)
        self.reward = rarity(len(self.alike), len(history))
        if self.savings:
            self.reward = self.savings.most_per_case

    def seeds(self, table: Table) -> Seeds:
        seeds = defaultdict(list)
        for position, row in enumerate(table.rows[-1], table.offsets[-2]):
            for claim in claims(self._surprise, row, self._uses.constants):
                seeds[claim].append((1 << position, row))
        return seeds

    def right_and_wrong(self, claim: Claim, table: Table, cases: Sequence[int]) -> tuple[int, int]:
        return right_and_wrong(claim, table, [self._uses.history[case] for case in cases])

    def missing(self, table: Table) -> int:
        if isinstance(self._surprise, bool):
            return 0
        constants = self._uses.constants
        needed = {v for slot, v in places(self._surprise.fact) if (slot, v) not in constants}
        return min(len(needed.difference(row)) for row in table.rows[-1])


def rarity(alike: int, uses: int) -> float:
    """The bits that it takes to say that a use had a result which so many have."""
    return max(0.5, log2((uses + 2) / (alike + 1)))


def kind_of(result: Result, action: Fact | None = None) -> str:
    """What two results share if one rule's effect could be either.

    Misreads bring changes of every predicate at every step. Given the action, a kind also says
    which of its arguments the change is about.
    """
    if isinstance(result, bool):
        return "succeeds" if result else "fails"
    name, args = result.fact
    kind = f"{'' if result.became else 'not '}{name}/{len(args)}"
    if action is None:
        return kind
    return " ".join([kind, *(str(action.args.index(a)) if a in action.args else "_" for a in args)])
