"""Tasks meet delete, rewind, fork, sharing, export and compaction."""

import json

from tests.support.api import results
from tests.support.processes import Sleeper, wait_for_file
from tests.support.script import Hold, bash, call, say
from tests.support.tasks import (
    await_reports,
    await_tasks,
    await_turn_end,
    cast,
    dispatch,
    reports,
    requests_of,
    tasks_of,
)


def watch(sleeper):
    return call("monitor", command=sleeper.command, description="Watch")


def test_deleting_a_session_ends_all_its_processes_and_tells_nobody(either_api, either_server, model):
    api, front, back = either_api, Sleeper(), Sleeper()
    cast(model, root=[watch(back), dispatch("child")], child=[bash(front.command)])
    session_id = api.new_session()
    api.send(session_id, "root")
    front.wait_until_running()
    await_turn_end(api, session_id)
    child_id, asked = tasks_of(api, session_id)[1]["child_session_id"], len(model.requests)

    api.call("session/delete", session_id=session_id)

    assert (front.alive, back.alive, either_server.workspace(session_id).exists()) == (False, False, False)
    assert api.error("session/get", session_id=child_id)[0] == "ResourceNotFound"
    api.ask("another")
    assert len(model.requests) == asked + 1


def test_a_rewind_removes_what_the_wiped_turns_started_and_loses_no_other_report(either_api, either_server, model):
    api, kept, front, back = either_api, Sleeper(), Sleeper(), Sleeper()
    early = bash(f"{wait_for_file('go')}; echo built", run_in_background=True)
    cast(
        model,
        root=[watch(kept), early, say("Started."), watch(back), dispatch("child"), say("Waiting.")],
        child=[bash(front.command)],
    )
    session_id = api.ask("root")[0]["session_id"]
    second = api.send(session_id, "More")
    front.wait_until_running()
    (either_server.workspace(session_id) / "go").touch()
    child_id = await_tasks(api, session_id, "running", "completed", "running", "running")[3]["child_session_id"]
    await_turn_end(api, session_id)
    page = api.get(session_id)
    woken = page["events"][-1]["invocation_id"]
    assert api.error("session/rewind", session_id=session_id, invocation_id=woken)[0] == "InvalidParameter"
    cast(model)

    api.call("session/rewind", session_id=session_id, invocation_id=second, query="Instead")

    front.wait_until_gone()
    back.wait_until_gone()
    assert [report["text"] for report in reports(api.settle(session_id))] == ["built"]
    assert ([task["status"] for task in tasks_of(api, session_id)], kept.alive) == (["running", "completed"], True)
    assert api.error("session/get", session_id=child_id)[0] == "ResourceNotFound"
    with api.stream(session_id, last_event_id=page["last_event_id"]) as stream:
        (rewound,) = (frame for frame in stream.to_end() if frame["type"] == "session.rewound")
    assert rewound["payload"]["task_ids"] == [task["task_id"] for task in page["tasks"][2:]]
    api.call("session/delete", session_id=session_id)


def test_a_fork_has_its_own_children_and_those_in_progress_are_interrupted(either_api, model):
    api, front, back, hold = either_api, Sleeper(), Sleeper(), Hold()
    presenting = [
        bash("echo finding > note.md"),
        call("present_files", paths=["note.md"]),
        say("Found.", holds={0: hold}),
    ]
    cast(
        model,
        root=[watch(back), dispatch("done", "middle"), say("Waiting.")],
        done=presenting,
        middle=[dispatch("busy"), say("Waiting.")],
        busy=[bash(front.command)],
    )
    source = api.new_session()
    first = api.send(source, "root")
    front.wait_until_running()
    hold.release()
    originals = await_tasks(api, source, "running", "completed", "running", "running")
    await_turn_end(api, source)

    fork = api.call("session/fork", session_id=source, invocation_id=first, team_id=0, environment_kind="auto")[
        "session_id"
    ]

    assert (tasks_of(api, source), front.alive, back.alive) == (originals, True, True)
    api.call("session/delete", session_id=source)
    page = api.get(fork)
    _, done, middle, busy = page["tasks"]
    assert [task["status"] for task in page["tasks"]] == ["interrupted", "completed", "interrupted", "interrupted"]
    assert (page["session"]["is_running"], page["session"]["standing_tasks"], done["summary"]) == (False, 0, "Found.")
    copy = api.get(busy["child_session_id"])
    assert (copy["session"]["parent_session_id"], copy["session"]["is_running"]) == (middle["child_session_id"], False)
    assert results(copy["events"])[0]["status"] == "interrupted"
    (file,) = (
        file for event in api.get(done["child_session_id"])["events"] for file in event["detail"].get("files") or ()
    )
    assert api.http.get(api.call("artifact/sign", file_id=file["file_id"])["download_url"]).text == "finding\n"
    told = reports(api.ask("Go on", session_id=fork))
    assert sorted(report["status"] for report in told) == ["completed", "interrupted", "interrupted"]
    assert "Found." in requests_of(model, "root")[-1].question


def test_a_link_opens_children_read_only_until_it_is_revoked(api, model, server):
    cast(model, root=[dispatch("child")])
    session_id = api.ask("root")[0]["session_id"]
    (task,) = tasks_of(api, session_id)
    reader, child = server.member("member", api.account), {"session_id": task["child_session_id"]}
    assert reader.error("session/get", **child)[0] == "AccessDenied"
    link = {"share_token": api.call("session/share/enable", session_id=session_id)["share_token"]}
    named = {"session_id": session_id, "task_id": task["task_id"], **link}

    assert reader.call("session/get", **child, **link)["session"]["access_source"] == "share_link"
    assert reader.call("session/task/get", **named)["task"] == task == tasks_of(reader, session_id, **link)[0]
    assert reader.error("session/task/stop", **named)[0] == "AccessDenied"
    for route, fields in {
        "share/enable": {},
        "fork": {"team_id": 0, "environment_kind": "auto"},
        "message": {"query": "Hello"},
        "rename": {"session_name": "Mine"},
        "rewind": {"invocation_id": "inv_x"},
        "delete": {},
    }.items():
        code, message = api.error(f"session/{route}", **child, **fields)
        assert (code, "subagent's session" in message) == ("InvalidParameter", True)
    with reader.stream(child["session_id"], **link, follow=True) as stream:
        stream.until_type("session_turn_settled")
        api.call("session/share/revoke", session_id=session_id)
        assert stream.to_end()[-1]["payload"]["code"] == "AccessDenied"
    assert reader.error("session/task/get", **named)[0] == "AccessDenied"


def test_an_export_inlines_every_child_after_its_dispatch(api, model):
    cast(model, root=[dispatch("one", "other"), dispatch("refused", agent_name="nobody")], one=[dispatch("two")])
    session_id = api.ask("root")[0]["session_id"]
    names = {task["child_session_id"]: task["description"] for task in tasks_of(api, session_id)} | {session_id: "root"}

    def exported(**fields):
        return [json.loads(line) for line in api.post("session/export", session_id=session_id, **fields).iter_lines()]

    lines = exported(include_subagents=True)

    marks = ("session_meta", "subagent_dispatch", "error")
    assert [(names[line["session_id"]], line["type"]) for line in lines if line["type"] in marks] == [
        *[("root", "session_meta"), ("root", "subagent_dispatch")],
        *[("one", "session_meta"), ("one", "subagent_dispatch"), ("two", "session_meta")],
        *[("root", "subagent_dispatch"), ("other", "session_meta"), ("root", "subagent_dispatch"), ("root", "error")],
    ]
    assert [names[line["parent_session_id"]] for line in lines if "parent_session_id" in line] == [
        "root",
        "one",
        "root",
    ]
    for each in names:
        numbers = [line["seq"] for line in lines if line["session_id"] == each and "seq" in line]
        assert numbers == list(range(1, len(numbers) + 1))
    alone = exported()
    assert {line["session_id"] for line in alone} == {session_id}
    assert [line["agent_name"] for line in alone if "agent_name" in line] == ["general", "general", "nobody"]
    assert [line["type"] for line in alone if "completed" in line.get("content", "")] == ["system_reminder"] * 2


def test_a_compaction_keeps_the_ids_of_tasks_that_have_yet_to_report(api, model):
    model.script(bash("true", run_in_background=True), bash("sleep 60", run_in_background=True))
    session_id = api.ask("Go")[0]["session_id"]
    await_reports(api, session_id, 1)
    for words in ("one", "two", "three", "/compact", "four"):
        api.ask(words, session_id=session_id)

    ended, live = tasks_of(api, session_id)
    notes = model.requests[-1].messages[0].text
    assert (ended["task_id"] in notes, live["task_id"] in notes) == (False, True)
    api.call("session/delete", session_id=session_id)


def test_removing_a_member_ends_the_tasks_that_only_they_could_stop(api, model, server):
    member, sleeper = server.member("member", api.account), Sleeper()
    cast(model, root=[watch(sleeper)])
    member.ask("root")
    sleeper.wait_until_running()

    api.call("member/delete", person_id=member.member.person_id)

    sleeper.wait_until_gone()
