"""Putting a check before a function, and a record after it."""

import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import wraps
from typing import TYPE_CHECKING, Any

from rulekit.guard.checks import Check, Vetoed

if TYPE_CHECKING:
    from rulekit.guard.guard import Guard

Handler = Callable[[Check], Any]

_DATA = (str, int, float, Decimal, Enum, date, list, tuple, set, frozenset, dict)
_RECEIVERS = ("self", "cls")


@dataclass(frozen=True)
class GuardedTool:
    guard: "Guard"
    function: Callable[..., Any]
    name: str
    on_veto: Handler | None
    on_warning: Handler | None

    def wrapper(self) -> Callable[..., Any]:
        """It has the tool's name, signature and docstring, and is async if the tool is."""
        guard, function, signature = self.guard, self.function, _signature(self.function)
        options: dict[str, Any] = {"warn": bool(self.on_warning), "defaults": _defaults(signature)}
        is_open = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
        guard.desk.vet(self.name, None if is_open else list(signature.parameters))

        def guarded(*args: Any, **kwargs: Any) -> Any:
            arguments, fits = _named(signature, args, kwargs)
            check = guard.check(self.name, arguments, **options)
            said = self._tell(check)
            if not check.is_allowed:
                return said
            with self._failure_recorded(check, malformed=() if fits else (TypeError,)):
                result = function(*args, **kwargs)
            if inspect.iscoroutine(result):  # an async function behind a plain decorator
                return self._finish(check, result)
            guard.record(check, result)
            return result

        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            arguments, _ = _named(signature, args, kwargs)
            check = await guard.acheck(self.name, arguments, **options)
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
    def _failure_recorded(
        self, check: Check, malformed: tuple[type[Exception], ...] = ()
    ) -> Iterator[None]:
        try:
            yield
        except malformed:
            raise
        except BaseException as error:
            self.guard.record(check, error=error)
            raise


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:  # some built-in functions have none
        return inspect.signature(lambda *args, **kwargs: None)


def _defaults(signature: inspect.Signature) -> dict[str, Any]:
    """Those that are data. Any other object marks an argument as missing, or is injected."""
    parameters = signature.parameters.values()
    return {each.name: each.default for each in parameters if isinstance(each.default, _DATA)}


def _named(
    signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[dict[str, Any], bool]:
    """The arguments as a model would have written them, and whether they fit the signature."""
    try:
        given = signature.bind(*args, **kwargs).arguments
    except TypeError:  # the function may yet run, if a decorator supplies its first arguments
        return _from_the_end(signature, args, kwargs), False
    named: dict[str, Any] = {}
    for place, (name, parameter) in enumerate(signature.parameters.items()):
        if name in given and not (place == 0 and name in _RECEIVERS):
            named |= given[name] if parameter.kind is parameter.VAR_KEYWORD else {name: given[name]}
    return named, True


def _from_the_end(
    signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    parameters = signature.parameters.values()
    places = (each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)
    needed = [p.name for p in places if p.default is p.empty and p.name not in kwargs]
    pairs = zip(reversed(needed), reversed(args), strict=False)
    return {name: value for name, value in pairs if name not in _RECEIVERS} | kwargs
