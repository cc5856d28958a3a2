"""What a person may do to a ledger. Each edit is a record, and statuses follow from it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Added, Reheard, Reinstated, Settled, Struck, Withdrawn
from rulekit.beliefs.explaining import SEARCH, Explainer
from rulekit.beliefs.intake import catch_up, take_program, withdraw_policy
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import begin, retire, versions_to_check
from rulekit.engine.verdicts import Finding, judge
from rulekit.errors import InputError
from rulekit.language.episodes import episode_meant, no_such_step
from rulekit.language.program import Program
from rulekit.language.words import count


def signed(author: str, reason: str) -> tuple[str, str, str]:
    """The fields that every edit begins with."""
    for what, text in (("an author", author), ("a reason", reason)):
        if not (isinstance(text, str) and text.strip()):
            raise InputError(f"an edit to a ledger needs {what}")
    return author.strip(), reason.strip(), datetime.now(UTC).isoformat(timespec="seconds")


def locate(
    knowledge: Knowledge, episode: str | int, steps: Collection[int], *, struck: bool
) -> tuple[int, ...]:
    """The positions of these steps of an episode. Raises `InputError` if one is not there.

    Of several with one number, those are meant that are `struck`, or are not, if there are any.
    """
    name = episode_meant(str(episode), knowledge.latest)
    recorded = zip(range(knowledge.latest.positions[name] + 1), knowledge.recorded, strict=False)
    found = {at: step.step for at, step in recorded if str(step.episode) == name}
    if missing := set(steps).difference(found.values()):
        raise no_such_step(name, min(missing), list(found.values()))
    apt = {at for at in found if (at in knowledge.struck) == struck}
    served = {found[at] for at in apt}
    return tuple(at for at, n in found.items() if n in steps and (at in apt or n not in served))


def add(knowledge: Knowledge, program: Program, edit: Added) -> None:
    """Take a person's rules, policies and definitions. Nothing is recorded if none is new."""
    names = [rule.name for rule in program.rules if rule.name not in knowledge.beliefs]
    names += [p.name for p in program.policies if p not in knowledge.definitions.policies]
    events = knowledge.events
    take_program(knowledge, program, edit.author, fitted=False, reason=edit.reason)
    if knowledge.events > events:
        knowledge.add(replace(edit, names=tuple(names)))


def unambiguous(knowledge: Knowledge, name: str) -> str:
    """What to record for `NAME`, `rule NAME` or `policy NAME`. A rule's is its bare name."""
    belief = knowledge.beliefs.get(name)
    if belief and belief.is_live and _is_policy(knowledge, name):
        raise InputError(
            f"a rule and a policy are both called `{name}`; write 'rule {name}' or 'policy {name}'"
        )
    if (bare := name.removeprefix("rule ")) != name and not knowledge.belief(bare).is_live:
        raise InputError(f"`{bare}` is retired already")
    return bare


def withdraw(knowledge: Knowledge, edit: Withdrawn) -> None:
    """Retire a rule, or put a policy out of force."""
    name, belief = edit.name.removeprefix("policy "), knowledge.beliefs.get(edit.name)
    if name != edit.name or (_is_policy(knowledge, name) and not (belief and belief.is_live)):
        knowledge.add(edit)
        withdraw_policy(knowledge, name)
        return
    belief = knowledge.belief(edit.name)
    if not belief.is_live:
        raise InputError(f"`{edit.name}` is retired already")
    knowledge.add(edit)
    now = len(knowledge.transitions) - 1 if knowledge.transitions else None
    retire(knowledge, belief, now, f"by {edit.author}: {edit.reason}", ())


def correct(knowledge: Knowledge, edit: Struck | Reinstated, explainer: Explainer = SEARCH) -> None:
    """Strike transitions or reinstate them, and rehear the rules on which they bear."""
    is_strike = isinstance(edit, Struck)
    if not edit.positions:
        raise InputError("name at least one step")
    for at in edit.positions:
        if (at in knowledge.struck) == is_strike:
            state = "is struck already" if is_strike else "is not struck"
            raise InputError(f"{_named(knowledge, [at])} {state}")
    knowledge.add(edit)
    concerned = _concerned(knowledge, edit.positions)
    for belief in concerned:
        knowledge.add(Reheard(belief.name))
        begin(knowledge, belief)
    catch_up(knowledge, concerned, explainer)
    done = "struck" if is_strike else "reinstated"
    reason = f"{edit.author} {done} {_named(knowledge, edit.positions)}: {edit.reason}"
    for belief in concerned:
        knowledge.add(Settled(belief.name, belief.status, reason))


def _is_policy(knowledge: Knowledge, name: str) -> bool:
    return any(policy.name == name for policy in knowledge.definitions.policies)


def _concerned(knowledge: Knowledge, positions: Collection[int]) -> list[Belief]:
    """The rules for which one of these, taken as evidence, is a support or a counterexample."""

    def is_concerned(belief: Belief) -> bool:
        is_judged_still = bool(versions_to_check(belief))
        steps = [
            knowledge.recorded[at]
            for at in positions
            if at >= belief.first_evidence and (is_judged_still or at <= belief.last_verdict)
        ]
        return any(
            verdict.finding is not Finding.INCONCLUSIVE
            for version in (belief.versions if steps else ())
            for verdicts in judge(knowledge.definitions, [version], steps)
            for verdict in verdicts.values()
        )

    return [b for b in knowledge.beliefs.values() if not b.is_withdrawn and is_concerned(b)]


def _named(knowledge: Knowledge, positions: Sequence[int]) -> str:
    first = knowledge.recorded[positions[0]]
    steps = f"step {first.step}" if len(positions) == 1 else count(len(positions), "step")
    return f"{steps} of episode {first.episode}"
