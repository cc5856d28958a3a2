"""A tool loop on the OpenAI SDK, guarded with the decorator. Each request is one conversation.

    python examples/openai_loop.py MODEL "Refund order W1." "Refund order W2."

The SDK reads OPENAI_API_KEY and OPENAI_BASE_URL. What is learned is kept in shop.ledger.
"""

import json
import sys

from openai import OpenAI
from shop import PARAMETERS, TOOLS

from rulekit.guard import Guard

MAX_TURNS = 10
SCHEMAS = [
    {
        "type": "function",
        "function": {"name": name, "description": tool.__doc__, "parameters": PARAMETERS},
    }
    for name, tool in TOOLS.items()
]


def converse(client, model, tools, request):
    messages = [{"role": "user", "content": request}]
    for _ in range(MAX_TURNS):
        reply = client.chat.completions.create(model=model, messages=messages, tools=SCHEMAS)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls:
            try:
                arguments = json.loads(call.function.arguments)
                result = json.dumps(tools[call.function.name](**arguments))
            except Exception as error:  # a veto is one more error, and says what to change
                result = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return "I could not finish."


def main(model, *requests):
    with OpenAI() as client, Guard("shop.ledger") as guard:
        tools = {name: guard.tool(tool) for name, tool in TOOLS.items()}
        for request in requests:
            with guard.episode():
                print(converse(client, model, tools, request))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[2:] else sys.exit(__doc__)
