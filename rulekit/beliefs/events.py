"""The records of a ledger. All that is believed follows from reading them in order.

A *position* is a transition's place in the ledger, counted from 0. These classes are the stored
format: a change to one needs a migration.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from rulekit.engine.verdicts import Binding, Finding
from rulekit.language.rules import Rule
from rulekit.language.states import Transition


class Status(StrEnum):
    CANDIDATE = "candidate"
    COMMITTED = "committed"
    DEMOTED = "demoted"
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Configured:
    """The gate's thresholds. Always the first record."""

    supports: int
    independent: int
    noise: float | None = None
    alpha: float = 0.05
    floor: float = 0.6


@dataclass(frozen=True, slots=True)
class Defined:
    """The vocabulary, derived predicates and policies, in full, as rule text."""

    text: str


@dataclass(frozen=True, slots=True)
class Imported:
    """A log was taken in, so that the same lines are never counted twice."""

    file: str
    lines: int
    digest: str


@dataclass(frozen=True, slots=True)
class Adopted:
    """The ledger began with a pack. Its rules follow as proposals; this has the rest of it."""

    origin: str
    digest: str
    sightings: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Decided:
    """A decision, the version of each rule that shaped it, and the positions of its memories."""

    episode: str | int
    step: int
    purpose: str
    action: str | None
    rules: dict[str, int]
    memories: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Acted:
    """All that a run needs to go through one of its steps again. It is no evidence.

    It is written as soon as the step is taken, even if the transition waits for a later look.
    """

    episode: str
    step: int
    choices: list[dict[str, Any]]
    """Any vetoes and then the action, under the world's own names, with what a model said."""
    before: str
    after: str
    """Digests of what the world showed."""
    consulted: tuple[int, ...]
    """How many records the ledger had each time that the actor was asked for this step."""
    questions: int
    has_guessed: bool
    """What was left of the episode's questions, and whether one had asked for a way to the goal."""
    probed: list[str] | None


@dataclass(frozen=True, slots=True)
class Ended:
    """A run is done with an episode. `success` is None if it was interrupted and given up."""

    episode: str
    success: bool | None
    steps: int


@dataclass(frozen=True, slots=True)
class Observed:
    transition: Transition


@dataclass(frozen=True, slots=True)
class Surprised:
    """The kinds of result of a transition that no sound rule foresaw."""

    position: int
    kinds: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Proposed:
    """A new rule. Its evidence starts after `origin`, or at the beginning if it has none."""

    rule: Rule
    author: str
    origin: int | None
    reason: str


@dataclass(frozen=True, slots=True)
class Opened:
    """A rule's sequential tests begin, or begin again. They may use this portion of alpha."""

    name: str
    portion: float


@dataclass(frozen=True, slots=True)
class Judged:
    """A verdict. The bindings are those of the first version's variables."""

    name: str
    version: int
    position: int
    finding: Finding
    bindings: tuple[Binding, ...] = ()
    independent: bool | None = None
    mistakes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Narrowed:
    """A new version. `rebound` has the supports whose bindings changed; none left means lost."""

    rule: Rule
    position: int
    reason: str
    rebound: dict[int, tuple[Binding, ...]]


@dataclass(frozen=True, slots=True)
class Superseded:
    """All of a rule's support so far stops counting."""

    name: str
    position: int
    reason: str


@dataclass(frozen=True, slots=True)
class Moved:
    """A change of status, with the positions of the transitions that justify it."""

    name: str
    position: int | None
    status: Status
    reason: str
    evidence: tuple[int, ...]
    unexplained: bool = False


@dataclass(frozen=True, slots=True)
class Succeeded:
    """A committed rule takes the place of a retired one."""

    name: str
    position: int
    predecessor: str


@dataclass(frozen=True, slots=True)
class Asked:
    """A step of an irreversible experiment was put up for approval. Requests are numbered from 1.

    It was asked `of` a callback, a terminal or nobody. The other fields are as in `Spent`.
    """

    request: int
    of: str
    episode: str
    step: int
    position: int
    name: str
    action: str
    purpose: str
    rules: dict[str, int]
    cost: float


@dataclass(frozen=True, slots=True)
class Answered:
    """What came of a request. With a `fault`, the answer is no because none could be had."""

    request: int
    granted: bool
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Spent:
    """A step of an experiment took a marked action, when the ledger had `position` transitions.

    `name` is the action's, and `rules` has the version of each rule behind the step.
    """

    episode: str
    step: int
    position: int
    name: str
    action: str
    purpose: str
    rules: dict[str, int]
    cost: float
    irreversible: bool


@dataclass(frozen=True, slots=True)
class Edit:
    """What a person did to the ledger: who, why, and when, in ISO 8601."""

    author: str
    reason: str
    time: str


@dataclass(frozen=True, slots=True)
class Added(Edit):
    """It follows the records of these rules and policies, and of any definitions."""

    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Withdrawn(Edit):
    """The next record retires this rule, or leaves this policy out of the definitions."""

    name: str


@dataclass(frozen=True, slots=True)
class Struck(Edit):
    """These transitions were misread, and are no evidence. The rules concerned are reheard."""

    positions: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Reinstated(Edit):
    """These struck transitions are evidence again. The rules concerned are reheard."""

    positions: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Reheard:
    """A rule goes back to its first version and no evidence, to live through the ledger again.

    Until it is `Settled`, its records say what would have happened at their positions, and not what
    did. A narrowing to a version that it has had before takes that version's number.
    """

    name: str


@dataclass(frozen=True, slots=True)
class Settled:
    """Where a rehearing leaves a rule, from now on.

    If that is not at its latest version, it gains one with the text at which it ended.
    """

    name: str
    status: Status
    reason: str


Event = (
    Configured
    | Defined
    | Imported
    | Adopted
    | Decided
    | Acted
    | Ended
    | Observed
    | Surprised
    | Proposed
    | Opened
    | Judged
    | Narrowed
    | Superseded
    | Moved
    | Succeeded
    | Asked
    | Answered
    | Spent
    | Added
    | Withdrawn
    | Struck
    | Reinstated
    | Reheard
    | Settled
)
