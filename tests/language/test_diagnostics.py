"""One broken input for every message, with all that its author is told."""

from typing import NamedTuple

import pytest

from rulekit.language.diagnostics import MAX_PROBLEMS, RuleError, nearest
from rulekit.language.loader import parse_rules

WORLD = """\
type thing
type key is thing
type door is thing
type color = red | green
fluent locked(door)
fluent painted(thing, one color)
fluent weight(thing, number)
action take(thing)
"""
SHAPE = "a rule reads: rule NAME { when ACTION if CONDITIONS then EFFECTS }"


class Case(NamedTuple):
    text: str
    kind: str
    place: tuple[int, int, str]
    message: str
    hint: str


CASES = [
    Case(
        "rule r { when take(Item) if holding(O), then fails }",
        "error syntax",
        (1, 39, ","),
        "nothing follows this comma",
        "remove it",
    ),
    Case(
        "rule r {\n  when take(I)\n  if p(I),  # more to come\n  unless q(I)\n  then fails\n}",
        "error syntax",
        (3, 10, ","),
        "nothing follows this comma",
        "remove it",
    ),
    Case(
        "rule r { when take(Item) then p(Item), }",
        "error syntax",
        (1, 38, ","),
        "nothing follows this comma",
        "remove it",
    ),
    Case(
        "rule r { when take(Item) then p(Item,) }",
        "error syntax",
        (1, 37, ","),
        "nothing follows this comma",
        "remove it",
    ),
    Case(
        "rule r { when take(Item) if then fails }",
        "error syntax",
        (1, 26, "if"),
        "nothing follows `if`",
        SHAPE,
    ),
    Case(
        "rule r { when then fails }",
        "error syntax",
        (1, 10, "when"),
        "nothing follows `when`",
        SHAPE,
    ),
    Case(
        "rule r { when take(Item) if p(Item) and q(Item) then fails }",
        "error syntax",
        (1, 37, "and"),
        "expected `,`, `if`, `requires`, `unless` or `then`, found `and`",
        "separate conditions and effects with commas",
    ),
    Case(
        "rule r { when take(Item) if p(Item) or q(Item) then fails }",
        "error syntax",
        (1, 37, "or"),
        "expected `,`, `if`, `requires`, `unless` or `then`, found `or`",
        "write one rule for each alternative",
    ),
    Case(
        "rule r { when take(Item) if !p(Item) then fails }",
        "error syntax",
        (1, 29, "!"),
        "expected a name, a variable, a number or a string, found `!`",
        "negate a fact with `not`",
    ),
    Case(
        "rule r { when take(Item) then p(Item); }",
        "error syntax",
        (1, 38, ";"),
        "expected `,`, `then` or `}`, found `;`",
        "lines need no punctuation; remove it",
    ),
    Case(
        "// note",
        "error syntax",
        (1, 1, "/"),
        "expected `rule`, `derive`, `goal`, `type`, `fluent`, `action` or `import`, found `/`",
        "a comment starts with `#`",
    ),
    Case(
        "rule r { when take(Item) then p('a') }",
        "error syntax",
        (1, 33, "'"),
        "expected a name, a variable, a number, a string or `)`, found `'`",
        'strings take straight double quotes: "..."',
    ),
    Case(
        'rule r { when take(Item) then p("a) }',
        "error syntax",
        (1, 33, '"a) }'),
        'expected a name, a variable, a number, a string or `)`, found `"a) }`',
        "close the string on the line where it starts",
    ),
    Case(
        "rule r { when take(Item) then p(key-1) }",
        "error syntax",
        (1, 36, "-"),
        "expected `,` or `)`, found `-`",
        "a name cannot contain `-`; use `_`, or double quotes for a value",
    ),
    Case(
        "rule r { when take(Item) if p(q(Item)) then fails }",
        "error syntax",
        (1, 32, "("),
        "expected `,` or `)`, found `(`",
        "facts do not nest; join them through a variable",
    ),
    Case(
        "rule r { when take(Item) then p(?x) }",
        "error syntax",
        (1, 33, "?"),
        "expected a name, a variable, a number, a string or `)`, found `?`",
        "a variable starts with a capital letter",
    ),
    Case(
        "rule r { when take(Item) then p(_x) }",
        "error syntax",
        (1, 33, "_x"),
        "expected a name, a variable, a number, a string or `)`, found `_x`",
        "a name starts with a letter; `_` stands alone",
    ),
    Case(
        "rule r { when take(Item) then p(3rd) }",
        "error syntax",
        (1, 33, "3rd"),
        "expected a name, a variable, a number, a string or `)`, found `3rd`",
        "write a number as in JSON, and put any other value in double quotes",
    ),
    Case(
        "rule r { when take(Item) if Holding(Item) then fails }",
        "error syntax",
        (1, 36, "("),
        "expected a comparison, found `(`",
        "a fact starts with a small letter: write `holding`",
    ),
    Case(
        "rule r { when take(Item) then Held(Item) }",
        "error syntax",
        (1, 31, "Held"),
        "expected a name, `fails` or `succeeds`, found `Held`",
        "a name starts with a small letter: write `held`",
    ),
    Case(
        "rule r { when take(Item) if p(Item) q(Item) then fails }",
        "error syntax",
        (1, 37, "q"),
        "expected `,`, `if`, `requires`, `unless` or `then`, found `q`",
        "is a comma missing before it?",
    ),
    Case(
        "rule r { when take(Item) if p(Item then fails }",
        "error syntax",
        (1, 36, "then"),
        "expected `,` or `)`, found `then`",
        "separate arguments with commas, and close the bracket",
    ),
    Case(
        "rule r { when take(Item) unles p(Item) then fails }",
        "error syntax",
        (1, 26, "unles"),
        "expected `if`, `requires`, `unless` or `then`, found `unles`",
        "did you mean `unless`?",
    ),
    Case(
        "rul r { when a(X) then fails }",
        "error syntax",
        (1, 1, "rul"),
        "expected `rule`, `derive`, `goal`, `type`, `fluent`, `action` or `import`, found `rul`",
        "did you mean `rule`?",
    ),
    Case(
        "rule r { when take(Item)  }",
        "error syntax",
        (1, 27, "}"),
        "expected `if`, `requires`, `unless` or `then`, found `}`",
        SHAPE,
    ),
    Case(
        "rule r { when take(Item) then fails",
        "error syntax",
        (1, 31, "fails"),
        "expected `,`, `then` or `}` after `fails`",
        "close the block with `}`",
    ),
    Case(
        "rule r { when take(Item",
        "error syntax",
        (1, 20, "Item"),
        "expected `,` or `)` after `Item`",
        "separate arguments with commas, and close the bracket",
    ),
    Case(
        "derive d(X) { when p(X) }",
        "error syntax",
        (1, 15, "when"),
        "expected `if` or `unless`, found `when`",
        "a derived predicate reads: derive FACT { if CONDITIONS }",
    ),
    Case(
        "goal g { }",
        "error syntax",
        (1, 10, "}"),
        "expected `if` or `unless`, found `}`",
        "a goal reads: goal NAME { if CONDITIONS }",
    ),
    Case(
        "type a = ",
        "error syntax",
        (1, 8, "="),
        "expected a name, a number or a string after `=`",
        "a type reads: type NAME, type NAME is PARENT, or type NAME = A | B",
    ),
    Case(
        "fluent f(any",
        "error syntax",
        (1, 10, "any"),
        "expected `,` or `)` after `any`",
        "separate arguments with commas, and close the bracket",
    ),
    Case(
        "fluent f(3)",
        "error syntax",
        (1, 10, "3"),
        "expected a name or `)`, found `3`",
        "a fluent reads: fluent NAME(TYPE, ...)",
    ),
    Case(
        "action (any)",
        "error syntax",
        (1, 8, "("),
        "expected a name, found `(`",
        "an action reads: action NAME(TYPE, ...)",
    ),
    Case(
        "import base",
        "error syntax",
        (1, 8, "base"),
        "expected a string, found `base`",
        'an import reads: import "FILE"',
    ),
    Case(
        "rule r { when take(Item) then fails, succeeds }",
        "error syntax",
        (1, 38, "succeeds"),
        "a rule cannot both fail and succeed",
        "keep one of the two",
    ),
    Case(
        'rule r { when take(Item) then p("a\\q") }',
        "error syntax",
        (1, 33, '"a\\q"'),
        '`"a\\q"` has an invalid escape; write a backslash as \\\\',
        "numbers and strings are written as in JSON",
    ),
    Case(
        "rule r { when take(Item) then p(1e9999999999999999999) }",
        "error syntax",
        (1, 33, "1e9999999999999999999"),
        "the exponent of `1e9999999999999999999` has more than 18 digits",
        "numbers and strings are written as in JSON",
    ),
    Case(
        "rule r { when take(Item) then p(a€) }",
        "error syntax",
        (1, 33, "a€"),
        "`a€` is not a name",
        "use letters, digits and `_`, or double quotes for text",
    ),
    Case(
        "rule r { when take(Item) then Été(Item) }",
        "error syntax",
        (1, 31, "Été"),
        "`Été` starts with a capital, which marks a variable",
        "write `été`",
    ),
    Case(
        "rule r { when take(Item) then held(Itme) }",
        "error unbound-variable",
        (1, 36, "Itme"),
        "variable `Itme` is unbound",
        "did you mean `Item`?",
    ),
    Case(
        "rule r { when use(Key) then held(Kye) }",
        "error unbound-variable",
        (1, 34, "Kye"),
        "variable `Kye` is unbound",
        "did you mean `Key`?",
    ),
    Case(
        "rule r { when take(Item) if not p(Other) then held(Other) }",
        "error unbound-variable",
        (1, 52, "Other"),
        "variable `Other` is unbound",
        "bind it in a fact that must hold; `not` and comparisons bind nothing",
    ),
    Case(
        "rule r { when take(Item) then not at(Place) }",
        "error unbound-variable",
        (1, 38, "Place"),
        "variable `Place` is unbound",
        "bind it in a fact that must hold; `not` and comparisons bind nothing, and `_` "
        "matches every value",
    ),
    Case(
        "rule r { when take(Item) if Size > 3 then fails }",
        "error unbound-variable",
        (1, 29, "Size"),
        "variable `Size` is unbound",
        "bind it in a fact that must hold; `not` and comparisons bind nothing",
    ),
    Case(
        "derive d(X, Y) { if p(X) }",
        "error unbound-variable",
        (1, 13, "Y"),
        "variable `Y` is unbound",
        "bind it in a fact that must hold; `not` and comparisons bind nothing",
    ),
    Case(
        "goal g { if p(X) unless X < Y }",
        "error unbound-variable",
        (1, 29, "Y"),
        "variable `Y` is unbound",
        "bind it in a fact that must hold; `not` and comparisons bind nothing",
    ),
    Case(
        "rule r { when take(Item) then at(_) }",
        "error misplaced-wildcard",
        (1, 34, "_"),
        "`_` does not say which value is meant",
        "use a constant, or a variable that a condition binds",
    ),
    Case(
        "rule r { when take(Item) if Item < _ then fails }",
        "error misplaced-wildcard",
        (1, 36, "_"),
        "`_` does not say which value is meant",
        "use a constant, or a variable that a condition binds",
    ),
    Case(
        "derive free(X) { if p(X) }\nrule r { when take(Item) then free(Item) }",
        "error derived-effect",
        (2, 31, "free(Item)"),
        "`free` is derived, so no action can change it directly",
        "name the facts that it is derived from",
    ),
    Case(
        "derive a(X) { if p(X), not b(X) }\nderive b(X) { if a(X) }",
        "error unstratified-negation",
        (1, 28, "b(X)"),
        "`a` depends on its own negation through `b`",
        "recursion may not pass through `not` or `unless`; derive one part first",
    ),
    Case(
        "rule r { when take(Item) then fails }\nrule r { when take(Item) then fails }",
        "error duplicate-name",
        (2, 6, "r"),
        "`r` is already defined at t.rules:1:6",
        "rename or remove one of them",
    ),
    Case(
        "type key\nfluent key(any)",
        "error duplicate-name",
        (2, 8, "key"),
        "`key` is already defined at t.rules:1:6",
        "rename or remove one of them",
    ),
    Case(
        "type number",
        "error duplicate-name",
        (1, 6, "number"),
        "`number` is a built-in type",
        "choose another name",
    ),
    Case(
        "type a is a",
        "error circular-type",
        (1, 11, "a"),
        "type `a` is its own ancestor",
        "remove one `is`",
    ),
    Case(
        "type thing\nfluent p(thign)",
        "error unknown-name",
        (2, 10, "thign"),
        "unknown type `thign`",
        "did you mean `thing`?",
    ),
    Case(
        "type key is item",
        "error unknown-name",
        (1, 13, "item"),
        "unknown type `item`",
        "declare it: type item",
    ),
    Case(
        WORLD + "rule r { when take(Item) if lockd(Item) then fails }",
        "error unknown-name",
        (9, 29, "lockd"),
        "unknown fluent `lockd`",
        "did you mean `locked`?",
    ),
    Case(
        WORLD + "rule r { when take(Item) if hot(Item) then fails }",
        "error unknown-name",
        (9, 29, "hot"),
        "unknown fluent `hot`",
        "declare it with `fluent`",
    ),
    Case(
        WORLD + "rule r { when tkae(Item) then fails }",
        "error unknown-name",
        (9, 15, "tkae"),
        "unknown action `tkae`",
        "did you mean `take`?",
    ),
    Case(
        WORLD + "rule r { when take(Item) if painted(Item) then fails }",
        "error wrong-arity",
        (9, 29, "painted(Item)"),
        "`painted` takes 2 arguments, not 1",
        "it is declared as: fluent painted(thing, one color)",
    ),
    Case(
        WORLD + "rule r { when take(Item) if key(Item, Item) then fails }",
        "error wrong-arity",
        (9, 29, "key(Item, Item)"),
        "`key` takes 1 argument, not 2",
        "it is a type, so it tests one value: key(X)",
    ),
    Case(
        "rule r { when take(Item) if at(Item, Place) then at(Place) }",
        "warning wrong-arity",
        (1, 50, "at(Place)"),
        "`at` has 1 argument here and 2 at t.rules:1:29",
        "the two never match the same fact; is an argument missing?",
    ),
    Case(
        WORLD + "rule r { when take(Item) then painted(Item, gren) }",
        "error wrong-type",
        (9, 45, "gren"),
        "`gren` is not of type `color`",
        "did you mean `green`?",
    ),
    Case(
        WORLD + "rule r { when take(Item) then painted(Item, blue) }",
        "error wrong-type",
        (9, 45, "blue"),
        "`blue` is not of type `color`",
        "use one of: red, green",
    ),
    Case(
        WORLD + "rule r { when take(Item) then weight(Item, heavy) }",
        "error wrong-type",
        (9, 44, "heavy"),
        "`heavy` is not of type `number`",
        "write a number",
    ),
    Case(
        WORLD + "rule r { when take(Item) then locked(3) }",
        "error wrong-type",
        (9, 38, "3"),
        "`3` is not of type `door`",
        "write a name or a string",
    ),
    Case(
        WORLD + "rule r { when take(Item) if key(Item), locked(Item) then fails }",
        "error wrong-type",
        (9, 47, "Item"),
        "`Item` is of type `key`, but `door` is needed here",
        "check the order of the arguments",
    ),
    Case(
        WORLD + "rule r { when take(Item) if weight(Item, W), W > heavy then fails }",
        "error wrong-type",
        (9, 50, "heavy"),
        "`heavy` is not of type `number`",
        "write a number",
    ),
    Case(
        "rule r { when take(Item) if p(Item), not p(_) then fails }",
        "warning never-applies",
        (1, 42, "p(_)"),
        "rule `r` can never apply: `not p(_)` excludes what the other conditions demand",
        "remove or correct one of the conditions",
    ),
    Case(
        "rule r { when take(Item) if p(Item), q(Item) unless q(Item), p(Item) then fails }",
        "warning never-applies",
        (1, 53, "q(Item), p(Item)"),
        "rule `r` can never apply: `unless q(Item), p(Item)` excludes what the other "
        "conditions demand",
        "remove or correct one of the conditions",
    ),
    Case(
        WORLD + "rule r { when take(Item) if painted(Item, red), painted(Item, green) then fails }",
        "warning never-applies",
        (9, 49, "painted(Item, green)"),
        "rule `r` can never apply: `painted(Item, red)` and `painted(Item, green)` give "
        "two values where there is only one",
        "remove or correct one of the conditions",
    ),
    Case(
        "rule r { when take(Item) if Item != Item then fails }",
        "warning never-applies",
        (1, 29, "Item != Item"),
        "rule `r` can never apply: `Item != Item` cannot hold",
        "remove or correct one of the conditions",
    ),
    Case(
        "rule r { when take(Item) if Item > 5, Item < 3, Item != 4 then fails }",
        "warning never-applies",
        (1, 39, "Item < 3"),
        "rule `r` can never apply: `Item < 3` cannot hold with the comparisons before it",
        "remove or correct one of the conditions",
    ),
    Case(
        "rule r { when take(Item) if Item > 5, Item < high then fails }",
        "warning never-applies",
        (1, 39, "Item < high"),
        "rule `r` can never apply: `Item < high` cannot hold with the comparisons before it",
        "remove or correct one of the conditions",
    ),
    Case(
        "rule r { when take(Item) if p(A), Item <= A, A <= Item, A != Item then fails }",
        "warning never-applies",
        (1, 57, "A != Item"),
        "rule `r` can never apply: `A != Item` cannot hold with the comparisons before it",
        "remove or correct one of the conditions",
    ),
    Case(
        "rule r { when take(key_1) if holding(_) then fails }",
        "warning single-binding",
        (1, 6, "r"),
        "rule `r` can never have two bindings, so it can never be committed",
        "replace a constant or `_` in `when` or `if` with a variable",
    ),
    Case(
        "rule r { when take(Item) if p(A), Item = A, A = 1 then fails }",
        "warning single-binding",
        (1, 6, "r"),
        "rule `r` can never have two bindings, so it can never be committed",
        "replace a constant or `_` in `when` or `if` with a variable",
    ),
    Case(
        "rule r { when take(Item) if held(Item) then held(Item) }",
        "warning never-at-risk",
        (1, 6, "r"),
        "rule `r` predicts only what it assumes, so nothing can support it",
        "state what the action changes",
    ),
    Case(
        "rule r { when take(Item) then held(Item), not held(Item) }",
        "warning contradiction",
        (1, 47, "held(Item)"),
        "rule `r` makes `held(Item)` both true and false",
        "keep one of the two",
    ),
    Case(
        "rule a { when take(X) then succeeds }\nrule b { when take(Y) if heavy(Y) then fails }",
        "warning contradiction",
        (2, 6, "b"),
        "rule `b` contradicts `a` (t.rules:1:6): one says that the action fails, the "
        "other that it succeeds",
        "exclude the cases of `b` from `a` with `unless`",
    ),
    Case(
        "rule a { when take(X) if heavy(X) then not held(X) }\n"
        "rule b { when take(Y) then held(Y) }",
        "warning contradiction",
        (2, 6, "b"),
        "rule `b` contradicts `a` (t.rules:1:6): they disagree about `held(X)`",
        "exclude the cases of `a` from `b` with `unless`",
    ),
    Case(
        "rule a { when put(X, P) if hot(X) then fails }\n"
        "rule b { when put(X, sink) then succeeds }",
        "warning contradiction",
        (2, 6, "b"),
        "rule `b` contradicts `a` (t.rules:1:6): one says that the action fails, the "
        "other that it succeeds",
        "exclude the cases of `a` from `b` with `unless`",
    ),
    Case(
        "rule a { when put(egg, P) then fails }\nrule b { when put(X, sink) then succeeds }",
        "warning contradiction",
        (2, 6, "b"),
        "rule `b` contradicts `a` (t.rules:1:6): one says that the action fails, the "
        "other that it succeeds",
        "exclude the cases of `a` from `b` with `unless`",
    ),
    Case(
        "rule a { when go(X) then not at(_) }\nrule b { when go(X) then at(X) }",
        "warning contradiction",
        (2, 6, "b"),
        "rule `b` contradicts `a` (t.rules:1:6): they disagree about `at(_)`",
        "exclude the cases of `a` from `b` with `unless`",
    ),
    Case(
        "rule a { when go(X) requires open(X) then at(X) }\n"
        "rule b { when go(X) if not open(X) then succeeds }",
        "warning contradiction",
        (2, 6, "b"),
        "rule `b` contradicts `a` (t.rules:1:6): one says that the action fails, the "
        "other that it succeeds",
        "exclude the cases of `a` from `b` with `unless`",
    ),
    Case(
        "rule r { when toggle(Door) unless jammed(Dor) then open(Door) }",
        "warning possible-typo",
        (1, 42, "Dor"),
        "variable `Dor` is used only once, so it matches anything",
        "did you mean `Door`?",
    ),
    Case(
        "rule r { when take(Item) if holding(Item) then not holdng(Item) }",
        "warning possible-typo",
        (1, 52, "holdng"),
        "`holdng` is used nowhere else",
        "did you mean `holding`?",
    ),
    Case(
        "rule r { when take(Item) then fail }",
        "warning possible-typo",
        (1, 31, "fail"),
        "`fail` is read as a fact, not as the outcome of the action",
        "did you mean `fails`?",
    ),
    Case(
        'import "nope.rules"',
        "error import",
        (1, 8, '"nope.rules"'),
        "there is no file `nope.rules`",
        "paths are relative to the importing file",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.text.removeprefix(WORLD)[-50:])
def test_one_slip_gives_one_diagnostic(check, case):
    [found] = check(case.text)
    assert f"{found.severity} {found.code}" == case.kind
    assert (found.span.line, found.span.column, found.span.text) == case.place
    assert (found.message, found.hint) == (case.message, case.hint)


def test_problems_of_every_kind_come_together_in_source_order(check):
    found = check(
        "rule a { when take(Item) then held(Itme) }\n"
        "rule b { when take(Item then fails }\n"
        "rule c { when wait then fails }\n"
        "derive d(X) { if p(X), not d(X) }\n"
        "rule e { when take(Item)\n"
        "rule f { when drop(Item) then at(_) }\n"
    )
    assert [(d.span.line, d.code) for d in found] == [
        (1, "unbound-variable"),
        (2, "syntax"),
        (3, "single-binding"),
        (4, "unstratified-negation"),
        (5, "syntax"),
        (6, "misplaced-wildcard"),
    ]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("type thing", "type thing ="),
        ("type key is thing", "type key is"),
        ("fluent locked(door)", "fluent locked(door"),
        ("fluent weight", "flunt weight"),
        ("action take(thing)", "action take(thing,)"),
        ("if weight(X, W), W > 9", "if weight(X, W) W > 9"),
    ],
)
def test_a_broken_definition_does_not_make_its_uses_errors(check, right, wrong):
    text = WORLD + (
        "action wait\ntype card is key\n"
        "derive heavy(X) { if weight(X, W), W > 9 }\n"
        "rule r { when take(K) if card(K), heavy(K), locked(D), weight(D, 1) then fails }\n"
    )
    assert check(text) == []
    assert [d.code for d in check(text.replace(right, wrong))] == ["syntax"]


def test_a_syntax_error_hides_no_unrelated_unknown_name(check):
    found = check(WORLD + "fluent hot(\nrule r { when take(X) if hot(X), cold(X) then fails }")
    assert [d.span.text for d in found if d.code == "unknown-name"] == ["cold"]


def test_loading_raises_the_errors_and_lets_warnings_pass():
    assert parse_rules("rule r { when wait then fails }").rules[0].name == "r"
    with pytest.raises(RuleError) as raised:
        parse_rules("rule r { when wait then p(X), q(Y) }", "model")
    assert [str(d.span) for d in raised.value.diagnostics] == ["model:1:27", "model:1:33"]


def test_warnings_beyond_the_limit_hide_no_error():
    noise = "".join(f"goal g{i} {{ if p(X), p(X, X) }}\n" for i in range(MAX_PROBLEMS + 9))
    with pytest.raises(RuleError, match="not of type `number`"):
        parse_rules(noise + "action pay(number) rule r { when pay(much) then fails }")


def test_text_underlines_by_terminal_columns(check):
    [found] = check("rule 鍵 {\n\twhen 取る(Item) then p(Itme)\n}")
    assert str(found) == (
        "t.rules:2:23: error: variable `Itme` is unbound [unbound-variable]\n"
        "  2 |  when 取る(Item) then p(Itme)\n"
        "    |                         ^^^^\n"
        "    = hint: did you mean `Item`?"
    )


def test_json_has_the_same_content(check):
    [found] = check("type a is a")
    assert found.to_json() == {
        "file": "t.rules",
        "line": 1,
        "column": 11,
        "text": "a",
        "severity": "error",
        "code": "circular-type",
        "message": "type `a` is its own ancestor",
        "hint": "remove one `is`",
    }


def test_long_lines_and_control_characters_do_not_reach_the_terminal(check):
    name = "X" * 10_000
    [found] = check(f'rule r {{ when a({"b" * 10_000}, A) then p("\x1b[2J", {name}) }}')
    assert len(str(found)) < 1_500
    assert "\x1b" not in str(found)


@pytest.mark.parametrize(
    ("name", "meant"),
    [("fi", "if"), ("DOOR", "Door"), ("hodling", "holding"), ("Room", None), ("of", None)],
)
def test_nearest(name, meant):
    assert nearest(name, ["if", "Door", "holding", "hot"]) == meant
