"""How a session's work becomes a task's states, messages and artifacts."""

import base64

import pytest

from midwatch.a2a_server.card import RUN_OPTIONS
from tests.support.a2a_caller import A2aCaller, message, outline, said, state
from tests.support.api import questions
from tests.support.files import fetch
from tests.support.runner import decide
from tests.support.script import Hold, Reply, bash, call, fail, say
from tests.support.tasks import await_tasks, await_turn_end, cast, dispatch, requests_of

ASK = call("ask_user", questions=[{"question": "Which region?", "required": True}])


@pytest.fixture
def caller(api):
    return A2aCaller(api)


def file_part(name, content, **fields):
    return {"raw": base64.b64encode(content).decode(), "filename": name, **fields}


def session_of(task):
    return task["metadata"]["sessionId"]


def listed(api):
    return [each["session_id"] for each in api.call("session/list", app_name="ai-sre")["sessions"]]


def test_files_and_data_go_in_and_progress_evidence_and_files_come_out(caller, model, new_site):
    site = new_site()
    model.script(
        bash("echo '# Cause' > a.md; yes | head -c 5000000 > big.txt; echo disk full"),
        call("present_files", paths=["a.md", "big.txt"]),
        say("It is [[1: disk full]], not [[1: the network]]."),
    )
    sent = message(
        file_part("app", b"ERROR no space", mediaType="text/plain"),
        {"data": {"count": 3, "trace": 1234567890123456789}},
        {"url": f"{site.url}/x.log"},
    )

    with caller.stream("SendStreamingMessage", message=sent) as events:
        events = list(events)

    asked = model.requests[0].question
    assert all(each in asked for each in ("app.txt", "ERROR no space", '"count": 3,', "1234567890123456789", "x.log"))
    assert site.visits == []
    assert outline(events)[:3] == ["task", "working", "working"]
    assert said(events[1]["statusUpdate"]) == "Using bash."
    task = caller.get(events[0]["task"])
    streamed = [event["artifactUpdate"]["artifact"]["name"] for event in events if "artifactUpdate" in event]
    assert sorted(streamed) == sorted(each["name"] for each in task["artifacts"]) == ["a.md", "answer", "big.txt"]
    answer, small, big = (artifact["parts"][0] for artifact in task["artifacts"])
    assert answer["text"].startswith("It is [1], not [2, unverified].")
    assert "[1] disk full\n[2] the network (NOT FOUND)" in answer["text"]
    assert (small["filename"], base64.b64decode(small["raw"])) == ("a.md", b"# Cause\n")
    assert len(fetch(big["url"]).content) == 5_000_000
    assert task["history"][0]["parts"][0] == {"text": "Attached: app.txt"}


def test_with_no_model_a_file_past_the_usual_body_limit_gets_the_built_in_analysis(server):
    api = server.member()
    caller, visible = A2aCaller(api), {"incognito": False}
    assert "empty" in caller.error("SendMessage", message=message(file_part("a.log", b""), metadata=visible))[1]
    assert listed(api) == []
    log = b"2026-01-05T10:00:00Z ERROR checkout " + b"x" * 1000 + b"\n"
    sent = message("Why?", file_part("app.log", log * 2000), metadata=visible)

    task = caller.call("SendMessage", message=sent)["task"]

    assert (state(task), "built-in" in said(task).lower()) == ("completed", True), said(task)
    assert caller.call("SendMessage", message=sent)["task"] == task
    assert listed(api) == [task["contextId"]]


def test_a_task_lasts_until_its_subagents_have_reported_and_relays_their_questions(either_api, model):
    caller = A2aCaller(either_api)
    cast(model, go=[dispatch("child"), say("Sent."), say("It is eu's disk.")], child=[ASK, say("Disk.")])

    task = caller.send("go")
    assert (state(task), said(task)) == ("input_required", "Which region?")
    await_turn_end(either_api, session_of(task))
    reply = message("eu", taskId=task["id"])
    done = caller.call("SendMessage", message=reply)["task"]

    assert (state(done), said(done)) == ("completed", "It is eu's disk.")
    assert "A: eu" in requests_of(model, "child")[-1].results[0]
    assert caller.call("SendMessage", message=reply)["task"] == done


@pytest.mark.parametrize(
    ("parts", "heard"),
    [
        (["1. eu\n2) at noon"], "A: eu\nQ: When?\nA: at noon"),
        (["eu, at noon"], "A: eu, at noon\nQ: When?\nA: (see the answer to the first question)"),
        (["Read this", file_part("where.txt", b"eu, at noon")], "eu, at noon"),
    ],
    ids=["numbered", "prose", "file"],
)
def test_any_reply_answers_several_required_questions(caller, model, parts, heard):
    asks = [{"question": text, "required": True} for text in ("Where?", "When?")]
    model.script(call("ask_user", questions=asks), say("Thanks."))
    task = caller.send("Why?")

    assert said(task) == "1. Where?\n2. When?"
    assert said(caller.send(*parts, taskId=task["id"])) == "Thanks."
    assert heard in model.requests[-1].last.text


def test_tasks_of_one_context_share_a_session_and_end_each_in_their_own_way(caller, api, model):
    model.script(ASK, say("Second", holds={0: (hold := Hold())}), say("And more"))
    asking, held = caller.send("1", contextId="ours"), caller.start("2", contextId="ours")
    hold.wait_until_reached()
    queued = caller.start("3", contextId="ours")

    assert (queued["contextId"], state(queued), state(caller.get(asking))) == ("ours", "submitted", "canceled")
    assert state(caller.call("CancelTask", id=queued["id"])) == "canceled"
    assert state(caller.start("2b", taskId=held["id"])) == "working"
    hold.release()
    done = caller.await_state(held, "completed")
    assert said(done) == "And more"
    events = api.get(session_of(held))["events"]
    assert questions(events) == ["1", "2", "2b"]

    model.script(say("Again"))
    api.call("session/rewind", session_id=session_of(held), invocation_id=events[0]["invocation_id"])
    api.settle(session_of(held))
    assert caller.get(held) == done
    api.call("session/delete", session_id=session_of(held))
    assert caller.error("GetTask", id=held["id"])[0] == "TASK_NOT_FOUND"


@pytest.mark.parametrize("by", ["Stop", "CancelTask"])
def test_stopping_a_task_that_waits_for_its_subagent_cancels_both(caller, api, model, by):
    cast(model, go=[dispatch("child"), say("Sent.")], child=[say("Never", holds={0: (hold := Hold())})])
    task = caller.start("go")
    hold.wait_until_reached()
    await_turn_end(api, session_of(task))
    assert state(caller.get(task)) == "working"

    if by == "Stop":
        api.call("session/interrupt", session_id=session_of(task))
    else:
        caller.call("CancelTask", id=task["id"])

    await_tasks(api, session_of(task), "interrupted")
    assert state(caller.send("Next", contextId=task["contextId"])) == "completed"
    assert state(caller.get(task)) == "canceled"


def test_a_stopped_turn_and_a_canceled_question_are_canceled_and_a_failed_turn_is_failed(caller, api, model):
    model.script(ASK, say("Never", holds={0: (hold := Hold())}))
    asking, stopped = caller.send("1"), caller.start("2")
    hold.wait_until_reached()
    api.call("session/interrupt", session_id=session_of(stopped))

    assert state(caller.get(stopped)) == state(caller.call("CancelTask", id=asking["id"])) == "canceled"
    assert not api.get(session_of(asking))["session"]["needs_input"]
    model.otherwise = lambda _: fail(401, "Wrong key")
    failed = caller.send("3")
    assert (state(failed), "artifacts" in failed, "Wrong key" in said(failed)) == ("failed", False, True), failed
    assert state(caller.send("4", file_part("a.log", b"2026-01-05T10:00:00Z ERROR no space\n"))) == "completed"


def test_deleting_its_key_ends_a_stream(caller, api, model):
    model.script(say("Never", holds={0: (hold := Hold())}))
    key = api.call("key/create", name="agent")
    caller.http.headers["Fd-App-Key"] = key["app_key"]

    with caller.stream("SendStreamingMessage", message=message("Why?")) as events:
        hold.wait_until_reached()
        api.call("key/delete", key_id=key["key_id"])
        hold.release()
        _, last = events

    assert last["error"]["data"][0]["reason"] == "UNAUTHENTICATED"


def test_a_session_is_hidden_and_private_unless_its_first_message_says_otherwise(server, caller, api, model):
    model.otherwise = lambda _: Reply(text="Hello")
    options = {"incognito": False, "visibility": "account", "environment": "cloud"}
    plain, nested = caller.send("Hi"), caller.send("Hi", metadata={RUN_OPTIONS: options, "environment": "not ours"})
    colleague = server.member("member", api.account)

    assert listed(api) == [nested["contextId"]]
    assert colleague.error("session/get", session_id=plain["contextId"])[0] == "AccessDenied"
    assert colleague.get(nested["contextId"])["session"]["entry_kind"] == "api"
    assert (
        "fixed" in caller.error("SendMessage", message=message("Hi", contextId=plain["contextId"], metadata=options))[1]
    )


@pytest.mark.servers
def test_only_a_person_approves_and_the_stream_then_goes_on(caller, api, model, new_runner):
    runner = new_runner(api).start()
    model.script(bash("echo ran >> runs"), say("Done."))
    sent = message("Fix it", metadata={"environment": "byoc", "environment_id": runner.id})
    task = caller.call("SendMessage", message=sent)["task"]
    runs = runner.workspace(session_of(task)) / "runs"
    assert state(task) == "auth_required"
    assert all(each in said(task) for each in ("echo ran >> runs", f"{api.url}/sessions/{session_of(task)}"))

    with caller.stream("SendStreamingMessage", message=message("Yes, approved", taskId=task["id"])) as events:
        assert (next(events)["task"]["status"], runs.exists()) == (task["status"], False)
        decide(api, session_of(task))
        assert outline(events) == ["working", "answer", "completed"]
    assert runs.read_text() == "ran\n"


@pytest.mark.servers
def test_a_members_credential_is_given_in_the_console(caller, api, model, new_mcp):
    from tests.support.mcp import search, use  # the SDK takes a second to import

    peer = new_mcp()
    peer.keys = {"ada-5be1c0d2a7"}
    server_id = peer.register(api, auth_mode="per_user_secret", secret_schema='{"header_name": "X-Key"}')
    model.script(search("who is calling"), use("whoami"), say("Done."))

    task = caller.send("Who am I?")
    assert (state(task), "Ops needs" in said(task)) == ("auth_required", True)
    api.call("credential/secret/put", resource_id=server_id, secret="ada-5be1c0d2a7")
    assert said(caller.await_state(task, "completed")) == "Done."


def test_a_link_may_be_to_anything_and_text_may_be_called_just_that(caller, model):
    caller.send({"text": "See this", "mediaType": "text"}, {"url": "https://example.com/a", "mediaType": "video/mp4"})

    assert "which has not been fetched: https://example.com/a" in model.requests[0].question
