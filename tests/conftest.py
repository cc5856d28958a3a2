"""Outside data for tests. `RULEKIT_TEST_DATA` names the folder that holds it."""

import os
import tarfile
from importlib.util import find_spec
from pathlib import Path

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "alfworld_data" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.alfworld)


@pytest.fixture(scope="session")
def outside_data():
    """Finds a file by its path within the data folder, or skips the test."""

    def find(name: str) -> Path:
        if not (folder := os.environ.get("RULEKIT_TEST_DATA")):
            pytest.skip(f"set RULEKIT_TEST_DATA to the folder that holds {name}")
        if not (path := Path(folder, name)).is_file():
            pytest.skip(f"there is no {path}")
        return path

    return find


@pytest.fixture(scope="session")
def alfworld_data(outside_data, tmp_path_factory):
    """Unpacks the games and points `ALFWORLD_DATA` at them. Its users are marked `alfworld`."""
    if not find_spec("alfworld"):
        pytest.skip('the alfworld extra is not installed: pip install ".[alfworld]"')
    folder = tmp_path_factory.mktemp("alfworld")
    with tarfile.open(outside_data("alfworld/games.tar.xz")) as archive:
        for member in archive:
            if member.name.endswith("game.tw-pddl"):
                archive.extract(member, folder, filter="data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALFWORLD_DATA", str(folder))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield folder
