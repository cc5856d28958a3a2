"""Rules as sentences for a model's prompt. Nothing is left out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from rulekit.exchange.export.blocks import Block, blocks_of, conditions_of
from rulekit.exchange.export.phrases import Phrases, code, is_call, listing, prose
from rulekit.exchange.export.result import Export
from rulekit.exchange.export.source import Source
from rulekit.language.conditions import format_expression
from rulekit.language.facts import ANY, format_value, quote
from rulekit.language.program import Program
from rulekit.language.results import Chance, Moves, Shift, format_float
from rulekit.language.rules import Atom, Derivation, Does, Goal, Policy, Rule, variables_in
from rulekit.language.vocabulary import Declaration

_VERBS = {Does.ADD: "makes {} true", Does.REMOVE: "makes {} false", Does.REVEAL: "reveals {}"}
_MOVES = {
    Moves.RISES: ("raises", "by"),
    Moves.FALLS: ("lowers", "by"),
    Moves.BECOMES: ("sets", "to"),
}


def write(source: Source) -> Export:
    program = source.program
    by_action = defaultdict(list)
    for rule in sorted(program.rules, key=lambda rule: (rule.action.name, not rule.can_veto)):
        by_action[rule.action.name].append(
            _block(rule, code(rule.name), source.evidence(rule.name))
        )
    vocabulary = program.vocabulary
    sections = {
        "Policies: never break these": (_block(p, code(p.name)) for p in program.policies),
        "Risky actions": (_risk(action) for action in vocabulary.actions.values() if action.marks),
        **{code(name): lines for name, lines in by_action.items()},
        "Definitions": map(_block, program.derivations),
        "Goals": map(_block, program.goals),
        "Vocabulary": (_item(code(replace(x, description="")), x.description) for x in vocabulary),
    }
    parts = ["# Rules of this environment", " ".join(_legend(program))]
    for heading, items in sections.items():
        if lines := "\n".join(items):
            parts += [f"## {heading}", lines]
    return Export("\n\n".join(filter(None, parts)) + "\n")


def sentences(block: Block) -> str:
    """What a block says, without its description."""
    match block:
        case Rule():
            claims = (
                f"{_action(clause)} {listing(_consequences(clause))}{Phrases(clause).proviso()}."
                for clause in reversed(block.clauses())
            )
            return " ".join([*claims, *([_odds(block.chance)] if block.chance else [])])
        case Policy():
            ban = block.as_rule()
            verb = "call" if is_call(ban.action) else "do"
            return f"Never {verb} {_action(ban)}{Phrases(ban).proviso()}."
        case Derivation():
            return f"{code(block.head)} holds{Phrases(block).proviso()}."
        case Goal():
            return f"{code(block.name)} is reached{Phrases(block).proviso()}."


def _legend(program: Program) -> Iterator[str]:
    """Only what the reader of these rules needs."""
    about_actions: list[Rule | Policy] = [*program.rules, *program.policies]
    if not about_actions:
        yield "There are no rules."
    actions = [block.action for block in about_actions]
    if variables_in([*actions, *(c for b in blocks_of(program) for c in conditions_of(b))]):
        yield "A capitalised name stands for the same value throughout a rule, and `_` for any."
    if any(is_call(action) for action in actions):
        yield "Where a field is a list, one element that fits is enough."
    if program.rules:
        yield "A rule says nothing while one of its conditions is unknown."
    if any(rule.shifts for rule in program.rules):
        yield "In a fact that is raised, lowered or set, `_` is the number that changes."
    if any(rule.chance for rule in program.rules):
        yield "Where rules disagree, expect what the likelier one says."
    if any(p.single for fluent in program.vocabulary.fluents.values() for p in fluent.parameters):
        yield "An argument declared `one` has one value at a time: a new one replaces the old."


def _item(text: str, description: str, *remarks: str) -> str:
    aside = f"({': '.join(filter(None, remarks))})" if remarks else ""
    return " ".join(filter(None, ["-", text, prose(description).strip(), aside]))


def _block(block: Block, *remarks: str) -> str:
    return _item(sentences(block), block.description, *remarks)


def _odds(chance: Chance) -> str:
    estimate = f", and probably about {_percent(chance.about)}" if chance.about else ""
    return f"This holds at least {_percent(chance.least)} of the time{estimate}."


def _percent(share: float) -> str:
    return f"{format_value(Decimal(str(share)) * 100)}%"


def _risk(action: Declaration) -> str:
    price = "is costly" if action.cost == 1 else f"costs {format_float(action.cost)}"
    risks = ["cannot be undone"] * action.is_irreversible + [price] * bool(action.cost)
    return _item(f"{code(action.name)} {listing(risks)}.", "")


def _action(rule: Rule) -> str:
    """A tool's call goes by its name, unless `Call` appears in a fact that is written out."""
    is_bare = is_call(rule.action) and not Phrases(rule).is_named(rule.action.args[0])
    return code(rule.action.name if is_bare else rule.action)


def _consequences(rule: Rule) -> Iterator[str]:
    if rule.outcome is not None:
        error = f" with the error {code(quote(rule.error))}" if rule.error else ""
        yield "succeeds" if rule.outcome else f"fails{error}"
    added = {effect.atom.signature for effect in rule.effects if effect.does is Does.ADD}
    for does, verb in _VERBS.items():
        facts = [effect.atom for effect in rule.effects if effect.does is does]
        spared = added if does is Does.REMOVE else ()
        if facts:
            yield verb.format(listing(_every(atom, atom.signature in spared) for atom in facts))
    yield from map(_shift, rule.shifts)


def _shift(shift: Shift) -> str:
    verb, preposition = _MOVES[shift.moves]
    text = f"{verb} {code(shift.atom)}"
    if shift.amount is not None:
        text += f" {preposition} {code(format_expression(shift.amount))}"
    return f"{text} (give or take {format_value(shift.within)})" if shift.within else text


def _every(atom: Atom, has_exceptions: bool) -> str:
    if ANY not in atom.args:
        return code(atom)
    return f"every {'other ' if has_exceptions else ''}{code(atom)}"
