"""A task is in the database, and in no process."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.a2a_caller import A2aCaller, message, outline, said, state
from tests.support.script import Hold, call, say

pytestmark = pytest.mark.servers

ASK = call("ask_user", questions=[{"question": "Which region?"}])


def test_tasks_go_on_after_a_kill_and_after_a_stop(start_server, database_setting, model):
    server = start_server(**database_setting, **model.environment, MIDWATCH_NODE_TIMEOUT_SECONDS=1)
    api, first, second = server.member(), Hold(), Hold()
    model.script(say("Lost", holds={0: first}), ASK, say("Lost too", holds={0: second}), say("It is eu."))
    task = A2aCaller(api).start("Why?")
    first.wait_until_reached()
    server.kill()
    server.start()
    caller = A2aCaller(api)
    assert said(caller.await_state(task, "input_required")) == "Which region?"

    reply = message("eu", taskId=task["id"])
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(caller.http.send, caller.request("SendMessage", message=reply))
        second.wait_until_reached()
        server.stop()
        assert (waiting.result().status_code, "again" in waiting.result().text) == (503, True)
    server.start()

    done = A2aCaller(api).call("SendMessage", message=reply)["task"]
    assert (done["id"], said(done), len(done["history"])) == (task["id"], "It is eu.", 3)


def test_either_node_serves_a_task_and_a_message_sent_to_both_runs_once(start_server, postgres, model):
    shared = {"MIDWATCH_DATABASE_URL": postgres.new_database(), **model.environment}
    api = start_server(**shared).member()
    callers = one, other = A2aCaller(api), A2aCaller(api.through(start_server(**shared)), "HTTP+JSON")
    model.script(ASK, say("It is eu."))
    sent = message("Why?", {"raw": "eA==", "filename": "a.log"}, metadata={"incognito": False})

    with ThreadPoolExecutor() as threads:
        tasks = list(threads.map(lambda caller: caller.call("SendMessage", message=sent)["task"], callers * 3))
    assert {(task["id"], state(task)) for task in tasks} == {(tasks[0]["id"], "input_required")}
    assert api.call("session/list", app_name="ai-sre")["total"] == 1

    with other.stream("SubscribeToTask", id=tasks[0]["id"]) as events:
        one.start("eu", taskId=tasks[0]["id"])
        assert outline(events) == ["task", "working", "answer", "completed"]
