"""What a document says of its facts, actions, types and variables."""

from collections.abc import Iterator, Sequence

from rulekit.editor.places import Place, Slot
from rulekit.editor.scanning import Role, Word
from rulekit.exchange.export.blocks import blocks_of, facts_in, title
from rulekit.language.program import Program
from rulekit.language.rules import Atom, Derivation, Goal, Policy, Rule
from rulekit.language.vocabulary import Declaration, Type, Vocabulary

Definition = Type | Declaration | Derivation


def definitions(program: Program, name: str, role: Role) -> list[Definition]:
    """A name's declaration, if it has one, and then the blocks that derive it."""
    vocabulary = program.vocabulary
    candidates: list[Definition | None] = []
    if role is Role.ACTION:
        candidates = [vocabulary.actions.get(name)]
    elif role is Role.TYPE:
        candidates = [vocabulary.types.get(name)]
    elif role is Role.FACT:
        derivations = (each for each in program.derivations if each.head.name == name)
        candidates = [vocabulary.fluents.get(name), vocabulary.types.get(name), *derivations]
    elif role is Role.CONSTANT:
        candidates = [kind for kind in vocabulary.types.values() if name in kind.members]
    return [each for each in candidates if each]


def labelled(program: Program, label: Word) -> list[Rule | Policy | Goal]:
    """The blocks of this name and kind, be the word in a heading or in a test's expectation."""
    kinds = {Slot.EXPECTATION: "rule", Slot.POLICY: "policy"}
    wanted = f"{kinds.get(label.place.expects, label.place.item)} {label.text}"
    blocks: list[Rule | Policy | Goal] = [*program.rules, *program.policies, *program.goals]
    return [block for block in blocks if title(block) == wanted]


def uses(program: Program, role: Role) -> Iterator[Atom]:
    """Every mention of an action, or of a fact, in a block that parses."""
    for block in blocks_of(program):
        if role is Role.FACT:
            yield from facts_in(block)
        elif isinstance(block, Rule | Policy):
            yield block.action


def role_of_call(place: Place) -> Role:
    """Whether the arguments at a place are those of an action or of a fact."""
    return Role.ACTION if place.line == "when" else Role.FACT


def type_at(place: Place, vocabulary: Vocabulary) -> str | None:
    """The declared type of the argument that belongs at a place."""
    if not (argument := place.argument):
        return None
    is_action = role_of_call(place) is Role.ACTION
    if declared := (vocabulary.actions if is_action else vocabulary.fluents).get(argument.name):
        return next((each.type for each in declared.parameters[argument.index :]), None)
    return argument.name if argument.name in vocabulary.types and not is_action else None


def type_of(variable: str, block: Sequence[Word], vocabulary: Vocabulary) -> str | None:
    """The narrowest type that a variable must have or, if it is local, that any use gives it."""
    places = [word.place for word in block if word.role is Role.VARIABLE and word.text == variable]
    for chosen in (filter(_must_hold, places), places):
        if types := [kind for place in chosen if (kind := type_at(place, vocabulary))]:
            return max(types, key=lambda kind: (kind != "any", len(vocabulary.lineage(kind))))
    return None


def _must_hold(place: Place) -> bool:
    return place.line != "unless" and not place.is_negated and len(place.brackets) == 1
