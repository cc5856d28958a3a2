"""Random deterministic relational worlds with nonsense names: a blind test for a rule learner.

Nothing here comes from rulekit, so a learner and its examiner cannot share a mistake.

Laws are drawn at random and kept only if they are fair: in a random walk, each law, each of its
conditions and each of its effects must make a visible difference often enough to be learned.
Every world has joins through variables that are not the action's arguments, negation, constants,
conjunctions, actions with several laws, failures, and facts that no law mentions.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice, product
from random import Random
from typing import Any, NamedTuple

Row = tuple[str, ...]
State = Mapping[str, frozenset[Row]]
"""For each predicate, the arguments of which it holds."""

Binding = Mapping[str, str]
Trial = tuple[State, Binding]
"""A state, and the arguments with which an action is taken in it."""

# Fairness is judged on a walk of this length. An action takes up about a quarter of it.
WALK = 600
MIN_FIRING = 0.12
"""The share of an action's trials in which each of its laws must change something."""
MIN_NEAR_MISSES = 0.05
"""The share that must go differently if any one condition or effect is left out."""
MIN_CHANGING = 0.35
"""The share of all transitions that must change the state."""
MIN_DRIFT = 0.18
"""The share of an altered action's trials that must go differently after a drift."""
HEADROOM = 1.6
"""A new law must beat the minimums by this factor, because its own effects use up its chances."""


# Laws, and how they act.


class Literal(NamedTuple):
    """A condition or an effect. Capitalised terms are variables, and `_` matches anything."""

    name: str
    terms: Row = ()
    positive: bool = True

    @property
    def variables(self) -> set[str]:
        return {term for term in self.terms if term[0].isupper()}

    def negated(self) -> "Literal":
        return self._replace(positive=not self.positive)

    def matches(self, state: State, binding: Binding) -> Iterator[Binding]:
        """Each extension of the binding that turns the atom into a fact of the state."""
        ground = tuple([binding.get(term) for term in self.terms])
        if None not in ground:
            if ground in state[self.name]:
                yield binding
            return
        for row in state[self.name]:
            extended = dict(binding)
            for term, value in zip(self.terms, row, strict=True):
                expected = extended.setdefault(term, value) if term[0].isupper() else term
                if expected not in (value, "_"):
                    break
            else:
                yield extended

    def __str__(self) -> str:
        return ("" if self.positive else "not ") + _call(self.name, self.terms)


def _solutions(conditions: Sequence[Literal], state: State, binding: Binding) -> list[Binding]:
    found = [binding]
    for literal in sorted(conditions, key=lambda literal: not literal.positive):
        if literal.positive:
            found = [longer for each in found for longer in literal.matches(state, each)]
        else:
            found = [each for each in found if next(literal.matches(state, each), None) is None]
    return found


class Law(NamedTuple):
    """Effects that follow under every binding that meets the conditions."""

    conditions: tuple[Literal, ...]
    effects: tuple[Literal, ...]

    def loosenings(self) -> Iterator["Law"]:
        """This law less one condition, other than those that say an effect is yet to happen."""
        for condition in self.conditions:
            if condition.negated() not in self.effects:
                yield self._replace(conditions=_without(self.conditions, condition))

    def is_safe(self, parameters: Iterable[str]) -> bool:
        """Whether it has a variable, and the action or a positive condition binds every one."""
        bound = set(parameters).union(*(c.variables for c in self.conditions if c.positive))
        return bool(bound) and all(x.variables <= bound for x in self.conditions + self.effects)


@dataclass(frozen=True)
class Action:
    """A command, with the sort of each parameter and the laws of what it does."""

    name: str
    parameters: Mapping[str, str]
    failure: tuple[Literal, ...] = ()
    """When these all hold, the action fails. No law applies while the first of them does."""
    laws: tuple[Law, ...] = ()

    def succeeds(self, state: State, arguments: Binding) -> bool:
        return not (self.failure and _solutions(self.failure, state, arguments))

    def changes(self, state: State, arguments: Binding) -> set[tuple[str, Row]]:
        """The facts that flip."""
        if self.failure and _solutions(self.failure[:1], state, arguments):
            return set()
        return {
            (effect.name, row)
            for law in self.laws
            for binding in _solutions(law.conditions, state, arguments)
            for effect in law.effects
            for row in [tuple(binding[term] for term in effect.terms)]
            if (row in state[effect.name]) != effect.positive
        }

    def with_law(self, index: int, *laws: Law) -> "Action":
        """This action with one law replaced, or with it removed if none is given."""
        return replace(self, laws=(*self.laws[:index], *laws, *self.laws[index + 1 :]))

    def is_sound(self) -> bool:
        """Whether the laws are safe, and could in no state both add and remove one fact."""
        effects = [(effect, law) for law in self.laws for effect in law.effects]
        return all(law.is_safe(self.parameters) for law in self.laws) and all(
            effect.negated() in law.conditions
            for (effect, law), (other, _) in product(effects, effects)
            if effect.name == other.name and effect.positive != other.positive
        )

    def rules(self) -> Iterator[str]:
        guard = [literal.negated() for literal in self.failure[:1]]
        for number, law in enumerate(self.laws, 1):
            yield self._rule(str(number), "if", [*guard, *law.conditions], law.effects)
        if self.failure:
            yield self._rule("fails", "if", self.failure, ["fails"])
        yield self._rule("succeeds", "unless", self.failure, ["succeeds"])

    def _rule(self, label: str, keyword: str, body: Sequence[Literal], then: Iterable[Any]) -> str:
        guard = f"  {keyword:6} {', '.join(map(str, dict.fromkeys(body)))}\n" if body else ""
        return (
            f"rule {self.name}_{label} {{\n  when   {_call(self.name, self.parameters)}\n"
            f"{guard}  then   {', '.join(map(str, then))}\n}}\n"
        )


# What there is to talk about.


class Predicate(NamedTuple):
    """A property or a relation, with how likely each of its facts is at an episode's start."""

    name: str
    sorts: Row
    density: float
    fluent: bool = False


@dataclass(frozen=True)
class Vocabulary:
    """The sorts and predicates of a world. Attribute values alone recur across episodes."""

    sorts: Row
    predicates: tuple[Predicate, ...]
    attributes: Mapping[str, Row]
    """Every entity has one fixed value of each attribute."""
    distractors: tuple[Predicate, ...]

    @classmethod
    def draw(cls, random: Random, words: Iterator[str]) -> "Vocabulary":
        def predicate(*sorts: str, fluent: bool = False) -> Predicate:
            density = random.uniform(0.2, 0.35) if len(sorts) == 2 else random.uniform(0.35, 0.6)
            return Predicate(next(words), sorts, density, fluent)

        sorts = tuple(islice(words, random.randint(2, 3)))
        predicates = [predicate(s, fluent=f) for s in sorts for f in (True, True, True, False)]
        predicates += [
            predicate(s, random.choice(sorts), fluent=f) for s in sorts for f in (True, False)
        ]
        attributes = {next(words): tuple(islice(words, size)) for size in (3, random.randint(3, 4))}
        distractors = [predicate(*random.choices(sorts, k=arity)) for arity in (0, 1, 1, 2)]
        return cls(sorts, tuple(predicates), attributes, tuple(distractors))

    def scene(self, random: Random, episode: str) -> State:
        """A random first state, with entities named after the episode."""
        sorts = [sort for sort in self.sorts for _ in range(random.randint(2, 4))]
        random.shuffle(sorts)
        entities = {f"{episode}_{number}": sort for number, sort in enumerate(sorts, 1)}
        members = {sort: [e for e in entities if entities[e] == sort] for sort in self.sorts}
        state: dict[str, frozenset[Row]] = {s: frozenset(product(members[s])) for s in self.sorts}
        for name, values in self.attributes.items():
            state[name] = frozenset((entity, random.choice(values)) for entity in entities)
        for name, signature, density, _ in self.predicates + self.distractors:
            rows = product(*(members[sort] for sort in signature))
            state[name] = frozenset(row for row in rows if random.random() < density)
        return state


# Drawing laws.


class Sketch:
    """A law being drawn. Each motif adds conditions, and perhaps variables for later ones."""

    def __init__(self, random: Random, vocabulary: Vocabulary, action: Action) -> None:
        self._random, self._vocabulary = random, vocabulary
        self._parameters = action.parameters
        self._scope = dict(action.parameters)
        self.conditions: list[Literal] = []
        if not self._scope:
            self._witness()

    def resume(self, law: Law) -> "Sketch":
        """Go on from the conditions of an existing law."""
        self.conditions, self._scope = list(law.conditions), dict(self._parameters)
        signatures = {predicate.name: predicate.sorts for predicate in self._vocabulary.predicates}
        for literal in law.conditions:
            if literal.positive and literal.name in signatures:
                self._scope.update(zip(literal.terms, signatures[literal.name], strict=True))
        self._scope.pop("_", None)
        return self

    def fact(self) -> None:
        """A property or relation of what is in scope."""
        self.conditions.append(self._random.choice(self._atoms(fluent_only=False)))

    def negation(self) -> None:
        """A fact that must not hold, or a relation that must hold of nothing."""
        atom = self._random.choice(self._atoms(fluent_only=False))
        if len(atom.terms) == 2 and self._random.random() < 0.6:
            atom = atom._replace(terms=(atom.terms[0], "_"))
        self.conditions.append(atom.negated())

    def conjunction(self) -> None:
        self.fact()
        self._random.choice([self.fact, self.negation])()

    def constant(self) -> None:
        """An attribute with one particular value."""
        name, values = self._random.choice(list(self._vocabulary.attributes.items()))
        self.conditions.append(Literal(name, (self._variable(), self._random.choice(values))))

    def hop(self) -> None:
        """A relation to some other entity, which usually has to have a property as well."""
        links = [
            (predicate, variable, side)
            for predicate in self._vocabulary.predicates
            if len(predicate.sorts) == 2
            for (variable, sort), side in product(self._scope.items(), (0, 1))
            if predicate.sorts[side] == sort
        ]
        predicate, variable, side = self._random.choice(links)
        other = self._fresh(predicate.sorts[1 - side])
        terms = (other, variable) if side else (variable, other)
        self.conditions.append(Literal(predicate.name, terms))
        if self._random.random() < 0.7:
            about = [atom for atom in self._atoms(fluent_only=False) if other in atom.terms]
            self.conditions.append(self._signed(self._random.choice(about), 0.7))

    def likeness(self) -> None:
        """An attribute shared with another argument, or with any entity that has some property."""
        one = self._variable()
        others = [variable for variable in self._scope if variable != one]
        other = others[0] if others and self._random.random() < 0.4 else self._witness()
        name = self._random.choice(list(self._vocabulary.attributes))
        self.conditions += [Literal(name, (variable, "Value")) for variable in (one, other)]

    def law(self) -> Law:
        """Finish with one or two effects. Some are conditional on not holding already."""
        atoms = self._atoms(fluent_only=True)
        effects = []
        for atom in self._random.sample(atoms, self._random.randint(1, 2)):
            effect = atom.negated() if atom in self.conditions else self._signed(atom, 0.5)
            effects.append(effect)
            if len(self.conditions) < 3 and self._random.random() < 0.25:
                self.conditions.append(effect.negated())
        return Law(tuple(dict.fromkeys(self.conditions)), tuple(effects))

    def _witness(self) -> str:
        flags = [p for p in self._vocabulary.predicates if len(p.sorts) == 1]
        predicate = self._random.choice(flags)
        variable = self._fresh(*predicate.sorts)
        self.conditions.append(Literal(predicate.name, (variable,)))
        return variable

    def _atoms(self, *, fluent_only: bool) -> list[Literal]:
        return [
            Literal(predicate.name, terms)
            for predicate in self._vocabulary.predicates
            if predicate.fluent or not fluent_only
            for terms in product(self._scope, repeat=len(predicate.sorts))
            if tuple(map(self._scope.get, terms)) == predicate.sorts
            and len(set(terms)) == len(terms)
        ]

    def _fresh(self, sort: str) -> str:
        variable = next(name for name in "PQRS" if name not in self._scope)
        self._scope[variable] = sort
        return variable

    def _variable(self) -> str:
        return self._random.choice(list(self._scope))

    def _signed(self, atom: Literal, chance_positive: float) -> Literal:
        return atom._replace(positive=self._random.random() < chance_positive)


Motif = Callable[[Sketch], None]
MOTIFS: tuple[Motif, ...] = (
    Sketch.hop,
    Sketch.likeness,
    Sketch.constant,
    Sketch.negation,
    Sketch.conjunction,
    Sketch.fact,
)


def _draw_law(random: Random, vocabulary: Vocabulary, action: Action, motif: Motif) -> Law:
    sketch = Sketch(random, vocabulary, action)
    motif(sketch)
    if len(sketch.conditions) < 3 and random.random() < 0.4:
        random.choice([sketch.fact, sketch.negation, sketch.constant])()
    return sketch.law()


def _draw_failure(random: Random, vocabulary: Vocabulary, action: Action) -> tuple[Literal, ...]:
    sketch = Sketch(random, vocabulary, action)
    random.choice([sketch.fact, sketch.negation, sketch.constant])()
    if random.random() < 0.4:
        random.choice([sketch.fact, sketch.negation, sketch.hop])()
    return tuple(sketch.conditions)


_ALTERATIONS = ("replace", "loosen", "tighten", "redirect")


def _alter(random: Random, vocabulary: Vocabulary, action: Action, law: Law, how: str) -> Law:
    sketch = Sketch(random, vocabulary, action).resume(law)
    if how == "replace":
        return _draw_law(random, vocabulary, action, random.choice(MOTIFS))
    if how == "loosen":
        return random.choice(list(law.loosenings()) or [law])
    if how == "tighten":
        random.choice([sketch.fact, sketch.negation, sketch.constant])()
        return law._replace(conditions=tuple(dict.fromkeys(sketch.conditions)))
    return sketch.law()


# Judging fairness.


def _differ(one: Action, other: Action, trials: Sequence[Trial], share: float) -> bool:
    """Whether two actions lead to different states in at least this share of the trials."""
    differing = (trial for trial in trials if one.changes(*trial) != other.changes(*trial))
    return next(islice(differing, int(share * len(trials)), None), None) is not None


def _law_is_fair(action: Action, index: int, trials: Sequence[Trial], margin: float = 1) -> bool:
    law = action.laws[index]
    simpler = [loose for loose in law.loosenings() if loose.is_safe(action.parameters)]
    if len(law.effects) > 1:
        simpler += [law._replace(effects=(effect,)) for effect in law.effects]
    rivals = [(action.with_law(index), MIN_FIRING)]
    rivals += [(action.with_law(index, each), MIN_NEAR_MISSES) for each in simpler]
    return action.is_sound() and all(
        _differ(action, rival, trials, margin * share) for rival, share in rivals
    )


def _failure_is_fair(action: Action, trials: Sequence[Trial], margin: float = 1) -> bool:
    """Whether the action fails often enough, if it can, and that leaves its laws room to apply."""

    def share(conditions: Sequence[Literal]) -> float:
        return sum(bool(_solutions(conditions, *trial)) for trial in trials) / len(trials)

    return not action.failure or (
        share(action.failure) >= margin * MIN_FIRING
        and 1 - share(action.failure[:1]) >= margin * 3 * MIN_FIRING
    )


def _add_failure(
    random: Random, vocabulary: Vocabulary, action: Action, trials: Sequence[Trial]
) -> Action | None:
    """The action with a fair way to fail, if one turns up."""
    drawn = (replace(action, failure=_draw_failure(random, vocabulary, action)) for _ in range(50))
    return next((each for each in drawn if _failure_is_fair(each, trials, HEADROOM)), None)


def _mend(
    random: Random,
    vocabulary: Vocabulary,
    action: Action,
    index: int,
    motif: Motif,
    trials: Sequence[Trial],
) -> Action | None:
    """The action with a fair law at this index: the one it has, or a new one if one turns up."""
    if index < len(action.laws) and _law_is_fair(action, index, trials):
        return action
    laws = (_draw_law(random, vocabulary, action, motif) for _ in range(100))
    drawn = (action.with_law(index, law) for law in laws)
    return next((each for each in drawn if _law_is_fair(each, index, trials, HEADROOM)), None)


# Worlds.


class Step(NamedTuple):
    episode: str
    number: int
    before: State
    action: Action
    arguments: Binding
    after: State


@dataclass(frozen=True)
class RandomWorld:
    """A deterministic, fully observed world. Equal seeds give equal results in any process."""

    vocabulary: Vocabulary
    actions: tuple[Action, ...]

    @classmethod
    def generate(cls, seed: int) -> "RandomWorld":
        """A world with four actions and eight laws of effect."""
        random = Random(f"world {seed}")
        while True:
            if world := cls._attempt(random):
                return world

    def drifted(self, seed: int) -> "RandomWorld":
        """This world with a law of one or two actions replaced, loosened, tightened or redirected.

        Each altered action gives different results often enough for that to be noticed.
        """
        random = Random(f"drift {seed} {self.vocabulary.sorts}")
        trials = self._trials(random)
        while True:
            altered: dict[str, Action] = {}
            for how in random.sample(_ALTERATIONS, random.randint(1, 2)):
                for action in random.sample(self.actions, len(self.actions)):
                    if action.name not in altered and (
                        result := self._drift(random, action, how, trials[action.name])
                    ):
                        altered[action.name] = result
                        break
            world = replace(self, actions=tuple(altered.get(a.name, a) for a in self.actions))
            if altered and world._is_fair(world._trials(random)):
                return world

    def log(self, transitions: int, seed: int, prefix: str) -> list[dict[str, Any]]:
        """Uniformly random actions in short episodes, as the rows of a native log.

        The names of episodes and entities start with `prefix`. Logs that are to be read together
        need different prefixes.
        """
        if not re.fullmatch(r"([a-z]\w*)?", prefix, re.ASCII):
            raise ValueError(f"the prefix {prefix!r} cannot begin a lower-case name")
        return [
            {
                "episode": step.episode,
                "step": step.number,
                "before": _listing(step.before),
                "action": _call(step.action.name, step.arguments.values()),
                "after": _listing(step.after),
                "ok": step.action.succeeds(step.before, step.arguments),
            }
            for step in islice(self._walk(Random(f"log {seed} {prefix}"), prefix), transitions)
        ]

    def rules_text(self) -> str:
        """The true laws as a rules file, which predicts every next state and every `ok`."""
        return "\n".join(rule for action in self.actions for rule in action.rules())

    @classmethod
    def _attempt(cls, random: Random) -> "RandomWorld | None":
        """Draw a world, and keep drawing its unfair laws again. Some worlds cannot be mended."""
        words = iter(random.sample(_WORDS, 100))
        vocabulary = Vocabulary.draw(random, words)
        arities = [1, 2, random.randint(1, 2), random.randint(0, 2)]
        actions = [
            Action(next(words), {name: random.choice(vocabulary.sorts) for name in "XY"[:arity]})
            for arity in arities
        ]
        trials = cls(vocabulary, tuple(actions))._trials(random)
        for place in random.sample(range(3), 2):
            fallible = _add_failure(random, vocabulary, actions[place], trials[actions[place].name])
            if fallible is None:
                return None
            actions[place] = fallible

        motifs = [*MOTIFS, Sketch.hop, random.choice(MOTIFS)]
        random.shuffle(motifs)
        sizes = random.choice([(2, 2, 2, 2), (3, 2, 2, 1), (2, 3, 1, 2), (1, 2, 3, 2)])
        slots = [(place, index) for place, size in enumerate(sizes) for index in range(size)]
        for _ in range(4):
            for (place, index), motif in zip(slots, motifs, strict=True):
                action = actions[place]
                mended = _mend(random, vocabulary, action, index, motif, trials[action.name])
                if mended is None:
                    return None
                actions[place] = mended
            # The laws shape the states that a walk visits, so they are judged on their own walk.
            world = cls(vocabulary, tuple(actions))
            trials = world._trials(random)
            if world._is_fair(trials):
                return world
        return None

    def _drift(
        self, random: Random, action: Action, how: str, trials: Sequence[Trial]
    ) -> Action | None:
        """The action with one law altered in this way, if a fair alteration turns up."""
        for _ in range(40):
            index = random.randrange(len(action.laws))
            law = _alter(random, self.vocabulary, action, action.laws[index], how)
            altered = action.with_law(index, law)
            fair = _law_is_fair(altered, index, trials)
            if fair and _differ(action, altered, trials, MIN_DRIFT):
                return altered
        return None

    def _is_fair(self, trials: Mapping[str, Sequence[Trial]]) -> bool:
        changing = sum(bool(a.changes(*trial)) for a in self.actions for trial in trials[a.name])
        return changing >= MIN_CHANGING * WALK and all(
            _failure_is_fair(action, trials[action.name])
            and _law_is_fair(action, index, trials[action.name])
            for action in self.actions
            for index in range(len(action.laws))
        )

    def _trials(self, random: Random) -> dict[str, list[Trial]]:
        trials: dict[str, list[Trial]] = {action.name: [] for action in self.actions}
        for step in islice(self._walk(random, ""), WALK):
            trials[step.action.name].append((step.before, step.arguments))
        return trials

    def _walk(self, random: Random, prefix: str) -> Iterator[Step]:
        for episode in (f"{prefix}e{number}" for number in count(1)):
            state = self.vocabulary.scene(random, episode)
            for number in range(random.randint(4, 10)):
                action = random.choice(self.actions)
                arguments = {
                    variable: random.choice(sorted(state[sort]))[0]
                    for variable, sort in action.parameters.items()
                }
                after = dict(state)
                for name, row in action.changes(state, arguments):
                    after[name] ^= {row}
                yield Step(episode, number, state, action, arguments, after)
                state = after


def _call(name: str, arguments: Iterable[str]) -> str:
    listed = ", ".join(arguments)
    return f"{name}({listed})" if listed else name


def _listing(state: State) -> list[str]:
    return sorted(_call(name, row) for name, rows in state.items() for row in rows)


def _without(items: Sequence[Literal], unwanted: Literal) -> tuple[Literal, ...]:
    return tuple(item for item in items if item != unwanted)


_WORDS = ["".join(letters) for letters in product("bdfgkmpvz", "aeiou", "lmnrz", "aiou", "bkvx")]
