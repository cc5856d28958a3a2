import shutil
from pathlib import Path

import pytest

from tests.cli.conftest import _beside_the_example, folder, rulekit, write  # noqa: F401


@pytest.fixture(autouse=True)
def _with_a_frail_world(_beside_the_example):  # noqa: F811
    shutil.copy(Path(__file__).with_name("frail.py"), ".")
    Path("frail.toml").write_text('world = "frail.py:Frail"\nepisodes = 5\nagent.steps = 12\n')
