"""Running clingo. This is the only module that imports it, and only once it has to."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.resources import files
from types import SimpleNamespace
from typing import TYPE_CHECKING

from rulekit.errors import RunError

if TYPE_CHECKING:
    import clingo

Answer = Mapping[str, list[tuple[int, ...]]]
"""Shown atoms by predicate. Each is flattened to the numbers in it: `a(1, p2(3))` is (1, 2, 3)."""

Callback = Callable[..., int | list[int]]
"""A function from numbers to a number or a truth, or to a list of alternatives."""

_NUMBERS = re.compile(r"\d+")


def solve(
    encodings: Iterable[str],
    program: Iterable[str],
    tests: Mapping[str, Callback] | None = None,
    seed: int | None = None,
    patience: int | None = None,
) -> Answer | None:
    """The best answer set of files from `solver/` and more program text, if there is one.

    The program may call each of `tests` on numbers, as `@name(1, 2) = 1`. A seed breaks ties.
    With `patience`, the search settles for the best that it has after that many conflicts. It goes
    on while it has none, so None always means that there is none.
    """
    import clingo

    options = [] if seed is None else ["--sign-def=rnd", "--rand-freq=0.2", f"--seed={seed}"]
    options += [f"--solve-limit={patience}"] if patience else []
    control = clingo.Control(["--warn=none", *options])
    context = SimpleNamespace(**{name: _external(test) for name, test in (tests or {}).items()})
    shown: list[str] | None = None
    try:
        control.add("\n".join([*map(_encoding, encodings), *program]))
        control.ground([("base", [])], context)
        is_settled = False
        while not is_settled:
            with control.solve(yield_=True) as models:
                for model in models:  # each is better than the last, and dies with its iteration
                    shown = [str(symbol) for symbol in model.symbols(shown=True)]
                is_settled = not (patience and models.get().unknown)
    except (RuntimeError, MemoryError) as error:
        raise RunError(f"the solver failed: {error or 'out of memory'}") from error
    if shown is None:
        return None
    answer = defaultdict(list)
    for atom in shown:
        answer[atom.partition("(")[0]].append(tuple(map(int, _NUMBERS.findall(atom))))
    return answer


def deduce(
    encodings: Iterable[str],
    program: Iterable[str],
    tests: Mapping[str, Callback] | None = None,
) -> Answer:
    """Like `solve`, for a program that always has an answer."""
    answer = solve(encodings, program, tests)
    assert answer is not None, "a program without constraints on its input has an answer"
    return answer


def instance(encoding: str, site: int) -> str:
    """The text of a file from `solver/` that is written for one `site`."""
    return re.sub(r"\bsite\b", str(site), _encoding(encoding))


@cache
def _encoding(name: str) -> str:
    text = files("rulekit.solver").joinpath(f"{name}.lp").read_text(encoding="utf-8")
    return re.sub(r"%.*", "", text)


def _external(callback: Callback) -> "Callable[..., list[clingo.Symbol]]":
    import clingo

    symbol = cache(clingo.Number)

    def call(*args: clingo.Symbol) -> list[clingo.Symbol]:
        result = callback(*(arg.number for arg in args))
        return [symbol(int(n)) for n in (result if isinstance(result, list) else [result])]

    return call
