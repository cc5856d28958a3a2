"""The back end for many machines: tasks on a Ray cluster that is already running.

Ray itself gives a dead worker's task to another, and ends the tasks of a driver that dies.
"""

import atexit
import logging
import os
import socket
import time
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from rulekit.errors import InputError, RunError
from rulekit.language.facts import excerpt
from rulekit.parallel.tasks import perform
from rulekit.parallel.workers import ATTEMPTS, Remote, lost

_KNOCK_SECONDS = 5
_PATIENCE_SECONDS = 30  # after 60 without its head, Ray ends the process with exit code 1


class Cluster(Remote[Any]):
    """A program that is connected to Ray already keeps that connection, and stays connected."""

    def __init__(self, address: str) -> None:
        self._address, self._place = address, _place(address)
        self._ray = ray = _import_ray()
        self._is_guest = bool(ray.is_initialized())
        self._waiting: set[Any] = set()
        self._heard_at, self._is_headless = time.monotonic(), False
        if not self._is_guest:
            try:
                self._knock()  # Ray would go on trying for minutes
                # Its logs would be printed to standard output, among the results.
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except Exception as error:
                raise RunError(f"cannot join Ray at {address}: {_gist(error)}") from error
        self.size = max(int(ray.cluster_resources().get("CPU", 0)), 1)
        self._function = ray.remote(max_retries=ATTEMPTS - 1)(_perform)

    def close(self) -> None:
        if self._is_headless:  # leaving in good order would wait for the head
            atexit.unregister(self._ray.shutdown)
            return
        while self._waiting:
            self._ray.cancel(self._waiting.pop(), force=True)
        if not self._is_guest:
            self._ray.shutdown()

    def _submit(self, task: bytes) -> Any:
        self._waiting.add(ticket := self._function.remote(task, os.getcwd(), _release()))
        return ticket

    def _reply(self, ticket: Any) -> bytes:
        faults = self._ray.exceptions
        try:
            self._require_head()
            while not self._ray.wait([ticket], timeout=_KNOCK_SECONDS)[0]:
                self._require_head()
            reply: bytes = self._ray.get(ticket)
        except (faults.WorkerCrashedError, faults.NodeDiedError) as error:
            raise lost(_gist(error)) from error
        except faults.RayTaskError as error:  # a task's own errors come back as replies
            raise RunError(f"a Ray worker cannot run rulekit: {_gist(error.cause, -1)}") from error
        except faults.RayError as error:
            raise RunError(f"Ray failed: {_gist(error)}") from error
        self._waiting.remove(ticket)
        return reply

    def _require_head(self) -> None:
        silence = time.monotonic() - self._heard_at
        try:
            if silence > _KNOCK_SECONDS and not self._is_guest:
                self._knock()
        except OSError as error:
            if silence > _PATIENCE_SECONDS:
                self._is_headless = True
                raise RunError(f"lost Ray at {self._address}: {_gist(error)}") from error

    def _knock(self) -> None:
        if self._place:
            socket.create_connection(self._place, _KNOCK_SECONDS).close()
        self._heard_at = time.monotonic()


def _perform(task: bytes, folder: str, release: str) -> bytes:
    if release != _release():
        raise RuntimeError(f"its node has release {_release()}, and this one {release}")
    with suppress(OSError):  # only a task that names a file needs it, and will say so
        os.chdir(folder)
    return perform(task)


@cache
def _release() -> str:
    return version("rulekit-beliefs")


def _place(address: str) -> tuple[str, int] | None:
    """The host and the port, unless Ray is to find them."""
    if address == "auto":
        return None
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"ray://{address}")
        if parts.scheme == "ray" and parts.hostname and parts.port:
            return parts.hostname, parts.port
    raise InputError(f"{excerpt(address)} is not a Ray address; write HOST:PORT, as Ray prints it")


def _import_ray() -> Any:
    try:
        import ray
    except ImportError as error:
        raise InputError(
            f"a cluster needs the `ray` extra, and `{error.name}` cannot be imported; "
            'in a checkout of rulekit, run: pip install ".[ray]"'
        ) from error
    return ray


def _gist(error: BaseException, line: int = 0) -> str:
    """One line of a message that may have many."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[line].strip()
