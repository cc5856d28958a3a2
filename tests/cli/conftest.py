import io
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from rulekit.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        """Fails unless standard output is exactly one document."""
        return json.loads(self.out)

    @property
    def rules(self):
        return {rule["name"]: rule for rule in self.json["rules"]}


@pytest.fixture(autouse=True)
def _beside_the_example(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RULEKIT_TRACEBACK", "1")


@pytest.fixture
def rulekit(capsys, monkeypatch):
    """Run a command line, given as one string or as several arguments."""

    def run(line, *more, stdin=b"", columns=None):
        with monkeypatch.context() as patch:
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
            if columns:
                patch.setattr("sys.stdout.isatty", lambda: True)
                patch.setenv("COLUMNS", str(columns))
                patch.setenv("TERM", "dumb")
            code = main([*line.split(), *more])
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture
def write():
    """Write text as it is, or a list of records as JSON Lines."""

    def write(name, content):
        if not isinstance(content, str):
            content = "".join(json.dumps(record) + "\n" for record in content)
        Path(name).write_text(content, "utf-8")

    return write


@pytest.fixture
def folder():
    """What the working folder holds, to compare before and after."""
    return lambda: {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}
