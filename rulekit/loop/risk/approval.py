"""Asking whether an irreversible experiment may be made. All but a plain yes is a no."""

import inspect
import logging
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from rulekit.beliefs.events import Answered
from rulekit.errors import InputError
from rulekit.language.facts import excerpt
from rulekit.language.words import printable

NOBODY = "nobody"

_PROMPTING = threading.Lock()  # one question at a time, or an answer could go to the wrong one

logger = logging.getLogger("rulekit")


@dataclass(frozen=True, slots=True)
class Request:
    """One step of an experiment. `str()` of it is the question for a person."""

    episode: str
    step: int
    name: str
    """Of the action, or the tool."""
    action: str
    """In full, with its arguments."""
    purpose: str
    """`explore`, `experiment`, `retest` or `retry`."""
    rules: tuple[str, ...] = ()
    """Those that it tests, and any that lead there."""
    cost: float = 0

    def __str__(self) -> str:
        aim = {
            "explore": "to find out what actions do",
            "retry": "to test a veto",
        }.get(self.purpose, "to test a rule")
        lines = [
            f"{self.action} cannot be undone" + f", and costs {self.cost:g}" * bool(self.cost),
            f"It would be taken in episode {self.episode}, {aim}",
            *[f"Rules behind it: {', '.join(self.rules)}"] * bool(self.rules),
        ]
        return "\n".join(f"{printable(line)}." for line in lines)


Approve = Callable[[Request], bool] | Literal["terminal"] | None


@dataclass(frozen=True, slots=True)
class Terminal:
    """A prompt on standard error. `clear` is called first, to take a progress bar away."""

    clear: Callable[[], object] = lambda: None

    def __call__(self, request: Request) -> bool:
        with _PROMPTING:
            self.clear()
            print(f"\n{request}\nAllow it? [y/N] ", end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.readline()):
                print(file=sys.stderr)
                raise EOFError
        return line.strip().lower() in ("y", "yes")


class Approver:
    """Whoever answers. `name` is `callback`, `terminal` or `nobody`."""

    def __init__(self, approve: Approve = None) -> None:
        ask = Terminal() if approve == "terminal" else approve
        if not (ask is None or callable(ask)):
            raise InputError(f'`approve` is a function or "terminal", not {excerpt(repr(ask))}')
        if inspect.iscoroutinefunction(ask):
            raise InputError("`approve` is a plain function, not an async one")
        is_prompt = isinstance(ask, Terminal)
        self._ask = None if is_prompt and not _has_terminal() else ask
        self.name = NOBODY if self._ask is None else "terminal" if is_prompt else "callback"

    def answer(self, number: int, request: Request) -> Answered:
        """It may wait for a person, so hold no lock. Only an interrupt is raised."""
        if self._ask is None:
            return Answered(number, False, "there was nobody to ask")
        try:
            said = self._ask(request)
            if isinstance(said, bool):
                return Answered(number, said)
            fault = f"the answer was {excerpt(repr(said))}, not True or False"
        except EOFError:
            fault = "the input had ended"
        except (Exception, SystemExit) as error:
            fault = f"asking raised {type(error).__name__}: {excerpt(str(error))}"
        logger.warning("%s was not approved; %s", request.name, fault)
        return Answered(number, False, fault)


def _has_terminal() -> bool:
    """What comes down a pipe was not written in answer to the question."""
    try:
        return sys.stdin.isatty() and sys.stderr.isatty()
    except (AttributeError, ValueError):  # the stream is missing, or closed
        return False
