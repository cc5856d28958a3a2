import gzip
import io
import json
import os
import signal
import subprocess
import sys

import pytest

from rulekit.errors import InputError, RunError
from rulekit.files import read_text, replacing, write_bytes, write_text

TEXT = "rule 鍵\n\n\t\0 😀\u2028\n"
SAVED = {
    "plain": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    **{name: TEXT.encode(name) for name in ("utf-16-le", "utf-16-be")},
    **{
        f"{name} bom": f"\ufeff{TEXT}".encode(name)
        for name in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
    },
    "gzip": gzip.compress(TEXT.encode("utf-16"), mtime=0),
    "two gzip members": b"".join(gzip.compress(t.encode(), mtime=0) for t in (TEXT[:1], TEXT[1:])),
}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_text_reads_the_same_however_it_was_saved(tmp_path, monkeypatch, data):
    (tmp_path / "f").write_bytes(data)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read_text("f", len(TEXT)) == read_text("-", len(TEXT)) == TEXT


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"one\r\ncaf\xe9\r\n", "f:2: not UTF-8 text; save the file as UTF-8"),
        ("one".encode("utf-16") + b"x", "f: the text is damaged; save the file as UTF-8"),
        (gzip.compress(b"one")[:-6], "f: the gzip data is damaged or cut short"),
        (b"\x1f\x8b" + b"not gzip at all", "f: the gzip data is damaged or cut short"),
        (b"x" * 1001, "f: longer than the limit of 1,000 characters"),
        (gzip.compress(b"x" * 10**6), "f: longer than the limit of 1,000 characters"),
    ],
    ids=["latin-1", "odd utf-16", "cut gzip", "false gzip", "long", "long once unpacked"],
)
def test_bad_content_is_refused_with_the_cause(tmp_path, data, message):
    (tmp_path / "f").write_bytes(data)
    with pytest.raises(InputError) as raised:
        read_text("f", 1000)
    assert str(raised.value) == message


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("missing", "missing: cannot read it: No such file"),
        (".", r"\.: cannot read it"),
        ("a\0b", "no file can have this name"),
        ("-", "<stdin>: cannot read it: standard input is closed"),
    ],
)
def test_what_cannot_be_opened(monkeypatch, path, message):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(InputError, match=message):
        read_text(path, 10)


def test_writing_keeps_the_link_and_the_mode_and_leaves_no_draft(tmp_path):
    target = tmp_path / ("f" * 250)
    target.touch(0o640)
    (tmp_path / "link").symlink_to(target)
    write_text("link", TEXT)
    assert target.read_bytes() == TEXT.encode()
    assert target.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == [target.name, "link"]


def test_a_name_ending_in_gz_is_compressed(tmp_path):
    write_text("f.gz", TEXT)
    assert gzip.decompress((tmp_path / "f.gz").read_bytes()) == TEXT.encode()


def test_bytes_are_written_as_they_are(tmp_path):
    write_bytes("f.gz", b"\xff")
    assert (tmp_path / "f.gz").read_bytes() == b"\xff"


@pytest.mark.parametrize("name", ["f", "f.gz"])
@pytest.mark.parametrize("has_nameless_files", [True, False])
def test_pieces_are_written_whole_or_not_at_all(monkeypatch, name, has_nameless_files):
    def failing():
        yield "new" * 10_000
        raise OSError("the source broke")

    if not has_nameless_files:
        monkeypatch.setattr("rulekit.drafts._DESCRIPTORS", "nowhere")
    with replacing(name) as write:
        write(iter(["o", "", "ld"]))
    with pytest.raises(OSError, match="the source broke"), replacing(name) as write:
        write(failing())
    assert (os.listdir(), read_text(name, 9)) == ([name], "old")


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="elsewhere a draft has a name")
def test_a_kill_leaves_the_old_content_and_no_draft():
    write_text("f", "old")
    script = """if True:
        import os, rulekit.files
        with rulekit.files.replacing("f") as write:
            write("new")
            os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert (os.listdir(), read_text("f", 9)) == (["f"], "old")


def test_a_lone_surrogate_survives_in_json():
    write_text("f", json.dumps("\udc80", ensure_ascii=False))
    assert json.loads(read_text("f", 10)) == "\udc80"


def test_a_pipe_is_written_through():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_text("pipe", "one")
        assert reader.read() == b"one"


def test_a_failed_write_leaves_the_old_content(monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    write_text("f", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RunError, match="f: cannot write it: No space left on device"):
        write_text("f", "new")
    assert (os.listdir(), read_text("f", 10)) == (["f"], "old")


@pytest.mark.parametrize(
    ("path", "message"),
    [(".", "is a folder"), ("no/f", "the folder no does not exist"), ("\0", "no file can have")],
)
def test_a_hopeless_destination_is_bad_input(path, message):
    with pytest.raises(InputError, match=message):
        write_text(path, "")


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="needs /dev/stdout")
def test_standard_output_is_added_to_even_if_it_is_a_file(tmp_path):
    script = "from rulekit.files import write_text; print(2); write_text('/dev/stdout', '3')"
    (log := tmp_path / "log").write_text("1\n")
    with log.open("a") as output:
        subprocess.run([sys.executable, "-c", script], stdout=output, check=True)
    assert log.read_text() == "1\n2\n3"
