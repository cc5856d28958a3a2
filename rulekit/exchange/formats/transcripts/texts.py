"""The two formats of text transcripts. They differ only in who reads the replies."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from rulekit.errors import InputError
from rulekit.exchange.formats.base import Format, Reading, Step, Transcript
from rulekit.exchange.formats.transcripts import household
from rulekit.exchange.formats.transcripts.chats import is_message
from rulekit.exchange.formats.transcripts.holders import Held, held_in
from rulekit.exchange.formats.transcripts.scripts import Script, lines_of, scripts_in
from rulekit.exchange.formats.transcripts.steps import steps_of
from rulekit.exchange.records import Record
from rulekit.language.facts import excerpt

_NO_COMMAND = "found no transcript; a command is a line such as `> look` or `Action 1: look`"

_Reader = Callable[[Script, str], list[Step]]
"""Given a script and its place."""

logger = logging.getLogger("rulekit")


class _Text(Format, ABC):
    def recognizes_text(self, start: str, reading: Reading) -> bool:
        scripts = scripts_in(lines_of(start))
        return any(script.turns and self._fits(script, reading) for script in scripts)

    def recognizes_record(self, value: Any, reading: Reading) -> bool:
        found = held_in([value], bare=reading.world is not None)
        return any(self._fits(held.script, reading) for held in found)

    def read_text(self, text: str, file: str, reading: Reading) -> Iterator[Transcript]:
        scripts = scripts_in(lines_of(text))
        if not any(script.turns for script in scripts):
            raise InputError(f"{file}: {_NO_COMMAND}")
        read = self._reader(file, reading)
        for script in scripts:
            with reading.at(place := f"{file}:{script.line}"):
                yield self._transcript(Held(script, {}), place, read, reading)

    def read_records(self, records: Iterable[Record], reading: Reading) -> Iterator[Transcript]:
        read = None
        for place, value in _with_chats_joined(records):
            read = read or self._reader(place, reading)
            with reading.at(place):
                if not (found := held_in(value, bare=reading.world is not None)):
                    raise InputError(_NO_COMMAND)
                yield from [self._transcript(held, place, read, reading) for held in found]

    def _transcript(self, held: Held, place: str, read: _Reader, reading: Reading) -> Transcript:
        steps, world = read(held.script, place), self._world(reading)
        return Transcript(
            place, steps, held.fields, held.key, held.game, world, held.script.opening
        )

    @abstractmethod
    def _fits(self, script: Script, reading: Reading) -> bool: ...

    @abstractmethod
    def _world(self, reading: Reading) -> str | None: ...

    @abstractmethod
    def _reader(self, place: str, reading: Reading) -> _Reader: ...


class ALFWorldText(_Text):
    name = "alfworld"

    def _fits(self, script: Script, reading: Reading) -> bool:
        return reading.world in (None, self.name) and household.is_alfworld(script)

    def _world(self, reading: Reading) -> str:
        return self.name

    def _reader(self, place: str, reading: Reading) -> _Reader:
        from rulekit.llm.worlds import load_definitions

        vocabulary = load_definitions(self.name).vocabulary

        def read(script: Script, place: str) -> list[Step]:
            if not household.is_alfworld(script):
                raise InputError("this transcript has none of ALFWorld's sentences")
            opening = household.opening_of(script)
            moves = list(household.moves_of(script, opening))
            pairs = zip(script.turns, moves, strict=True)
            if unread := [turn.reply for turn, move in pairs if turn.reply and not move.report]:
                others = f" and {len(unread) - 1} more" * (len(unread) > 1)
                logger.warning(
                    "%s: no evidence in the reply %s%s", place, excerpt(unread[0]), others
                )
            return list(steps_of(vocabulary, opening, moves, listed=["receptacle"]))

        return read


class AnyText(_Text):
    name = "text"

    def _fits(self, script: Script, reading: Reading) -> bool:
        return any(turn.reply for turn in script.turns)

    def _world(self, reading: Reading) -> str | None:
        return reading.world

    def _reader(self, place: str, reading: Reading) -> _Reader:
        from rulekit.exchange.formats.transcripts.perceived import ModelReader

        if reading.world is None or reading.model is None:
            raise InputError(
                f"{place}: text that is not ALFWorld's needs a vocabulary and a model; "
                "pass --world FILE.rules and --model PROVIDER/NAME"
            )
        reader = ModelReader(reading.world, reading.model)
        return lambda script, _: list(
            steps_of(reader.vocabulary, reader.opening_of(script), reader.moves_of(script))
        )


def _with_chats_joined(records: Iterable[Record]) -> Iterator[tuple[str, Any]]:
    """A file that is one list of messages arrives as a record for each."""
    for is_chat, run in groupby(records, lambda record: is_message(record.value)):
        if is_chat:
            messages = list(run)
            yield messages[0].place, [record.value for record in messages]
        else:
            yield from ((record.place, record.value) for record in run)
