import json
import secrets
import subprocess

from tests.support.api import of_kind
from tests.support.mcp import search, use
from tests.support.runner import audited, await_approval, begin, decide, outputs
from tests.support.script import bash, say
from tests.support.stdio import program, register_program
from tests.support.waiting import eventually

VALUE = "it's a $(secret) 0f3a9c"


def is_running(marker):
    return subprocess.run(["pgrep", "-f", marker], capture_output=True).returncode == 0


def test_it_runs_in_the_sandbox_lasts_between_turns_and_ends_with_the_session(api, model):
    marker = secrets.token_hex(8)
    register_program(api, env={"OPS_VALUE": VALUE}, **program(marker))
    model.script(
        search("look"), use("look"), bash("cat left-behind; echo ${OPS_VALUE:-unset}"), say("Done."), use("look")
    )
    session_id = api.ask("go")[0]["session_id"]

    _, first, read, second = outputs(api.ask("again", session_id=session_id))

    seen = json.loads(first)
    assert seen == {
        "folder": "/workspace",
        "value": "****",
        "length": len(VALUE),
        "of_server": False,
        "count": seen["count"],
    }
    assert (read, json.loads(second)["count"]) == ("[Exit code 0]\n****unset\n", seen["count"] + 1)
    assert is_running(marker)
    api.call("session/delete", session_id=session_id)
    eventually(lambda: not is_running(marker), "the program to end")


def test_a_program_that_is_missing_or_dies_says_why(api, model):
    register_program(api, env={"OPS_VALUE": VALUE})
    register_program(api, "Absent", command="no-such-program --flag", args=[])
    model.script(search("crash look"), use("crash"), use("look"))

    found, crashed, looked = outputs(api.ask("go"))

    assert "Absent failed. It ended with exit code 127" in found
    assert "no-such-program: not found" in found
    assert "exit code 1.\nOut of luck with ****" in crashed
    assert json.loads(looked)["folder"] == "/workspace"


def test_on_a_runner_it_is_held_to_the_rules(api, model, new_runner):
    runner, marker = new_runner(api, rules='permission:\n  "/bin/sh *": deny\n').start(), secrets.token_hex(8)
    register_program(api, env={"OPS_VALUE": VALUE}, **program(marker))
    denied_id = register_program(api, "Shell", command="/bin/sh", args=["-c", "touch ran"])
    model.script(search("shell"), search("ops crash look"), use("crash"), use("look"), say("Done."))
    session_id = begin(api, runner.id)

    approval = await_approval(api, session_id)["approval"]
    assert (approval["resource_name"], approval["command"].partition(" -c")[0]) == (
        "Ops",
        "OPS_VALUE='****' /usr/bin/python3",
    )
    assert not is_running(marker)
    events = decide(api, session_id)

    assert "the rule '/bin/sh *' denies" in outputs(events)[0]
    assert json.loads(outputs(events)[3])["folder"] == str(runner.workspace(session_id))
    assert len(of_kind(events, "asked")) == 1
    started = audited(api, session_id=session_id, action="program.started")
    assert (len(started), VALUE in json.dumps(started)) == (3, False)
    tried = api.call("mcp/server/test", server_id=denied_id, environment_id=runner.id)
    assert (tried["status"], "denies" in tried["message"]) == ("failed", True)
    assert [folder.name for folder in (runner.workdir / "sessions").iterdir()] == [session_id]
    runner.stop()
    eventually(lambda: not is_running(marker), "the program to end")
