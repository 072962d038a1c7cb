"""Each provider, on its own wire format."""

import pytest

from tests.support.api import answers, of_kind, results, tokens
from tests.support.script import Hold, Reply, bash, fail, say, tool_call

pytestmark = pytest.mark.servers

MODELS = {
    "openai": "gpt-5",
    "anthropic": "claude-sonnet-5-5",
    "gemini": "gemini-3-pro-preview",
    "deepseek": "deepseek-reasoner",
    "qwen": "qwen-plus",
    "openai-compatible": "local",
}


@pytest.fixture(params=MODELS)
def api(request, server, model):
    owner = server.member()
    owner.add_model(model, request.param, model_name=MODELS[request.param])
    return owner


def test_reasoning_calls_and_text_make_the_round_trip(api, model):
    calls = [tool_call("bash", command="echo one"), tool_call("read", path="missing.log")]
    hold = Hold()
    model.script(
        Reply(text="Checking.", reasoning="Two leads.", signature="sealed", calls=calls),
        say("It is DNS.", holds={2: hold}),
    )
    session_id = api.new_session()
    api.send(session_id, "Why?")
    hold.wait_until_reached()
    with api.stream(session_id) as stream:
        assert tokens(stream.until_tokens("It is")) == "It is"
        hold.release()

    events = api.ask("Sure?", session_id=session_id)

    assert [result["status"] for result in results(events)] == ["ok", "error"]
    assert answers(events) == ["It is DNS.", "Done."]
    assert of_kind(events, "model_message")[0]["content"]["parts"][0] == {"text": "Two leads.", "thought": True}
    replayed = model.requests[-1].messages[1]
    assert (replayed.text, replayed.reasoning, replayed.signature) == ("Checking.", "Two leads.", "sealed")
    assert "site reliability engineer" in model.requests[-1].system
    assert {"bash", "edit", "glob", "grep", "read", "triage", "write", "ask_user"} <= set(model.requests[-1].tools)
    usage = api.get(session_id)["session"]["token_usage"]
    assert (usage["input_tokens"], usage["cached_tokens"], usage["output_tokens"]) == (300, 120, 60)


@pytest.mark.parametrize("cleanly", [True, False])
def test_a_broken_stream_is_tried_again_and_no_text_is_doubled(api, model, cleanly):
    model.script(say("one two three", break_after=2, break_cleanly=cleanly), say("one two three"))
    session_id = api.new_session()
    with api.stream(session_id, follow=True) as stream:
        api.send(session_id, "Count")
        assert tokens(stream.until_type("turn_complete")) == "one two three"

    events = api.settle(session_id)
    assert (answers(events), len(of_kind(events, "model_retry")), len(model.requests)) == (["one two three"], 1, 2)


def test_a_wrong_key_is_named_but_not_shown(api, model):
    right_key, model.api_key = model.api_key, "rotated"

    (error,) = of_kind(api.ask("Hello"), "error")

    assert (error["error_code"], "API key was refused" in error["error_message"]) == ("ModelUnauthorized", True)
    assert right_key not in str(error)


def test_the_sdk_adds_no_retries_of_its_own(api, model):
    model.otherwise = fail(500)

    assert len(of_kind(api.ask("Hello"), "error")) == 1
    assert len(model.requests) == 3


def test_a_history_from_another_model_with_a_stop_in_it_is_accepted(api, model, new_model):
    other, hold = new_model(), Hold()
    own_id = api.call("model/list")["models"][0]["model_id"]
    other_id = api.add_model(other)
    api.call("model/disable", model_id=own_id)
    foreign = Reply(text=" ", reasoning="Mine.", signature="foreign", calls=[tool_call("no such tool!", x=1)])
    other.script(foreign, bash("true"), say("Cut short", reasoning="Unsigned.", holds={0: hold}))
    session_id = api.new_session()
    api.send(session_id, "Go")
    hold.wait_until_reached()
    api.call("session/interrupt", session_id=session_id)
    api.call("model/enable", model_id=own_id)
    api.call("model/delete", model_id=other_id)

    assert answers(api.ask("Go on", session_id=session_id)) == ["Done."]
    assert "foreign" not in str(model.requests[0].body)
    assert "Mine." not in str(model.requests[0].body)
