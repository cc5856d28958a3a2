"""A local worker: it answers the tasks on standard input, and does not outlive its parent."""

import os
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, NoReturn

from rulekit.parallel.tasks import perform

_HEADER = 8  # bytes that give a message's length


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_HEADER) + message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Raises `EOFError` if the other end has gone."""
    header = pipe.read(_HEADER)
    if len(header) < _HEADER or len(message := pipe.read(size := int.from_bytes(header))) < size:
        raise EOFError
    return message


def serve() -> NoReturn:
    """The first argument is a temporary folder that is this process's alone."""
    scratch = tempfile.tempdir = sys.argv[1]
    del sys.argv[1:]
    questions, answers = _take_the_pipes()
    inbox: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """In a thread, so that the parent's death is noticed in the middle of a task."""
        with suppress(EOFError, OSError):
            while True:
                inbox.put(receive(questions))
        _vanish(scratch)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            reply = perform(inbox.get())
            with suppress(OSError):  # the listener sees to that
                send(answers, reply)
    except SystemExit as stop:
        # The usual way out would wait for the lock that the listener holds on its pipe.
        os._exit(stop.code if isinstance(stop.code, int) else 1)


def _take_the_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """A task is left with an empty standard input, and what it prints goes to standard error."""
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2 if sys.stderr else nothing, 1)
    sys.stdout = sys.stderr
    return questions, answers


def _vanish(scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(os.getpid(), signal.SIGKILL)  # with whatever a task has started
    os._exit(1)
