import json
from functools import cache
from importlib.resources import files

import pytest

from rulekit.worlds.alfworld import ALFWorld
from rulekit.worlds.alfworld.games import find_games

NEWER_GRAMMAR = {
    '"put {o} in/on {r}"': '"move {o} to {r}"',
    "You put the {o.name} in/on the {r.name}.": "You move the {o.name} to the {r.name}.",
    "You arrive at {lend.name}.": "You arrive at {r.name}.",
}


@pytest.fixture(scope="session")
def vocabulary():
    return (files("rulekit.agents") / "worlds" / "alfworld.rules").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def sample(alfworld_data):
    """The path of one game of a family: the smallest, which is the quickest to translate."""
    games = find_games("valid_train")

    @cache
    def choose(family, item=None):
        fitting = (g for g in games if g.task.family == family and item in (None, g.task.item))
        return min((game.path for game in fitting), key=lambda path: path.stat().st_size)

    return choose


@pytest.fixture
def world_of(sample, tmp_path, monkeypatch):
    """Makes a world with a copy of one game in it, changed by `edit` or in the newer grammar."""

    def make(family, item=None, *, newer=False, edit=lambda content: None, **options):
        content = json.loads(sample(family, item).read_text())
        for old, new in NEWER_GRAMMAR.items() if newer else ():
            assert old in content["grammar"]
            content["grammar"] = content["grammar"].replace(old, new)
        edit(content)
        split = tmp_path / "games" / str(len(list(tmp_path.glob("games/*"))))
        split.mkdir(parents=True)
        (split / "game.tw-pddl").write_text(json.dumps(content))
        monkeypatch.setenv("ALFWORLD_DATA", str(split.parent))
        return ALFWorld(0, split=split.name, **options)

    return make
