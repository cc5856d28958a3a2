"""Withdrawing the inducer's rules under the statistical gate: the hopeless and the outdone.

A withdrawal claims nothing about the world, so it needs no significance. The inducer may propose
the same rule again, at the price of a new test.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Status, Succeeded
from rulekit.beliefs.guessing import REAL_CHANGE, uses_since_a_change
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import retire
from rulekit.beliefs.offers import is_learned
from rulekit.beliefs.pacing import steps_at
from rulekit.engine.misreads import misread_odds
from rulekit.engine.numbers.moves import looseness
from rulekit.engine.search.prices import FACT_BITS
from rulekit.engine.statistics import bits_to_state, fisher
from rulekit.engine.trials import Trials
from rulekit.engine.verdicts import Finding, Result, judge
from rulekit.language.facts import Signature
from rulekit.language.states import Change

_FAIR_CHANCE = 20  # trials before a candidate that misses too often is given up
_FIRST_REVIEW = 8  # supports, and fewer than any commit takes
_COVERED = 0.95


@dataclass
class _Showing:
    """How a rule does on its action's latest uses."""

    belief: Belief
    outcomes: dict[int, bool] = field(default_factory=dict)
    explained: set[tuple[int, Result]] = field(default_factory=set)

    @property
    def worth(self) -> float:
        """The bits that it saves over tossing a coin for each result, less its own length."""
        held, rule = sum(self.outcomes.values()), self.belief.rule
        saved = len(self.outcomes) - bits_to_state(held, len(self.outcomes) - held)
        amounts = sum(shift.amount is not None for shift in rule.shifts)
        results = len(self.explained) / max(1, held) + amounts
        return saved * results - FACT_BITS * rule.size


def thin_out(knowledge: Knowledge, action: Signature, at: int) -> None:
    """Review the rules that the latest transition tried."""
    has_risen = False
    for belief in knowledge.about[action]:
        trials = belief.trials
        if belief.is_live and trials and at in trials.outcomes:
            if is_learned(belief) and (reason := _fault(knowledge, belief, trials, at)):
                retire(knowledge, belief, at, reason, (at,))
            elif belief.status is Status.COMMITTED:
                has_risen |= belief.last_commit == at or _is_reviewed(trials, at)
    live = [belief for belief in knowledge.about[action] if belief.is_live]
    if has_risen and len(live) > 1 and any(map(is_learned, live)):
        _withdraw_outdone(knowledge, _showings(knowledge, live, action), at)


def _is_reviewed(trials: Trials, at: int) -> bool:
    """A rule is looked at again each time that its support has doubled."""
    return trials.outcomes[at] and trials.held >= _FIRST_REVIEW and trials.held.bit_count() == 1


def _fault(knowledge: Knowledge, belief: Belief, trials: Trials, at: int) -> str | None:
    is_hopeless = trials.total >= _FAIR_CHANCE and not belief.is_unrefuted
    if is_hopeless and belief.status is not Status.COMMITTED:
        return f"withdrawn, having held in only {trials.held:,} of {trials.total:,} trials"
    if _is_reviewed(trials, at) and _explains_only_misreads(knowledge, belief, at):
        return "withdrawn, since misreads alone would give the changes that it predicts"
    return None


def _explains_only_misreads(knowledge: Knowledge, belief: Belief, at: int) -> bool:
    """A fact that was misread before an action is nearly always put right after it."""
    if belief.rule.shifts or not (noise := knowledge.gate.noise):
        return False
    step, name = knowledge.transitions[at], belief.name
    foreseen = judge(knowledge.definitions, [belief.rule], [step])[0][name].foreseen
    changes = [result for result in foreseen if isinstance(result, Change)]
    uses = uses_since_a_change(knowledge, step.action.signature)
    history = steps_at(knowledge, uses)
    return bool(changes) and all(misread_odds(history, c, noise) > REAL_CHANGE for c in changes)


def _showings(knowledge: Knowledge, live: Sequence[Belief], action: Signature) -> list[_Showing]:
    uses = uses_since_a_change(knowledge, action)
    history = steps_at(knowledge, uses)
    showings = {belief.name: _Showing(belief) for belief in live}
    found = judge(knowledge.definitions, [belief.rule for belief in live], history)
    for position, verdicts in zip(uses, found, strict=True):
        for name, verdict in verdicts.items():
            if verdict.finding is not Finding.INCONCLUSIVE:
                showings[name].outcomes[position] = verdict.finding is Finding.SUPPORT
            if verdict.finding is Finding.SUPPORT:
                showings[name].explained.update((position, each) for each in verdict.foreseen)
    return list(showings.values())


def _withdraw_outdone(knowledge: Knowledge, showings: Sequence[_Showing], at: int) -> None:
    better: list[_Showing] = []
    for showing in sorted(
        showings,
        key=lambda each: (
            looseness(each.belief.rule),
            -each.worth,
            -len(each.belief.evidence.supports),
        ),
    ):
        belief, own = showing.belief, showing.explained
        left = own.difference(*(other.explained for other in better))
        if own and is_learned(belief) and len(left) <= (1 - _COVERED) * len(own):
            heir = max(better, key=lambda other: len(own & other.explained))
            if not _is_surer(showing, heir, knowledge.gate.alpha):
                evidence = tuple(sorted({position for position, _ in own}))
                retire(knowledge, belief, at, "better rules explain what it explains", evidence)
                knowledge.add(Succeeded(heir.belief.name, at, belief.name))
        if belief.status is Status.COMMITTED:
            better.append(showing)


def _is_surer(special: _Showing, general: _Showing, alpha: float) -> bool:
    """Whether a rule marks out the cases in which a wider one is significantly likelier."""
    origin = special.belief.origin or 0
    inside = [held for at, held in special.outcomes.items() if at > origin]
    outside = [
        h for at, h in general.outcomes.items() if at > origin and at not in special.outcomes
    ]
    counts = (group.count(held) for group in (inside, outside) for held in (True, False))
    return fisher(*counts) < alpha / 10
