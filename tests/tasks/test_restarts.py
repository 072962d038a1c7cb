import secrets
from collections import Counter

import pytest

from tests.support.processes import Sleeper
from tests.support.script import Hold, bash, call, say
from tests.support.tasks import await_reports, await_tasks, cast, dispatch, reports, requests_of, tasks_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers


def test_twenty_subagents_report_once_each_though_the_server_is_killed(start_server, database_setting, model):
    server, sleeper, early, late = start_server(**model.environment, **database_setting), Sleeper(), Hold(), Hold()
    api, names = server.member(), [f"child{number:02}" for number in range(20)]
    scripts = {
        name: [bash(f"echo {name} >> ran"), say(f"Result of {name}.", holds={1: late if number % 2 else early})]
        for number, name in enumerate(names)
    }
    cast(model, root=[bash(sleeper.command, run_in_background=True), dispatch(*names)], **scripts)
    session_id = api.new_session()
    api.send(session_id, "root")
    eventually(lambda: all(len(requests_of(model, name)) == 2 for name in names), "all twenty to be answering")
    early.release()
    eventually(lambda: any(task["ended_at"] for task in tasks_of(api, session_id)), "the first to end")

    server.kill()
    sleeper.wait_until_gone()
    late.release()
    server.start()

    lost, *_ = await_tasks(api, session_id, "failed", *["completed"] * 20)
    told = Counter(report["task_id"] for report in reports(api.settle(session_id)))
    assert (len(told), set(told.values())) == (21, {1})
    heard = "".join(message.text for message in requests_of(model, "root")[-1].messages)
    assert [heard.count(f"Result of {name}.") for name in names] == [1] * 20
    assert heard.count(f"{lost['task_id']} ({lost['description']!r}) failed. Its process is gone") == 1
    assert sorted((server.workspace(session_id) / "ran").read_text().split()) == names
    assert not sleeper.alive


def test_a_shutdown_leaves_no_process_and_the_agent_is_told_after_the_next_start(start_server, model):
    server, front, back = start_server(**model.environment), Sleeper(), Sleeper()
    api, watch = server.member(), call("monitor", command=back.command, description="Watch")
    cast(model, root=[watch, dispatch("child")], child=[bash(front.command)])
    session_id = api.new_session()
    api.send(session_id, "root")
    front.wait_until_running()

    server.stop()

    assert (front.alive, back.alive) == (False, False)
    server.start()
    assert sorted(report["status"] for report in await_reports(api, session_id, 2)) == ["completed", "failed"]
    assert "Outcome unknown" in requests_of(model, "child")[-1].results[0]


def test_any_node_stops_a_task_and_a_dead_nodes_task_fails(start_server, postgres, model):
    shared = {"MIDWATCH_DATABASE_URL": postgres.new_database(), "MIDWATCH_SECRET_KEY": secrets.token_hex(16)}
    first, second = (start_server(**model.environment, **shared, MIDWATCH_NODE_TIMEOUT_SECONDS=3) for _ in range(2))
    api, stopped, orphan = first.member(), Sleeper(), Sleeper()
    cast(model, root=[bash(each.command, run_in_background=True) for each in (stopped, orphan)])
    session_id, elsewhere = api.ask("root")[0]["session_id"], api.through(second)

    elsewhere.call("session/task/stop", session_id=session_id, task_id=tasks_of(api, session_id)[0]["task_id"])
    stopped.wait_until_gone()
    await_tasks(elsewhere, session_id, "interrupted", "running")
    first.kill()

    assert [report["status"] for report in await_reports(elsewhere, session_id, 2)] == ["interrupted", "failed"]
