"""Finding ALFWorld's games on the disk, and reading their files."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt
from rulekit.worlds.alfworld.tasks import Task

DATA_VARIABLE = "ALFWORLD_DATA"

_DEFAULT_FOLDER = "~/.cache/alfworld"
_RELEASE = "json_2.1.1"
_FILE_NAME = "game.tw-pddl"
_UNSUPPORTED = re.compile("movable|Sliced")  # as in ALFWorld's own AlfredTWEnv
_SENTENCE = re.compile(r'"Your task is to: (.*)"')
_ADVICE = f"run `alfworld-download`, or set {DATA_VARIABLE} to the folder that holds {_RELEASE}"


@dataclass(frozen=True, slots=True)
class Script:
    """What a game's file holds. None of it but the sentence is for an agent's eyes."""

    path: Path
    domain: str
    problem: str
    grammar: str
    sentence: str
    is_solvable: bool

    @classmethod
    def load(cls, path: Path) -> "Script":
        """Raises `InputError` if the file cannot be read or is no game."""
        try:
            content = json.loads(path.read_bytes())
        except OSError as error:
            raise InputError(f"{path}: cannot read it: {error.strerror}") from error
        except (ValueError, RecursionError) as error:
            raise damaged(path, "it is not JSON") from error
        for key in ("pddl_domain", "pddl_problem", "grammar"):
            if not isinstance(content, dict) or not isinstance(content.get(key), str):
                raise damaged(path, f"it has no `{key}`")
        if not (sentence := _SENTENCE.search(content["grammar"])):
            raise damaged(path, "it states no task")
        parts = content["pddl_domain"], content["pddl_problem"], content["grammar"]
        return cls(path, *parts, sentence[1], bool(content.get("solvable")))


@dataclass(frozen=True, slots=True)
class Game:
    """A playable game. Its script stays on the disk: a split may have thousands."""

    path: Path
    tag: str
    """Tells this game from all others, wherever the data lies, and gives nothing away."""

    task: Task


def find_games(split: str) -> list[Game]:
    """The games of a split that ALFWorld itself would play, in the order of their paths.

    Raises `InputError` if there is none, or if one is damaged.
    """
    root = _release_folder()
    splits = sorted(entry.name for entry in root.glob("*") if entry.is_dir())
    if split not in splits:
        hint = did_you_mean(split, splits, f"use {', '.join(splits)}") if splits else _ADVICE
        raise InputError(f"{root}: there is no split {excerpt(split)}; {hint}")
    games = []
    for path in sorted((root / split).rglob(_FILE_NAME)):
        name = path.parent.relative_to(root).as_posix()
        if not _UNSUPPORTED.search(name) and (script := Script.load(path)).is_solvable:
            tag = hashlib.sha256(os.fsencode(name)).hexdigest()[:8]
            games.append(Game(path, tag, Task.read(script.sentence, str(path))))
    if not games:
        raise InputError(f"{root / split}: there is no playable {_FILE_NAME} in it; {_ADVICE}")
    return games


def damaged(path: Path, reason: str) -> InputError:
    return InputError(f"{path}: the game is damaged: {reason}; download it again")


def _release_folder() -> Path:
    named = os.environ.get(DATA_VARIABLE)
    if named == "":
        raise InputError(f"{DATA_VARIABLE} is empty; {_ADVICE}")
    folder = Path(os.path.expanduser(named or _DEFAULT_FOLDER))
    if os.path.isdir(folder):
        return folder / _RELEASE if os.path.isdir(folder / _RELEASE) else folder
    if named:
        raise InputError(f"{DATA_VARIABLE} names {folder}, which is not a folder; {_ADVICE}")
    raise InputError(f"{DATA_VARIABLE} is not set, and there is no {folder}; {_ADVICE}")
