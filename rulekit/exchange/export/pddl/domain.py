"""A whole program as a PDDL domain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from textwrap import indent

from rulekit.exchange.export.blocks import (
    Block,
    blocks_of,
    conditions_of,
    expressible,
    facts_in,
    title,
)
from rulekit.exchange.export.pddl.actions import Action
from rulekit.exchange.export.pddl.bodies import body_of, parameters_for
from rulekit.exchange.export.pddl.classical import classical, notes_on_chance
from rulekit.exchange.export.pddl.formulas import FALSE, Test, conjuncts
from rulekit.exchange.export.pddl.names import as_logged, spellings
from rulekit.exchange.export.pddl.printer import Printer, layout
from rulekit.exchange.export.pddl.types import ROOT, Types
from rulekit.exchange.export.result import Export, Omission, commented
from rulekit.exchange.export.source import Source
from rulekit.exchange.formats.signatures import logged_name
from rulekit.language.conditions import terms_in
from rulekit.language.facts import Signature, Value, format_value
from rulekit.language.program import Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Derivation,
    Does,
    Goal,
    Known,
    Policy,
    Rule,
    Unless,
)

_REQUIREMENTS = (
    *("strips", "typing", "negative-preconditions", "disjunctive-preconditions", "equality"),
    *("existential-preconditions", "universal-preconditions"),
    *("conditional-effects", "derived-predicates"),
)

_HEADER = (
    "Exported by rulekit. An action is offered where a rule gives it an effect and nothing",
    "forbids it. Facts that no rule changes are assumed to persist.",
)


def write(source: Source) -> Export:
    program, omissions = expressible(source.program, _objection)
    program, unsaid = classical(program)
    domain = _Domain(source, program)
    sections = domain.sections()
    omissions += [*unsaid, *_lost_parts(program), *(o for a in domain.actions for o in a.omissions)]
    renamed = tuple(domain.renamed())
    notes = [*domain.notes(), *omissions, *(f"{old} is written {new}" for old, new in renamed)]
    name = spellings({"": source.name}, "domain")[""]
    body = indent("\n\n".join(sections), "  ")
    header = commented(";", [*_HEADER, *([""] if notes else []), *notes])
    return Export(f"{header}\n\n(define (domain {name})\n{body}\n)\n", tuple(omissions), renamed)


class _Domain:
    def __init__(self, source: Source, program: Program) -> None:
        self._source, self._program = source, program
        vocabulary = program.vocabulary
        blocks = [b for b in blocks_of(program) if not isinstance(b, Rule) or _says_something(b)]
        about: dict[Signature, list[Rule | Policy]] = defaultdict(list)
        for block in sorted(blocks, key=lambda block: isinstance(block, Policy)):
            if isinstance(block, Rule | Policy):
                about[block.action.signature].append(block)
        heads = [block.action for group in about.values() for block in group]
        facts = [atom for block in blocks for atom in facts_in(block)]
        self._types = types = Types(program, facts, heads)
        self.actions = [Action(group, types, vocabulary) for group in about.values()]

        # A problem may list facts that only a rule which is left out reads.
        derived = source.program.derived
        listed = (atom for block in blocks_of(source.program) for atom in facts_in(block))
        predicates = [(name, 1) for name in vocabulary.types if types.obstacle]
        predicates += [(f.name, len(f.parameters)) for f in vocabulary.fluents.values()]
        predicates += [
            atom.signature
            for atom in (*facts, *(atom for atom in listed if atom.signature not in derived))
            if not types.is_test(atom)
        ]
        terms = [member for kind in vocabulary.types.values() for member in kind.members]
        used = terms_in([*facts, *heads, *(c for block in blocks for c in conditions_of(block))])
        terms += (term for term in used if isinstance(term, Value))
        self._printer = Printer(types, predicates, terms, derived, vocabulary)
        self._names = spellings({s: as_logged(s[0], vocabulary.actions) for s in about}, "a")

    def sections(self) -> list[str]:
        """The body is printed first, since that decides what must be declared."""
        printer = self._printer
        body = [*map(self._derived, self._program.derivations), *map(self._action, self.actions)]
        needs = [f":{name}" for name in _REQUIREMENTS if name in printer.requirements]
        body += map(self._goal, self._program.goals)
        predicates = "\n".join(map(self._predicate, printer.predicates))
        declarations = [layout([":requirements", *needs]), *map(layout, printer.declarations())]
        if predicates:
            declarations.append(f"(:predicates\n{indent(predicates, '  ')}\n)")
        return ["\n".join(declarations), *body]

    def notes(self) -> Iterator[str]:
        if self._types.obstacle:
            yield f"Types are predicates here, because {self._types.obstacle}."
        yield from notes_on_chance(self._program.rules)
        spoken = {name for name, _ in self._names}
        if silent := [name for name in self._program.vocabulary.actions if name not in spoken]:
            yield f"No rule here speaks of {', '.join(silent)}."

    def renamed(self) -> Iterator[tuple[str, str]]:
        printer = self._printer
        for kind, names in (("action", self._names), ("predicate", printer.predicates)):
            yield from ((f"{kind} {n}/{k}", new) for (n, k), new in names.items() if new != n)
        types = printer.type_names.items()
        yield from ((f"type {name}", new) for name, new in types if name not in (new, ROOT))
        values = printer.constants.items()
        yield from ((f"value {format_value(v)}", new) for v, new in values if new != v)

    def _predicate(self, signature: Signature) -> str:
        fluent = self._program.vocabulary.fluents.get(signature[0])
        is_described = fluent and fluent.description not in ("", logged_name(fluent))
        remark = f"  {commented(';', [fluent.description])}" if fluent and is_described else ""
        return self._printer.predicate(signature) + remark

    def _action(self, action: Action) -> str:
        name = self._names[action.signature]
        if action.precondition == FALSE:
            return f"{self._credits(action.blocks)}\n; So {name} is never offered."
        return f"{self._credits(action.blocks)}\n{self._printer.action(name, action)}"

    def _derived(self, derivation: Derivation) -> str:
        head, types = derivation.head, self._types
        scope = parameters_for([head], types.slots(head.signature))
        body = body_of(types, scope, head, derivation.conditions).closed
        facts = [part.atom for part in conjuncts(body) if isinstance(part, Test) and part.holds]
        scope = {variable: types.of(variable, facts, kind) for variable, kind in scope.items()}
        text = self._printer.derived(head.signature, scope, types.settled(body, scope))
        return f"{self._credits([derivation])}\n{text}"

    def _goal(self, goal: Goal) -> str:
        body = body_of(self._types, {}, Atom(goal.name), goal.conditions).closed
        lines = self._printer.goal(self._types.settled(body, {})).splitlines()
        return f"{self._credits([goal])}\n{commented(';', lines)}"

    def _credits(self, blocks: Iterable[Block]) -> str:
        return commented(";", (self._source.credit(block) for block in blocks))


def _says_something(rule: Rule) -> bool:
    """Whether anything is left of it without `reveals`."""
    changes = any(effect.does is not Does.REVEAL for effect in rule.effects)
    return changes or rule.outcome is not None or bool(rule.requires)


def _objection(block: Block) -> str | None:
    for condition in conditions_of(block):
        for literal in condition.literals if isinstance(condition, Unless) else [condition]:
            if isinstance(literal, Known):
                return f"`{literal}` has no meaning in PDDL, where every fact is known"
            if isinstance(literal, Comparison) and not literal.is_plain:
                return f"classical PDDL cannot compute `{literal}`"
            if isinstance(literal, Comparison) and literal.operator not in ("=", "!="):
                return f"classical PDDL has no order for `{literal}`"
    return None


def _lost_parts(program: Program) -> Iterator[Omission]:
    for goal in program.goals:
        yield Omission(title(goal), "a goal belongs in a problem; a comment has its formula")
    for rule in program.rules:
        if looks := [f"`{effect}`" for effect in rule.effects if effect.does is Does.REVEAL]:
            part = ", ".join(looks) if _says_something(rule) else None
            yield Omission(title(rule), "nothing is unknown in PDDL, so nothing is revealed", part)
        changes = [f"`{effect}`" for effect in rule.effects if effect.does is not Does.REVEAL]
        if changes and rule.outcome is False:
            yield Omission(title(rule), "an action that fails is never taken", ", ".join(changes))
        if rule.error:
            reason = "PDDL has no kinds of failure; the precondition still rules this one out"
            yield Omission(title(rule), reason, f"the kind of `{rule.outcome_text}`")
