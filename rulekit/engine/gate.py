"""The gate: how much support gives a rule authority."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache

from rulekit.engine.growing import Growing
from rulekit.engine.solving import deduce
from rulekit.engine.trials import Trials
from rulekit.engine.verdicts import Binding
from rulekit.errors import InputError
from rulekit.language.rules import Rule

MAX_SUPPORTS = 8

_LEAST_ALPHA = 1e-12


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

    A `noise`, which is how often a fact may be misread and may be 0, selects the statistical gate.
    A rule must then also be shown to hold more than `floor` of the time, or with the chance that it
    states. With probability `1 - alpha`, a ledger never commits one that does not. A rule that
    states a chance is tested like that under either gate.
    """

    supports: int = 2
    independent: int = 1
    noise: float | None = None
    alpha: float = 0.05
    floor: float = 0.6

    def __post_init__(self) -> None:
        whole = all(type(n) is int for n in (self.supports, self.independent))
        if not (whole and 0 <= self.independent <= self.supports <= MAX_SUPPORTS):
            raise InputError(f"a gate needs 0 <= independent <= supports <= {MAX_SUPPORTS}")
        if self.noise is not None and not (_is_number(self.noise) and 0 <= self.noise < 0.5):
            raise InputError("the noise is a rate of misread facts: at least 0, and below 0.5")
        if not (_is_number(self.alpha) and _LEAST_ALPHA <= self.alpha <= 0.5):
            raise InputError(f"alpha is a rate of error between {_LEAST_ALPHA:g} and 0.5")
        if not (_is_number(self.floor) and 0.5 <= self.floor < 1):
            raise InputError("the floor is a chance: at least 0.5, and below 1")

    def __str__(self) -> str:
        kind = "the count gate"
        if self.is_statistical:
            kind = f"the statistical gate at noise {self.noise:g}"
        defaults = ((f.name, f.default) for f in fields(self) if f.name != "noise")
        unusual = (
            f"{n} {getattr(self, n):g}" for n, usual in defaults if getattr(self, n) != usual
        )
        return ", ".join([kind, *unusual])

    @property
    def is_statistical(self) -> bool:
        return self.noise is not None

    def puts_on_trial(self, rule: Rule) -> bool:
        """Whether sequential tests, and not counts, decide what becomes of a rule."""
        return self.is_statistical or (rule.chance is not None and rule.chance.least < 1)

    def trials(self, rule: Rule, portion: float, record: Growing[int] | None = None) -> Trials:
        """A new test of a rule, which may use up this portion of `alpha`."""
        bar = rule.chance.least if rule.chance and rule.chance.least < 1 else self.floor
        return Trials(bar, bar * self.fidelity(rule), self.alpha, portion, record)

    def fidelity(self, rule: Rule) -> float:
        """How often all the facts that a rule reads and predicts are read aright, at the least."""
        facts = rule.size + len(rule.effects) + 2 * len(rule.shifts)
        return (1 - (self.noise or 0.0)) ** facts

    def admits(self, witnesses: Sequence[Support]) -> bool:
        independent = sum(witness.independent for witness in witnesses)
        return len(witnesses) >= self.supports and independent >= self.independent


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


class Shortlist:
    """The few supports from which the best case before a gate can always be made."""

    def __init__(self, gate: Gate, supports: Iterable[Support] = ()) -> None:
        self._wanted = gate.supports
        self._entries: dict[tuple[str, Binding, bool], Support] = {}
        self._listed: Counter[tuple[object, bool]] = Counter()
        self._room = dict.fromkeys((False, True), 2 * gate.supports**2)
        self._witnesses: list[Support] | None = None
        for support in supports:
            self.add(support)

    def __iter__(self) -> Iterator[Support]:
        """The supports on it. Adding just these to an empty one gives the same shortlist."""
        return iter(dict.fromkeys(self._entries.values()))

    def add(self, support: Support) -> None:
        """List the support, unless those already listed can always stand in.

        The other witnesses rule out fewer than `wanted` episodes and bindings. So `wanted` entries
        for one binding or episode leave a spare, and so does a shortlist of `2 * wanted**2`.
        """
        trial, kind = support.trial, support.independent
        for binding in support.bindings:
            if not self._room[kind]:
                return
            entry, shares = (trial, binding, kind), ((trial, kind), (binding, kind))
            if entry not in self._entries and all(self._listed[s] < self._wanted for s in shares):
                self._entries[entry] = support
                self._listed.update(shares)
                self._room[kind] -= 1
                self._witnesses = None

    def witnesses(self) -> list[Support]:
        """The most supports, up to the gate's number, that differ in both binding and episode."""
        if self._witnesses is None:
            numbers: dict[object, int] = {}
            entries = tuple(
                (numbers.setdefault(trial, len(numbers)), numbers.setdefault(b, len(numbers)), kind)
                for trial, b, kind in self._entries
            )
            supports = list(self._entries.values())
            self._witnesses = [supports[i] for i in _witnesses(self._wanted, entries)]
        return list(self._witnesses)


class Evidence:
    """A rule's surviving support, and the best case that it makes before a gate."""

    def __init__(
        self, gate: Gate, supports: Iterable[Support] = (), record: Growing[Support] | None = None
    ) -> None:
        self.supports: Growing[Support] = [] if record is None else record
        self.shortlist = Shortlist(gate)
        for support in supports:
            self.add(support)

    def add(self, support: Support) -> None:
        self.supports.append(support)
        self.shortlist.add(support)

    def witnesses(self) -> list[Support]:
        return self.shortlist.witnesses()


@lru_cache(maxsize=4096)
def _witnesses(wanted: int, entries: tuple[tuple[int, int, bool], ...]) -> list[int]:
    lines = [f"wanted({wanted})."]
    for i, (trial, binding, independent) in enumerate(entries):
        lines.append(f"support({i},{trial},{binding}).")
        lines.append(f"independent({i})." if independent else "")
    return sorted(i for (i,) in deduce(["gate"], lines)["witness"])
