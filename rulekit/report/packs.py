"""A pack's lineage, and what importing or merging did, in words."""

import textwrap
from collections.abc import Iterator

from rulekit.beliefs.trust import Source
from rulekit.exchange.packs import Pack
from rulekit.exchange.packs.importing import Arrival
from rulekit.exchange.packs.merging import Conflict
from rulekit.exchange.packs.records import Record, Step
from rulekit.language.words import count, printable
from rulekit.report.standing import SHORT_DIGEST, remark

_STEPS = {"imported": "took rules from", "follows": "follows", "renamed": "renamed from"}


def contents(pack: Pack) -> str:
    rules, policies = count(len(pack.program.rules), "rule"), len(pack.program.policies)
    return f"{rules} and {count_policies(policies)}" if policies else rules


def count_policies(number: int) -> str:
    return "1 policy" if number == 1 else f"{number:,} policies"


def step_lines(step: Step) -> Iterator[str]:
    yield f"  {_STEPS.get(step.kind, step.kind)} {' and '.join(map(_cited, step.packs))}"
    yield from (f"    {printable(note)}" for note in step.notes)


def descent_note(pack: Pack, name: str) -> str:
    """The lineage of one rule, in a line. Empty if it has none."""
    descent = pack.lineage.descent(name)
    parts = {
        f"narrowed {count(len(descent.versions), 'time')}": descent.versions,
        f"took the place of {count(len(descent.predecessors), 'rule')}": descent.predecessors,
        f"also called {', '.join(descent.names)}": descent.names,
        f"has evidence in {count(len(descent.other_records), 'other pack')}": descent.other_records,
    }
    return "; ".join(text for text, present in parts.items() if present)


def in_full(pack: Pack) -> str:
    """The pack as a rules file, with each rule's evidence and lineage in comments."""
    program = pack.program
    blocks = ["\n".join(map(str, program.vocabulary))]
    blocks += map(str, (*program.derivations, *program.goals, *program.policies))
    for rule in program.rules:
        descent = pack.lineage.descent(rule.name)
        comments = [
            _evidence(pack.records[rule.name]),
            *(f"Elsewhere: {_evidence(record)}" for record in descent.other_records),
            *(f"Also called {name}." for name in descent.names),
            *(f"Came through the pack {digest[:SHORT_DIGEST]}." for digest in descent.packs),
            *(f"Was once:\n{text}" for text in descent.versions),
            *(f"Took the place of:\n{text}" for text in descent.predecessors),
        ]
        blocks.append(f"{as_comment(comments)}\n{rule}")
    return "\n\n".join(filter(None, blocks))


def as_comment(texts: list[str]) -> str:
    return "\n".join(f"# {line}" for text in texts for line in text.splitlines())


def arrival_note(arrival: Arrival) -> str:
    belief = arrival.belief
    renamed = f"the pack calls it {arrival.name}" if arrival.name != belief.name else ""
    parts = [
        "" if arrival.is_new else "already here",
        renamed,
        "contradicted here" if arrival.is_contradicted else "",
        remark(belief) if arrival.is_contradicted or belief.support or belief.is_on_trust else "",
    ]
    return "; ".join(filter(None, parts))


def conflict_lines(conflict: Conflict, name: str) -> Iterator[str]:
    """`name` is what to call the later pack."""
    yield f"{name}: {conflict.message}"
    for label, text in (("earlier", conflict.earlier), ("later", conflict.later)):
        if text:
            yield f"  {label:<9}{textwrap.indent(text, ' ' * 11).lstrip()}"
    if conflict.kind == "definition" and conflict.left_out:
        yield f"  affects  {', '.join(conflict.left_out)}"


def _cited(source: Source) -> str:
    return f"{source.digest[:SHORT_DIGEST]} ({printable(source.origin)})"


def _evidence(record: Record) -> str:
    if not (record.supports or record.counterexamples):
        return f"By {record.author}, with no evidence."
    return (
        f"By {record.author}: {count(record.supports, 'support')} in "
        f"{count(record.episodes, 'episode')}, {count(record.counterexamples, 'counterexample')}."
    )
