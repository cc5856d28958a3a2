"""One conversation, written in each provider's form."""

import json

PROMPT = "You run a shop. The current time is 2024-05-15 15:00:00 EST."
ORDER = {"order_id": "W1", "status": "sent"}
CALLS = [
    ("get_order", {"order_id": "W1"}, json.dumps(ORDER)),
    ("cancel_order", {"order_id": "W1"}, "Error: already sent"),
]


def ask(*calls):
    """An assistant's message, from pairs of an id and an order."""
    listed = [
        {"id": id, "function": {"name": "get_order", "arguments": json.dumps({"order_id": order})}}
        for id, order in calls
    ]
    return {"role": "assistant", "content": None, "tool_calls": listed}


def tell(id, order, status="sent"):
    content = json.dumps({"order_id": order, "status": status})
    return {"role": "tool", "tool_call_id": id, "content": content}


def chat(calls=CALLS):
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": "Cancel it."}]
    for n, (name, arguments, result) in enumerate(calls):
        function = {"name": name, "arguments": json.dumps(arguments)}
        messages += [
            {"role": "assistant", "tool_calls": [{"id": f"c{n}", "function": function}]},
            {"role": "tool", "tool_call_id": f"c{n}", "content": result},
        ]
    return messages


def legacy():
    messages = chat([])
    for name, arguments, result in CALLS:
        call = {"name": name, "arguments": json.dumps(arguments)}
        messages += [
            {"role": "assistant", "content": None, "function_call": call},
            {"role": "function", "name": name, "content": result},
        ]
    return messages


def items():
    found = [{"role": "user", "content": [{"type": "input_text", "text": "Cancel it."}]}]
    for n, (name, arguments, result) in enumerate(CALLS):
        call = {"id": f"fc{n}", "call_id": f"c{n}", "name": name}
        found += [
            {"type": "function_call", **call, "arguments": json.dumps(arguments)},
            {"type": "function_call_output", "call_id": f"c{n}", "output": result},
        ]
    return found


def blocks():
    messages = [{"role": "user", "content": "Cancel it."}]
    for n, (name, arguments, result) in enumerate(CALLS):
        use = {"type": "tool_use", "id": f"c{n}", "name": name, "input": arguments}
        text = [{"type": "text", "text": result.removeprefix("Error: ")}]
        told = {"type": "tool_result", "tool_use_id": f"c{n}", "content": text}
        messages += [
            {"role": "assistant", "content": [{"type": "text", "text": "One moment."}, use]},
            {"role": "user", "content": [told | {"is_error": result.startswith("Error")}]},
        ]
    return messages


def steps(log):
    """Transitions apart from the names of their episodes."""
    return [(t.step, t.before, t.action, t.after, t.ok, t.error) for t in log]


def holds(state, fact):
    return fact in state.listing()
