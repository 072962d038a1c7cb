import asyncio

import pytest

from midwatch.environments.interface import Command, EnvironmentFault, FileEntry
from midwatch.environments.sandbox import Sandbox

pytestmark = pytest.mark.anyio


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "file").write_text("secret")
    return folder


@pytest.fixture
async def sandbox(tmp_path):
    sandbox = Sandbox(tmp_path / "session")
    await sandbox.write_file("logs/app.log", b"line")
    return sandbox


async def prepare(sandbox, script):
    outcome = await sandbox.run(Command(script, 30, script, 1))
    assert outcome.exit_code == 0, outcome.output


def test_tools_and_commands_can_change_each_others_files(server):
    server.call("write_file", "a/b/by-tool", b"1")
    script = "printf 2 >> a/b/by-tool && mkdir a/b/c && echo 'echo old' > a/b/c/run && chmod 700 a/b/c/run"
    assert server.run(script).exit_code == 0
    assert server.call("read_file", "a/b/by-tool", max_bytes=9) == b"12"
    server.call("write_file", "a/b/c/run", b"echo new")
    assert server.output("a/b/c/run && rm -r a && ls") == "new\n"


@pytest.mark.parametrize(
    "path",
    ["logs/app.log", "/workspace/logs/app.log", "./logs//../logs/app.log", "relative", "absolute/app.log"],
)
async def test_paths_and_links_inside_mean_what_they_mean_to_a_command(sandbox, path):
    await prepare(sandbox, "ln -s logs/app.log relative; ln -s /workspace/logs absolute")
    await sandbox.write_file(path, b"changed")
    assert await sandbox.read_file(path, max_bytes=7) == b"changed"
    assert await sandbox.list_files(path) == await sandbox.list_files("/workspace") == [FileEntry("logs/app.log", 7)]


async def test_no_path_or_link_leads_out(sandbox, outside):
    await prepare(sandbox, f"ln -s {outside} folder; ln -s {outside}/file file; ln -s ../../outside up")
    escapes = [
        f"{outside}/file",
        "../calls.sqlite",
        "/workspace/../x",
        "/workspace2",
        "/",
        "folder/file",
        "file",
        "up/x",
    ]
    for path in escapes:
        for attempt in (sandbox.read_file(path, max_bytes=99), sandbox.write_file(path, b""), sandbox.list_files(path)):
            with pytest.raises(EnvironmentFault, match="outside the workspace"):
                await attempt
    assert await sandbox.list_files(".") == [FileEntry("logs/app.log", 4)]
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("file", "secret")]


async def test_swapping_links_during_file_operations_leads_nowhere(sandbox, outside):
    await sandbox.write_file("folder/file", b"in")
    await sandbox.write_file("file", b"in")
    keep_swapping = f"""ln -s {outside} folder-link; ln -s {outside}/file file-link; python3 - <<'END'
import ctypes, signal
signal.alarm(60)
AT_FDCWD, RENAME_EXCHANGE = -100, 2
rename = ctypes.CDLL(None).renameat2
while True:
    for name in (b"folder", b"file"):
        rename(AT_FDCWD, name, AT_FDCWD, name + b"-link", RENAME_EXCHANGE)
END"""
    swapping = asyncio.create_task(sandbox.run(Command(keep_swapping, 60, "swap", 1)))
    refused = allowed = 0
    while min(refused, allowed) < 300:
        assert not swapping.done()
        answers = await asyncio.gather(
            sandbox.read_file("folder/file", max_bytes=99),
            sandbox.read_file("file", max_bytes=99),
            sandbox.write_file("folder/file", b"in"),
            sandbox.list_files("."),
            return_exceptions=True,
        )
        for answer in answers:
            if isinstance(answer, EnvironmentFault):
                refused += 1
            elif isinstance(answer, list):
                assert len("secret") not in [entry.size for entry in answer]
            else:
                assert answer in (b"in", None)
                allowed += 1
    swapping.cancel()
    await asyncio.wait([swapping])
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("file", "secret")]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("fifo", "not a regular file"),
        ("fifo/below", "Not a directory"),
        ("device", "outside the workspace"),
        ("loop", "symbolic links"),
        ("logs", "is a folder"),
        ("", "is a folder"),
        ("nul\0", "not a valid path"),
        ("logs/../" * 100 + "x", "more than 64 folders"),
        ("x" * 300, "too long"),
    ],
    ids=lambda value: value[:12],
)
async def test_what_is_no_file_is_refused_by_name(sandbox, tmp_path, path, cause):
    await prepare(sandbox, "mkfifo fifo; ln -s /dev/zero device; ln -s loop loop")
    for attempt in (sandbox.read_file(path, max_bytes=99), sandbox.write_file(path, b"")):
        with pytest.raises(EnvironmentFault, match=cause) as fault:
            await attempt
        assert str(tmp_path) not in str(fault.value)


async def test_missing_and_oversized_files_are_faults(sandbox):
    with pytest.raises(EnvironmentFault, match=r"^logs/gone: No such file"):
        await sandbox.read_file("logs/gone", max_bytes=99)
    with pytest.raises(EnvironmentFault, match="too large: 4 bytes"):
        await sandbox.read_file("logs/app.log", max_bytes=3)


async def test_listing_is_sorted_and_survives_odd_entries(sandbox):
    await prepare(sandbox, f"touch z a; mkfifo fifo; ln -s . loop; mkdir -p {'d/' * 100}")
    assert [entry.path for entry in await sandbox.list_files(".")] == ["a", "logs/app.log", "z"]


async def test_listing_is_bounded(sandbox, monkeypatch):
    monkeypatch.setattr("midwatch.environments.workspace.MAX_LISTED_FILES", 3)
    await prepare(sandbox, "touch 1 2 3")
    with pytest.raises(EnvironmentFault, match="over 3 files"):
        await sandbox.list_files(".")


def test_a_write_that_fails_keeps_the_old_content(server):
    server.launch(wrapper=["prlimit", "--fsize=1000"], PYTHONDONTWRITEBYTECODE="1")
    server.call("write_file", "notes", b"old")
    with pytest.raises(EnvironmentFault, match="File too large"):
        server.call("write_file", "notes", bytes(2000))
    assert server.call("list_files", ".") == [FileEntry("notes", 3)]
