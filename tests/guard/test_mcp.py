"""`rulekit mcp` in a process of its own, driven by the SDK's client."""

import asyncio
import json
import subprocess
import sys

import pytest

from rulekit import Beliefs
from rulekit.cli import main
from tests.guard.shop import POLICY, RULE, purposes

DOORS = """
rule locked_stays_shut { when open(Door) if locked(Door) then fails "locked" }
rule opens { when open(Door) if not locked(Door) then ajar(Door) }
"""


@pytest.fixture
def talk(tmp_path, ledger):
    """Runs `script(client)` against a server with the shop's and the doors' rules."""
    mcp = pytest.importorskip("mcp")
    (tmp_path / "all.rules").write_text(f"{RULE}{POLICY}{DOORS}")
    options = ["--ledger", str(ledger), "--rules", str(tmp_path / "all.rules"), "--no-learn"]
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "rulekit", "mcp", "--retry-every=refund=0", *options]
    )

    async def session(script):
        async with mcp.Client(server, read_timeout_seconds=120) as client:
            await script(client)

    return lambda script: asyncio.run(session(script))


async def use(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def guard_tool_calls(client):
    decisions = []
    for episode, order in enumerate(["W1", "W2", "W3"]):
        call = {"arguments": {"order_id": order}, "episode": episode}
        await use(client, "record_call", tool="get_order", result='{"status": "delivered"}', **call)
        check = await use(client, "check_call", tool="refund", **call)
        decisions.append(check["decision"])
        if check["decision"] != "veto":
            await use(client, "record_call", tool="refund", result="late", is_error=True, **call)
    assert decisions == ["allow", "warn", "veto"]
    assert check["reasons"][0]["remedies"] == ['`status` of "W3" is not delivered']
    expected = await use(client, "predict_call", tool="refund", **call)
    assert (expected["ok"], expected["rules"]) == (False, ["too_late"])
    assert "2 supports" in (await use(client, "explain", rule="too_late"))["story"]
    large = await use(client, "check_call", tool="refund", arguments={"amount": 100.01})
    assert "need a manager" in large["message"]
    assert (await use(client, "explain", rule="small_refunds"))["status"] == "policy"


async def guard_plain_facts(client):
    for door in ("a", "b"):
        step, locked = {"action": f"open({door})", "episode": door}, [f"locked({door})"]
        refusal = {"before": locked, "after": locked, "ok": False, "error": "locked"}
        await use(client, "record_action", **refusal, **step)
        await use(client, "record_action", before=[], after=[f"ajar({door})"], **step)
    check = await use(client, "check_action", action="open(c)", facts=["locked(c)"])
    assert (check["decision"], check["reasons"][0]["remedies"]) == ("veto", ["not locked(c)"])
    stopped = {"before": ["locked(c)"], "after": [], "ok": False, "error": check["message"]}
    await use(client, "record_action", action="open(c)", **stopped)
    asked = {"action": "open(c)", "facts": []}
    assert (await use(client, "predict_action", **asked))["add"] == ["ajar(c)"]
    assert (await use(client, "predict_action", **asked, unknown=["locked(_)"]))["add"] == []
    listed = await use(client, "explain")
    assert (len(listed["rules"]), list(listed["policies"])) == (3, ["small_refunds"])


async def send_bad_input(client):
    await use(client, "check_call", tool="ping", episode="taken", group="one")
    for name, arguments, message in [
        ("check_action", {"action": "Open(", "facts": []}, "is not a fact"),
        ("record_action", {"action": "a", "before": ["x", "not x"], "after": []}, "both true"),
        ("predict_action", {"action": "a", "facts": "x"}, "facts"),
        ("check_call", {"arguments": {}}, "tool"),
        ("check_call", {"tool": ""}, "tool"),
        ("check_call", {"tool": "ping", "episode": "taken", "group": "two"}, "cannot change"),
        ("explain", {"rule": "too_lat"}, "did you mean `too_late`"),
        ("approve", {}, "approve"),
    ]:
        result = await client.call_tool(name, arguments)
        assert result.is_error
        assert message in result.content[0].text


def test_a_session(talk, ledger):
    async def script(client):
        tools = (await client.list_tools()).tools
        assert len(tools) == 7
        assert all(tool.description for tool in tools)
        for part in (send_bad_input, guard_tool_calls, guard_plain_facts):
            await part(client)

    talk(script)
    assert purposes(ledger) == ["suggestion", "veto", "prediction", "prompt", "prompt"]
    with Beliefs(ledger) as beliefs:
        assert not beliefs.store.knowledge.transitions[-1].is_evidence


def test_standard_output_holds_only_protocol(tmp_path):
    pytest.importorskip("mcp")
    (tmp_path / "shop.rules").write_text(str(POLICY))
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    call = {"name": "check_call", "arguments": {"tool": "refund", "arguments": {"amount": 500}}}
    command = [sys.executable, "-m", "rulekit", "mcp", "--mode=watch", "--rules=shop.rules"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            replies = map(json.loads, server.stdout) if "id" in message else ()
            return next((reply for reply in replies if reply.get("id") == message["id"]), None)

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        print("not JSON", file=server.stdin)
        reply = send(id=2, method="tools/call", params=call)
        out, err = server.communicate(timeout=120)
    assert reply["result"]["structuredContent"]["decision"] == "allow"
    assert (server.returncode, out) == (0, "")
    assert err.count("would have vetoed refund") == 1
    assert "Traceback" not in err


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "rulekit.guard.server", raising=False)
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    assert main(["mcp"]) == 2
    assert 'pip install ".[mcp]"' in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--retry-every=often", "--rules=-", "--mode=strict"])
def test_bad_options(option, capsys):
    assert main(["mcp", option]) == 2
    assert capsys.readouterr().out == ""
