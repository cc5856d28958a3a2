"""Putting a check before a function, and a record after it."""

import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

from rulekit.guard.checks import Check, Vetoed

if TYPE_CHECKING:
    from rulekit.guard.guard import Guard

Handler = Callable[[Check], Any]


@dataclass(frozen=True)
class GuardedTool:
    guard: "Guard"
    function: Callable[..., Any]
    name: str
    on_veto: Handler | None
    on_warning: Handler | None

    def wrapper(self) -> Callable[..., Any]:
        """It has the tool's name, signature and docstring, and is async if the tool is."""
        signature, function, warn = _signature(self.function), self.function, bool(self.on_warning)

        def guarded(*args: Any, **kwargs: Any) -> Any:
            if (arguments := _named(signature, args, kwargs)) is None:
                return function(*args, **kwargs)
            check = self.guard.check(self.name, arguments, warn=warn)
            said = self._tell(check)
            if not check.is_allowed:
                return said
            with self._failure_recorded(check):
                result = function(*args, **kwargs)
            if inspect.iscoroutine(result):  # an async function behind a plain decorator
                return self._finish(check, result)
            self.guard.record(check, result)
            return result

        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            if (arguments := _named(signature, args, kwargs)) is None:
                return await function(*args, **kwargs)
            check = await self.guard.acheck(self.name, arguments, warn=warn)
            if inspect.isawaitable(said := self._tell(check)):
                said = await said
            if not check.is_allowed:
                return said
            return await self._finish(check, function(*args, **kwargs))

        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        return wraps(function)(guarded_async if is_async else guarded)

    def _tell(self, check: Check) -> Any:
        handler = {"veto": self.on_veto, "warn": self.on_warning}.get(check.decision)
        if handler is None and not check.is_allowed:
            raise Vetoed(check)
        return handler(check) if handler else None

    async def _finish(self, check: Check, running: Awaitable[Any]) -> Any:
        with self._failure_recorded(check):
            result = await running
        self.guard.record(check, result)
        return result

    @contextmanager
    def _failure_recorded(self, check: Check) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.guard.record(check, error=error)
            raise


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return inspect.signature(lambda *args, **kwargs: None)


def _named(
    signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any] | None:
    """The arguments as a model would have written them. None if they do not fit the function."""
    try:
        given = signature.bind(*args, **kwargs).arguments
    except TypeError:
        return None
    named: dict[str, Any] = {}
    for place, (name, parameter) in enumerate(signature.parameters.items()):
        if name in given and not (place == 0 and name in ("self", "cls")):
            named |= given[name] if parameter.kind is parameter.VAR_KEYWORD else {name: given[name]}
    return named
