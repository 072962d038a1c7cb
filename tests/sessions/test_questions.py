"""`ask_user` and `write_todos`."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import answers, of_kind, questions, results
from tests.support.script import Reply, bash, call, say, tool_call
from tests.support.waiting import eventually

BATCH = [
    {"question": "Which region?", "options": ["eu", "us"], "required": True},
    {"question": "Which services?", "options": ["api", "db", "web"], "multi": True},
    {"question": "Anything else?"},
]
ONE = [{"question": "Restart it?", "options": ["yes", "no"]}]


def park(api, model, asked=ONE):
    """Gives the fields that an answer needs."""
    model.script(call("ask_user", questions=asked))
    (event,) = of_kind(api.ask("Look into it"), "asked")
    return {"session_id": event["session_id"], "call_id": event["detail"]["call_id"]}


def test_a_question_waits_without_running_and_its_answer_resumes_the_turn(either_api, model):
    api = either_api
    question = park(api, model, BATCH)
    session_id = question["session_id"]
    waiting = api.get(session_id)
    assert (waiting["session"]["is_running"], waiting["session"]["needs_input"]) == (False, True)
    assert api.call("session/list", app_name="ai-sre", needs_input=True)["total"] == 1

    accepted = api.call("session/answer", **question, answers=[["eu"], ["api", "something else"], [" "]])
    with api.stream(session_id, last_event_id=waiting["last_event_id"]) as stream:
        assert stream.to_end()[0]["type"] == "session_turn_resumed"

    page = api.get(session_id)
    assert {event["invocation_id"] for event in page["events"]} == {accepted["invocation_id"]}
    assert (questions(page["events"]), answers(page["events"])) == (["Look into it"], ["Done."])
    assert [(each["answers"], each["reason"]) for each in results(page["events"])[0]["answers"]] == [
        (["eu"], ""),
        (["api", "something else"], ""),
        ([], "user_skipped"),
    ]
    assert "A: api, something else" in model.requests[1].last.text
    assert api.call("session/list", app_name="ai-sre", needs_input=True)["total"] == 0


def test_a_wrong_answer_is_refused_and_the_question_stays(api, model):
    question = park(api, model, BATCH)

    for given, complaint in [
        ([["eu"]], "each of the 3"),
        ([[], [], []], "1 is required"),
        ([], "1 is required"),
        ([["eu", "us"], [], []], "takes one answer"),
    ]:
        code, message = api.error("session/answer", **question, answers=given)
        assert (code, complaint in message) == ("InvalidParameter", True)
    assert api.error("session/answer", **{**question, "call_id": "other"}, answers=[])[0] == "ResourceNotFound"
    api.call("session/interrupt", session_id=question["session_id"])
    assert (
        "Answer the agent first" in api.error("session/message", session_id=question["session_id"], query="/compact")[1]
    )
    assert api.get(question["session_id"])["session"]["needs_input"]


@pytest.mark.parametrize(("late", "text"), [([["eu"], ["api", "db"], []], "eu\napi, db\n(skipped)"), ([], "(skipped)")])
def test_a_new_message_skips_the_question_and_a_late_answer_is_a_plain_message(api, model, late, text):
    question = park(api, model, BATCH)
    session_id = question["session_id"]

    (skip,) = results(api.ask("Never mind, check DNS", session_id=session_id))
    assert [each["reason"] for each in skip["answers"]] == [skip["reason"]] * 3 == ["user_replied_with_message"] * 3
    assert len(model.requests) == 2
    assert ("skipped" in model.requests[1].results[0], model.requests[1].last.text) == (True, "Never mind, check DNS")

    api.call("session/answer", **question, answers=late)
    events = api.settle(session_id)
    assert (questions(events)[-1], len(results(events))) == (text, 1)


def test_two_devices_never_resume_it_twice(either_api, either_server, model):
    question = park(either_api, model)
    devices = [either_api.through(either_server) for _ in range(4)]

    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda device: device.call("session/answer", **question, answers=[["yes"]]), devices))

    events = either_api.settle(question["session_id"])
    assert (len(results(events)), questions(events)) == (1, ["Look into it", "yes", "yes", "yes"])


def test_a_retried_answer_is_not_taken_for_a_late_one(api, model):
    question = park(api, model)

    first, second = (api.call("session/answer", **question, answers=[["yes"]], client_msg_id="once") for _ in range(2))

    assert first == second
    assert questions(api.settle(question["session_id"])) == ["Look into it"]


def test_a_question_survives_a_restart(start_server, database_setting, model):
    server = start_server(**database_setting, **model.environment)
    api = server.member()
    question = park(api, model)

    server.kill()
    server.start()
    assert api.get(question["session_id"])["session"]["current_turn_wait_ms"] > 0
    api.call("session/answer", **question, answers=[["no"]])

    assert answers(api.settle(question["session_id"])) == ["Done."]
    assert "A: no" in model.requests[1].last.text


@pytest.mark.parametrize("question_first", [True, False])
def test_an_answer_that_comes_while_the_rest_of_the_batch_runs_is_kept(api, server, model, question_first):
    waiting = tool_call("bash", command="touch began; until [ -e go ]; do sleep 0.02; done")
    asking = tool_call("ask_user", questions=ONE)
    asking.id = "the_question"
    model.script(Reply(calls=[asking, waiting] if question_first else [waiting, asking]))
    session_id = api.new_session()
    api.send(session_id, "Go")
    eventually((server.workspace(session_id) / "began").exists)

    api.call("session/answer", session_id=session_id, call_id="the_question", answers=[["yes"]])
    assert api.get(session_id)["pending_messages"] == []
    (server.workspace(session_id) / "go").touch()

    events = api.settle(session_id)
    assert (questions(events), answers(events)) == (["Go"], ["Done."])
    assert any("A: yes" in result for result in model.requests[1].results)


def test_two_questions_in_one_reply_are_answered_one_by_one(api, model):
    model.script(Reply(calls=[tool_call("ask_user", questions=ONE), tool_call("ask_user", questions=ONE)]))
    first, second = of_kind(api.ask("Go"), "asked")
    session_id = first["session_id"]

    api.call("session/answer", session_id=session_id, call_id=second["detail"]["call_id"], answers=[["no"]])
    api.settle(session_id)
    assert (api.get(session_id)["session"]["needs_input"], len(model.requests)) == (True, 1)
    api.call("session/answer", session_id=session_id, call_id=first["detail"]["call_id"], answers=[["yes"]])

    assert answers(api.settle(session_id)) == ["Done."]


def test_a_malformed_question_is_a_tool_error(api, model):
    model.script(call("ask_user", questions=[]), call("ask_user", questions=[{"question": "a\x00b \ud800"}]), say("?"))

    events = api.ask("Go")

    assert "Wrong arguments" in results(events)[0]["error"]
    assert of_kind(events, "asked")[0]["detail"]["questions"][0]["question"] == "a\ufffdb \ufffd"


@pytest.mark.parametrize(
    ("entry_kind", "offered"),
    [
        ("web", {"write_todos", "ask_user"}),
        ("im", {"write_todos", "ask_user"}),
        ("api", {"ask_user"}),
        ("automation", set()),
    ],
)
def test_the_entry_kind_decides_who_gets_todos_and_questions(api, model, entry_kind, offered):
    todos = [{"content": "Read the log", "status": "in_progress", "priority": "high"}, {"content": "Compare"}]
    model.script(call("write_todos", todos=todos), bash("true"))

    events = api.ask("Go", session_id=api.new_session(entry_kind=entry_kind))

    request = model.requests[0]
    assert {"write_todos", "ask_user"} & set(request.tools) == offered
    assert "$ref" not in str(request.body["tools"])
    assert "todo" not in request.system
    saved = [todos[0], {"content": "Compare", "status": "pending", "priority": "medium"}]
    assert of_kind(events, "tool_result")[0]["detail"]["todos"] == (saved if "write_todos" in offered else None)
