"""`sweep` gives what so many `run`s would, however it is spread out or interrupted."""

import os
import signal
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from tests.acting.players import KITCHEN, cook
from tests.llm.conftest import _own_environment  # noqa: F401
from tests.llm.scripted import ScriptedServer
from tests.parallel.jobs import is_running, records, until


def seeds_played():
    return sorted(int(line.split()[0]) for line in Path("played").read_text().splitlines())


def test_each_run_is_that_of_the_run_command(rulekit):
    flags = "--episodes 4 --split dev --json"
    line = "sweep minigrid-drift --seeds 1,3 --vary switch=mat,renamed --set switch_after=2"
    variants = rulekit(f"{line} {flags} --jobs 2").json["variants"]
    assert [v["varied"] for v in variants] == [{"switch": "mat"}, {"switch": "renamed"}]
    for variant in variants:
        alone = f"run minigrid-drift --set switch={variant['varied']['switch']} {flags}"
        assert variant["runs"] == [
            {"seed": seed} | rulekit(f"{alone} --set switch_after=2 --seed {seed}").json
            for seed in (1, 3)
        ]


def test_the_summary_is_over_seeds(rulekit):
    line = "sweep frail.toml cellar.toml --seeds 0-1 --episodes 3 --control none --control no-rules"
    line += " -o out"
    variants = rulekit(f"{line} --json").json["variants"]
    rows = [row.split() for row in rulekit(line).out.splitlines()]
    assert [row[:2] for row in rows[1:5]] == [
        [recipe, control]
        for recipe in ("frail.toml", "cellar.toml")
        for control in ("none", "no-rules")
    ]
    steps = [sum(e["steps"] for e in run["episodes"]) / 3 for run in variants[0]["runs"]]
    mean, sd = statistics.mean(steps), statistics.stdev(steps)
    assert variants[0]["steps"] == pytest.approx({"mean": mean, "sd": sd})
    assert rows[1][4:6] == [f"{mean:.1f}", f"({sd:.1f})"]
    assert variants[1]["committed"] == {"mean": 0, "sd": 0}
    assert (
        variants[2]["runs"][0] == {"seed": 0} | rulekit("run cellar.toml --episodes 3 --json").json
    )


def test_a_killed_worker_changes_no_result_and_no_ledger(rulekit):
    serial = rulekit("sweep frail.toml --seeds 0-2 --json")
    Path("die-1").touch()
    assert rulekit("sweep frail.toml --seeds 0-2 --json --jobs 2 -o out").out == serial.out
    assert seeds_played() == [0, 0, 1, 1, 1, 2, 2]
    rulekit("run frail.toml --seed 1 --ledger alone")
    assert records("out/frail.seed-1.ledger") == records("alone")
    assert len(os.listdir("out")) == 6


def test_a_failure_is_the_same_and_keeps_the_runs_before_it(rulekit):
    Path("fail-1").touch()
    for jobs in (1, 2):
        done = rulekit(f"sweep frail.toml --seeds 0-2 --json --jobs {jobs} -o out{jobs}")
        assert (done.code, done.out) == (3, "")
        assert done.err.endswith("error: frail.seed-1: the world failed: ValueError: no power\n")
        assert sorted(os.listdir(f"out{jobs}")) == ["frail.seed-0.json", "frail.seed-0.ledger"]


def test_a_sweep_goes_on_after_ctrl_c(rulekit):
    line = "sweep frail.toml --seeds 0-1 --json"
    Path("hang-1").touch()
    with subprocess.Popen(
        [sys.executable, "-m", "rulekit", *line.split(), "--jobs", "2", "-o", "out"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        until(lambda: os.path.exists("hanging") and os.path.exists("out/frail.seed-0.json"))
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out, err.splitlines()[-1]) == (130, "", "interrupted")
    assert not is_running(Path("hanging").read_text())
    resumed = rulekit(f"{line} -o out")
    assert "skipped 1 run that out had already" in resumed.err
    assert seeds_played() == [0, 1, 1]
    assert resumed.out == rulekit(line).out


@pytest.mark.parametrize(
    ("flags", "file", "more", "complaint"),
    [
        ("--misread 0.1", "notes", "", "other settings or files"),
        ("", "lamps.py", "# changed", "other settings or files"),
        ("", "out/lamps.seed-0.json", "}", "not a run's result"),
    ],
)
def test_a_folder_does_not_mix_sweeps(rulekit, flags, file, more, complaint):
    line = "sweep lamps.toml --seeds 0 --episodes 1 -o out"
    assert rulekit(line).code == 0
    with open(file, "a") as changed:
        changed.write(more)
    done = rulekit(f"{line} {flags}")
    assert (done.code, complaint in done.err) == (2, True)


def test_a_control_goes_without_the_pack_and_the_ledger_that_it_cannot_take(rulekit):
    rulekit("run lamps.toml --episodes 4 --save-pack p.json")
    line = "sweep lamps.toml --seeds 7 --episodes 1 --control none --control no-rules"
    full, bare = rulekit(f"{line} --pack p.json -o out --json").json["variants"]
    assert full["committed"]["mean"] > bare["committed"]["mean"] == 0
    kept = ["lamps.no-rules.seed-7.json", "lamps.seed-7.json", "lamps.seed-7.ledger"]
    assert sorted(os.listdir("out")) == kept


def test_the_runs_share_a_models_budget(rulekit):
    with ScriptedServer(lambda _: cook) as server:
        line = f"--seeds 0-1 --episodes 1 --actor react --model openai/x --base-url {server.url}"
        done = rulekit(f"sweep {line} --json", str(KITCHEN))
        used = [run["usage"]["requests"] for run in done.json["variants"][0]["runs"]]
        assert f"openai/x: {sum(used)} requests" in done.err
        assert len(server.requests) == sum(used)
        done = rulekit(f"sweep {line} --max-requests 5", str(KITCHEN))
        assert (done.code, len(server.requests)) == (3, sum(used) + 2)
        assert "openai/x: 2 requests" in done.err


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--seeds 5-3", "expected seeds such as 0-9"),
        ("--seeds 1,,2", "expected seeds such as 0-9"),
        ("--seeds 0-999999999999", "at most 100,000 runs"),
        ("--seeds 1-60000 --vary change_after=1,2", "that makes 120,000 runs"),
        ("--vary change_after", "expected KEY=A,B"),
        ("--set change_after=1 --set change_after=2", "write --vary change_after=A,B"),
        ("--vary chnge_after=1,2", "did you mean `change_after`?"),
        ("--jobs 0", "1 or more"),
        ("--jobs 2 --ray 127.0.0.1:1", "not allowed with"),
        ("--split dev", "unknown split `dev`"),
        ("--pack -", "must be an ordinary file"),
        ("nope.toml", "nope.toml: cannot read it"),
        ("-o lamps.py", "this is a file"),
        ("-o no/where", "the folder no does not exist"),
        ("./lamps.toml -o out", "two runs would be kept as lamps.seed-0"),
    ],
)
def test_what_is_refused(rulekit, flags, complaint):
    done = rulekit(f"sweep lamps.toml {flags}")
    assert (done.code, done.out) == (2, "")
    assert complaint in done.err
