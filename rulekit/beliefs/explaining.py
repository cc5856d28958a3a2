"""Where the lifecycle gets a condition that explains why a rule was wrong."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.storage.tape import Mapped
from rulekit.engine.narrowing import SAMPLE, Narrowing, Past, narrow, narrow_by_chance
from rulekit.engine.statistics import share
from rulekit.engine.trials import Trials
from rulekit.language.states import Transition

MOST_NARROWINGS = 8
"""Of a rule with a long record. Each one judges all of its support again, under more conditions."""

_FIRST_LOOK = 4  # misses before a condition is looked for


class Explainer:
    """It searches. Verifying a ledger puts one in its place that reads what was found."""

    def narrowing(self, knowledge: Knowledge, belief: Belief, at: int) -> Narrowing | None:
        """The rule, with a condition that excludes the counterexample at this position."""
        if belief.narrowings >= MOST_NARROWINGS and belief.support > SAMPLE:
            return None
        supports, counterexample = supporting(knowledge, belief), knowledge.transitions[at]
        past = _past(knowledge, belief, at)
        return narrow(knowledge.definitions, belief.rule, supports, counterexample, past)

    def could_narrow(self, knowledge: Knowledge, belief: Belief, at: int) -> bool:
        return self.narrowing(knowledge, belief, at) is not None

    def split(
        self, knowledge: Knowledge, belief: Belief, trials: Trials, *, is_urgent: bool
    ) -> Narrowing | None:
        """On trial, look each time that the misses have doubled, and before giving up."""
        if not is_urgent and (trials.missed < _FIRST_LOOK or trials.missed.bit_count() > 1):
            return None
        look = 0 if is_urgent else (trials.missed // _FIRST_LOOK).bit_length()
        return narrow_by_chance(
            knowledge.definitions,
            belief.rule,
            supporting(knowledge, belief),
            [(knowledge.transitions[at], held) for at, held in trials.outcomes.latest(SAMPLE)],
            bar=trials.bar,
            alpha=knowledge.gate.alpha * share(look),
        )


SEARCH = Explainer()


def supporting(knowledge: Knowledge, belief: Belief) -> Sequence[Transition]:
    return Mapped(lambda each: knowledge.transitions[each.transition], belief.evidence.supports)


def _past(knowledge: Knowledge, belief: Belief, at: int) -> Past:
    uses = knowledge.uses[belief.rule.action.signature]
    since = bisect_left(uses, belief.first_evidence)
    until = bisect_right(uses, at)
    latest = uses[max(since, until - SAMPLE) : until]
    return Past(belief.versions[0], Mapped(knowledge.transitions.__getitem__, latest))
