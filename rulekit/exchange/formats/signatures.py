"""What planning traces say beyond their facts: how names are spelt, and which are types.

A rule cannot spell `pick-up`, so a declaration keeps that as its description, for the PDDL export:
`action pick_up(any) "pick-up"`.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Self

from rulekit.exchange.lines import Line
from rulekit.language.facts import Fact, Signature
from rulekit.language.program import Program
from rulekit.language.states import State, Transition
from rulekit.language.vocabulary import BUILT_IN_TYPES, Declaration, Parameter, Type


class LoggedName(str):
    """A name, which also knows the text that it was read from and whether that was a type."""

    logged: str
    is_type = False

    @classmethod
    def of(cls, name: str, logged: str) -> Self:
        made = cls(name)
        made.logged = logged
        return made


def logged_name(declared: Type | Declaration) -> str:
    """The description, if that is only the name with hyphens."""
    is_spelling = declared.description.replace("-", "_") == declared.name
    return declared.description if is_spelling else declared.name


def signature_of(
    lines: Iterable[Line], earlier: Iterable[Transition], known: Program
) -> Program | None:
    """The declarations that a ledger lacks, where traces have hyphens or types to keep.

    Declaring one name closes the vocabulary, so all are declared, and those of later logs too.
    A vocabulary that came from elsewhere is left alone. `lines` is gone through twice at most.
    """
    declared = list(known.vocabulary)
    is_begun = any(map(_keeps_something, declared)) and all(map(_could_be_from_traces, declared))
    if known.derivations or not (is_begun if declared else any(map(_is_from_a_trace, lines))):
        return None
    fluents, actions = _names_in(chain(lines, earlier))
    items = [*_declared("fluent", fluents), *_declared("action", actions)]
    has_two_arities = len(set(map(_key, items))) < len(items)  # which cannot be declared
    if has_two_arities or not (is_begun or any(map(_keeps_something, items))):
        return None
    taken = set(map(_key, declared))
    return Program.of(item for item in items if _key(item) not in taken)


def _is_from_a_trace(line: Line) -> bool:
    return isinstance(line.action.name, LoggedName)


def _names_in(
    steps: Iterable[Line | Transition],
) -> tuple[dict[Signature, str], dict[Signature, str]]:
    """The name of each fluent and each action, as it was first read or else as a type."""

    def note(names: dict[Signature, str], facts: Iterable[Fact]) -> None:
        for name, args in facts:
            if (name, len(args)) not in names or getattr(name, "is_type", False):
                names[name, len(args)] = name

    fluents: dict[Signature, str] = {}
    actions: dict[Signature, str] = {}
    last = State()
    for step in steps:
        note(actions, [step.action])
        for state in filter(None, (step.before, step.after)):
            if state is not last:
                note(fluents, chain(state.true - last.true, state.false - last.false))
                last = state
    return fluents, actions


def _declared(keyword: str, names: Mapping[Signature, str]) -> Iterator[Type | Declaration]:
    for (_, arity), name in sorted(names.items()):
        logged = getattr(name, "logged", name)
        description = "" if logged == name else logged
        is_type = keyword == "fluent" and arity == 1 and getattr(name, "is_type", False)
        if is_type and name not in BUILT_IN_TYPES:
            yield Type(str(name), description=description)
        else:
            yield Declaration(keyword, str(name), (Parameter("any"),) * arity, description)


def _key(item: Type | Declaration) -> tuple[str, str]:
    return "fluent" if isinstance(item, Type) else item.keyword, item.name


def _keeps_something(item: Type | Declaration) -> bool:
    return isinstance(item, Type) or bool(item.description)


def _could_be_from_traces(item: Type | Declaration) -> bool:
    if isinstance(item, Type):
        is_bare = not item.parent and not item.members
    else:
        is_bare = not item.trait and set(item.parameters) <= {Parameter("any")}
    return is_bare and item.description in ("", logged_name(item))
