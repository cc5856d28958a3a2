"""The pages on packs and auditing show what really happens."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(params=["packs.md", "auditing.md"])
def page(request):
    return (DOCS / request.param).read_text("utf-8")


def test_the_session(page, rulekit):
    session = re.search(r"(?s)```console\n(.*?)```", page)[1]
    for command in session.split("$ rulekit ")[1:]:
        line, _, shown = command.partition("\n")
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, rulekit(line).out, re.DOTALL), line


def test_the_python(page, capsys):
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {})
    assert re.search("hands_full|take_fails", capsys.readouterr().out)
