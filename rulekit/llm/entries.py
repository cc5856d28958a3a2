"""How a model writes a report: in few tokens, since a small model writes a few a second.

    {"ok": true, "true": [{"in": ["pen 1", "cd 2"], "box": "box 1"}],
                 "false": [{"in": "_", "box": "box 1"}]}

An entry has the first argument under the fact's own name, and a list there makes one fact of each.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from rulekit.language.facts import ANY, Fact, Pattern, Value, Wildcard
from rulekit.language.reports import Report
from rulekit.language.vocabulary import Vocabulary
from rulekit.llm.faults import mention
from rulekit.llm.forms import Form, Slot, forms_of, spell

Entry = dict[str, Any]


def keys_of(form: Form) -> list[str]:
    return [form.name, *(slot.key for slot in form.slots[1:])]


def lesson(form: Form) -> str:
    """The line that teaches this form in a prompt."""
    entry = _entry(form, [slot.blank for slot in form.slots])
    return f"{json.dumps(entry, ensure_ascii=False)} {form.description}".strip()


def read_entry(form: Form, entry: Entry) -> list[Pattern]:
    if not form.slots:
        return [Pattern(form.name)]
    first, *rest = (entry[key] for key in keys_of(form))
    rows = ((each, *rest) for each in (first if isinstance(first, list) else [first]))
    return [Pattern(form.name, tuple(map(_value, form.slots, row))) for row in rows]


def write_entries(
    facts: Iterable[Fact | Pattern], forms: dict[str, Form], text: str
) -> Iterator[Entry]:
    """The facts in order, with each thing spelled as in the text, for a model to copy."""
    for (name, _), run in groupby(facts, lambda fact: (fact.name, fact.args[1:])):
        form = forms[name]
        rows = [
            [_written(slot, arg, text) for slot, arg in zip(form.slots, fact.args, strict=True)]
            for fact in run
        ]
        is_list = len(rows) > 1 and form.slots
        yield _entry(form, [[row[0] for row in rows], *rows[0][1:]] if is_list else rows[0])


def name_of(words: str) -> str:
    """One name for a thing, however a text or a model spells it: "Lamp 1" is `lamp_1`."""
    return "_".join(words.lower().split())


def things_in(report: Report, vocabulary: Vocabulary) -> set[str]:
    """The entities that a well-typed report names."""
    forms = forms_of(vocabulary, partial=True)
    return {
        value
        for name, args in (*report.true, *report.false)
        for slot, value in zip(forms[name].slots, args, strict=True)
        if slot.is_entity and isinstance(value, str)
    }


def _entry(form: Form, arguments: list[Any]) -> Entry:
    return dict(zip(keys_of(form), arguments or [None], strict=True))


def _value(slot: Slot, written: str) -> Value | Wildcard:
    if written.strip() == str(ANY):
        return ANY
    return name_of(written) if slot.is_entity else slot.read(written)


def _written(slot: Slot, value: Value | Wildcard, text: str) -> str:
    if value is ANY:
        return str(ANY)
    return (slot.is_entity and mention(text, str(value))) or spell(value)
