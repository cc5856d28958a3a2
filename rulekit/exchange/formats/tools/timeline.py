"""Calls and their replies, each at its time, as the steps of an episode."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import heappop, heappush

from rulekit.exchange.calls.call import Call, Reply
from rulekit.exchange.calls.conversation import Conversation, Pending
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.formats.base import Step


@dataclass(slots=True)
class Exchange:
    """`start` and `end` are on any clock. `reply` is None if the log has none."""

    call: Call
    start: int
    end: int
    reply: Reply | None = None
    today: str | None = None


def steps_of(exchanges: Iterable[Exchange], mapping: Mapping) -> list[Step]:
    """A step for each call, in order of start. A call sees the replies that had come by then."""
    conversation = Conversation(mapping)
    kept = (each for each in exchanges if not mapping.is_ignored(each.call.tool))
    waiting: list[tuple[int, int, Pending, Reply | None]] = []
    steps: dict[int, Step] = {}

    def answer_first() -> None:
        _, number, pending, reply = heappop(waiting)
        steps[number] = Step(pending.before, pending.action, *conversation.answer(pending, reply))

    for number, exchange in enumerate(sorted(kept, key=lambda each: each.start)):
        while waiting and waiting[0][0] <= exchange.start:
            answer_first()
        pending = conversation.ask(exchange.call, exchange.today)
        heappush(waiting, (exchange.end, number, pending, exchange.reply))
    while waiting:
        answer_first()
    return [steps[number] for number in sorted(steps)]
