"""Where fuzzing starts: the project's examples, its manual, and the samples of its tests."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from rulekit.exchange.packs import merge_packs, rename_pack
from rulekit.language.reports import Report
from rulekit.llm.templates.file import to_json
from rulekit.llm.templates.template import REFUSED, Template
from tests.exchange import test_conversations, test_traces, test_trajectories
from tests.exchange.talk import chat
from tests.language.test_valid import QUIET
from tests.packs.packing import POLICY, earned, written
from tests.transcripts.test_layouts import LAYOUTS, OPENING, PLAIN, TURNS

ROOT = Path(__file__).parents[1]


def rules() -> list[str]:
    files = _files("examples/doors.rules", "examples/printer.rules", "agents/worlds/*.rules")
    # A block that names its file belongs to a walk-through, and may have a slip or an import.
    alone = (text for text in _in_the_manual("rules") if not re.match(r"# \S+\.rules\n", text))
    return [*files, *alone, *QUIET.values()]


def facts() -> list[str]:
    return [
        'lit\nat(door_1, "a \\"b\\"\\n", -2.5e3)\nin(_, é)\n_\n_(box_1)',
        'p("not", 1.0, 100000000000000000000, "\\ud83d\\ude00", "")\nq()',
    ]


def native() -> list[str]:
    first = {"episode": 1, "step": 0, "group": "g", "before": ["at(a, 1.5)", "not hot(egg)"]}
    first |= {"unknown_before": ["hot(_)"], "complete_before": ["_(a)"], "action": 'go("B")'}
    first |= {"after": ["at(b, 2)"], "ok": True, "influenced_by": ["moves"]}
    second = {"episode": 1, "action": "wait", "after": [], "unknown_after": ["_"], "ok": False}
    second |= {"error": "timeout", "imported": "pddl:0123456789abcdef", "world": "alfworld"}
    files = _files("examples/*.jsonl")
    return [
        *("".join(text.splitlines(keepends=True)[:4]) for text in files),
        *_written([[first, second], json.dumps([first, second], indent=1)]),
    ]


def trajectories() -> list[str]:
    headings = (":trajectory", "observation", ":trajectory (:objects b1 b2 - toy-block)")
    return [f"({heading}{test_trajectories.BODY}" for heading in headings]


def openai_chat() -> list[str]:
    order = {"order_id": 7, "items": [{"item_id": "i7", "price": 4.5}], "token": "hunter2"}
    order |= {"cards": {"card_1": {"balance": 9}}, "routes": [["a", "b"]], "has_more": True}
    calls = [
        ("get_order", {"order_id": 7}, json.dumps({"ok": True, "data": order})),
        ("searchFlights", {"day": "2024-05-15"}, "[{'number': 3, 'seats': {'economy': 1}}]"),
        ("pay", {"user_id": 7, "amount": 3}, '{"status": 402, "message": "no funds"}'),
    ]
    return [*_conversations('"tool_calls"', '"function_call":'), *_written([chat(calls)])]


def openai_responses() -> list[str]:
    return _conversations('"function_call_output"')


def anthropic() -> list[str]:
    return _conversations('"tool_use"')


def otel() -> list[str]:
    return _written(test_traces.FORMS.values())


def transcripts() -> list[str]:
    return [PLAIN, *(layout for layout in LAYOUTS.values() if isinstance(layout, str))]


def held_transcripts() -> list[str]:
    steps = [{"observation": OPENING}, *({"action": do, "obs": reply} for do, reply in TURNS)]
    held = [layout for layout in LAYOUTS.values() if not isinstance(layout, str)]
    return [json.dumps(each) for each in (*held, {"game": "g", "steps": steps})]


def commands() -> list[str]:
    return [
        PLAIN,
        "Question: x\nAction 1: take[pen 1, desk 1]\nObservation 1: a\n-----\n> open(safe 1)\nb",
        "Question: y\nThought: hm\nAction: goto\nAction Input: the desk\nObservation: c",
    ]


def mappings() -> list[str]:
    return [text for text in _in_the_manual("toml") if "not_errors" in text]


def packs() -> list[str]:
    lived = earned("++")
    merged = merge_packs(lived, written(POLICY)).pack.following(lived)
    sightings = {"sightings": {"drawer": {"looks": 3, "finds": {"pen": 2}}}}
    renamed = rename_pack(merged, actions={"push": "shove"})
    return [json.dumps(pack.to_json() | sightings) for pack in (written(), renamed)]


def recipes() -> list[str]:
    tables = '[risk]\nbudget = 5\ncosts = { pay = 2 }\nirreversible = ["pay"]\n'
    tables += "[gate]\nnoise = 0.1\nalpha = 0.01\n"
    return [*_files("examples/*.toml", "agents/recipes/*.toml"), f'world = "w.py:W"\n{tables}']


def templates() -> list[str]:
    readings = tuple(((f"safe_{n}",),) for n in (1, 2))
    closed = Report.of(["closed(x1)", "not in(_, x1)"], ok=True)
    entries = [
        Template("> close {x1}\nYou close the {x1}.", closed, readings),
        Template("> {x1}\nNothing happens.", REFUSED, readings, revoked=True),
    ]
    return [json.dumps({"format": 1, "templates": list(map(to_json, entries))})]


def _conversations(*signs: str) -> list[str]:
    texts = _written(test_conversations.CONTAINERS.values())
    return [text for text in texts if any(sign in text for sign in signs)]


def _written(samples: Iterable[object]) -> list[str]:
    """A list is the records of a JSON Lines file."""
    return [
        "".join(f"{json.dumps(record)}\n" for record in each)
        if isinstance(each, list)
        else str(each)
        for each in samples
    ]


def _files(*patterns: str) -> list[str]:
    return [path.read_text("utf-8") for each in patterns for path in sorted(ROOT.glob(each))]


def _in_the_manual(language: str) -> list[str]:
    return re.findall(rf"(?s)```{language}\n(.*?)```", "\n".join(_files("docs/*.md")))
