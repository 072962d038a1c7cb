"""Two processes on one PostgreSQL."""

import signal

import pytest

from tests.support.api import answers, of_kind, results, text_of, tokens
from tests.support.script import Hold, bash, say
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers


@pytest.fixture
def nodes(start_server, postgres, model):
    shared = {"MIDWATCH_DATABASE_URL": postgres.new_database(), "MIDWATCH_NODE_TIMEOUT_SECONDS": 3, **model.environment}
    return start_server(**shared), start_server(**shared)


def test_either_node_streams_and_stops_the_others_turn_and_finishes_it_after_a_kill(nodes, model):
    first = nodes[0].member()
    second = first.through(nodes[1])
    long_word = "长" * 9000  # more than one NOTIFY can carry

    for runner, watcher in ((first, second), (second, first)):
        early, late = Hold(), Hold()
        model.script(say(f"one {long_word} three four five", holds={2: early, 4: late}))
        session_id = runner.new_session()
        runner.send(session_id, "Count")
        early.wait_until_reached()
        with watcher.stream(session_id) as stream:
            stream.until_tokens(long_word)
            early.release()
            stream.until_tokens("four")
            watcher.call("session/interrupt", session_id=session_id)
            assert tokens(stream.to_end()) == f"one {long_word} three four"
        _, partial, label = watcher.get(session_id)["events"]
        assert (text_of(partial), label["detail"]["kind"]) == (f"one {long_word} three four", "interrupted")

    model.script(bash("echo ran >> runs; sleep 600"), say("Taken over."))
    session_id = first.new_session()
    first.send(session_id, "Go")
    runs = nodes[0].workspace(session_id) / "runs"
    eventually(lambda: runs.exists() and runs.read_text())
    nodes[0].kill()

    events = second.settle(session_id)
    assert ([result["status"] for result in results(events)], answers(events)) == (["unknown"], ["Taken over."])
    assert runs.read_text() == "ran\n"


def test_a_frozen_node_loses_its_turns_and_its_late_result_is_refused(nodes, model):
    frozen, other = nodes
    first = frozen.member()
    second = first.through(other)
    model.otherwise = lambda request: (
        say("Taken over.")
        if request.results
        else bash("touch started; until [ -e go ]; do sleep 0.05; done; touch done")
    )
    taken, stopped = first.new_session(), first.new_session()
    for session_id in (taken, stopped):
        first.send(session_id, "Go")
        eventually((frozen.workspace(session_id) / "started").exists)

    frozen.process.send_signal(signal.SIGSTOP)
    second.call("session/interrupt", session_id=stopped)
    assert len(of_kind(second.get(stopped)["events"], "interrupted")) == 1
    events = second.settle(taken)
    (frozen.workspace(taken) / "go").touch()
    eventually((frozen.workspace(taken) / "done").exists)
    frozen.process.send_signal(signal.SIGCONT)

    assert answers(first.ask("Are you back?", session_id=taken)) == ["Taken over.", "Taken over."]
    frozen.stop()
    assert second.get(taken)["events"][: len(events)] == events
    assert [result["status"] for result in results(second.get(taken)["events"])] == ["unknown"]
