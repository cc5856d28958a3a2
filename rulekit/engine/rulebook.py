"""Some rules, made ready once for all the calls that ask about them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache

from rulekit.engine.bounds import Bound, bound
from rulekit.engine.footprints import Purpose, Tracer, tracer
from rulekit.language.facts import Signature
from rulekit.language.program import Program
from rulekit.language.rules import Rule

_Tracers = tuple[dict[str, Tracer], tuple[str, ...]]


class Panel:
    """The rules for one action."""

    def __init__(self, definitions: Program) -> None:
        self._definitions = definitions
        self.rules: dict[str, Rule] = {}
        self._tracers: dict[Hashable, _Tracers] = {}

    def tracers(self, asker: Hashable, judges: bool, doubts: bool) -> _Tracers:
        """Each rule's tracer by its name, and the names of the facts that they need rows of."""
        if (found := self._tracers.get((asker, doubts))) is None:
            tracers, scanned = {}, set()
            for name, rule in self.rules.items():
                made = tracer(self._definitions, _nameless(rule), Purpose(judges, doubts), asker)
                tracers[name] = made[0]
                scanned |= made[1]
            found = self._tracers[asker, doubts] = tracers, tuple(scanned)
        return found

    def bound(self, name: str) -> Bound:
        return bound(self._definitions, _nameless(self.rules[name]))


class Rulebook:
    """Rules by action, and the vocabulary and derived predicates that they use.

    Programs that were put together in Python may repeat a name. So `names` has one for each rule,
    in order, and `aliases` has the true name behind each that had to be made up.
    """

    def __init__(self, program: Program, rules: Sequence[Rule]) -> None:
        self.definitions = _shared(Program((), program.derivations, (), program.vocabulary))
        panels: dict[Signature, Panel] = defaultdict(lambda: Panel(self.definitions))
        self.names: list[str] = []
        self.aliases: dict[str, str] = {}
        for place, rule in enumerate(rules):
            panel = panels[rule.action.signature].rules
            if rule.name in panel:
                self.aliases[alias := f"{rule.name} {place}"] = rule.name
                rule = replace(rule, name=alias)
            panel[rule.name] = rule
            self.names.append(rule.name)
        self.panels = dict(panels)


@lru_cache(maxsize=128)
def rulebook(program: Program, rules: tuple[Rule, ...]) -> Rulebook:
    return Rulebook(program, rules)


@lru_cache(maxsize=32)
def _shared(definitions: Program) -> Program:
    """One object for equal definitions, so that caches need not compare them in full."""
    return definitions


@lru_cache(maxsize=2048)
def _nameless(rule: Rule) -> Rule:
    """Rules that differ only in name share their answers."""
    return replace(rule, name="", description="")
