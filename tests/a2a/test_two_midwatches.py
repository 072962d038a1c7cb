"""One Midwatch delegates to another."""

import pytest

from tests.support.a2a import delegate
from tests.support.api import of_kind, questions
from tests.support.runner import begin
from tests.support.script import Hold, call, say
from tests.support.tasks import await_reports, await_tasks, cast, tasks_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers


def test_through_a_runner_with_a_question_and_a_restart_of_each(start_server, tmp_path, new_model, new_runner):
    near, far = start_server(), start_server(MIDWATCH_DATA_DIR=str(tmp_path / "far"))
    owner, specialist, near_model, far_model = near.member(), far.member(), new_model(), new_model()
    owner.add_model(near_model)
    specialist.add_model(far_model)
    # What a member who is no admin registers on a private address can be reached only through a runner.
    member = near.member("member", owner.account, teams=["Payments"])
    (team_id,) = member.member.team_ids
    runner = new_runner(member, team_id=team_id).start()
    key = {"auth_type": "api_key", "auth_config": {"header": "Fd-App-Key", "api_key": specialist.member.app_key}}
    fields = {"agent_name": "metrics", "instructions": "Knows the ledger.", "card_url": far.url, "team_id": team_id}
    agent_id = member.call("a2a-agent/create", **fields, **key)["agent_id"]
    assert member.call("a2a-agent/test", agent_id=agent_id)["status"] == "failed"
    hold = Hold()
    cast(near_model, go=[delegate("Check the ledger")])
    far_model.script(
        call("ask_user", questions=[{"question": "Which region?"}]),
        say("Looking", holds={0: hold}),
        call("write", path="p99.csv", content="t,p99\n"),
        call("present_files", paths=["p99.csv"]),
        lambda request: say(f"The ledger is slow in {request.results[0].split('A: ')[1].split()[0]}."),
    )
    session_id = begin(member, runner.id, team_id=team_id)
    (task,) = await_tasks(member, session_id, "awaiting_input")
    assert "Which region?" in task["question"]["questions"][0]["question"]

    near.kill()
    near.start()
    runner.await_connection(2)
    member.call("session/answer", session_id=session_id, call_id=task["question"]["call_id"], answers=[["eu-west"]])
    hold.wait_until_reached()
    far.kill()

    def noticed():
        statuses = of_kind(member.get(task["child_session_id"])["events"], "remote_status")
        return any(event["detail"]["state"] == "unreachable" for event in statuses)

    eventually(noticed, "the outage to show")
    far.start()

    (report,) = await_reports(member, session_id, 1)
    assert (report["status"], report["text"].splitlines()[0]) == ("completed", "The ledger is slow in eu-west.")
    assert [file["name"] for file in tasks_of(member, session_id)[0]["files"]] == ["p99.csv"]
    assert (runner.workspace(session_id) / "outputs" / task["task_id"] / "p99.csv").read_text() == "t,p99\n"
    (workspace,) = (far.data_dir / "sandboxes").iterdir()
    assert (questions(specialist.get(workspace.name)["events"]), len(far_model.requests)) == (["Check the ledger"], 5)
