"""The other learners and AMLGym's metrics. This file runs in their environment, as a script.

It answers each line of JSON, `[FUNCTION, ARGUMENT...]`, with one. The learners delete `./tmp` and
`./PDDL`, so start it in a scratch folder.
"""

import json
import os
import shutil
import sys
import time
import warnings
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any


def clean_domains() -> dict[str, dict[str, Any]]:
    """The domains that have problems to solve, each with its files."""
    data = import_module("amlgym.benchmarks")
    solving = Path(data.__file__ or "").parent / "problems" / "solving"
    return {
        name: {
            "domain": data.get_domain_path(name),
            "traces": data.get_trajectories_path(name),
            "problems": data.get_problems_path(name),
        }
        for name in sorted(data.get_domain_names())
        if (solving / name).is_dir()
    }


@cache
def offlam_imports() -> float:
    """The CPU seconds until OffLAM and its adapter could start, if this is asked first."""
    for module in ("offlam.algorithm", "unified_planning.io"):
        import_module(module)
    return time.process_time()


def learn(learner: str, domain: str, traces: list[str], noise: float) -> tuple[Any, ...]:
    """A model, and the CPU seconds that it took without imports and, for OffLAM, with them.

    AMLGym's adapters take an unlisted fact for false, so they are used only on its own traces.
    """
    adapters = import_module("amlgym.algorithms")
    offlam, nolam = import_module("offlam.algorithm"), import_module("nolam.algorithm.Learner")
    nolam.Configuration.ALLOW_PREC_NEG = False
    is_adapted = Path(traces[0]).read_text().lstrip().startswith("(:trajectory")
    if is_adapted:
        domain = import_module("amlgym.util.util").empty_domain(domain)
    start = time.process_time()
    if is_adapted:
        model = adapters.get_algorithm(learner).learn(domain, traces)
    elif learner == "NOLAM":
        model = nolam.Learner().learn(domain, traces, e=noise)
    else:
        model = offlam.learn(domain, traces)
    seconds = time.process_time() - start
    return str(model), seconds, seconds + offlam_imports() if learner == "OffLAM" else None


def syntactic(model: str, reference: str) -> tuple[float, float]:
    metrics = import_module("amlgym.metrics")
    measures = metrics.syntactic_precision, metrics.syntactic_recall
    precision, recall = (float(measure(model, reference)["mean"]) for measure in measures)
    return precision, recall


def solving(model: str, reference: str, problems: list[str], seconds: int) -> tuple[float, float]:
    """The shares of problems with a plan that works, and with one that does not."""
    shutil.rmtree("tmp", ignore_errors=True)  # the metric writes a file of that name
    solve = import_module("amlgym.metrics").problem_solving
    found = solve(model, reference, problems, timeout=seconds, show_progress=False)
    return found["solving_ratio"], found["false_plans_ratio"]


def main() -> None:
    warnings.simplefilter("ignore")
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the learners print as they go
    offlam_imports()
    for line in sys.stdin:
        function, *arguments = json.loads(line)
        try:
            answer = {"value": globals()[function](*arguments)}
        except Exception as error:
            answer = {"error": repr(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
