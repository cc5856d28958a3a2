"""The examples run as scripts, with the real SDKs against a scripted server. It is no model."""

import json
import random
import re
import runpy
import sys
from pathlib import Path

import pytest

import rulekit.guard
from rulekit import parse_rules, predict
from tests.llm.scripted import Response, ScriptedServer, facts, says

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    pytest.importorskip("instructor")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)

    def run(script, *args):
        monkeypatch.setattr("sys.argv", [script, *args])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    yield run
    sys.modules.pop("shop", None)


def clerk(request):
    """Looks the order up, asks for a refund whatever it saw, and repeats the answer."""
    first, *rest = request.body["messages"]
    if len(rest) == 4:
        last = rest[-1]["content"]
        return says(json.dumps(last[0]["content"] if request.is_anthropic else last))
    name, arguments = "refund" if rest else "get_order", {"order_id": first["content"].split()[-1]}
    body = says(None)(request).body
    if request.is_anthropic:
        use = {"type": "tool_use", "id": "t1", "name": name, "input": arguments}
        return Response(body | {"content": [use], "stop_reason": "tool_use"})
    function = {"name": name, "arguments": json.dumps(arguments)}
    body["choices"][0]["message"]["tool_calls"] = [
        {"id": "t1", "type": "function", "function": function}
    ]
    return Response(body)


@pytest.mark.parametrize("sdk", ["openai", "anthropic"])
def test_a_tool_loop_stops_asking_for_hopeless_refunds(run, monkeypatch, sdk):
    with ScriptedServer(clerk) as server:
        url = server.url if sdk == "openai" else server.url.removesuffix("/v1")
        monkeypatch.setenv(f"{sdk.upper()}_BASE_URL", url)
        monkeypatch.setenv(f"{sdk.upper()}_API_KEY", "scripted")
        requests = [f"Refund order W{n}" for n in range(1, 17)]
        answers = run(f"{sdk}_loop.py", "scripted", *requests).splitlines()
        restarted = run(f"{sdk}_loop.py", "scripted", "Refund order W21")
    assert "cannot be refunded" in answers[0]
    assert "Vetoed: refund was not run." in answers[-2]
    assert "Vetoed" in restarted
    assert all("refunded" in answer and "Vetoed" not in answer for answer in answers[1::2])


def reader(request):
    chests = re.findall(r"Chest (\d+) is (\w+)", request.text)
    stated = [f"{how}(chest_{n})" for n, how in chests if how != "shut"]
    return facts([*(f"chest(chest_{n})" for n, _ in chests), *stated])


def test_a_new_text_world_in_under_sixty_lines(run):
    assert len((EXAMPLES / "chests.py").read_text().splitlines()) < 60
    random.seed(0)
    with ScriptedServer(reader) as server:
        learned = parse_rules(run("chests.py", "openai/scripted", server.url))
    assert predict(learned, ["chest(x)", "locked(x)"], "open(x)").ok is False
    assert "open(x)" in map(str, predict(learned, ["chest(x)"], "open(x)").add)


def test_the_manual_runs_as_it_is_printed(run, capsys):
    page, names = (ROOT / "docs/guard.md").read_text("utf-8"), {}
    for block in re.findall(r"(?s)```python\n(.*?)```", page):
        exec(block, names)
    names["guard"].close()
    assert re.search(r"(?s)```text\n(.*?)```", page)[1] in capsys.readouterr().out
    assert [name for name in rulekit.guard.__all__ if f"`{name}`" not in page] == []
