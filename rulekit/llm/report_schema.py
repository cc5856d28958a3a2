"""The pydantic model of a report, built from a vocabulary."""

from functools import reduce
from operator import or_
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, create_model, model_validator

from rulekit.language.facts import ANY, Fact, Pattern
from rulekit.language.reports import Report
from rulekit.language.vocabulary import Vocabulary
from rulekit.llm.entries import keys_of, read_entry
from rulekit.llm.faults import report_faults
from rulekit.llm.forms import Form, forms_of
from rulekit.llm.schema import MAX_FAULTS_SHOWN, argument, as_any_of


class Reply(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    ok: bool | None
    true: list[Any]
    false: list[Any]


class ReportSchema:
    """The reports that one vocabulary allows."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        forms = forms_of(vocabulary, partial=True).values()
        self._forms = {_entry(form, index): form for index, form in enumerate(forms)}
        self._names = {frozenset(keys_of(form)): form.name for form in forms}
        tagged = [Annotated[entry, Tag(form.name)] for entry, form in self._forms.items()]
        entry: Any = reduce(or_, tagged)
        if len(tagged) > 1:
            keys = "; ".join(" and ".join(keys_of(form)) for form in forms)
            chooser = Discriminator(
                self._name_of,
                custom_error_type="unknown_form",
                custom_error_message=f"a fact has one of these sets of keys: {keys}",
            )
            entry = Annotated[entry, chooser, Field(json_schema_extra=as_any_of)]
        self._entry = entry

    def for_text(self, text: str) -> type[Reply]:
        """A model that refuses faulty reports of this text. Its JSON schema is always the same."""
        vocabulary, report_in = self._vocabulary, self.report_in

        class Seen(Reply):
            """Whether the action worked, and the facts seen to hold and seen not to."""

            true: list[self._entry]  # type: ignore[name-defined]
            false: list[self._entry]  # type: ignore[name-defined]

            @model_validator(mode="after")
            def _has_no_faults(self) -> Self:
                if found := report_faults(report_in(self), text, vocabulary):
                    raise ValueError("; ".join(found[:MAX_FAULTS_SHOWN]))
                return self

        return Seen

    def report_in(self, reply: Reply) -> Report:
        true = frozenset(map(_as_fact, self._patterns(reply.true)))
        return Report(true, frozenset(self._patterns(reply.false)), reply.ok)

    def _patterns(self, entries: list[BaseModel]) -> list[Pattern]:
        return [
            pattern
            for entry in entries
            for pattern in read_entry(self._forms[type(entry)], entry.model_dump(by_alias=True))
        ]

    def _name_of(self, entry: Any) -> str | None:
        """Which form an entry has. pydantic asks this of JSON coming in and of models going out."""
        if isinstance(entry, dict):
            return self._names.get(frozenset(entry))
        return self._forms[type(entry)].name if isinstance(entry, BaseModel) else None


def _entry(form: Form, index: int) -> type[BaseModel]:
    first, *rest = [argument(slot, str(ANY)) for slot in form.slots] or [None]
    kinds = [first | list[first] if first else None, *rest]  # type: ignore[valid-type]
    fields: dict[str, Any] = {
        f"argument_{position}": (kind, Field(alias=key))
        for position, (key, kind) in enumerate(zip(keys_of(form), kinds, strict=True))
    }
    config = ConfigDict(extra="forbid", title=form.name)
    return create_model(f"Entry{index}", __config__=config, __doc__=form.description, **fields)


def _as_fact(pattern: Pattern) -> Fact:
    values = tuple(arg for arg in pattern.args if arg is not ANY)
    if len(values) < len(pattern.args):
        raise ValueError(f'{pattern} is not a fact: "_" belongs only in "false"')
    return Fact(pattern.name, values)
