"""Telling a rule that is wrong from one that holds by chance."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby
from math import log

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Status
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.gate import Gate
from rulekit.engine.statistics import log_wealth
from rulekit.language.facts import Fact, Signature
from rulekit.language.states import Transition
from rulekit.language.words import count

_TURNS = 4
_SETTLED = 30  # supports in a row
_QUARTER = 6  # verdicts, at the least
_STILL_WRONG = 0.03


def is_contradicted(belief: Belief, knowledge: Knowledge) -> bool:
    """Whether the evidence goes against a rule as first written.

    On trial, that takes a significant shortfall. A rule that states no chance claims to be a law,
    and may miss only as often as misreads explain. They strike at any use of its action: a rare
    condition is more often misread than true.
    """
    if not (trials := belief.trials):
        return belief.counterexamples > 0
    if belief.status is Status.RETIRED or belief.setbacks:
        return True
    if belief.rule.chance and belief.rule.chance.least < 1:
        return False
    excused = 1 - belief.gate.fidelity(belief.rule)
    spared = len(knowledge.uses[belief.rule.action.signature]) - belief.counterexamples
    return log_wealth(trials.missed, spared, excused) >= -log(belief.gate.alpha)


def gate_advice(beliefs: Iterable[Belief], learner: Knowledge | None = None) -> str | None:
    """Which option to use, if the count gate has met rules that are right only some of the time.

    Given the `learner`, that includes an action too erratic for it to find any rule.
    """
    counted = [belief for belief in beliefs if not belief.trials]
    misreads = "If facts are misread, give their rate, such as `--noise 0.05`."
    if written := [f"`{b.name}`" for b in counted if b.origin is None and _is_fickle(b)]:
        return (
            f"{_some(written, 'rule')} held and failed by turns, which counting cannot weigh. "
            f"If the world works by chance, add a line such as `chance >= 0.8`. {misreads}"
        )
    learned = defaultdict(list)
    for belief in (belief for belief in counted if belief.origin is not None):
        learned[f"`{belief.rule.action.name}`"].append(belief)
    if actions := [action for action, about in learned.items() if _never_settle(about)]:
        return (
            f"Rules about {_some(actions, 'action')} keep being refuted, and the count gate takes "
            f"only laws. If the world works by chance, use `--noise 0`. {misreads}"
        )
    if learner and not learner.gate.is_statistical:
        surprising = dict.fromkeys(action for action, _ in learner.surprises)
        if actions := [f"`{each[0]}`" for each in surprising if _is_erratic(learner, each)]:
            return (
                f"{_some(actions, 'action')} gave different results in like situations, and the "
                f"count gate takes only laws. If the world works by chance, use `--noise 0`. "
                f"{misreads}"
            )
    return None


def is_alpha_idle(knowledge: Knowledge) -> bool:
    """Whether a rate of error was chosen for a ledger that tests nothing statistically."""
    gate = knowledge.gate
    return gate.alpha != Gate().alpha and not (gate.is_statistical or knowledge.tests)


def _some(names: Sequence[str], noun: str) -> str:
    return f"{names[0]} and {count(len(names) - 1, f'other {noun}')}" if names[1:] else names[0]


def _is_fickle(belief: Belief) -> bool:
    """Neither a drift nor a false rule gives many turns, and a missing condition is found."""
    has_settled = belief.status is Status.COMMITTED and belief.run >= _SETTLED
    is_lost = belief.status is Status.RETIRED and belief.turns >= _TURNS
    return belief.is_no_law or is_lost or (belief.setbacks >= _TURNS and not has_settled)


def _never_settle(beliefs: Sequence[Belief]) -> bool:
    """Whether an action's rules were still going wrong in each of the last two quarters."""
    wrong = {verdict.position for belief in beliefs for verdict in belief.refutations}
    right = {s.transition for belief in beliefs for s in (*belief.spent, *belief.evidence.supports)}
    tried = sorted(wrong | right)
    size = len(tried) // 4
    quarters = tried[2 * size : 3 * size], tried[3 * size :]
    return any(belief.is_no_law for belief in beliefs) or (
        size >= _QUARTER
        and all(len(wrong.intersection(each)) >= max(2, _STILL_WRONG * size) for each in quarters)
    )


def _is_erratic(knowledge: Knowledge, action: Signature) -> bool:
    """Whether, with no rule to show for it, one situation has had its results by turns."""
    if any(belief.status is Status.COMMITTED for belief in knowledge.about[action]):
        return False
    results: dict[Hashable, list[Hashable]] = defaultdict(list)
    for step in (knowledge.transitions[position] for position in knowledge.uses[action]):
        if not (step.before.unknown or step.after.unknown):
            situation = _by_role(step, [step.action, *step.before.true])
            results[situation].append((step.ok, _by_role(step, step.after.true)))
    runs = ([result for result, _ in groupby(each)] for each in results.values())
    return any(len(each) - len(set(each)) >= 2 * _TURNS for each in runs)


def _by_role(step: Transition, facts: Iterable[Fact]) -> Hashable:
    """Facts in which the things that were acted on are known only by their place in the action."""
    places = enumerate(step.action.args)
    roles: dict[Hashable, Hashable] = {arg: (n,) for n, arg in places if isinstance(arg, str)}
    return frozenset((name, *(roles.get(arg, arg) for arg in args)) for name, args in facts)
