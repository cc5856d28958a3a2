"""The `extract` command."""

import io
import json
import subprocess
import sys

import pytest

from rulekit.cli import main
from tests.llm.scripted import ScriptedServer, facts, says

TEXT = "You see key_1, a red key."
FACTS = ["color(key_1, red)", "key(key_1)"]


def arguments(server, *rest, model="openai/scripted"):
    return ["extract", "--world", "minigrid", "--model", model, "--base-url", server.url, *rest]


def in_new_process(argv, prelude=""):
    program = f"import sys\n{prelude}\nfrom rulekit.cli import main\nsys.exit(main(sys.argv[1:]))"
    return subprocess.run([sys.executable, "-c", program, *argv], capture_output=True, text=True)


def test_json(model, capsys):
    with ScriptedServer(facts(reversed(FACTS))) as server:
        assert main(arguments(server, TEXT, "--json", model=model)) == 0
    assert json.loads(capsys.readouterr().out) == {"facts": FACTS}


def test_standard_input_to_one_fact_a_line(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    with ScriptedServer(facts(FACTS)) as server:
        assert main(arguments(server, "-")) == 0
    assert capsys.readouterr().out.splitlines() == FACTS
    assert server.requests[0].text == TEXT


def test_a_model_fault_is_exit_3_and_one_line():
    # pytest takes over logging, so only another process shows what a user would see.
    with ScriptedServer(says("A key, I think.")) as server:
        done = in_new_process(arguments(server, TEXT, "--json"))
    assert done.returncode == 3
    [line] = done.stderr.splitlines()
    assert "no valid reply in 4 requests" in line


def test_without_the_extra_the_error_says_how_to_install_it():
    absent = "sys.modules.update(dict.fromkeys(['instructor', 'openai', 'anthropic', 'pydantic']))"
    with ScriptedServer(facts([])) as server:
        done = in_new_process(arguments(server, TEXT), absent)
    assert done.returncode == 2
    assert 'pip install ".[llm]"' in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_one_missing_sdk_is_named(provider, monkeypatch, capsys):
    import rulekit.llm.client  # noqa: F401  (so that only the SDK is found missing)

    monkeypatch.setitem(sys.modules, provider, None)
    with ScriptedServer(facts([])) as server:
        assert main(arguments(server, TEXT, model=f"{provider}/scripted")) == 2
    assert f"`{provider}` cannot be imported" in capsys.readouterr().err
