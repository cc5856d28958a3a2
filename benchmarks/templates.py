"""Count the requests that templates save over real ALFWorld transcripts, and what they get wrong.

    python -m benchmarks.templates knowagent.jsonl [--misread 0.1] [--no-templates]
    python -m benchmarks.templates knowagent.jsonl --model openai/NAME --transcripts 40

Without --model, a scripted server answers with the model-free reader's reports, of which it spoils
a share. That measures the templates, and says nothing about any model. A report is right if it is
the reader's.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from random import Random

from rulekit.cli.models import add_model_options, optional_model_of
from rulekit.errors import RulekitError, Unanswered
from rulekit.files import open_text
from rulekit.language.reports import Report
from rulekit.llm import Model, Perceiver
from rulekit.worlds.alfworld.reader import read
from tests.llm.scripted import Reply, ScriptedServer, reports


def observations(path: str, transcripts: int | None, *, with_tasks: bool) -> Iterator[str]:
    """Each opening, and each command with its reply, malformed commands included."""
    with open_text(path) as stream:
        lines = stream.readlines()[:transcripts]
    for line in lines:
        opening, *turns = json.loads(line)["traj"].split("\n> ")
        yield opening if with_tasks else opening.partition("\nYour task is to:")[0]
        for turn in map(str.strip, turns):
            if "\n" in turn and not turn.startswith(("Think", "ActionPath")):
                yield f"> {turn}"


def scripted_reader(misread: float, seed: int) -> Reply:
    """A text is always read in the same way, as by a model at temperature 0."""

    def reply(text: str) -> Reply:
        random, report = Random(f"{seed} {text}"), read(text)
        return reports(spoiled(report, random) if random.random() < misread else report)

    return lambda request: reply(request.text)


def spoiled(report: Report, random: Random) -> Report:
    """One fact is left out or `ok` is wrong, which are slips that no check can catch."""
    facts = report.listing()
    if (slip := random.randrange(len(facts) + 1)) == len(facts):
        return replace(report, ok=not report.ok)
    return Report.of(facts[:slip] + facts[slip + 1 :], report.ok)


def measure(model: Model, texts: list[str], *, templates: bool) -> dict[str, float]:
    perceiver, right = Perceiver.for_world("alfworld", model, templates=templates), 0
    for text in texts:
        try:
            right += perceiver.report(text) == read(text)
        except Unanswered as error:
            print(error, file=sys.stderr)
    steps = sum(text.startswith(">") for text in texts)
    calls = model.usage.requests + model.usage.cached
    return {
        "observations": len(texts),
        "steps": steps,
        "calls": calls,
        "calls_per_1000_steps": round(1000 * calls / max(steps, 1), 1),
        "wrong": len(texts) - right,
        "accuracy": round(right / len(texts), 4),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    data = os.path.join(os.environ.get("RULEKIT_TEST_DATA", ""), "alfworld-logs", "knowagent.jsonl")
    parser.add_argument("log", nargs="?", default=data, help="by default, in RULEKIT_TEST_DATA")
    parser.add_argument("--transcripts", type=int, metavar="N", help="only the first N")
    parser.add_argument("--misread", type=float, default=0, metavar="SHARE")
    parser.add_argument("--seed", type=int, default=0, help="which texts are misread")
    parser.add_argument("--no-templates", action="store_true")
    parser.add_argument("--with-tasks", action="store_true", help="keep each task's sentence")
    add_model_options(parser, required=False)
    args = parser.parse_args()
    try:
        texts = list(observations(args.log, args.transcripts, with_tasks=args.with_tasks))
        with ExitStack() as stack:
            if not (model := optional_model_of(args)):
                server = ScriptedServer(scripted_reader(args.misread, args.seed))
                model = Model("openai/scripted", base_url=stack.enter_context(server).url)
            result = measure(model, texts, templates=not args.no_templates)
    except RulekitError as error:
        sys.exit(str(error))
    print(json.dumps({"model": model.name} | result))


if __name__ == "__main__":
    main()
