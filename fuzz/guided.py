"""One target under atheris, led by coverage: `python -m fuzz.guided NAME SECONDS FOLDER`."""

import hashlib
import sys
from collections import deque
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["rulekit"], enable_loader_override=False):
    from fuzz.mutation import Mutator
    from fuzz.runs import Run
    from fuzz.seeds import ROOT
    from fuzz.targets import TARGETS
    from rulekit.exchange.formats.detection import formats
    from rulekit.language import lint  # noqa: F401

    formats()  # like `lint`, the importers load late, and would go uninstrumented

MAX_BYTES = 20_000


def main(name: str, seconds: float, folder: Path) -> None:
    target, corpus = TARGETS[name], folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in (seeds := target.seeds()):
        (corpus / hashlib.sha1(seed.encode()).hexdigest()).write_bytes(seed.encode())
    mutator = Mutator(seeds, (p for each in target.sources for p in ROOT.glob(f"rulekit/{each}")))

    run, accepted = Run(name, seconds, folder), deque[bytes](maxlen=300)

    def try_input(data: bytes) -> None:
        if run.try_input(data):
            accepted.append(data)

    def mutate(data: bytes, size: int, seed: int) -> bytes:
        if seed % 3 == 0 and accepted:  # the corpus fills up with ways of being refused
            data = accepted[seed // 3 % len(accepted)]
        edited = mutator.mutate(data, seed) if seed % 10 else atheris.Mutate(data, size)
        return edited if len(edited) <= size else atheris.Mutate(data, size)

    flags = [f"-max_len={MAX_BYTES}", "-timeout=120", f"-artifact_prefix={folder}/findings/"]
    atheris.Setup([name, *flags, str(corpus)], try_input, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]))
