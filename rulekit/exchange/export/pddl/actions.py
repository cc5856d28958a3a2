"""All the rules and policies for one action, as a precondition and conditional effects.

The action is offered where a rule gives it an effect, and no rule or policy forbids it. Its
effects are those that `predict` gives in a state that is fully known.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rulekit.exchange.export.blocks import added_by, removed_by, title
from rulekit.exchange.export.pddl.bodies import (
    Body,
    Scope,
    body_of,
    parameters_for,
    wildcards_named,
)
from rulekit.exchange.export.pddl.formulas import (
    FALSE,
    TRUE,
    Formula,
    Test,
    all_of,
    any_of,
    assuming,
    conjuncts,
    equal,
    exists,
    negated,
)
from rulekit.exchange.export.pddl.types import Types
from rulekit.exchange.export.result import Omission
from rulekit.language.facts import ANY
from rulekit.language.rules import Atom, Does, Policy, Rule, Variable
from rulekit.language.subsumption import Substitution
from rulekit.language.vocabulary import Vocabulary


@dataclass(frozen=True)
class Change:
    """Facts that become true or false, for all values of `variables` that meet `condition`."""

    variables: tuple[tuple[Variable, str], ...]
    condition: Formula
    facts: tuple[Test, ...]


class Action:
    def __init__(
        self, blocks: Sequence[Rule | Policy], types: Types, vocabulary: Vocabulary
    ) -> None:
        self.blocks, self._types, self._vocabulary = blocks, types, vocabulary
        self.signature = blocks[0].action.signature
        self.omissions: list[Omission] = []
        heads = [block.action for block in blocks]
        self.parameters = parameters_for(heads, types.parameters(self.signature))

        clauses = [c for block in blocks if isinstance(block, Rule) for c in block.clauses()]
        bans = [c for c in clauses if c.outcome is False]
        bans += [block.as_rule() for block in blocks if isinstance(block, Policy)]
        self._causes = [c for c in clauses if c.outcome is not False and _changes_facts(c)]
        successes = [c for c in clauses if c.outcome]
        offered = self._either(self._causes or successes)
        for ban in bans:
            likelier = [c for c in successes if c.likelihood > ban.likelihood]
            is_allowed = any_of([negated(self._holds(ban)), *map(self._holds, likelier)])
            allowed = assuming(conjuncts(offered), is_allowed)
            offered = all_of([offered, allowed])

        facts = [c.atom for c in conjuncts(offered) if isinstance(c, Test) and c.holds]
        self.omissions += self._unoffered(successes)
        self.parameters = {v: types.of(v, facts, kind) for v, kind in self.parameters.items()}
        self.precondition = types.settled(offered, self.parameters)
        self.changes = self._effects() if self.precondition != FALSE else []
        if self.precondition == FALSE:
            reason = f"the rules and policies never allow `{self.signature[0]}`"
            self.omissions += [Omission(title(cause), reason) for cause in self._causes]

    def _body(self, rule: Rule, fixed: Substitution | None = None) -> Body:
        return body_of(self._types, self.parameters, rule.action, rule.conditions, fixed)

    def _holds(self, rule: Rule) -> Formula:
        return self._types.settled(self._body(rule).closed, self.parameters)

    def _either(self, rules: Sequence[Rule]) -> Formula:
        """That one of the rules applies, with what they share in front. No rule asks nothing."""
        ways = [conjuncts(self._holds(rule)) for rule in rules] or [()]
        shared = [part for part in ways[0] if all(part in way for way in ways)]
        needed = [way for way in ways if not any(set(other) < set(way) for other in ways)]
        return all_of([*shared, any_of(assuming(shared, all_of(way)) for way in needed)])

    def _unoffered(self, successes: Sequence[Rule]) -> Iterator[Omission]:
        offered = self._either(self._causes)
        for rule in successes:
            if assuming(conjuncts(self._holds(rule)), offered) != TRUE:
                reason = "PDDL has no outcomes, and offers this action only where it has an effect"
                yield Omission(title(rule), reason, "`succeeds`")

    def _effects(self) -> list[Change]:
        """PDDL lets an addition win over a removal, so one that could conflict gets a guard."""
        changes = self._changes(guarded=False)
        is_strips = all(isinstance(part, Test) for part in conjuncts(self.precondition)) and all(
            not change.variables and change.condition == TRUE for change in changes
        )
        if not is_strips or len({rule.likelihood for rule in self._causes}) > 1:
            return self._changes(guarded=True)
        for rule in self._causes:  # a guard would take the action out of STRIPS
            body = self._body(rule)
            for atom in added_by(rule):
                if self._simplest(self._unopposed(rule, body.renamed(atom), body), {}) != TRUE:
                    reason = "where it is also removed, the rules predict neither and PDDL adds it"
                    self.omissions.append(Omission(title(rule), reason, f"a conflict on `{atom}`"))
        return changes

    def _changes(self, *, guarded: bool) -> list[Change]:
        groups = defaultdict(list)
        for rule in self._causes:
            body = self._body(rule)
            effects = [Test(atom) for atom in added_by(rule)]
            effects += [Test(atom, False) for atom in removed_by(rule, self._vocabulary)]
            for effect in effects:
                atom, wildcards = wildcards_named(body.renamed(effect.atom))
                used = {v: kind for v, kind in body.variables.items() if v in atom.args}
                rest = {v: kind for v, kind in body.variables.items() if v not in used}
                used |= {variable: self._types.of(variable, [atom]) for variable in wildcards}
                guard = self._unopposed(rule, atom, body) if guarded and effect.holds else TRUE
                condition = self._simplest(all_of([exists(rest, body.formula), guard]), used)
                if condition != FALSE:
                    groups[tuple(used.items()), condition].append(Test(atom, effect.holds))
        return [Change(*key, tuple(dict.fromkeys(facts))) for key, facts in groups.items()]

    def _simplest(self, formula: Formula, variables: Scope) -> Formula:
        settled = self._types.settled(formula, self.parameters | variables)
        return assuming(conjuncts(self.precondition), settled)

    def _unopposed(self, rule: Rule, added: Atom, body: Body) -> Formula:
        """That no likelier rule removes a fact, nor one as likely, unless it holds already."""

        def is_spared(rivals: Iterable[Rule], *, is_false: bool) -> Formula:
            removals = ((r, atom) for r in rivals for atom in removed_by(r, self._vocabulary))
            alike = (pair for pair in removals if pair[1].signature == added.signature)
            return negated(any_of(self._removes(*pair, added, is_false) for pair in alike))

        odds = rule.likelihood
        equals = is_spared((r for r in self._causes if r.likelihood == odds), is_false=True)
        betters = is_spared((r for r in self._causes if r.likelihood > odds), is_false=False)
        return assuming(conjuncts(body.formula), all_of([betters, any_of([equals, Test(added)])]))

    def _removes(self, rule: Rule, removed: Atom, fact: Atom, is_false: bool) -> Formula:
        """That under some binding this removal takes the fact away, or would if it held."""
        pairs = zip(removed.args, fact.args, strict=True)
        rival = self._body(rule, {v: term for v, term in pairs if isinstance(v, Variable)})
        pattern = rival.renamed(removed)
        if is_false and ANY not in pattern.args and Test(pattern) in conjuncts(rival.formula):
            return FALSE
        spared = [rival.renamed(atom) for atom in added_by(rule) if ANY in pattern.args]
        is_spared = any_of(_matches(atom, fact) for atom in spared)
        match = all_of([rival.formula, _matches(pattern, fact), negated(is_spared)])
        return exists(rival.variables, match)


def _changes_facts(rule: Rule) -> bool:
    return any(effect.does is not Does.REVEAL for effect in rule.effects)


def _matches(pattern: Atom, fact: Atom) -> Formula:
    if pattern.signature != fact.signature:
        return FALSE
    pairs = zip(pattern.args, fact.args, strict=True)
    return all_of(equal(term, value) for term, value in pairs if term is not ANY)
