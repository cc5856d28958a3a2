"""Reading text the way people save it, and writing it whole or not at all."""

import gzip
import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from rulekit.errors import InputError, RunError

StrPath = str | os.PathLike[str]

STDIN = "-"

# Where a byte could not be decoded, `open_text` leaves one of these for the reader to locate.
UNDECODABLE = re.compile("[\udc80-\udcff]")

_GZIP_MAGIC = b"\x1f\x8b"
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
def open_text(path: StrPath) -> Iterator[TextIO]:
    """Open a file, or standard input for `-`, whatever its compression, BOM and line ends."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            head, stream = _peek(_open(path, stack))
            if head.startswith(_GZIP_MAGIC):
                head, stream = _peek(stack.enter_context(gzip.GzipFile(fileobj=stream)))
            encoding = next((e for start, e in _ENCODINGS if re.match(start, head)), "utf-8-sig")
            yield io.TextIOWrapper(stream, encoding, errors="surrogateescape")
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
    if bad := UNDECODABLE.search(text):
        line = text.count("\n", 0, bad.start()) + 1
        raise InputError(f"{display_name(path)}:{line}: not UTF-8 text; save the file as UTF-8")
    return text


def require_writable(path: StrPath) -> None:
    """Refuse a hopeless destination before any work is done for it."""
    target = Path(path)
    _require_name(path)
    if os.path.isdir(target):
        raise InputError(f"{target}: is a folder; name a file")
    if not os.path.isdir(target.parent):
        raise InputError(f"{target}: the folder {target.parent} does not exist")


def write_text(path: StrPath, text: str) -> None:
    """Replace a file in one step, so that a failure leaves the old content in place.

    The file is UTF-8, compressed if its name ends in `.gz`. A lone surrogate becomes its escape.
    """
    require_writable(path)
    data = text.encode("utf-8", "backslashreplace")
    if os.fspath(path).endswith(".gz"):
        data = gzip.compress(data, mtime=0)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:32]}.{os.getpid()}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe
            Path(path).write_bytes(data)
            return
        with open(draft, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise RunError(f"{path}: cannot write it: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _require_name(path: StrPath) -> None:
    with suppress(UnicodeError):
        if b"\0" not in os.fsencode(path):
            return
    raise InputError(f"{os.fspath(path)!a}: no file can have this name")


def _open(path: StrPath, stack: ExitStack) -> IO[bytes]:
    if path != STDIN:
        _require_name(path)
        return stack.enter_context(open(path, "rb"))
    if sys.stdin is None:
        raise InputError(f"{display_name(path)}: cannot read it: standard input is closed")
    return sys.stdin.buffer


class _Rewound(io.RawIOBase):
    """A stream with the bytes already taken from it put back in front. Pipes cannot seek."""

    def __init__(self, head: bytes, rest: IO[bytes] | io.BufferedIOBase) -> None:
        self._head, self._rest = head, rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data, self._head = self._head[: len(buffer)], self._head[len(buffer) :]
        data = data or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _peek(stream: IO[bytes] | io.BufferedIOBase) -> tuple[bytes, IO[bytes]]:
    head = stream.read(4)
    return head, io.BufferedReader(_Rewound(head, stream), 1 << 16)
