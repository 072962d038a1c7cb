"""What the specification demands of any agent, over both bindings."""

import http.client
import json
import re

import pytest

from tests.support.a2a_caller import PATH, ROUTES, A2aCaller, message, outline, said, state
from tests.support.api import Api
from tests.support.script import Hold, call, say

ASK = call("ask_user", questions=[{"question": "Which region?", "options": ["eu", "us"], "required": True}])


def test_a_send_waits_for_the_answer_and_the_task_then_stays_as_it_is(caller, model):
    model.script(say("The disk is full."))
    sent = message("Why?", unknownField=1)

    task = caller.call("SendMessage", message=sent)["task"]

    assert (state(task), said(task)) == ("completed", "The disk is full.")
    assert task["artifacts"][0]["parts"] == [{"text": "The disk is full.", "mediaType": "text/markdown"}]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{3})?Z", task["status"]["timestamp"])
    assert [(each["messageId"], each["taskId"]) for each in task["history"]] == [(sent["messageId"], task["id"])]
    assert caller.error("CancelTask", id=task["id"])[0] == "TASK_NOT_CANCELABLE"
    assert caller.error("SubscribeToTask", id=task["id"])[0] == "UNSUPPORTED_OPERATION"
    for operation in ("SendMessage", "SendStreamingMessage"):
        assert caller.error(operation, message=message("More", taskId=task["id"]))[0] == "UNSUPPORTED_OPERATION"
    assert caller.get(task) == caller.call("SendMessage", message=sent)["task"] == task
    assert len(model.requests) == 1


def test_a_question_ends_the_stream_and_its_answer_resumes_the_same_task(caller, model):
    model.script(ASK, say("It is eu's disk."))

    with caller.stream("SendStreamingMessage", message=message("Why?")) as events:
        events = list(events)
    task = events[0]["task"]
    assert outline(events) == ["task", "working", "input_required"]
    assert said(events[-1]["statusUpdate"]) == "Which region? (one of: eu; us)"
    assert "another context" in caller.error("SendMessage", message=message("eu", taskId=task["id"], contextId="x"))[1]

    subscribe = {"operation": "SubscribeToTask", "id": task["id"]}
    with caller.stream(**subscribe) as one, caller.stream(**subscribe) as two:
        with caller.stream(**subscribe) as closed_early:
            assert {state(next(each)["task"]) for each in (one, two, closed_early)} == {"input_required"}
        done = caller.send("eu", taskId=task["id"])
        events = list(one)
        assert events == list(two)

    assert outline(events) == ["working", "answer", "completed"]
    assert (done["id"], done["contextId"], said(done)) == (task["id"], task["contextId"], "It is eu's disk.")
    assert "A: eu" in model.requests[-1].results[0]
    assert [each["role"] for each in done["history"]] == ["ROLE_USER", "ROLE_AGENT", "ROLE_USER"]
    assert caller.get(task, historyLength=1)["history"] == done["history"][-1:]
    assert "history" not in caller.get(task, historyLength=0)


def test_a_send_can_return_at_once_and_a_cancel_ends_its_streams(caller, model):
    model.script(say("Never finished", holds={1: (hold := Hold())}))
    task = caller.start("Why?")
    hold.wait_until_reached()

    with caller.stream("SubscribeToTask", id=task["id"]) as events:
        assert state(task) == state(next(events)["task"]) == "working"
        canceled = caller.call("CancelTask", id=task["id"])
        assert outline(events) == ["canceled"]
    assert (state(canceled), caller.get(task)) == ("canceled", canceled)


def test_a_list_is_filtered_paged_and_newest_first(either_api, model, binding):
    caller = A2aCaller(either_api, binding)
    assert caller.call("ListTasks") == {"tasks": [], "nextPageToken": "", "pageSize": 50, "totalSize": 0}
    model.script(ASK, say("Two"), ASK, say("One"))
    one, two, three = caller.send("1"), caller.send("2"), caller.send("3")
    one = caller.send("eu", taskId=one["id"])

    def ids(**params):
        return [task["id"] for task in caller.call("ListTasks", **params)["tasks"]]

    first = caller.call("ListTasks", pageSize=2)
    last = caller.call("ListTasks", pageSize=2, pageToken=first["nextPageToken"])
    assert [task["id"] for task in first["tasks"] + last["tasks"]] == [one["id"], three["id"], two["id"]]
    assert (first["totalSize"], last["totalSize"], last["nextPageToken"]) == (3, 3, "")
    assert not any("artifacts" in task for task in first["tasks"])
    whole = caller.call("ListTasks", includeArtifacts=True, historyLength=1)["tasks"]
    assert [(len(task["artifacts"]), len(task["history"])) for task in whole] == [(1, 1), (0, 1), (1, 1)]
    assert ids(status="TASK_STATE_INPUT_REQUIRED") == [three["id"]]
    assert ids(contextId=two["contextId"]) == [two["id"]]
    assert ids(statusTimestampAfter=three["status"]["timestamp"]) == [one["id"], three["id"]]


def test_each_refusal_has_its_code_names_its_cause_and_creates_nothing(caller, api):
    deep = {}
    for _ in range(40):
        deep = {"a": deep}
    sends = {
        "message_id": message("Hi", messageId=""),
        "message.parts.": message(),
        "role": message("Hi", role="ROLE_AGENT"),
        "parts[0]": message({}),
        "empty": message(" "),
        "parts": message("Hi") | {"parts": "Hi"},
        "200,000 characters": message("x" * 200_001),
        "contextId": message("Hi", contextId="x" * 201),
        "no such context": message("Hi", contextId="s_" + "0" * 24),
        "nested": message({"data": deep}),
        "a.log is empty": message({"raw": "", "filename": "a.log"}),
        "incognito": message("Hi", metadata={"incognito": "yes"}),
        "visibility": message("Hi", metadata={"visibility": "public"}),
        "environment": message("Hi", metadata={"environment": 1}),
        "'12'": message("Hi", metadata={"environment_id": 12}),
    }
    invalid = [("SendMessage", {"message": sent}, cause) for cause, sent in sends.items()]
    invalid += [
        ("SendMessage", {}, "message"),
        ("GetTask", {"id": "x", "historyLength": -1}, "historyLength"),
        *(("ListTasks", {"pageSize": size}, "pageSize") for size in (0, -1, 101, "many")),
        *(("ListTasks", {name: "x"}, name) for name in ("pageToken", "status", "statusTimestampAfter")),
    ]
    for operation, params, cause in invalid:
        reason, text = caller.error(operation, **params)
        assert (reason, cause in text) == ("INVALID_PARAMS", True), text

    push = {"taskPushNotificationConfig": {"url": "http://127.0.0.1:1/"}}
    others = [
        *((name, {"id": "none"}, "TASK_NOT_FOUND") for name in ("GetTask", "CancelTask", "SubscribeToTask")),
        ("SendMessage", {"message": message("Hi", taskId="nul\0 half\ud800")}, "TASK_NOT_FOUND"),
        ("SendMessage", {"message": message({"raw": "eA==", "mediaType": "video/mp4"})}, "CONTENT_TYPE_NOT_SUPPORTED"),
        ("SendMessage", {"message": message("Hi"), "configuration": push}, "PUSH_NOTIFICATION_NOT_SUPPORTED"),
        *((name, {"taskId": "t", "id": "c"}, "PUSH_NOTIFICATION_NOT_SUPPORTED") for name in ROUTES if "Push" in name),
        ("GetExtendedAgentCard", {}, "UNSUPPORTED_OPERATION"),
    ]
    for operation, params, reason in others:
        assert caller.error(operation, **params)[0] == reason
    assert caller.call("ListTasks")["totalSize"] == 0


def test_only_version_one_is_spoken(caller):
    for version in ("", "0.3", "1.1", "99.0"):
        caller.http.headers["A2A-Version"] = version
        assert caller.error("ListTasks")[0] == "VERSION_NOT_SUPPORTED"
    caller.http.headers["A2A-Version"] = "1.0.3"
    assert caller.call("ListTasks")


def test_a_body_that_is_no_request_gets_the_codes_of_json_rpc(api):
    caller = A2aCaller(api)
    bodies = {
        b"{": -32700,
        b'"\xff"': -32700,
        b"[" * 100_000: -32700,
        b'{"id": 1e999}': -32700,
        b"[]": -32600,
        b'{"id": 1, "method": "ListTasks"}': -32600,
        b'{"jsonrpc": "2.0", "id": {}, "method": "ListTasks"}': -32600,
        b'{"jsonrpc": "2.0", "id": 1, "method": "Nothing\\ud800"}': -32601,
        b'{"jsonrpc": "2.0", "id": 1, "method": "ListTasks", "params": [1]}': -32602,
    }
    for body, code in bodies.items():
        assert caller.http.post(f"{caller.url}/", content=body).json()["error"]["code"] == code
        assert caller.http.post(f"{caller.url}/message:send", content=body).status_code == 400
    assert caller.http.get(f"{caller.url}/nothing").json()["error"]["status"] == "NOT_FOUND"


def test_every_operation_needs_a_key_in_one_of_three_places(server, api, binding):
    stranger, key = A2aCaller(Api(server.url), binding), api.member.app_key
    for headers in ({}, {"Fd-App-Key": "mwk_wrong"}):
        stranger.http.headers.update(headers)
        assert {stranger.error(name, id="x", taskId="x")[0] for name in ROUTES} == {"UNAUTHENTICATED"}
    assert stranger.http.send(stranger.request("ListTasks")).headers["www-authenticate"].startswith("Bearer")

    del stranger.http.headers["Fd-App-Key"]
    by_query, by_bearer = stranger.request("ListTasks"), stranger.request("ListTasks")
    by_query.url = by_query.url.copy_add_param("app_key", key)
    by_bearer.headers["Authorization"] = f"Bearer {key}"
    assert all("totalSize" in stranger.http.send(request).text for request in (by_query, by_bearer))
    assert key not in server.output


@pytest.mark.parametrize("path", ["", "/message:send"])
def test_a_wrong_key_is_refused_before_the_body_comes(server, path):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("POST", PATH + path, headers={"Fd-App-Key": "mwk_wrong", "Content-Length": "60000000"})

    response = connection.getresponse()
    assert (response.status, "API key" in json.load(response)["error"]["message"]) == (401, True)
    connection.close()


def test_another_members_task_looks_like_none(server, api, model, caller, binding):
    model.script(ASK, say("Hello"))
    task = caller.send("Private words", contextId="ours", messageId="same", metadata={"visibility": "account"})
    other = A2aCaller(server.member("admin", api.account), binding)

    for operation in ("GetTask", "CancelTask", "SubscribeToTask"):
        assert other.error(operation, id=task["id"])[0] == "TASK_NOT_FOUND"
    assert other.error("SendMessage", message=message("eu", taskId=task["id"]))[0] == "TASK_NOT_FOUND"
    assert "no such" in other.error("SendMessage", message=message("Hi", contextId=task["metadata"]["sessionId"]))[1]
    assert other.call("ListTasks", contextId="ours")["tasks"] == []
    assert other.send("Hi", contextId="ours", messageId="same")["metadata"] != task["metadata"]
    assert "Private words" not in str(model.requests[-1].body)
    assert caller.get(task) == task


def test_an_id_that_is_used_again_loses_no_new_request(caller, model):
    first, other = (caller.send(text, messageId="1")["id"] for text in ("One", "Two"))
    assert first != other
    model.script(call("ask_user", questions=[{"question": "Which?"}]))
    asking = caller.send("Three", messageId="1")["id"]
    assert caller.send("Three", messageId="1")["id"] == asking

    caller.send("That one", taskId=asking)

    assert caller.send("Three", messageId="1")["id"] != asking
