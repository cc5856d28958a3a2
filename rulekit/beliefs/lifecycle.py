"""How evidence moves a rule: commit, narrow, supersede, demote, retire, and be succeeded."""

from rulekit.beliefs.belief import DEMOTIONS_THAT_END_A_LAW, Belief
from rulekit.beliefs.events import (
    Judged,
    Moved,
    Narrowed,
    Opened,
    Proposed,
    Status,
    Succeeded,
    Superseded,
)
from rulekit.beliefs.explaining import SEARCH, Explainer
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.gate import MAX_SUPPORTS
from rulekit.engine.narrowing import Narrowing
from rulekit.engine.statistics import share
from rulekit.engine.trials import Trials
from rulekit.engine.verdicts import Binding, Finding, Verdict
from rulekit.language.rules import Rule, Unless
from rulekit.language.words import count, percent

COUNTEREXAMPLES_THAT_RETIRE = 4
STOPPED = "stopped: "
"""How the reason begins for retiring a rule that was too costly to check."""

_MAX_MISTAKES = 5  # kept of one counterexample


def admit(knowledge: Knowledge, proposal: Proposed, portion: float | None = None) -> Belief:
    """Start a rule's life as a candidate. Only a gate that asks for nothing commits it at once.

    If it goes on trial, it gets this `portion` of alpha, or else the next in turn.
    """
    knowledge.add(proposal)
    belief = knowledge.beliefs[proposal.rule.name]
    begin(knowledge, belief, portion)
    return belief


def begin(knowledge: Knowledge, belief: Belief, portion: float | None = None) -> None:
    """What happens to a rule, new or reheard, before its first verdict."""
    if knowledge.gate.puts_on_trial(belief.rule):
        _open_test(knowledge, belief, portion)
    _try_gate(knowledge, belief, belief.origin)


def versions_to_check(belief: Belief) -> dict[int, Rule]:
    """The current version decides the status, and the first is counted for the audit."""
    if belief.is_live:
        return {1: belief.versions[0], belief.version: belief.rule}
    return {1: belief.versions[0]} if belief.origin is None else {}


def weigh(
    knowledge: Knowledge,
    belief: Belief,
    version: int,
    at: int,
    verdict: Verdict,
    explainer: Explainer = SEARCH,
) -> None:
    """Record a verdict on one version of a rule, and draw the consequences."""
    supports = verdict.finding is Finding.SUPPORT
    refutes = verdict.finding is Finding.COUNTEREXAMPLE
    matters = supports or (refutes and belief.trials is not None)
    independent = knowledge.provenance.is_independent(belief.name, at) if matters else None
    bindings = _first_version_bindings(belief, verdict, is_narrowed=version > 1)
    mistakes = verdict.mistakes[:_MAX_MISTAKES]
    judged = Judged(belief.name, version, at, verdict.finding, bindings, independent, mistakes)
    knowledge.add(judged)
    if belief.is_tested_by(judged):
        if supports:
            _try_gate(knowledge, belief, at)
        elif verdict.stopped:
            retire(knowledge, belief, at, STOPPED + verdict.stopped, (at,))
        elif refutes and belief.trials is None:
            _refute(knowledge, belief, at, explainer)
        elif refutes and belief.trials and at in belief.trials.outcomes:
            _doubt(knowledge, belief, belief.trials, at, explainer)


def retire(
    knowledge: Knowledge, belief: Belief, at: int | None, reason: str, evidence: tuple[int, ...]
) -> None:
    knowledge.add(Moved(belief.name, at, Status.RETIRED, reason, evidence))


def _open_test(knowledge: Knowledge, belief: Belief, portion: float | None = None) -> None:
    knowledge.add(Opened(belief.name, belief.spare_portion or portion or share(knowledge.tests)))


def _try_gate(knowledge: Knowledge, belief: Belief, at: int | None) -> None:
    if belief.status is Status.COMMITTED or belief.is_no_law:
        return
    if belief.passes_gate:
        witnesses = belief.evidence.witnesses()
        independent = sum(witness.independent for witness in witnesses)
        reason = (
            f"{len(witnesses)} supports differ in binding and episode, {independent} independent"
            if witnesses
            else "the gate is switched off"
        )
        if belief.trials and witnesses:
            reason = (
                f"{_record(belief.trials)}, so more than {percent(belief.trials.bar)}; {reason}"
            )
        evidence = tuple(witness.transition for witness in witnesses)
        knowledge.add(Moved(belief.name, at, Status.COMMITTED, reason, evidence))
        _link_successors(knowledge, belief, at)


def _refute(knowledge: Knowledge, belief: Belief, at: int, explainer: Explainer) -> None:
    in_a_row = tuple(verdict.position for verdict in belief.refutations[-belief.streak :])
    if belief.streak >= COUNTEREXAMPLES_THAT_RETIRE:
        reason = f"{belief.streak} counterexamples in a row, and no support left"
        retire(knowledge, belief, at, reason, in_a_row)
        _link_successors(knowledge, belief, at)
        return

    supports = belief.evidence.supports
    # A second counterexample in a row is never narrowed away, but whether it could have been
    # decides whether a demotion counts towards being no law.
    narrowing, is_explained = None, False
    if not belief.is_no_law and belief.streak == 1:
        is_explained = bool(narrowing := explainer.narrowing(knowledge, belief, at))
    elif not belief.is_no_law and belief.status is Status.COMMITTED:
        is_explained = explainer.could_narrow(knowledge, belief, at)
    if narrowing:
        knowledge.add(_narrowed(belief, at, narrowing))
        cause = "what is left after narrowing does not pass the gate"
    else:
        cause = (
            "no condition explains the counterexample"
            if belief.streak == 1
            else "two counterexamples with no support between them"
        )
        if supports:
            reason = f"{count(len(supports), 'earlier support')} set aside: {cause}"
            knowledge.add(Superseded(belief.name, at, reason))

    if belief.status is Status.COMMITTED and not knowledge.gate.admits(belief.evidence.witnesses()):
        unexplained = not is_explained
        if unexplained and belief.unexplained_demotions + 1 == DEMOTIONS_THAT_END_A_LAW:
            cause += "; after three unexplained demotions it is no law, and stays demoted"
        knowledge.add(Moved(belief.name, at, Status.DEMOTED, cause, in_a_row, unexplained))


def _doubt(
    knowledge: Knowledge, belief: Belief, trials: Trials, at: int, explainer: Explainer
) -> None:
    """A miss moves a rule on trial only if, with those before it, it is more than bad luck.

    Whatever comes of that was fitted to the trials so far, so the rule then starts a new test.
    """
    is_committed = belief.status is Status.COMMITTED and knowledge.gate.supports > 0
    # Retirement is for good, and nobody will propose a supplied rule again.
    is_final = belief.origin is None and not is_committed
    is_wrong = trials.drift.has_rung or trials.is_refuted(strictly=is_final)
    explanation = explainer.split(knowledge, belief, trials, is_urgent=is_wrong)
    if not (explanation or is_wrong):
        return
    has_drifted = trials.drift.has_rung and not explanation
    lately = list(trials.outcomes.since(trials.drift.onset if has_drifted else 0))
    misses = tuple(position for position, held in lately if not held)
    if explanation:
        knowledge.add(_narrowed(belief, at, explanation))
        cause = "the narrower rule was fitted to its trials, and needs new ones"
    else:
        cause = f"{_record(trials)}, so less than {percent(trials.bar)}"
        if has_drifted:
            record = f"it missed {len(misses)} of its last {len(lately)} trials"
            cause = f"the world has changed: {record}"
        elif not is_committed:
            retire(knowledge, belief, at, cause, misses)
            _link_successors(knowledge, belief, at)
            return
        aside = count(len(belief.evidence.supports), "earlier support")
        knowledge.add(Superseded(belief.name, at, f"{aside} set aside: {cause}"))
    _open_test(knowledge, belief)
    if is_committed:
        knowledge.add(Moved(belief.name, at, Status.DEMOTED, cause, misses))


def _record(trials: Trials) -> str:
    return f"it held in {trials.held:,} of {count(trials.total, 'trial')}"


def _narrowed(belief: Belief, at: int, narrowing: Narrowing) -> Narrowed:
    supports = belief.evidence.supports
    rebound = {}
    for support, verdict in zip(supports, narrowing.verdicts, strict=True):
        bindings = _first_version_bindings(belief, verdict, is_narrowed=True) if verdict else ()
        if bindings != support.bindings:
            rebound[support.transition] = bindings
    added = ", ".join(map(str, narrowing.added))
    added = added if isinstance(narrowing.added[0], Unless) else f"if {added}"
    kept = sum(verdict is not None for verdict in narrowing.verdicts)
    reason = f"added `{added}`, which keeps {kept} of {count(len(supports), 'support')}"
    return Narrowed(narrowing.rule, at, reason, rebound)


def _first_version_bindings(
    belief: Belief, verdict: Verdict, *, is_narrowed: bool
) -> tuple[Binding, ...]:
    """Variables that narrowing added must not make one binding look like several."""
    bindings = verdict.bindings
    if is_narrowed:
        names = {variable.name for variable in belief.versions[0].variables}
        bindings = tuple(dict.fromkeys(tuple(p for p in b if p[0] in names) for b in bindings))
    return bindings[:MAX_SUPPORTS]  # no gate can use more of one transition


def _link_successors(knowledge: Knowledge, moved: Belief, at: int | None) -> None:
    """A retired rule's successor claims a like result, and earned that after its last support."""
    if at is None:
        return
    peers = knowledge.about[moved.rule.action.signature]
    for retired in peers:
        if retired.is_live or retired.successor or retired.is_banned:
            continue
        since = max(retired.last_support, -1 if retired.origin is None else retired.origin)
        heirs = [
            peer
            for peer in peers
            if peer.status is Status.COMMITTED
            and peer.last_commit > since
            and _claims(peer.rule) & _claims(retired.rule)
        ]
        if heirs:
            knowledge.add(Succeeded(heirs[-1].name, at, retired.name))


def _claims(rule: Rule) -> set[object]:
    effects: set[object] = {(effect.does, effect.atom.signature) for effect in rule.effects}
    effects |= {shift.atom.signature for shift in rule.shifts}
    return effects if rule.outcome is None else effects | {rule.outcome}
