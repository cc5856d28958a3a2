"""From an observation in words to a state."""

from collections.abc import Sequence
from functools import lru_cache

from rulekit.errors import InputError
from rulekit.language.states import State
from rulekit.language.vocabulary import Vocabulary
from rulekit.llm.endpoint import Endpoint
from rulekit.llm.examples import Example
from rulekit.llm.prompt import preamble
from rulekit.llm.worlds import load_world

MAX_CHARACTERS = 100_000
REMEMBERED_TEXTS = 4096


class Perceiver:
    """Reads observations with a model, named `openai/NAME` or `anthropic/NAME`.

    Building one sends nothing. It raises `InputError` for a bad argument or a missing `llm` extra,
    and `RunError` if there is neither a `base_url` nor a key in the environment.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        model: str,
        *,
        base_url: str | None = None,
        examples: Sequence[Example] = (),
    ) -> None:
        endpoint = Endpoint.of(model, base_url)
        self._preamble = preamble(vocabulary, examples)
        try:  # late, because these are optional and take seconds to import
            from rulekit.llm.client import Client
            from rulekit.llm.schema import Schema

            self._client = Client(endpoint)
        except ImportError as error:
            raise InputError(
                f"a model needs the `llm` extra, and `{error.name}` cannot be imported; "
                'in a checkout of rulekit, run: pip install ".[llm]"'
            ) from error
        self._schema = Schema(vocabulary)
        self._ask_once = lru_cache(REMEMBERED_TEXTS)(self._ask)

    @classmethod
    def for_world(cls, world: str, model: str, *, base_url: str | None = None) -> "Perceiver":
        """A perceiver for a shipped world, or for a `.rules` file and the examples beside it."""
        vocabulary, examples = load_world(world)
        return cls(vocabulary, model, base_url=base_url, examples=examples)

    def read(self, text: str) -> State:
        """The state that a text describes. It describes the whole, so unlisted facts are false.

        The facts fit the vocabulary and name only what the text mentions; whether they are true is
        up to the model. A text that was read lately costs no request. Raises `RunError` for any
        fault of the model, after at most four requests.
        """
        if not text.strip():
            raise InputError("the observation is empty")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the observation is over the limit of {MAX_CHARACTERS:,} characters")
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError("the observation is not UTF-8 text") from None
        return self._ask_once(text)

    def _ask(self, text: str) -> State:
        messages = [*self._preamble, {"role": "user", "content": text}]
        reading = self._client.ask(messages, self._schema.for_text(text))
        return State(frozenset(self._schema.facts_in(reading)))
