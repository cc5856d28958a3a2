"""When to ask the inducer for a rule, and what to show it."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise

from rulekit.beliefs import repeats
from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Proposed, Status, Surprised
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import admit
from rulekit.beliefs.widening import generalisations, withdraw_narrower
from rulekit.engine.generalisation import has_succeeded_enough
from rulekit.engine.induction import induce, kind_of
from rulekit.engine.requests.paths import is_request
from rulekit.engine.requests.proposals import explain
from rulekit.engine.search.describable import is_declared
from rulekit.engine.verdicts import Finding, Result, Verdict, judge, results
from rulekit.language.rules import Rule
from rulekit.language.states import Transition
from rulekit.language.subsumption import equivalent
from rulekit.language.view import has_history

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
    vocabulary = knowledge.definitions.vocabulary
    sound = {name: v for name, v in verdicts.items() if _is_sound(knowledge.beliefs[name], v)}
    foreseen = {result for verdict in sound.values() for result in verdict.foreseen}
    surprises = [
        result
        for result in results(transition)
        if result not in foreseen
        and (isinstance(result, bool) or is_declared(knowledge.definitions, result.fact))
    ]
    if surprises:
        knowledge.add(Surprised(at, tuple(dict.fromkeys(map(kind_of, surprises)))))
    if (repeat := repeats.repeat_rule(knowledge, transition)) and (
        new := as_new(knowledge, repeat)
    ):
        admit(knowledge, Proposed(new, repeats.AUTHOR, at, f"{transition.action} failed"))
    if is_request(transition):
        _explain_request(knowledge, at, surprises)
        return
    if vocabulary.is_for_glimpses or (transition.before.unknown and vocabulary.types):
        offered = surprises if vocabulary.is_for_glimpses else []
        for rule in generalisations(knowledge, at, offered, sound):
            surprises = _offer(knowledge, rule, at, surprises)
        withdraw_narrower(knowledge, at)
        # With a history to draw on as well, the search finds some accident to fit any failure.
        if offered and (
            has_history(transition.before) or not has_succeeded_enough(_uses(knowledge, transition))
        ):
            surprises = [surprise for surprise in surprises if surprise is not False]
    for _ in range(_SEARCHES_PER_TRANSITION):
        if not surprises:
            return
        first = surprises[0]
        if found := _search(knowledge, at, first):
            surprises = _offer(knowledge, found, at, surprises)
        surprises = [surprise for surprise in surprises if surprise != first]


def _explain_request(knowledge: Knowledge, at: int, surprises: list[Result]) -> None:
    transition = knowledge.transitions[at]
    history, beliefs = _uses(knowledge, transition), knowledge.about[transition.action.signature]
    since = knowledge.uses[transition.action.signature][-len(history)]
    misses = sum(b.refutations[-1].position >= since for b in beliefs if b.refutations)
    for surprise in surprises[:_SEARCHES_PER_TRANSITION]:
        if surprise in surprises and (rule := explain(history, surprise, misses)):
            surprises = _offer(knowledge, rule, at, surprises)


def _offer(knowledge: Knowledge, rule: Rule, at: int, surprises: list[Result]) -> list[Result]:
    """Propose a rule unless the transition itself refutes it. Returns the surprises left over."""
    transition = knowledge.transitions[at]
    verdict = judge(knowledge.definitions, [rule], [transition])[0].get(rule.name)
    if not verdict or verdict.finding is Finding.COUNTEREXAMPLE:
        return surprises
    if new := as_new(knowledge, rule):
        cause = next((result for result in surprises if result in verdict.foreseen), None)
        admit(knowledge, Proposed(new, INDUCER, at, f"{transition.action} {_told(cause)}"))
    return [result for result in surprises if result not in verdict.foreseen]


def _told(result: Result | None) -> str:
    if result is None:
        return "showed what had been unknown"
    return ("succeeded" if result else "failed") if isinstance(result, bool) else f"led to {result}"


def _uses(knowledge: Knowledge, transition: Transition) -> list[Transition]:
    positions = knowledge.uses[transition.action.signature][-WINDOW:]
    return [knowledge.transitions[position] for position in positions]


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
