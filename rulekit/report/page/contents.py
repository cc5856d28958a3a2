"""All that a page shows, as JSON data, with an account of what it leaves out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from rulekit.beliefs.events import Added, Edit, Reinstated, Struck, Withdrawn
from rulekit.beliefs.knowledge import Knowledge
from rulekit.beliefs.store import Store
from rulekit.language.episodes import episode_meant
from rulekit.language.program import Program
from rulekit.report.page import timeline
from rulekit.report.page.chronicle import Chronicle, Episode
from rulekit.report.page.decisions import deliberation
from rulekit.report.page.lists import Lister
from rulekit.report.page.lives import Fall, Life
from rulekit.report.page.records import Records, records_of
from rulekit.report.page.rules import dossier, witnesses
from rulekit.report.page.selection import select
from rulekit.report.page.steps import Stepper
from rulekit.report.page.text import shown, shown_lines
from rulekit.report.page.timeline import Axis, Drift

_ITEMS = 100  # of one list: a state's facts, a step's changes, a rule's history


def contents(store: Store, *, room: int | None, episodes: Iterable[str | int]) -> dict[str, Any]:
    """With `room` for so many transitions beside the named episodes, or else for everything."""
    knowledge, records = store.knowledge, records_of(store)
    chronicle, lister = Chronicle(records.skim()), Lister(None if room is None else _ITEMS)
    axis = Axis(chronicle)
    drifts = timeline.drifts(chronicle, axis, knowledge)
    counted = [at for belief in knowledge.beliefs.values() for at in witnesses(belief)]
    named, essential = _named(chronicle, episodes), [*counted, *knowledge.struck]
    if room is None:
        kept = set(range(len(chronicle.entries)))
    else:
        kept = select(chronicle, room, named=named, essential=essential, drifts=drifts)
    steps = Stepper(records, chronicle, knowledge, lister).steps(kept)
    rules = [
        dossier(belief, chronicle, kept, lister.limit)
        | {"lane": timeline.lane(chronicle.lives[name], axis)}
        for name, belief in knowledge.beliefs.items()
    ]
    page: dict[str, Any] = {
        "ledger": _ledger(knowledge, chronicle, records),
        "axis": {"length": axis.length, "countsEpisodes": axis.counts_episodes},
        "curves": timeline.curves(chronicle, axis),
        "drifts": [_drift(drift, knowledge, chronicle, axis) for drift in drifts],
        "edits": [_edit(edit, length, chronicle, axis) for length, edit in chronicle.edits],
        "rules": rules,
        "definitions": _definitions(knowledge.definitions),
        "episodes": list(_episodes(chronicle, kept, room, records, lister)),
        "steps": list(steps),
        "texts": list(lister.texts),
    }
    return page | {"coverage": _coverage(page, knowledge, chronicle, lister)}


def _named(chronicle: Chronicle, names: Iterable[str | int]) -> list[Episode]:
    known = {episode.name: episode for episode in chronicle.episodes}
    wanted = [names] if isinstance(names, str | int) else names
    return [known[episode_meant(str(name), known)] for name in wanted]


def _ledger(knowledge: Knowledge, chronicle: Chronicle, records: Records) -> dict[str, Any]:
    return {
        "records": knowledge.events,
        "head": records.head,
        "gate": asdict(knowledge.gate),
        "pack": knowledge.adopted and shown(knowledge.adopted.origin),
        "established": timeline.ESTABLISHED,
    }


def _drift(drift: Drift, knowledge: Knowledge, chronicle: Chronicle, axis: Axis) -> dict[str, Any]:
    def told(life: Life, fall: Fall) -> dict[str, Any]:
        heir = knowledge.beliefs[life.name].successor
        found = timeline.recovery(fall, life, chronicle.lives[heir] if heir else None)
        return {
            "rule": life.name,
            "held": fall.held,
            "place": chronicle.place(fall.position),
            "recovery": found and {"place": chronicle.place(found[0]), "rule": found[1]},
        }

    return {
        "from": axis.share(drift.start),
        "to": axis.share(drift.end + 1),
        "place": chronicle.place(drift.start),
        "falls": [told(*each) for each in sorted(drift.falls, key=lambda each: -each[1].held)],
    }


def _edit(edit: Edit, length: int, chronicle: Chronicle, axis: Axis) -> dict[str, Any]:
    names: Sequence[str] = ()
    positions: Sequence[int] = ()
    match edit:
        case Added():
            names = edit.names
        case Withdrawn():
            names = [edit.name]
        case Struck() | Reinstated():
            positions = edit.positions
    return {
        "did": type(edit).__name__.lower(),
        "author": shown(edit.author),
        "reason": shown(edit.reason),
        "time": shown(edit.time),
        "length": length,
        "at": axis.share(length),
        "names": list(map(shown, names)),
        "places": list(map(chronicle.place, positions)),
    }


def _definitions(program: Program) -> dict[str, Any]:
    return {
        "policies": list(map(shown_lines, program.policies)),
        "derivations": list(map(shown_lines, program.derivations)),
        "vocabulary": [line for word in program.vocabulary for line in shown_lines(word)],
    }


def _episodes(
    chronicle: Chronicle, kept: set[int], room: int | None, records: Records, lister: Lister
) -> Iterator[dict[str, Any]]:
    """Those with a kept transition, and up to `room` of those that never had one."""
    stepless = set([episode for episode in chronicle.episodes if not episode.positions][:room])
    for number, episode in enumerate(chronicle.episodes):
        if episode in stepless or not kept.isdisjoint(episode.positions):
            waiting = (records.read(n) for numbers in episode.waiting.values() for n in numbers)
            ending = episode.ending
            yield {
                "number": number,
                "name": shown(episode.name),
                "length": len(episode.positions),
                "vetoes": episode.vetoes.total(),
                "result": ending and {True: "won", False: "lost", None: "given up"}[ending.success],
                "closing": deliberation(waiting, chronicle.answers, lister)["decisions"],
            }


def _coverage(
    page: dict[str, Any], knowledge: Knowledge, chronicle: Chronicle, lister: Lister
) -> dict[str, tuple[int, int]]:
    """Of each kind of thing, how many the page has and how many the ledger has."""
    rules, steps = page["rules"], page["steps"]
    kept = {step["position"] for step in steps}
    exhibits = [each for rule in rules for each in rule["evidence"]]
    lists = [*(step["decisions"] for step in steps), *(e["closing"] for e in page["episodes"])]
    vetoes = sum(decision["isVeto"] for each in lists for decision in each["items"])
    turns = sum(len(life.turns) for life in chronicle.lives.values())
    listed = {episode["number"] for episode in page["episodes"]}
    whole = sum(kept.issuperset(chronicle.episodes[number].positions) for number in listed)

    def of(kind: str, counted: str) -> tuple[int, int]:
        total = sum(rule["counts"][counted] for rule in rules)
        return sum(each["kind"] == kind for each in exhibits), total

    return {
        "transitions": (len(steps), len(chronicle.entries)),
        "episodes": (len(listed), len(chronicle.episodes)),
        "whole_episodes": (whole, len(chronicle.episodes)),
        "witnesses": (
            sum(each["isWitness"] for each in exhibits),
            sum(rule["counts"]["witnesses"] for rule in rules),
        ),
        "counterexamples": of("counterexample", "counterexamples"),
        "supports": of("support", "supports"),
        "superseded": of("spent", "spent"),
        "struck": (len(kept & knowledge.struck.keys()), len(knowledge.struck)),
        "vetoes": (vetoes, sum(episode.vetoes.total() for episode in chronicle.episodes)),
        "history": (turns - sum(rule["history"]["more"] for rule in rules), turns),
        "details": (lister.kept, lister.total),
    }
