"""Messages sent while a turn runs."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import answers, questions
from tests.support.script import Hold, say


@pytest.fixture
def busy(either_server, model):
    """A team's session in the middle of a turn: its creator, its id, and the hold on the reply."""
    api, hold = either_server.member(teams=["on-call"]), Hold()
    api.add_model(model)
    model.script(say("first answer", holds={0: hold}))
    model.otherwise = lambda request: say(f"{request.question} answered")
    session_id = api.new_session(team_id=api.member.team_ids[0])
    api.send(session_id, "first")
    hold.wait_until_reached()
    return api, session_id, hold


def waiting(api, session_id):
    return [message["query"] for message in api.get(session_id)["pending_messages"]]


def test_queued_messages_are_edited_withdrawn_and_run_in_order(busy):
    api, session_id, hold = busy
    with api.stream(session_id) as stream:
        second, third, _ = (api.send(session_id, text) for text in ("second", "my password", "fourth"))
        assert waiting(api, session_id) == ["second", "my password", "fourth"]
        edited = api.call("session/message/edit", session_id=session_id, invocation_id=second, query="2nd")
        withdrawn = api.call("session/message/cancel", session_id=session_id, invocation_id=third)
        assert (edited["result"], withdrawn["result"]) == ("updated", "removed")
        assert waiting(api, session_id) == ["2nd", "fourth"]
        hold.release()
        frames = stream.to_end()

    events = api.get(session_id)["events"]
    assert questions(events) == ["first", "2nd", "fourth"]
    assert answers(events) == ["first answer", "2nd answered", "fourth answered"]
    assert [frame["invocation_id"] for frame in frames if frame["type"] == "user_message_cancelled"] == [third]
    assert api.call("session/message/cancel", session_id=session_id, invocation_id=second)["result"] == "consumed"
    assert (
        api.call("session/message/edit", session_id=session_id, invocation_id=second, query="x")["result"] == "consumed"
    )
    with api.stream(session_id) as replay:
        assert "my password" not in str(replay.to_end())


def test_only_the_author_withdraws_and_clearing_spares_other_members(busy, either_server):
    api, session_id, _ = busy
    teammate = either_server.member("member", api.account, ["on-call"])
    mine = [api.send(session_id, "mine 1"), api.send(session_id, "mine 2")]
    theirs = teammate.send(session_id, "theirs")

    assert api.error("session/message/cancel", session_id=session_id, invocation_id=theirs)[0] == "AccessDenied"
    assert (
        api.error("session/message/edit", session_id=session_id, invocation_id=theirs, query="x")[0] == "AccessDenied"
    )
    assert api.call("session/message/clear", session_id=session_id)["removed"] == mine
    assert waiting(api, session_id) == ["theirs"]


def test_stop_ends_one_turn_and_the_queue_goes_on(busy):
    api, session_id, _ = busy
    api.send(session_id, "second")

    api.call("session/interrupt", session_id=session_id)

    assert answers(api.settle(session_id)) == ["second answered"]


def test_a_repeated_client_id_is_queued_once(busy):
    api, session_id, hold = busy
    with ThreadPoolExecutor(6) as pool:
        ids = set(pool.map(lambda _: api.send(session_id, "again", client_msg_id="m1"), range(6)))
    hold.release()
    api.settle(session_id)

    assert ids == {api.send(session_id, "again", client_msg_id="m1")}
    assert questions(api.settle(session_id)) == ["first", "again"]


def test_a_repeated_first_message_opens_one_session(either_api):
    with ThreadPoolExecutor(6) as pool:
        acks = list(pool.map(lambda _: either_api.post("session/message", query="hi", client_msg_id="m1"), range(6)))

    assert {ack.status_code for ack in acks} == {202}
    assert len({str(ack.json()["data"]) for ack in acks}) == 1
    assert either_api.call("session/list", app_name="ai-sre")["total"] == 1


def test_messages_sent_at_once_are_each_answered_once_in_the_order_accepted(either_api, model):
    model.otherwise = lambda request: say(request.question)
    session_id = either_api.new_session()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: either_api.send(session_id, str(number)), range(12)))

    with either_api.stream(session_id) as stream:
        accepted = [frame["payload"]["query"] for frame in stream.to_end() if frame["type"] == "user_message_enqueued"]
    assert sorted(map(int, accepted)) == list(range(12))
    assert answers(either_api.get(session_id)["events"]) == accepted


def test_the_queue_is_bounded(busy):
    api, session_id, _ = busy
    for number in range(100):
        api.send(session_id, str(number))

    refused = api.post("session/message", session_id=session_id, query="one too many")

    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "10")
    api.call("session/delete", session_id=session_id)
