"""A server that is killed or stopped in the middle of a turn."""

import pytest

from midwatch.accounts.access import load_caller
from midwatch.sessions import inbox
from midwatch.sessions.schemas import MessageRequest
from midwatch.settings import Settings
from tests.support.api import answers, of_kind, questions, results, tokens
from tests.support.postgres import Postgres
from tests.support.script import Hold, Reply, bash, say, tool_call
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers

QUICK_TAKEOVER = {"MIDWATCH_NODE_TIMEOUT_SECONDS": 2}


def test_after_a_kill_the_turn_carries_on_and_no_command_runs_twice(start_server, database_setting, model):
    server = start_server(**database_setting, **model.environment, **QUICK_TAKEOVER)
    api = server.member()
    calls = [tool_call("bash", command="echo ran >> runs; sleep 600"), tool_call("bash", command="cat runs")]
    model.script(Reply(reasoning="I need this back.", signature="sealed", calls=calls), say("Recovered."))
    session_id = api.new_session()
    api.send(session_id, "Go")
    api.send(session_id, "Queued")
    runs = server.workspace(session_id) / "runs"
    eventually(lambda: runs.exists() and runs.read_text())

    server.kill()
    server.start()
    events = api.settle(session_id)

    killed, second = results(events)
    assert (killed["status"], "Outcome unknown" in killed["error"]) == ("unknown", True)
    assert second["output"].endswith("\nran\n")
    assert runs.read_text() == "ran\n"
    assert (questions(events), answers(events)) == (["Go", "Queued"], ["Recovered.", "Done."])
    assert model.requests[1].messages[1].reasoning == "I need this back."


def test_a_reply_cut_by_a_kill_or_a_shutdown_is_asked_for_again_and_stored_once(start_server, model):
    server = start_server(**model.environment)
    api = server.member()
    holds = [Hold(), Hold()]
    model.script(*(say("one two three", holds={2: hold}) for hold in holds), say("one two three"))
    session_id = api.new_session()
    api.send(session_id, "Count")

    for hold, end in zip(holds, (server.kill, server.stop), strict=True):
        hold.wait_until_reached()
        with api.stream(session_id) as stream:
            assert tokens(stream.until_tokens("one two")) == "one two"
            end()
        ended_with = server.process.returncode
        server.start()

    events = api.settle(session_id)
    assert (answers(events), len(events), ended_with) == (["one two three"], 2, 0)


def test_a_turn_that_was_committed_but_never_started_is_picked_up(either_api, either_server):
    with either_server.database() as database, database.writing() as tx:
        caller = load_caller(tx, either_api.member.person_id)
        accepted = inbox.send(tx, caller, MessageRequest(query="Orphan"), Settings.model_construct(), lambda *_: [])

    assert answers(either_api.settle(accepted.session_id)) == ["Done."]


def test_a_result_outlasts_a_restart_of_postgresql(start_server, model):
    postgres = Postgres()
    try:
        server = start_server(MIDWATCH_DATABASE_URL=postgres.new_database(), **model.environment)
        api = server.member()
        model.script(bash("echo ran >> runs; until [ -e go ]; do sleep 0.05; done; echo finished"))
        session_id = api.new_session()
        api.send(session_id, "Go")
        eventually((server.workspace(session_id) / "runs").exists)

        postgres.stop()
        assert api.error("session/get", session_id=session_id)[0] == "ServiceUnavailable"
        (server.workspace(session_id) / "go").touch()
        eventually(lambda: "Waiting for the database" in server.output)
        postgres.start()

        events = api.settle(session_id)
        assert results(events)[0]["output"].endswith("finished\n")
        assert (answers(events), of_kind(events, "error")) == (["Done."], [])
        server.stop()
    finally:
        postgres.close()
