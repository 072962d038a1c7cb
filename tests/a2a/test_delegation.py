"""Delegating to an agent that is built on the independent JavaScript SDK."""

import json

import pytest

from tests.support.a2a import delegate
from tests.support.api import of_kind
from tests.support.runner import begin, outputs
from tests.support.script import call, say
from tests.support.tasks import await_reports, await_tasks, await_turn_end, cast, dispatch, tasks_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers

either_way = pytest.mark.parametrize("streaming", [True, False])


def trace(api, task):
    return api.get(task["child_session_id"])["events"]


def states(api, task):
    return [event["detail"]["state"] for event in of_kind(trace(api, task), "remote_status")]


@either_way
def test_several_run_at_once_keep_the_session_running_and_report(api, model, either_remote, streaming):
    either_remote.register(api, streaming=streaming)
    model.script(delegate("slow one", "slow two", "chat", "fail"), say("Asked them."))
    session_id = begin(api, "")
    slow, *_ = await_tasks(api, session_id, "running", "running", "completed", "failed")
    eventually(lambda: tasks_of(api, session_id)[0]["activity"] == "Reading the metrics", "its status")
    await_turn_end(api, session_id)
    assert (api.get(session_id)["session"]["is_running"], slow["kind"], slow["agent_name"]) == (
        True,
        "agent",
        "metrics",
    )

    either_remote.control(finish=True)
    reports = {report["description"]: report["text"] or report["note"] for report in await_reports(api, session_id, 4)}

    assert reports == {
        "slow one": "Done: slow one",
        "slow two": "Done: slow two",
        "chat": "Just a message.",
        "fail": "It failed. The index is missing",
    }
    assert (
        any("event-stream" in (each.get("accept") or "") for each in either_remote.control()["requests"]) == streaming
    )
    assert "Done: slow one" in api.post("session/export", session_id=session_id, include_subagents=True).text


@either_way
def test_a_question_and_an_authorization_resume_the_same_remote_task(api, model, either_remote, streaming):
    either_remote.register(api, streaming=streaming)
    model.script(delegate("ask", "auth"))
    session_id = begin(api, "")
    asking, authorizing = (
        task["question"] for task in await_tasks(api, session_id, "awaiting_input", "awaiting_authorization")
    )
    assert asking["questions"][0]["question"] == "Which region?"
    assert authorizing["authorization"]["message"] == "Sign in at https://example.com/device"

    api.call("session/answer", session_id=session_id, call_id=asking["call_id"], answers=[["eu-west"]])
    api.call("session/answer", session_id=session_id, call_id=authorizing["call_id"], approved=True)

    assert {report["text"] for report in await_reports(api, session_id, 2)} == {
        "Done: eu-west",
        "Done: Authorized. Go on.",
    }
    tasks = {message["text"]: message["taskId"] for message in either_remote.control()["messages"]}
    assert (len(either_remote.texts), tasks["ask"], tasks["auth"]) == (4, tasks["eu-west"], tasks["Authorized. Go on."])


def test_its_files_become_artifacts_and_its_words_can_be_cited(either_api, model, either_remote):
    api = either_api
    either_remote.register(api)

    def read_it(request):
        return call("read", path=request.question.split("workspace: ")[1].split(",")[0])

    cast(model, go=[delegate("files"), say("Asked."), read_it, say("It says [[0: Done: files]].")])
    session_id = begin(api, "")
    (report,) = await_reports(api, session_id, 1)

    assert report["text"].startswith('{"rows": 1}\n\nDone: files')
    assert "missing.md was not kept" in report["text"]
    events = api.get(session_id)["events"]
    assert ("1,940" in outputs(events)[-1], events[-1]["detail"]["citations"][0]["verified"]) == (True, True)
    fork_id = api.call("session/fork", session_id=session_id, team_id=0, environment_kind="cloud")["session_id"]
    api.call("session/delete", session_id=session_id)
    links = {
        file["name"]: api.call("artifact/sign", file_id=file["file_id"]) for file in tasks_of(api, fork_id)[0]["files"]
    }
    assert {name: api.http.get(link["download_url"]).text for name, link in links.items()} == {
        "p99.csv": "t,p99\n1,940\n",
        "notes.md": "# Notes",
    }


@pytest.mark.parametrize("how", ["stop", "stop the task", "rewind", "delete"])
def test_ending_it_here_cancels_it_there(api, model, remote, how):
    remote.register(api)
    model.script(delegate("slow"))
    session_id = api.new_session()
    turn = api.send(session_id, "go")
    (task,) = await_tasks(api, session_id, "running")
    eventually(lambda: remote.texts, "the message")
    await_turn_end(api, session_id)

    route, fields = {
        "stop": ("interrupt", {}),
        "stop the task": ("task/stop", {"task_id": task["task_id"]}),
        "rewind": ("rewind", {"invocation_id": turn, "query": "never mind", "stop_running": True}),
        "delete": ("delete", {}),
    }[how]
    api.call(f"session/{route}", session_id=session_id, **fields)

    assert eventually(lambda: remote.control()["cancelled"], "the cancel") == [
        remote.control()["messages"][0]["taskId"]
    ]


def test_a_task_that_finishes_while_we_are_disconnected_is_fetched_again(api, model, either_remote):
    either_remote.register(api)
    model.script(delegate("slow"))
    session_id = begin(api, "")
    (task,) = await_tasks(api, session_id, "running")
    eventually(lambda: states(api, task), "its status")

    either_remote.control(down=True)
    eventually(lambda: "unreachable" in states(api, task), "the outage to show")
    (task,) = tasks_of(api, session_id)
    assert (task["status"], task["activity"]) == ("running", "Unreachable. Trying again.")
    either_remote.control(finish=True)
    either_remote.control(down=False)

    assert (await_reports(api, session_id, 1)[0]["text"], either_remote.texts) == ("Done: slow", ["slow"])


def test_a_message_whose_answer_is_lost_is_not_sent_again(api, model, remote):
    remote.register(api, streaming=False)
    remote.control(mute=True)
    model.script(delegate("ask"))
    session_id = begin(api, "")
    (task,) = await_tasks(api, session_id, "awaiting_input")

    remote.control(mute=True)
    api.call("session/answer", session_id=session_id, call_id=task["question"]["call_id"], answers=[["eu"]])

    assert (await_reports(api, session_id, 1)[0]["text"], remote.texts) == ("Done: eu", ["ask", "eu"])


def test_after_our_restart_it_is_picked_up_and_not_sent_twice(start_server, database_setting, model, remote):
    server = start_server(**database_setting)
    api = server.member()
    api.add_model(model)
    remote.register(api)
    cast(model, go=[delegate("slow")])
    session_id = begin(api, "")
    (task,) = await_tasks(api, session_id, "running")
    eventually(lambda: states(api, task), "its status")

    server.kill()
    server.start()
    remote.control(finish=True)

    assert (await_reports(api, session_id, 1)[0]["text"], remote.texts) == ("Done: slow", ["slow"])


def test_the_body_comes_with_the_first_delegation_and_again_after_a_compaction(api, model, remote):
    remote.register(api)
    session_id = api.new_session()

    def delegated(count):
        model.script(delegate("chat"))
        api.send(session_id, "go")
        await_reports(api, session_id, count)
        return "Always name the region." in outputs(api.get(session_id)["events"])[-1]

    assert [delegated(1), delegated(2)] == [True, False]
    first = json.dumps(model.requests[0].body)
    assert ("- metrics: Reads the fleet's metrics" in first, "name the region" in first) == (True, False)
    manifest = of_kind(api.ask("/compact", session_id=session_id), "compacted")[0]["detail"]["manifest"]
    assert ('dispatch to one: ["metrics"]' in manifest, delegated(3)) == (True, True)


def test_a_subagent_delegates_and_what_is_disabled_elsewhere_or_deleted_is_not_reached(api, model, remote, new_runner):
    agent_id, runner = remote.register(api), new_runner(api)
    remote.register(api, "on-site", environments=[runner.id])
    api.call("a2a-agent/disable", agent_id=remote.register(api, "off"))
    cast(
        model,
        go=[delegate("chat", to="on-site"), delegate("chat", to="off"), dispatch("Work")],
        Work=[delegate("slow")],
    )
    session_id = begin(api, "")
    await_tasks(api, session_id, "running", "running")

    assert all(
        each.endswith("The agents are: general, explore, metrics.")
        for each in outputs(api.get(session_id)["events"])[:2]
    )
    api.call("a2a-agent/delete", agent_id=agent_id)
    assert await_tasks(api, session_id, "completed", "failed")[1]["note"] == "Its A2A agent was deleted."


def test_an_unattended_session_fails_a_task_that_asks_and_one_that_cannot_connect_fails_at_once(api, model, remote):
    remote.register(api)
    remote.register(api, "gone", card_url="http://127.0.0.1:1")
    cast(model, go=[delegate("ask"), delegate("chat", to="gone")])
    session_id = begin(api, "", entry_kind="automation")

    asked, gone = await_tasks(api, session_id, "failed", "failed")

    assert ("It said: Which region?" in asked["note"], "Connection refused" in gone["note"]) == (True, True)
    assert [event["detail"]["kind"] for event in trace(api, gone)] == ["user_message", "error"]
    eventually(lambda: remote.control()["cancelled"], "the cancel")
