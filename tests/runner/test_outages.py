"""The link drops, or either end is killed: a command ends in a clear state, and never runs twice."""

import signal
from contextlib import closing

import pytest

from tests.support.api import answers, of_kind, results
from tests.support.line import Line
from tests.support.processes import processes_named, wait_for_file
from tests.support.runner import ALLOW_ALL, audited, begin, outputs
from tests.support.script import bash, call, say
from tests.support.tasks import await_reports, await_tasks
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers

COUNTED = f"echo ran >> runs; echo before; {wait_for_file('go')}; echo after; touch ended"


def owner_of(server, model):
    api = server.member()
    api.add_model(model)
    return api


def await_file(runner, session_id, name):
    eventually((runner.workspace(session_id) / name).exists, f"the file {name}")


def runs(runner, session_id):
    return (runner.workspace(session_id) / "runs").read_text().count("ran")


def test_a_drop_neither_loses_nor_repeats_a_command(server, api, model, new_runner):
    with closing(Line(server.port)) as line:
        runner = new_runner(api, rules=ALLOW_ALL, url=line.url).start()
        model.script(bash(COUNTED), say("Done."))
        session_id = begin(api, runner.id)
        await_file(runner, session_id, "runs")
        line.cut()
        (runner.workspace(session_id) / "go").touch()
        await_file(runner, session_id, "ended")
        assert api.get(session_id)["session"]["is_running"]
        line.mend()
        assert outputs(api.settle(session_id)) == ["[Exit code 0]\nbefore\nafter\n"]
        assert (runs(runner, session_id), runner.connections) == (1, 2)


def test_what_was_stopped_or_deleted_during_a_drop_is_cleared_up_after_it(server, api, model, new_runner):
    with closing(Line(server.port)) as line:
        runner = new_runner(api, rules=ALLOW_ALL, url=line.url).start()
        name = f"sleeper-{runner.id}"
        model.otherwise = lambda _: bash(f"exec -a {name} sleep 600")
        stopped, deleted = begin(api, runner.id), begin(api, runner.id)
        eventually(lambda: len(processes_named(name)) == 2)
        line.cut()
        api.call("session/interrupt", session_id=stopped)
        api.call("session/delete", session_id=deleted)
        assert len(processes_named(name)) == 2
        line.mend()
        eventually(lambda: not processes_named(name) and not runner.workspace(deleted).exists())
        assert runner.workspace(stopped).exists()


def test_a_runner_that_is_killed_and_comes_back(api, model, new_runner):
    runner = new_runner(api, rules=ALLOW_ALL).start()
    name = f"sleeper-{runner.id}"
    sleep = f"echo ran >> runs; exec -a {name} sleep 600"
    model.script(bash(sleep, run_in_background=True), bash(sleep), bash("echo alive"))
    model.otherwise = lambda _: say("Noted.")
    session_id = begin(api, runner.id)
    eventually(lambda: len(processes_named(name)) == 2)
    runner.kill()
    eventually(lambda: not processes_named(name), "its commands to die with it")
    runner.start()

    (report,) = await_reports(api, session_id, 1)
    _, lost, next_one = results(api.settle(session_id))
    assert (lost["status"], "not run again" in lost["error"], next_one["status"]) == ("unknown", True, "ok")
    assert (report["status"], runs(runner, session_id)) == ("failed", 2)
    assert len(audited(api, action="command.lost")) == 2


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM], ids=lambda each: each.name)
def test_a_runner_that_stays_away_blocks_its_sessions_and_nothing_is_rerouted(start_server, model, new_runner, fate):
    server = start_server(MIDWATCH_RUNNER_OFFLINE_SECONDS=3)
    api = owner_of(server, model)
    runner = new_runner(api, rules=ALLOW_ALL).start()
    model.script(bash(COUNTED), bash("true"), say("It is gone."))
    session_id = begin(api, runner.id)
    await_file(runner, session_id, "runs")
    runner.process.send_signal(fate)

    events = api.settle(session_id)
    lost, refused = results(events)
    assert (lost["status"], refused["status"], answers(events)) == ("unknown", "error", ["It is gone."])
    assert "is offline" in refused["error"]
    runner.await_status("offline")
    assert api.get(session_id)["session"]["bound_environment"]["status"] == "offline"
    first = of_kind(events, "user_message")[0]["invocation_id"]
    for route, fields in (("message", {"query": "again"}), ("rewind", {"invocation_id": first})):
        assert api.error(f"session/{route}", session_id=session_id, **fields) == (
            "ServiceUnavailable",
            f"The runner {runner.name!r} is offline. Start it, or use another environment.",
        )
    assert (runs(runner, session_id), server.workspace(session_id).exists()) == (1, False)


def test_a_killed_server_repeats_nothing_and_finds_its_monitor_again(start_server, database_setting, model, new_runner):
    server = start_server(MIDWATCH_NODE_TIMEOUT_SECONDS=1, MIDWATCH_RUNNER_OFFLINE_SECONDS=9, **database_setting)
    api = owner_of(server, model)
    runner = new_runner(api, rules=ALLOW_ALL).start()
    name = f"sleeper-{runner.id}"
    watch = call("monitor", command=f"{wait_for_file('go')}; echo hit; touch ended", description="Watch")
    model.script(watch, bash(f"echo ran >> runs; exec -a {name} sleep 600"))
    model.otherwise = lambda _: say("Noted.")
    session_id = begin(api, runner.id)
    eventually(lambda: processes_named(name))
    server.kill()
    (runner.workspace(session_id) / "go").touch()
    await_file(runner, session_id, "ended")
    server.start()

    await_tasks(api, session_id, "completed")
    assert await_reports(api, session_id, 2)[0]["text"] == "hit"
    assert [result["status"] for result in results(api.settle(session_id))] == ["ok", "unknown"]
    eventually(lambda: not processes_named(name), "the command that nobody waits for to be ended")
    assert runs(runner, session_id) == 1


def test_any_node_reaches_a_runner_that_is_connected_to_another(start_server, postgres, model, new_runner, new_site):
    settings = {"MIDWATCH_DATABASE_URL": postgres.new_database()}
    first, second = start_server(**settings), start_server(**settings)
    api = owner_of(first, model)
    elsewhere, site = api.through(second), new_site()
    with closing(Line(first.port)) as line:
        runner = new_runner(elsewhere, rules=ALLOW_ALL, url=line.url).start()
        assert elsewhere.call("environment/check", environment_id=runner.id, url=site.url)["status_code"] == 200
        model.script(bash(f"{COUNTED}; head -c 3000000 /dev/zero | tr '\\0' x"), say("Done."))
        session_id = begin(elsewhere, runner.id)
        await_file(runner, session_id, "runs")
        line.target = second.port
        first.kill()
        (runner.workspace(session_id) / "go").touch()
        (output,) = outputs(elsewhere.settle(session_id))
        assert output.startswith("[Exit code 0]\nbefore\nafter\nxxx")
        assert ("3,000,027 characters" in output, runs(runner, session_id)) == (True, 1)
