"""Tool-calling conversations, in each provider's form and each usual container."""

import json

import pytest

from rulekit import InputError, read_log
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.formats.tools.dates import stated_date
from tests.exchange.talk import PROMPT, ask, blocks, chat, holds, items, legacy, steps, tell

DONE = {"role": "assistant", "content": "It was sent already."}


def chat_pairs():
    whole = [*chat(), DONE]
    return [
        {"request": {"messages": whole[:n]}, "response": {"choices": [{"message": whole[n]}]}}
        for n in (2, 4, 6)
    ]


def anthropic_pairs():
    whole = [*blocks(), DONE]
    return [
        {"request": {"body": {"system": PROMPT, "messages": whole[:n]}}, "response": whole[n]}
        for n in (1, 3, 5)
    ]


def chained_responses():
    whole = [*items(), DONE]
    return [
        {
            "request": {
                "instructions": PROMPT,
                "input": [whole[n]] if n else "Cancel it.",
                "previous_response_id": f"r{n - 2}" if n else None,
            },
            "response": {"id": f"r{n}", "output": [{"type": "reasoning"}, whole[n + 1]]},
        }
        for n in (0, 2, 4)
    ]


def retried():
    first, second, third = chat_pairs()
    return [first, second | {"response": {"error": {"code": 429}}}, second, third]


CONTAINERS = {
    "a bare list": json.dumps(chat(), indent=2),
    "a list of lists": json.dumps([chat()]),
    "a message on each line": chat(),
    "traj": json.dumps([{"reward": 0, "traj": chat()}]),
    "messages as text": [{"messages": json.dumps(chat())}],
    "nested": [{"run": {"results": [{"messages": chat()}]}}],
    "legacy": [{"messages": legacy()}],
    "responses": [{"instructions": PROMPT, "input": items()[:3], "output": items()[3:]}],
    "other items": [{"instructions": PROMPT, "input": [{"type": "mcp_list_tools"}, *items()]}],
    "items on lines": [{"role": "developer", "content": PROMPT}, *items()],
    "anthropic": [{"system": [{"type": "text", "text": PROMPT}], "messages": blocks()}],
    "wrapped lines": [
        {"type": "summary", "summary": "An order"},
        *(
            {"type": m["role"], "message": m, "sessionId": "s", "timestamp": "2024-05-15T10:00:00Z"}
            for m in blocks()
        ),
    ],
    "chat pairs": chat_pairs(),
    "anthropic pairs": anthropic_pairs(),
    "chained responses": chained_responses(),
    "a retried request": retried(),
}


def test_a_conversation_is_an_episode_of_calls(read):
    look, cancel = read([{"task_id": 7, "trial": 2, "messages": chat()}])
    assert (look.action.name, look.ok, look.group) == ("get_order", True, 7)
    assert (cancel.step, cancel.ok, cancel.error) == (1, False, "already sent")
    assert look.episode == cancel.episode
    assert look.episode.startswith("task7-trial2-")
    assert not holds(look.before, 'status("W1", sent)')
    assert holds(cancel.before, 'status("W1", sent)')
    assert holds(cancel.before, 'today("2024-05-15")')


@pytest.mark.parametrize("content", CONTAINERS.values(), ids=CONTAINERS)
def test_every_form_gives_the_same_steps(read, content):
    assert steps(read(content)) == steps(read([{"messages": chat()}]))


@pytest.mark.parametrize(
    "content",
    [
        [{"messages": chat()}] * 2,
        [chat(), chat()],
        chat() * 2,
        chat_pairs() * 2,
        [pair for pair in chat_pairs() for _ in range(2)],
        [message | {"session_id": s} for message in chat() for s in "ab"],
        [{"instructions": PROMPT, "input": items(), "output": [DONE]}] * 2,
    ],
    ids=["records", "lists", "lines", "pairs", "interleaved pairs", "sessions", "responses"],
)
def test_two_conversations_that_are_alike_stay_two(read, content):
    log = read(content)
    assert [t.step for t in log] == [0, 1, 0, 1]
    assert len({t.episode for t in log}) == 2


def test_parallel_calls_do_not_see_each_other_and_results_may_come_in_any_order(read):
    both = [ask(("a", "W1"), ("b", "W2")), tell("b", "W2", "open"), tell("a", "W1")]
    first, second, third = read([*both, ask(("c", "W3"))])
    assert holds(first.after, 'status("W1", sent)')
    assert holds(second.after, 'status("W2", open)')
    assert not holds(second.before, 'status("W1", sent)')
    assert {'status("W1", sent)', 'status("W2", open)'} <= set(third.before.listing())
    assert (third.ok, third.is_evidence) == (None, False)


def test_a_repeated_id_is_answered_in_the_latest_turn_and_there_in_order(read):
    turns = [ask(("x", "W1")), ask(("x", "W2"), ("x", "W3")), tell("x", "W2"), tell("x", "W3")]
    lost, second, third = read(turns)
    assert lost.error == "unobserved"
    assert holds(second.after, 'status("W2", sent)')
    assert holds(third.after, 'status("W3", sent)')


def test_a_result_may_precede_its_call_and_one_without_a_call_is_reported(read, caplog):
    [step] = read([tell("a", "W1"), tell("z", "W9"), ask(("a", "W1"))])
    assert holds(step.after, 'status("W1", sent)')
    assert caplog.messages == ["log:1: left out 1 result without a call"]


def test_broken_arguments_are_the_agents_fault_and_no_evidence(read):
    call = {"id": "a", "function": {"name": "get_order", "arguments": '{"order_id": '}}
    told = {"role": "tool", "tool_call_id": "a", "content": "Error: bad JSON"}
    [step] = read([{"role": "assistant", "tool_calls": [call]}, told])
    assert (step.ok, step.is_evidence) == (False, False)


def test_the_mapping_drops_tools_and_names_the_group(read):
    mapping = Mapping(ignore_tools=("get_*",), group="info.customer")
    record = {"task_id": 1, "info": {"customer": "ann"}, "messages": chat()}
    [step] = read([record], mapping=mapping)
    assert (step.action.name, step.step, step.group) == ("cancel_order", 0, "ann")
    with pytest.raises(
        InputError, match=r"log:2: the mapping takes the group from `info.customer`"
    ):
        read([record, {"messages": chat()}], mapping=mapping)


@pytest.mark.parametrize(
    ("prompt", "day"),
    [
        ("Today's date is Wednesday, May 15th, 2024.", "2024-05-15"),
        ("Current date: 2024/5/15", "2024-05-15"),
        ("Today is the 15th of May 2024", "2024-05-15"),
        ("**Current date and time**: 2024-05-15T10:00", "2024-05-15"),
        ("Today is 05/06/2024", None),
        ("Today is 2024-13-45", None),
        ("Refunds ended on 2024-05-15.", None),
    ],
)
def test_the_date_in_a_prompt(prompt, day):
    assert stated_date(prompt) == day


@pytest.mark.parametrize("stamp", [1715774400, 1715774400000, "2024-05-15T23:00:00-07:00"])
def test_a_timestamp_gives_the_date_unless_the_prompt_does(read, stamp):
    [step] = read([{"created_at": stamp, "messages": [ask(("a", "W1"))]}])
    assert holds(step.before, 'today("2024-05-15")')
    first, _ = read([{"created_at": "2030-01-01", "messages": chat()}])
    assert holds(first.before, 'today("2024-05-15")')


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"messages": [*chat(), 7]}, "log:2: message 7: expected a message"),
        (
            {"messages": [DONE | {"tool_calls": [{}]}]},
            "log:2: message 1: a tool call has no `name`",
        ),
        ({"messages": [DONE | {"tool_calls": 3}]}, "log:2: message 1: `tool_calls` must be a list"),
        ({"messages": "lost"}, "log:2: no list of messages is here; the record has `messages`"),
        (7, "log:2: expected a message, or an object that holds messages"),
    ],
)
def test_a_bad_record_is_named_and_skipped_only_on_request(read, caplog, bad, message):
    records = [{"messages": chat()}, bad, {"messages": chat()}]
    with pytest.raises(InputError, match=message):
        read(records)
    assert len(read(records, skip_unreadable=True)) == 4
    assert caplog.messages[0].startswith(message)
    assert caplog.messages[1] == "skipped 1 unreadable record"


def test_calls_are_found_after_many_conversations_without_one(read):
    assert len(read([*[{"messages": [DONE]}] * 300, {"messages": chat()}])) == 2


def test_the_real_conversations(outside_data):
    log = read_log(outside_data("tool-logs/tau-bench-airline.json"))
    assert (len(log), sum(t.ok is False for t in log)) == (862, 54)
    assert all(t.ok is not None and holds(t.before, 'today("2024-05-15")') for t in log[::20])
    assert len({t.group for t in log if t.ok is False}) == 14
