"""One game, written down in each of the ways that agents' logs have."""

import json

import pytest

from rulekit import InputError
from rulekit.exchange.formats.transcripts.scripts import lines_of, scripts_in

OPENING = (
    "You are in the middle of a room. Looking quickly around you, you see a desk 1, and a safe 1.\n"
    "Your task is to: put a pen in safe."
)
TURNS = [
    ("go to desk 1", "On the desk 1, you see a pen 1."),
    ("open safe 1", "Nothing happens."),
    ("take pen 1 from desk 1", "You pick up the pen 1 from the desk 1."),
]


def written(form, opening=OPENING):
    steps = (form.format(n=n, do=do, reply=reply) for n, (do, reply) in enumerate(TURNS, 1))
    return "\n".join([opening, *steps, ""])


PLAIN = written("> {do}\n{reply}")
PROMPT = f"Solve a task. Here are two examples.\n{PLAIN}\n{PLAIN}\nHere is the task.\n"


def chat(said="{}", heard="{}", opening=OPENING, before=()):
    turns = [*before, ("user", opening)]
    for do, reply in TURNS:
        turns += [("assistant", said.format(do)), ("user", heard.format(reply))]
    return [{"role": role, "content": text} for role, text in turns]


def essence(steps):
    return [(step.before, step.action, step.after, step.ok, step.error) for step in steps]


LAYOUTS = {
    "thoughts": written("> think: first I {do}\nOK.\n> {do}\n{reply}"),
    "knowagent": written("> ActionPath: Start->Goto(a)\n> Think: hm\n> {do}\n{reply}"),
    "bare thoughts": written("Think: hm\nand more\nActionPath: Start\n> {do}\n{reply}"),
    "react": written("Thought {n}: hm\nAction {n}: {do}\nObservation {n}: {reply}"),
    "act": written("Act {n}: think: hm\nObs {n}: OK.\nAct {n}: {do}\nObs {n}: {reply}"),
    "unnumbered": written("THOUGHT: hm\n ACTION: {do}\n\nOBSERVATION: {reply}"),
    "own lines": written("**Action:**\n{do}\n**Observation:**\n{reply}"),
    "ruled": written("-----\n> {do}\n{reply}\n-----\nreward 0"),
    "banner": f"-= Welcome to TextWorld, ALFRED! =-\n\n{PLAIN}STATUS: OK\n> ",
    "examples": PROMPT + PLAIN,
    "windows": PLAIN.replace("\n", "\r\n"),
    "pasted": PLAIN.replace(" 1", "\N{NO-BREAK SPACE}1"),
    "record": {"id": 7, "prompt": PLAIN, "output": PLAIN},
    "nested": {"runs": [{"log": {"traj": PLAIN.splitlines()}}]},
    "opening apart": {"observation": OPENING, "traj": written("> {do}\n{reply}", "")},
    "texts": [PLAIN],
    "chat": chat(),
    "labelled chat": {"messages": chat("Thought: hm\nAction: {}", "Observation: {}")},
    "invented reply": chat("> {}\nYou win.\n> look"),
    "menu": chat(heard="{} AVAILABLE ACTIONS: look"),
    "briefed chat": chat(
        opening=PROMPT + OPENING,
        before=[("user", "Say\nAction: x\nand so on"), ("assistant", "OK")],
    ),
    "sharegpt": {
        "conversations": [
            {"from": {"user": "human", "assistant": "gpt"}[m["role"]], "value": m["content"]}
            for m in chat("ACTION: {}")
        ]
    },
    "blocks": [m | {"content": [{"type": "text", "text": m["content"]}]} for m in chat()],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_steps(read, layout):
    expected = read(PLAIN)
    assert [step.ok for step in expected] == [True, False, True]
    assert essence(read(LAYOUTS[layout])) == essence(expected)


@pytest.mark.parametrize(
    "content",
    [PLAIN + PLAIN, f"{PLAIN}\n#####\nEnvironment 2:\n{PLAIN}", {"a": PLAIN, "b": PLAIN}],
)
def test_each_transcript_is_an_episode_that_starts_afresh(read, content):
    steps = read(content)
    assert len({step.episode for step in steps}) == 2
    assert essence(steps) == essence(read(PLAIN)) * 2


def test_the_group_is_the_name_of_the_game(read):
    steps = read([{"name": "g", "traj": PLAIN}] * 2 + [{"name": "g", "group": 3, "traj": PLAIN}])
    assert len({step.episode for step in steps}) == 3
    assert [step.group for step in steps[::3]] == ["g", "g", 3]


def test_faulty_json_is_not_taken_for_a_text_without_commands(read):
    with pytest.raises(InputError, match="JSON has no comments"):
        read(f"// a run\n{json.dumps({'traj': PLAIN})}")


def test_a_record_without_a_transcript_is_named_or_skipped(read):
    records = [{"traj": PLAIN}, {"traj": None}]
    with pytest.raises(InputError, match="log:1: record 2: found no transcript"):
        read(records)
    assert len(read(records, skip_unreadable=True)) == 3


@pytest.mark.parametrize(
    "form",
    [
        "Question: {0}\nThought: hm\nAction: find[{0}]\nObservation: a\n\nb\n",
        "Question: {0}\nAction: find\nAction Input: {0}\nObservation: a\n\nb\n",
        "{0}\nThought 1: hm\nAction 1: find[{0}]\nObservation 1: a\n\nb\n\n",
        "{0}\n> find[{0}]\na\n\nb\n======\n",
    ],
)
def test_other_worlds_mark_their_episodes_in_other_ways(form):
    scripts = scripts_in(lines_of(form.format("x") + form.format("y")))
    assert [(s.opening.removeprefix("Question: "), s.turns) for s in scripts] == [
        (name, [(f"find[{name}]", "a\n\nb")]) for name in "xy"
    ]
