"""Scripts that stand in for a model that acts. They show what is sent and kept, not how well."""

import json
import re
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from rulekit import Fact, run
from rulekit.llm import Model
from tests.llm.scripted import ScriptedServer, says

KITCHEN = Path(__file__).with_name("kitchen.toml")
LAMPS = Path(__file__).parents[2] / "examples" / "lamps.toml"


def move(action, **said):
    """A reply that chooses this action, with whichever other fields the request asks for."""
    name, args = Fact.parse(action)
    usual = {"thought": "Hm.", "verification": "As expected.", "belief": [], "estimate": []}
    fields = usual | {"action": name, "arguments": list(args)} | said
    return lambda request: says(json.dumps({k: fields[k] for k in request.schema["properties"]}))


def believes(*statements):
    return says(json.dumps({"beliefs": statements}))


def briefing(request):
    return next(m["content"] for m in request.body["messages"] if m["role"] == "user")


def instructions(request):
    return str(request.body.get("system") or request.body["messages"][0]["content"])


def is_probe(request):
    return "beliefs" in request.schema["properties"]


def next_step(request):
    return int(re.findall(r"Choose step (\d+)", briefing(request))[-1])


def anything(request):
    """One of the listed actions, by the text of the request alone."""
    text = briefing(request)
    options = re.findall(r"\w+(?:\(.*?\))?", re.findall(r"(?m)^Actions: (.*)", text)[-1])
    return move(options[zlib.crc32(text.encode()) % len(options)])


def cook(request):
    """Searches, tries to heat the egg where it lies, and then does it properly."""
    text = briefing(request)
    if not (found := re.search(r"\| Done.* in\(egg_1, (\w+)\)", text)):
        return move(f"search(box_{next_step(request)})")
    done = re.findall(r"\| > (\w+).*\n\| Done", text)
    if "heat" not in done and "heat(egg_1)\n| Nothing" not in text and "not taken" not in text:
        return move("heat(egg_1)")
    if "heat" not in done:
        return move("heat(egg_1)" if "take" in done else f"take(egg_1, {found[1]})")
    return move("serve(egg_1)" if "examine" in done else "examine(egg_1)")


def play(*replies, recipe=KITCHEN, model="openai/scripted", **arguments):
    """A run against these replies, and the requests that it made."""
    with ScriptedServer(*replies) as server:
        return run(recipe, model=Model(model, base_url=server.url), **arguments), server.requests


def recipe_with(folder, **habits):
    """The kitchen, with other budgets."""
    settings = {"steps": 12, "curiosity": 0} | habits
    lines = [f"world = {json.dumps(str(KITCHEN.with_suffix('.py')) + ':Kitchen')}", "[agent]"]
    path = folder / "kitchen.toml"
    path.write_text("\n".join([*lines, *(f"{key} = {n}" for key, n in settings.items())]))
    return path


def records(ledger, kind=None):
    """The bodies of a ledger's events."""
    with closing(sqlite3.connect(ledger)) as db:
        rows = db.execute("SELECT kind, body FROM events ORDER BY id").fetchall()
    return [json.loads(body) for each, body in rows if kind in (None, each)]
