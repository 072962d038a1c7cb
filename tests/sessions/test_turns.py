"""A turn from the API's side, on both databases."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.api import answers, of_kind, parts, questions, results, text_of, tokens
from tests.support.script import Hold, Reply, bash, say, tool_call
from tests.support.waiting import eventually

TWENTY_WORDS = " ".join(f"word{number}" for number in range(1, 21))
TEN_WORDS = " ".join(TWENTY_WORDS.split()[:10])


def test_a_turn_runs_a_command_on_an_upload_and_answers(either_api, model):
    model.script(bash("grep -c ERROR attachments/app.log"), lambda request: say(f"Errors: {request.last.text}"))

    events = either_api.ask("What broke?", {"app.log": b"ERROR a\nINFO b\nERROR c\n"})

    assert answers(events) == ["Errors: [Exit code 0]\n2\n\n[source 1]"]
    assert [event["detail"]["phase"] for event in of_kind(events, "environment")] == ["creating", "starting", "ready"]
    assert [event["turn_complete"] for event in events].count(True) == 1
    assert '"attachments/app.log"' in model.requests[0].question
    session = either_api.get(events[0]["session_id"])["session"]
    assert session["token_usage"] == {
        "input_tokens": 200,
        "cached_tokens": 80,
        "output_tokens": 40,
        "reasoning_tokens": 0,
    }
    assert (session["session_name"], session["model"], session["current_context_tokens"]) == (
        "What broke?",
        "scripted",
        120,
    )
    assert not session["is_running"]
    assert session["bound_environment"]["kind"] == "cloud"


def test_the_sandbox_starts_only_when_needed_and_only_once(api, server, model):
    session_id = api.new_session()
    assert api.get(session_id)["session"]["bound_environment"] is None
    assert of_kind(api.ask("hello", session_id=session_id), "environment") == []
    assert not server.workspace(session_id).exists()

    model.script(bash("echo kept > note"), say("Saved."), bash("cat note"))
    api.ask("save", session_id=session_id)
    events = api.ask("read", session_id=session_id)

    assert results(events)[-1]["output"].endswith("kept\n")
    assert len(of_kind(events, "environment")) == 3


def test_text_and_reasoning_stream_before_the_reply_is_stored(either_api, model):
    hold = Hold()
    model.script(say(TWENTY_WORDS, reasoning="Let me think.", holds={10: hold}))
    session_id = either_api.new_session()
    with either_api.stream(session_id, follow=True) as stream:
        either_api.send(session_id, "Count")
        assert tokens(stream.until_tokens(TEN_WORDS), thought=True) == "Let me think."
        assert answers(either_api.get(session_id)["events"]) == []
        hold.release()
        frames = stream.until_type("session_turn_settled")

    assert tokens(frames) == TWENTY_WORDS
    kinds = [frame["type"] for frame in frames if frame["type"] not in ("assistant_token", "session.renamed")]
    assert kinds == ["user_message_enqueued", "user", "assistant", "turn_complete", "session_turn_settled"]


def test_a_reload_at_word_ten_gives_all_twenty_words_once(either_api, model):
    hold = Hold()
    model.script(say(TWENTY_WORDS, holds={10: hold}))
    session_id = either_api.new_session()
    either_api.send(session_id, "Count")
    with either_api.stream(session_id) as before:
        before.until_tokens(TEN_WORDS)

    snapshot = either_api.get(session_id)
    assert snapshot["session"]["is_running"]
    with either_api.stream(session_id, last_event_id=snapshot["events"][-1]["event_id"]) as after:
        after.until_tokens(TEN_WORDS)
        hold.release()
        frames = after.to_end()

    assert tokens(frames) == TWENTY_WORDS
    assert snapshot["events"] + [frame["event"] for frame in frames if "event" in frame] == either_api.settle(
        session_id
    )


def test_resuming_from_any_stored_frame_gives_exactly_the_rest(api, model):
    model.script(bash("echo one"), bash("echo two"), say("Both ran."))
    session_id = api.ask("Go")[0]["session_id"]
    with api.stream(session_id) as stream:
        stored = [frame for frame in stream.to_end() if "event_id" in frame]

    assert len(stored) > 10
    for position, frame in enumerate(stored):
        with api.stream(session_id, last_event_id=frame["event_id"]) as rest:
            assert [frame for frame in rest.to_end() if "event_id" in frame] == stored[position + 1 :]


def test_stop_during_a_command_then_send_again(either_api, either_server, model):
    slow = tool_call("bash", command="touch started; sleep 600")
    model.script(Reply(calls=[slow, tool_call("bash", command="touch second")]), say("Hello."))
    session_id = either_api.new_session()
    either_api.send(session_id, "Wait")
    eventually((either_server.workspace(session_id) / "started").exists)

    either_api.call("session/interrupt", session_id=session_id)

    stopped = either_api.get(session_id)
    assert not stopped["session"]["is_running"]
    assert [result["status"] for result in results(stopped["events"])] == ["interrupted", "interrupted"]
    events = either_api.ask("hi", session_id=session_id)
    assert answers(events) == ["Hello."]
    assert len(of_kind(events, "interrupted")) == 1
    assert ["while running" in result for result in model.requests[-1].results] == [True, False]
    assert not (either_server.workspace(session_id) / "second").exists()


def test_stop_keeps_the_words_so_far(either_api, model):
    model.script(say(TWENTY_WORDS, reasoning="Hmm.", holds={10: Hold()}))
    session_id = either_api.new_session()
    either_api.send(session_id, "Count")
    with either_api.stream(session_id) as stream:
        stream.until_tokens(TEN_WORDS)
        either_api.call("session/interrupt", session_id=session_id)
        frames = stream.to_end()

    assert (tokens(frames), frames[-1]["payload"]) == (TEN_WORDS, {"outcome": "interrupted"})
    _, partial, label = either_api.get(session_id)["events"]
    assert (text_of(partial), partial["partial"], label["detail"]["kind"]) == (TEN_WORDS, True, "interrupted")
    assert answers(either_api.ask("Go on", session_id=session_id)) == ["Done."]
    assert TEN_WORDS in model.requests[-1].messages[1].text


def test_stop_of_an_idle_session_or_an_earlier_turn_does_nothing(api, model):
    session_id = api.new_session()
    api.call("session/interrupt", session_id=session_id)
    first = api.send(session_id, "one")
    api.settle(session_id)
    hold = Hold()
    model.script(say("Second.", holds={0: hold}))
    api.send(session_id, "two")

    api.call("session/interrupt", session_id=session_id, invocation_id=first)

    hold.release()
    assert answers(api.settle(session_id)) == ["Done.", "Second."]


def test_deleting_a_running_session_ends_its_command_stream_and_files(either_api, either_server, model):
    model.script(bash("touch started; sleep 600"))
    session_id = either_api.new_session()
    either_api.send(session_id, "Wait", {"app.log": b"line\n"})
    eventually((either_server.workspace(session_id) / "started").exists)
    blobs = either_server.data_dir / "files" / "sessions" / session_id
    assert list(blobs.iterdir())

    with either_api.stream(session_id, follow=True) as stream:
        stream.until_type("user")
        either_api.call("session/delete", session_id=session_id)
        assert stream.to_end()[-1]["type"] == "session.deleted"

    assert either_api.error("session/get", session_id=session_id)[0] == "ResourceNotFound"
    assert not either_server.workspace(session_id).parent.exists()
    assert not blobs.exists()


def test_output_that_is_not_clean_text_is_stored_and_replayed(either_api, model):
    flood = r"printf 'a\0b\377\376c\n'; yes flood | head -c 30000000"
    model.script(bash(flood), bash("sleep 600 & sleep 600", timeout=1), say("NUL \x00 and half \ud800 a pair"))

    events = either_api.ask("NUL \x00 in 100% a_question")

    flooded, timed_out = (result.get("output") or result["error"] for result in results(events))
    assert len(flooded) < 30_000
    assert f"outputs/{parts(events, 'function_call')[0]['id']}.txt" in flooded
    assert "time" in timed_out
    assert answers(events) == ["NUL \ufffd and half \ufffd a pair"]
    assert answers(either_api.ask("again", session_id=events[0]["session_id"]))[-1] == "Done."
    assert either_api.call("session/list", app_name="ai-sre", keyword="100% A_")["total"] == 1


def test_eight_sessions_stream_while_one_lists(either_api, model):
    holds = [Hold() for _ in range(8)]
    model.otherwise = lambda request: (
        say(TWENTY_WORDS, holds={10: holds[int(request.question)]}) if request.results else bash("echo hi")
    )
    with ThreadPoolExecutor(8) as pool:
        turns = [pool.submit(either_api.ask, str(number)) for number in range(8)]
        # All eight are mid-reply at once, which no transaction that spanned a model call would allow.
        eventually(
            lambda: either_api.call("session/list", app_name="ai-sre") and all(h.reached.is_set() for h in holds)
        )
        listed = either_api.call("session/list", app_name="ai-sre")["sessions"]
        for hold in holds:
            hold.release()

    assert [session["is_running"] for session in listed] == [True] * 8
    assert [(questions(turn.result()), answers(turn.result())) for turn in turns] == [
        ([str(number)], [TWENTY_WORDS]) for number in range(8)
    ]


def test_a_silent_stream_is_pinged(api):
    with api.stream(api.new_session(), follow=True) as stream:
        assert next(stream.lines) == ": ping"
