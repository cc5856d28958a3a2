"""OpenTelemetry spans, as OTLP JSON and as SDKs print them."""

import json

import pytest

from rulekit import InputError, read_log
from tests.exchange.talk import CALLS, ORDER, chat, holds, steps

NOON = 1_715_774_400


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(typed, value))}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def pairs(attributes):
    return [{"key": key, "value": typed(value)} for key, value in attributes.items()]


def span(start, end, attributes, *, trace="a1", error=None, name="work", **more):
    return {
        "traceId": trace,
        "spanId": f"{start}{end}",
        "name": name,
        "startTimeUnixNano": str((NOON + start) * 10**9),
        "endTimeUnixNano": str((NOON + end) * 10**9),
        "attributes": pairs(attributes),
        "status": {} if error is None else {"code": 2, "message": error},
    } | more


def tool(name, arguments, result=None):
    found = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    content = {"gen_ai.tool.call.arguments": arguments, "gen_ai.tool.call.result": result}
    return found | {key: value for key, value in content.items() if value is not None}


def export(*spans):
    resource = {"attributes": pairs({"service.name": "shop"})}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": list(spans)}]}]}


def printed(second, attributes, **more):
    """As Python's ConsoleSpanExporter prints a span."""
    fields = {
        "name": "work",
        "context": {"trace_id": "0xa1", "span_id": f"0x{second}"},
        "start_time": f"2024-05-15T12:00:0{second}.000000Z",
        "end_time": f"2024-05-15T12:00:0{second}.500000Z",
        "status": {"status_code": "UNSET"},
        "attributes": attributes,
    }
    return json.dumps(fields | more, indent=4) + "\n"


def model_span(start, sent, received):
    messages = {"gen_ai.input.messages": sent, "gen_ai.output.messages": received}
    return span(start, start + 1, {"gen_ai.operation.name": "chat"} | messages)


ASKED = json.dumps({"order_id": "W1"})
LOOK = span(1, 2, tool("get_order", ASKED, json.dumps(ORDER)))
CANCEL = span(3, 4, tool("cancel_order", {"order_id": "W1"}), error="already sent")
PARTS = [
    {"role": role, "parts": [part | {"id": f"c{n}"}]}
    for n, (name, arguments, result) in enumerate(CALLS)
    for role, part in (
        ("assistant", {"type": "tool_call", "name": name, "arguments": arguments}),
        ("tool", {"type": "tool_call_response", "response": result}),
    )
]
INFERENCE = {"openinference.span.kind": "TOOL", "input.value": ASKED}
FORMS = {
    "otlp": json.dumps(export(CANCEL, span(0, 9, {}), LOOK), indent=1),
    "an export on each line": [export(CANCEL), {"resourceSpans": []}, export(LOOK), export(LOOK)],
    "through a data frame": json.dumps(export(LOOK, CANCEL)).replace('"code": 2', '"code": 2.0'),
    "two layers": [export(LOOK, LOOK | {"spanId": "f", "parentSpanId": "12"}, CANCEL)],
    "console": printed(1, tool("get_order", ASKED, json.dumps(ORDER)))
    + printed(
        2,
        tool("cancel_order", ASKED),
        status={"status_code": "ERROR", "description": "ValueError: already sent"},
        events=[{"name": "exception", "attributes": {"exception.message": "already sent"}}],
    ),
    "openinference": printed(1, INFERENCE | {"tool.name": "get_order", "output.value": ORDER})
    + printed(2, INFERENCE | {"output.value": "Error: already sent"}, name="cancel_order"),
    "only the model's spans": [
        export(*(model_span(n, PARTS[:n], PARTS[n : n + 1] or [{"role": "ai"}]) for n in (0, 2, 4)))
    ],
    "content in the model's spans": [
        export(
            *(
                span(n, n + 1, tool(call[0], None) | {"gen_ai.tool.call.id": f"c{n}"})
                for n, call in enumerate(CALLS)
            ),
            model_span(5, json.dumps(PARTS), '[{"role": "assis'),
        )
    ],
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_spans_give_the_steps_that_the_conversation_does(read, content):
    assert steps(read(content)) == steps(read([{"messages": chat()}]))


def test_a_trace_is_an_episode_unless_a_conversation_joins_traces(read):
    other = CANCEL | {"traceId": "b2"}
    assert [t.episode[:3] for t in read([export(LOOK, other)])] == ["a1-", "b2-"]
    named = {"gen_ai.conversation.id": "talk", "task.id": 4}
    roots = [span(0, 9, named, trace=trace) for trace in ("a1", "b2")]
    log = read([export(LOOK, other, *roots)])
    assert [(t.episode[:5], t.step, t.group) for t in log] == [("talk-", 0, 4), ("talk-", 1, 4)]


@pytest.mark.parametrize(("start", "sees"), [(1, False), (2, True)])
def test_a_call_sees_only_the_spans_that_had_ended(read, start, sees):
    _, cancel = read([export(LOOK, span(start, 5, tool("cancel_order", ASKED, "done")))])
    assert holds(cancel.before, 'status("W1", sent)') is sees


def test_a_time_out_is_no_evidence(read):
    slow = tool("get_order", ASKED) | {"error.type": "TimeoutError"}
    [step] = read([export(span(1, 2, slow, error="gave up"))])
    assert (step.ok, step.is_evidence) == (False, False)


def test_calls_without_recorded_arguments_are_not_taken_for_repeats(read, caplog):
    first, second = read([export(*(span(n, n, tool("pay", None), error="no") for n in (1, 2)))])
    assert first.action != second.action
    assert not holds(second.before, "failed_before")
    assert "no call's arguments were recorded" in caplog.text


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (CANCEL | {"traceId": ""}, "log:2: a span has no trace id"),
        (CANCEL | {"startTimeUnixNano": "soon"}, "log:2: the span `work` has no start time"),
        (CANCEL | {"attributes": 3}, "log:2: `attributes` must be an object or a list"),
        ({"level": "info"}, "log:2: expected a span"),
    ],
)
def test_a_bad_span_is_named_and_skipped_only_on_request(read, bad, message):
    with pytest.raises(InputError, match=message):
        read([LOOK, bad])
    assert len(read([LOOK, bad], skip_unreadable=True)) == 1


def test_the_real_dumps(outside_data):
    log = read_log(outside_data("otel/OPENAI_trace.json").parent)
    assert (len(log), len({t.episode for t in log})) == (10, 4)
    assert {t.action.name for t in log if t.step == 1} == {"write_file"}
    assert all(t.ok and holds(t.before, 'today("2025-09-16")') for t in log)
