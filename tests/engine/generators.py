"""Random valid programs over a tiny world, and transitions that often bear on them."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import product

from rulekit.language.facts import ANY, Fact, Pattern, all_about, format_value
from rulekit.language.loader import parse_rules
from rulekit.language.states import UNOBSERVED, State, Transition
from tests.engine import reference

FLUENTS = {"lit": 0, "hot": 1, "key": 1, "thing": 1, "at": 1, "on": 2}
DERIVED = {"low": 2, "high": 1}
_STATED = ("rises by", "falls by", "becomes")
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


class Reckoner(Author):
    """Also writes arithmetic, aggregates and kinds of failure and, as asked, the other two."""

    def __init__(self, random, values, *, assigns, knows):
        super().__init__(random, values)
        self.assigns, self.knows = assigns, knows

    def rule(self, name, readable):
        text = super().rule(name, readable)
        return text.replace("fails", self.random.choice(["fails", 'fails "No room"']))

    def literals(self, size, bound, names, positive, negative):
        text = super().literals(max(1, size - 1), bound, names, positive, negative)
        if self.knows and self.maybe(0.25):
            return f"{text}, {self.knowledge(bound, negative)}"
        # A block that reads more than it may negate is recursive.
        if self.assigns and positive == negative and "N" not in bound and self.maybe(0.4):
            text += f", N = {self.expression(bound, negative, '+-*')}"
            bound.add("N")
            return text + f", not {self.atom(negative, ['N'], True)}" * self.maybe(0.3)
        if self.maybe(0.3):
            return text
        right = self.expression(bound, negative, "+-*/") if self.maybe(0.3) else self.number(bound)
        left = self.expression(bound, negative, "+-*/")
        return f"{text}, {left} {self.random.choice(RELATIONS)} {right}"

    def knowledge(self, bound, readable):
        word = self.random.choice(["known", "unknown"])
        return f"{word} {self.atom(readable, [*sorted(bound), 'L'], True)}"

    def expression(self, bound, readable, signs):
        first = self.aggregate(bound, readable) if self.maybe(0.6) else f"-{self.number(bound)}"
        if first[0] != "-" and self.maybe(0.6):
            return first
        return f"({first} {self.random.choice(signs)} {self.number(bound)})"

    def number(self, bound):
        return self.random.choice([*sorted(bound), "0", "1", "2", "3"])

    def aggregate(self, bound, readable):
        local = set(bound)
        names = [*sorted(bound), "A", "A"]
        body = Author.literals(self, self.random.randint(1, 2), local, names, readable, readable)
        body += f", {self.knowledge(local, readable)}" if self.knows and self.maybe(0.15) else ""
        function = self.random.choice(["count", "count", "sum", "min", "max"])
        if function != "count":
            body = f"{'A' if 'A' in local else self.number(local)} for {body}"
        return f"{'known ' * (self.knows and self.maybe(0.3))}{function}({body})"


class Gambler(Author):
    """Also writes numeric effects and chances, in few enough words that rules often conflict."""

    def __init__(self, random, values, *, divides=True):
        super().__init__(random, values)
        self.signs = "+-*/" if divides else "+-*"

    def rule(self, name, readable):
        text = super().rule(name, readable)
        if self.maybe(0.6):
            condition = self.random.choice(["", "", "if on(X, Z)"])
            bound = ["X", "Y", *["Z"] * bool(condition)]
            text = f"rule {name} {{ when act(X, Y) {condition} then {self.effect(bound)} }}"
        chance = self.random.choice(["", "", "0.5", "0.6", "0.3, about 0.9", "0.9", "1"])
        return f"{text[:-1]} chance >= {chance} }}" if chance else text

    def effect(self, bound):
        if self.maybe(0.35):
            return super().effect(bound)
        pick, number = self.random.choice, lambda: self.random.choice([*bound, "0", "1", "2", "3"])
        slot = pick(["on(X, _)", "on(X, _)", "at(_)", f"on(_, {self.term(bound, False)})"])
        amounts = [number(), number(), f"{number()} {pick(self.signs)} {number()}", "count(hot(_))"]
        moves = pick(["rises", "falls", *(f"{how} {pick(amounts)}" for how in _STATED)])
        return f"{slot} {moves}{pick(['', '', ' within 1'])}"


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


def completed(random, values, whole, part):
    """The part of a state, with some of its listings made complete."""
    scopes = [*map(all_about, values), Pattern("hot", (ANY,)), Pattern("on", (ANY, values[0]))]
    complete = frozenset(random.sample(scopes, random.choice([0, 0, 1, 2, 3])))
    shown = {fact for fact in whole.true if any(reference.completes(p, fact) for p in complete)}
    return replace(part, true=part.true | shown, complete=complete)


def as_value(value):
    """The reference computes with fractions."""
    return Decimal(value.numerator) / value.denominator if isinstance(value, Fraction) else value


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
        facts = (before.true - remove) | add
        after = State(frozenset(Fact(name, tuple(map(as_value, args))) for name, args in facts))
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


def gauged_state(random, values):
    """A state in which most of the slots that a `Gambler` moves have one value."""
    others = {fact for fact in known_state(random, values).true if fact.name not in ("on", "at")}
    for name, *owner in [("at",), *(("on", value) for value in values)]:
        held = random.sample(values, random.choice([0, 1, 1, 1, 1, 1, 2]))
        others |= {Fact(name, (*owner, value)) for value in held}
    return State(frozenset(others))


def gamble(random, values, size=5, **options):
    """A program with numeric effects and chances, and a log in which some facts are unknown."""
    program, log = Gambler(random, values, **options).program(), []
    for _ in range(size):
        before, after = gauged_state(random, values), gauged_state(random, values)
        action = Fact("act", tuple(random.choices(values, k=2)))
        ok, add, remove, _ = reference.prediction(program, before, action)
        if add and random.random() < 0.6:
            facts = (before.true - remove) | add
            after = State(frozenset(Fact(n, tuple(map(as_value, args))) for n, args in facts))
        step = Transition("e", 0, before, action, after, ok)
        hidden = partly_seen(random, values, step)
        hidden = replace(hidden, before=completed(random, values, before, hidden.before))
        log.append(hidden if random.random() < 0.5 else step)
    return program, log


def reckoning(random, values, *, assigns, knows, size=4):
    """A program that computes, a log in which all is known, and that log with some of it hidden."""
    program = Reckoner(random, values, assigns=assigns, knows=knows).program()
    errors = [None, "no_room.", "closed"]
    log = [known_transition(random, values, program) for _ in range(size)]
    log = [replace(t, error=random.choice(errors)) if t.ok is False else t for t in log]
    hidden = [
        replace(
            t,
            before=completed(random, values, t.before, masked(random, values, t.before)),
            after=completed(random, values, t.after, masked(random, values, t.after)),
        )
        for t in log
    ]
    return program, log, hidden
