"""The text of a log, which can be looked into beforehand, and read again even from a pipe."""

import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from rulekit.errors import InputError, RunError
from rulekit.files import STDIN, StrPath, display_name, is_special, open_text

START = 100_000
"""Characters that decide the format of a text."""


class Source:
    """A file or a pipe. Unless it is to be read only `once`, a pipe is copied as it is read."""

    def __init__(self, path: StrPath, once: bool) -> None:
        self.path, self.name, self._once = path, display_name(path), once
        self.is_pipe = path == STDIN or is_special(path)
        self.may_change = not (once or self.is_pipe)
        """Whether a second reading could differ from the first."""
        self._copy: IO[str] | None = None

    @contextmanager
    def opened(self) -> Iterator["Text"]:
        if self._copy:
            self._copy.seek(0)
            yield Text(self, self._copy, None)
            return
        if self.is_pipe and not self._once:
            self._copy = temporary_file()
            weakref.finalize(self, _close, self._copy)
        with open_text(self.path) as stream:
            yield Text(self, stream, self._copy)


class Text:
    """A stream whose `start` has been looked at, and is still to be read."""

    def __init__(self, source: Source, stream: IO[str], copy: IO[str] | None) -> None:
        self.name, self._source, self._stream, self._copy = source.name, source, stream, copy
        self._size, self._limit = 0, 0
        self.start = self._ahead = self._take(START)

    def read(self, size: int) -> str:
        """That many characters, or fewer at the end."""
        text, self._ahead = self._ahead[:size], self._ahead[size:]
        return text + self._take(size - len(text))

    def limit(self, size: int) -> None:
        """Refuse a larger file at once, and a pipe on getting there."""
        self._limit = size
        if self._source.is_pipe:
            self._take(0)
        elif len(self.start) == START or len(self.start) > size:
            with open_text(self._source.path, size):
                pass

    def _take(self, size: int) -> str:
        text = self._stream.read(size)
        self._size += len(text)
        if self._size > self._limit > 0:
            raise InputError(f"{self.name}: larger than the limit of {self._limit:,} bytes")
        if self._copy:
            with writing_temporarily():
                self._copy.write(text)
                self._copy.flush()
        return text


def temporary_file() -> IO[str]:
    """One that has no name, so nothing is left behind, and gives back any text as it was."""
    with writing_temporarily():
        return tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="\n")


@contextmanager
def writing_temporarily() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RunError(
            f"cannot write a temporary file: {error.strerror}; TMPDIR names another folder"
        ) from error


def _close(file: IO[str]) -> None:
    with suppress(OSError):  # a full disk has been reported already
        file.close()
