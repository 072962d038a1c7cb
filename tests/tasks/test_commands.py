import itertools
import re

import pytest

from midwatch.tasks.batches import BURST, REFILL_SECONDS, Pace, whole_lines
from tests.support.api import answers, results
from tests.support.processes import Sleeper, wait_for_file
from tests.support.script import Hold, Reply, bash, call, say, tool_call
from tests.support.tasks import await_reports, await_tasks, cast, reports, tasks_of
from tests.support.waiting import eventually


def monitor(command, **more):
    return call("monitor", command=command, description="Watch errors", **more)


def detail_of(api, session_id):
    return api.call("session/task/get", session_id=session_id, task_id=tasks_of(api, session_id)[0]["task_id"])


def test_a_background_command_reports_only_its_end(either_api, either_server, model):
    api, command = either_api, f"echo begun; {wait_for_file('go')}; echo no space >&2; exit 3"
    cast(model, root=[bash(command, run_in_background=True), say("Started."), say("It [[0: no space]].")])
    session_id = api.ask("root")[0]["session_id"]
    eventually(lambda: tasks_of(api, session_id)[0]["event_count"], "the first output")

    page = api.get(session_id)
    assert (page["session"]["is_running"], page["session"]["standing_tasks"]) == (False, 1)
    assert (reports(page["events"]), page["tasks"][0]["status"], page["tasks"][0]["deadline_at"]) == ([], "running", 0)
    (either_server.workspace(session_id) / "go").touch()
    (report,) = await_reports(api, session_id, 1)

    assert (report["status"], report["exit_code"], report["text"]) == ("failed", 3, "begun\nno space")
    detail, page = detail_of(api, session_id), api.get(session_id)
    timeline = [(entry["kind"], entry["text"]) for entry in detail["timeline"]]
    assert timeline == [("started", ""), ("output", "begun"), ("output", "no space"), ("ended", "")]
    assert (detail["command"], detail["output_bytes"], page["session"]["standing_tasks"]) == (command, 15, 0)
    assert (either_server.workspace(session_id) / detail["output_file"]).read_text() == "begun\nno space\n"
    (citation,) = page["events"][-1]["detail"]["citations"]
    source = api.call("session/output", session_id=session_id, call_id=citation["call_id"])
    assert (citation["verified"], source["output"], source["call"]["name"]) == (True, report["text"], "bash")


def test_a_monitor_wakes_the_agent_with_each_batch_until_it_is_stopped(either_api, either_server, model):
    api, sleeper = either_api, Sleeper()
    dirty = rf"printf 'key {model.api_key} \0\377\n'"
    cast(model, root=[monitor(f"printf 'one\\ntwo\\n'; {wait_for_file('go')}; {dirty}; {sleeper.command}")])
    session_id = api.ask("root")[0]["session_id"]
    await_reports(api, session_id, 1)
    (either_server.workspace(session_id) / "go").touch()
    await_reports(api, session_id, 2)
    sleeper.wait_until_running()

    api.call("session/task/stop", session_id=session_id, task_id=tasks_of(api, session_id)[0]["task_id"])

    assert not sleeper.alive
    told = [(report["status"], report["text"]) for report in reports(api.settle(session_id))]
    assert told == [("running", "one\ntwo"), ("running", "key **** \ufffd\ufffd"), ("interrupted", "")]
    assert model.api_key not in model.requests[-2].question


@pytest.mark.parametrize(
    ("reply", "status", "note"),
    [
        (monitor("sleep 0.1; printf due"), "completed", ""),
        (monitor("sleep 60", timeout=0.2), "killed", "Its deadline passed."),
        (bash("sleep 60", timeout=0.2, run_in_background=True), "killed", "Its deadline passed."),
        (monitor("yes"), "killed", "It reached the cap on output."),
    ],
)
def test_how_a_command_ends(api, model, server, reply, status, note):
    cast(model, root=[reply])
    session_id = api.ask("root")[0]["session_id"]

    (task,) = await_tasks(api, session_id, status)

    told = reports(api.settle(session_id))
    assert (task["note"], told[-1]["status"], bool(task["deadline_at"])) == (note, status, "deadline" in note)
    assert all(len(report["text"]) < 4100 for report in told)
    assert status != "completed" or told[0]["text"] == "due"
    assert (server.workspace(session_id) / f"outputs/{task['task_id']}.log").stat().st_size <= 10 * 1024 * 1024


def test_batches_are_joined_while_the_agent_is_busy(api, model, server):
    hold, steps = Hold(), "; ".join(f"{wait_for_file(word)}; echo {word}" for word in ("a", "b", "c"))
    cast(model, root=[monitor(steps), say("Busy.", holds={0: hold})])
    session_id = api.new_session()
    api.send(session_id, "root")
    hold.wait_until_reached()
    for count, word in enumerate("abc", 1):
        (server.workspace(session_id) / word).touch()
        eventually(lambda count=count: tasks_of(api, session_id)[0]["event_count"] == count, "the batch")
    await_tasks(api, session_id, "completed")

    hold.release()

    assert [report["text"] for report in reports(api.settle(session_id))] == ["a\nb\nc", ""]
    assert len(model.requests) == 3


def test_a_monitor_that_never_pauses_gets_a_burst_and_then_a_slow_pace():
    pace, now, sent = Pace(), 1000.0, []
    while (now := now + pace.delay(now)) < 1000 + 3600:
        pace.spend(now)
        sent.append(now)

    gaps = [later - earlier for earlier, later in itertools.pairwise(sent)]
    assert len(sent) <= BURST + 3600 / REFILL_SECONDS
    assert (set(gaps[: BURST - 1]), set(gaps[BURST:])) == ({0.5}, {REFILL_SECONDS})
    assert pace.delay(now + BURST * REFILL_SECONDS) == 0.5


def test_half_a_line_waits_for_the_rest_unless_none_comes():
    assert whole_lines(b"one\ntw", still_growing=True) == b"one\n"
    assert whole_lines(b"one\ntw", still_growing=False) == b"one\ntw"
    assert len(whole_lines(b"x" * 70_000, still_growing=True)) == 70_000


def test_wakes_are_bounded_and_liveness_is_probed(start_server, model):
    server = start_server(**model.environment, MIDWATCH_MAX_DAILY_WAKES=3, MIDWATCH_TASK_PROBE_SECONDS=0.05)
    api, again = server.member(), [bash("true", run_in_background=True), say("Started.")]
    cast(
        model, chatty=[monitor("while :; do echo error; sleep 0.01; done")], loop=again * 9, quiet=[monitor("sleep 60")]
    )
    chatty, loop, quiet = (api.ask(name)[0]["session_id"] for name in ("chatty", "loop", "quiet"))

    (task,) = await_tasks(api, chatty, "killed")
    assert (task["event_count"], task["note"]) == (3, "It reported too often within a day. Make it print less.")
    await_reports(api, loop, 4)
    assert "too often" in answers(api.settle(loop))[-1]
    assert len(tasks_of(api, loop)) == 4
    assert answers(api.ask("Go on", session_id=loop))[-1] == "Started."
    probed_at = detail_of(api, quiet)["probed_at"]
    eventually(lambda: detail_of(api, quiet)["probed_at"] > probed_at > 0, "the next probe")


def test_twenty_standing_tasks_are_the_most_and_the_agent_can_stop_one(api, model):
    sleeper, start = Sleeper(), tool_call("monitor", command="sleep 60", description="Watch")

    def stop_first(request):
        task_id = re.search(r"tsk_\w+", request.results[0])[0]
        return Reply(calls=[tool_call("task_stop", task_id=task_id), tool_call("task_stop", task_id="tsk_x"), start])

    first = tool_call("bash", command=sleeper.command, run_in_background=True)
    cast(model, root=[Reply(calls=[first, *[start] * 20]), stop_first])

    events = api.ask("root")

    refused, stopped, unknown, started = results(events)[20:]
    assert "(20 running, limit 20)" in refused["error"]
    assert (stopped["status"], unknown["status"], started["status"], sleeper.alive) == ("ok", "error", "ok", False)
    assert (api.get(events[0]["session_id"])["session"]["standing_tasks"], reports(events)) == (20, [])
    api.call("session/delete", session_id=events[0]["session_id"])


def test_a_long_timeout_needs_the_background(api, model):
    model.script(bash("true", timeout=7200))

    assert "needs run_in_background" in results(api.ask("Go"))[0]["error"]


def test_a_command_that_cannot_start_fails_its_call_and_its_task(api, model):
    model.script(bash("touch outputs"), monitor("true"))

    events = api.ask("Go")

    assert "Not a directory" in results(events)[1]["error"]
    assert ([task["status"] for task in tasks_of(api, events[0]["session_id"])], reports(events)) == (["failed"], [])


def test_a_hit_that_grep_would_buffer_is_reported_under_the_monitors_name(api, model):
    model.script(call("monitor", command="echo boom > log; tail -f log | grep boom", description="Watch the log"))
    session_id = api.ask("Go")[0]["session_id"]

    assert [(report["status"], report["text"]) for report in await_reports(api, session_id, 1)] == [("running", "boom")]
    assert "('Watch the log') printed this" in model.requests[-1].last.text
    api.call("session/delete", session_id=session_id)


def test_a_killed_command_reports_only_its_own_output(api, model):
    model.script(bash("echo last words; kill -9 $$", run_in_background=True))

    (report,) = await_reports(api, api.ask("Go")[0]["session_id"], 1)

    assert (report["status"], report["exit_code"], report["text"]) == ("failed", 137, "last words")


def test_what_a_monitor_found_outlasts_a_rewind_and_a_fork(api, model):
    model.script(call("monitor", command=f"{wait_for_file('go')}; echo THE-HIT", description="Wait"))
    first = api.ask("Watch")[0]
    session_id = first["session_id"]
    model.script(bash("touch go"))
    second = api.send(session_id, "Second")
    await_tasks(api, session_id, "completed")
    api.settle(session_id)

    fork = api.call(
        "session/fork", session_id=session_id, invocation_id=first["invocation_id"], team_id=0, environment_kind="auto"
    )
    api.ask("In the fork", session_id=fork["session_id"])
    in_fork = model.requests[-1].last.text
    api.call("session/rewind", session_id=session_id, invocation_id=second, query="Again")
    api.settle(session_id)

    assert ["THE-HIT" in text for text in (in_fork, model.requests[-1].last.text)] == [True, True]


def test_a_report_that_waited_behind_a_question_comes_with_the_message_that_skips_it(api, model):
    model.script(bash("echo ALARM", run_in_background=True), call("ask_user", questions=[{"question": "Which?"}]))
    session_id = api.ask("Go")[0]["session_id"]
    await_tasks(api, session_id, "completed")

    api.ask("Never mind", session_id=session_id)

    assert "ALARM" in model.requests[2].last.text
    assert len(model.requests) == 3
