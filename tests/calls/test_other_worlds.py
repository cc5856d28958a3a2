"""Results as trackers, banks, file systems and deploy tools give them."""

import json

import pytest

from rulekit import read_log
from rulekit.exchange.calls.mapping import Mapping
from tests.calls.test_mapping import plain, play, revealed, truth

TICKET = ("get_ticket", {"ticket_id": 7}, {"id": 7, "status": "open"})


def known(*exchanges, mapping=None):
    return plain(play(*exchanges, mapping=mapping)[-1].after.true)


@pytest.mark.parametrize(
    "exchange",
    [
        ("get_user", {"user_id": 7}, {"id": 7, "status": "away"}),
        ("get_user", {"id": 7}, {"id": 7, "status": "away"}),
        ("list_users", {}, [{"id": 7, "status": "away"}]),
        ("list_users", {}, {"items": [{"id": 7, "status": "away"}]}),
        ("get_team", {"name": "a"}, {"users": {"7": {"id": 7, "status": "away"}}}),
        ("get_ticket", {"ticket_id": 7}, {"id": 7, "user": {"id": 7, "status": "away"}}),
    ],
)
def test_a_user_and_a_ticket_with_one_number_stay_apart(exchange):
    facts = known(TICKET, exchange, ("assign", {"ticket_id": 7, "user_id": 7}, ""))
    assert {"status(7, open)", "ticket_id(call, 7)"} <= facts
    assert {'status("user 7", away)', 'user_id(call, "user 7")'} <= facts


@pytest.mark.parametrize(
    "exchange",
    [
        ("close_ticket", {"id": 7}, {"id": 7, "status": "closed"}),
        ("get_status", {"id": 7}, {"id": 7, "status": "closed"}),
        ("add_label", {"id": 7}, {"id": 7, "labels": [], "status": "closed"}),
        ("mark_done", {"id": 7}, {"id": 7, "status": "closed"}),
        ("get_ticket_status", {"id": 7}, {"status": "closed"}),
        ("update_ticket", {"ticket_id": 7}, {"data": {"id": 7, "status": "closed"}}),
        ("search_tickets", {"q": "x"}, {"results": [{"id": 7, "status": "closed"}]}),
    ],
)
def test_one_ticket_keeps_its_number_whichever_tool_tells_of_it(exchange):
    assert {f for f in known(TICKET, exchange) if f.startswith("status")} == {"status(7, closed)"}


def test_an_item_is_not_the_order_that_has_its_number():
    order = {"id": 1, "price": 9, "user_id": 1, "items": [{"id": 1, "price": 4}]}
    facts = {"price(1, 9)", "user_id(1, 1)", 'items(1, "item 1")', 'price("item 1", 4)'}
    assert revealed("get_order", {"order_id": 1}, order) == facts


@pytest.mark.parametrize(
    "exchange",
    [
        ("get_ticket_history", {"ticket_id": 7}, [{"status": "new"}]),
        ("get_ticket_history", {"ticket_id": 7}, [{"ticket_id": 7, "status": "new"}]),
        ("list_ticket_events", {}, [{"ticket_id": 7, "status": s} for s in ("new", "seen")]),
        ("history", {"id": 7}, [{"status": "new"}]),
        ("watch_ticket", {"ticket_id": 7}, {"status": "ok"}),
        ("watch_ticket", {"ticket_id": 7}, {"ticket_id": 7, "status": "success"}),
        ("get_comments", {"ticket_id": 7}, {"status": "ok", "comments": []}),
        ("link", {"from_id": 7, "to_id": 8}, {"status": "completed"}),
    ],
)
def test_a_history_or_a_receipt_leaves_the_things_status_alone(exchange):
    assert {f for f in known(TICKET, exchange) if f.startswith("status(7")} == {"status(7, open)"}


def test_a_build_that_is_looked_up_may_be_a_success():
    assert revealed("get_build", {"build_id": "b"}, {"status": "success"}) == {"status(b, success)"}


def test_comments_are_named_by_their_own_id_and_not_by_their_tickets():
    comments = [{"ticket_id": "t", "comment_id": "c", "by": "al"}]
    assert "by(c, al)" in revealed("list_ticket_comments", {"ticket_id": "t"}, comments)


@pytest.mark.parametrize(
    ("arguments", "more", "expected"),
    [
        ({}, {}, False),
        ({}, {"has_more": False, "nextPageToken": ""}, False),
        ({}, {"has_more": True}, None),
        ({}, {"nextPageToken": "abc"}, None),
        ({"status": "open"}, {}, None),
        ({"filter": {"status": "open"}}, {}, None),
    ],
)
def test_a_page_or_a_filtered_list_is_not_complete(arguments, more, expected):
    result = {"user_id": "u", "orders": ["a"], **more}
    [step] = play(("get_user_orders", {"user_id": "u", **arguments}, result))
    assert truth(step.after, "orders(u, b)") is expected


def test_a_result_that_python_printed_is_read():
    assert revealed("stat", {"path": "a"}, "{'locked': True, 'by': None}") == {"locked(a, true)"}
    assert revealed("stat", {"path": "a"}, "{'a', 'b'}") == {"stat(a, \"{'a', 'b'}\")"}


def test_the_history_knows_what_a_tool_without_ids_worked_on():
    *_, step = play(("read", {"path": "/a", "why": "to see"}, "text"), ("edit", {}, ""))
    assert truth(step.before, 'succeeded(read, "/a")') is True
    assert truth(step.before, 'succeeded(read, "/b")') is False
    assert truth(step.before, 'succeeded(read, "to see")') is False


@pytest.mark.parametrize(
    ("tool", "result", "error"),
    [
        ("ls", "error.log\napp.log", None),
        ("cat", "# Error codes\n", None),
        ("test", "Failed tests: 0", None),
        ("get_job", {"id": "j", "status": "failed", "error": "out of memory"}, None),
        ("get_job", {"job_id": "j", "status": "error"}, None),
        ("get_job_status", {"status": "failed", "message": "out of memory"}, None),
        ("get_job", {"job_id": "j", "status": "error", "message": "No such job"}, "no such job"),
        ("pay", {"status": "failed", "reason": "No funds"}, "no funds"),
        ("pay", {"statusCode": 404, "message": "No such card"}, "no such card"),
        ("pay", {"status": "error", "error_message": "No funds"}, "no funds"),
        ("pay", "{'error': 'No funds'}", "no funds"),
        ("rm", "Permission denied", "permission denied"),
        ("rm", "Error:\n  It is locked", "it is locked"),
        ("rm", "Error: /etc/timeout.conf is locked", "_ is locked"),
        ("run", "Error: timeout must be positive", "timeout must be positive"),
        ("run", "Error: unknown option 'rate_limit'", "unknown option _"),
        ("run", "Error: GET https://a/b timed out", "timeout"),
    ],
)
def test_errors_are_told_from_results_that_speak_of_errors(tool, result, error):
    [step] = play((tool, {}, result))
    assert (step.ok, step.error) == (error is None, error)


def test_a_huge_number_does_not_hold_up_the_search_for_an_error():
    [step] = play(("get", {}, '{"n": 1e999999999}'), mapping=Mapping(errors=("no",)))
    assert step.ok


@pytest.mark.parametrize(
    "exchanges",
    [
        [("log_in", {"password": "sesame"}, "Error: sesame is wrong")],
        [("log_in", {"password": "sesame"}, "Welcome, your password is sesame.")],
        [("log_in", {"password": "sesame"}, {"tried": {"sesame": 1}})],
        [("log_in", {}, {"token": "sesame"}), ("run", {"command": "curl -u sesame"}, "")],
        [("log_in", {}, {"token": "sesame", "link": "https://a/?t=sesame"})],
        [("log_in", {}, "{'token': 'sesame'}")],
        [("get_api_key", {}, "sesame")],
        [("get_env", {}, [{"name": "DB_PASSWORD", "value": "sesame"}])],
    ],
)
def test_a_secret_is_hidden_wherever_it_turns_up(exchanges):
    assert "sesame" not in json.dumps([step.to_json() for step in play(*exchanges)])


def test_a_hidden_value_is_equal_to_itself_everywhere_and_a_call_stays_the_same_call():
    mail = ("mail", {"to": "al@example.org"}, "Error: no")
    first, found, second = play(
        mail, ("me", {}, {"email": "al@example.org"}), mail, mapping=Mapping(redact=("email",))
    )
    [email] = (fact.args[1] for fact in found.after.true if fact.name == "email")
    assert first.action == second.action
    assert truth(second.before, f"to({second.action.args[0]}, {email})")


def blocks(text):
    return [{"type": "text", "text": text}]


@pytest.mark.parametrize(
    "wrap",
    [
        json.dumps,
        lambda text: json.dumps(blocks(text)),
        lambda text: json.dumps({"content": blocks(text), "isError": False}),
        lambda text: {"result": text},
    ],
)
def test_a_result_is_taken_out_of_what_carried_it(wrap):
    assert revealed("get", {"id": "x"}, wrap('{"status": "open"}')) == {"status(x, open)"}
    assert play(("get", {}, wrap('{"error": "Too late"}')))[0].error == "too late"


def test_data_is_taken_out_of_an_acknowledgement():
    result = {"ok": True, "error": None, "data": {"status": "open"}}
    assert revealed("get", {"id": "x"}, result) == {"status(x, open)"}


def test_a_listing_of_pictures_is_not_taken_for_pictures():
    assert 'name("d.ls[0]", a)' in revealed("ls", {"in": "d"}, [{"type": "image", "name": "a"}])


def read(tmp_path, *messages, mapping=None, **fields):
    (tmp_path / "chat.json").write_text(json.dumps({"messages": messages, **fields}))
    return read_log(tmp_path / "chat.json", mapping=mapping)


def calling(*tools):
    calls = [{"id": "c", "function": {"name": tool, "arguments": "{}"}} for tool in tools]
    return {"role": "assistant", "tool_calls": calls}


def test_between_parallel_calls_with_one_id_the_tools_name_decides(tmp_path):
    results = [
        {"role": "tool", "tool_call_id": "c", "name": name, "content": content}
        for name, content in (("b", "Error: no"), ("a", "done"))
    ]
    assert [step.ok for step in read(tmp_path, calling("a", "b"), *results)] == [True, False]


def test_a_server_tool_may_fail(tmp_path):
    error = {"type": "web_search_tool_result_error", "error_code": "query_too_long"}
    content = [
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": "s", "content": error},
    ]
    [step] = read(tmp_path, {"role": "assistant", "content": content})
    assert (step.ok, step.error) == (False, "query_too_long")


def test_a_group_is_redacted_with_its_key(tmp_path):
    mapping = Mapping(group="email", redact=("email",))
    [step] = read(tmp_path, calling("a"), mapping=mapping, email="al@example.org")
    assert step.group.startswith("redacted_")
    assert "example" not in json.dumps(step.to_json())


@pytest.mark.parametrize(
    ("tool", "is_hidden"),
    [("find_user_id_by_email", True), ("find_name_by_user_id", False), ("check_user_id", False)],
)
def test_a_plain_result_is_redacted_if_its_tool_is_named_after_the_field(tool, is_hidden):
    [fact] = revealed(tool, {}, "al_1", Mapping(redact=("user_id",)))
    assert ("al_1" not in fact) == is_hidden
