"""Commands as actions, by what a vocabulary says of each action."""

import re
from collections.abc import Iterator, Sequence

from rulekit.exchange.calls.names import snake_case
from rulekit.language.facts import Fact, Value, is_name, parse_number
from rulekit.language.vocabulary import Declaration, Vocabulary
from rulekit.llm.entries import name_of

_MAX_COMMAND = 500  # characters that are matched against a form
_CALL = re.compile(r"([\w-]+)\s*(?:\[(.*)\]|\((.*)\))")
_SLOT = re.compile(r"[A-Z][A-Z0-9_]+|[A-Z]\b")
_CHOICE = re.compile(r"(\w+) or (\w+)")
_ARTICLE = re.compile(r"^(the|an?) ", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


class Forms:
    """An action is typed as its description has it, as `name ARGUMENT`, or as `name[a, b]`.

    A description is a form if it has one word in capitals for each argument.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        forms = [(form, a) for a in vocabulary.actions.values() for form in _forms_of(a)]
        forms.sort(key=lambda pair: -len(_SLOT.sub("", pair[0])))  # `look at X` before `look X`
        self._patterns = [(_pattern(form, action), action) for form, action in forms]

    def action_in(self, command: str) -> Fact | None:
        """None if the command is malformed."""
        command = " ".join(command.split())
        if call := _CALL.fullmatch(command):
            return self._called(snake_case(call[1]), (call[2] or call[3] or "").strip())
        for pattern, action in self._patterns if len(command) <= _MAX_COMMAND else ():
            if found := pattern.fullmatch(command.rstrip(".")):
                words = [found[f"_{place}"] for place in range(len(action.parameters))]
                if fact := self._action(action, words):
                    return fact
        return None

    def _called(self, name: str, inside: str) -> Fact | None:
        words = inside.split(",") if inside else []
        if declared := self._vocabulary.actions.get(name):
            is_one = inside and len(declared.parameters) == 1
            return self._action(declared, [inside] if is_one else words)
        if self._vocabulary.actions or not is_name(name):
            return None
        return Fact(name, (name_of(inside),) if inside else ())

    def _action(self, action: Declaration, words: Sequence[str]) -> Fact | None:
        if len(words) != len(action.parameters):
            return None
        kinds = [parameter.type for parameter in action.parameters]
        values = tuple(map(self._value, kinds, words))
        fits = "" not in values and all(map(self._vocabulary.admits, kinds, values))
        return Fact(action.name, values) if fits else None

    def _value(self, kind: str, words: str) -> Value:
        """A thing gets the name that a model's report gives it."""
        vocabulary, words = self._vocabulary, words.strip().strip("\"'")
        if vocabulary.is_entity_type(kind):
            return name_of(_ARTICLE.sub("", words))
        if _NUMBER.fullmatch(words) and vocabulary.admits(kind, number := parse_number(words)):
            return number
        return words if vocabulary.admits(kind, words) else name_of(words)


def _forms_of(action: Declaration) -> Iterator[str]:
    form, arity = action.description.strip().rstrip("."), len(action.parameters)
    if form and sum(bool(_SLOT.fullmatch(word)) for word in form.split()) == arity:
        yield form
    if arity <= 1:
        yield action.name.replace("_", " ") + " THING" * arity


def _pattern(form: str, action: Declaration) -> re.Pattern[str]:
    """Slots are matched with the arguments by their types' names, or else in order."""
    words = form.split()
    slots = [word.lower() for word in words if _SLOT.fullmatch(word)]
    kinds = [parameter.type for parameter in action.parameters]
    is_by_name = sorted(slots) == sorted(set(kinds))
    places = iter(map(kinds.index, slots) if is_by_name else range(len(slots)))
    parts = (f"(?P<_{next(places)}>.+?)" if _SLOT.fullmatch(w) else re.escape(w) for w in words)
    return re.compile(_CHOICE.sub(r"(?:\1 or \2|\1/\2|\1|\2)", " ".join(parts)), re.IGNORECASE)
