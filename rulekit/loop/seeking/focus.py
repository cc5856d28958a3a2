"""The few things that a plan could need. Planning with all of them would take minutes."""

from collections.abc import Iterable, Sequence

from rulekit.language.facts import Fact, Value
from rulekit.language.rules import Atom, Condition, Does, Goal, Rule, Variable
from rulekit.language.view import View
from rulekit.language.vocabulary import NAMED


def roles(view: View, conditions: Iterable[Condition]) -> list[str]:
    """The kind of thing that the conditions ask for, once for each variable that names one."""
    named = view.vocabulary.fluents_that_are(NAMED)
    kinds: dict[Variable, str] = {}
    for condition in conditions:
        match condition:
            case Atom(name, (Variable() as variable, str(kind))) if name in named:
                kinds[variable] = kind
            case Atom(name, (Variable() as variable,)) if (
                name in view.vocabulary.types and not named
            ):
                kinds[variable] = name
    return list(kinds.values())


def missing(view: View, goal: Goal) -> list[str]:
    """The kinds of which the goal needs more than have been seen."""
    needed = roles(view, goal.conditions)
    return [kind for kind in dict.fromkeys(needed) if len(_of(view, kind)) < needed.count(kind)]


def given_by(rule: Rule) -> set[str]:
    """The fluents of which a rule makes a fact true. A number that moves is such a fact."""
    added = (effect for effect in rule.effects if effect.does is Does.ADD)
    return {effect.atom.name for effect in added} | {shift.atom.name for shift in rule.shifts}


def could_meet(view: View, goal: Goal, rules: Iterable[Rule]) -> bool:
    """False if the goal needs a fluent that nothing is known to have and no rule gives."""
    vocabulary = view.vocabulary
    needed = {
        c.name for c in goal.conditions if isinstance(c, Atom) and c.name in vocabulary.fluents
    }
    given = {name for rule in rules for name in given_by(rule)}
    return needed <= given | {fact.name for fact in view.state.true}


def cast(view: View, goal: Goal) -> set[Value]:
    """The things that are to meet the goal, and any that it names outright."""
    needed = roles(view, goal.conditions)
    atoms = [condition for condition in goal.conditions if isinstance(condition, Atom)]
    names = {atom.name for atom in atoms}
    candidates = {thing for kind in needed for thing in _of(view, kind)}
    fitting = [f for f in view.state.true if f.name in names and candidates.issuperset(f.args)]
    things = {arg for atom in atoms for arg in atom.args if arg in view.things}
    if not needed:
        return set(view.things)
    chosen = (_nearest(view, kind, fitting)[: needed.count(kind)] for kind in needed)
    return {thing for thing in view.things if thing in things}.union(*chosen)


def focus(view: View, things: Iterable[Value], rules: Iterable[Rule]) -> set[Value]:
    """These things, where they are, what is singled out, and one of each kind that a rule needs."""
    kinds = {kind for rule in rules if rule.affected for kind in roles(view, rule.conditions)}
    near = {*things, *view.singled_out}
    near |= view.related_to(near)
    kinds -= set(map(view.kind, near))
    return near.union(*(_nearest(view, kind)[:1] for kind in kinds))


def actions_on(view: View, things: set[Value], actions: Iterable[Fact]) -> list[Fact]:
    others = view.things.keys() - things
    return [action for action in actions if others.isdisjoint(action.args)]


def _of(view: View, kind: str) -> list[Value]:
    return [thing for thing in view.things if view.kind(thing) == kind]


def _nearest(view: View, kind: str, fitting: Sequence[Fact] = ()) -> list[Value]:
    """The things of a kind, first those of which most is as wanted, and then the handiest.

    Lying in the right place counts for less than being in hand. Otherwise the agent would take
    one thing from there, and at once prefer the next.
    """

    def remoteness(thing: Value) -> tuple[object, ...]:
        facts = [fact for fact in fitting if thing in fact.args]
        merit = sum(fact.args[-1] == thing for fact in facts)
        distances = thing not in view.at_hand, view.is_unseen(thing), str(thing)
        return -merit, thing not in view.singled_out, -len(facts), *distances

    return sorted(_of(view, kind), key=remoteness)
