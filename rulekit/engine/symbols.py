"""The crossing point between users' values and clingo's.

clingo's integers wrap at 32 bits, it has no decimals, and it cuts strings at a NUL. So it never
sees a user's text: every value and predicate becomes a number, and comparisons call back here.
"""

from collections.abc import Iterable, Sequence

from rulekit.engine.solving import Callback
from rulekit.language.facts import ANY, Fact, Pattern, Signature, Value, Wildcard
from rulekit.language.rules import compare

SOME = 0
"""Stands for every value that a state does not mention. Unknown patterns range over it too."""

RELATIONS = ("=", "!=", "<", "<=", ">", ">=")


class Symbols:
    """Numbers for the values and predicates of one solver call."""

    def __init__(self) -> None:
        self._numbers: dict[Value | Wildcard, int] = {ANY: SOME}
        self._values: list[Value | Wildcard] = [ANY]
        self._predicates: dict[Signature, int] = {}
        self._signatures: list[Signature] = []
        self._terms: dict[Fact | Pattern, str] = {}

    def number(self, value: Value | Wildcard) -> int:
        number = self._numbers.setdefault(value, len(self._values))
        if number == len(self._values):
            self._values.append(value)
        return number

    def anonymous(self) -> int:
        """A new number that stands for no value. In a pattern it reads as `_`."""
        self._values.append(ANY)
        return len(self._values) - 1

    def call(self, signature: Signature, args: Iterable[str]) -> str:
        """The term for a predicate and arguments that are already in clingo's syntax."""
        number = self._predicates.setdefault(signature, len(self._signatures))
        if number == len(self._signatures):
            self._signatures.append(signature)
        return f"p{number}({','.join(args)})"

    def term(self, fact: Fact | Pattern) -> str:
        """The term for a fact. A pattern's `_` becomes `SOME`."""
        if fact not in self._terms:
            args = (str(self.number(arg)) for arg in fact.args)
            self._terms[fact] = self.call((fact.name, len(fact.args)), args)
        return self._terms[fact]

    def value(self, number: int) -> Value:
        value = self._values[number]
        assert value is not ANY, "what is known true is never about an unnamed value"
        return value

    def fact(self, numbers: Sequence[int]) -> Fact:
        """The inverse of `term`, from a predicate's number and those of its arguments."""
        return Fact(self._signatures[numbers[0]][0], tuple(map(self.value, numbers[1:])))

    def pattern(self, numbers: Sequence[int]) -> Pattern:
        args = tuple(self._values[number] for number in numbers[1:])
        return Pattern(self._signatures[numbers[0]][0], args)

    @property
    def tests(self) -> dict[str, Callback]:
        """The functions that compiled comparisons call."""
        return {
            "true": lambda *args: self._compare(*args) is True,
            "possible": lambda *args: self._compare(*args) is not False,
        }

    def _compare(self, relation_number: int, left: int, right: int) -> bool | None:
        relation = RELATIONS[relation_number]
        if SOME not in (left, right):
            return compare(relation, self.value(left), self.value(right))
        if left != right and relation in ("=", "!="):
            return relation == "!="
        return None
