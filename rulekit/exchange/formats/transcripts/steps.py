"""Adding up what a transcript's replies say, into the states around each of its commands."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rulekit.exchange.formats.base import Step
from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.history import History
from rulekit.language.reports import Report
from rulekit.language.situation import Situation
from rulekit.language.states import State
from rulekit.language.vocabulary import Vocabulary

MALFORMED, UNOBSERVED = "malformed command", "unobserved"


class Move(NamedTuple):
    """A command and its reply, once read. `report` is None if the reply could not be."""

    action: Fact
    report: Report | None
    error: str | None = None

    @classmethod
    def unparsed(cls, command: str, report: Report | None, action: Fact | None = None) -> "Move":
        """A command that the vocabulary lacks is malformed, unless the world carried it out."""
        error = UNOBSERVED if report and report.ok else MALFORMED
        return cls(action or Fact("command", (command,)), report, error)


def steps_of(
    vocabulary: Vocabulary, opening: Report | None, moves: Iterable[Move]
) -> Iterator[Step]:
    """One step for each move. One whose reply was not read is no evidence, and blanks the state."""
    memory, history = _Memory(vocabulary, opening), History()
    for action, report, error in moves:
        before, past = memory.state, history.facts(action)
        memory.update(report, action)
        ok = False if error == MALFORMED else report and report.ok
        error = error or (None if report else UNOBSERVED)
        yield Step(_with(before, past), action, _with(memory.state, past), ok, error)
        history.add(action, ok)


class _Memory:
    """A situation that also knows when it may have missed a thing."""

    def __init__(self, vocabulary: Vocabulary, opening: Report | None) -> None:
        self._vocabulary, self._situation = vocabulary, Situation(vocabulary)
        self._situation.update(opening or Report())
        listed = set(vocabulary.things_in(opening.true if opening else ()).values())
        types = filter(vocabulary.is_entity_type, vocabulary.types)
        self._unlisted = frozenset(Pattern(name, (ANY,)) for name in types if name not in listed)
        self._has_missed = opening is None
        self._refresh()

    def update(self, report: Report | None, action: Fact) -> None:
        if report is None:
            self._situation.forget()
            self._has_missed = True
        elif report == Report(ok=False):
            return
        else:
            self._situation.update(self._sober(report, action), action)
        self._refresh()

    def _sober(self, report: Report, action: Fact) -> Report:
        """A thing does not exist for having been named in a command that failed."""
        if report.ok is not False:
            return report
        unseen = set(action.args).difference(*(fact.args for fact in self.state.true))
        true = frozenset(fact for fact in report.true if unseen.isdisjoint(fact.args))
        false = frozenset(fact for fact in report.false if unseen.isdisjoint(fact.args))
        return Report(true, false, report.ok)

    def _refresh(self) -> None:
        state = self._situation.state
        doubts = self._unlisted if self._has_missed else frozenset()
        self.state = replace(state, unknown=state.unknown | doubts)


def _with(state: State, facts: set[Fact]) -> State:
    return replace(state, true=state.true | facts)
