"""Recipes: TOML files that name a world and say how to run an agent in it."""

import inspect
import pkgutil
import runpy
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

from rulekit.errors import InputError, RulekitError, RunError
from rulekit.files import StrPath, read_text
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt
from rulekit.loop.actor import Habits
from rulekit.loop.world import World

_SHIPPED_WORLDS = {"minigrid-drift": "rulekit.worlds.minigrid:MiniGridDrift"}
_MAX_CHARACTERS = 100_000
_TYPES = {
    "world": (str, "a string"),
    "vocabulary": (str, "a string"),
    "episodes": (int, "a whole number"),
    "stale_after": (int, "a whole number"),
    "split": (str, "a string"),
    "splits": (dict, "a table"),
    "options": (dict, "a table"),
    "agent": (dict, "a table"),
}


@dataclass(frozen=True)
class Recipe:
    """The keys of the file. `agent` holds the fields of `Habits`, `options` those of the world."""

    path: Path
    world: str
    vocabulary: str | None = None
    episodes: int = 10
    stale_after: int = 0
    split: str = "test"
    splits: Mapping[str, int] = field(default_factory=lambda: {"test": 0})
    options: Mapping[str, Any] = field(default_factory=dict)
    agent: Habits = field(default_factory=Habits)

    @classmethod
    def load(cls, recipe: StrPath) -> "Recipe":
        """A shipped recipe by name, or a `.toml` file."""
        shipped = {
            entry.name.removesuffix(".toml"): entry
            for entry in files("rulekit.agents").joinpath("recipes").iterdir()
        }
        if recipe in shipped:
            with as_file(shipped[str(recipe)]) as path:
                return cls._read(path)
        if Path(recipe).suffix != ".toml":
            hint = did_you_mean(str(recipe), shipped, f"use {', '.join(shipped)} or a .toml file")
            raise InputError(f"there is no recipe called {excerpt(str(recipe))}; {hint}")
        return cls._read(Path(recipe))

    def offset(self, split: str) -> int:
        """What a split adds to the seed."""
        _require_known("split", [split], self.splits)
        return self.splits[split]

    def build(self, seed: int) -> World:
        """The world, made from its seed and the recipe's options."""
        with world_code():
            factory: Callable[..., World] = self._factory()
            parameters = inspect.signature(factory).parameters
            if not any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
                _require_known("option", self.options, list(parameters)[1:])
            return factory(seed, **self.options)

    def _factory(self) -> Any:
        if self.world in _SHIPPED_WORLDS:
            return pkgutil.resolve_name(_SHIPPED_WORLDS[self.world])
        file, _, name = self.world.rpartition(":")
        if not file.endswith(".py"):
            hint = did_you_mean(self.world, _SHIPPED_WORLDS, "name your own as `file.py:Class`")
            raise InputError(f"{self.path}: there is no world {excerpt(self.world)}; {hint}")
        script = self.path.parent / file
        defined = runpy.run_path(str(script)) if script.is_file() else {}
        if not callable(defined.get(name)):
            raise InputError(f"{self.path}: there is no `{name}` in {script}")
        return defined[name]

    @classmethod
    def _read(cls, path: Path) -> "Recipe":
        text = read_text(path, _MAX_CHARACTERS)
        try:
            keys = tomllib.loads(text)
            _require_known("key", keys, _TYPES)
            for key, value in keys.items():
                if type(value) is not _TYPES[key][0]:
                    raise InputError(f"`{key}` must be {_TYPES[key][1]}")
            if "world" not in keys:
                raise InputError("the key `world` is missing")
            if any(type(offset) is not int for offset in keys.get("splits", {}).values()):
                raise InputError("each of `splits` must be a whole number")
            habits = keys.pop("agent", {})
            _require_known("agent setting", habits, [habit.name for habit in fields(Habits)])
            return cls(path, agent=Habits(**habits), **keys)
        except (ValueError, InputError) as error:
            raise InputError(f"{path}: {error}") from None
        except RecursionError:
            raise InputError(f"{path}: brackets nest too deeply") from None


@contextmanager
def world_code() -> Iterator[None]:
    """An environment's own failure is a failed run, not a fault in rulekit."""
    try:
        yield
    except RulekitError:
        raise
    except Exception as error:
        raise RunError(f"the world failed: {type(error).__name__}: {error}") from error


def _require_known(what: str, given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            hint = did_you_mean(name, known, f"the choices are: {', '.join(known) or 'none'}")
            raise InputError(f"unknown {what} {excerpt(name)}; {hint}")
