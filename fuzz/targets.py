"""Each parser, with its check, its seeds and the source in which its words are found."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fuzz import checks, seeds


class Target(NamedTuple):
    """`sources` are patterns of files under `rulekit/`."""

    check: Callable[[Path], None]
    seeds: Callable[[], list[str]]
    sources: tuple[str, ...]

    def run(self, data: bytes, folder: Path) -> None:
        path = folder / "input"
        path.write_bytes(data)
        self.check(path)


_CALLS = ("exchange/formats/tools/*.py", "exchange/calls/*.py", "exchange/formats/episodes.py")
_KEYWORDS = "language/syntax_errors.py"
_TRACES = ("exchange/formats/trajectories.py", "language/vocabulary.py", _KEYWORDS)
_TEXTS = ("exchange/formats/transcripts/*.py", "worlds/alfworld/commands.py")

TARGETS = {
    "rules": Target(checks.rules, seeds.rules, ("language/*.py",)),
    "facts": Target(checks.facts, seeds.facts, ("language/facts.py", _KEYWORDS)),
    "native": Target(checks.log, seeds.native, ("exchange/lines.py", "language/states.py")),
    "pddl": Target(checks.trajectory, seeds.trajectories, _TRACES),
    "openai": Target(checks.log, seeds.openai_chat, _CALLS),
    "openai-responses": Target(checks.log, seeds.openai_responses, _CALLS),
    "anthropic": Target(checks.log, seeds.anthropic, _CALLS),
    "otel": Target(checks.log, seeds.otel, _CALLS),
    "alfworld": Target(checks.log, seeds.transcripts, _TEXTS),
    "alfworld-json": Target(checks.log, seeds.held_transcripts, _TEXTS),
    "text": Target(checks.commands, seeds.commands, _TEXTS),
    "mapping": Target(checks.mapping, seeds.mappings, ("exchange/calls/mapping.py",)),
    "pack": Target(checks.pack, seeds.packs, ("exchange/packs/*.py",)),
    "recipe": Target(checks.recipe, seeds.recipes, ("worlds/recipes.py", "loop/choices.py")),
    "templates": Target(checks.templates, seeds.templates, ("llm/templates/*.py",)),
}
