"""The baseline: rules checked by a plain clingo program. It imports nothing of rulekit.

    python -m benchmarks.speed.plain RULES LOG

grounds one program over the whole log, and prints the three counts of `rulekit audit --json`.
`step` predicts and checks one line with a fresh solver. Neither keeps a ledger or narrows a rule.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import clingo

from benchmarks.speed.notation import Law, Literal, read_laws

COUNTS = {
    "support": "support",
    "counterexample": "counterexamples",
    "inconclusive": "inconclusive",
}

_VERDICTS = """
removes(T,R,B,F) :- clears(T,R,B,F), not adds(T,R,B,F).
counterexample(T,R) :- adds(T,R,_,F), not after(T,F).
counterexample(T,R) :- removes(T,R,_,F), after(T,F).
counterexample(T,R) :- outcome(T,R,Ok), not ok(T,Ok).
at_risk(T,R) :- adds(T,R,_,F), not before(T,F).
at_risk(T,R) :- removes(T,R,_,F), before(T,F).
at_risk(T,R) :- outcome(T,R,_).
support(T,R) :- at_risk(T,R), not counterexample(T,R).
inconclusive(T,R) :- applies(T,R,_), not at_risk(T,R), not counterexample(T,R).
#show support/2. #show counterexample/2. #show inconclusive/2.
"""

_PREDICTION = """
#show add(F) : adds(_,_,_,F), not removes(_,_,_,F).
#show remove(F) : removes(_,_,_,F), not adds(_,_,_,F), not unseen(F).
unseen(F) :- clears(T,_,_,F), not before(T,F).
#show expect(Ok) : outcome(_,_,Ok), not outcome(_,_,1-Ok).
"""


class Checked(NamedTuple):
    """What the rules expected, with facts as a log writes them, and each rule's finding."""

    ok: bool | None
    add: set[str]
    remove: set[str]
    findings: dict[str, str]


def translate(rules: str) -> str:
    """The clingo program for the text of some rules."""
    return "\n".join([*(line for law in read_laws(rules) for line in _law(law)), _VERDICTS])


def audit(rules: str, lines: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each rule, how many lines support it, contradict it and are inconclusive."""
    facts = (_facts(time, line) for time, line in enumerate(lines))
    shown = _solve("\n".join([translate(rules), *facts]))
    counts = Counter((atom.arguments[1].name, atom.name) for atom in shown)
    return [
        {"name": law.name} | {key: counts[law.name, finding] for finding, key in COUNTS.items()}
        for law in read_laws(rules)
    ]


def step(program: str, line: dict[str, Any]) -> Checked:
    """Predict and check one line, in one solver call. `program` comes from `translate`."""
    ok, findings = None, {}
    facts: dict[str, set[str]] = {"add": set(), "remove": set()}
    for atom in _solve(program + _PREDICTION + _facts(0, line)):
        name, args = atom.name, atom.arguments
        if name == "expect":
            ok = bool(args[0].number)
        elif name in facts:
            facts[name].add(str(args[0]).replace(",", ", "))
        else:
            findings[args[1].name] = name
    return Checked(ok, facts["add"], facts["remove"], findings)


def _solve(program: str) -> Sequence[clingo.Symbol]:
    control = clingo.Control(["--warn=none"])
    control.add(program)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return next(iter(models)).symbols(shown=True)


def _facts(time: int, line: dict[str, Any]) -> str:
    facts = [f"{side}({time},{fact})." for side in ("before", "after") for fact in line[side]]
    return f"action({time},{line['action']}). ok({time},{int(line['ok'])}). {' '.join(facts)}"


def _law(law: Law) -> Iterator[str]:
    binding = [law.action, *(c for c in law.conditions if c.holds and not c.is_comparison)]
    variables = sorted({variable for literal in binding for variable in literal.variables})
    instance = f"T,{law.name},b({','.join(variables)})"
    body = [f"action(T,{_term(law.action)})", *map(_condition, law.conditions)]
    exceptions = []
    for number, line in enumerate(law.exceptions):
        exceptions.append(f"unless_{law.name}_{number}({instance})")
        yield f"{exceptions[-1]} :- {', '.join([*body, *map(_condition, line)])}."
    applies = f"applies({instance})"
    yield f"{applies} :- {', '.join([*body, *(f'not {head}' for head in exceptions)])}."
    if law.ok is not None:
        yield f"outcome(T,{law.name},{int(law.ok)}) :- {applies}."
    for effect in law.effects:
        if "_" not in effect.args:
            verb = "adds" if effect.holds else "removes"
            yield f"{verb}({instance},{_term(effect)}) :- {applies}."
            continue
        args = tuple(f"Any{i}" if arg == "_" else arg for i, arg in enumerate(effect.args))
        fact = _term(effect._replace(args=args))
        for side in ("before", "after"):
            yield f"clears({instance},{fact}) :- {applies}, {side}(T,{fact})."


def _condition(literal: Literal) -> str:
    if literal.is_comparison:
        return literal.name.join(literal.args)
    return f"{'' if literal.holds else 'not '}before(T,{_term(literal)})"


def _term(literal: Literal) -> str:
    return f"{literal.name}({','.join(literal.args)})"


if __name__ == "__main__":
    rules_path, log_path = map(Path, sys.argv[1:])
    with log_path.open(encoding="utf-8") as log:
        counted = audit(rules_path.read_text(encoding="utf-8"), map(json.loads, log))
    print(json.dumps({"rules": counted}))
