"""A folder of logs."""

import logging
import os
import re
from collections.abc import Sequence

from rulekit.errors import InputError
from rulekit.exchange.formats.base import Reading
from rulekit.exchange.formats.detection import is_log
from rulekit.exchange.sources import START
from rulekit.files import STDIN, StrPath, open_text

_LOG = re.compile(r".*\.(jsonl?|ndjson|log|txt|traj|trace)(\.gz)?", re.IGNORECASE)
_NO_LOG = re.compile(
    r"\..*|(readme|licen[cs]e|notice)\b.*|.*(\.(md|rules|toml|py|html|bak|tmp)|~)", re.IGNORECASE
)
_log = logging.getLogger("rulekit")


def log_files(paths: Sequence[StrPath], reading: Reading) -> list[StrPath]:
    """The paths, with each folder replaced by the logs that are directly in it, in name order."""
    return [
        file
        for path in paths
        for file in (_logs_in(path, reading) if path != STDIN and os.path.isdir(path) else [path])
    ]


def _logs_in(folder: StrPath, reading: Reading) -> Sequence[StrPath]:
    try:
        names = sorted(name for name in os.listdir(folder) if not _NO_LOG.fullmatch(name))
    except OSError as error:
        raise InputError(f"{folder}: cannot read it: {error.strerror}") from error
    logs = []
    for path in (os.path.join(folder, name) for name in names):
        if os.path.isdir(path):
            _log.warning("%s: left out; name a folder inside a folder to have it read", path)
        elif os.path.isfile(path) and (_LOG.fullmatch(path) or _holds_log(path, reading)):
            logs.append(path)
    if not logs:
        raise InputError(f"{folder}: cannot read it: Is a directory, with no log in it")
    return logs


def _holds_log(path: str, reading: Reading) -> bool:
    with open_text(path) as stream:
        start = stream.read(START)
    if "\0" in start:  # such as a ledger
        return False
    if not (found := is_log(start, reading)):
        _log.warning("%s: left out, as it does not look like a log", path)
    return found
