"""The numbers that a law may be about: those of the action's things, and of things next to them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from rulekit.engine.numbers.quantities import Quantities, is_number
from rulekit.engine.numbers.rounding import Number
from rulekit.engine.search.constants import Constants, places
from rulekit.engine.search.drafts import variable
from rulekit.language.facts import Fact, Value
from rulekit.language.rules import Atom, Term, Variable
from rulekit.language.states import State

Binding = Mapping[Variable, Value]

_MAX_READINGS = 24


class Reading(NamedTuple):
    """A number, and the facts that it takes to get at it."""

    number: Variable
    atoms: tuple[Atom, ...] = ()

    def value(self, state: State, binding: Binding) -> Number | None:
        """None unless there is just one."""
        values = [each[self.number] for each in matches(state, self.atoms, binding)]
        return values[0] if len(values) == 1 and is_number(values[0]) else None


def readings(
    state: State, binding: Binding, quantities: Quantities, constants: Constants
) -> list[Reading]:
    """The readings that facts give under a binding, the nearest first."""
    facts = sorted(state.true, key=repr)
    numeric = [f for f in facts if any(slot in quantities.facts for slot, _ in places(f))]
    found = [Reading(*each) for each in _numbers(numeric, binding, quantities, constants)]
    for fact in facts:
        new = {value for value in fact.args if value not in binding.values()}
        if len(new) == 1 and fact not in numeric:
            link = next(_spellings(fact, {**binding, variable("other"): min(new)}, frozenset()))
            other = variable(str(link))
            wider = {**binding, other: min(new)}
            link = next(_spellings(fact, wider, frozenset()))
            found += (
                Reading(number, (link, atom))
                for number, (atom,) in _numbers(numeric, wider, quantities, frozenset())
                if other in atom.args
            )
    usable = (each for each in dict.fromkeys(found) if each.value(state, binding) is not None)
    return list(usable)[:_MAX_READINGS]


def matches(state: State, atoms: Sequence[Atom], binding: Binding) -> Iterator[Binding]:
    """Each extension of a binding under which all these facts are true."""
    if not atoms:
        yield binding
        return
    subject = [binding.get(t, t) if isinstance(t, Variable) else t for t in atoms[0].args[:1]]
    known = (value for value in subject if not isinstance(value, Variable))
    for args in _index(state).get((atoms[0].signature, *known), ()):
        wider = dict(binding)
        for term, value in zip(atoms[0].args, args, strict=True):
            if (wider.setdefault(term, value) if isinstance(term, Variable) else term) != value:
                break
        else:
            yield from matches(state, atoms[1:], wider)


def _numbers(
    facts: Iterable[Fact], binding: Binding, quantities: Quantities, constants: Constants
) -> Iterator[tuple[Variable, tuple[Atom]]]:
    """Each measure in a fact whose other arguments are bound, or may be named."""
    for fact in facts:
        for slot, _ in places(fact):
            if slot in quantities.facts:
                for atom in _spellings(fact, binding, constants, but=slot[1]):
                    number = variable(str(atom))
                    args = (*atom.args[: slot[1]], number, *atom.args[slot[1] + 1 :])
                    yield number, (Atom(atom.name, args),)


def _spellings(
    fact: Fact, binding: Binding, constants: Constants, but: int | None = None
) -> Iterator[Atom]:
    options: list[list[Term]] = []
    for position, place in enumerate(places(fact)):
        bound: list[Term] = [name for name, value in binding.items() if value == place[1]]
        options.append([0] if position == but else bound or [place[1]] * (place in constants))
    return (Atom(fact.name, args) for args in product(*options))


@lru_cache(maxsize=1024)
def _index(state: State) -> dict[tuple[object, ...], list[tuple[Value, ...]]]:
    """The facts' arguments by signature, and by signature and first argument."""
    index: dict[tuple[object, ...], list[tuple[Value, ...]]] = defaultdict(list)
    for fact in sorted(state.true, key=repr):
        index[(fact.signature,)].append(fact.args)
        if fact.args:
            index[fact.signature, fact.args[0]].append(fact.args)
    return index
