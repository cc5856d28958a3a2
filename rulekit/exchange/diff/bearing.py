"""Which predictions an edit can bear on, and proofs that it bears on none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cache, cached_property

from rulekit.exchange.diff.covering import claims, covers_all
from rulekit.exchange.diff.edits import Edit, Entry, clauses
from rulekit.exchange.export.blocks import facts_in
from rulekit.language.facts import Signature
from rulekit.language.program import Item, Program, derivations_of
from rulekit.language.rules import Derivation, Policy, Rule
from rulekit.language.safety import dependencies
from rulekit.language.satisfiability import impossibility
from rulekit.language.subsumption import Effort
from rulekit.language.vocabulary import Declaration, Type, Vocabulary

Speaker = Rule | Policy

_STEPS = 10_000  # to show that one clause never applies


class Scope(StrEnum):
    """Where a block applies now, next to where it did."""

    NARROWER = "narrower"
    WIDER = "wider"


class Bearing:
    """Two programs and the edits between them. Pairs are in the order old, new."""

    def __init__(self, old: Program, new: Program, edits: Sequence[Edit]) -> None:
        self.programs = old, new
        self._redefined = {edit: _redefined(edit) for edit in edits}
        self._unsettled = set[Signature]().union(*self._redefined.values())
        self._derivations = [*derivations_of(old), *derivations_of(new)]
        self._reads = cache(lambda speaker: self._reach([speaker]))

    @property
    def is_redefined(self) -> bool:
        """Whether the two differ in any declaration or derived predicate."""
        return any(edit.kind not in ("goal", "policy", "rule") for edit in self._redefined)

    def speakers(self, edit: Edit) -> list[list[Speaker]]:
        """On each side, the rules and policies through which the edit could show."""
        if edit.kind in ("rule", "policy"):
            return [_speakers(e.items if e and e.is_in_force else ()) for e in (edit.old, edit.new)]
        return [
            [each for each in speakers_of(program) if self._redefined[edit] & self._reads(each)]
            for program in self.programs
        ]

    def actions(self, edit: Edit) -> set[Signature]:
        return {each.action.signature for side in self.speakers(edit) for each in side}

    def read_for(self, action: Signature) -> set[Signature]:
        """Every predicate that bears on what either side says of an action."""
        everyone = (each for program in self.programs for each in speakers_of(program))
        return self._reach(each for each in everyone if each.action.signature == action)

    def proof(self, edit: Edit) -> str | None:
        """Why the edit changes no prediction, if that can be shown."""
        old, new = self.speakers(edit)
        if not (old or new):
            return _why_silent(edit)
        if edit.kind not in ("rule", "policy"):
            return None
        if edit.says_the_same and list(map(_likelihood, old)) == list(map(_likelihood, new)):
            return "it says the same"
        if any(_likelihood(each) < 1 or not self._is_settled(each) for each in (*old, *new)):
            return None
        old_claims, new_claims = (self._claims(side) for side in (old, new))
        if not (old_claims or new_claims):
            return "it never applies"
        if self._is_said(old_claims, edit, side=1) and self._is_said(new_claims, edit, side=0):
            return "both sides say all that it says"
        return None

    def scope(self, edit: Edit) -> Scope | None:
        """Whether it says the same in fewer situations or in more, if that can be shown."""
        old, new = edit.old, edit.new
        if not (old and new and old.clauses) or edit.says_the_same:
            return None
        if (self._reach([*old.clauses, *new.clauses]) - self._redefined[edit]) & self._unsettled:
            return None
        if covers_all(old.clauses, new.clauses):
            return Scope.NARROWER
        return Scope.WIDER if covers_all(new.clauses, old.clauses) else None

    def _reach(self, blocks: Iterable[Speaker]) -> set[Signature]:
        """All that they read or change, by either side's definitions."""
        named = {atom.signature for block in blocks for atom in facts_in(block)}
        return dependencies(self._derivations, named)

    def _is_settled(self, block: Speaker) -> bool:
        """Whether its words mean the same on both sides."""
        return not self._unsettled or self._unsettled.isdisjoint(self._reads(block))

    def _claims(self, speakers: Iterable[Speaker]) -> list[Rule]:
        return [
            claim
            for speaker in speakers
            for clause in clauses(speaker)
            if not impossibility(replace(clause, shifts=()), Vocabulary(), Effort(_STEPS))
            for claim in claims(clause, self.programs[0].vocabulary)
        ]

    def _is_said(self, wanted: Sequence[Rule], edit: Edit, side: int) -> bool:
        said = self._said[side]
        return all(covers_all(said[edit.kind, each.action.signature], [each]) for each in wanted)

    @cached_property
    def _said(self) -> list[dict[tuple[str, Signature], list[Rule]]]:
        """On each side, what is claimed for certain, by kind of block and by action."""
        found: list[dict[tuple[str, Signature], list[Rule]]] = []
        for program in self.programs:
            found.append(defaultdict(list))
            for each in speakers_of(program):
                if _likelihood(each) == 1:
                    kind = "rule" if isinstance(each, Rule) else "policy"
                    found[-1][kind, each.action.signature] += self._claims([each])
        return found


def speakers_of(program: Program) -> list[Speaker]:
    """The rules and policies that have a say."""
    return _speakers((*program.rules, *program.policies))


def _speakers(items: Iterable[Item]) -> list[Speaker]:
    return [each for each in items if isinstance(each, Speaker) and _likelihood(each) > 0.5]


def _likelihood(block: Speaker) -> float:
    return block.likelihood if isinstance(block, Rule) else 1


def _why_silent(edit: Edit) -> str:
    if edit.kind == "goal":
        return "a goal predicts nothing"
    if edit.kind != "rule":
        return "no rule or policy depends on what changed"
    if any(entry.is_in_force for entry in edit.entries):
        return "a rule that is not likely predicts nothing"
    return "only a committed rule predicts"


def _redefined(edit: Edit) -> set[Signature]:
    """The predicates that hold or change differently for it."""
    old, new = (_definition(entry) for entry in (edit.old, edit.new))
    return {signature for signature, _ in old ^ new}


def _definition(entry: Entry | None) -> set[tuple[Signature, object]]:
    """What an entry gives to the engine, by the predicate that it is about."""
    match entry.items[0] if entry else None:
        case Derivation(head) if entry:
            return {(head.signature, entry.meaning)}
        case Type(name, parent, members):
            implied = {((parent, 1), name)} if parent else set()
            return {*implied, *(((name, 1), member) for member in members)}
        case Declaration("fluent", name, parameters):
            return {((name, len(parameters)), i) for i, p in enumerate(parameters) if p.single}
    return set()
