from tests.support.script import Hold, say
from tests.support.waiting import eventually


def name_of(api, session_id):
    return api.get(session_id)["session"]["session_name"]


def test_a_placeholder_gives_way_to_a_generated_title_once(either_api, model):
    api, hold = either_api, Hold()
    model.title = say('Title: "Checkout down: pool exhausted."\nI hope that helps!', holds={0: hold})
    session_id = api.new_session(language="zh")

    with api.stream(session_id, follow=True) as stream:
        api.send(session_id, "Why\nis checkout down? " + "More words. " * 20)
        stream.until_type("session_turn_settled")
        placeholder = name_of(api, session_id)
        hold.release()
        renamed = stream.until_type("session.renamed")[-1]

    assert (placeholder[:21], len(placeholder)) == ("Why is checkout down?", 60)
    assert renamed["payload"]["session_name"] == name_of(api, session_id) == "Checkout down: pool exhausted"
    assert api.get(session_id)["session"]["token_usage"]["input_tokens"] == 200
    api.ask("Again", session_id=session_id)
    (request,) = model.title_requests
    assert ("Simplified Chinese" in request.system, request.tools) == (True, [])


def test_a_generated_title_never_overwrites_a_rename(start_server, model):
    server, hold = start_server(**model.environment), Hold()
    api = server.member()
    model.title = say("Generated", holds={0: hold})
    renamed = api.ask("Why?")[0]["session_id"]
    hold.wait_until_reached()

    api.call("session/rename", session_id=renamed, session_name="  My\nname ")
    hold.release()
    later = api.ask("Another")[0]["session_id"]
    eventually(lambda: name_of(api, later) == "Generated")

    assert name_of(api, renamed) == "My name"


def test_a_failed_title_is_tried_again_after_the_next_turn(api, model):
    session_id = api.ask("Why?")[0]["session_id"]
    eventually(lambda: model.title_requests)
    model.title = say("x" * 100)

    api.ask("And?", session_id=session_id)

    eventually(lambda: name_of(api, session_id) == "x" * 59 + "…")


def test_with_no_model_the_title_names_the_suspect(server):
    api = server.member()
    session_id = api.call("session/sample")["session_id"]

    eventually(lambda: name_of(api, session_id).startswith("Suspect: inventory, 20"))


def test_a_name_has_one_to_sixty_characters_and_a_rename_does_not_break_a_reply(api, model):
    hold = Hold()
    model.script(say("one two three", holds={2: hold}))
    session_id = api.new_session()
    api.send(session_id, "Count")

    with api.stream(session_id) as stream:
        stream.until_tokens("one two")
        for name in (" ", "\x1f", "名" * 61):
            assert api.error("session/rename", session_id=session_id, session_name=name)[0] == "InvalidParameter"
        api.call("session/rename", session_id=session_id, session_name="名" * 60)
        stream.until_type("session.renamed")
        hold.release()
        frames = stream.to_end()

    assert "assistant_reset" not in [frame["type"] for frame in frames]
    assert (name_of(api, session_id), model.title_requests[1:]) == ("名" * 60, [])
