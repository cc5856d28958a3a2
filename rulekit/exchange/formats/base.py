"""What a format implements: recognizing a file by its content, and reading it into transcripts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from rulekit.errors import InputError
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.records import Record
from rulekit.language.facts import Fact
from rulekit.language.states import State

if TYPE_CHECKING:
    from rulekit.llm.model import Model


class Step(NamedTuple):
    before: State
    action: Fact
    after: State
    ok: bool | None = None
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Transcript:
    """One episode. `place` is where it starts, as `file:line`.

    `fields` is the JSON object that holds it, whose usual keys give its name and its group where
    `name` and `group` do not. A name need not be distinct: the episode's is made so. `world` names
    the vocabulary that the facts are in. `mark` is any text from its start, such as an id or a
    time, that tells it from a transcript with the same steps.
    """

    place: str
    steps: Sequence[Step]
    fields: dict[str, Any] = field(default_factory=dict)
    name: str | None = None
    group: str | int | None = None
    world: str | None = None
    mark: str = ""


@dataclass
class Reading:
    """The user's options for one command, and the records that it has skipped so far."""

    mapping: Mapping = field(default_factory=Mapping)
    skip_unreadable: bool = False
    world: str | None = None
    model: "Model | None" = None
    format: str | None = None
    unreadable: list[str] = field(default_factory=list)

    def refuse(self, problem: InputError) -> None:
        """Raise a problem that names its place or, if the user asked for that, count it."""
        if not self.skip_unreadable:
            raise problem
        self.unreadable.append(str(problem))

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Refuse an `InputError` of the block, with `place` in front unless it names that file."""
        try:
            yield
        except InputError as error:
            is_placed = str(error).startswith(place.rstrip("0123456789").removesuffix(" record "))
            self.refuse(error if is_placed else InputError(f"{place}: {error}"))


class Format:
    """A format is plain text, JSON records or both, and overrides the methods for what it is.

    A file is read by one format: the first that recognizes its start, or one of its first records.
    """

    name: str
    """As `--format` takes it."""

    def recognizes_text(self, start: str, reading: Reading) -> bool:
        """Asked only of a file that is not JSON."""
        return False

    def recognizes_record(self, value: Any, reading: Reading) -> bool:
        """`value` is any JSON value, with its numbers as `Decimal`."""
        return False

    def read_text(self, text: str, file: str, reading: Reading) -> Iterable[Transcript]:
        """Read each transcript under `reading.at`, so that a bad one can be skipped."""
        raise InputError(f"{file}: this is not JSON, which the format `{self.name}` is")

    def read_records(self, records: Iterable[Record], reading: Reading) -> Iterator[Transcript]:
        """Override this where a transcript spans records, and `read_record` where none does."""
        for record in records:
            with reading.at(record.place):
                yield from list(self.read_record(record, reading))

    def read_record(self, record: Record, reading: Reading) -> Iterable[Transcript]:
        """Raises `InputError` with the cause. The record's place is put in front."""
        raise InputError(f"this is JSON, which the format `{self.name}` is not")
