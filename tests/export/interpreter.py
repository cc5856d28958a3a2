"""What a PDDL domain means, by brute force and with nothing of the exporter's."""

import re
from itertools import product


def read(text):
    """The nested lists of a PDDL text."""
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text).lower()):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    ((tree,),) = stack
    return tree


def typed(words):
    """`a b - t c` as pairs of a name and a type."""
    if "-" not in words:
        return [(word, "object") for word in words]
    at = words.index("-")
    return [(word, words[at + 1]) for word in words[:at]] + typed(words[at + 2 :])


def conjuncts(formula):
    return formula[1:] if formula[0] == "and" else [formula]


class Domain:
    def __init__(self, text):
        sections = read(text)[2:]
        single = {section[0]: section[1:] for section in sections}
        self.requirements = set(single[":requirements"])
        self.parents = dict(typed(single.get(":types", [])))
        self.constants = dict(typed(single.get(":constants", [])))
        self.predicates = {p[0]: typed(p[1:]) for p in single.get(":predicates", [])}
        self.derivations = [s[1:] for s in sections if s[0] == ":derived"]
        self.actions = {
            s[1]: dict(zip(s[2::2], s[3::2], strict=True)) for s in sections if s[0] == ":action"
        }

    def successor(self, objects, state, name, args):
        """The facts after an action, or None if it is not offered. Objects map to their types."""
        if name not in self.actions:
            return None
        action, world = self.actions[name], World(self, objects, state)
        binding = dict(zip(dict(typed(action[":parameters"])), args, strict=True))
        if binding not in world.bindings(action[":parameters"], {}):
            return None
        if not world.holds(action[":precondition"], binding):
            return None
        changes = set(world.changes(action[":effect"], binding))
        return (state - {f for f, to in changes if not to}) | {f for f, to in changes if to}


class World:
    """Derived predicates must come after those that they deny."""

    def __init__(self, domain, objects, state):
        self.domain, self.objects, self.facts = domain, objects | domain.constants, set(state)
        for name in dict.fromkeys(head[0] for head, _ in domain.derivations):
            while new := set(self.derivable(name)) - self.facts:
                self.facts |= new

    def derivable(self, name):
        for head, body in self.domain.derivations:
            for binding in self.bindings(head[1:], {}) if head[0] == name else ():
                if self.holds(body, binding):
                    yield (name, *binding.values())

    def is_a(self, kind, wanted):
        return kind == wanted or (kind != "object" and self.is_a(self.domain.parents[kind], wanted))

    def bindings(self, variables, outer):
        kinds = dict(typed(variables))
        ranges = ([o for o, k in self.objects.items() if self.is_a(k, t)] for t in kinds.values())
        return [outer | dict(zip(kinds, each, strict=True)) for each in product(*ranges)]

    def holds(self, formula, binding):
        match formula:
            case ["and" | "or" as word, *parts]:
                return (all if word == "and" else any)(self.holds(p, binding) for p in parts)
            case ["forall" | "exists" as word, variables, body]:
                results = (self.holds(body, b) for b in self.bindings(variables, binding))
                return all(results) if word == "forall" else any(results)
            case ["not", part]:
                return not self.holds(part, binding)
        name, *args = fact = self.ground(formula, binding)
        return args[0] == args[1] if name == "=" else fact in self.facts

    def changes(self, effect, binding):
        match effect:
            case ["and", *parts]:
                yield from (change for part in parts for change in self.changes(part, binding))
            case ["forall", variables, body]:
                for inner in self.bindings(variables, binding):
                    yield from self.changes(body, inner)
            case ["when", condition, body]:
                yield from self.changes(body, binding) if self.holds(condition, binding) else ()
            case ["not", atom]:
                yield self.ground(atom, binding), False
            case _:
                yield self.ground(effect, binding), True

    def ground(self, atom, binding):
        name, *terms = atom
        assert name == "=" or len(self.domain.predicates[name]) == len(terms)
        assert all(term in binding or term in self.domain.constants for term in terms)
        return (name, *(binding.get(term, term) for term in terms))
