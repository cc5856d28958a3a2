"""What an episode has done so far, as facts about the action that comes next."""

from rulekit.language.facts import ANY, Fact, Pattern

FAILED_BEFORE = Fact("failed_before")
"""This identical action has failed, and has not worked since."""

SUCCEEDED_BEFORE = Fact("succeeded_before")
SUCCEEDED = "succeeded"

TODAY = "today"
"""The name of the fact that gives the date, where a log or a clock has one."""

SCOPES = frozenset(
    [
        Pattern(FAILED_BEFORE.name),
        Pattern(SUCCEEDED_BEFORE.name),
        *(Pattern(name, (ANY,)) for name in ("called", SUCCEEDED, "succeeded_since")),
    ]
)
"""All that a history says. It is never in doubt."""


class History:
    """The facts of a step are the same before and after it, so no rule has to explain them."""

    def __init__(self) -> None:
        self._named: set[Fact] = set()
        self._worked: set[Fact] = set()
        self._since_failure: dict[Fact, set[str]] = {}

    def facts(self, action: Fact) -> set[Fact]:
        facts = set(self._named)
        if action in self._worked:
            facts.add(SUCCEEDED_BEFORE)
        if (since := self._since_failure.get(action)) is not None:
            facts |= {FAILED_BEFORE, *(Fact("succeeded_since", (name,)) for name in since)}
        return facts

    def add(self, action: Fact, ok: bool | None) -> None:
        """`ok` is None for a step that is no evidence, such as a time-out."""
        self._named.add(Fact("called", (action.name,)))
        if ok:
            self._named.add(Fact(SUCCEEDED, (action.name,)))
            self._worked.add(action)
            self._since_failure.pop(action, None)
            for names in self._since_failure.values():
                names.add(action.name)
        elif ok is False:
            self._since_failure[action] = set()
