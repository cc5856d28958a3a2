"""The templates that a model's readings have given so far."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Literal

from rulekit.errors import InputError
from rulekit.files import STDIN, StrPath, is_special, require_writable
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt
from rulekit.language.reports import Report
from rulekit.llm.templates import file
from rulekit.llm.templates.shapes import Shape, answer_in, is_numbered
from rulekit.llm.templates.template import REFUSED, Template

LEAD = 2
"""How many more readings must agree with a template than dispute it."""

MAX_CHARACTERS = 10_000
MAX_READINGS = 2_000

Standing = Literal["confirmed", "unconfirmed", "revoked"]


class Templates:
    """In memory, or in a file that is created with the first reading.

    The file is read again before each change, so that a long run undoes no revocation.
    """

    def __init__(self, path: StrPath | None = None) -> None:
        if path is not None:
            require_writable(path)
            if path == STDIN or is_special(path):
                raise InputError(
                    f"{path}: templates go in an ordinary file, not a pipe or a device"
                )
        self.path = path
        self._index(())
        self._reload()

    def __iter__(self) -> Iterator[Template]:
        return iter(self._by_id.values())

    def standing(self, template: Template) -> Standing:
        if template.revoked:
            return "revoked"
        others = self._by_answer[answer_in(template.text)]
        against = sum(len(o.readings) for o in others if not o.revoked and o.disputes(template))
        leads = template.report is not None and len(template.readings) >= against + LEAD
        fillable = all(slot.kinds != frozenset() for slot in template.reach)
        return "confirmed" if leads and fillable else "unconfirmed"

    def match(self, text: str) -> Report | None:
        """What a confirmed template makes of the text, if one reaches it."""
        if len(text) > MAX_CHARACTERS:
            return None
        shape = Shape.of(text, self._known)
        refusal = shape.for_any_command(text)
        for template in self._by_answer.get(answer_in(shape.text), ()):
            report = template.apply(refusal if refusal and template.is_for_any_command else shape)
            if report is not None and self.standing(template) == "confirmed":
                return report
        return None

    def learn(self, text: str, report: Report, things: Collection[str]) -> None:
        """Count a model's reading of a text. `things` are the entities that the report names."""
        if len(text) > MAX_CHARACTERS or self._readings >= MAX_READINGS:
            return
        self._reload()
        shape = Shape.of(text, self._known.union(things))
        if report == REFUSED:
            shape = shape.for_any_command(text) or shape
        is_whole = set(things) <= {name for names in shape.slots for name in names}
        new = Template(shape.text, shape.abstract(report) if is_whole else None, ())
        old = self._by_id.get(new.id, new)
        if not old.revoked and shape.slots not in old.readings:
            self._put([replace(old, readings=(*old.readings, shape.slots))])

    def revoke(self, ids: Collection[str]) -> None:
        """These never answer again, however many readings agree with them."""
        self._reload()
        for unknown in (each for each in ids if each not in self._by_id):
            hint = did_you_mean(unknown, self._by_id, "`rulekit templates` lists the ids")
            raise InputError(f"there is no template {excerpt(unknown)}; {hint}")
        self._put([replace(self._by_id[each], revoked=True) for each in ids])

    def _put(self, changed: Iterable[Template]) -> None:
        templates = (self._by_id | {template.id: template for template in changed}).values()
        if self.path is not None:
            file.save(self.path, templates)
        self._index(templates)

    def _reload(self) -> None:
        if self.path is not None and os.path.exists(self.path):
            self._index(file.load(self.path))

    def _index(self, templates: Iterable[Template]) -> None:
        self._by_id = {template.id: template for template in templates}
        self._by_answer: defaultdict[str, list[Template]] = defaultdict(list)
        self._readings = sum(len(template.readings) for template in self)
        named: Counter[str] = Counter()
        for template in self:
            self._by_answer[answer_in(template.text)].append(template)
            if not (template.revoked or template.is_for_any_command):
                for reading in template.readings:
                    named.update({name for names in reading for name in names})
        # A bare word is a name only once two readings agree: "you see nothing" has none.
        self._known = {name for name in named if named[name] >= LEAD and not is_numbered(name)}
