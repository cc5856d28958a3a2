"""From an observation in words to a state."""

from collections.abc import Sequence
from functools import lru_cache

from rulekit.language.states import State
from rulekit.language.vocabulary import Vocabulary
from rulekit.llm.examples import Example
from rulekit.llm.model import Model
from rulekit.llm.prompt import preamble, require_text
from rulekit.llm.worlds import load_world

REMEMBERED_TEXTS = 4096


class Perceiver:
    """Reads observations with a `Model`, or with one named `openai/NAME` or `anthropic/NAME`.

    Building one sends nothing. It raises `InputError` for a bad argument or a missing `llm` extra,
    and `RunError` if there is no way to get an answer: no `base_url`, key or cache.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        model: Model | str,
        *,
        base_url: str | None = None,
        examples: Sequence[Example] = (),
    ) -> None:
        self._model = Model.of(model, base_url)
        self._preamble = preamble(vocabulary, examples)
        self._model.prepare()
        from rulekit.llm.schema import Schema  # it needs the extra, which `prepare` has checked

        self._schema = Schema(vocabulary)
        self._ask_once = lru_cache(REMEMBERED_TEXTS)(self._ask)

    @classmethod
    def for_world(
        cls, world: str, model: Model | str, *, base_url: str | None = None
    ) -> "Perceiver":
        """A perceiver for a shipped world, or for a `.rules` file and the examples beside it."""
        vocabulary, examples = load_world(world)
        return cls(vocabulary, model, base_url=base_url, examples=examples)

    def read(self, text: str) -> State:
        """The state that a text describes. It describes the whole, so unlisted facts are false.

        The facts fit the vocabulary and name only what the text mentions; whether they are true is
        up to the model. A text that was read lately costs no request. Raises `RunError` for any
        fault of the model, after at most four requests.
        """
        require_text(text, "the observation")
        return self._ask_once(text)

    def _ask(self, text: str) -> State:
        messages = [*self._preamble, {"role": "user", "content": text}]
        reading = self._model.ask(messages, self._schema.for_text(text))
        return State(frozenset(self._schema.facts_in(reading)))
