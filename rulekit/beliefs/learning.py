"""When to ask the inducer for a rule, and what to show it."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Proposed, Status, Surprised
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import admit
from rulekit.engine.induction import induce, kind_of
from rulekit.engine.search.describable import is_declared
from rulekit.engine.verdicts import Finding, Result, Verdict, judge, results
from rulekit.language.rules import Rule
from rulekit.language.subsumption import equivalent

INDUCER = "inducer"

WINDOW = 400
"""A proposal is fitted to at most this many of the latest uses of its action."""

_ENOUGH_ALIKE, _ENOUGH_USES = 40, 150  # a history with this much needs no more
_LONG_QUIET = 40  # uses without a surprise
_MIN_BROKEN_RUN = 4  # supports before a counterexample can hint at a drift
_FIRST_GUESSES = 2
_SEARCHES_PER_TRANSITION = 8
_PATIENCE = 16  # surprises of one kind before they are suspected of being noise


def explain_surprises(knowledge: Knowledge, at: int, verdicts: Mapping[str, Verdict]) -> None:
    """Propose a rule for each result of the latest transition that no sound rule foresaw."""
    transition = knowledge.transitions[at]
    if not transition.is_evidence:
        return
    foreseen = {
        result
        for name, verdict in verdicts.items()
        if _is_sound(knowledge.beliefs[name], verdict)
        for result in verdict.foreseen
    }
    surprises = [
        result
        for result in results(transition)
        if result not in foreseen
        and (isinstance(result, bool) or is_declared(knowledge.definitions, result.fact))
    ]
    if not surprises:
        return
    knowledge.add(Surprised(at, tuple(dict.fromkeys(map(kind_of, surprises)))))
    for _ in range(_SEARCHES_PER_TRANSITION):
        if not surprises:
            return
        surprise = surprises.pop(0)
        if rule := _search(knowledge, at, surprise):
            verdict = judge(knowledge.definitions, [rule], [transition])[0].get(rule.name)
            if verdict and verdict.finding is not Finding.COUNTEREXAMPLE:
                surprises = [other for other in surprises if other not in verdict.foreseen]
                _propose(knowledge, rule, at, surprise)


def _is_sound(belief: Belief, verdict: Verdict) -> bool:
    """Whether a rule's being right makes a search for another one needless.

    A rule that was once wrong may have been narrowed for the wrong reason. It gets a second look
    each time that its support since then has doubled.
    """
    second_look = bool(belief.refutations) and belief.run.bit_count() <= 1
    return verdict.finding is not Finding.COUNTEREXAMPLE and not second_look


def _search(knowledge: Knowledge, at: int, surprise: Result) -> Rule | None:
    action, kind = knowledge.transitions[at].action.signature, kind_of(surprise)
    uses, surprises = knowledge.uses[action][-WINDOW:], knowledge.surprises[action, kind]
    # A result that goes on surprising may follow no law. Search less, and expect more.
    recent = len(surprises) - bisect_left(surprises, uses[0])
    doubt = recent // _PATIENCE
    every = max(1, doubt**2)
    if len(surprises) % every != 0:
        return None
    is_thorough = recent < 4 or len(surprises) % 3 == 0
    uses, beliefs = _relevant(knowledge, uses, kind, surprises), knowledge.about[action]
    own = (b for b in beliefs if b.author == INDUCER and b.status is Status.COMMITTED)
    breaks = _breaks(beliefs, uses)
    since_break = len(surprises) - bisect_left(surprises, uses[max(breaks, default=0)])
    return induce(
        knowledge.definitions,
        [knowledge.transitions[position] for position in uses],
        surprise,
        trusted=[belief.rule for belief in own if belief.run > 1],
        breaks=breaks,
        is_first_guess=since_break <= _FIRST_GUESSES,
        demanding=doubt > 0,
        effort=1 if is_thorough else 0.25,
    )


def _breaks(beliefs: Sequence[Belief], uses: Sequence[int]) -> dict[int, int]:
    """The latest and the longest runs of support that ended in these uses, by where they did."""
    runs: dict[int, int] = {}
    for belief in beliefs:
        for position, run in belief.broken_runs.items():
            if run >= _MIN_BROKEN_RUN and position > uses[0]:
                index = bisect_left(uses, position)
                runs[index] = max(run, runs.get(index, 0))
    likeliest = {*sorted(runs)[-2:], *sorted(runs, key=runs.__getitem__)[-1:]}
    return {index: runs[index] for index in sorted(likeliest)}


def _relevant(
    knowledge: Knowledge, uses: list[int], kind: str, surprises: Sequence[int]
) -> list[int]:
    """The latest uses of an action, as many as it takes to judge a rule for this kind of result."""
    # Surprises that set in after a long quiet may mean a new law, to which older uses would be
    # counterexamples, or only a rare one. The searches take turns at believing either.
    marks = [0, *(bisect_left(uses, at) for at in surprises if at >= uses[0])]
    quiet, onset = max((later - earlier, later) for earlier, later in pairwise(marks))
    since_onset = len(marks) - marks.index(onset)
    believes_in_drift = since_onset > 1 and since_onset % 2 == 1
    if quiet >= _LONG_QUIET and believes_in_drift:
        uses = uses[onset:]
    alike = [
        index
        for index, at in enumerate(uses)
        if kind in map(kind_of, results(knowledge.transitions[at]))
    ]
    enough = alike[-_ENOUGH_ALIKE] if len(alike) >= _ENOUGH_ALIKE else 0
    return uses[min(enough, max(0, len(uses) - _ENOUGH_USES)) :]


def as_new(knowledge: Knowledge, rule: Rule) -> Rule | None:
    """The rule under a free name. None if it repeats a live rule or one that is no law."""
    for belief in knowledge.about[rule.action.signature]:
        barred = belief.versions if belief.is_no_law else [belief.rule] if belief.is_live else []
        if any(equivalent(rule, other) for other in barred):
            return None
    names = (rule.name if n == 1 else f"{rule.name}_{n}" for n in count(1))
    return replace(rule, name=next(name for name in names if name not in knowledge.beliefs))


def _propose(knowledge: Knowledge, rule: Rule, at: int, surprise: Result) -> None:
    if not (new := as_new(knowledge, rule)):
        return
    action = knowledge.transitions[at].action
    what = {True: "succeeded", False: "failed"}[surprise] if isinstance(surprise, bool) else None
    reason = f"{action} {what}" if what else f"{action} led to {surprise}"
    admit(knowledge, Proposed(new, INDUCER, at, reason))
