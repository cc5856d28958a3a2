"""Acting under the statistical gate, where a rule takes many trials to earn its authority."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from rulekit.beliefs.belief import Belief
from rulekit.beliefs.knowledge import Knowledge
from rulekit.engine.chances import read_by
from rulekit.engine.planning import Plan, Planner
from rulekit.language.facts import Fact, Signature
from rulekit.language.rules import Chance, Goal, Rule
from rulekit.language.states import State, Transition
from rulekit.loop.actor import Actor
from rulekit.loop.choices import Choice, Habits
from rulekit.loop.explorer import Explorer
from rulekit.loop.risk.design import Design
from rulekit.loop.trust import promise
from rulekit.loop.world import Observation

_PROVEN, _HOPELESS = 0.6, 0.3  # promises; an untried rule has 1/2, and one miss leaves it 1/3
_NEARLY_SHOWN = 3  # supports
_FAIR_HEARING = 4  # independent trials
_LONG_WAIT = 60  # trials of any kind
_SETTLING = 3  # steps in which the first reading is still being put right


class Empiricist(Actor):
    """Where no plan exists, it tests the hunches that would lead to the goal if they were true.

    Each such step is an experiment: it is recorded as shaped by them, and draws on the budget.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        goals: Sequence[Goal],
        start: Observation,
        habits: Habits,
        random: Random,
        *,
        experiments: bool = True,
        design: Design | None = None,
    ) -> None:
        super().__init__(
            knowledge, goals, start, habits, random, experiments=experiments, design=design
        )
        if knowledge.gate.noise:
            self._explorer = _WaryExplorer(start.state, random)
        self._wanted = read_by(knowledge.definitions, (c for g in goals for c in g.conditions))
        self._seen = start
        self._consulted: set[str] = set()
        self._staked: tuple[Transition, list[Rule]] | None = None
        """A rationed try that is yet to be read again, and the rules that it put out of use."""
        self._waited = 0
        """Steps since the last rationed try."""

    def choose(self, seen: Observation) -> list[Choice]:
        self._seen = seen
        choices = super().choose(seen)
        is_staked = bool(choices) and choices[-1].action.name in seen.tries
        if is_staked and self._knowledge.gate.noise and not self._steps and self._has_time():
            # One reading is too little to stake a rationed try on.
            return self._sparing(self._planner(seen), seen.tries, choices[-1].rules) or choices
        return choices

    def observe(self, choice: Choice, transition: Transition) -> None:
        self._steps += 1
        self._explored += choice.purpose == "explore"
        self._waited = 0 if choice.action.name in self._seen.tries else self._waited + 1
        self._explorer.note(self._seen.state, choice.action)
        self._consulted.update(choice.rules)
        if self._staked:
            self._reconsider(*self._staked, transition.after)
        if choice.action.name in self._seen.tries:
            dropped = self._trust.settle(transition)
            self._staked = (transition, dropped) if self._knowledge.gate.noise else None
        rules = tuple(self._knowledge.beliefs[name].rule for name in choice.rules)
        self._trust.check(replace(self._knowledge.definitions, rules=rules), transition)

    def _reconsider(self, step: Transition, dropped: Sequence[Rule], reading: State) -> None:
        """Judge the last step's rationed try again, by what two of three readings agree on."""
        first, second, third = step.before.true, step.after.true, reading.true
        agreed = replace(reading, true=first & second | third & (first | second))
        self._trust.pardon(dropped)
        self._trust.settle(replace(step, before=agreed, after=agreed))
        self._staked = None

    def _reach(self, planner: Planner) -> Plan | None:
        changed = {atom.signature for rule in planner.program.rules for atom in rule.affected}
        return None if changed.isdisjoint(self._wanted) else super()._reach(planner)

    def _without_a_plan(self, planner: Planner) -> list[Choice]:
        awaited = self._awaited(planner)
        hunches = [b for b in self._trust.hunches() if b.rule.action.name not in awaited]
        leaders = self._leaders(planner, hunches)
        worthy = [b for b in hunches if not any(_outdoes(leader, b) for leader in leaders)]
        if self._experiments and (way := self._trial_run(planner, worthy)):
            return [Choice(way.actions[0], "experiment", way.rules)]
        due = [
            belief
            for belief in self._trust.doubts(self._tested)
            if belief in hunches and belief.rule.action.name not in planner.tries
        ]
        if choices := self._experiment(planner, [*due, *self._reopened()]):
            return choices
        self._tested.update(belief.name for belief in due)  # out of reach, and dear to plan for
        saved = {leader.rule.action.name for leader in leaders}
        return self._sparing(planner, saved, [b.name for b in leaders]) if leaders else []

    def _leaders(self, planner: Planner, hunches: Sequence[Belief]) -> list[Belief]:
        """The rules for which a ration is saved a while, since they say how it might win."""
        if not (self._experiments and self._has_time() and self._waited < self._habits.patience):
            return []
        trusted = (self._knowledge.beliefs[rule.name] for rule in planner.program.rules)
        return [
            belief
            for belief in (*trusted, *hunches)
            if belief.rule.action.name in planner.tries
            and promise(belief) > _PROVEN
            and not self._wanted.isdisjoint(_results(belief))
        ]

    def _sparing(
        self, planner: Planner, rations: Iterable[str], rules: Sequence[str]
    ) -> list[Choice]:
        """A step of exploring that leaves these rations alone, for the sake of these rules."""
        choices = self._explore(
            replace(planner, tries={**planner.tries, **dict.fromkeys(rations, 0)})
        )
        if not choices or choices[-1].purpose == "veto":
            return []
        shaping = tuple(dict.fromkeys((*choices[-1].rules, *rules)))
        return [*choices[:-1], replace(choices[-1], rules=shaping)]

    def _trial_run(self, planner: Planner, hunches: Sequence[Belief]) -> Plan | None:
        """The likeliest way to the goal by hunches, and by those with a good record if it can."""

        def way(rules: tuple[Rule, ...], actions: Sequence[Fact]) -> Plan | None:
            program = replace(planner.program, rules=(*planner.program.rules, *rules))
            return self._reach(replace(planner, program=program, actions=actions))

        tiers = (tuple(_supposed(hunches, least)) for least in (_PROVEN, _HOPELESS))
        for rules in filter(None, dict.fromkeys(tiers)):
            if found := self._design.way(planner.actions, partial(way, rules)):
                return found
        return None

    def _detour(self, planner: Planner, plan: Plan) -> list[Choice]:
        """As a step may miss, each rationed one that the plan needs has a second try kept back."""
        needed = Counter(action.name for action in plan.actions)
        tries = {name: left - needed[name] for name, left in planner.tries.items()}
        return super()._detour(replace(planner, tries=tries), plan)

    def _awaited(self, planner: Planner) -> set[str]:
        """The actions whose hunches are all withheld for now, lest one stand in for another.

        Where steps are few that would hardly ever be, so a curious episode waits for longer.
        """
        has_room = self._habits.steps - self._steps > self._habits.horizon
        if not (has_room if self._is_curious else self._has_time()):
            return set()
        names = {b.rule.action.name for b in self._trust.hunches() if self._is_waiting(b)}
        tries = planner.tries
        return {n for n in names if (tries[n] > 1 if n in tries else self._has_patience())}

    def _is_waiting(self, belief: Belief) -> bool:
        """Whether independence is nearly all that a rule lacks, and this episode can give it.

        One that has had its chances gets more only now and then.
        """
        trials = belief.trials
        if not trials or belief.name in self._consulted or not self._trust.is_withheld(belief):
            return False
        unaided = trials.independent_held + trials.independent_missed
        is_heard = unaided >= _FAIR_HEARING or trials.total >= _LONG_WAIT
        is_near = trials.supports_wanted(_NEARLY_SHOWN) is not None
        return is_near and (self._is_curious or not is_heard)


def _results(belief: Belief) -> set[Signature]:
    return {atom.signature for atom in belief.rule.affected}


def _outdoes(one: Belief, other: Belief) -> bool:
    is_alike = one.rule.action.name == other.rule.action.name and _results(one) & _results(other)
    return bool(is_alike) and promise(one) > promise(other)


def _supposed(hunches: Sequence[Belief], least: float) -> Iterator[Rule]:
    """What the more promising hunches say an action does, with that promise as their chance."""
    for belief in hunches:
        claim, chance = belief.rule.clauses()[0], promise(belief)
        if chance > least and (claim.effects or claim.shifts) and not claim.can_veto:
            yield replace(claim, chance=Chance(chance))


class _WaryExplorer(Explorer):
    """It spends no rationed try on a fact that is new only because of a misreading."""

    def __init__(self, start: State, random: Random) -> None:
        super().__init__(start, random)
        self._path: list[tuple[State, Fact]] = []

    def note(self, state: State, action: Fact) -> None:
        if 0 < len(self._path) <= _SETTLING:
            last, taken = self._path[-1]
            unbidden = (f for f in state.true - last.true if set(taken.args).isdisjoint(f.args))
            self._start = State(self._start.true.union(unbidden))
        self._path.append((state, action))
        super().note(state, action)

    def _brought_about(self, state: State) -> frozenset[Fact]:
        lasting = self._path[-1][0].true if self._path else frozenset()
        return super()._brought_about(state) & lasting
