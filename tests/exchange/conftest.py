import json
from pathlib import Path

import pytest

from rulekit import read_log


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def read():
    """Read a file called `log`, given as bytes, as text or as a list of records."""

    def read(content, **options):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        Path("log").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log("log", **options)

    return read
