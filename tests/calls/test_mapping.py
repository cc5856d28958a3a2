import json
import re
from decimal import Decimal

import pytest

from rulekit import Fact, InputError, Transition, parse_rules, predict
from rulekit.exchange.calls.call import Call, Reply
from rulekit.exchange.calls.conversation import Conversation
from rulekit.exchange.calls.mapping import Mapping
from rulekit.exchange.calls.names import field_name, tool_name

HISTORY = ("called", "succeeded")


def play(*exchanges, mapping=None):
    conversation, steps = Conversation(mapping or Mapping()), []
    for tool, arguments, result in exchanges:
        pending = conversation.ask(Call(tool, arguments))
        answer = conversation.answer(pending, Reply(result))
        steps.append(Transition("e", len(steps), pending.before, pending.action, *answer))
    return steps


def plain(facts):
    named = (str(fact) for fact in facts if not fact.name.startswith(HISTORY))
    return {re.sub(r"(call|result)_[0-9a-f]{10}", r"\1", text) for text in named}


def revealed(tool, arguments, result, mapping=None):
    [step] = play((tool, arguments, result), mapping=mapping)
    return plain(step.after.true - step.before.true)


def truth(state, text):
    return state.truth(Fact.parse(text))


@pytest.mark.parametrize(
    ("fields", "facts"),
    [
        ('"total": 80.10, "paid": true, "note": null', {"total(x, 80.1)", "paid(x, true)"}),
        ('"n": 123456789012345678901234567890', {"n(x, 123456789012345678901234567890)"}),
        ('"tags": ["new", "Gift"]', {"tags(x, new)", 'tags(x, "Gift")'}),
        ('"seats": {"economy": 3}', {"seats(x, economy, 3)"}),
        ('"legs": [{"day": 2}]', {'legs(x, "x.legs[0]")', 'day("x.legs[0]", 2)'}),
        ('"items": [{"item_id": "i7", "price": 4}]', {"items(x, i7)", "price(i7, 4)"}),
        ('"owner": {"id": "u1", "age": 4}', {"owner(x, u1)", "age(u1, 4)"}),
        ('"cards": {"card_1": {"balance": 9}}', {"cards(x, card_1)", "balance(card_1, 9)"}),
        ('"cards": {"7": {"id": 7, "balance": 9}}', {"cards(x, 7)", "balance(7, 9)"}),
        ('"to": {"home": {"zip": 1}}', {'to(x, home, "x.to.home")', 'zip("x.to.home", 1)'}),
        ('"ways": [["a"]]', {'ways(x, "x.ways[0]")', 'item("x.ways[0]", a)'}),
        (
            '"card_log": [{"card_id": "c"}]',
            {'card_log(x, "x.card_log[0]")', 'card_id("x.card_log[0]", c)'},
        ),
    ],
)
def test_fields_become_facts(fields, facts):
    assert revealed("get", {}, f'{{"id": "x", {fields}}}') == facts


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "facts"),
    [
        ("get_order", {}, {"user_id": "u", "order_id": "o"}, {"user_id(o, u)"}),
        ("get_user", {"user_id": "u"}, {"team_id": "t"}, {"team_id(u, t)"}),
        ("book", {"user_id": "u"}, {"stay_id": "s", "nights": 2}, {"nights(s, 2)"}),
        ("close", {"ticket_id": 4, "why": "done"}, {"open": False}, {"open(4, false)"}),
        ("weather", {"city": "lima"}, {"heat": 20}, {"heat(lima, 20)"}),
        ("health", {"service": "db"}, "down", {"health(db, down)"}),
        ("status", {}, {"up": True}, {"up(status, true)"}),
        ("orders", {"user_id": "u"}, ["o"], {"orders(u, o)"}),
        ("think", {"a": 1, "b": 2}, "", set()),
        (
            "find",
            {"user_id": "u", "day": 3},
            {"rooms": [{"beds": 2}]},
            {
                *("user_id(result, u)", "day(result, 3)", 'rooms(result, "result.rooms[0]")'),
                *('beds("result.rooms[0]", 2)', 'day("result.rooms[0]", 3)'),
                'user_id("result.rooms[0]", u)',
            },
        ),
    ],
)
def test_a_result_finds_its_subject(tool, arguments, result, facts):
    assert revealed(tool, arguments, json.dumps(result)) == facts


def test_arguments_describe_the_call_and_not_the_world():
    arguments = {"cards": [{"card_id": "c", "balance": 5}]}
    [step] = play(("pay", arguments, ""))
    assert 'balance("call.cards[0]", 5)' in plain(step.before.true)
    assert truth(step.before, "balance(c, 5)") is None
    assert truth(step.before, f"coupon({step.action.args[0]}, any)") is False


def test_a_call_is_the_same_however_it_is_spelt():
    spellings = ['{"a": 1.0, "b": "x"}', {"b": "x", "a": 1}, {"a": Decimal("1e0"), "b": "x"}]
    steps = play(*(("f", each, "") for each in [*spellings, {"a": "1", "b": "x"}]))
    assert [step.action == steps[0].action for step in steps] == [True, True, True, False]


def test_newer_values_replace_older_ones_with_their_parts():
    _, second = play(
        ("get", {}, {"id": "o", "status": "new", "city": "lima", "legs": [{"n": 1}, {"n": 2}]}),
        ("set", {}, {"id": "o", "status": "paid", "legs": [{"n": 3}]}),
    )
    assert plain(second.after.true) == {
        *("status(o, paid)", "city(o, lima)", 'legs(o, "o.legs[0]")', 'n("o.legs[0]", 3)')
    }


def test_a_listing_is_complete_for_its_own_scope_only():
    [step] = play(("get_user", {"user_id": "u"}, {"cards": ["c"], "spouse": None}))
    facts = ["cards(u, c)", "cards(u, d)", "spouse(u, v)", "cards(v, d)", "age(u, 3)"]
    assert [truth(step.after, fact) for fact in facts] == [True, False, False, None, None]
    assert Transition.from_json(step.to_json()) == step


def test_history_follows_the_identical_call():
    steps = play(
        ("pay", {"card_id": "c"}, "Error: log in first"),
        ("pay", {"card_id": "d"}, "Error: timed out"),
        ("log_in", {"user_id": "u"}, "ok"),
        ("pay", {"card_id": "d"}, "ok"),
        ("pay", {"card_id": "c"}, "ok"),
        ("pay", {"card_id": "c"}, "ok"),
    )
    assert [truth(step.before, "failed_before") for step in steps] == [*[False] * 4, True, False]
    assert truth(steps[4].before, "succeeded_since(log_in)")
    assert truth(steps[5].before, "succeeded_before")
    assert [truth(steps[3].before, f"succeeded(log_in, {who})") for who in "uv"] == [True, False]
    assert not any(step.changes() for step in steps[:2])


def test_parallel_calls_do_not_see_each_other():
    conversation = Conversation(Mapping())
    first, second = (conversation.ask(Call("get", {"id": name})) for name in "ab")
    conversation.answer(first, Reply({"size": 1}))
    assert truth(conversation.answer(second, Reply({"size": 2})).after, "size(a, 1)") is None
    assert {"size(a, 1)", "size(b, 2)"} <= plain(conversation.ask(Call("f", {})).before.true)


@pytest.mark.parametrize(
    ("result", "kind"),
    [
        ("Error: flight HAT030 not available on 2024-05-13", "flight _ not available on _"),
        ("Error: the sum is wrong, total is 305", "the sum is wrong"),
        ("KeyError: 'bob'", "keyerror: _"),
        ("Traceback (most recent call last):\n  ...\nValueError: empty", "valueerror: empty"),
        (
            "<tool_use_error>File has not been read yet.</tool_use_error>",
            "file has not been read yet",
        ),
        ({"error": {"code": 4, "message": "Can't do that"}}, "can't do that"),
        ({"success": False}, "error"),
        ({"status": "error", "message": "Locked"}, "locked"),
        ("Error: request timed out after 30s", "timeout"),
        ("Error: HTTP 429", "rate limit"),
        ("ConnectionError: refused", "unobserved"),
        ("Error: flight 429 is full", "flight _ is full"),
        ({"error": None, "status": "failed"}, None),
        ("No error was found", None),
        ("Errors: 0", None),
    ],
)
def test_errors_have_kinds(result, kind):
    [step] = play(("f", {}, result))
    assert (step.ok, step.error) == (kind is None, kind)


def test_a_malformed_or_unanswered_call_is_no_evidence():
    [malformed] = play(("f", '{"a": ', "Error: bad JSON"))
    conversation = Conversation(Mapping())
    unanswered = conversation.answer(conversation.ask(Call("f", {})), None)
    assert not malformed.is_evidence
    assert unanswered[1:] == (None, "unobserved")


def test_a_logged_veto_is_no_evidence():
    vetoed, again = play(
        *[("f", {}, "Error: Vetoed: f was not run.\nRule r expects it to fail.")] * 2
    )
    assert (vetoed.ok, vetoed.error) == (None, "unobserved")
    assert truth(again.before, "failed_before") is False


def test_names_are_valid_and_leave_the_history_alone():
    assert [tool_name(name) for name in ("getUserID", "fs.read-file", "3d")] == [
        *("get_user_id", "fs_read_file", "tool_3d")
    ]
    assert [field_name(name) for name in ("Größe", "today", "", "$")] == [
        *("größe", "field_today", "field_", "field_")
    ]


def test_secrets_are_redacted_but_stay_comparable():
    [step] = play(("log_in", {"apiKey": "hunter2", "max_tokens": 5}, {"token": "hunter2"}))
    assert "hunter2" not in json.dumps(step.to_json())
    values = {fact.name: fact.args[-1] for fact in step.after.true if fact.args}
    assert values["api_key"] == values["token"]
    assert values["max_tokens"] == 5


def test_a_mapping_file_overrides_the_defaults(tmp_path):
    path = tmp_path / "mapping.toml"
    path.write_text(
        'errors = ["^No such"]\nnot_errors = "^Error log"\nids = ["sku"]\nomit = ["*Html"]\n'
        'redact = ["email"]\nkeep = ["page_token"]\ntoday = 2024-05-15\n'
    )
    mapping = Mapping.load(path)
    result = {"sku": "s", "body_html": "<p>", "email": "a@example.com", "page_token": "p"}
    steps = play(
        ("f", {}, "No such user"), ("g", {}, "Error log"), ("h", {}, result), mapping=mapping
    )
    assert [step.ok for step in steps] == [False, True, True]
    news = plain(steps[2].after.true - steps[2].before.true)
    assert {re.sub(r"_\w{10}\)", ")", fact) for fact in news} == {
        "email(s, redacted)",
        "page_token(s, p)",
    }
    assert truth(steps[0].before, 'today("2024-05-15")')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("redcat = []", "did you mean `redact`"),
        ("ids = 3", "list of strings"),
        ('errors = ["("]', "no regular expression"),
        ('today = "May"', "must be a date"),
        ("group = 1", "name of a key"),
        ("ids = [", "not valid TOML"),
    ],
)
def test_a_bad_mapping_file_is_explained(tmp_path, text, message):
    (tmp_path / "m.toml").write_text(text)
    with pytest.raises(InputError, match=f"m.toml(:1)?: .*{message}"):
        Mapping.load(tmp_path / "m.toml")


@pytest.mark.parametrize(("profile", "ok"), [({"tier": "basic"}, False), ({"age": 3}, None)])
def test_a_derived_fact_is_false_once_what_it_rests_on_is_known(profile, ok):
    program = parse_rules(
        "derive favoured(User) { if tier(User, gold) }"
        "rule r { when book(Call) if user_id(Call, User), not favoured(User) then fails }"
    )
    _, step = play(("get_user", {"user_id": "u"}, profile), ("book", {"user_id": "u"}, ""))
    assert predict(program, step.before, step.action).ok is ok
