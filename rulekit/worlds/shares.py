"""Independent runs that use one model, each with an equal share of its budget."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from rulekit.errors import RulekitError
from rulekit.llm import Model, Usage
from rulekit.parallel import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 4  # for each worker, so that one long run does not leave the others idle


def map_sharing(
    workers: Workers,
    model: Model | None,
    play: Callable[[Item, Model | None], Result],
    items: Sequence[Item],
) -> Iterator[Result]:
    """As `Workers.map`. What each run used is added to the model's usage, even if it failed."""
    tasks = [(item, model and model.share(len(items))) for item in items]
    for result, usage in workers.map(partial(_metered, play), tasks, _AHEAD * workers.size):
        if model:
            model.charge(usage)
        if isinstance(result, RulekitError):
            raise result
        yield result


def _metered(
    play: Callable[[Item, Model | None], Result], task: tuple[Item, Model | None]
) -> tuple[Result | RulekitError, Usage]:
    item, model = task
    usage = model.usage if model else Usage()
    try:
        return play(item, model), usage
    except RulekitError as error:
        return error, usage
