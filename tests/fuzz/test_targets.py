"""The fuzzer's checks on their seeds and on a few mutations. None of this needs atheris."""

from contextlib import suppress

import pytest

from fuzz.mutation import Mutator
from fuzz.seeds import ROOT
from fuzz.targets import TARGETS
from rulekit import RulekitError


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_are_accepted_and_their_mutations_break_nothing(name, tmp_path):
    target = TARGETS[name]
    seeds = target.seeds()
    for seed in seeds:
        target.run(seed.encode(), tmp_path)

    sources = [sorted(ROOT.glob(f"rulekit/{pattern}")) for pattern in target.sources]
    assert all(sources)
    mutator = Mutator(seeds[:1], sources[0][:1] + sources[0][-1:])
    mutations = {mutator.mutate(seeds[0].encode(), number) for number in range(6)}
    assert len(mutations) > 2
    for mutation in mutations:
        with suppress(RulekitError):
            target.run(mutation, tmp_path)
