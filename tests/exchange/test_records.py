"""The ways in which a log may be saved, and the limits on it."""

import gzip
import io
import json

import pytest

from rulekit import InputError, read_log
from rulekit.exchange import records
from rulekit.exchange.formats import detection
from tests.exchange.talk import chat

RECORDS = [
    {"episode": "é", "before": ["鍵(a)"], "action": 'say("\u2028 ] }")', "after": ["p(1.5)"]},
    {"episode": "é", "action": "wait", "after": [], "ok": False},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
GOOD = '{"episode": 1, "action": "a", "after": []}'

SAVED = {
    "bom": LINES.encode("utf-8-sig"),
    "a bom on each line": "".join(f"\ufeff{json.dumps(record)}\n" for record in RECORDS),
    "utf-16": LINES.encode("utf-16"),
    "crlf": LINES.replace("\n", "\r\n"),
    "blank lines and spaces": "\n \t" + LINES.replace("\n", "  \n\n "),
    "no last line end": LINES.rstrip(),
    "commas": LINES.replace("\n", ",\n"),
    "array": json.dumps(RECORDS),
    "indented array": json.dumps(RECORDS, indent=2),
    "an array on each line": "[]\n" + "\n".join(json.dumps([record]) for record in RECORDS),
    "indented objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "gzip": gzip.compress(LINES.encode(), mtime=0),
    "other keys": LINES.replace("{", '{"reward": NaN, "steps": 1e99999999999999999999, "t": {}, '),
    "a key said twice": LINES.replace("{", '{"episode": "é", '),
}

MALFORMED = [
    (
        f'{GOOD}\n\n{{"episode": 1, "act',
        'log:3: the record is cut short after `{"episode": 1, "act',
    ),
    (f'{{"episode": 1, "act\n{GOOD}', "log:1: the record is cut short"),
    (f'{{"episode": 1, "after": [\n{GOOD}\n{GOOD}', "log:1: the record is cut short"),
    (f"[{GOOD},\n{GOOD}", "log:2: record 2: the file ends before the closing `]`"),
    (f"[{GOOD}\n{GOOD}]", "log:2: expected `,` or `]` before this"),
    (f"[{GOOD}, {GOOD}, {{}}]", "log:1: record 3: the key `episode` is missing"),
    ('{\n "episode": 1\n "action": "a"}', 'log:3: not valid JSON at `"action": "a"}`: expecting'),
    ("{'episode': 1}", "log:1: not valid JSON at `'episode': 1}`: JSON takes double quotes"),
    ('{"ok": True}', "log:1: not valid JSON at `True}`: JSON writes true, false and null"),
    ('{"ok": true,}', "log:1: not valid JSON at"),
    (f"{GOOD}\n// note", "log:2: not valid JSON at `// note`: JSON has no comments"),
    (f"```json\n{GOOD}", "log:1: not valid JSON at ````json`: remove the code fence"),
    ('{"ok": true, "ok": false}', "log:1: the key `ok` appears twice"),
    (GOOD.encode() + b'\n{"episode": "caf\xe9"}', "log:2: not UTF-8 text"),
    (b"\x89PNG\r\n", "log:1: not UTF-8 text"),
    (gzip.compress(GOOD.encode(), mtime=0)[:-9], "log: the gzip data is damaged or cut short"),
]


def with_extra(value):
    return f'{GOOD[:-1]}, "extra": {value}}}'


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_log_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == read(LINES)
    assert read(content)[0].action.args == ("\u2028 ] }",)


@pytest.mark.parametrize(("content", "message"), MALFORMED, ids=[m for _, m in MALFORMED])
def test_malformed_text_is_refused_with_its_line(read, content, message):
    with pytest.raises(InputError) as raised:
        read(content)
    assert str(raised.value).startswith(message)


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"k":', "}")])
def test_the_limit_on_nesting_is_exact(read, opening, closing):
    def nested(levels):
        return with_extra(opening * (levels - 1) + "0" + closing * (levels - 1))

    assert read(nested(100)) == read(f"[{nested(100)}]") == read(GOOD)
    for levels in (101, 100_000):
        with pytest.raises(InputError, match="log:2: brackets nest deeper than the limit of 100"):
            read(f"{GOOD}\n{nested(levels)}")


def test_brackets_side_by_side_or_in_a_string_are_not_nesting(read):
    assert read(with_extra(json.dumps([[], "[" * 200] * 200))) == read(GOOD)


def test_the_limit_on_a_record_is_exact(read):
    room = 16_000_000 - len(with_extra('""'))
    assert read(with_extra(f'"{"x" * room}"')) == read(GOOD)
    with pytest.raises(InputError, match=r"log:1: .* the limit of 16,000,000 characters"):
        read(with_extra(f'"{"x" * (room + 1)}"'))


@pytest.mark.parametrize(
    "content",
    [with_extra(f'"{"x" * 999}"'), with_extra(json.dumps([0] * 999, indent=1)), " " * 999 + GOOD],
    ids=["string", "many lines", "blanks"],
)
def test_what_outruns_the_buffer_is_called_too_long(read, monkeypatch, content):
    monkeypatch.setattr(records, "MAX_RECORD", 100)
    with pytest.raises(InputError, match=r"log:1: .* the limit of 100 "):
        read(content)


@pytest.mark.parametrize("separator", ["\n", ", "])
def test_no_record_is_cut_where_the_buffer_ends(read, monkeypatch, separator):
    monkeypatch.setattr(records, "MAX_RECORD", 100)
    lines = [with_extra(f'"{"x" * (n % 40)}"') for n in range(300)]
    assert [transition.step for transition in read(separator.join(lines))] == list(range(300))
    with pytest.raises(InputError, match=r"log:(301|1: record 301): not valid JSON"):
        read(separator.join([*lines, "{?}", *lines]))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_only_a_log_that_is_held_in_memory_has_a_limit(read, monkeypatch, pack):
    monkeypatch.setattr(detection, "MAX_BYTES", 1000)
    assert len(read(pack(f"{GOOD}\n".encode() * 100))) == 100
    talk = json.dumps(chat()[:3])
    assert read(pack(f"{talk:<1000}".encode()))
    with pytest.raises(InputError, match="log: larger than the limit of 1,000 bytes"):
        read(pack(f"{talk:<1001}".encode()))


def test_an_oversized_pipe_is_refused(monkeypatch):
    monkeypatch.setattr(detection, "MAX_BYTES", 1000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(chat() * 9).encode())))
    with pytest.raises(InputError, match="<stdin>: larger than the limit of 1,000 bytes"):
        read_log("-")
