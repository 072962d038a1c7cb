"""Starting a runner, its token, and its status."""

import subprocess
import sys
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from midwatch.runner import protocol
from tests.support.line import Line
from tests.support.runner import audited
from tests.support.script import PATIENCE_SECONDS
from tests.support.server import run_midwatch
from tests.support.waiting import eventually


def test_it_is_pending_then_online_then_offline(api, new_runner):
    runner = new_runner(api)
    assert runner.status == "pending"
    info = runner.start().api.call("environment/get", environment_id=runner.id)
    assert (info["status"], info["host"]["system"].split()[0], "token" in info) == ("online", "Linux", False)
    runner.stop()
    assert runner.process.returncode == 0
    runner.await_status("offline")
    assert runner.token not in runner.output


def test_it_keeps_dialling_until_the_server_is_there(server, api, new_runner):
    with closing(Line(server.port)) as line:
        line.cut()
        runner = new_runner(api, url=line.url).launch()
        eventually(lambda: "Trying again" in runner.output)
        line.mend()
        runner.await_connection(1)


def test_it_connects_under_a_public_path(start_server, new_runner):
    server = start_server(MIDWATCH_PUBLIC_URL="https://example.com/sre")
    runner = new_runner(server.member(), url=f"{server.url}/sre/").start()
    assert "--url https://example.com/sre " in runner.command


@pytest.mark.parametrize("route", ["token/rotate", "token/revoke", "delete"])
def test_a_token_that_has_ended_sends_the_runner_away(api, new_runner, route):
    runner = new_runner(api).start()
    issued = api.call(f"environment/{route}", environment_id=runner.id)
    assert runner.process.wait(PATIENCE_SECONDS) == 1
    assert runner.launch().process.wait(PATIENCE_SECONDS) == 1
    assert runner.output.count("refused the token") == 2
    assert len(audited(api, resource_id=runner.id)) == 2
    if issued:
        assert runner.status == "offline"
        runner.token = issued["token"]
        assert runner.start().status == "online"


def test_a_second_runner_with_the_same_token_waits_its_turn(api, new_runner):
    first, second = new_runner(api).start(), new_runner(api)
    second.token = first.token
    second.launch()
    eventually(lambda: "Another runner is connected" in second.output)
    assert first.connections == 1
    first.stop()
    second.await_connection(1)


def test_another_protocol_version_is_refused(api, new_runner):
    runner = new_runner(api)
    headers = {"Authorization": f"Bearer {runner.token}", protocol.VERSION_HEADER: "0"}
    url = protocol.websocket_url(api.url, protocol.PATH)
    with connect(url, additional_headers=headers, proxy=None) as socket, pytest.raises(ConnectionClosed) as closed:
        socket.recv(PATIENCE_SECONDS)
    assert (closed.value.rcvd.code, "speaks protocol 1" in closed.value.rcvd.reason) == (protocol.REFUSED, True)
    assert runner.status == "pending"


@pytest.mark.parametrize("path", ["/safari/environment/relay", "/elsewhere"])
def test_neither_a_token_nor_a_key_opens_another_socket(api, new_runner, path):
    runner = new_runner(api).start()
    for secret in (runner.token, api.member.app_key, ""):
        with pytest.raises(InvalidStatus):
            connect(
                protocol.websocket_url(api.url, path),
                additional_headers={"Authorization": f"Bearer {secret}"},
                proxy=None,
            )


@pytest.mark.parametrize(
    ("flags", "rules", "complaint"),
    [
        ({"--url": "example.com"}, "", "is not the server's address"),
        ({"--token": " "}, "", "Give the runner's token"),
        ({"--token-file": "missing"}, "", "Can't read the token file"),
        ({"--pass-env": "UNSET_NAME"}, "", "UNSET_NAME is not set"),
        ({"--workdir": "rules.yaml/below"}, "", "Can't write in the work folder"),
        ({}, "permission:\n  *: deny", "needs quotes"),
        ({}, "permission:\n  rm *: never", "Line 2: the verdict for 'rm *' must be allow, ask or deny"),
    ],
)
def test_a_bad_start_names_its_cause(server, tmp_path, flags, rules, complaint):
    (tmp_path / "rules.yaml").write_text(rules)
    given = {"--url": server.url, "--token": "mwr_a", "--workdir": "work", "--rules": "rules.yaml"} | flags
    done = run_midwatch("runner", *(word for pair in given.items() for word in pair), cwd=tmp_path)
    assert (done.returncode, complaint in " ".join(done.stderr.split())) == (1, True), done.stderr


def test_it_loads_none_of_the_servers_libraries(server, tmp_path):
    program = f"""
import atexit, sys
before = set(sys.modules)
loaded = lambda: {{name.partition(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names
atexit.register(lambda: print(*loaded()))
sys.argv = ["midwatch", "runner", "--url", "{server.url}", "--token", "mwr_wrong", "--workdir", "{tmp_path}"]
from midwatch.cli.main import main
main()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert "refused the token" in done.stderr
    loaded = {name for name in done.stdout.split() if not name.startswith(("_", "cython"))}
    assert loaded == {"midwatch", "websockets", "yaml", "tree_sitter", "tree_sitter_bash"}
