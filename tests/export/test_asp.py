"""Plain clingo, given an export and a state, predicts what rulekit does."""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

import clingo
import pytest

from rulekit import Fact, Prediction, RuleError, State, parse_rules, predict
from rulekit.engine.policies import violations
from rulekit.engine.prediction import predict_each
from rulekit.exchange.export import export
from rulekit.language.facts import ANY, EVERYTHING, Pattern, all_about
from tests.engine import generators

SEEDS = 15


def symbol(value):
    """A value as the header of an export says to write it."""
    if value is ANY:
        return clingo.Function("_any")
    if not isinstance(value, str):
        assert value == int(value)
        return clingo.Number(int(value))
    is_name = re.fullmatch(r"[a-z]\w*", value, re.ASCII) and value != "not"
    return clingo.Function(value) if is_name else clingo.String(value)


def term(fact):
    if fact == EVERYTHING:
        return symbol(ANY)
    name, args = symbol(fact.name), list(map(symbol, fact.args))
    if fact.name == "_":
        return clingo.Function("_about", args)
    is_plain = name.type == clingo.SymbolType.Function
    return clingo.Function(fact.name, args) if is_plain else clingo.Tuple_([name, *args])


def answer(text, state, action):
    """The arguments of the shown atoms, by predicate. There must be one answer set."""
    given = {"holds": state.true, "false": state.false, "action": [action]}
    given |= {"unknown": state.unknown, "complete": state.complete}
    messages, models = [], []
    control = clingo.Control(["0"], logger=lambda _, message: messages.append(message))
    control.add(text + "".join(f"{key}({term(f)})." for key in given for f in given[key]))
    control.ground()
    control.solve(on_model=lambda model: models.append(model.symbols(shown=True)))
    assert not messages, messages
    (model,), shown = models, defaultdict(set)
    for atom in model:
        shown[atom.name].add(atom.arguments[0])
    return dict(shown)


def as_shown(prediction, violated=()):
    shown = {
        "ok": {symbol(str(ok).lower()) for ok in [prediction.ok] if ok is not None},
        "error": {symbol(error) for error in [prediction.error] if error},
        "add": set(map(term, prediction.add)),
        "remove": set(map(term, prediction.remove)),
        **{
            way: {
                term(Pattern(t.atom.name, t.atom.args))
                for t in prediction.trends
                if t.moves.value == way
            }
            for way in ("rises", "falls")
        },
        "rule": set(map(symbol, prediction.rules)),
        "violates": {symbol(violation.policy.name) for violation in violated},
    }
    return {name: atoms for name, atoms in shown.items() if atoms}


def agree(program, cases):
    """Compare every case, and return what was shown."""
    result = export(program, "asp")
    assert all(omission.part for omission in result.omissions)
    expected = list(map(as_shown, predict_each(program, cases), violations(program, cases)))
    for case, shown in zip(cases, expected, strict=True):
        found = answer(result.text, *case)
        stated = {symbol(rule.name) for rule in program.rules if rule.chance}
        assert found.pop("chance", set()) == stated & shown.get("rule", set())
        assert found == shown, f"{program}\n{case}"
    return Counter(name for shown in expected for name in shown)


def with_listings(random, values, state):
    scopes = [all_about(values[0]), Pattern("on", (ANY, values[1])), Pattern("hot", (ANY,))]
    return replace(state, complete=frozenset(s for s in scopes if random.random() < 0.2))


class Accountant(generators.Author):
    """Also writes policies, kinds of failure, `known`, arithmetic and aggregates."""

    def program(self):
        while True:
            try:
                return super().program()
            except RuleError:  # such as recursion through an aggregate
                continue

    def rule(self, name, readable):
        text = super().rule(name, readable)
        if self.maybe(0.15):
            return re.sub(r"then .*", "}", text.replace("rule", "policy", 1))
        if self.maybe(0.2):
            value = self.computed(["X"], readable)
            extra = self.random.choice(["", ", N > 1", " unless N = 2"])
            text = text.replace(" then ", f" if N = {value}{extra} then at(N), ")
        kind = self.random.choice(['"Too hot"', '"too-hot"', '"cold"', ""])
        return text.replace("fails", f"fails {kind}")

    def literals(self, size, bound, names, positive, negative):
        text = super().literals(size, bound, names, positive, negative)
        pick, outer = self.random.choice, sorted(bound)
        if self.maybe(0.15):
            return f"{text}, {pick(['known', 'unknown'])} {self.atom(negative, outer, True)}"
        if self.maybe(0.4):
            sides = [self.computed(outer, negative), pick([*outer, "0", "1", "2"])]
            self.random.shuffle(sides)
            return f"{text}, {sides[0]} {pick(generators.RELATIONS)} {sides[1]}"
        return text

    def computed(self, outer, readable):
        pick, operands = self.random.choice, [*outer, "1", "2"]
        if self.maybe(0.3):
            return f"{pick(['', '-'])}({pick(operands)} {pick('+-*')} {pick(operands)})"
        bound = {*outer, "M"}
        rest = generators.Author.literals(self, 1, bound, [*sorted(bound)], readable, readable)
        body = pick(["hot(M)", f"on({pick(operands)}, M)", "on(M, _)"])
        body += f", {rest}" * self.maybe(0.3)
        function = pick(["count", "count", "sum", "min", "max"])
        term = "" if function == "count" else pick(["M for ", "M for ", "M * 2 for "])
        return f"{pick(['', '', 'known '])}{function}({term}{body}){pick(['', '', ' + 1'])}"


def cases_for(random, values, size=4):
    def state():
        masked = generators.masked(random, values, generators.known_state(random, values))
        return with_listings(random, values, masked)

    return [(state(), Fact("act", tuple(random.choices(values, k=2)))) for _ in range(size)]


@pytest.mark.parametrize(
    "values", [["a", "b", 3], [-1, 0, 2**31 - 1], ["not", 'é "\\', "%*\n\t"], ["_any", "1", 1]]
)
def test_generated_programs_predict_alike(values):
    seen = Counter()
    for seed in range(SEEDS):
        random = Random(f"{values}{seed}")
        program, log = generators.scenario(random, values, size=4)
        cases = [(with_listings(random, values, step.before), step.action) for step in log]
        seen += agree(program, cases)
    assert all(seen[name] > 2 for name in ("ok", "add", "remove", "rule")), seen


@pytest.mark.parametrize("values", [[1, 2, -3], [0, 2, "a"]])
def test_generated_arithmetic_and_policies_agree(values):
    seen = Counter()
    for seed in range(SEEDS):
        random = Random(f"{values}{seed}")
        seen += agree(Accountant(random, values).program(), cases_for(random, values))
    assert seen.keys() >= {"ok", "add", "rule", "violates"}, seen


@pytest.mark.parametrize("values", [[1, 2, -3], [0, 2, "a"]])
def test_generated_numeric_effects_and_chances_agree(values):
    seen = Counter()
    for seed in range(SEEDS):
        program, log = generators.gamble(Random(f"{values}{seed}"), values, size=4, divides=False)
        seen += agree(program, [(step.before, step.action) for step in log])
    assert seen.keys() >= {"add", "remove", "rises", "falls"}, seen


@pytest.mark.parametrize(
    "results",
    [
        ("n(_) rises within 1.5", "n(_) falls by 1"),
        ("n(_) rises within 1.5", "n(_) falls by 2"),
        ("n(_) falls chance >= 0.7", "n(_) rises by 1 within 0.5 chance >= 0.6"),
        ("n(_) rises", "n(high)"),
        ('fails "full" chance >= 0.7', "succeeds chance >= 0.8"),
        ("p chance >= 0.7", "not p", "p, q chance >= 0.5"),
    ],
)
def test_conflicts_are_settled_alike(results):
    rules = (f"rule r{i} {{ when a then {result} }}" for i, result in enumerate(results))
    assert agree(parse_rules("\n".join(rules)), [(State.of(["n(5)"]), Fact("a"))])["rule"] == 1


def test_the_marks_on_the_action_are_shown():
    program = parse_rules("action wipe(any) is irreversible costs 2.5  action ship costs 5")
    text = export(program, "asp").text
    marks = {"irreversible": {symbol("wipe")}, "cost": {symbol("2.5")}}
    assert answer(text, State(), Fact("wipe", ("disk",))) == marks
    assert answer(text, State(), Fact("ship")) == {"cost": {symbol(5)}}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("then n(_) rises by 0.5", "no decimals"),
        ("then n(_) becomes X / 2", "rounds, for `X / 2`"),
        ("then n(_) rises within 1e999999999", "32 bits"),
        ("if Y = X + 1 then n(Y, _) rises", "computed value"),
    ],
)
def test_a_numeric_effect_that_clingo_cannot_hold_is_left_out(body, reason):
    (omission,) = export(parse_rules(f"rule r {{ when a(X) {body} }}"), "asp").omissions
    assert reason in omission.reason


def test_the_clingo_command_runs_an_export_on_the_state_in_its_header(rulekit):
    assert rulekit("export doors.rules --to asp -o doors.lp --strict").code == 0
    given = re.findall(r"(?m)^%   (\w+\(.*?\)\.) ", Path("doors.lp").read_text())
    assert len(given) == 5
    Path("state.lp").write_text(" ".join(given) + "holds((holding(k); color((k; door_1), red))).")
    command = [sys.executable, "-m", "clingo", "doors.lp", "state.lp", "-V0"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    shown = "rule(key_opens_door) add(open(door_1)) remove(locked(door_1)) SATISFIABLE"
    assert (sorted(done.stdout.split()), done.stderr) == (sorted(shown.split()), "")


def test_names_that_clingo_cannot_spell_go_in_quotes():
    program = parse_rules("rule 開 { when 開く(Ключ, é) if not(Ключ), 鍵 then 開いた(Ключ) }")
    assert agree(program, [(State.of(["not(x)", "鍵"]), Fact.parse("開く(x, é)"))])["add"] == 1
    renamed = dict(export(program, "asp").renamed)
    assert (renamed["not(_)"], renamed["value é"]) == ('("not", _)', '"é"')


def test_a_goal_and_the_kind_of_a_failure_are_shown():
    program = parse_rules("""
        goal bright { if lit }
        rule first { when a then fails "Too hot!" }
        rule second { when a then fails "too hot" }
        rule third { when a if cold then fails "too cold" }""")
    text = export(program, "asp").text
    shown = answer(text, State.of(["lit"]), Fact("a"))
    assert (shown["reached"], shown["error"]) == ({symbol("bright")}, {symbol("Too hot!")})
    assert answer(text, State.of(["cold"]), Fact("a")).keys() == {"ok", "rule"}


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("X > 0.5", "no decimals"),
        ("p(2147483648)", "32 bits"),
        ("p(-1e999999999)", "32 bits"),
        ('p("a\\u0000b")', "no escape"),
        ('p("\\ud800")', "no escape"),
        ("X / 2 > 1", "division"),
        ("days(X, X) > 1", "no dates"),
        ("N = X + 1, not p(N)", "computed value"),
        ("not total(X)", "a definition of `total`"),
        ("not size(X)", "a definition of `size`"),
    ],
)
def test_a_rule_that_clingo_cannot_hold_is_left_out_whole(condition, reason):
    program = parse_rules(f"""
        type size = 1 | 1.5
        derive total(N) {{ if N = count(p(_)) }}
        rule lost {{ when a(X) if {condition} then q }}
        rule kept {{ when a(X) then r }}""")
    result = export(program, "asp")
    (omission,) = (each for each in result.omissions if each.item == "rule lost")
    assert reason in omission.reason
    assert f"% {omission}" in result.text
    expected = Prediction(add=frozenset([Fact("r")]), rules=("kept",))
    assert answer(result.text, State(), Fact("a", (7,))) == as_shown(expected)


@pytest.mark.parametrize(
    ("condition", "action"),
    [
        ("X < Y", 'a(apple, "bad apple")'),
        ("X * Y > 0", "a(65536, 65536)"),
        ("X + Y > 0", "a(2147483647, 1)"),
        ("sum(X for p(_)) > Y", "a(2147483647, 0)"),
    ],
)
def test_what_clingo_would_get_wrong_is_flagged_and_not_predicted(condition, action):
    program = parse_rules(f"""
        rule yes {{ when a(X, Y) if {condition} then q }}
        rule no {{ when a(X, Y) unless {condition} then r }}""")
    state = State.of(["p(1)", "p(2)"])
    assert predict(program, state, action).rules == ("yes",)
    assert answer(export(program, "asp").text, state, Fact.parse(action)).keys() == {"inexact"}


def test_an_order_on_text_is_reported():
    program = parse_rules('rule late { when a(Day) if Day > "2024-05-15" then fails }')
    (omission,) = export(program, "asp").omissions
    assert "cannot order a name and a quoted string" in omission.reason
    assert agree(program, [(State(), Fact("a", ("2024-06-01",)))])["ok"] == 1


def test_a_lone_wildcard_leaves_a_derived_fact_to_its_blocks():
    program = parse_rules(
        "derive favoured(U) { if tier(U, gold) }"
        "rule r { when book(U) if not favoured(U) then fails }"
    )
    text, state = export(program, "asp").text, State.of(["tier(u, basic)"], ["_"], ["tier(u, _)"])
    vetoed = [user for user in "uv" if "ok" in answer(text, state, Fact("book", (user,)))]
    assert vetoed == ["u"]
