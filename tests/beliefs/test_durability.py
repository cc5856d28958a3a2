"""The durability benchmark, at a small size. Each of its parts asserts that nothing is lost."""

from benchmarks.durability.disk import full_disks
from benchmarks.durability.kills import kills
from benchmarks.durability.sharing import share


def test_a_killed_process_loses_nothing_and_goes_on(tmp_path):
    assert kills(tmp_path, 10, seed=0, size=60, episodes=2).total() == 10


def test_a_full_disk_fails_the_run_and_leaves_the_ledger_intact(tmp_path):
    assert set(full_disks(tmp_path, 8, seed=1, size=40, episodes=2)) == {"writer", "run", "learn"}


def test_eight_writers_end_as_a_serial_replay_does(tmp_path):
    assert share(tmp_path, writers=8, steps=12)["transitions"] == 96
