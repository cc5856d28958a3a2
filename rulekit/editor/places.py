"""What may be written at a place in a rules file, given what has been written before it."""

from dataclasses import dataclass
from enum import Enum, auto

ITEMS = ("rule", "policy", "derive", "goal", "test", "type", "fluent", "action", "import")
AGGREGATES = ("count", "sum", "min", "max")
MOVES = ("rises", "falls", "becomes")

_SHIFTS = (*MOVES, "by", "within")
_EFFECTS = ("not", "reveals", "fails", "succeeds")
_GUARDS = ("if", "unless")
LINES = {
    "rule": ("when", *_GUARDS, "requires", "then", "chance"),
    "policy": ("when", *_GUARDS, "requires"),
    "derive": _GUARDS,
    "goal": _GUARDS,
    "test": ("given", "when", "expect"),
}
"""The keywords that open a line, in each kind of block."""


class Slot(Enum):
    """What is expected next."""

    NEW_NAME = auto()
    PATH = auto()
    TYPE = auto()
    PARAMETER = auto()
    MARK = auto()
    LITERAL = auto()
    ACTION = auto()
    FACT = auto()
    CONDITION = auto()
    EFFECT = auto()
    PREMISE = auto()
    EXPECTATION = auto()
    POLICY = auto()
    ARGUMENT = auto()
    VALUE = auto()
    MORE = auto()  # what came before is complete, and a keyword or punctuation may follow


@dataclass(frozen=True, slots=True)
class Bracket:
    """An open bracket: the word before it, what each part of it holds, and which part this is."""

    name: str
    holds: Slot
    index: int = 0


@dataclass(frozen=True, slots=True)
class Place:
    """`item` and `line` are keywords. `line` is `{` before a block's first, and empty outside."""

    expects: Slot = Slot.MORE
    item: str = ""
    line: str = ""
    brackets: tuple[Bracket, ...] = ()
    is_negated: bool = False  # behind `not`, `known` or `unknown`

    @property
    def argument(self) -> Bracket | None:
        """The brackets of the fact or the action of which this is an argument."""
        return next((b for b in self.brackets[-1:] if b.holds is Slot.ARGUMENT), None)

    @property
    def keywords(self) -> tuple[str, ...]:
        """The words that are keywords here. Anywhere else, each is a name like any other."""
        match self.expects:
            case Slot.CONDITION:
                return ("not", "known", "unknown", *AGGREGATES, "days")
            case Slot.EFFECT:
                return _EFFECTS
            case Slot.PREMISE:
                return ("not", "known", "unknown")
            case Slot.EXPECTATION:
                return (*_EFFECTS, "nothing", "allowed", "forbidden")
            case Slot.VALUE:
                return ("known", *AGGREGATES, "days")
            case Slot.PARAMETER:
                return ("one",)
            case Slot.MARK:
                return ("is", "costs")
            case Slot.MORE if self.brackets:
                return ("for",) if self.brackets[-1].holds is Slot.VALUE else ()
            case Slot.MORE:
                return self._sequels()
        return ()

    def _sequels(self) -> tuple[str, ...]:
        lines = LINES.get(self.item, ())
        later = tuple(line for line in lines if line != "when")
        match self.item, self.line:
            case "type" | "fluent", _:
                return ("is", *ITEMS)
            case "action", _:
                return ("is", "costs", "and", *ITEMS)
            case _, "":
                return () if lines else ITEMS
            case "rule" | "policy", "{":
                return ("when",)
            case "rule", "then":
                return (*_SHIFTS, "then", "chance")
            case "rule", "chance":
                return ("about", *later)
            case "test", "when":
                return ("expect",)
            case "test", "expect":
                return (*_SHIFTS, "unchanged", "applies", "does", "not", "apply", "expect")
            case "test", _:
                return ("given", "when")
        return later
