"""Many rules files at once: which ones some paths stand for, and which could not be used."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rulekit.errors import InputError, RulekitError
from rulekit.files import STDIN, StrPath, is_special, require_distinct
from rulekit.language.diagnostics import Diagnostic, RuleError
from rulekit.language.words import printable

_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Setback:
    """A file that was passed over, so that the others could go on."""

    file: str
    error: RulekitError

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self.error.diagnostics if isinstance(self.error, RuleError) else ()

    @property
    def message(self) -> str:
        """The first problem, in one line."""
        lines = (f"{each.span}: {each.message}" for each in self.diagnostics)
        return printable(next(lines, self.error))

    def to_json(self) -> dict[str, Any]:
        diagnostics = [each.to_json() for each in self.diagnostics]
        return {"file": self.file, "message": self.message, "diagnostics": diagnostics}

    def __str__(self) -> str:
        parts = list(map(str, self.diagnostics[:_SHOWN])) or [f"error: {self.message}"]
        if (more := len(self.diagnostics) - _SHOWN) > 0:
            parts.append(f"... and {more} more, which `rulekit check` lists")
        return "\n\n".join(parts)


def rules_files(paths: Iterable[StrPath]) -> list[str]:
    """Each file that is named, and each `.rules` file below a folder, once and in order.

    Below a folder, hidden names and links to folders are passed over. Raises `InputError` for a
    folder that has no such file, or cannot be listed.
    """
    names = [os.fspath(path) for path in paths]
    require_distinct(names)
    files: dict[str, str] = {}
    for name in names:
        found = list(_below(name)) if name != STDIN and os.path.isdir(name) else [name]
        if not found:
            raise InputError(f"{name}: there is no .rules file in this folder")
        for file in found:
            files.setdefault(file if file == STDIN else os.path.realpath(file), file)
    return list(files.values())


def _below(top: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot list it: {error.strerror}") from error

    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            path = os.path.join(folder, name).removeprefix(os.curdir + os.sep)
            if name.endswith(".rules") and not name.startswith(".") and not is_special(path):
                yield path
