"""One way to run a recipe, which a sweep tries with each seed."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rulekit.errors import InputError
from rulekit.files import STDIN, is_special
from rulekit.llm import Model
from rulekit.worlds.controls import WITHOUT_A_PACK, Control
from rulekit.worlds.recipes import Recipe


@dataclass(frozen=True)
class Variant:
    recipe: str
    control: Control | None = None
    varied: Mapping[str, Any] = field(default_factory=dict)
    """The world's options that set it apart from the others."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Any other arguments of `run`, but for the seed, the ledger and the model."""

    def name(self, seed: int) -> str:
        """What a run's files are called."""
        parts = [Path(self.recipe).stem, *filter(None, [self.control])]
        parts += [f"{key}={written(value)}" for key, value in self.varied.items()]
        return quote(".".join([*parts, f"seed-{seed}"]), safe="=", errors="backslashreplace")

    def arguments(self) -> dict[str, Any]:
        """For `run`. A control that takes no pack goes without the one that the others get."""
        options = {**self.settings.get("options", {}), **self.varied}
        start = {"pack": False, "trust": True} if self.control in WITHOUT_A_PACK else {}
        return {**self.settings, **start, "options": options, "control": self.control}

    def digest(self, model: Model | None) -> str:
        """Of what its runs depend on: the settings, and the text of the recipe and its files."""
        recipe, arguments = Recipe.load(self.recipe), self.arguments()
        recipe.offset(arguments.get("split") or recipe.split)
        files = recipe.files
        if not isinstance(pack := arguments.pop("pack", True), bool):
            if pack == STDIN or is_special(pack):
                raise InputError(f"{pack}: each run reads the pack, so it must be an ordinary file")
            files.append(Path(pack))
        elif pack and recipe.pack:
            files.append(Path(os.path.normpath(recipe.path.parent / recipe.pack)))
        described = [model and model.name, arguments, *map(_content, files)]
        text = json.dumps(described, sort_keys=True, default=repr)
        return hashlib.sha256(text.encode()).hexdigest()

    def to_json(self) -> dict[str, Any]:
        return {"recipe": self.recipe, "control": self.control, "varied": dict(self.varied)}


def written(value: object) -> str:
    """An option's value as a command line has it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _content(path: Path) -> str | None:
    with suppress(OSError, ValueError):  # the run will say what is wrong with it
        return hashlib.sha256(path.read_bytes()).hexdigest()
    return None
