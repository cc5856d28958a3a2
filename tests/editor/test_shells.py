"""The completion scripts, in the real shells. Those that are not installed are skipped."""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import suppress

import pytest

from rulekit.cli import main

pty = pytest.importorskip("pty")

# What is typed before Tab, and what its last word becomes.
CASES = {
    "aud": "audit",
    "pack ren": "rename",
    "check --str": "--strict",
    "pack merge --ori": "--origin",
    "export doors.rules --to mark": "markdown",
    "learn --format anth": "anthropic",
    "completion fi": "fish",
    "check do": "doors.rules",
    "check doors.rules my": "my keys.rules",
    "check --strict do": "doors.rules",
    "fmt --check do": "doors.rules",
    "diff doors.rules my": "my keys.rules",
    "audit doors.rules --ledger sa": "saved.ledger",
    "ledger verify sa": "saved.ledger",
    "run minig": "minigrid-drift",
    "run --seed 3 alf": "alfworld",
    "run lam": "lamps.toml",
    "run our": "our lamps.toml",
    "sweep alfworld minig": "minigrid-drift",
    "extract --world minig": "minigrid",
}
FILES = ["doors.rules", "my keys.rules", "saved.ledger", "lamps.toml", "our lamps.toml"]

INTERACTIVE = {
    "bash": (["bash", "--norc", "-i"], "source _rulekit"),
    "zsh": (["zsh", "-f", "-i"], "fpath+=($PWD); autoload -U compinit; compinit -u -D"),
}


@pytest.fixture
def install(tmp_path, monkeypatch, capsys):
    """Put a shell's script in the working folder, among some files."""

    def install(shell):
        if not shutil.which(shell):
            pytest.skip(f"{shell} is not installed")
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("TERM", "dumb")
        for name in FILES:
            (tmp_path / name).touch()
        assert main(["completion", shell]) == 0
        (tmp_path / "_rulekit").write_text(capsys.readouterr().out, "utf-8")

    return install


@pytest.mark.parametrize("shell", INTERACTIVE)
def test_tab_completes_the_line(shell, install, tmp_path):
    install(shell)
    command, setup = INTERACTIVE[shell]
    recorder = 'rulekit() { echo "${@: -1}" >> last-words; }'
    typed = [recorder, setup, *(f"rulekit {line}\t" for line in CASES), "exit\n"]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, "\n".join(typed).encode())
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(command, start_new_session=True, **streams):
        os.close(terminal)
        watch(keyboard)
    words = (tmp_path / "last-words").read_text("utf-8").splitlines()
    assert dict(zip(CASES, words, strict=True)) == CASES


def watch(keyboard):
    """Read the screen until the shell has gone, so that it never waits to write."""
    with open(keyboard, "rb", buffering=0) as screen, suppress(OSError):
        while screen.read(4096):
            pass


def test_fish_completes_the_line(install):
    install("fish")
    asked = (f"complete -C {shlex.quote(f'rulekit {line}')} | head -n 1" for line in CASES)
    program = "; ".join(["source _rulekit", *asked])
    done = subprocess.run(["fish", "-N", "-c", program], capture_output=True, text=True, check=True)
    words = [line.partition("\t")[0] for line in done.stdout.splitlines()]
    assert dict(zip(CASES, words, strict=True)) == CASES


def test_the_script_as_json(capsys):
    assert main(["completion", "zsh", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["script"].startswith("#compdef rulekit\n")


def test_an_unknown_shell_is_refused(capsys):
    assert main(["completion", "csh"]) == 2
    assert "choose from" in capsys.readouterr().err
