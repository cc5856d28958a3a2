"""The count gate: how much support gives a rule authority."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rulekit.engine.solving import deduce
from rulekit.engine.verdicts import Binding
from rulekit.errors import InputError

MAX_SUPPORTS = 8


@dataclass(frozen=True, slots=True)
class Support:
    """A supporting transition, by its position in the ledger."""

    transition: int
    trial: str
    bindings: tuple[Binding, ...]
    independent: bool


@dataclass(frozen=True, slots=True)
class Gate:
    """Commit needs `supports` transitions that all differ in both binding and episode.

    At least `independent` of those must come from episodes that the rule had not yet shaped.
    """

    supports: int = 2
    independent: int = 1

    def __post_init__(self) -> None:
        whole = all(type(n) is int for n in (self.supports, self.independent))
        if not (whole and 0 <= self.independent <= self.supports <= MAX_SUPPORTS):
            raise InputError(f"a gate needs 0 <= independent <= supports <= {MAX_SUPPORTS}")

    def admits(self, witnesses: Sequence[Support]) -> bool:
        independent = sum(witness.independent for witness in witnesses)
        return len(witnesses) >= self.supports and independent >= self.independent


class Evidence:
    """A rule's surviving support, and the best case that it makes before a gate."""

    def __init__(self, gate: Gate, supports: Iterable[Support] = ()) -> None:
        self.supports: list[Support] = []
        self._wanted = gate.supports
        self._shortlist: dict[tuple[str, Binding, bool], Support] = {}
        self._listed: Counter[tuple[object, bool]] = Counter()
        for support in supports:
            self.add(support)

    def add(self, support: Support) -> None:
        """Keep the support, and shortlist it unless those already listed can always stand in.

        The other witnesses rule out fewer than `wanted` episodes and bindings. So `wanted` entries
        for one binding or episode leave a spare, and so does a shortlist of `2 * wanted**2`.
        """
        self.supports.append(support)
        wanted, kind = self._wanted, support.independent
        for binding in support.bindings:
            room = {
                (support.trial, kind): wanted,
                (binding, kind): wanted,
                (None, kind): 2 * wanted**2,
            }
            entry = (support.trial, binding, kind)
            if entry not in self._shortlist and all(self._listed[k] < n for k, n in room.items()):
                self._shortlist[entry] = support
                self._listed.update(room.keys())

    def witnesses(self) -> list[Support]:
        """The most supports, up to the gate's number, that differ in both binding and episode."""
        numbers: dict[object, int] = {}
        entries = tuple(
            (numbers.setdefault(trial, len(numbers)), numbers.setdefault(b, len(numbers)), kind)
            for trial, b, kind in self._shortlist
        )
        supports = list(self._shortlist.values())
        return [supports[i] for i in _witnesses(self._wanted, entries)]


@lru_cache(maxsize=4096)
def _witnesses(wanted: int, entries: tuple[tuple[int, int, bool], ...]) -> list[int]:
    lines = [f"wanted({wanted})."]
    for i, (trial, binding, independent) in enumerate(entries):
        lines.append(f"support({i},{trial},{binding}).")
        lines.append(f"independent({i})." if independent else "")
    return sorted(i for (i,) in deduce(["gate"], lines)["witness"])
