"""A rule's footprint in a case: all that the solver's answer depends on, less the names.

`take(key_1)` in one house and `take(mug_7)` in another are one question to a rule that finds the
same things true of both. So the solver is asked about the first case with each footprint, and its
answer serves the others, with their own values filled in.

Taking footprints is most of the work of checking a long log, so each rule gets a function of its
own. For `when drop(X) if at(R), not carpet(R) then dirty(X)` it comes to:

    for R in rows["at"]:
        matches.append((0, (("X", X), ("R", R))))
        values += (X,)
        shape += (0, carpet(R) in true, dirty(X) in true, dirty(X) in case.after.true)
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from rulekit.engine.bounds import bound
from rulekit.engine.compiler import with_implied
from rulekit.engine.loops import Loops, Names, settled, tupled
from rulekit.engine.sight import Lookups, Rows, Sight, UntraceableError, matching
from rulekit.engine.situations import Case
from rulekit.language.arithmetic import Amount, bears_out, calculate
from rulekit.language.facts import ANY, Value
from rulekit.language.program import Program, derivations_of
from rulekit.language.rules import Atom, Moves, Rule, Shift, kind_of
from rulekit.language.states import State

Binding = tuple[tuple[str, Value], ...]
"""Variables by name, with their values."""

Match = tuple[int, Binding]
"""The number of a rule's clause, and a binding under which its positive conditions may hold."""

Footprint = tuple[tuple[Hashable, ...], list[Match], list[Any]]
"""A shape, the matches, and the values in their effects.

Cases of one shape get one answer, if matches and values are told apart by their places.
"""

Tracer = Callable[[Case, Rows, tuple[Sight, Sight] | None, Lookups | None], Footprint | None]
"""Takes a case, the rows of its first state, its `sights`, and perhaps a place for look-ups.

Gives None if nothing matches, so that the rule cannot apply. May raise `UntraceableError`.
"""

_FUEL = 20_000  # facts to look at; the solver's joins are the quicker beyond that
_MAX_MATCHES = 64
_MAX_VALUES = 256


class Purpose(NamedTuple):
    """Whether a footprint covers what came of the action, and whether facts may be unknown."""

    judges: bool
    doubts: bool


@lru_cache(maxsize=2048)
def tracer(
    definitions: Program, rule: Rule, purpose: Purpose, asker: Hashable
) -> tuple[Tracer, set[str]]:
    """A rule's tracer, and the names whose rows it needs.

    No other tracer gives the same shapes, so each `asker` can keep answers of its own.
    """
    try:
        return _Writer(definitions, rule, purpose).compiled()
    except (UntraceableError, SyntaxError, RecursionError, MemoryError):  # or it nests too deeply
        return _give_up, set()


def combined(footprints: Sequence[Footprint]) -> Footprint:
    """The footprint of several rules together."""
    values = [value for _, _, own in footprints for value in own]
    return (*(shape for shape, _, _ in footprints), *map(values.index, values)), [], values


class _Writer:
    def __init__(self, definitions: Program, rule: Rule, purpose: Purpose) -> None:
        self._definitions, self._rule, self._purpose = definitions, rule, purpose
        self._code = Loops(definitions, doubts=purpose.doubts)

    def compiled(self) -> tuple[Tracer, set[str]]:
        code, rule = self._code, self._rule
        self._check_effects()
        code.emit(f"true = case.before.true; args = case.action.args; fuel = {_FUEL}")
        code.emit("shape = []; matches = []; values = []")
        if self._purpose.doubts:
            code.emit("sight, sight_after = sights")
        if (most := bound(self._definitions, rule)).derived:
            code.scanned.update(name for name, _ in most.sources)
            code.give_up_if(code.call(most.may_derive_too_much, "rows"))
        for part, clause in enumerate(rule.clauses()):
            with code.block():
                self._clause(part, clause)
        code.emit("if not matches: return None")
        code.give_up_if(f"len(values) > {_MAX_VALUES}")
        ending = [code.constant(object()), "*shape", "*map(values.index, values)"]
        if self._purpose.judges and (rule.outcome is not None or rule.requires):
            ending.append("case.ok")
        if self._purpose.judges and rule.error:
            ending.append(code.call(_is_of_kind, "case.error", code.constant(kind_of(rule.error))))
        lines = ["def trace(case, rows, sights, lookups):", *code.lines]
        exec("\n".join([*lines, f" return {tupled(ending)}, matches, values"]), code.constants)
        return code.constants["trace"], code.scanned

    def _check_effects(self) -> None:
        written = [atom.signature for atom in self._rule.affected]
        if any(d.head.signature in written for d in derivations_of(self._definitions)):
            raise UntraceableError  # a type, which its subtypes imply afterwards too
        trends = (shift.atom.signature for shift in self._rule.shifts if shift.amount is None)
        if any(written.count(signature) > 1 for signature in trends):
            raise UntraceableError  # which side of the old number the other effect is on matters

    def _clause(self, part: int, clause: Rule) -> None:
        code, terms = self._code, clause.action.args
        names: Names = {}
        code.unify(terms, (f"args[{i}]" for i in range(len(terms))), names)
        marks = [str(part), *code.conjunction(clause.conditions, names)]
        binding = (tupled([code.constant(v.name), names[v]]) for v in clause.variables)
        code.emit(f"matches.append(({part}, {tupled(binding)}))")
        code.give_up_if(f"len(matches) > {_MAX_MATCHES}")
        for effect in with_implied(self._definitions.vocabulary, clause.effects):
            marks += self._effect(effect.atom, names)
        for shift in clause.shifts:
            slot = self._pattern(shift.atom, names, must_be_known=True)
            amount = "None" if shift.amount is None else code.expression(shift.amount, names)
            marks.append(code.call(_moved, code.constant(shift), amount, *slot))
        code.emit(f"shape += {tupled(marks)}")

    def _effect(self, atom: Atom, names: Names) -> list[str]:
        code, (judges, doubts) = self._code, self._purpose
        if ANY in atom.args:
            return [code.call(_cleared, *self._pattern(atom, names, must_be_known=judges))]
        args = code.let(code.arguments(atom, names))
        code.emit(f"values += {args}")
        fact = f"({code.constant(atom.name)}, {args})"
        code.emit(f"if lookups: lookups.after.append({fact})")
        if doubts:
            return [f"sight.truth{fact}", f"sight_after.truth{fact}"] * judges
        return [f"{fact} in true", f"{fact} in case.after.true"] * judges

    def _pattern(self, atom: Atom, names: Names, *, must_be_known: bool) -> list[str]:
        """The arguments that `_cleared` and `_moved` have in common."""
        code = self._code
        name, args = code.constant(atom.name), code.let(code.arguments(atom, names))
        if self._purpose.doubts and must_be_known:
            code.emit(f"sight.require({name}, {args}); sight_after.require({name}, {args})")
        code.emit(f"values += {args}")
        code.emit(f"if lookups: lookups.after.append(({name}, {args}))")
        return [name, args, "case.before", "case.after", "values"]


def _cleared(
    name: str, args: tuple[Any, ...], before: State, after: State, values: list[Any]
) -> Hashable:
    """Add to `values` the facts that a wildcard meets in each state, and say how many."""
    old, new = matching(before, name, args), matching(after, name, args)
    for row in old + new:
        values += row
    return len(old), len(new)


def _moved(
    shift: Shift,
    amount: Amount,
    name: str,
    args: tuple[Any, ...],
    before: State,
    after: State,
    values: list[Any],
) -> Hashable:
    """Add a numeric effect's numbers to `values`, and say how they stand to its target."""
    olds, news = ([r[shift.position] for r in matching(s, name, args)] for s in (before, after))
    old = olds[0] if len(olds) == 1 and not isinstance(olds[0], str) else None
    if shift.amount is None:
        amount = old
    elif shift.moves is not Moves.BECOMES:
        amount = calculate("+" if shift.moves is Moves.RISES else "-", old, amount)
    target = None if isinstance(amount, str) else settled(amount)
    values += [target, *olds, *news]
    fits = ((isinstance(n, str), bears_out(shift, target, n)) for n in olds + news)
    return target is None, len(olds), *fits


def _is_of_kind(error: str | None, kind: str | None) -> bool | None:
    return found == kind if (found := kind_of(error)) else None


def _give_up(*_: object) -> Footprint:
    raise UntraceableError
