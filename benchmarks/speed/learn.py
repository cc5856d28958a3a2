"""How the cost of `rulekit learn` grows with the log, and how it compares with `audit`'s.

    python -m benchmarks.speed.learn [KIND...] [--transitions 100000] [--seed N]

Each kind of log is learned from at a tenth of its size and in full, and the rules from the full
log are then audited on it. Times are CPU seconds of the whole process.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed.learn_logs import KINDS, Kind
from benchmarks.speed.processes import cost_of
from benchmarks.tables import print_head, print_row
from rulekit import load_rules

COLUMNS = ("Log", "A tenth, s", "In full, s", "Growth", "Peak MB", "Rules", "Audit s", "To audit")


def row(kind: Kind, transitions: int, seed: int, folder: Path) -> list[str]:
    log, rules, costs = folder / "log", folder / "learned.rules", []
    for size in (transitions // 10, transitions):
        kind.write(log, size, seed)
        costs.append(cost_of("-m", "rulekit", "learn", log, "-o", rules, *kind.options))
    tenth, full = costs
    gate = [option for option in kind.options if option != "--include-candidates"]
    learned = len(load_rules(rules).rules)
    audit = cost_of("-m", "rulekit", "audit", rules, log, *gate).cpu if learned else None
    return [
        f"{tenth.cpu:.1f}",
        f"{full.cpu:.1f}",
        f"{full.cpu / tenth.cpu:.1f}x",
        f"{full.megabytes:.0f}",
        str(learned),
        *((f"{audit:.1f}", f"{full.cpu / audit:.1f}x") if audit else ("", "")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(KINDS))
    parser.add_argument("--transitions", type=int, default=100_000, help="in the full log")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if unknown := set(args.kinds) - set(KINDS):
        parser.error(f"there is no kind of log called {min(unknown)}")
    print_head(*COLUMNS)
    for name in args.kinds or KINDS:
        with tempfile.TemporaryDirectory() as folder:
            cells = row(KINDS[name], args.transitions, args.seed, Path(folder))
        print_row(name, *cells)


if __name__ == "__main__":
    main()
