"""Checking a log in shards: workers find the verdicts, and one process lives through them.

A verdict depends on a rule and a transition alone, so any worker can find it. What becomes of the
rule depends on all that went before, and stays with the coordinator. A shard is checked against the
rules as they were when it left; a version that has appeared since is judged on its return.
"""

import copyreg
import io
import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.lifecycle import versions_to_check
from rulekit.beliefs.lookahead import CheckAhead, Found
from rulekit.engine.verdicts import Verdict, judge
from rulekit.language.program import Program
from rulekit.language.rules import Rule
from rulekit.language.states import Change, State, Transition
from rulekit.parallel import Workers, hire

MOST_AHEAD = 32
"""Shards that the coordinator holds at once. It could not keep more workers than this busy."""

_Panel = tuple[Rule, ...]
"""Rules with distinct names, which can be judged together."""


@contextmanager
def checking(jobs: int, ray: str | None) -> Iterator[CheckAhead]:
    """What `Store.take` needs to use workers, while they are hired. It is not for learning."""
    with hire(jobs, ray) as workers:
        yield partial(check_ahead, workers)


def check_ahead(
    workers: Workers, knowledge: Knowledge, chunks: Iterator[list[Transition]]
) -> Iterator[tuple[list[Transition], Found]]:
    """Each chunk in turn, with its verdicts. Others are with the workers meanwhile."""
    away: deque[tuple[list[Transition], Sequence[_Panel]]] = deque()

    def shards() -> Iterator[tuple[bytes, bytes]]:
        panels, brief = None, b""
        for chunk in chunks:
            if panels != (latest := _panels(knowledge)):
                panels, brief = latest, pickle.dumps((knowledge.definitions, latest))
            away.append((chunk, latest))
            yield brief, _packed(chunk)

    for reply in workers.map(_check, shards(), min(2 * workers.size, MOST_AHEAD)):
        chunk, panels = away.popleft()
        rules = (rule for panel in panels for rule in panel)
        yield chunk, dict(zip(rules, pickle.loads(reply), strict=True))


def _panels(knowledge: Knowledge) -> tuple[_Panel, _Panel]:
    """The first versions, which a worker need compile only once, and the later ones."""
    versions = [each for b in knowledge.beliefs.values() for each in versions_to_check(b).items()]
    first = tuple(rule for number, rule in versions if number == 1)
    return first, tuple(rule for number, rule in versions if number > 1)


def _check(shard: tuple[bytes, bytes]) -> bytes:
    """In a worker: for each rule in turn, its verdicts by index."""
    (definitions, panels), chunk = _read_brief(shard[0]), pickle.loads(shard[1])
    found: list[dict[int, Verdict]] = []
    alike: dict[Verdict, Verdict] = {}  # one object is shipped once
    for panel in filter(None, panels):
        by_name: dict[str, dict[int, Verdict]] = {rule.name: {} for rule in panel}
        for index, verdicts in enumerate(judge(definitions, panel, chunk, briefly=True)):
            for name, verdict in verdicts.items():
                by_name[name][index] = alike.setdefault(verdict, verdict)
        found += by_name.values()
    return _packed(found)


@lru_cache(maxsize=4)
def _read_brief(brief: bytes) -> tuple[Program, Sequence[_Panel]]:
    """The same objects for each shard, which the engine's caches know at a glance."""
    definitions, panels = pickle.loads(brief)
    return definitions, panels


def _by_fields(kind: type) -> Callable[[Any], tuple[type, tuple[Any, ...]]]:
    values = attrgetter(*(field.name for field in fields(kind)))
    return lambda instance: (kind, values(instance))


# Left to themselves, frozen dataclasses list their fields anew for each instance, in and out.
_REDUCERS: dict[type, Any] = {k: _by_fields(k) for k in (Transition, State, Verdict, Change)}


def _packed(value: object) -> bytes:
    pickler = pickle.Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {**copyreg.dispatch_table, **_REDUCERS}
    pickler.dump(value)
    return buffer.getvalue()
