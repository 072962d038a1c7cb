import random
import re

import pytest

from midwatch.environments.interface import EnvironmentFault
from midwatch.tools.search import GLOB, GREP
from midwatch.tools.spec import ToolError

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("without_bubblewrap")]


async def test_grep_searches_a_folder_or_a_file(call, sandbox):
    await sandbox.write_file("logs/a.log", b"ok\nError error\n")
    await sandbox.write_file("logs/old/b.log", b"error")
    await sandbox.write_file("notes", b"error\n")
    found = await call(GREP, pattern="(?i)^ERROR", path="/workspace/logs")
    assert found.text == "logs/a.log:2:Error error\nlogs/old/b.log:1:error"
    assert (await call(GREP, pattern="error", path="notes")).text == "notes:1:error"
    assert (await call(GREP, pattern="absent")).text == "No matches."
    with pytest.raises(EnvironmentFault, match="No such file"):
        await call(GREP, pattern="error", path="gone")


@pytest.mark.parametrize("pattern", ["^$", "^ab", "ab$", r"b\s+a", "a[^a]b", r"\bbab\b", "aaaa", "x*"])
async def test_grep_agrees_with_a_search_line_by_line(call, sandbox, monkeypatch, pattern):
    monkeypatch.setattr("midwatch.tools.search._WINDOW_BYTES", 24)
    monkeypatch.setattr("midwatch.tools.search._WINDOW_OVERLAP_BYTES", 10)
    chance = random.Random(1)
    lines = ["".join(chance.choices("ab ", k=chance.choice([0, 3, 20, 70]))) for _ in range(190)]
    await sandbox.write_file("f", "".join(f"{line}\n" for line in lines).encode())
    expected = [f"f:{number}:{line}" for number, line in enumerate(lines, 1) if re.search(pattern, line)]
    assert (await call(GREP, pattern=pattern)).text.split("\n") == expected


async def test_grep_shows_the_match_in_a_huge_line(call, sandbox):
    await sandbox.write_file("one.json", ("值" * 300_000 + "needle" + "x" * 300_000).encode())
    assert re.fullmatch(r"one\.json:1:…值{50,200}needlex{50,400}…", (await call(GREP, pattern="needle")).text)


@pytest.mark.parametrize(("count", "width", "cut"), [(200, 1, False), (201, 1, True), (100, 450, True)])
async def test_grep_is_bounded_and_says_when_it_cut(call, sandbox, count, width, cut):
    await sandbox.write_file("log", (b"x" * width + b"\n") * count)
    text = (await call(GREP, pattern="x")).text
    assert len(text) < 30_000
    assert (f"[Cut after {text.count('log:')} matches" in text) == cut


async def test_grep_names_the_files_it_could_not_search(call, sandbox):
    await sandbox.write_file("core", b"error\0")
    await sandbox.write_file("log", b"error")
    found = await call(GREP, pattern="error")
    assert found.text == "log:1:error\n[1 of 2 files not searched: core is a binary file of 6 bytes.]"
    with pytest.raises(ToolError, match="binary"):
        await call(GREP, pattern="error", path="core")


async def test_patterns_that_make_other_engines_backtrack_for_ever_finish(call, sandbox):
    await sandbox.write_file("a" * 200, b"a" * 100_000 + b"!")
    assert (await call(GREP, pattern="^(a|aa|a+)+$")).text == "No matches."
    assert (await call(GLOB, pattern="*a" * 40 + "b")).text == "No files match."


async def test_grep_says_when_it_ran_out_of_time(call, sandbox, monkeypatch):
    monkeypatch.setattr("midwatch.tools.search.SEARCH_SECONDS", -1)
    await sandbox.write_file("log", b"x")
    assert "[Stopped after -1 s, in log." in (await call(GREP, pattern="x")).text


@pytest.mark.parametrize(
    ("tool", "pattern", "cause"),
    [
        (GREP, "(open", r"missing \): \(open"),
        (GREP, "a(?=b)", "Lookaround"),
        (GREP, "((a{1000}){1000}){1000}", "repetition"),
        (GREP, "a" * 3000, "longer than"),
        (GLOB, "*.{log", "not closed"),
        (GLOB, "[z-a]", "range"),
    ],
    ids=["unclosed", "lookahead", "huge repeat", "long", "brace", "range"],
)
async def test_a_bad_pattern_is_explained(call, tool, pattern, cause):
    with pytest.raises(ToolError, match=cause):
        await call(tool, pattern=pattern)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("*.log", ".", ["a.log", "logs/b.log", "logs/old/c.log"]),
        ("**/*.log", "logs", ["logs/b.log", "logs/old/c.log"]),
        ("logs/*.log", ".", ["logs/b.log"]),
        ("logs/*.log", "logs", ["logs/b.log"]),
        ("old/*", "/workspace/logs/", ["logs/old/c.log", "logs/old/d.gz"]),
        ("/workspace/logs/**", ".", ["logs/b.log", "logs/old/c.log", "logs/old/d.gz"]),
        ("./*.log", ".", ["a.log"]),
        ("*.{gz,csv}", ".", ["logs/old/d.gz", "指标 (1).csv"]),
        ("[!ab].log", ".", ["logs/old/c.log"]),
        ("?? (1).*", ".", ["指标 (1).csv"]),
    ],
)
async def test_glob(call, sandbox, pattern, path, expected):
    for name in ["a.log", "a_log", "logs/b.log", "logs/old/c.log", "logs/old/d.gz", "指标 (1).csv"]:
        await sandbox.write_file(name, b"12")
    found = await call(GLOB, pattern=pattern, path=path)
    assert found.text.split("\n") == [f"{name} (2 bytes)" for name in expected]


async def test_glob_is_bounded_and_says_when_it_cut(call, sandbox):
    for number in range(205):
        await sandbox.write_file(f"{number}.log", b"")
    lines = (await call(GLOB, pattern="*")).text.split("\n")
    assert lines[200:] == ["[Cut after 200 of 205 files. Narrow the path or pattern.]"]
