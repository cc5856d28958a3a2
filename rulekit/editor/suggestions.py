"""What may be typed at the cursor."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rulekit.editor.documents import Document
from rulekit.editor.glossary import MEANINGS
from rulekit.editor.names import role_of_call, type_at, type_of, uses
from rulekit.editor.places import MOVES, Place, Slot
from rulekit.editor.scanning import Role, Word, scan
from rulekit.exchange.export.blocks import title
from rulekit.exchange.export.phrases import prose
from rulekit.language.diagnostics import Span
from rulekit.language.facts import Value, format_call, format_value
from rulekit.language.rules import Atom, Policy, Rule, Variable
from rulekit.language.vocabulary import BUILT_IN_TYPES, MARKS, TRAITS, Declaration

# Keywords that go on with an effect or an expectation, and the words that each may follow.
_FOLLOWS = {
    **dict.fromkeys((*MOVES, "unchanged"), (")",)),
    "by": ("rises", "falls", "allowed", "forbidden"),
    "not": ("does",),
    "apply": ("not",),
}


@dataclass(frozen=True, slots=True)
class Suggestion:
    """`parameters` are variables to write in brackets after it. `description` is Markdown."""

    text: str
    role: Role
    detail: str = ""
    description: str = ""
    parameters: tuple[str, ...] = ()


def suggest(document: Document, offset: int) -> tuple[Span, list[Suggestion]]:
    """The part of a word that lies before the cursor, and all that could replace it, best first.

    The editor narrows them down to what has been typed.
    """
    item = document.item_at(offset - 1)
    start = item[0].start if item and item[0].opens_an_item else 0
    before = list(scan(document.text[:offset], start))  # what follows the cursor could mislead
    touched = before.pop() if before and _is_being_typed(before[-1], offset) else None
    typed = document.span(touched.start if touched else offset, offset)
    if touched and not touched.text[0].isalpha():  # a comment, a string or a number
        return typed, []
    previous = next((word for word in reversed(before) if word.role is not Role.COMMENT), None)
    others = [word for word in item if word.start != typed.start]
    suggestions: dict[str, Suggestion] = {}
    for each in _Suggester(document, typed, others).after(previous):
        suggestions.setdefault(each.text, each)
    return typed, list(suggestions.values())


def _is_being_typed(word: Word, offset: int) -> bool:
    return word.end == offset and word.role is not Role.PUNCTUATION


class _Suggester:
    """`block` holds the words around the cursor. The word being typed never suggests itself."""

    def __init__(self, document: Document, typed: Span, block: list[Word]) -> None:
        self._program, self._vocabulary = document.program, document.program.vocabulary
        self._typed, self._block = typed, block

    def after(self, previous: Word | None) -> Iterator[Suggestion]:
        place = previous.after if previous else Place()
        match place.expects:
            case Slot.ACTION:
                yield from self._actions()
            case Slot.FACT | Slot.EFFECT | Slot.PREMISE:
                yield from self._facts(derived=place.line not in ("then", "expect"))
            case Slot.EXPECTATION:
                yield from self._facts(derived=False)
                yield from map(_label, self._program.rules)
            case Slot.POLICY:
                yield from map(_label, self._program.policies)
            case Slot.CONDITION:
                yield from self._facts(derived=True)
                yield from self._variables()
            case Slot.ARGUMENT:
                yield from self._arguments(place)
            case Slot.VALUE:
                yield from self._variables()
                yield from self._members(self._compared_type())
            case Slot.TYPE | Slot.PARAMETER:
                yield from self._types()
            case Slot.MARK:
                yield from _entries(MARKS if place.item == "action" else TRAITS, Role.MARK)
        keywords = (word for word in place.keywords if not previous or self._suits(word, previous))
        yield from _entries(keywords, Role.KEYWORD)

    def _suits(self, keyword: str, previous: Word) -> bool:
        if previous.after.expects is not Slot.MORE:
            return previous.text != "is"
        if keyword in ("applies", "does"):
            return previous.role in (Role.FACT, Role.VARIABLE, Role.LABEL)
        if keyword == "within":
            return any(word.text in MOVES and word.end <= previous.end for word in self._block)
        return keyword not in _FOLLOWS or previous.text in _FOLLOWS[keyword]

    def _actions(self) -> Iterator[Suggestion]:
        yield from (_declared(each, Role.ACTION) for each in self._vocabulary.actions.values())
        if not self._vocabulary.actions:
            yield from (_used(atom, Role.ACTION) for atom in self._uses(Role.ACTION))

    def _facts(self, *, derived: bool) -> Iterator[Suggestion]:
        derivations = self._program.derivations
        heads = {each.head.name for each in derivations}
        fluents = [each for each in self._vocabulary.fluents.values() if each.name not in heads]
        yield from (_declared(each, Role.FACT) for each in fluents)
        for each in derivations if derived else ():
            if not self._is_typed(each.head.span):
                yield _used(each.head, Role.FACT, each.description)
        for kind in self._vocabulary.types.values():
            description, parameters = prose(kind.description), _variables_for([kind.name])
            yield Suggestion(kind.name, Role.FACT, f"type {kind.name}", description, parameters)
        if not self._vocabulary.fluents:
            atoms = (atom for atom in self._uses(Role.FACT) if atom.name not in heads)
            yield from (_used(atom, Role.FACT) for atom in atoms)
            unparsed = (word.text for word in self._block if word.role is Role.FACT)
            yield from (Suggestion(name, Role.FACT) for name in unparsed if name not in heads)

    def _arguments(self, place: Place) -> Iterator[Suggestion]:
        """The block's variables and values that fit, the type's members, and others' values."""
        wanted = type_at(place, self._vocabulary)
        yield from (each for each in self._variables() if self._fits(each.detail, wanted))
        yield from self._members(wanted)
        for word in self._block:
            kind = type_at(word.place, self._vocabulary) or ""
            if word.role is Role.CONSTANT and word.place.argument and self._fits(kind, wanted):
                yield Suggestion(word.text, Role.CONSTANT, kind)
        argument = place.brackets[-1]
        for atom in self._uses(role_of_call(place)):
            if atom.name == argument.name and argument.index < len(atom.args):
                value = atom.args[argument.index]
                if isinstance(value, Value) and not self._is_typed(atom.arg_spans[argument.index]):
                    yield Suggestion(format_value(value), Role.CONSTANT)

    def _variables(self) -> Iterator[Suggestion]:
        for name in dict.fromkeys(word.text for word in self._block if word.role is Role.VARIABLE):
            yield Suggestion(
                name, Role.VARIABLE, type_of(name, self._block, self._vocabulary) or ""
            )

    def _members(self, wanted: str | None) -> Iterator[Suggestion]:
        for kind in self._vocabulary.types.values():
            if wanted in self._vocabulary.lineage(kind.name):
                for member in kind.members:
                    yield Suggestion(format_value(member), Role.CONSTANT, kind.name)

    def _types(self) -> Iterator[Suggestion]:
        for kind in self._vocabulary.types.values():
            yield Suggestion(kind.name, Role.TYPE, description=prose(kind.description))
        yield from _entries(BUILT_IN_TYPES, Role.TYPE)

    def _compared_type(self) -> str | None:
        """The type of the variable on the other side of the operator."""
        before = [word for word in self._block if word.end <= self._typed.start]
        operand = next((w for w in reversed(before) if w.role is not Role.PUNCTUATION), None)
        return type_of(operand.text, self._block, self._vocabulary) if operand else None

    def _fits(self, kind: str, wanted: str | None) -> bool:
        lineage = self._vocabulary.lineage
        return not kind or not wanted or kind in lineage(wanted) or wanted in lineage(kind)

    def _uses(self, role: Role) -> Iterator[Atom]:
        return (atom for atom in uses(self._program, role) if not self._is_typed(atom.span))

    def _is_typed(self, span: Span) -> bool:
        return (span.file, span.start) == (self._typed.file, self._typed.start)


def _entries(words: Iterable[str], role: Role) -> Iterator[Suggestion]:
    return (Suggestion(word, role, description=MEANINGS[role][word]) for word in words)


def _label(block: Rule | Policy) -> Suggestion:
    return Suggestion(block.name, Role.LABEL, title(block), prose(block.description))


def _declared(declared: Declaration, role: Role) -> Suggestion:
    detail = format_call(declared.name, map(str, declared.parameters))
    parameters = _variables_for(parameter.type for parameter in declared.parameters)
    return Suggestion(declared.name, role, detail, prose(declared.description), parameters)


def _used(atom: Atom, role: Role, description: str = "") -> Suggestion:
    parameters = tuple(arg.name if isinstance(arg, Variable) else "_" for arg in atom.args)
    return Suggestion(atom.name, role, str(atom), prose(description), parameters)


def _variables_for(types: Iterable[str]) -> tuple[str, ...]:
    """A distinct variable for each: `Block`, `Block2`. In a script without capitals, `X`."""
    seen: Counter[str] = Counter()
    variables = []
    for kind in types:
        name = kind.title().replace("_", "") if kind[0].islower() else "X"
        seen[name] += 1
        variables.append(f"{name}{seen[name]}" if seen[name] > 1 else name)
    return tuple(variables)
