import json

import pytest

from rulekit import read_log
from tests.llm.conftest import _own_environment  # noqa: F401


@pytest.fixture
def read(tmp_path):
    """The transitions of a file with this text, or with this value as JSON."""

    def read(content, **options):
        path = tmp_path / "log"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return read_log(path, **options)

    return read
