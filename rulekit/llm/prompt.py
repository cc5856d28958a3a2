"""The messages that come before every observation. They never vary, so a server can reuse them."""

import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from rulekit.errors import InputError
from rulekit.language.facts import excerpt
from rulekit.language.states import as_fact
from rulekit.language.vocabulary import Vocabulary
from rulekit.llm.examples import Example
from rulekit.llm.faults import faults
from rulekit.llm.forms import forms_of

MAX_CHARACTERS = 100_000


def require_text(text: str, what: str) -> None:
    """Refuse what is not worth a request, or cannot be sent."""
    if not text.strip():
        raise InputError(f"{what} is empty")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{what} is over the limit of {MAX_CHARACTERS:,} characters")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} is not UTF-8 text") from None


def preamble(vocabulary: Vocabulary, examples: Sequence[Example]) -> list[dict[str, str]]:
    """The instructions, then each example as a turn of the conversation.

    Raises `InputError` if there is nothing to ask for, or an example would be refused as a reply.
    """
    forms = forms_of(vocabulary)
    if not forms:
        raise InputError("the vocabulary has nothing to read; declare a `type` or a `fluent`")
    template = (files("rulekit.agents") / "prompts" / "perceive.txt").read_text(encoding="utf-8")
    instructions = Template(template).substitute(forms="\n".join(map(str, forms.values())))
    messages = [{"role": "system", "content": instructions.strip()}]
    for number, example in enumerate(examples, 1):
        try:
            reply = _reply_to(example, vocabulary)
        except InputError as error:
            raise InputError(f"example {number}, {excerpt(example.text, 30)}: {error}") from None
        messages.append({"role": "user", "content": example.text})
        messages.append({"role": "assistant", "content": reply})
    return messages


def _reply_to(example: Example, vocabulary: Vocabulary) -> str:
    facts = [as_fact(fact) for fact in example.facts]
    if found := faults(facts, example.text, vocabulary):
        raise InputError(found[0])
    forms = forms_of(vocabulary)
    entries = [forms[fact.name].write(fact.args) for fact in facts]
    return json.dumps({"facts": entries}, ensure_ascii=False, separators=(",", ":"))
