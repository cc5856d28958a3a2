"""The examples of each page run in order, in a copy of the examples folder.

A `console` block must print what it shows, where `...` stands for anything. A `python` block must
run, and print any `text` block that follows it. Commands that need a model or a cluster are only
parsed, as are those of `sh` blocks.
"""

import os
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulekit
from rulekit.cli import main
from rulekit.cli.commands import parsers
from tests.manual.pages import PAGES, ROOT, examples, page


def pages_with(*languages):
    found = [path for path in PAGES if any(e.language in languages for e in examples(path))]
    return pytest.mark.parametrize("path", found, ids=lambda path: path.name)


@pytest.fixture(autouse=True)
def _among_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("RULEKIT_AUTHOR", "auditor")
    monkeypatch.delitem(sys.modules, "shop", raising=False)  # it keeps its orders


def run_in_shell(command, shown):
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, input="")
    pattern = ".*".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n|\.\.\.", shown)))
    outputs = [done.stdout, done.stderr + done.stdout]
    assert any(re.fullmatch(pattern, each, re.DOTALL) for each in outputs), (
        f"$ {command}\n{outputs[-1]}"
    )
    assert done.returncode < 2 or "error" in shown, f"$ {command}\n{done.stderr}"


@pages_with("console", "python")
def test_a_page_runs(path, capsys):
    names, printed = {}, ""
    for example in examples(path):
        if example.language == "text" and printed:
            assert example.text in printed
        printed = ""
        if example.file:
            Path(example.file).write_text(example.text, "utf-8")
        elif example.language == "python":
            code = compile(example.text, path.name, "exec")
            if example.can_run:
                exec(code, names)
                printed = capsys.readouterr().out
        elif example.language == "console" and example.can_run:
            assert example.commands()
            for command, shown in example.commands():
                run_in_shell(command, shown)


@pages_with("console", "sh")
def test_commands_have_only_flags_that_exist(path):
    commands = parsers()[1]
    text = "".join(e.text for e in examples(path) if e.language in ("console", "sh"))
    line = r'(?m)^(?:\$ )?rulekit ((?:"[^"]*"|[^"#|>\n])*)'
    for name, *words in map(shlex.split, re.findall(line, text.replace("\\\n", " "))):
        commands[name].parse_intermixed_args(words)


def test_the_commands_in_the_readme():
    lines = re.findall(r"(?m)^rulekit (.*)", page("README.md"))
    codes = {line.split()[0]: main(shlex.split(line, comments=True)) for line in lines}
    assert {command: code for command, code in codes.items() if code} == {"audit": 1, "diff": 1}


def test_the_agent_in_the_manual_learns_to_avoid_a_failure(capsys):
    random.seed(0)
    exec(next(e.text for e in examples(ROOT / "docs/python.md") if e.language == "python"), {})
    learned = rulekit.parse_rules(capsys.readouterr().out)
    assert rulekit.predict(learned, ["colour(x, red)"], "switch(x)").ok is False
