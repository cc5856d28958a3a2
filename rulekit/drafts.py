"""A file's next content, which takes its place whole or not at all."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from rulekit.errors import RunError

_DESCRIPTORS = "/proc/self/fd"
_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}


class Draft:
    """Write it once, publish it if all went well, and close it in any case.

    A pipe or a device cannot be replaced, and is written `in_place`. So is `/dev/stdout` and its
    like, whatever the shell has put behind it.
    """

    _stream: IO[bytes] | None = None

    def __init__(self, path: str | os.PathLike[str], *, in_place: bool = False) -> None:
        self._path, self._descriptor = path, descriptor_of(path)
        self._in_place = in_place
        self._target = target = Path(os.path.realpath(path))
        self._name = target.with_name(f".{target.name[:32]}.{os.urandom(6).hex()}.tmp")
        if not in_place:
            with self._explained():
                tempfile.TemporaryFile(dir=target.parent).close()
                if target.exists():
                    open(target, "ab").close()  # renaming would go over a read-only file

    def write(self, pieces: Iterable[bytes], *, sync: bool = True) -> None:
        with self._explained():
            self._stream = stream = self._open()
        for piece in pieces:  # whose own errors are not about this file
            try:
                stream.write(piece)
            except OSError as error:
                raise self._failure(error) from error
        with self._explained():
            stream.flush()
            if sync and not self._in_place:
                os.fsync(stream.fileno())

    def publish(self, *, replace: bool = True) -> None:
        """Without `replace`, do nothing if the file exists or its system cannot promise that."""
        if self._in_place or not (stream := self._stream):
            return
        with self._explained():
            if isinstance(stream.name, int):
                # A descriptor makes Python follow the link, and an absolute path leaves it unused.
                os.link(f"{_DESCRIPTORS}/{stream.name}", self._name, src_dir_fd=stream.name)
            stream.close()
            if replace:
                if self._target.exists():
                    _copy_access(self._target, self._name)
                self._name.replace(self._target)
            else:
                with suppress(OSError):
                    os.link(self._name, self._target)
        with suppress(OSError):  # not every system can make the new name outlast a power cut
            folder = os.open(self._target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def close(self) -> None:
        if self._stream:
            with suppress(OSError):
                self._stream.close()
            with suppress(OSError):
                self._name.unlink()

    def _open(self) -> IO[bytes]:
        """Where the system allows, the draft has no name yet, so that a kill leaves nothing."""
        if self._descriptor is not None:
            sys.stdout.flush()
            return open(os.dup(self._descriptor), "wb")
        if self._in_place:
            return open(self._path, "wb")
        if hasattr(os, "O_TMPFILE") and os.path.isdir(_DESCRIPTORS):
            with suppress(OSError):
                return open(os.open(self._target.parent, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
        return open(self._name, "xb")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._failure(error) from error

    def _failure(self, error: OSError) -> RunError:
        return RunError(f"{self._path}: cannot write it: {error.strerror}")


def descriptor_of(path: str | os.PathLike[str]) -> int | None:
    """The open file that a name such as `/dev/stdout` stands for."""
    name = os.path.abspath(path)
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", name)
    return int(numbered[1]) if numbered else _STREAMS.get(name)


def _copy_access(old: Path, new: Path) -> None:
    """The mode and, as far as this user may give a file away, the owner."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(new, (status := old.stat()).st_uid, status.st_gid)
    shutil.copymode(old, new)
