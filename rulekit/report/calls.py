"""An action as a person would know it: a tool call with its arguments, not its digest."""

from collections import defaultdict
from collections.abc import Sequence

from rulekit.language.facts import Fact, Value, all_about, format_value
from rulekit.language.states import State

_CALL = "call_"
_MAX_DEPTH = 8

_Facts = dict[Value, list[Fact]]


def call_of(action: Fact, state: State) -> str | None:
    """The name under which a tool call's arguments are listed. None for any other action."""
    is_call = could_be_call(action) and all_about(action.args[0]) in state.complete
    return str(action.args[0]) if is_call else None


def could_be_call(action: Fact) -> bool:
    args = action.args
    return len(args) == 1 and isinstance(args[0], str) and args[0].startswith(_CALL)


def is_part_of(value: object, call: str) -> bool:
    return isinstance(value, str) and (value == call or value.startswith(f"{call}."))


def spelt_out(action: Fact, state: State) -> str:
    """`state` is the one before the call's first use, when no result describes it yet."""
    if not (call := call_of(action, state)):
        return str(action)
    facts: _Facts = defaultdict(list)
    for fact in state.true:
        if len(fact.args) > 1 and is_part_of(fact.args[0], call):
            facts[fact.args[0]].append(fact)
    return f"{action.name}({_members(call, facts, 0)})"


def _members(subject: Value, facts: _Facts, depth: int) -> str:
    """Plain values come first, since a long call is cut short at its end."""
    fields: dict[str, list[Value]] = defaultdict(list)
    for name, (_, *keys, value) in facts[subject]:
        fields[".".join(map(str, (name, *keys)))].append(value)
    texts = (f"{name}={_listed(values, facts, depth)}" for name, values in fields.items())
    return ", ".join(sorted(texts, key=lambda text: ("{" in text, "_id=" not in text, text)))


def _listed(values: Sequence[Value], facts: _Facts, depth: int) -> str:
    ordered = sorted(values, key=lambda value: (len(str(value)) * (value in facts), str(value)))
    texts = [
        f"{{{_members(value, facts, depth + 1)}}}"
        if value in facts and depth < _MAX_DEPTH
        else format_value(value)
        for value in ordered
    ]
    is_list = len(values) > 1 or (values[0] in facts and str(values[0]).endswith("]"))
    return f"[{', '.join(texts)}]" if is_list else texts[0]
