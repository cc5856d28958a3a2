"""Rule text that a model wrote, checked like anyone's. The faults go back to it for repair."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rulekit.engine.costs import Costs
from rulekit.language.diagnostics import Diagnostic, did_you_mean
from rulekit.language.facts import Fact, Signature
from rulekit.language.loader import check_text, parse_rules
from rulekit.language.program import Program
from rulekit.language.rules import Rule, atoms_in
from rulekit.language.states import State
from rulekit.language.words import count

MAX_RULES = 8
_MAX_CHARACTERS = 4000
_MAX_FAULTS = 6
_FORM = "rule NAME { when ACTION if CONDITIONS then RESULTS }"


@dataclass(frozen=True)
class Words:
    """What a rule may speak of: the definitions and, where they declare none, what was seen."""

    definitions: Program
    actions: Collection[Signature] = ()
    facts: Collection[Signature] = ()
    closed: bool = False
    """Whether `facts` are all that a rule may mention. A guess may need one not seen yet."""

    def rules_in(self, texts: Sequence[str]) -> list[Rule]:
        """Raises `ValueError` with the faults, in words that a model can act on."""
        if not 0 < len(texts) <= MAX_RULES:
            raise ValueError(f"write between 1 and {MAX_RULES} rules")
        rules: list[Rule] = []
        faults: list[str] = []
        for number, text in enumerate(texts, 1):
            found, problems = self._read(text)
            rules += found
            faults += (f"rule {number}: {problem}" for problem in problems)
        if faults:
            raise ValueError("; ".join(faults[:_MAX_FAULTS]))
        return rules

    def __str__(self) -> str:
        lines = [str(self.definitions).strip()]
        for keyword, signatures in self._undeclared().items():
            atoms = (
                name + (f"({', '.join('_' * n)})" if n else "") for name, n in sorted(signatures)
            )
            lines += (f"{keyword} {atom}" for atom in atoms)
        return "\n".join(filter(None, lines))

    def _read(self, text: str) -> tuple[Sequence[Rule], list[str]]:
        if len(text) > _MAX_CHARACTERS:
            return (), [f"longer than {_MAX_CHARACTERS:,} characters"]
        if not re.search(r"\brule\b", text):
            return (), [f"write a whole rule in each string: {_FORM}"]
        known = str(self.definitions)
        source = f"{known}\n{text}"
        found = (
            d for d in check_text(source) if d.span.start >= len(known) or d.severity == "error"
        )
        if faults := [_in_words(d) for d in found if d.code != "possible-typo"]:
            return (), faults
        program = parse_rules(source)
        if not program.rules or str(replace(program, rules=())) != known:
            return (), ["write rules and nothing else"]
        return program.rules, [fault for rule in program.rules for fault in self._strangers(rule)]

    def _strangers(self, rule: Rule) -> Iterator[str]:
        """Without declarations the checker accepts any name, and such a rule would never apply."""
        derived = self.definitions.derived
        facts = (*atoms_in(rule.consulted), *rule.affected)
        for keyword, seen in self._undeclared().items():
            for atom in [rule.action] if keyword == "action" else facts * self.closed:
                if atom.signature not in {*seen, *derived}:
                    names = sorted({name for name, _ in seen} - {atom.name})
                    hint = did_you_mean(atom.name, names, "use only the listed words")
                    arguments = count(len(atom.args), "argument")
                    yield f"there is no {keyword} `{atom.name}` with {arguments} ({hint})"

    def _undeclared(self) -> dict[str, Collection[Signature]]:
        vocabulary = self.definitions.vocabulary
        kinds = [
            ("action", self.actions, vocabulary.actions),
            ("fluent", self.facts, vocabulary.fluents),
        ]
        return {keyword: seen for keyword, seen, declared in kinds if seen and not declared}


def too_costly(
    definitions: Program, rules: Sequence[Rule], situations: Iterable[tuple[State, Fact]]
) -> str:
    """Which of the rules would be stopped in one of these situations, and why. Empty if none."""
    stopped: dict[str, str] = {}
    for state, action in situations:
        if own := [rule for rule in rules if rule.action.signature == action.signature]:
            stopped |= Costs(definitions, own).of(state, action).stopped
    return "; ".join(f"rule {name} was stopped: {why}" for name, why in stopped.items())


def _in_words(diagnostic: Diagnostic) -> str:
    return f"at `{diagnostic.span.text[:40]}`: {diagnostic.message} ({diagnostic.hint})"
