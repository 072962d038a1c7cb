"""What an agent does with skills."""

from types import SimpleNamespace

import pytest

from midwatch.skills.arguments import filled
from midwatch.skills.permissions import permits
from tests.support.api import of_kind, questions, results
from tests.support.mcp import search, use
from tests.support.runner import ALLOW_ALL, begin, outputs
from tests.support.script import bash, call, say
from tests.support.skills import skill_zip, upload_skill
from tests.support.stdio import register_program
from tests.support.tasks import await_reports, cast, dispatch, requests_of


@pytest.mark.parametrize("place", ["sandbox", "runner"])
def test_a_body_is_loaded_on_demand_and_its_files_are_staged(api, model, new_runner, place):
    files = {"scripts/check.sh": "#!/bin/sh\r\necho checked\r\n", "old/notes.txt": "old"}
    upload_skill(api, skill_zip("disk", "Run scripts/check.sh.", files))
    running = bash("skills/disk/scripts/check.sh; ls skills/disk")
    model.script(call("skill", name="disk"), running, say("Done."), running)
    session_id = begin(api, new_runner(api, rules=ALLOW_ALL).start().id if place == "runner" else "")

    loaded, ran = outputs(api.settle(session_id))
    assert ("- disk: What disk is for." in model.requests[0].system, "check.sh" in model.requests[0].system) == (
        True,
        False,
    )
    assert loaded == "[Its files are in skills/disk/, and its paths start there.]\n\nRun scripts/check.sh."
    assert ran.split()[3:] == ["checked", "SKILL.md", "old", "scripts"]

    upload_skill(api, skill_zip("disk", "New.", {"scripts/check.sh": "#!/bin/sh\necho renewed\n"}), replace=True)
    assert outputs(api.ask("again", session_id=session_id))[-1].split()[3:] == ["renewed", "SKILL.md", "scripts"]


def test_a_long_body_comes_whole(api, model):
    upload_skill(api, skill_zip("long", body := "A step.\n" * 5000 + "The end."))
    model.script(call("skill", name="long"))

    assert outputs(api.ask("go")) == [body]


def test_the_closest_enabled_skill_of_a_name_is_the_one(server, model):
    api = server.member(teams=["Payments"])
    api.add_model(model)
    (team_id,) = api.member.team_ids
    upload_skill(api, skill_zip("postmortem", "Shared way."))
    own = upload_skill(api, skill_zip("Postmortem", "Team's way."), team_id=team_id)
    upload_skill(api, skill_zip("on-hosts", "Only there.", venues=["byoc"]))

    def load(name):
        model.script(call("skill", name=name))
        return outputs(api.settle(begin(api, "", team_id=team_id)))[0]

    assert load("postmortem") == "Team's way."
    api.call("skill/disable", skill_id=own["skill_id"])
    assert load("postmortem") == "Shared way."
    assert load("on-hosts").startswith("There is no skill 'on-hosts' here.")
    assert "Postmortem" not in model.requests[-1].system


def test_a_slash_command_brings_its_skill_with_the_message(api, model):
    upload_skill(api, skill_zip("check", "Look at $1 in $2. All: $ARGUMENTS"))
    session_id = api.new_session()
    typed = ['/check checkout "eu west"', "\\/check checkout", "/var/log is full", "/check"]
    for text in typed:
        events = api.ask(text, session_id=session_id)

    filled_in, escaped, path, bare = (request.question for request in model.requests)
    assert 'Look at checkout in eu west. All: checkout "eu west"' in filled_in
    assert (escaped, path, "Look at $1" in bare) == ("/check checkout", "/var/log is full", True)
    assert (questions(events), len(of_kind(events, "skill_loaded"))) == (typed, 2)
    assert model.requests[-1].messages[0].text == filled_in


@pytest.mark.parametrize(
    ("body", "arguments", "result"),
    [
        ("$1|$2|$10", "$2 it's", "$2|it's|$10"),
        ("$1 awk '{print $7}'", "C:\\logs", "C:\\logs awk '{print $7}'"),
        ("$2的$ARGUMENTS。", "“订单 服务” 延迟", "延迟的“订单 服务” 延迟。"),
        ("awk '{print \\$1}' costs $2.50", "a b", "awk '{print $1}' costs $2.50\n\nArguments: a b"),
        ("No places.\n", "db 1", "No places.\n\nArguments: db 1"),
    ],
)
def test_arguments(body, arguments, result):
    assert filled(body, arguments) == result


def test_allowed_tools_hold_until_the_next_message_whatever_else_is_loaded(api, server, model):
    register_program(api)
    upload_skill(api, skill_zip("careful", allowed_tools="Glob, Bash(echo:*), mcp:Ops/look"))
    upload_skill(api, skill_zip("free"))
    attempts = [
        bash("echo hi"),
        bash("echo hi; touch a"),
        call("write", path="a", content=""),
        search("look crash"),
        use("look"),
        use("crash"),
    ]
    model.script(call("skill", name="free"), *attempts, say("Done."), bash("touch b"))
    events = api.ask("/careful")
    session_id = events[0]["session_id"]

    assert [result["status"] for result in results(events)] == ["ok", "ok", "error", "error", "ok", "ok", "error"]
    assert all("the skill careful allows only" in outputs(events)[at] for at in (2, 3, 6))
    api.ask("now as you like", session_id=session_id)
    assert [(server.workspace(session_id) / name).exists() for name in "ab"] == [False, True]


def test_a_subagent_and_the_turn_that_its_report_begins_are_held_to_them_too(api, model):
    upload_skill(api, skill_zip("lead", allowed_tools=["agent_dispatch"]))
    cast(model, go=[call("skill", name="lead"), dispatch("Work"), say("Waiting."), bash("true")], Work=[bash("true")])
    await_reports(api, begin(api, ""), 1)

    assert all("the skill lead allows only" in requests_of(model, agent)[-1].results[-1] for agent in ("Work", "go"))


@pytest.mark.parametrize(
    ("entry", "name", "argument", "allowed"),
    [
        ("Bash", "bash", "rm x", True),
        ("Bash(kubectl get:*)", "bash", "kubectl get pods", True),
        ("Bash(kubectl get *)", "bash", "kubectl get $(rm x)", False),
        ("Bash(kubectl get:*)", "bash", "kubectl get pods > out", False),
        ("Bash(scripts/l.sh:*)", "bash", "skills/du/scripts/l.sh /var", True),
        ("Bash(python3 ./l.py *)", "bash", "cd skills/du && python3 ./l.py", True),
        ("Bash(scripts/l.sh:*)", "bash", "skills/other/scripts/l.sh", False),
        ("Bash", "monitor", "true", False),
        ("TodoWrite", "write_todos", "", True),
        ("Read(logs/*)", "read", "./logs/a", True),
        ("Read(logs/*)", "read", "logs/../a", False),
        ("mcp:Prod Logs (EU)/*", "mcp__Prod_Logs_EU__tail", "", True),
        ("mcp:prod logs (eu)", "mcp__Prod_Logs_EU__tail", "", True),
        ("mcp__Prod_Logs_EU__tail", "mcp__Prod_Logs_EU__tail", "", True),
        ("mcp:Prod/tail", "mcp__Prod_Logs_EU__tail", "", False),
        ("read", "tool_search", "", False),
        ("*", "mcp__Prod_Logs_EU__tail", "", True),
    ],
)
def test_spellings_of_allowed_tools(entry, name, argument, allowed):
    origin = "mcp:Prod Logs (EU)/tail" if name.startswith("mcp") else ""
    tool = SimpleNamespace(name=name, origin=origin, runs_commands=name in ("bash", "monitor"))

    assert permits([entry], "skills/du", tool, SimpleNamespace(command=argument, path=argument)) == allowed
