"""The pydantic models of replies, built from a vocabulary."""

from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model, model_validator
from pydantic.json_schema import JsonSchemaValue

from rulekit.language.facts import Fact
from rulekit.language.vocabulary import Vocabulary
from rulekit.llm.faults import faults
from rulekit.llm.forms import TAG, Form, Slot, forms_of, spell
from rulekit.llm.proposals import Words

MAX_FAULTS_SHOWN = 8


class Reading(BaseModel):
    """The facts that hold in one observation."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    facts: list[Any]


class Schema:
    """The replies that one vocabulary allows."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._forms = forms_of(vocabulary)
        entries = [_entry(form, i) for i, form in enumerate(self._forms.values())]
        entry: Any = reduce(or_, entries)
        if len(entries) > 1:
            # With a tag, a bad entry gets one complaint, rather than one for each form.
            entry = Annotated[entry, Field(discriminator=TAG, json_schema_extra=as_any_of)]
        self._entry = entry

    def for_text(self, text: str) -> type[Reading]:
        """A model that refuses faulty readings of this text. Its JSON schema is always the same."""
        vocabulary, facts_in = self._vocabulary, self.facts_in

        class Facts(Reading):
            """The facts that hold in one observation."""

            facts: list[self._entry]  # type: ignore[name-defined]

            @model_validator(mode="after")
            def _has_no_faults(self) -> Self:
                if found := faults(facts_in(self), text, vocabulary):
                    raise ValueError("; ".join(found[:MAX_FAULTS_SHOWN]))
                return self

        return Facts

    def facts_in(self, reading: Reading) -> list[Fact]:
        entries = (entry.model_dump(by_alias=True) for entry in reading.facts)
        return [self._forms[entry[TAG]].read(entry) for entry in entries]


class Proposal(BaseModel):
    """Rules in the rule language, one in each string."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    rules: list[str]


def proposal_schema(words: Words) -> type[Proposal]:
    """A model that refuses rules with faults, so that the checker's words go back for repair."""

    class Rules(Proposal):
        """Rules in the rule language, one in each string."""

        @model_validator(mode="after")
        def _has_no_faults(self) -> Self:
            words.rules_in(self.rules)
            return self

    return Rules


def _entry(form: Form, index: int) -> type[BaseModel]:
    # A vocabulary's names appear only as aliases: `copy` or `json` would shadow pydantic's own.
    fields: dict[str, Any] = {TAG: (Literal[form.name], ...)}
    for position, slot in enumerate(form.slots):
        fields[f"argument_{position}"] = (argument(slot), Field(alias=slot.key))
    config = ConfigDict(extra="forbid", title=form.name)
    return create_model(f"Fact{index}", __config__=config, __doc__=form.description, **fields)


def argument(slot: Slot, *others: str) -> Any:
    """The type of a slot's field. `others` are allowed beside the members of an enumeration."""
    kind: Any = Literal[(*map(spell, slot.members), *others)] if slot.members else str
    hint = "A number in digits, exactly as in the text." if slot.numeric else None
    return Annotated[kind, Field(description=hint), BeforeValidator(_number_as_text)]


def _number_as_text(value: object) -> object:
    """Accept a bare JSON number. One that was rounded on the way is no longer in the text."""
    return repr(value) if type(value) in (int, float) else value


def as_any_of(schema: JsonSchemaValue) -> None:
    """Strict structured output has `anyOf`, and neither `oneOf` nor `discriminator`."""
    schema["anyOf"] = schema.pop("oneOf")
    schema.pop("discriminator", None)
