"""The pages of the manual, and the examples in them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

_BLOCK = re.compile(r"(?ms)^(<!-- not run: [^\n]* -->\n)?```(\w+)\n(.*?)^```")
_FILE = re.compile(r"# ([\w.-]+\.(?:rules|py|toml))\n")
_REACHES_OUT = re.compile(r"--model|--ray|--base-url|openai/|anthropic/|\bpip\b")


@dataclass
class Example:
    language: str
    text: str
    can_run: bool

    @property
    def file(self):
        """A block that opens with a file's name in a comment is that file."""
        return (named := _FILE.match(self.text)) and named[1]

    def commands(self):
        """Each command of a `console` block, with what it is shown to print."""
        found = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", self.text)
        return [(command.replace("\\\n", " "), shown) for command, shown in found]


def page(name):
    return (ROOT / name).read_text("utf-8")


def examples(path):
    return [
        Example(language, text, not (excuse or _REACHES_OUT.search(text)))
        for excuse, language, text in _BLOCK.findall(path.read_text("utf-8"))
    ]
