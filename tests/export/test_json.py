"""The JSON fits its schema, and both its texts and its structure give the whole program back."""

import json
from random import Random

import pytest
from jsonschema import Draft202012Validator

from rulekit import Program, parse_rules
from rulekit.exchange.export import export
from rulekit.language import rules as nodes
from rulekit.language.facts import ANY, parse_number
from rulekit.language.vocabulary import Declaration, Parameter, Type
from tests.export.test_asp import Accountant

EVERYTHING = """
type thing "A \\"thing\\"."  type size is number = 1 | 2.50 | -1e400  type 鍵 is thing
fluent hot(thing) is hidden  fluent at(one any)  action put(thing, any) "Put it."
action burn(any) is irreversible and costs 2.5  fluent heat(any, number)
rule s { when burn(X) then heat(X, _) rises, heat(0, _) becomes X / 3 within 0.1 chance >= 0.6 }
derive cold(X) "Not hot." { if thing(X), not hot(X) }
goal warm { if hot(_) unless cold(_) }
policy slow "Wait." { when put(X, D) if days(D, "2024-01-01") / 2 > -D requires known hot(X) }
rule r { when put(X, "1") requires hot(X) then at(1), not at(_), reveals hot(_), fails "full" }
"""


@pytest.fixture
def validator(rulekit):
    schema = rulekit("export --schema").json
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def node(data):
    """A term, an expression, a condition or an effect, from its structure alone."""
    args, inner = (tuple(map(node, data.get(key, ()))) for key in ("args", "conditions"))
    atom = nodes.Atom(data.get("name"), args)
    return {
        "variable": lambda: nodes.Variable(data["name"]),
        "wildcard": lambda: ANY,
        "text": lambda: data["value"],
        "number": lambda: parse_number(data["value"]),
        "operation": lambda: nodes.Operation(data["operator"], args),
        "aggregate": lambda: nodes.Aggregate(
            data["function"], inner, node(data["term"]) if data["term"] else 1, data["known"]
        ),
        "fact": lambda: atom,
        "not": lambda: nodes.Not(atom),
        "known": lambda: nodes.Known(atom),
        "unknown": lambda: nodes.Known(atom, negated=True),
        "comparison": lambda: nodes.Comparison(data["operator"], args),
        "unless": lambda: nodes.Unless(inner),
        **{d.name.lower(): lambda d=d: nodes.Effect(d, atom) for d in nodes.Does},
    }[data.get("kind", "fact")]()


def shift(data):
    atom, amount = node({**data, "kind": "fact"}), data["amount"] and node(data["amount"])
    return nodes.Shift(atom, nodes.Moves(data["kind"]), amount, node(data["within"]))


def item(make, data, **more):
    fields = {key: data[key] for key in data.keys() - {"text", "evidence"}}
    for key in fields.keys() & {"members", "conditions", "requires", "effects"}:
        fields[key] = tuple(map(node, data[key]))
    for key in fields.keys() & {"action", "head"}:
        fields[key] = node(data[key])
    if "parameters" in fields:
        fields["parameters"] = tuple(Parameter(p["type"], p["one"]) for p in data["parameters"])
    if "shifts" in fields:
        fields["shifts"] = tuple(map(shift, data["shifts"]))
        fields["chance"] = data["chance"] and nodes.Chance(**data["chance"])
    if "irreversible" in fields:
        fields["is_irreversible"] = fields.pop("irreversible")
    if fields.get("outcome"):
        fields["outcome"] = data["outcome"] == "succeeds"
    return make(**fields, **more)


def rebuilt(document):
    makers = {"types": Type, "derivations": nodes.Derivation, "goals": nodes.Goal}
    makers |= {"policies": nodes.Policy, "rules": nodes.Rule}
    items = [item(make, each) for key, make in makers.items() for each in document[key]]
    for word in ("fluent", "action"):
        items += [item(Declaration, each, keyword=word) for each in document[f"{word}s"]]
    return Program.of(items)


def test_every_construct_comes_back(validator):
    program = parse_rules(EVERYTHING)
    document = json.loads(export(program, "json").text)
    validator.validate(document)
    assert rebuilt(document) == program
    lists = (each for each in document.values() if isinstance(each, list))
    assert parse_rules("\n".join(item["text"] for each in lists for item in each)) == program


def test_generated_programs_come_back(validator):
    for seed in range(8):
        program = Accountant(Random(seed), [1, 10**40, "a\0"]).program()
        document = json.loads(export(program, "json").text)
        validator.validate(document)
        assert rebuilt(document) == program


def test_evidence_fits_the_schema_and_a_damaged_document_does_not(rulekit, validator):
    rulekit("audit doors.rules doors.jsonl --ledger doors.db")
    document = rulekit("export doors.db --to json").json
    validator.validate(document)
    assert document["rules"][0]["evidence"]["counterexamples"] == 1
    document["rules"][0]["conditions"][0]["args"][0] = {"kind": "number", "value": 1}
    assert not validator.is_valid(document)
