"""Edits that keep an input's structure, so that most of them get past its outermost syntax."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|\w+(?:\.\d+)?|\s+|.')
_NUMBERS = (
    *("0", "-1", "-0.0", "2.0", "0.5", "2147483648", "1e30", "1e400", "1e-400", "1e999999"),
    *("1e-999999", "1e999999999999999999", "1e9999999999999999999", "9" * 40, "9" * 4400),
    *("NaN", "-Infinity"),
)
_TEXTS = (
    *("", " ", "\n", "\r", "\t", "\0", "\x1b", "\x85", "\xa0", "\u2028", "\ufeff", "\ud800"),
    *("_", "not", "not ", "é", "e\u0301", "İ", "\u017f", "ǅ", "²", "\u0663", "名", "😀", "x" * 300),
    *"\"'\\()[]{},:;#=<>-*/%.|",
    *("[]", "{}", "true", "inf", "nan", "0001-01-01", "9999-12-31T23:59:59-23:59"),
)
_LITERAL = "\x01literal "  # marks a number that Python's own types cannot spell
_LITERALS = re.compile(r'"\\u0001literal ([-\w.]+)"')

_Slot = tuple[Any, Any]
"""A list or an object, and an index or a key in it."""


class Mutator:
    """New parts are awkward values, parts of the seeds, and words from the parser's source."""

    def __init__(self, seeds: Iterable[str], sources: Iterable[Path]) -> None:
        self._seeds = list(seeds)
        self._words = sorted({word for source in sources for word in _words_in(source)})
        slots = (slot for seed in self._seeds for slot in _slots(_records(seed) or []))
        self._members = [(key, json.dumps(holder[key])) for holder, key in slots]
        self._random = Random()

    def mutate(self, data: bytes, seed: int) -> bytes:
        self._random.seed(seed)
        text = data.decode("utf-8", "replace")
        for _ in range(self._random.choice((1, 1, 2, 4))):
            text = self._edited(text)
        return text.encode("utf-8", "backslashreplace")

    def _edited(self, text: str) -> str:
        records = _records(text)
        if not records or self._random.random() < 0.1:
            return self._edited_text(text)
        self._edit_slot(*self._random.choice(list(_slots(records))))
        return _LITERALS.sub(r"\1", "".join(f"{json.dumps(record)}\n" for record in records))

    def _edit_slot(self, holder: Any, key: Any) -> None:
        value, pick = holder[key], self._random.choice
        match self._random.randrange(8):
            case 0:
                del holder[key]
            case 1 if isinstance(holder, list):
                holder.insert(self._random.randrange(len(holder)), pick([value, self._value()]))
            case 1:
                holder[self._word()] = pick([value, self._value()])
            case 2 if isinstance(holder, dict):
                holder[pick([self._word(), self._edited_text(key)])] = holder.pop(key)
            case 3:
                holder[key] = pick([[value], {self._word(): value}, json.dumps(value)])
            case 4 if isinstance(value, dict) and self._members:
                name, member = pick(self._members)
                value[str(name)] = json.loads(member)
            case 4 | 5 | 6 if isinstance(value, str):
                holder[key] = self._edited(value)  # arguments and results are JSON within JSON
            case _:
                holder[key] = self._value()

    def _edited_text(self, text: str) -> str:
        """Replace, insert, remove or repeat a few tokens, or a few lines."""
        random = self._random
        split = random.choice([_TOKEN.findall, _TOKEN.findall, _lines])
        parts, others = split(text), split(random.choice([text, *self._seeds]))
        start, at = random.randint(0, len(parts)), random.randint(0, len(others))
        end = start + random.choice((0, 1, 1, 1, 3))
        choices = [
            [],
            parts[start:end] * random.choice((2, 2, 2, 70, 1100)),
            others[at : at + random.choice((1, 1, 3, 9))],
            [word for word in others[at:] if word[0].isalnum()][:1],
            [self._word()],
            [random.choice(_TEXTS)],
            [random.choice(_NUMBERS)],
            [json.dumps(random.choice(_TEXTS))],
        ]
        parts[start:end] = random.choices(choices, (2, 1, 4, 4, 2, 2, 1, 1))[0]
        return "".join(parts)

    def _word(self) -> str:
        return self._random.choice(self._words if self._random.random() < 0.9 else _TEXTS)

    def _value(self) -> Any:
        pick = self._random.choice
        return pick(
            [
                pick([None, True, False, [], {}]),
                pick([_LITERAL, _LITERAL, ""]) + pick(_NUMBERS),
                pick([self._word(), pick(_TEXTS)]),
                json.loads(pick(self._members)[1]) if self._members else None,
            ]
        )


def _records(text: str) -> list[Any] | None:
    """The values in a text that is JSON or JSON Lines."""
    for pieces in ([text], text.splitlines()):
        try:
            return [json.loads(piece) for piece in pieces] if text.startswith(("{", "[")) else None
        except (ValueError, RecursionError):
            continue
    return None


def _slots(holder: Any) -> Iterator[_Slot]:
    waiting = [holder]
    while waiting:
        holder = waiting.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            waiting += [holder[key]] if isinstance(holder[key], dict | list) else []


def _lines(text: str) -> list[str]:
    return text.splitlines(keepends=True)


def _words_in(source: Path) -> Iterator[str]:
    """The short strings of a module, among which are the keys and keywords that it looks for."""
    for node in ast.walk(ast.parse(source.read_bytes())):
        match node:
            case ast.Constant(str(text)) if re.fullmatch(r"[\w.:-]{1,40}", text):
                yield text
