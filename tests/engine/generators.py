"""Random valid programs over a tiny world, and transitions that often bear on them."""

from dataclasses import replace
from itertools import product

from rulekit.language.facts import ANY, Fact, Pattern, format_value
from rulekit.language.loader import parse_rules
from rulekit.language.states import UNOBSERVED, State, Transition
from tests.engine import reference

FLUENTS = {"lit": 0, "hot": 1, "key": 1, "thing": 1, "at": 1, "on": 2}
DERIVED = {"low": 2, "high": 1}
RELATIONS = ("=", "!=", "<", "<=", ">", ">=")


class Author:
    """Writes rule text in which every variable is bound or local."""

    def __init__(self, random, values):
        self.random, self.constants = random, [format_value(value) for value in values]

    def program(self):
        pick, maybe = self.random.choice, self.maybe
        items, readable = [], dict(FLUENTS)
        for name, arity in DERIVED.items() if maybe(0.5) else ():
            itself = {name: arity}
            items += [self.derivation(name, arity, readable, readable)]
            items += [self.derivation(name, arity, readable | itself, readable)] * maybe(0.6)
            readable |= itself
        # A derived predicate is read more often than a fluent, or it would seldom matter.
        favoured = {name: n for name, n in readable.items() if name in DERIVED or maybe(0.6)}
        items += [self.rule(f"r{i}", favoured or readable) for i in range(pick([1, 2, 3]))]
        program = parse_rules("\n".join(items))
        return replace(program, vocabulary=self.vocabulary()) if maybe(0.5) else program

    def vocabulary(self):
        """Parsed apart from the rules, whose random arguments the type checker would refuse."""
        at, below, above = self.random.choices(["any", "one any"], k=3)
        text = f"type thing  type key is thing  fluent at({at})  fluent on({above}, {below})"
        return parse_rules(text).vocabulary

    def derivation(self, name, arity, positive, negative):
        bound = set()
        body = self.literals(self.random.randint(1, 3), bound, "XYZ", positive, negative)
        unless = self.unless(bound, negative) if self.maybe(0.25) else ""
        return f"derive {self.atom({name: arity}, sorted(bound), False)} {{ if {body} {unless} }}"

    def rule(self, name, readable):
        action = self.random.choice([*["X, Y", "X, _"] * 5, "X, X", f"X, {self.constants[0]}"])
        bound = {"X", "Y"} & set(action.split(", "))
        lines = [f"when act({action})"]
        for keyword, chance in (("if", 0.7), ("requires", 0.2)):
            if self.maybe(chance):
                size = self.random.randint(1, 2)
                lines.append(f"{keyword} {self.literals(size, bound, 'XYZ', readable, readable)}")
        lines += [self.unless(bound, readable) for _ in range(2) if self.maybe(0.2)]
        effects = [self.effect(sorted(bound)) for _ in range(self.random.choice([0, 1, 1, 1, 2]))]
        if not effects or self.maybe(0.2):
            effects.append(self.random.choice(["fails", "succeeds"]))
        return f"rule {name} {{ {' '.join(lines)} then {', '.join(effects)} }}"

    def effect(self, bound):
        does = self.random.choice(["", "", "not ", "not ", "reveals "])
        return does + self.atom(FLUENTS, bound, wildcards=bool(does))

    def unless(self, bound, readable):
        size = self.random.randint(1, 3)
        return "unless " + self.literals(
            size, set(bound), [*sorted(bound), "U"], readable, readable
        )

    def literals(self, size, bound, names, positive, negative):
        """A conjunction. The variables that it binds are added to `bound`."""
        parts = []
        for _ in range(size):
            if bound and self.maybe(0.25):
                left, right = (self.term(sorted(bound), False) for _ in range(2))
                parts.append(f"{left} {self.random.choice(RELATIONS)} {right}")
            elif self.maybe(0.3):
                parts.append("not " + self.atom(negative, [*sorted(bound), "L"], True))
            else:
                atom = self.random.choice(list(positive))
                args = [self.term(names, True) for _ in range(positive[atom])]
                bound.update(arg for arg in args if arg in list(names))
                parts.append(f"{atom}({', '.join(args)})")
        return ", ".join(parts)

    def atom(self, predicates, names, wildcards):
        name = self.random.choice(list(predicates))
        args = [self.term(names, wildcards) for _ in range(predicates[name])]
        return f"{name}({', '.join(args)})"

    def term(self, names, wildcards):
        if wildcards and self.maybe(0.2):
            return "_"
        return self.random.choice(list(names) if names and self.maybe(0.85) else self.constants)

    def maybe(self, chance):
        return self.random.random() < chance


def all_facts(values):
    return [Fact(name, args) for name, n in FLUENTS.items() for args in product(values, repeat=n)]


def known_state(random, values):
    density = random.choice([0.15, 0.4, 0.7])
    return State(frozenset(fact for fact in all_facts(values) if random.random() < density))


def masked(random, values, state):
    """The state with some of it hidden. What is left is still right."""
    if random.random() < 0.04:
        return UNOBSERVED
    names = random.choices(list(FLUENTS), k=random.choice([0, 0, 1, 2, 4]))
    unknown = frozenset(
        Pattern(name, tuple(random.choice([ANY, ANY, *values[:2]]) for _ in range(FLUENTS[name])))
        for name in names
    )
    covered = [f for f in all_facts(values) if any(reference.covers(p, f) for p in unknown)]
    shown = frozenset(fact for fact in covered if random.random() < 0.3)
    return State(state.true - (set(covered) - shown), shown - state.true, unknown)


def known_transition(random, values, program):
    """Mostly what one of the rules predicts, so that support is not rare."""
    one_rule = replace(program, rules=(random.choice(program.rules),))
    for _ in range(3):
        before = known_state(random, values)
        action = Fact("act", tuple(random.choices(values, k=2)))
        ok, add, remove, applies = reference.prediction(one_rule, before, action)
        if applies:
            break
    if random.random() < 0.25:
        after, ok = known_state(random, values), random.random() < 0.5
    else:
        after = State(frozenset(Fact(*fact) for fact in (before.true - remove) | add))
    return Transition("e", 0, before, action, after, ok)


def partly_seen(random, values, transition):
    return replace(
        transition,
        before=masked(random, values, transition.before),
        after=masked(random, values, transition.after),
        ok=None if random.random() < 0.1 else transition.ok,
        error="timeout" if random.random() < 0.03 else None,
    )


def scenario(random, values, size=5):
    """A program, and a log in which some facts are unknown."""
    program = Author(random, values).program()
    log = [known_transition(random, values, program) for _ in range(size)]
    return program, [partly_seen(random, values, transition) for transition in log]
