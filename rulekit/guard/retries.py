"""How often a veto gives way, so that the rule behind it can be found wrong."""

from collections.abc import Mapping, Sequence

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.provenance import Provenance
from rulekit.errors import InputError
from rulekit.exchange.calls.names import tool_name

VETO, EXPERIMENT = "veto", "experiment"
"""The purposes of the decisions that are counted. The ledger is the only tally."""

DEFAULT_EVERY = 10
_OTHERS = "*"


class Retries:
    """One in `every` of the calls that a rule vetoes is let through. With 0, none is."""

    def __init__(self, every: int | Mapping[str, int]) -> None:
        given = dict(every) if isinstance(every, Mapping) else {_OTHERS: every}
        if not all(isinstance(t, str) and type(n) is int and n >= 0 for t, n in given.items()):
            raise InputError("`retry_every` is a whole number, 0 for never, or one for each tool")
        self._default = given.pop(_OTHERS, DEFAULT_EVERY)
        self._every = {tool_name(tool): every for tool, every in given.items()}

    def every(self, tool: str) -> int:
        return self._every.get(tool_name(tool), self._default)

    def is_due(self, belief: Belief, provenance: Provenance) -> bool:
        if not (every := self.every(belief.rule.action.name)):
            return False
        vetoes, retries = (provenance.numbers(belief.name, each) for each in (VETO, EXPERIMENT))
        # Narrowing can explain one counterexample away by luck. A second in a row settles it.
        # On trial it takes more, so each miss earns another retry, until the rule holds again.
        earned = belief.streak if belief.trials else 1
        if belief.streak and not _ends_with(retries, earned + 1, vetoes):
            return True
        return _ends_with(vetoes, every - 1, retries)


def _ends_with(decisions: Sequence[int], run: int, others: Sequence[int]) -> bool:
    """Whether at least `run` of the decisions came after all of the others."""
    if not 0 < run <= len(decisions):
        return not run
    return not others or decisions[-run] > others[-1]
