"""The pydantic models of an actor's replies. A model writes the fields in the order given here."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, create_model, model_validator

from rulekit.errors import InputError
from rulekit.llm.acting.menu import Menu
from rulekit.llm.acting.remarks import Style, read_statement

_FIELDS: dict[Style, tuple[str, ...]] = {
    "react": ("thought", "action", "arguments"),
    "evu": ("verification", "belief", "thought", "action", "arguments", "estimate"),
    "verified": ("thought", "action", "arguments", "estimate"),
}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, coerce_numbers_to_str=True)


def move_schema(style: Style, names: Sequence[str], menu: Menu) -> type[BaseModel]:
    """A model that refuses what is not on the menu. Its JSON schema holds only the `names`."""

    class OnTheMenu(_Strict):
        @model_validator(mode="after")
        def _is_on_offer(self) -> Self:
            written = self.model_dump()
            menu.find(written["action"], written["arguments"])
            return self

    types = {"action": Literal[tuple(names)], "thought": str, "verification": str}
    fields: dict[str, Any] = {name: (types.get(name, list[str]), ...) for name in _FIELDS[style]}
    return create_model("Move", __base__=OnTheMenu, __doc__="The next action.", **fields)


class Believed(_Strict):
    """What is believed to hold, and not to hold."""

    beliefs: list[str]

    @model_validator(mode="after")
    def _has_only_facts(self) -> Self:
        try:
            for statement in self.beliefs:
                read_statement(statement)
        except InputError as error:
            raise ValueError(str(error)) from None
        return self
