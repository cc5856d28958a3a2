"""Chances and numeric effects, as far as classical PDDL can have them."""

from collections.abc import Iterator
from dataclasses import replace

from rulekit.exchange.export.blocks import title
from rulekit.exchange.export.result import Omission
from rulekit.language.facts import Value
from rulekit.language.program import Program
from rulekit.language.rules import Does, Effect, Moves, Rule, Shift, Variable

_NO_ARITHMETIC = "classical PDDL has no arithmetic, so the number stays as it was"


def classical(program: Program) -> tuple[Program, list[Omission]]:
    """The likely rules, in which a number that is simply set is an ordinary effect."""
    rules, omissions = [], []
    for rule in program.rules:
        if not rule.is_likely:
            reason = f"with a chance {rule.chance}, it is not the likelier result"
            omissions.append(Omission(title(rule), reason))
            continue
        effects = (effect for shift in rule.shifts for effect in _as_effects(shift))
        plain = replace(rule, effects=(*rule.effects, *effects), shifts=())
        is_kept = bool(plain.effects or plain.requires) or plain.outcome is not None
        rules += [plain] * is_kept
        if lost := [f"`{shift}`" for shift in rule.shifts if not _as_effects(shift)]:
            part = ", ".join(lost) if is_kept else None
            omissions.append(Omission(title(rule), _NO_ARITHMETIC, part))
    return replace(program, rules=tuple(rules)), omissions


def notes_on_chance(rules: tuple[Rule, ...]) -> Iterator[str]:
    for rule in rules:
        if rule.chance and rule.chance.least < 1:
            yield f"{title(rule)} has a chance {rule.chance}, and is taken to hold every time."


def _as_effects(shift: Shift) -> tuple[Effect, ...]:
    number = shift.amount
    if shift.moves is Moves.BECOMES and not shift.within and isinstance(number, Value | Variable):
        return Effect(Does.ADD, shift.holding(number)), Effect(Does.REMOVE, shift.atom)
    return ()
