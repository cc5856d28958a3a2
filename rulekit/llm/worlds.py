"""Finding a world's vocabulary and examples, by a shipped name or by a path."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from importlib.resources import as_file, files
from pathlib import Path

from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt
from rulekit.language.loader import load_rules
from rulekit.language.program import Program
from rulekit.language.vocabulary import Vocabulary
from rulekit.llm.examples import Example, load_examples


def load_world(world: str) -> tuple[Vocabulary, list[Example], bool]:
    """The vocabulary in `NAME.rules`, then the examples and `partial` of `NAME.examples.toml`."""
    with _located(world) as path:
        vocabulary = load_rules(path).vocabulary
        beside = path.with_suffix(".examples.toml")
        examples, partial = load_examples(beside) if os.path.exists(beside) else ([], False)
        return vocabulary, examples, partial


def load_definitions(world: str) -> Program:
    """All of `NAME.rules` but its rules."""
    with _located(world) as path:
        return replace(load_rules(path), rules=())


def _located(world: str) -> AbstractContextManager[Path]:
    folder = files("rulekit.agents") / "worlds"
    names = (file.name for file in folder.iterdir())
    shipped = sorted(name.removesuffix(".rules") for name in names if name.endswith(".rules"))
    if world in shipped:
        return as_file(folder / f"{world}.rules")
    if world.endswith(".rules") or os.path.isfile(world):
        return nullcontext(Path(world))
    hint = did_you_mean(world, shipped, f"use {', '.join(shipped)} or the path of a .rules file")
    raise InputError(f"unknown world {excerpt(world)}; {hint}")
