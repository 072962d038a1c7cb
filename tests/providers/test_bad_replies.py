"""Models that misbehave."""

import itertools

import pytest

from tests.support.api import answers, of_kind, parts, results
from tests.support.script import Call, Hold, Reply, bash, call, fail, say, tool_call
from tests.support.server import free_port

pytestmark = pytest.mark.servers


def test_two_calls_with_no_index_and_a_signature_both_run(api, model):
    calls = [tool_call("bash", command="echo one"), tool_call("bash", command="echo two")]
    model.script(Reply(calls=calls, index_calls=False, finish="stop", signature="opaque=="))

    events = api.ask("Go")

    assert [result["output"].split()[-1] for result in results(events)] == ["one", "two"]
    assert model.requests[1].messages[1].signature == "opaque=="


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ('{"command":"touch ran', "not valid JSON"),
        ('["touch ran"]', "JSON object"),
        ('{"cmd":"touch ran"}', "command"),
        ('{"command":"touch ran","timeout":NaN}', "timeout"),
        ("[" * 5000, "not valid JSON"),
        ("", "command"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_arguments_are_a_tool_error_and_nothing_runs(api, server, model, arguments, complaint):
    model.script(Reply(calls=[Call("bash", arguments)]))

    events = api.ask("Go")

    assert complaint in results(events)[0]["error"]
    assert answers(events) == ["Done."]
    assert not server.workspace(events[0]["session_id"]).exists()


def test_call_ids_that_repeat_or_are_not_portable_are_replaced(api, model):
    def numbered(call_id, word):
        return Reply(calls=[Call("bash", f'{{"command": "echo {word}"}}', call_id)])

    model.script(numbered("call_0", "a"), numbered("call_0", "b"), numbered("functions.bash:" + "9" * 60, "c"))

    events = api.ask("Go")

    assert [result["output"].split()[-1] for result in results(events)] == ["a", "b", "c"]
    assert parts(events, "function_call")[0]["id"] == "call_0"


@pytest.mark.parametrize(
    "trouble",
    [
        fail(429, retry_after="0.1"),
        fail(500),
        say(""),
        say("  \n"),
        Reply(reasoning="Only a thought."),
        Reply(raw=""),
        Reply(raw="<html>Bad gateway</html>"),
        Reply(raw="data: {not json\n\n"),
        Reply(raw='data: {"error": {"message": "the worker died", "type": "server_error", "code": 500}}\n\n'),
    ],
    ids=["429", "500", "empty", "blank", "thought", "no body", "html", "not json", "error in stream"],
)
def test_bounded_retries_then_failover_that_lasts(api, model, new_model, trouble):
    spare = new_model()
    api.add_model(spare, model_name="spare", weight=0)
    model.otherwise = trouble

    session_id = api.ask("Hello")[0]["session_id"]
    events = api.ask("Again", session_id=session_id)

    assert (answers(events), len(model.requests), len(spare.requests)) == (["Done.", "Done."], 3, 2)
    assert [retry["detail"]["next_model"] for retry in of_kind(events, "model_retry")] == [
        "scripted",
        "scripted",
        "spare",
    ]
    assert api.get(session_id)["session"]["model"] == "spare"


def test_a_long_retry_after_is_not_waited_for(api, model):
    model.otherwise = fail(429, "Slow down", retry_after="3600")

    (error,) = of_kind(api.ask("Hello"), "error")

    assert (error["error_code"], len(model.requests)) == ("ModelRateLimited", 1)


LLAMA_CPP_OVERFLOW = (
    '{"error":{"code":400,"message":"request (4033 tokens) exceeds the available context size (3072 tokens), '
    'try increasing it","type":"exceed_context_size_error","n_prompt_tokens":4033,"n_ctx":3072}}'
)


@pytest.mark.parametrize(
    "overflow",
    [
        fail(400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded"),
        Reply(status=400, raw=LLAMA_CPP_OVERFLOW),
    ],
    ids=["openai", "llama.cpp"],
)
def test_context_too_long_for_ever_ends_in_a_visible_error(api, model, overflow):
    model.otherwise = overflow

    events = api.ask("Hello")

    assert [error["error_code"] for error in of_kind(events, "error")] == ["ContextTooLong"]
    assert len(model.requests) == 1
    assert events[-1]["turn_complete"]


def test_a_server_that_is_not_there_is_named(server, model):
    api, url = server.member(), f"http://127.0.0.1:{free_port()}/v1"
    api.add_model(model, base_url=url)

    (error,) = of_kind(api.ask("Hello"), "error")

    assert f"The connection failed ({url})" in error["error_message"]


def test_alternating_two_calls_for_ever_is_noticed_and_summed_up(api, model):
    turns = itertools.cycle([call("glob", pattern="*"), call("grep", pattern="x")])
    model.otherwise = lambda request: next(turns)

    events = api.ask("Go")

    assert [limit["detail"]["reason"] for limit in of_kind(events, "limit")] == ["repetition"]
    assert (len(results(events)), model.requests[-1].body["tool_choice"]) == (8, "none")
    assert "4 × glob" in answers(events)[0]
    model.otherwise = say("Fine.")
    assert answers(api.ask("Go on", session_id=events[0]["session_id"]))[-1] == "Fine."


def test_the_step_limit_is_one_hundred_and_the_model_sums_up(api, model):
    def explore(request):
        return (
            say("Summary.") if "Sum up now" in request.last.text else call("glob", pattern=f"{len(request.results)}*")
        )

    model.otherwise = explore

    events = api.ask("Go")

    assert (len(results(events)), answers(events)) == (100, ["Summary."])


def test_stalls_and_endless_replies_hit_the_time_limits(start_server, model):
    server = start_server(**model.environment, MIDWATCH_MODEL_STALL_SECONDS=1, MIDWATCH_MAX_TURN_SECONDS=0.001)
    api = server.member()
    model.otherwise = lambda request: say("one two", holds={len(model.requests) % 2: Hold()})

    events = api.ask("Hello")

    assert "sent nothing for 1 seconds" in of_kind(events, "error")[0]["error_message"]
    assert "one" not in [part.strip() for part in parts(events, "text")]

    model.otherwise = say("Out of time.")
    model.script(bash("true"))
    assert [limit["detail"]["reason"] for limit in of_kind(api.ask("Go"), "limit")] == ["time"]
