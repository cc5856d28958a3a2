"""Time that grows faster than the input: `python -m fuzz.growth NAME SECONDS FOLDER`.

Coverage cannot see into a regular expression, and short inputs hide a square. So a piece of a seed
is repeated until the input is long, and if that is slow it is compared with a quarter as much.
"""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from fuzz.runs import Run
from fuzz.targets import TARGETS

LENGTH = 40_000
SLOW = 0.3  # seconds
MAX_RATIO = 9  # 4 is linear, and 16 is quadratic

_PIECES = [re.compile(p) for p in (r"\w+|\W", r"\w+\W+", r".*\n", r"\{[^{}]*\}, ", r"\([^()]*\) ?")]
_FILLERS = (*" \n\t.,:;-=*#>_'`([{aA1", "\\n", "\\\\", '\\"', "' ", "error: ", "a 1", "1.")


def stretcher(seed: str, random: Random) -> Callable[[int], bytes]:
    """The seed with one piece, or a filler beside it, repeated to any length."""
    pieces = list(random.choice(_PIECES).finditer(seed)) or list(_PIECES[0].finditer(seed))
    piece = random.choice(pieces)
    unit, at = random.choice([piece[0], random.choice(_FILLERS)]), random.choice(piece.span())
    return lambda length: (seed[:at] + unit * (length // len(unit)) + seed[at:]).encode()


def main(name: str, seconds: float, folder: Path) -> None:
    run, seeds, random = Run(name, seconds, folder), TARGETS[name].seeds(), Random()

    def cost(data: bytes) -> float:
        start = time.process_time()
        run.try_input(data)
        return time.process_time() - start

    while True:
        stretched = stretcher(random.choice([seed for seed in seeds if seed]), random)
        long = stretched(LENGTH)
        if (slow := cost(long)) > SLOW:
            limit = max(SLOW, MAX_RATIO * cost(stretched(LENGTH // 4)))
            if slow > limit and cost(long) > limit:  # twice, for a busy machine is noisy
                run.keep(f"growth-{hash(long) % 10**6}", long, f"{slow:.1f} seconds\n")


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]))
