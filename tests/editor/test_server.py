"""`rulekit lsp` as a process, spoken to by pygls's client."""

import asyncio
import json
import re
import signal
import subprocess
import sys

import pytest

from rulekit.cli import main
from tests.editor.client import CONVERTER, Editor

LSP = [sys.executable, "-m", "rulekit", "lsp"]
UNTITLED = "untitled:Untitled-1"
SLIP = '\ufeff# one\f two\r\nrule r "😀" { when take(Item) then holding(Itme) }\r\n'
SNIPPETS = {"textDocument": {"completion": {"completionItem": {"snippetSupport": True}}}}


@pytest.fixture
def editor(request):
    """An editor with the capabilities that a test passes indirectly, or with none."""
    with asyncio.Runner() as runner:
        editor = Editor(runner, getattr(request, "param", {}))
        yield editor
        editor.quit()


def counting(encoding):
    return {"general": {"positionEncodings": [encoding]}}


@pytest.mark.parametrize(
    ("editor", "place"),
    [({}, "1:43-1:47"), (counting("utf-8"), "1:45-1:49"), (counting("utf-32"), "1:42-1:46")],
    indirect=["editor"],
)
def test_a_slip_is_reported_fixed_and_forgotten(editor, place):
    [found] = editor.write(UNTITLED, SLIP)
    assert (str(found.range), found.code, found.severity) == (place, "unbound-variable", 1)
    assert found.message == "variable `Itme` is unbound\nhint: did you mean `Item`?"
    assert editor.ask_at("hover", UNTITLED, 1, found.range.start.character).range == found.range

    asked = {"textDocument": {"uri": UNTITLED}, "context": {"diagnostics": []}}
    [action] = editor.ask(
        "textDocument/codeAction", range=CONVERTER.unstructure(found.range), **asked
    )
    [edit] = action.edit.changes[UNTITLED]
    assert (edit.range, edit.new_text) == (found.range, "Item")
    assert not editor.write(UNTITLED, SLIP.replace("Itme", "Item"))


def test_imports_are_read_from_open_buffers_and_then_from_the_disk_again(editor, tmp_path):
    folder = tmp_path / "my rules #1 é"
    folder.mkdir()
    words = folder / "the words.rules"
    words.write_text("fluent lit")
    main, imported = (folder / "main.rules").as_uri(), words.as_uri()
    assert not editor.write(main, 'import "the words.rules"\ngoal g { if lit }')
    assert editor.ask_at("definition", main, 0, 9)[0].uri == imported
    [defined] = editor.ask_at("definition", main, 1, 13)
    assert (defined.uri, str(defined.range)) == (imported, "0:7-0:10")

    assert len(editor.write(imported, "fluent dark\r\nfluent f(nope)")) == 1
    own, foreign = editor.diagnostics(main)
    assert (str(own.range), str(foreign.range)) == ("1:12-1:15", "0:7-0:24")
    [cause] = foreign.related_information
    assert (cause.location.uri, str(cause.location.range)) == (imported, "1:9-1:13")

    editor.tell("textDocument/didClose", textDocument={"uri": imported})
    assert not editor.diagnostics(imported)
    assert not editor.diagnostics(main)

    words.unlink()
    editor.tell("workspace/didChangeWatchedFiles", changes=[{"uri": imported, "type": 3}])
    assert [each.code for each in editor.diagnostics(main)] == ["import"]


def test_an_untitled_buffer_has_no_imports_but_has_definitions(editor):
    [found] = editor.write(UNTITLED, 'import "a.rules"\nfluent lit\ngoal g { if lit }')
    assert found.message.startswith("only a file can import another")
    assert editor.ask_at("definition", UNTITLED, 2, 12)[0].uri == UNTITLED
    symbols = editor.ask("textDocument/documentSymbol", textDocument={"uri": UNTITLED})
    assert [(each.detail, each.name) for each in symbols[1:]] == [("fluent", "lit"), ("goal", "g")]


@pytest.mark.parametrize(
    ("editor", "inserted"), [({}, "take"), (SNIPPETS, "take(${1:Key})")], indirect=["editor"]
)
def test_completion(editor, inserted):
    editor.write(UNTITLED, 'type key action take(key) "Lifts it."\nrule r "😀" { when ta')
    [item] = editor.ask_at("completion", UNTITLED, 1, 21)
    assert (item.label, item.detail, item.documentation.value) == ("take", "take(key)", "Lifts it.")
    assert (str(item.text_edit.range), item.text_edit.new_text) == ("1:19-1:21", inserted)
    editor.write(UNTITLED, "type key action take(key)\nrule r { when ta(K)")
    assert editor.ask_at("completion", UNTITLED, 1, 16)[0].text_edit.new_text == "take"


def test_formatting_keeps_the_mark_and_the_line_ends_and_spares_broken_text(editor):
    def edits(text):
        editor.write(UNTITLED, text)
        options = {"tabSize": 8, "insertSpaces": False}
        asked = editor.ask(
            "textDocument/formatting", textDocument={"uri": UNTITLED}, options=options
        )
        return [(str(edit.range), edit.new_text) for edit in asked]

    tidy = "goal g {\r\n  if     lit\r\n}\r\n"
    assert edits("\ufeffgoal g{\r\nif lit} ") == [("0:1-1:8", tidy)]
    assert edits(tidy) == []
    assert edits("goal g { if") == []


def test_questions_about_nowhere_have_empty_answers(editor):
    editor.write(UNTITLED, "type t\n")
    assert editor.ask_at("hover", UNTITLED, 99, 99) is None
    assert not editor.ask_at("definition", "file:///never/opened.rules", 3, 3)
    assert not editor.write("file:///no%00such.rules", "type t")


def framed(*bodies):
    texts = (b if isinstance(b, str) else json.dumps({"jsonrpc": "2.0", **b}) for b in bodies)
    return "".join(f"Content-Length: {len(text)}\r\n\r\n{text}" for text in texts).encode()


HELLO = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}
SHUTDOWN, EXIT = {"id": 9, "method": "shutdown"}, {"method": "exit"}


def test_bad_messages_are_survived_and_the_output_is_only_protocol():
    bad = [
        "{not json",
        {"id": 2, "method": "nope", "params": {}},
        {"method": "textDocument/didOpen"},
    ]
    done = subprocess.run(LSP, input=framed(HELLO, *bad, SHUTDOWN, EXIT), capture_output=True)
    before, *bodies = re.split(rb"(?:Content-\w+: [^\r]+\r\n)+\r\n", done.stdout)
    assert (done.returncode, before) == (0, b"")
    assert [body["id"] for body in map(json.loads, bodies) if "id" in body] == [1, 2, 9]
    assert b"error: " in done.stderr
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize("messages", [[HELLO, EXIT], [HELLO]], ids=["exit", "hang up"])
def test_an_end_without_a_shutdown_is_exit_1(messages):
    done = subprocess.run(LSP, input=framed(*messages), capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")


def test_an_interrupt_ends_it_while_it_waits():
    with subprocess.Popen(LSP, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(framed(HELLO))
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(120) == -signal.SIGINT


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "rulekit.editor.server", raising=False)
    monkeypatch.setitem(sys.modules, "lsprotocol", None)
    assert main(["lsp"]) == 2
    assert 'pip install ".[lsp]"' in capsys.readouterr().err
