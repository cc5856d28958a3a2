"""A call and its outcome as bytes. Every back end ships the same ones, to the same function."""

import logging
import pickle
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple


class _Warning(NamedTuple):
    logger: str
    level: int
    message: str


class _Foreign(NamedTuple):
    """What is left of an exception that does not survive pickling."""

    name: str
    message: str


def pack(function: Callable[[Any], Any], item: object) -> bytes:
    return pickle.dumps((function, item), pickle.HIGHEST_PROTOCOL)


def perform(task: bytes) -> bytes:
    """In a worker: make the call, and keep what it logs or raises for the one who asked."""
    logger, listener = logging.getLogger("rulekit"), _Listener()
    logger.addHandler(listener)
    try:
        function, item = pickle.loads(task)
        return pickle.dumps((function(item), None, listener.heard), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc().rstrip()}")
        return pickle.dumps((None, _portable(error), listener.heard), pickle.HIGHEST_PROTOCOL)
    finally:
        logger.removeHandler(listener)


def unpack(reply: bytes) -> Any:
    """Log what the call logged, and then return or raise as it did."""
    result, error, warnings = pickle.loads(reply)
    for logger, level, message in warnings:
        logging.getLogger(logger).log(level, "%s", message)
    if isinstance(error, _Foreign):
        raise type(error.name, (Exception,), {})(error.message)
    if error is not None:
        raise error
    return result


class _Listener(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.heard: list[_Warning] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.heard.append(_Warning(record.name, record.levelno, record.getMessage()))


def _portable(error: Exception) -> Exception | _Foreign:
    try:
        is_whole = str(pickle.loads(pickle.dumps(error))) == str(error)
    except Exception:
        is_whole = False
    return error if is_whole else _Foreign(type(error).__name__, str(error))
