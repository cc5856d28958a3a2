"""When to ask the inducer for a rule, and when one of its rules has been outdone."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, pairwise

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Proposed, Status, Succeeded, Surprised
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import admit, retire
from rulekit.engine.induction import induce, kind_of
from rulekit.engine.search.describable import is_declared
from rulekit.engine.verdicts import Finding, Result, Verdict, judge, results
from rulekit.language.facts import Signature
from rulekit.language.rules import Rule
from rulekit.language.subsumption import equivalent

INDUCER = "inducer"

WINDOW = 400
"""A proposal is fitted to at most this many of the latest uses of its action."""

_ENOUGH_ALIKE, _ENOUGH_USES = 40, 150  # a history with this much needs no more
_LONG_QUIET = 40  # uses without a surprise
_MIN_BROKEN_RUN = 4  # supports before a counterexample can hint at a drift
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


def retire_outdone(knowledge: Knowledge, action: Signature, at: int) -> None:
    """Withdraw each of the inducer's rules that better, committed rules make redundant.

    Early proposals are fitted to little. Left in place, one that happens to pass the gate would
    keep its authority for the rare situations in which it differs from the law.
    """
    live = [belief for belief in knowledge.about[action] if belief.is_live]
    if len(live) < 2 or not any(_has_risen(belief, at) for belief in live):
        return
    positions = knowledge.uses[action][-WINDOW:]
    history = [knowledge.transitions[position] for position in positions]
    explained: dict[str, set[tuple[int, Result]]] = {belief.name: set() for belief in live}
    found = judge(knowledge.definitions, [belief.rule for belief in live], history)
    for position, verdicts in zip(positions, found, strict=True):
        for name, verdict in verdicts.items():
            if verdict.finding is Finding.COUNTEREXAMPLE:
                explained[name].clear()
            else:
                explained[name].update((position, result) for result in verdict.foreseen)

    live.sort(key=lambda belief: (-len(explained[belief.name]), belief.rule.size))
    better: list[Belief] = []
    for belief in live:
        # What it covers before its origin was fitted, and may be luck.
        own = {pair for pair in explained[belief.name] if pair[0] >= (belief.origin or 0)}
        covered = not own.difference(*(explained[other.name] for other in better))
        if belief.author == INDUCER and own and covered and not belief.streak:
            heir = max(better, key=lambda other: len(own & explained[other.name]))
            evidence = tuple(sorted({position for position, _ in own}))
            retire(knowledge, belief, at, "better rules explain all that it explains", evidence)
            knowledge.add(Succeeded(heir.name, at, belief.name))
        elif belief.status is Status.COMMITTED:
            better.append(belief)


def _has_risen(belief: Belief, at: int) -> bool:
    """Whether this transition committed a rule, or bore it out after it had been wrong."""
    is_right_again = bool(belief.refutations) and belief.run == 1 and belief.last_support == at
    return belief.last_commit == at or is_right_again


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
    if doubt > 1 and len(surprises) % doubt**2:
        return None
    uses, beliefs = _relevant(knowledge, uses, kind, surprises), knowledge.about[action]
    own = (b for b in beliefs if b.author == INDUCER and b.status is Status.COMMITTED)
    return induce(
        knowledge.definitions,
        [knowledge.transitions[position] for position in uses],
        surprise,
        trusted=[belief.rule for belief in own if belief.run > 1],
        breaks=_breaks(beliefs, uses),
        demanding=doubt > 0,
        effort=1 if recent < 4 or len(surprises) % 3 == 0 else 0.25,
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
    since = len(marks) - marks.index(onset)
    if quiet >= _LONG_QUIET and since > 1 and since % 2:
        uses = uses[onset:]
    alike = [
        index
        for index, at in enumerate(uses)
        if kind in map(kind_of, results(knowledge.transitions[at]))
    ]
    enough = alike[-_ENOUGH_ALIKE] if len(alike) >= _ENOUGH_ALIKE else 0
    return uses[min(enough, max(0, len(uses) - _ENOUGH_USES)) :]


def _propose(knowledge: Knowledge, rule: Rule, at: int, surprise: Result) -> None:
    for belief in knowledge.about[rule.action.signature]:
        barred = belief.versions if belief.is_no_law else [belief.rule] if belief.is_live else []
        if any(equivalent(rule, other) for other in barred):
            return
    names = (rule.name if n == 1 else f"{rule.name}_{n}" for n in count(1))
    name = next(name for name in names if name not in knowledge.beliefs)
    action = knowledge.transitions[at].action
    what = {True: "succeeded", False: "failed"}[surprise] if isinstance(surprise, bool) else None
    reason = f"{action} {what}" if what else f"{action} led to {surprise}"
    admit(knowledge, Proposed(replace(rule, name=name), INDUCER, at, reason))
