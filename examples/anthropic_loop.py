"""An async tool loop on the Anthropic SDK, which checks and records each call itself.

    python examples/anthropic_loop.py MODEL "Refund order W1." "Refund order W2."

The SDK reads ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL. What is learned is kept in shop.ledger.
"""

import asyncio
import json
import sys

from anthropic import AsyncAnthropic
from shop import PARAMETERS, TOOLS

from rulekit.guard import Guard

MAX_TURNS = 10
SCHEMAS = [
    {"name": name, "description": tool.__doc__, "input_schema": PARAMETERS}
    for name, tool in TOOLS.items()
]


async def answer(guard, call):
    check = await guard.acheck(call.name, call.input)
    block = {"type": "tool_result", "tool_use_id": call.id}
    if not check.is_allowed:
        return block | {"content": check.message, "is_error": True}
    try:
        result = TOOLS[call.name](**call.input)
    except Exception as error:
        guard.record(check, error=error)
        return block | {"content": f"{error}\n{check.message}".strip(), "is_error": True}
    guard.record(check, result)
    return block | {"content": json.dumps(result)}


async def converse(client, model, guard, request):
    messages = [{"role": "user", "content": request}]
    for _ in range(MAX_TURNS):
        reply = await client.messages.create(
            model=model, max_tokens=1024, messages=messages, tools=SCHEMAS
        )
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return "".join(block.text for block in reply.content if block.type == "text")
        results = await asyncio.gather(*(answer(guard, call) for call in calls))
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": results})
    return "I could not finish."


async def main(model, *requests):
    async with AsyncAnthropic() as client:
        with Guard("shop.ledger") as guard:
            for request in requests:
                with guard.episode():
                    print(await converse(client, model, guard, request))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:])) if sys.argv[2:] else sys.exit(__doc__)
