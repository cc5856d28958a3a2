"""A whole program as a file for plain clingo, which predicts one action in one state."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from importlib.resources import files

from rulekit.exchange.export.asp.bodies import Bodies
from rulekit.exchange.export.asp.objections import caveats, objection, values_of
from rulekit.exchange.export.asp.shifts import announcement, calculation, entries
from rulekit.exchange.export.asp.terms import (
    SOME,
    is_plain,
    objection_to,
    spell_atom,
    spell_call,
    spell_term,
    spell_tuple,
    spell_value,
    statement,
)
from rulekit.exchange.export.blocks import (
    Block,
    added_by,
    blocks_of,
    expressible,
    facts_in,
    removed_by,
)
from rulekit.exchange.export.result import Export, commented
from rulekit.exchange.export.source import Source
from rulekit.language.facts import ANY, Signature, format_value, is_name, quote
from rulekit.language.program import Program, derivations_of
from rulekit.language.results import format_float
from rulekit.language.rules import Atom, Derivation, Does, Goal, Policy, Rule, kind_of
from rulekit.language.safety import dependencies

_HEADER = """\
Exported by rulekit. Write a state and one action in another file, and run: clingo THIS THAT

  action(toggle(door_1)).     the action
  holds(locked(door_1)).      a fact that is true; any other is false, unless it is unknown
  unknown(hot(_any)).         unlisted matches are unknown; unknown(_any) covers every fact
  false(hot(egg_1)).          a fact that is known false all the same
  complete(in(_any, box_1)).  likewise each unlisted match, or each fact about _about(box_1)

A value is an integer of 32 bits, a name, or a string. Quote a text unless it is an ASCII name
other than `not`: to clingo, mug_1 and "mug_1" differ. The one answer set shows:

  ok(true), ok(false)  the expected outcome, if there is one; error(Kind) is its kind of failure
  add(F), remove(F)    the expected effects
  rule(Name)           each rule that applies
  violates(Name)       each policy that forbids the action
  reached(Name)        each goal that holds in the state
  inexact(What)        a result past 32 bits, or the order of a name and a string. It counts as
                       unknown, so the prediction may differ from rulekit's."""

# By the feature that brings them: more lines of the header.
_SHOWN = {
    "shifts": "  rises(F), falls(F)   a number, written _any, that moves by no stated amount",
    "chances": "  chance(Name, Text)   how often a rule that applies is right",
    "marks": "  irreversible(Name), cost(Amount)  the marks on the action; a decimal is a string",
}


def write(source: Source) -> Export:
    whole = replace(source.program, derivations=tuple(derivations_of(source.program)))
    likely = tuple(rule for rule in whole.rules if rule.is_likely)
    program, omissions = expressible(replace(whole, rules=likely), objection)
    omissions += caveats(program)
    renamed = tuple(dict.fromkeys(_renamed(program)))
    notes = [*omissions, *(f"{old} is written {new}" for old, new in renamed)]
    silent = (rule for rule in whole.rules if not rule.is_likely)
    notes += (f"rule {r.name} predicts nothing, with a chance {r.chance}" for r in silent)
    marks = list(_marks(program))
    uses = {
        "shifts": any(rule.shifts for rule in program.rules),
        "chances": any(rule.chance for rule in program.rules),
        "marks": bool(marks),
    }
    header = [*_HEADER.splitlines(), *(line for use, line in _SHOWN.items() if uses[use])]

    bodies = Bodies()
    parts = [commented("%", [*header, *([""] if notes else []), *notes])]
    for place, block in enumerate(blocks_of(program)):
        lines = _statements(block, place, program, bodies)
        parts.append("\n".join([commented("%", [source.credit(block)]), *lines]))
    sections = {
        "The derived facts that may hold, where a rule needs to know.": _possible(program, bodies),
        "The facts whose being unknown would matter.": bodies.asks,
        "The shape of each fact, for matching patterns.": _shapes(program, bodies),
        "The place of each number that moves.": entries(program.rules),
        "The likelier a rule, the higher its rank.": (
            _ranks(program) if uses["shifts"] or uses["chances"] else ()
        ),
        "The marks on actions.": marks,
    }
    for heading, lines in sections.items():
        if text := "\n".join(dict.fromkeys(lines)):
            parts.append(f"% {heading}\n{text}")
    encodings = ["export.lp", *["export_amounts.lp"] * bodies.computes]
    encodings += (f"export_{use}.lp" for use in ("shifts", "chances") if uses[use])
    parts += (files("rulekit.solver").joinpath(n).read_text("utf-8").strip() for n in encodings)
    return Export("\n\n".join(parts) + "\n", tuple(omissions), renamed)


def _statements(block: Block, place: int, program: Program, bodies: Bodies) -> Iterable[str]:
    match block:
        case Derivation(head, conditions):
            rules = [bodies.rule(f"true({spell_atom(head)})", None, conditions)]
        case Goal(name, conditions):
            rules = [bodies.rule(f"reached({spell_value(name)})", None, conditions)]
        case Policy(name, action):
            conditions = block.as_rule().conditions
            rules = [bodies.rule(f"violates({spell_value(name)})", action, conditions)]
        case Rule():
            clauses = block.clauses()
            rules = [bodies.rule(_says(c, place, program), c.action, c.conditions) for c in clauses]
            rules += (
                bodies.rule(_saying(block, claim), block.action, [*clauses[0].conditions, *more])
                for claim, more in map(calculation, block.shifts)
            )
    return (line for lines in rules for line in lines)


def _says(rule: Rule, place: int, program: Program) -> str:
    """A head with the rule's name, its binding and, as a pool, its claims."""
    claims = [f"add({spell_atom(atom)})" for atom in added_by(rule)]
    for atom in removed_by(rule, program.vocabulary):
        claims.append(f"{'clear' if ANY in atom.args else 'remove'}({spell_atom(atom, SOME)})")
    claims += (f"reveal({spell_atom(e.atom, SOME)})" for e in rule.effects if e.does is Does.REVEAL)
    claims += map(announcement, rule.shifts)
    if rule.outcome is not None:
        claims.append("succeeds" if rule.outcome else "fails")
    if rule.error:
        words, kind = spell_value(rule.error), spell_value(kind_of(rule.error) or rule.error)
        claims.append(f"error({words}, {kind}, {place})")
    return _saying(rule, claims[0] if len(claims) == 1 else f"({'; '.join(claims)})")


def _saying(rule: Rule, claim: str) -> str:
    binding = spell_tuple(map(spell_term, rule.variables))
    return f"says({spell_value(rule.name)}, {binding}, {claim})"


def _ranks(program: Program) -> Iterator[str]:
    levels = sorted({rule.likelihood for rule in program.rules})
    for rule in program.rules:
        name = spell_value(rule.name)
        yield f"rank({name}, {levels.index(rule.likelihood)})."
        if rule.chance:
            yield f'likelihood({name}, "{format_float(rule.likelihood)}").'


def _marks(program: Program) -> Iterator[str]:
    for name, action in program.vocabulary.actions.items():
        taken = f"action({spell_call(name, '_' * len(action.parameters))})"
        if action.is_irreversible:
            yield f"#show irreversible({spell_value(name)}) : {taken}."
        if action.cost:
            cost = format_float(action.cost)
            is_integer = not objection_to(Decimal(cost))
            yield f"#show cost({cost if is_integer else quote(cost)}) : {taken}."


def _possible(program: Program, bodies: Bodies) -> list[str]:
    needed = dependencies(program.derivations, set(bodies.asks.values()))
    return [
        line
        for each in program.derivations
        if each.head.signature in needed
        for line in bodies.rule(
            f"possible({spell_atom(each.head)})", None, each.conditions, "possible"
        )
    ]


def _shapes(program: Program, bodies: Bodies) -> Iterator[str]:
    blocks = blocks_of(program)
    if bodies.asks:
        if constants := dict.fromkeys(spell_value(v) for b in blocks for v in values_of(b)):
            yield f"value({'; '.join(constants)})."
        actions = (b.action for b in blocks if isinstance(b, Rule | Policy))
        facts = (atom for block in blocks for atom in facts_in(block))
        for wrapper, atoms in (("action", actions), ("mentioned", facts)):
            for name, args in (_general(atom.signature) for atom in atoms if atom.args):
                yield statement(
                    f"value({'; '.join(args)})", [f"{wrapper}({spell_call(name, args)})"]
                )
    for signature in bodies.asks.values():
        yield from _coverage(signature, program)
    for atom in (a for rule in program.rules for a in removed_by(rule, program.vocabulary)):
        if ANY in atom.args:
            name, args = _general(atom.signature)
            pattern = (SOME if t is ANY else arg for t, arg in zip(atom.args, args, strict=True))
            fact = spell_call(name, args)
            yield statement(f"matches({spell_call(name, pattern)}, {fact})", [f"in_view({fact})"])


def _coverage(signature: Signature, program: Program) -> Iterator[str]:
    """Which patterns cover a fact, and what makes it false although it is open."""
    name, args = _general(signature)
    fact, pattern = spell_call(name, args), spell_call(name, (f"P{arg}" for arg in args))
    fits = [f"fits(P{arg}, {arg})" for arg in args]
    yield statement(f"covered({fact})", [f"asks({fact})", f"unknown({pattern})", *fits])
    if signature not in program.derived:
        yield statement(f"covered({fact})", [f"asks({fact})", "unknown(_any)"])
    limits = [f"not complete(_about({arg}))" for arg in args[:1]]
    for i in program.vocabulary.single_positions(*signature):
        limits.append(f"not holds({spell_call(name, [*args[:i], '_', *args[i + 1 :]])})")
    closed = f"#false : complete({pattern})"
    yield statement(f"possible({fact})", [f"open({fact})", *limits, closed, *fits])


def _general(signature: Signature) -> tuple[str, list[str]]:
    return signature[0], [f"X{i + 1}" for i in range(signature[1])]


def _renamed(program: Program) -> Iterator[tuple[str, str]]:
    for block in blocks_of(program):
        atoms: list[Atom] = [block.action] if isinstance(block, Rule | Policy) else []
        for atom in (*atoms, *facts_in(block)):
            if not is_plain(atom.name):
                general = Atom(atom.name, (ANY,) * len(atom.args))
                yield str(general), spell_atom(general)
        for value in values_of(block):
            if (
                isinstance(value, str)
                and is_name(value)
                and format_value(value) != spell_value(value)
            ):
                yield f"value {value}", spell_value(value)
