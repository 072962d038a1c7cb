import codecs
import gzip
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from midwatch.tools.files import EDIT, READ, WRITE, open_document
from midwatch.tools.search import GREP
from midwatch.tools.spec import ToolError

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("without_bubblewrap")]

LOG = "12:00:01 INFO started\n12:00:02 ERROR 数据库连接失败\n12:00:03 INFO retrying\n"
SAVED_AS = {
    "UTF-8": str.encode,
    "UTF-8 with BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 LE": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "GBK": lambda text: text.encode("gbk"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "after copytruncate": lambda text: bytes(10_000) + text.encode(),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("form", SAVED_AS)
async def test_read_and_grep_take_text_as_people_save_it(call, sandbox, form, pack):
    await sandbox.write_file("app.log", pack(SAVED_AS[form](LOG)))
    lines = (await call(READ, path="app.log")).text.split("\n")
    assert lines[:3] == [f"{number}\t{line}" for number, line in enumerate(LOG.splitlines(), 1)]
    assert lines[3:] == (["[Not UTF-8: read as gb18030, which is a guess.]"] if form == "GBK" else [])
    assert (await call(GREP, pattern="连接失败$")).text == "app.log:2:12:00:02 ERROR 数据库连接失败"


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf8_is_never_taken_for_something_else(text):
    assert open_document("file", text.encode()).text == text


@pytest.mark.parametrize(("line", "encoding"), [("ERROR 连接超时", "gbk"), ("ERROR café Müller", "cp1252")])
async def test_one_line_in_a_legacy_encoding_among_thousands(call, sandbox, line, encoding):
    await sandbox.write_file("log", ("INFO fine\n" * 5000 + line + "\nINFO fine" * 3000).encode(encoding))
    assert (await call(READ, path="log", offset=5001)).text.startswith(f"5001\t{line}\n")


async def test_a_stray_byte_does_not_make_a_log_binary(call, sandbox):
    await sandbox.write_file("log", b"INFO one\nWARN bad input \xff\x81\n\x1b[31mERROR\x1b[0m two\n")
    assert "3\t\x1b[31mERROR\x1b[0m two" in (await call(READ, path="log")).text


async def test_a_stray_nul_does_not_make_a_log_binary(call, sandbox):
    await sandbox.write_file("log", LOG.replace("started", "star\0ted").encode())
    assert "3\t12:00:03 INFO retrying" in (await call(READ, path="log")).text


async def test_following_the_advice_reads_every_line_once(call, sandbox):
    lines = [f"line {number} " + "x" * (number % 300) for number in range(1, 1500)]
    await sandbox.write_file("log", "\n".join(lines).encode())
    seen, offset = [], 1
    while offset:
        text = (await call(READ, path="log", offset=offset)).text
        assert len(text) < 30_000
        seen += re.findall(r"(?m)^\d+\t(.*)", text)
        advice = re.search(r"of 1499\. Continue with offset=(\d+)", text)
        offset = advice and int(advice[1])
    assert seen == lines


async def test_offset_and_limit_in_a_large_file(call, sandbox):
    await sandbox.write_file("log", b"filler\n" * 2_000_000 + b"a\nb\nc\n")
    assert (await call(READ, path="log", offset=2_000_001, limit=2)).text == (
        "2000001\ta\n2000002\tb\n[Lines 2000001-2000002 of 2000003. Continue with offset=2000003.]"
    )
    with pytest.raises(ToolError, match="ends at line 2000003"):
        await call(READ, path="log", offset=2_000_004)


async def test_a_huge_line_is_cut_and_says_so(call, sandbox):
    await sandbox.write_file("log", b"x" * 1_000_000 + b"\nnext\n")
    page = (await call(READ, path="log")).text
    assert page == f"1\t{'x' * 2000} [cut: the line has 1,000,000 characters; limit=1 shows more]\n2\tnext"
    assert 20_000 < len((await call(READ, path="log", limit=1)).text) < 30_000


async def test_an_empty_file_is_named(call):
    await call(WRITE, path="empty", content="")
    assert (await call(READ, path="empty")).text == "empty is empty."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is a binary file of 16 bytes"),
        (random.Random(1).randbytes(5000), "binary"),
        (bytes(100), "binary"),
        (gzip.compress(LOG.encode())[:-12], "damaged gzip"),
        (gzip.compress(b"x" * 1_000_000) * 200, "unpacks to over"),
    ],
    ids=["image", "noise", "zeros", "cut gzip", "gzip bomb"],
)
async def test_what_cannot_be_read_is_named(call, sandbox, content, cause):
    await sandbox.write_file("file", content)
    with pytest.raises(ToolError, match=cause):
        await call(READ, path="file")


async def test_write_makes_folders_and_replaces(call, sandbox):
    await call(WRITE, path="notes/today.md", content="a longer first version")
    assert (await call(WRITE, path="notes/today.md", content="好\r\n")).text == "Wrote 5 bytes to notes/today.md."
    assert await sandbox.read_file("notes/today.md", max_bytes=99) == "好\r\n".encode()


@pytest.mark.parametrize("form", SAVED_AS)
async def test_edit_keeps_the_form_of_the_file(call, sandbox, form):
    await sandbox.write_file("log", SAVED_AS[form](LOG))
    old, new = "失败\n12:00:03", "恢复了\nadded\n12:00:04"
    assert (await call(EDIT, path="log", old=old, new=new)).text == "Edited log at line 2."
    assert await sandbox.read_file("log", max_bytes=99_999) == SAVED_AS[form](LOG.replace(old, new))


async def test_edit_leaves_stray_bytes_and_mixed_line_ends_alone(call, sandbox):
    await sandbox.write_file("file", b"\xff\x81 one\ntwo\r\nthree\r\nfour\xfe\n")
    await call(EDIT, path="file", old="two\nthree", new="2\n3")
    assert await sandbox.read_file("file", max_bytes=99) == b"\xff\x81 one\n2\r\n3\r\nfour\xfe\n"


@pytest.mark.parametrize(
    ("content", "old", "new", "cause"),
    [
        (b"one\n", "two", "", "is not in"),
        (b"a\nsame\nsame\n", "same", "", "more than once, first at lines 2 and 3"),
        (b"aaa", "aa", "", "more than once"),
        (gzip.compress(b"one"), "one", "", "compressed"),
        (b"one\0two", "one", "", "binary"),
        ("café ouvert\n".encode("cp1252"), "ouvert", "关", "which has no '关'"),
    ],
    ids=["absent", "twice", "overlapping", "gzip", "binary", "foreign character"],
)
async def test_a_refused_edit_says_why_and_changes_nothing(call, sandbox, content, old, new, cause):
    await sandbox.write_file("file", content)
    with pytest.raises(ToolError, match=cause):
        await call(EDIT, path="file", old=old, new=new)
    assert await sandbox.read_file("file", max_bytes=99) == content
