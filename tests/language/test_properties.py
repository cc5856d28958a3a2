"""Text and typed forms convert both ways, and no text crashes a reader."""

import json
import re
from contextlib import suppress
from decimal import Decimal
from itertools import product

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rulekit.errors import InputError
from rulekit.language.facts import ANY, Fact, Pattern, is_name
from rulekit.language.graphs import components
from rulekit.language.loader import parse_rules
from rulekit.language.parser import parse
from rulekit.language.program import Program
from rulekit.language.rules import (
    Atom,
    Comparison,
    Derivation,
    Does,
    Effect,
    Goal,
    Not,
    Rule,
    Unless,
    Variable,
    compare,
    in_written_order,
)
from rulekit.language.satisfiability import impossibility
from rulekit.language.states import State, Transition
from rulekit.language.subsumption import Effort
from rulekit.language.vocabulary import Declaration, Parameter, Type, Vocabulary
from tests.language.test_valid import QUIET

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)

KEYWORDS = [
    *("not", "fails", "succeeds", "reveals", "one", "is", "when", "if", "unless", "requires"),
    *("then", "rule", "derive", "goal", "type", "fluent", "action", "import"),
]
OPERATORS = st.sampled_from(["=", "!=", "<", "<=", ">", ">="])


def tuples(element, least=0, most=3):
    return st.lists(element, min_size=least, max_size=most).map(tuple)


def words(*initials):
    tail = st.text(st.characters(categories=["L", "Mn", "Mc", "Nd", "Pc"]), max_size=3)
    return st.builds(str.__add__, st.characters(categories=initials), tail).filter(str.isidentifier)


names = st.sampled_from([*KEYWORDS, "notि", "one·", "ǅ"]) | words("Ll", "Lo", "Lm").filter(is_name)
variables = words("Lu").map(Variable)
characters = st.characters() | st.sampled_from('"\\\0\t\n\r#},\ud800\udc80\ufeff\u2028')
# Through JSON, as from a log: two adjacent halves of a surrogate pair become one character.
strings = st.lists(characters, max_size=6).map(lambda cs: json.loads(json.dumps("".join(cs))))
exponents = st.integers(-40, 40) | st.integers(-(10**17), 10**17)
numbers = st.integers() | st.builds("{}e{}".format, st.integers(), exponents).map(Decimal)
values = names | strings | numbers
facts = st.builds(Fact, names, tuples(values))
patterns = st.builds(Pattern, names, tuples(values | st.just(ANY)))

terms = values | variables | st.just(ANY)
atoms = st.builds(Atom, names, tuples(terms, most=2))
literals = atoms | atoms.map(Not) | st.builds(Comparison, OPERATORS, st.tuples(terms, terms))
guards = tuples(literals | tuples(literals, 1, 2).map(Unless), 1).map(in_written_order)
effects = tuples(st.builds(Effect, st.sampled_from(Does), atoms), 1, 2)
outcomes = st.none() | st.booleans()
rules = st.builds(Rule, names, atoms, guards, effects, outcomes, tuples(literals, most=1), strings)
parameters = tuples(st.builds(Parameter, names, st.booleans()))
items = st.one_of(
    rules,
    st.builds(Derivation, atoms, guards, strings),
    st.builds(Goal, names, guards, strings),
    st.builds(Type, names, st.none() | names, tuples(values), strings),
    st.builds(Declaration, st.sampled_from(["fluent", "action"]), names, parameters, strings),
)


@seeded
@given(facts)
def test_any_fact_reads_back_and_can_be_written_in_a_rule(fact):
    text = str(fact)
    assert Fact.parse(text.encode().decode()) == fact
    atom = Atom(*fact)
    [rule] = parse_rules(f"rule r {{ when {text} if {atom} then not {text} }}").rules
    assert rule == Rule("r", atom, (atom,), (Effect(Does.REMOVE, atom),))


@seeded
@given(tuples(facts), tuples(facts), tuples(patterns), facts)
def test_any_state_reads_back(true, false, unknown, action):
    state = State(frozenset(true), frozenset(false) - set(true), frozenset(unknown))
    transition = Transition("e", 0, state, action, state)
    assert Transition.from_json(json.loads(json.dumps(transition.to_json()))) == transition


@seeded
@given(st.lists(items, min_size=1, max_size=3))
def test_any_program_reads_back(drawn):
    program = Program.of(drawn)
    found, problems = parse(str(program), "t.rules")
    assert (Program.of(found), problems) == (program, [])


def test_every_keyword_is_a_name_in_every_place():
    for word in KEYWORDS:
        bare, call = Atom(word), Atom(word, (word, word))
        conditions = (bare, call, Not(bare), Not(call), Comparison("<", (word, word)), bare)
        results = tuple(Effect(does, atom) for does in Does for atom in (call, bare))
        written = [
            Type(word, word, (word, word)),
            Declaration("fluent", word, (Parameter(word), Parameter(word, True), Parameter(word))),
            Declaration("action", word),
            Derivation(bare, conditions),
            Goal(word, conditions),
            Rule(word, bare, (*conditions, Unless(conditions)), results, None, conditions),
        ]
        assert parse("\n".join(map(str, written)), "t.rules") == (written, [])


fragments = st.sampled_from([*KEYWORDS, *'(){},_|=<"#\\\n .-0X', "1e9", "p(X)"]) | characters


@settings(seeded, max_examples=300)
@given(st.lists(fragments, max_size=5).map("".join), st.sampled_from(["{}", "p({})", 'p("{}")']))
def test_what_a_log_accepts_a_rule_accepts(inside, frame):
    text = frame.format(inside)
    with suppress(InputError):
        fact = Fact.parse(text)
        found, problems = parse(f"goal g {{ if {Atom(*fact)} }}", "t.rules")
        assert (found, problems) == ([Goal("g", (Atom(*fact),))], [])


@st.composite
def mutants(draw):
    pieces = re.findall(r"\w+|\s+|.", draw(st.sampled_from(list(QUIET.values()))))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(pieces)))
        replacement = st.lists(fragments | st.sampled_from([*pieces, " "]), max_size=2)
        pieces[start : start + draw(st.integers(0, 2))] = draw(replacement)
    return "".join(pieces)


@settings(seeded, max_examples=400)
@given(mutants() | st.lists(fragments).map(" ".join))
def test_any_text_is_read_or_refused_with_a_place(check, text):
    text = text.encode("utf-8", "replace").decode()
    with suppress(InputError):
        for found in check(text):
            assert 0 <= found.span.start < found.span.end <= len(found.span.source)
            assert len(str(found).splitlines()) == 4
    with suppress(InputError):
        program = parse_rules(text)
        assert parse(str(program), "t.rules")[1] == []


X, Y = Variable("X"), Variable("Y")
sides = st.sampled_from([X, Y, 0, 3, "b"])


@seeded
@given(tuples(st.builds(Comparison, OPERATORS, st.tuples(sides, sides)), 1, 4))
def test_comparisons_are_called_impossible_exactly_when_no_values_fit(comparisons):
    def holds(binding):
        return all(compare(c.operator, *(binding.get(t, t) for t in c.args)) for c in comparisons)

    domain = [*range(-2, 6), "", "a", "b", "c", "d"]
    possible = any(holds({X: x, Y: y}) for x, y in product(domain, domain))
    rule = Rule("r", Atom("a", (X, Y)), comparisons)
    assert (impossibility(rule, Vocabulary(), Effort(1_000)) is None) == possible


@seeded
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_components_are_the_nodes_that_reach_each_other(edges):
    nodes = {node for edge in edges for node in edge}
    reaches = {*edges, *((node, node) for node in nodes)}
    for middle, a, b in product(nodes, repeat=3):
        if {(a, middle), (middle, b)} <= reaches:
            reaches.add((a, b))
    leaders = components(edges)
    for a, b in product(nodes, repeat=2):
        assert (leaders[a] == leaders[b]) == ({(a, b), (b, a)} <= reaches)
