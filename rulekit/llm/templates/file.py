"""Templates as a JSON file, with one line for each part of a template."""

import json
from collections.abc import Iterable

from rulekit.documents import json_slip
from rulekit.errors import InputError
from rulekit.files import StrPath, read_text, write_text
from rulekit.language.reports import Report
from rulekit.llm.templates.shapes import Names
from rulekit.llm.templates.template import Template

_FORMAT = 1
_MAX_CHARACTERS = 100_000_000


def load(path: StrPath) -> list[Template]:
    """Raises `InputError` if the file is missing, damaged or from a later release."""
    if not (text := read_text(path, _MAX_CHARACTERS)).strip():
        return []  # as `mktemp` leaves it
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{error.lineno}: not a templates file: {json_slip(error)}"
        ) from None
    except (ValueError, RecursionError):
        document = None
    match document:
        case {"format": int(version)} if version > _FORMAT:
            raise InputError(f"{path}: these templates were written by a later release")
        case {"format": 1, "templates": list(entries)}:
            pass
        case _:
            raise InputError(f"{path}: not a templates file")
    templates: dict[str, Template] = {}
    for number, entry in enumerate(entries, 1):
        try:
            template = _template(entry)
            if templates.setdefault(template.id, template) is not template:
                raise InputError("it repeats an earlier one")
        except InputError as error:
            raise InputError(f"{path}: template {number} is damaged: {error}") from None
    return list(templates.values())


def save(path: StrPath, templates: Iterable[Template]) -> None:
    entries = ",\n".join(f"  {{\n{_lines(template)}\n  }}" for template in templates)
    write_text(path, f'{{"format": {_FORMAT}, "templates": [\n{entries}\n]}}\n')


def to_json(template: Template) -> dict[str, object]:
    report = template.report
    return {
        "id": template.id,
        "text": template.text,
        "facts": report and report.listing(),
        "ok": report and report.ok,
        "revoked": template.revoked,
        "readings": template.readings,
    }


def _lines(template: Template) -> str:
    parts = to_json(template).items()
    return ",\n".join(f'    "{key}": {json.dumps(part, ensure_ascii=False)}' for key, part in parts)


def _template(entry: object) -> Template:
    match entry:
        case {
            "id": str(written),
            "text": str(text),
            "facts": list() | None as facts,
            "ok": bool() | None as ok,
            "revoked": bool(revoked),
            "readings": [_, *_] as readings,
        }:
            report = None if facts is None else Report.of(facts, ok)
            template = Template(text, report, tuple(dict.fromkeys(map(_slots, readings))), revoked)
        case _:
            raise InputError("it needs an id, a text, facts, ok, revoked and readings")
    if template.id != written:
        raise InputError("its id is not that of its text and facts; revoke it, do not edit it")
    if len(set(map(len, template.readings))) > 1:
        raise InputError("its readings differ in length")
    return template


def _slots(reading: object) -> tuple[Names, ...]:
    def is_names(slot: object) -> bool:
        return isinstance(slot, list) and bool(slot) and all(isinstance(n, str) for n in slot)

    if not (isinstance(reading, list) and all(map(is_names, reading))):
        raise InputError("a reading is a list of names for each slot")
    return tuple(map(tuple, reading))
