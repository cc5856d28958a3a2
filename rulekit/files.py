"""Reading text the way people save it, and writing it whole or not at all."""

import errno
import gzip
import io
import os
import re
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from rulekit.drafts import Draft, descriptor_of
from rulekit.errors import InputError

StrPath = str | os.PathLike[str]

STDIN = "-"

# Where a byte could not be decoded, `open_text` leaves one of these for the reader to locate.
UNDECODABLE = re.compile("[\udc80-\udcff]")

_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_FRAMING = 31  # as zlib numbers it
_ENCODINGS = (  # by the first four bytes: a byte order mark, or the zeros of ASCII in UTF-16
    (rb"\xff\xfe\0\0|\0\0\xfe\xff", "utf-32"),
    (rb"\xff\xfe|\xfe\xff", "utf-16"),
    (rb"[^\0]\0[^\0]\0", "utf-16-le"),
    (rb"\0[^\0]\0[^\0]", "utf-16-be"),
)


def display_name(path: StrPath) -> str:
    """What messages call this file."""
    return "<stdin>" if path == STDIN else os.fspath(path)


@contextmanager
def open_text(path: StrPath, max_bytes: int | None = None) -> Iterator[TextIO]:
    """Open a file, or standard input for `-`, whatever its compression, BOM and line ends.

    A file that unpacks to more than `max_bytes` is refused at once, and a pipe on getting there.
    """
    name = display_name(path)
    try:
        with ExitStack() as stack:
            source = _open(path, stack)
            if max_bytes and source.seekable() and not source.isatty():
                start = source.tell()
                _, stream = _unpack(source, max_bytes)
                while stream.read(1 << 20):
                    pass
                source.seek(start)
            head, stream = _unpack(source, max_bytes)
            encoding = next((e for start, e in _ENCODINGS if re.match(start, head)), "utf-8-sig")
            yield io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    except _TooLargeError:
        raise InputError(f"{name}: larger than the limit of {max_bytes:,} bytes") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name}: the gzip data is damaged or cut short") from error
    except UnicodeError as error:
        raise InputError(f"{name}: the text is damaged; save the file as UTF-8") from error
    except OSError as error:
        raise InputError(f"{name}: cannot read it: {error.strerror or error}") from error


def read_text(path: StrPath, limit: int) -> str:
    """Read a whole file of at most `limit` characters."""
    with open_text(path) as stream:
        text = stream.read(limit + 1)
    if len(text) > limit:
        raise InputError(f"{display_name(path)}: longer than the limit of {limit:,} characters")
    return require_decoded(text, display_name(path))


def require_decoded(text: str, name: str) -> str:
    """The whole text of a file from `open_text`, unless some byte of it was not UTF-8."""
    if bad := UNDECODABLE.search(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError(f"{name}:{line}: not UTF-8 text; save the file as UTF-8")
    return text


def is_special(path: StrPath) -> bool:
    """Whether something other than an ordinary file is there, such as a pipe or a device."""
    return os.path.exists(path) and not os.path.isfile(path)


def is_written_in_place(path: StrPath) -> bool:
    """Whether what is written there cannot be taken back."""
    return is_special(path) or descriptor_of(path) is not None


def require_writable(path: StrPath) -> None:
    """Refuse a hopeless destination before any work is done for it."""
    target = Path(path)
    _require_name(path)
    if os.path.isdir(target) or os.fspath(path).endswith(os.sep):
        raise InputError(f"{path}: is a folder; name a file")
    if not os.path.isdir(target.parent):
        raise InputError(f"{target}: the folder {target.parent} does not exist")
    try:
        os.stat(target)
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENAMETOOLONG):
            raise InputError(f"{target}: {error.strerror}") from error


def require_distinct(inputs: Sequence[StrPath], outputs: Sequence[StrPath | None] = ()) -> None:
    """Refuse to read standard input twice, or to write over a file that is in use, by any name."""
    if list(inputs).count(STDIN) > 1:
        raise InputError("only one file can come from standard input")
    taken = set(map(_identity, inputs))
    for output in outputs:
        if output == STDIN:
            raise InputError("`-` cannot be written to here; name a file")
        if output is not None:
            require_writable(output)
            if _identity(output) in taken:
                raise InputError(f"{output}: this file is named twice, and would be overwritten")
            taken.add(_identity(output))


def write_text(path: StrPath, text: str) -> None:
    """Replace a file in one step, so that a failure leaves the old content in place.

    The file is UTF-8, compressed if its name ends in `.gz`. A lone surrogate becomes its escape.
    """
    with replacing(path) as write:
        write(text)


def write_bytes(path: StrPath, data: bytes) -> None:
    """Replace a file in one step, with exactly these bytes."""
    with _drafting(path) as write:
        write([data])


@contextmanager
def replacing(path: StrPath) -> Iterator[Callable[[str | Iterable[str]], None]]:
    """`write_text` in two stages, for a file that must change together with something else.

    Call the function once to put the text, or its pieces, on the disk. It takes the file's place
    when the block ends without an error. A folder that refuses new files is found out before the
    block starts.
    """

    def encoded(text: str | Iterable[str]) -> Iterator[bytes]:
        pieces = [text] if isinstance(text, str) else text
        data = (piece.encode("utf-8", "backslashreplace") for piece in pieces)
        return _gzipped(data) if os.fspath(path).endswith(".gz") else data

    with _drafting(path) as write:
        yield lambda text: write(encoded(text))


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(9, wbits=_GZIP_FRAMING)
    yield from map(packer.compress, pieces)
    yield packer.flush()


@contextmanager
def _drafting(path: StrPath) -> Iterator[Callable[[Iterable[bytes]], None]]:
    require_writable(path)
    with closing(Draft(path, in_place=is_written_in_place(path))) as draft:
        yield draft.write
        draft.publish()


def _identity(path: StrPath) -> object:
    _require_name(path)
    try:
        status = os.fstat(0) if path == STDIN else os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else object()


def _require_name(path: StrPath) -> None:
    with suppress(UnicodeError):
        if os.fspath(path) and b"\0" not in os.fsencode(path):
            return
    raise InputError(f"{os.fspath(path)!a}: no file can have this name")


def _open(path: StrPath, stack: ExitStack) -> IO[bytes]:
    if path != STDIN:
        _require_name(path)
        return stack.enter_context(open(path, "rb"))
    if sys.stdin is None:
        raise InputError(f"{display_name(path)}: cannot read it: standard input is closed")
    return sys.stdin.buffer


class _TooLargeError(Exception):
    pass


class _Rewound(io.RawIOBase):
    """A stream with the bytes already taken from it put back in front. Pipes cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes] | io.BufferedIOBase, limit: int | None) -> None:
        self._head, self._rest, self._limit = head, rest, limit
        self._given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data, self._head = self._head[: len(buffer)], self._head[len(buffer) :]
        data = data or self._rest.read(len(buffer))
        self._given += len(data)
        if self._limit and self._given > self._limit:
            raise _TooLargeError
        buffer[: len(data)] = data
        return len(data)


def _unpack(source: IO[bytes], limit: int | None) -> tuple[bytes, IO[bytes]]:
    """The first four bytes of the content, and the whole of it."""
    head, stream = _peek(source, limit)
    if head.startswith(_GZIP_MAGIC):
        return _peek(gzip.GzipFile(fileobj=stream), limit)
    return head, stream


def _peek(stream: IO[bytes] | io.BufferedIOBase, limit: int | None) -> tuple[bytes, IO[bytes]]:
    head = stream.read(4)
    return head, io.BufferedReader(_Rewound(head, stream, limit), 1 << 16)
