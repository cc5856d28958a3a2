"""Adding up what a transcript's replies say, into the states around each of its commands."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from rulekit.exchange.formats.base import Step
from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.history import History
from rulekit.language.reports import Report
from rulekit.language.situation import Situation
from rulekit.language.states import State
from rulekit.language.vocabulary import NAMED, Vocabulary

MALFORMED, UNOBSERVED = "malformed command", "unobserved"

_BARE_REFUSAL = Report(ok=False)


class Move(NamedTuple):
    """A command and its reply, once read. `report` is None if the reply could not be.

    `given` is what earlier replies imply for this command, and none of them said.
    """

    action: Fact
    report: Report | None
    error: str | None = None
    given: Report | None = None

    @classmethod
    def unparsed(cls, command: str, report: Report | None, action: Fact | None = None) -> "Move":
        """A command that the vocabulary lacks is malformed, unless the world carried it out."""
        error = UNOBSERVED if report and report.ok else MALFORMED
        return cls(action or Fact("command", (command,)), report, error)


def steps_of(
    vocabulary: Vocabulary,
    opening: Report | None,
    moves: Iterable[Move],
    listed: Collection[str] = (),
) -> Iterator[Step]:
    """One step for each move. One whose reply was not read is no evidence, and blanks the state.

    The opening names every thing of the types that are `listed`. Of the others there may be more.
    """
    situation, history = Situation(vocabulary), History()
    situation.update(opening or Report())
    strangers = _strangers(vocabulary, listed if opening else ())
    state = situation.state
    for action, report, error, given in moves:
        if given:
            situation.update(given)
        before = situation.state if given else state
        if report is None:
            situation.forget()
        else:
            situation.update(_without_phantoms(report, action, before), action)
        state = before if report == _BARE_REFUSAL else situation.state
        ok = False if error == MALFORMED else report.ok if report else None
        past = history.facts(action)
        first, then = (
            State(s.true | past, s.false, s.unknown | strangers) for s in (before, state)
        )
        yield Step(first, action, then, ok, error or (None if report else UNOBSERVED))
        history.add(action, None if error == MALFORMED else ok)


def _strangers(vocabulary: Vocabulary, listed: Collection[str]) -> set[Pattern]:
    """What is unknown of things not yet seen, so that meeting one is no change in the world."""
    settled = {kind for name in listed for kind in vocabulary.lineage(name)}
    types = (name for name in vocabulary.types if vocabulary.is_entity_type(name))
    return {
        *(Pattern(name, (ANY,)) for name in types if name not in settled),
        *(Pattern(name, (ANY, ANY)) for name in vocabulary.fluents_that_are(NAMED)),
    }


def _without_phantoms(report: Report, action: Fact, before: State) -> Report:
    """A thing does not exist for having been named in a command that failed."""
    if report.ok is not False or report == _BARE_REFUSAL:
        return report
    unseen = set(action.args).difference(*(fact.args for fact in before.true))
    true = frozenset(fact for fact in report.true if unseen.isdisjoint(fact.args))
    false = frozenset(fact for fact in report.false if unseen.isdisjoint(fact.args))
    return Report(true, false, ok=False)
