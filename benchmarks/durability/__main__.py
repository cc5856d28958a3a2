"""Kill writers, fill the disk and share a ledger. It stops with an error at the first loss.

python -m benchmarks.durability [--kills N] [--full-disks N] [--disk FOLDER] [--writers N]
"""

import argparse
import tempfile
from collections.abc import Mapping
from pathlib import Path

from benchmarks.durability.disk import full_disks
from benchmarks.durability.kills import kills
from benchmarks.durability.sharing import share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--full-disks", type=int, default=40)
    parser.add_argument("--disk", type=Path, help="a folder on a small file system, to fill")
    parser.add_argument("--writers", type=int, default=8)
    parser.add_argument("--steps", type=int, default=300, help="transitions for each writer")
    parser.add_argument("--episodes", type=int, default=8, help="of each run")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    sizes = {"size": args.steps, "episodes": args.episodes}
    if args.kills:
        with tempfile.TemporaryDirectory() as folder:
            hits = kills(Path(folder), args.kills, args.seed, **sizes)
        show(f"{hits.total()} kills; each ledger verified, lost nothing and was resumed", hits)
    if args.full_disks:
        with tempfile.TemporaryDirectory() as folder:
            met = full_disks(Path(folder), args.full_disks, args.seed, **sizes, disk=args.disk)
        cause = "full disks" if args.disk else "limits on a file's size"
        show(f"{met.total()} {cause} were met; each gave exit 3 and an intact ledger", met)
    if args.writers:
        with tempfile.TemporaryDirectory() as folder:
            written = share(Path(folder), args.writers, args.steps)
        show(f"{args.writers} writers ended with the records of a serial replay", written)


def show(title: str, counts: Mapping[str, int]) -> None:
    print(title)
    for name, number in sorted(counts.items()):
        print(f"  {name:<20} {number:>7,}", flush=True)


if __name__ == "__main__":
    main()
