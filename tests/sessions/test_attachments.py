import pytest

from tests.support.api import failure_of, results
from tests.support.script import bash

MEGABYTE = 1024 * 1024


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../etc/cron.d/x.log", "x.log"),
        ("C:\\logs\\app.log", "app.log"),
        ("订单 日志;$(id).log", "订单 日志;$(id).log"),
    ],
)
def test_a_name_stays_a_name(api, server, model, sent, kept):
    model.script(bash("ls attachments"))

    events = api.ask("Look", {sent: b"line\n"})

    assert results(events)[0]["output"].endswith(f"\n{kept}\n")
    assert (server.workspace(events[0]["session_id"]) / "attachments" / kept).read_bytes() == b"line\n"


def test_two_files_of_one_name_are_both_kept(api, model):
    model.script(bash("cat attachments/app.log attachments/2/app.log"))
    session_id = api.new_session()
    uploads = [api.upload(session_id, "app.log", content) for content in (b"first\n", b"second\n")]

    api.call("session/message", session_id=session_id, parts=uploads)

    assert results(api.settle(session_id))[0]["output"].endswith("first\nsecond\n")
    assert api.get(session_id)["session"]["session_name"] == "app.log, app.log"


def test_limits_name_themselves(api):
    session_id = api.new_session()
    assert failure_of(api.try_upload(session_id, "empty.log", b"")) == ("InvalidParameter", "empty.log is empty.")
    code, message = failure_of(api.try_upload(session_id, "big.log", b"x" * (20 * MEGABYTE + 1)))
    assert (code, "20 MB" in message) == ("EntityTooLarge", True)

    full = [api.upload(session_id, f"{number}.log", b"x" * 20 * MEGABYTE) for number in range(3)]
    assert "50 MB" in api.error("session/message", session_id=session_id, parts=full)[1]
    small = [api.upload(session_id, f"{number}.txt", b"x") for number in range(10)]
    assert "at most 9" in api.error("session/message", session_id=session_id, parts=small)[1]
    assert api.get(session_id)["events"] == []


def test_another_sessions_upload_is_not_found(api):
    upload = api.upload(api.new_session(), "private.log", b"line\n")

    assert api.error("session/message", session_id=api.new_session(), parts=[upload])[0] == "ResourceNotFound"


def test_a_lost_workspace_is_rebuilt_with_its_attachments(api, server, model):
    model.script(bash("touch scratch"))
    session_id = api.ask("Look", {"app.log": b"line\n"})[0]["session_id"]
    sandbox = server.workspace(session_id).parent
    sandbox.rename(sandbox.with_name(f"lost-{session_id}"))
    model.script(bash("find . -type f"))

    events = api.ask("Again", session_id=session_id)

    assert results(events)[-1]["output"].endswith("\n./attachments/app.log\n")
    assert [event["detail"].get("mode") for event in events if event["detail"].get("phase") == "ready"] == [
        "init",
        "reclaim",
    ]
    assert "rebuilt" in model.requests[-1].last.text
