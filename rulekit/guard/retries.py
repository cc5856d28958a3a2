"""How often a veto gives way, so that the rule behind it can be found wrong."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Decided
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

    def is_due(self, belief: Belief, decisions: Sequence[Decided]) -> bool:
        """`decisions` are those that the rule has shaped, in order."""
        if not (every := self.every(belief.rule.action.name)):
            return False
        latest = [d.purpose for d in reversed(decisions) if d.purpose in (VETO, EXPERIMENT)]
        # Narrowing can explain one counterexample away by luck. A second in a row settles it.
        if belief.streak and latest[:2] != [EXPERIMENT, EXPERIMENT]:
            return True
        return sum(1 for _ in takewhile(VETO.__eq__, latest)) + 1 >= every
