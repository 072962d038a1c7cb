"""Sandbox templates, and a sandbox's life."""

import json
import os

import pytest

from tests.support.api import of_kind, results
from tests.support.processes import wait_for_file
from tests.support.runner import await_approval, begin, decide, outputs
from tests.support.script import Reply, bash, call, say, tool_call
from tests.support.tasks import await_reports, cast
from tests.support.waiting import eventually

SECRET = "harbour lamp 2291"


def template(api, name="Lab", **fields):
    return api.call("environment/create", name=name, kind="cloud", **fields)["environment_id"]


def cards(events):
    return [(event["detail"]["phase"], event["detail"]["mode"]) for event in of_kind(events, "environment")]


def run(api, model, session_id, command):
    """Gives the events of that turn."""
    model.script(bash(command), say("Done."))
    turn = api.send(session_id, "go")
    return [event for event in api.settle(session_id) if event["invocation_id"] == turn]


def test_commands_get_the_variables_and_nobody_reads_a_secret_back(either_api, model):
    api = either_api
    variables = [{"name": "REGION", "value": "eu 'west' $1", "secret": False}, {"name": "DSN", "value": SECRET}]
    lab = template(api, variables=variables)
    shown = api.call("environment/get", environment_id=lab)["variables"]
    assert [each["value"] for each in shown] == ["eu 'west' $1", "****"]
    api.call("environment/update", environment_id=lab, variables=shown, name="Renamed")
    assert api.call("audit/list", action="environment.updated")["entries"][0]["detail"]["former_name"] == "Lab"
    revealing = [shown[1] | {"secret": False}]
    assert "enter the value of DSN again" in api.error("environment/update", environment_id=lab, variables=revealing)[1]

    cast(model, go=[bash('echo "$REGION/$DSN/${#DSN}"'), call("monitor", command="echo $DSN", description="Say it")])
    session_id = begin(api, lab)
    assert await_reports(api, session_id, 2)[0]["text"] == "****"
    events = api.settle(session_id)
    assert outputs(events)[0] == f"[Exit code 0]\neu 'west' $1/****/{len(SECRET)}\n"
    assert SECRET not in json.dumps([events, api.call("audit/list"), [request.body for request in model.requests]])


def test_a_templates_secrets_blank_nothing_in_other_sessions(api, model):
    template(api, variables=[{"name": "PHRASE", "value": "connection refused"}])
    assert "connection refused" in outputs(run(api, model, api.new_session(), "echo connection refused"))[0]


def test_init_resume_and_reclaim(start_server, model):
    server = start_server(MIDWATCH_SANDBOX_IDLE_MINUTES=1e6, MIDWATCH_RESUME_AFTER_MINUTES=15)
    api = server.member()
    api.add_model(model)
    session_id, look = api.new_session(), "cat setups attachments/a.log; ls"
    model.script(bash("touch saved"), say("Done."))
    lab = template(api, setup_script="\ufeffecho set up >> setups\r\n")
    api.send(session_id, "go", {"a.log": b"attached\n"}, environment_id=lab)
    assert cards(api.settle(session_id)) == [(phase, "init") for phase in ("creating", "starting", "setup", "ready")]
    assert cards(run(api, model, session_id, "true")) == []

    def lay_idle(minutes):
        used = server.workspace(session_id).with_name("used")
        os.utime(used, (0, used.stat().st_mtime - minutes * 60))

    lay_idle(20)
    resumed = run(api, model, session_id, look)
    assert cards(resumed) == [(phase, "resume") for phase in ("creating", "starting", "ready")]
    assert outputs(resumed) == ["[Exit code 0]\nset up\nattached\nattachments\nsaved\nsetups\n"]

    server.stop()
    lay_idle(90)
    server.environment["MIDWATCH_SANDBOX_IDLE_MINUTES"] = 60
    server.start()
    eventually(lambda: not server.workspace(session_id).exists(), "the sandbox to be reclaimed")
    rebuilt = run(api, model, session_id, look)
    assert cards(rebuilt) == [(phase, "reclaim") for phase in ("creating", "starting", "setup", "ready")]
    assert of_kind(rebuilt, "environment")[-1]["detail"]["idle_minutes"] >= 90
    assert outputs(rebuilt) == ["[Exit code 0]\nset up\nattached\nattachments\nsetups\n"]
    assert "was rebuilt" in model.requests[-1].last.text


def test_a_sandbox_with_a_live_task_is_not_idle(start_server, model):
    server = start_server(MIDWATCH_SANDBOX_IDLE_MINUTES=0.005)
    api = server.member()
    api.add_model(model)
    cast(model, watch=[bash(wait_for_file("go"), run_in_background=True)], idle=[bash("true")])
    watching, idle = (api.ask(query)[0]["session_id"] for query in ("watch", "idle"))
    eventually(lambda: not server.workspace(idle).exists(), "the later sandbox to be reclaimed")
    (server.workspace(watching) / "go").touch()
    assert await_reports(api, watching, 1)[0]["status"] == "completed"
    eventually(lambda: not server.workspace(watching).exists(), "the sandbox to be reclaimed after its task")


def test_a_setup_script_that_fails_says_why_and_is_tried_again_once_mended(api, model):
    lab = template(
        api, setup_script="touch half; echo no access to $DSN; exit 4", variables=[{"name": "DSN", "value": SECRET}]
    )
    model.script(Reply(calls=[tool_call("bash", command="true")] * 2), say("It failed."))
    session_id = begin(api, lab)
    events = api.settle(session_id)
    why = "The setup script gave exit code 4.\nno access to ****"
    assert [phase for phase, _ in cards(events)] == ["creating", "starting", "setup", "failed"]
    assert (of_kind(events, "environment")[-1]["detail"]["message"], outputs(events)) == (why, [why, why])
    api.call("environment/update", environment_id=lab, setup_script="touch whole")
    assert outputs(run(api, model, session_id, "ls")) == ["[Exit code 0]\nwhole\n"]


def test_the_workspace_has_a_size_limit(start_server, model):
    api = start_server(MIDWATCH_SANDBOX_WORKSPACE_MB=4).member()
    api.add_model(model)
    fill = "for n in $(seq 1000); do head -c 500000 /dev/zero > f$n; sleep 0.02; done"
    model.script(
        bash(fill), call("write", path="more", content="x"), bash("rm f*"), call("write", path="more", content="x")
    )
    events = api.ask("go")
    assert [result["status"] for result in results(events)] == ["error", "error", "ok", "ok"]
    assert ["size limit" in outputs(events)[0], "limit of 4 MB" in outputs(events)[1]] == [True, True]


def test_commands_reach_only_the_listed_hosts(api, model, new_site):
    listed, other = new_site(), new_site()
    lab = template(api, egress="hosts", hosts=[listed.url])
    commands = [
        f"curl -fsS {listed.url}/plain",
        f"curl -fsS --proxytunnel {listed.url}/tunnelled",
        f"curl -fsS {other.url}",
        f"curl -fsSL {listed.url}/to?{other.url}",
        f"curl -fsS --noproxy '*' {listed.url}/direct",
    ]
    cast(model, go=list(map(bash, commands)))
    plain, tunnelled, refused, redirected, direct = outputs(api.settle(begin(api, lab)))
    assert (plain, tunnelled) == ("[Exit code 0]\nserved /plain", "[Exit code 0]\nserved /tunnelled")
    assert [f"template 'Lab' allows only {listed.host}" in each for each in (refused, redirected)] == [True, True]
    assert (direct[:13], other.visits) == ("[Exit code 7]", [])


def test_a_templates_rules_ask_and_deny_and_allow_the_rest(api, model):
    rules = 'permission:\n  "touch *": ask\n  "rm *": deny'
    cast(model, go=[bash("mkdir free"), bash("rm -r free"), bash("touch asked"), bash("ls")])
    session_id = begin(api, template(api, egress="public", rules=rules))
    assert await_approval(api, session_id)["approval"]["concerns"][0]["rule"] == "touch *"
    _, denied, _, listing = outputs(decide(api, session_id))
    assert ("denies" in denied, listing) == (True, "[Exit code 0]\nasked\nfree\n")


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"variables": [{"name": "PATH", "value": "/"}]}, "PATH can't be set"),
        ({"variables": [{"name": "HOME", "value": "/"}]}, "HOME can't be set"),
        ({"variables": [{"name": "A;B"}]}, "not a variable's name"),
        ({"variables": [{"name": "A"}, {"name": "A"}]}, "A is given twice"),
        ({"variables": [{"name": "A", "value": "x" * 33_000}]}, "over 32 KB"),
        ({"setup_script": "#" * 66_000}, "over 64 KB"),
        ({"egress": "hosts", "hosts": [" "]}, "list at least one"),
        ({"hosts": ["a b"]}, "'a b' is not a host"),
        ({"rules": "permission:\n  rm *: no"}, "must be allow, ask or deny"),
        ({"hosts": ["example.com"]}, "only with the egress policy `hosts`"),
        ({"rules": "permission:\n  rm *: deny", "setup_script": "rm a"}, "own rule 'rm *' denies 'rm a'"),
        ({"kind": "byoc", "setup_script": "true"}, "only a sandbox template has it"),
    ],
)
def test_a_bad_template_is_refused_with_the_cause(api, fields, complaint):
    code, message = api.error("environment/create", **{"name": "Lab", "kind": "cloud", **fields})
    assert (code, complaint in message, api.call("environment/list")["total"]) == ("InvalidParameter", True, 0), message
