"""Rules, policies, derivations and goals alike, and those of them that a format can hold."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from rulekit.exchange.export.result import Omission
from rulekit.language.facts import ANY
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Condition, Derivation, Does, Goal, Policy, Rule, atoms_in
from rulekit.language.safety import dependencies
from rulekit.language.vocabulary import Vocabulary

Block = Rule | Policy | Derivation | Goal


def blocks_of(program: Program) -> tuple[Block, ...]:
    return (*program.derivations, *program.goals, *program.policies, *program.rules)


def title(block: Block) -> str:
    if isinstance(block, Derivation):
        return f"derive {block.head}"
    return f"{type(block).__name__.lower()} {block.name}"


def conditions_of(block: Block) -> tuple[Condition, ...]:
    return (*block.conditions, *(block.requires if isinstance(block, Rule | Policy) else ()))


def consulted_by(block: Block) -> tuple[Condition, ...]:
    """Its conditions, and the amounts of its numeric effects."""
    return block.consulted if isinstance(block, Rule) else conditions_of(block)


def facts_in(block: Block) -> Iterator[Atom]:
    """Every fact that it reads, changes or derives."""
    if isinstance(block, Derivation):
        yield block.head
    yield from atoms_in(consulted_by(block))
    if isinstance(block, Rule):
        yield from block.affected


def added_by(rule: Rule) -> list[Atom]:
    return [effect.atom for effect in rule.effects if effect.does is Does.ADD]


def removed_by(rule: Rule, vocabulary: Vocabulary) -> list[Atom]:
    """With what is implied: giving a single-valued fluent a value takes its others away."""
    others = (
        Atom(atom.name, (*atom.args[:i], ANY, *atom.args[i + 1 :]))
        for atom in added_by(rule)
        for i in vocabulary.single_positions(*atom.signature)
    )
    return [*(effect.atom for effect in rule.effects if effect.does is Does.REMOVE), *others]


def expressible(
    program: Program, objection: Callable[[Block], str | None]
) -> tuple[Program, list[Omission]]:
    """The program without each block that meets an objection, and without all that rests on one.

    A block goes whole, since it would claim more with a condition missing. So does a derived
    predicate, whose negation would hold too often with one derivation missing.
    """
    blocks = blocks_of(program)
    reasons = {block: reason for block in blocks if (reason := objection(block))}
    lost = {block.head.signature for block in reasons if isinstance(block, Derivation)}
    for block in blocks if lost else ():
        needed = dependencies(program.derivations, {atom.signature for atom in facts_in(block)})
        if missing := needed & lost:
            reasons.setdefault(block, f"a definition of `{min(missing)[0]}` is left out")
    kept = replace(
        program,
        rules=tuple(each for each in program.rules if each not in reasons),
        policies=tuple(each for each in program.policies if each not in reasons),
        derivations=tuple(each for each in program.derivations if each not in reasons),
        goals=tuple(each for each in program.goals if each not in reasons),
    )
    return kept, [_omission(block, reasons[block]) for block in blocks if block in reasons]


def _omission(block: Block, reason: str) -> Omission:
    if isinstance(block, Policy) or (isinstance(block, Rule) and block.can_veto):
        reason += f", so the export allows `{block.action.name}` where this forbids it"
    return Omission(title(block), reason)
