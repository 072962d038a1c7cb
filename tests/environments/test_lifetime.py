import asyncio
import os
import time
import uuid

import pytest

from midwatch.environments.interface import Command, EnvironmentFault
from midwatch.environments.sandbox import Sandbox, sandbox_problem
from tests.support.processes import processes_named


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def name():
    return f"sleeper-{uuid.uuid4().hex}"


def leave_children(name):
    """One child keeps the output open; the other detaches and ignores signals. Both run once `started` exists."""
    return f"""
        (exec -a {name} sleep 60) &
        setsid bash -c 'trap "" TERM HUP; exec -a {name} sleep 60' >/dev/null 2>&1 &
        until [ $(cat /proc/[0-9]*/cmdline 2>/dev/null | grep -zc ^{name}) = 2 ]; do :; done
        touch started
    """


def test_output_is_interleaved_and_the_exit_code_is_kept(server):
    outcome = server.run(r"echo one; echo two >&2; printf '\0\377'; cat; exit 3")
    assert (outcome.output, outcome.exit_code) == (b"one\ntwo\n\0\xff", 3)


def test_a_script_may_be_longer_than_a_command_line(server):
    assert server.output(f"wc -c <<END\n{'x' * 300_000}\nEND") == "300001\n"


def test_children_end_with_the_command(server, name):
    outcome = server.run(leave_children(name))
    assert (outcome.exit_code, outcome.timed_out, processes_named(name)) == (0, False, [])


def test_the_time_limit_ends_everything_and_keeps_the_output(server, name):
    outcome = server.run(f"{leave_children(name)}\necho waiting; wait", seconds=2)
    assert (outcome.timed_out, outcome.output, processes_named(name)) == (True, b"waiting\n", [])


def test_cancelling_ends_everything(server, name):
    assert server.call("cancel_once_started", Command(f"{leave_children(name)}\nwait", 60, "call", 1))
    assert processes_named(name) == []


def test_killing_the_server_ends_everything_and_the_command_is_not_run_again(server, name):
    command = Command(f"{leave_children(name)}\nwait", 60, "call", 1)
    server.send("run", command)
    wait_until(lambda: (server.data / "sandboxes/one/workspace/started").exists())
    assert len(processes_named(name)) == 2
    server.process.kill()
    wait_until(lambda: not processes_named(name))
    server.launch()
    with pytest.raises(EnvironmentFault, match="already been started"):
        server.call("run", command)


@pytest.mark.anyio
async def test_cancelling_at_any_moment_of_the_start_leaves_nothing(tmp_path, name):
    assert sandbox_problem() is None
    descriptors = len(os.listdir("/dev/fd"))  # noqa: PTH208
    for milliseconds in range(0, 60, 2):
        command = Command(f"exec -a {name} sleep 60", 60, f"call-{milliseconds}", 1)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(Sandbox(tmp_path / name).run(command), milliseconds / 1000)
    wait_until(lambda: not processes_named(name))
    wait_until(lambda: len(os.listdir("/dev/fd")) <= descriptors)  # noqa: PTH208


def test_a_stale_epoch_is_refused_after_a_restart(server):
    server.call("run", Command("true", 30, "first", 5))
    server.launch()
    with pytest.raises(EnvironmentFault, match="newer turn"):
        server.call("run", Command("touch stale", 30, "second", 4))
    assert server.call("run", Command("ls", 30, "third", 5)).output == b""


@pytest.mark.anyio
async def test_of_simultaneous_calls_with_one_id_one_runs(tmp_path):
    command = Command("echo ran >> log", 30, "call", 1)
    answers = await asyncio.gather(*(Sandbox(tmp_path).run(command) for _ in range(6)), return_exceptions=True)
    assert sum("already been started" in str(answer) for answer in answers) == 5
    assert await Sandbox(tmp_path).read_file("log", max_bytes=100) == b"ran\n"


def test_a_workspace_is_fresh_until_it_is_set_up(server):
    assert [server.call("start").fresh, server.call("start").fresh] == [True, True]
    server.call("set_up")
    assert not server.call("start").fresh
    server.call("remove")
    server.call("remove")
    assert server.call("start").fresh


def test_a_command_cannot_lock_the_next_one_out(server):
    server.run("chmod 0 /workspace")
    assert server.output("touch made && ls") == "made\n"


def test_remove_deletes_locked_and_deep_folders_and_follows_no_link(server):
    server.call("write_file", "kept", b"", session="other")
    script = f"""
        set -e; cd /workspace
        ln -s {server.data}/sandboxes/other link
        mkdir -p locked/inner {"d/" * 1200}
        touch locked/inner/file
        chmod 0 locked/inner/file locked/inner locked .
    """
    assert server.run(script).exit_code == 0
    server.call("remove")
    assert [path.name for path in (server.data / "sandboxes").iterdir()] == ["other"]
    assert (server.data / "sandboxes/other/workspace/kept").exists()


@pytest.mark.parametrize(
    ("bwrap", "reason"),
    [(None, "bubblewrap is not installed"), ("echo 'bwrap: No permissions' >&2; exit 1", "No permissions.*namespaces")],
    ids=["missing", "refused"],
)
def test_without_a_working_bubblewrap_files_work_and_nothing_runs(server, bwrap, reason):
    programs = server.data / "bin"
    programs.mkdir()
    server.data.chmod(0o755)
    if bwrap:
        (programs / "bwrap").write_text(f"#!/bin/sh\n{bwrap}")
        (programs / "bwrap").chmod(0o755)
    server.launch(PATH=str(programs))
    server.call("write_file", "notes", b"text")
    with pytest.raises(EnvironmentFault, match=reason):
        server.run("touch ran")
    assert [entry.path for entry in server.call("list_files", ".")] == ["notes"]
    assert server.call("read_file", "notes", max_bytes=4) == b"text"
    server.call("remove")
    assert not (server.data / "sandboxes/one").exists()
