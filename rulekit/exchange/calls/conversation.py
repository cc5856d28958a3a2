"""One episode of tool calls: what its results have revealed, and what it has tried."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from rulekit.exchange.calls.call import Call, Reply, decoded
from rulekit.exchange.calls.envelopes import opened, payload
from rulekit.exchange.calls.fields import Field, Fields, of_arguments, of_result
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.names import main_words, only_reads, tool_name
from rulekit.exchange.calls.numbering import Numbering
from rulekit.exchange.calls.outcomes import error_in, kind_of_error, tells_of_a_veto
from rulekit.exchange.calls.values import NO_SECRETS, Json, Secrets, cleaned, digest, redacted
from rulekit.language.facts import ANY, EVERYTHING, Fact, Pattern, Value
from rulekit.language.history import SCOPES, SUCCEEDED, TODAY, History
from rulekit.language.states import State, is_evidence

_UNKNOWN = frozenset([EVERYTHING])
_CALLED_WITH = Pattern(SUCCEEDED, (ANY, ANY))
_ISSUING = ("create_", "generate_", "issue_", "new_", "refresh_")


@dataclass(frozen=True, slots=True)
class Pending:
    """A call that has no reply yet, and the state in which it is made."""

    action: Fact
    before: State
    arguments: dict[str, Json] | None
    """None if they were malformed."""
    context: Field
    revealed: Fields
    secrets: Secrets


class Answered(NamedTuple):
    after: State
    ok: bool | None
    error: str | None


class Conversation:
    """Ask about each call, and then answer it. Calls in parallel are all asked first.

    Asking changes nothing, so a call that is never made needs no answer.
    """

    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._revealed: Fields = {}
        self._history = History()
        self._handled: set[Fact] = set()
        self._secrets = NO_SECRETS
        self._numbering = Numbering(mapping)

    def ask(self, call: Call, today: str | None = None) -> Pending:
        """`today` is a date in ISO form, if the log or the clock gives one."""
        raw = {} if call.arguments in (None, "") else decoded(call.arguments)
        tool = tool_name(call.tool)
        name = f"call_{digest([tool, cleaned(raw, self._mapping)])}"
        secrets = self._secrets.and_those_in(raw, self._mapping)
        value = cleaned(raw, self._mapping, secrets)
        arguments = self._numbering.in_call(tool, value) if isinstance(value, dict) else None
        action = Fact(tool, (name,))
        context = of_arguments(name, arguments or {}, self._mapping)
        context.facts |= self._history.facts(action) | self._handled
        context.complete |= {*SCOPES, _CALLED_WITH}
        if today := today or self._mapping.today:
            context.facts.add(Fact(TODAY, (today,)))
            context.complete.add(Pattern(TODAY, (ANY,)))
        revealed = dict(self._revealed)
        return Pending(action, _state(context, revealed), arguments, context, revealed, secrets)

    def answer(self, pending: Pending, reply: Reply | None) -> Answered:
        """The state afterwards holds this reply, and none that came while the call was pending."""
        action, arguments = pending.action, pending.arguments
        self._secrets |= pending.secrets
        if reply is None or tells_of_a_veto(str(reply.content)):
            self._history.add(action, None)
            return Answered(pending.before, None, "unobserved")
        reply = opened(reply)
        content = reply.content
        self._secrets = self._secrets.and_those_in(content, self._mapping)
        if (message := error_in(action.name, content, reply.is_error, self._mapping)) is not None:
            message = self._secrets.hidden(message)
            kind = "malformed call" if arguments is None else kind_of_error(message)
            self._history.add(action, False if is_evidence(kind) else None)
            return Answered(pending.before, False, kind)
        self._history.add(action, True)
        subjects = _subjects(arguments or {}, self._mapping)
        self._handled.update(Fact(SUCCEEDED, (action.name, each)) for each in subjects)
        result = self._numbering.in_result(
            action.name, arguments or {}, self._kept(action.name, payload(content))
        )
        news = of_result(action.name, arguments or {}, result, self._mapping)
        self._revealed |= news
        return Answered(_state(pending.context, pending.revealed | news), True, None)

    def _kept(self, tool: str, content: object) -> Json:
        if not (content and isinstance(content, str) and _gives_secret(tool, self._mapping)):
            return cleaned(content, self._mapping, self._secrets)
        self._secrets |= Secrets([content])
        return redacted(content)


def _gives_secret(tool: str, mapping: Mapping) -> bool:
    """Whether a tool is named after a redacted field that it returns, as `get_api_key` is."""
    words = main_words(tool)
    is_named = any(mapping.is_redacted("_".join(words[n:])) for n in range(len(words)))
    return is_named and (only_reads(tool) or tool.startswith(_ISSUING))


def _subjects(arguments: dict[str, Json], mapping: Mapping) -> list[Value]:
    """What a call is about: its ids, or else its one-word texts, such as a path or a name."""
    ids = [v for key, v in arguments.items() if mapping.is_id(key) and isinstance(v, Value)]
    return ids or [v for v in arguments.values() if isinstance(v, str) and len(v.split()) == 1]


def _state(context: Field, revealed: Fields) -> State:
    fields = (context, *revealed.values())
    true = frozenset(chain.from_iterable(field.facts for field in fields))
    complete = frozenset(chain.from_iterable(field.complete for field in fields))
    return State(true, unknown=_UNKNOWN, complete=complete)
