"""A rules file in the standard layout, saved the way its author saved it."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff

from rulekit.errors import InputError
from rulekit.files import STDIN, display_name, is_written_in_place, require_decoded, write_bytes
from rulekit.language.formatting import format_text
from rulekit.language.sources import MAX_CHARACTERS

_MAX_BYTES = 4 * (MAX_CHARACTERS + 1)
_BOM = "\ufeff"
_NEWLINE = re.compile(r"\r\n|\r|\n")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ENCODINGS = (  # each leaves a byte order mark in the text
    (rb"\xff\xfe\0\0", "utf-32-le"),
    (rb"\0\0\xfe\xff", "utf-32-be"),
    (rb"\xff\xfe|[^\0]\0[^\0]\0", "utf-16-le"),
    (rb"\xfe\xff|\0[^\0]\0[^\0]", "utf-16-be"),
)


@dataclass(frozen=True, slots=True)
class Rewrite:
    """The text of a file as it is, and as it should be."""

    path: str
    encoding: str
    old: str
    new: str

    @property
    def is_change(self) -> bool:
        return self.new != self.old

    @property
    def data(self) -> bytes:
        return self.new.encode(self.encoding)

    def save(self) -> None:
        """Replace the file in one step, if it would change. A link stays a link."""
        if not self.is_change:
            return
        if is_written_in_place(self.path):
            raise InputError(f"{self.path}: only a file can be rewritten; pipe the text to `-`")
        write_bytes(self.path, self.data)

    def diff(self) -> str:
        """The change as a unified diff, or nothing."""
        return "".join(self._diff())

    def _diff(self) -> Iterator[str]:
        name = display_name(self.path)
        name += "\t" * (" " in name)  # or `patch` takes a space for the end of the name
        for line in unified_diff(_LINE.findall(self.old), _LINE.findall(self.new), name, name):
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def format_file(path: str) -> Rewrite:
    """Work out the new text of a file, or of standard input for `-`. Nothing is written yet.

    It keeps the encoding and any byte order mark, and every line ends as the first one did.
    Raises `RuleError` if the text does not parse, and `InputError` if there is no text.
    """
    name = display_name(path)
    encoding, old = _decoded(_read(path), name)
    text = old.removeprefix(_BOM)
    newline = found[0] if (found := _NEWLINE.search(text)) else "\n"
    new = format_text(_NEWLINE.sub("\n", text), name).replace("\n", newline)
    return Rewrite(path, encoding, old, _BOM * old.startswith(_BOM) + new)


def _read(path: str) -> bytes:
    try:
        if path != STDIN:
            with open(path, "rb") as file:
                return file.read(_MAX_BYTES + 1)
        if sys.stdin is None:
            raise OSError("standard input is closed")
        return sys.stdin.buffer.read(_MAX_BYTES + 1)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"{display_name(path)}: cannot read it: {reason}") from error


def _decoded(data: bytes, name: str) -> tuple[str, str]:
    if data.startswith(b"\x1f\x8b"):
        raise InputError(f"{name}: it is compressed; unpack it first")
    if len(data) > _MAX_BYTES:
        raise InputError(f"{name}: longer than the limit of {MAX_CHARACTERS:,} characters")
    encoding = next((each for start, each in _ENCODINGS if re.match(start, data)), "utf-8")
    if encoding == "utf-8":
        return encoding, require_decoded(data.decode(encoding, "surrogateescape"), name)
    try:
        return encoding, data.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"{name}: the text is damaged; save the file as UTF-8") from error
