"""Finding the episode that a person means."""

from collections.abc import Iterable, Sequence

from rulekit.errors import InputError
from rulekit.language.diagnostics import did_you_mean
from rulekit.language.facts import excerpt
from rulekit.language.words import count, printable

_NAMED = 8  # episodes in a hint
_COMPARED = 5000  # episodes, in search of one that was misspelt


def could_mean(name: str, episode: str) -> bool:
    """`chat-5` could mean `chat-5-a16a56cac5`, and `21` could mean `test-0-21`."""
    return episode == name or episode.startswith(f"{name}-") or episode.endswith(f"-{name}")


def episode_meant(name: str, episodes: Iterable[str], holder: str = "the ledger") -> str:
    """The episode of that name, or else the only one that it could mean. Raises `InputError`."""
    if name in (names := list(episodes)):
        return name
    match [each for each in names if could_mean(name, each)]:
        case [only]:
            return only
        case []:
            hint = did_you_mean(name, names[:_COMPARED], f"it has {_some(names) or 'none'}")
            raise InputError(f"{holder} has no episode {excerpt(name)}; {hint}")
        case several:
            number = count(len(several), "episode")
            raise InputError(f"{excerpt(name)} could mean {number}: {_some(several)}")


def no_such_step(episode: str, number: int, numbers: Sequence[int]) -> InputError:
    first, last = min(numbers), max(numbers)
    steps = f"its steps go from {first} to {last}" if first < last else f"its only step is {last}"
    return InputError(f"episode {excerpt(episode)} has no step {number}; {steps}")


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(printable, names[:_NAMED])) + ", ..." * (len(names) > _NAMED)
