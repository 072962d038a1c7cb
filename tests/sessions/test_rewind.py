from tests.support.api import answers, of_kind, questions, results
from tests.support.script import Call, Hold, Reply, bash, call, say
from tests.support.waiting import eventually


def conversation_of(api, *queries, files=None):
    """Gives the session and each turn's invocation id."""
    session_id = api.new_session()
    turns = []
    for query in queries:
        turns.append(api.send(session_id, query, files))
        api.settle(session_id)
    return session_id, turns


def test_a_rewind_replaces_a_message_and_all_after_it(either_api, model):
    api = either_api
    model.script(say("A1"), say("A2"), say("A3"), say("New"))
    session_id, turns = conversation_of(api, "Q1", "Q2", "Q3 zebra")
    cursor = api.get(session_id)["last_event_id"]

    accepted = api.call("session/rewind", session_id=session_id, invocation_id=turns[1], query="Q2 again")
    events = api.settle(session_id)

    assert (questions(events), answers(events)) == (["Q1", "Q2 again"], ["A1", "New"])
    assert events[-1]["invocation_id"] == accepted["invocation_id"] not in turns
    assert [message.text for message in model.requests[-1].messages] == ["Q1", "A1", "Q2 again"]
    with api.stream(session_id, last_event_id=cursor) as stream:
        first = stream.to_end()[0]
    assert (first["type"], first["payload"]) == ("session.rewound", {"invocation_ids": turns[1:], "task_ids": []})
    with api.stream(session_id) as replay:
        assert "zebra" not in str(replay.to_end()) + api.post("session/export", session_id=session_id).text
    assert api.call("session/list", app_name="ai-sre", keyword="zebra")["total"] == 0
    assert api.error("session/rewind", session_id=session_id, invocation_id=turns[2])[0] == "ResourceNotFound"


def test_a_retry_keeps_the_words_and_the_files_and_can_reuse_a_call_id(api, model):
    numbered_from_zero = Reply(calls=[Call("bash", '{"command": "cat attachments/app.log"}', id="call_0")])
    model.script(numbered_from_zero, say("First"), numbered_from_zero, say("Second"))
    session_id, (turn,) = conversation_of(api, "Why?", files={"app.log": b"disk full\n"})
    retry = {"session_id": session_id, "invocation_id": turn, "client_msg_id": "once"}

    assert api.call("session/rewind", **retry) == api.call("session/rewind", **retry)
    events = api.settle(session_id)

    assert (questions(events), answers(events)) == (["Why?"], ["Second"])
    assert events[0]["detail"]["files"][0]["filename"] == "app.log"
    assert "disk full" in results(events)[0]["output"]


def test_a_running_target_is_refused_and_a_later_running_turn_is_stopped(api, server, model):
    session_id, (first,) = conversation_of(api, "Q1")
    model.script(bash("touch began; sleep 600"))
    running = api.send(session_id, "Q2")
    api.send(session_id, "Queued")
    eventually((server.workspace(session_id) / "began").exists)

    code, message = api.error("session/rewind", session_id=session_id, invocation_id=running, query="x")
    assert (code, "rewind target invocation is still active" in message) == ("InvalidParameter", True)
    assert api.error("session/rewind", session_id=session_id, invocation_id=first, query=" ")[0] == "InvalidParameter"
    model.script(bash("grep -l 'slee[p]' /proc/*/cmdline; echo checked"))
    api.call("session/rewind", session_id=session_id, invocation_id=first, query="Q1 again")

    events = api.settle(session_id)
    assert (questions(events), of_kind(events, "interrupted")) == (["Q1 again", "Queued"], [])
    assert [result["status"] for result in results(events)] == ["ok"]


def test_a_rewind_takes_back_a_waiting_question_and_a_compaction(api, model):
    session_id, turns = conversation_of(api, "Q1", "Q2", "Q3", "/compact")
    model.script(call("ask_user", questions=[{"question": "Which?"}]))
    api.ask("Q4", session_id=session_id)
    hold = Hold()
    model.script(say("New", holds={0: hold}))

    api.call("session/rewind", session_id=session_id, invocation_id=turns[1], query="Q2 again")
    hold.wait_until_reached()
    page = api.get(session_id)
    hold.release()

    assert (page["session"]["needs_input"], page["session"]["current_context_tokens"]) == (False, 120)
    assert {event["status"] for event in page["events"]} == {"normal"}
    assert [message.text for message in model.requests[-1].messages] == ["Q1", "Done.", "Q2 again"]


def test_a_name_that_came_from_a_rewound_message_goes_with_it(api):
    session_id, (turn,) = conversation_of(api, "my password is hunter2")

    def rewind_to(query, turn):
        accepted = api.call("session/rewind", session_id=session_id, invocation_id=turn, query=query)
        api.settle(session_id)
        return accepted["invocation_id"], api.get(session_id)["session"]["session_name"]

    turn, name = rewind_to("clean", turn)
    assert (name, api.call("session/list", app_name="ai-sre", keyword="hunter2")["total"]) == ("clean", 0)
    api.call("session/rename", session_id=session_id, session_name="Chosen")
    assert rewind_to("other", turn)[1] == "Chosen"
