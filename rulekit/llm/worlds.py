"""Finding a world's vocabulary and examples, by a shipped name or by a path."""

import os
from importlib.resources import as_file, files
from pathlib import Path

from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt
from rulekit.language.loader import load_rules
from rulekit.language.vocabulary import Vocabulary
from rulekit.llm.examples import Example, load_examples


def load_world(world: str) -> tuple[Vocabulary, list[Example]]:
    """The vocabulary in `NAME.rules`, and the examples in `NAME.examples.toml` if it exists."""
    folder = files("rulekit.agents") / "worlds"
    names = (file.name for file in folder.iterdir())
    shipped = sorted(name.removesuffix(".rules") for name in names if name.endswith(".rules"))
    if world in shipped:
        with as_file(folder / f"{world}.rules") as path:
            return _load(path)
    if world.endswith(".rules") or os.path.isfile(world):
        return _load(Path(world))
    hint = did_you_mean(world, shipped, f"use {', '.join(shipped)} or the path of a .rules file")
    raise InputError(f"unknown world {excerpt(world)}; {hint}")


def _load(path: Path) -> tuple[Vocabulary, list[Example]]:
    vocabulary = load_rules(path).vocabulary
    examples = path.with_suffix(".examples.toml")
    return vocabulary, load_examples(examples) if os.path.exists(examples) else []
