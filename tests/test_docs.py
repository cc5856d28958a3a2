"""The commands and the Python in the docs run as they are printed, and the links lead somewhere."""

import random
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import rulekit
from rulekit.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / name).read_text("utf-8")


@pytest.fixture
def _among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.usefixtures("_among_the_examples")
def test_the_commands_in_the_readme():
    lines = re.findall(r"(?m)^rulekit (.*)", page("README.md"))
    codes = {line.split()[0]: main(shlex.split(line, comments=True)) for line in lines}
    assert codes.pop("audit") == 1
    assert codes == dict.fromkeys(["check", "why", "ledger", "learn", "predict", "run"], 0)


@pytest.mark.usefixtures("_among_the_examples")
def test_the_agent_in_the_manual_learns_to_avoid_a_failure(capsys):
    random.seed(0)
    exec(re.search(r"(?s)```python\n(.*?)```", page("docs/python.md"))[1], {})
    learned = rulekit.parse_rules(capsys.readouterr().out)
    assert rulekit.predict(learned, ["colour(x, red)"], "switch(x)").ok is False


def test_the_manual_names_all_of_the_api():
    assert [name for name in rulekit.__all__ if f"`{name}" not in page("docs/python.md")] == []


@pytest.mark.parametrize("source", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(source):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", source.read_text("utf-8")):
        target = source.parent / file if file else source
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_package_ships():
    listed = tomllib.loads(page("pyproject.toml"))["tool"]["setuptools"]["packages"]
    found = {
        ".".join(p.relative_to(ROOT).parent.parts) for p in ROOT.glob("rulekit/**/__init__.py")
    }
    assert found - set(listed) == set()
