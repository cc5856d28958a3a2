"""The manual names all that there is, and its links lead somewhere."""

import argparse
import re
import tomllib

import pytest

import rulekit
from rulekit.cli.commands import parsers
from tests.manual.pages import PAGES, ROOT, page


def flags_of(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for inner in action.choices.values():
                yield from flags_of(inner)
        elif action.option_strings and action.help != argparse.SUPPRESS and action.dest != "help":
            yield action.option_strings


def test_the_manual_names_every_command_and_flag():
    parser, commands = parsers()
    assert [name for name in commands if f"[`{name}`]" not in page("docs/commands.md")] == []
    named = set(re.findall(r"-[\w-]+", "".join(map(page, PAGES))))
    assert [spellings for spellings in flags_of(parser) if named.isdisjoint(spellings)] == []


def test_the_readme_leads_to_every_page():
    assert [each.name for each in PAGES[1:] if f"(docs/{each.name}" not in page("README.md")] == []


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
