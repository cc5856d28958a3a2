"""Rules for a log that shows only what works.

With no failure to tell it otherwise, the search would leave every rule without conditions. So a log
of plans gets rules whose scope is all that its evidence has always shown, and a wider one whenever
a step falls outside. The first step that this cannot account for ends it, for good.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.events import Proposed, Status, Succeeded, Surprised
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import admit, retire
from rulekit.beliefs.offers import INDUCER, as_new, is_learned, is_same
from rulekit.beliefs.pacing import LONG, latest_uses, steps_at
from rulekit.engine.numbers.moves import moves_in
from rulekit.engine.scopes.accidents import Survey
from rulekit.engine.scopes.exact import exact_schema
from rulekit.engine.scopes.models import (
    best_schemas,
    fluents_of,
    is_beyond,
    is_demonstration,
    is_fully_seen,
    was_refused,
)
from rulekit.engine.scopes.schemas import Lifted, Schema, rule_name
from rulekit.engine.search.describable import is_declared
from rulekit.language.facts import Fact, Signature
from rulekit.language.rules import Rule
from rulekit.language.states import Transition

_FIRST_NOISY_FIT = 16  # transitions
_USES_BEFORE_A_TRIAL = 8  # since each trial makes the gate harder for the next
_SAMPLED_USES = 100  # of each action, however long ago
_PASSES = 5  # through a long ledger, for the steps that a fit to a sample gets wrong
_MISFITS = 50  # of one action, from one pass


def are_in_charge(knowledge: Knowledge) -> bool:
    """Whether the search has not been needed yet, in a ledger that began with plans.

    Any other log may only happen to have no failure, and its accidents would be committed.
    """
    if knowledge.surprises or not _is_plain(knowledge):
        return False
    if knowledge.provenance.was_decided(0):
        return False
    if first := next(iter(knowledge.beliefs.values()), None):
        return is_learned(first) and first.name == rule_name(first.rule.action.name)
    return knowledge.expects_plans


def refitted(knowledge: Knowledge, at: int) -> list[Schema] | None:
    """The schemas that the latest transition calls for. None if it calls for the search."""
    step = knowledge.transitions[at]
    if not step.is_evidence:
        return []
    if not is_demonstration(step) or moves_in(knowledge.definitions.vocabulary, step):
        return None
    if knowledge.gate.noise:
        return _refitted_through_noise(knowledge, at, knowledge.gate.noise)
    # Where facts are unknown, a rule with many conditions would hardly ever be seen to apply.
    return _refitted_exactly(knowledge, step) if is_fully_seen(step) else None


def propose(knowledge: Knowledge, schemas: Iterable[Schema], at: int) -> None:
    """Propose what is new, and withdraw what it replaces: a committed rule once its heir is."""
    vocabulary = knowledge.definitions.vocabulary
    for schema in schemas:
        uses = _uses(knowledge, schema.action)
        # Under noise, a rule with many effects is seldom seen to hold.
        parts = schema.parts() if knowledge.gate.noise else [schema]
        rules = [part.rule(vocabulary, uses) for part in parts if part.effects or part.succeeds]
        for old in _live(knowledge, schema.action):
            has_stood = old.status is Status.COMMITTED and old.is_unrefuted
            if not has_stood and not any(is_same(old.rule, rule) for rule in rules):
                retire(knowledge, old, at, "another scope fits the evidence better", ())
        for new in filter(None, (as_new(knowledge, rule) for rule in rules)):
            admit(knowledge, Proposed(new, INDUCER, at, _occasion(knowledge, schema.action)))
    _pass_on(knowledge, at)


def withdraw_all(knowledge: Knowledge, at: int) -> None:
    reason = f"{knowledge.transitions[at].action} shows that a scope is not the whole story"
    for action in list(knowledge.about):
        for belief in _live(knowledge, action):
            retire(knowledge, belief, at, reason, (at,))


def end(knowledge: Knowledge, at: int) -> None:
    """Leave a record that the search has taken over, unless it has left one itself."""
    if not knowledge.surprises:
        knowledge.add(Surprised(at, ("no scope",)))


def best_fit(knowledge: Knowledge) -> dict[Signature, Rule]:
    """One rule for each action that has a schema, fitted to the whole ledger, and so untested.

    There is none if the ledger has a failure, or for an action with a rule that was not learned.
    It says nothing of the `numbers`.
    """
    fits = _best_schemas(knowledge) if _is_plain(knowledge) else {}
    return {
        action: schema.rule(knowledge.definitions.vocabulary)
        for action, fit in fits.items()
        if fit and fit.effects and (schema := _sayable(knowledge, fit))
        if all(is_learned(belief) for belief in knowledge.about[action] if belief.is_live)
    }


def numbers(knowledge: Knowledge) -> set[Signature]:
    """The fluents that some live rule has a numeric effect on."""
    live = (belief.rule for belief in knowledge.beliefs.values() if belief.is_live)
    return {shift.atom.signature for rule in live for shift in rule.shifts}


def _best_schemas(knowledge: Knowledge) -> dict[Signature, Schema | None]:
    """A long ledger is fitted on a sample, which then takes in the steps that go against it."""
    sample, ignored = _sample(knowledge), numbers(knowledge)
    for passes_left in reversed(range(_PASSES + 1)):
        steps = _evidence(knowledge, sorted(sample))
        if not all(map(is_demonstration, steps)):
            return {}
        fits = best_schemas(steps, knowledge.gate.noise or 0, ignored)
        if not passes_left or len(sample) == len(knowledge.transitions):
            break
        if not (misfits := set(_misfits(knowledge, fits, sample, ignored))):
            break
        sample |= misfits
    return fits


def _misfits(
    knowledge: Knowledge,
    fits: Mapping[Signature, Schema | None],
    sample: Collection[int],
    ignored: Collection[Signature],
) -> Iterator[int]:
    """The first steps outside the sample that would change the fits. Misreads may explain any."""
    found = Counter[Signature]()
    for at, step in enumerate(knowledge.transitions):
        if at in sample or not step.is_evidence:
            continue
        if not is_demonstration(step):
            yield at
            return
        fit = None if knowledge.gate.noise else fits[action := step.action.signature]
        if fit and found[action] < _MISFITS and is_beyond(fit, step, ignored):
            found[action] += 1
            yield at


def _refitted_exactly(knowledge: Knowledge, step: Transition) -> list[Schema] | None:
    """Fit again after a surprise, and as the uses double, since more may now be an accident."""
    action = step.action.signature
    is_doubled = (times := len(knowledge.uses[action])) <= LONG and times.bit_count() == 1
    if not is_doubled and any(_foresees(b.rule, step) for b in _live(knowledge, action)[-1:]):
        return []
    uses = _uses(knowledge, action)
    schema = exact_schema(uses)
    if not schema or was_refused(uses, schema):
        return None
    others = (Schema.stated_by(b.rule) for b in knowledge.beliefs.values() if b.is_live)
    survey = Survey(_evidence(knowledge, _lately(knowledge)), fluents_of([schema, *others]))
    schema = _sayable(knowledge, survey.without_accidents(schema, uses))
    return [schema] if schema else None


def _foresees(rule: Rule, step: Transition) -> bool:
    schema = Schema.stated_by(rule)
    has_distinctions = rule.size > len(schema.needs)
    is_tangled = not has_distinctions and any(schema.distinctions([step]))
    return bool(schema.effects) and schema.accounts_for(step) and not is_tangled


def _refitted_through_noise(knowledge: Knowledge, at: int, noise: float) -> list[Schema] | None:
    """One step shows little, so every action is fitted again each time that the log doubles."""
    if at + 1 < _FIRST_NOISY_FIT or (at + 1).bit_count() > 1:
        return []
    steps = _evidence(knowledge, sorted(_sample(knowledge)))
    fits = [s and _sayable(knowledge, s) for s in best_schemas(steps, noise).values()]
    if None in fits:
        return None
    return [s for s in fits if s and len(knowledge.uses[s.action]) >= _USES_BEFORE_A_TRIAL]


def _occasion(knowledge: Knowledge, action: Signature) -> str:
    uses = knowledge.uses[action]
    shared = f"all {len(uses):,} uses" if len(uses) > 1 else "that first use"
    last = knowledge.transitions[uses[-1]].action
    return f"{last} worked, with what held before {shared} as its scope"


def _pass_on(knowledge: Knowledge, at: int) -> None:
    """Retire each rule that shares an effect with a later one that has just been committed."""
    live = _live(knowledge, knowledge.transitions[at].action.signature)
    for place, heir in enumerate(live):
        for old in live[:place] if heir.last_commit == at else ():
            if old.is_live and not _claims(old.rule).isdisjoint(_claims(heir.rule)):
                retire(knowledge, old, at, f"{heir.name} fits more of the evidence", ())
                if not old.successor:
                    knowledge.add(Succeeded(heir.name, at, old.name))


def _claims(rule: Rule) -> set[object]:
    schema = Schema.stated_by(rule)
    return {(part.adds, part.removes, part.succeeds) for part in schema.parts()}


def _sayable(knowledge: Knowledge, schema: Schema) -> Schema | None:
    """Without the conditions that the vocabulary lacks. None if it lacks an effect."""

    def is_known(lifted: Lifted) -> bool:
        return is_declared(knowledge.definitions, Fact(lifted.name, (0,) * len(lifted.terms)))

    needs = tuple(filter(is_known, schema.needs))
    return replace(schema, needs=needs) if all(map(is_known, schema.effects)) else None


def _is_plain(knowledge: Knowledge) -> bool:
    definitions = knowledge.definitions
    return not definitions.derivations and not definitions.vocabulary.is_for_glimpses


def _live(knowledge: Knowledge, action: Signature) -> list[Belief]:
    return [b for b in knowledge.about[action] if b.is_live and is_learned(b)]


def _uses(knowledge: Knowledge, action: Signature) -> list[Transition]:
    """The latest uses. Of earlier ones, those that widened a scope speak for the rest."""
    positions = {*latest_uses(knowledge, action, LONG), *_origins(knowledge, action)}
    return steps_at(knowledge, sorted(positions))


def _origins(knowledge: Knowledge, action: Signature) -> Iterator[int]:
    origins = (belief.origin for belief in knowledge.about[action] if is_learned(belief))
    for at in (origin for origin in origins if origin is not None):
        if (step := knowledge.transitions[at]).is_evidence and step.action.signature == action:
            yield at


def _lately(knowledge: Knowledge) -> range:
    return range(len(knowledge.transitions))[-LONG:]


def _sample(knowledge: Knowledge) -> set[int]:
    """All of a short ledger. Of a long one, the latest steps and some uses of every action."""
    sample = set(_lately(knowledge))
    for action in list(knowledge.uses):
        sample.update(latest_uses(knowledge, action, _SAMPLED_USES), _origins(knowledge, action))
    return sample


def _evidence(knowledge: Knowledge, positions: Sequence[int]) -> list[Transition]:
    return [step for step in steps_at(knowledge, positions) if step.is_evidence]
