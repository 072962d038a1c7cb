"""The cards that tell of a sandbox's life, and of a runner that is lost."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import answers, send, tool_block, transcript
from tests.browser.environments import HOSTILE, choose, markup_in
from tests.browser.session_page import open_session, session_id_of, turn
from tests.support.processes import processes_named, wait_for_file
from tests.support.runner import ALLOW_ALL, begin
from tests.support.script import Hold, Reply, bash, say, tool_call
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers

audit = test_accessibility.audit


def test_a_sandbox_is_set_up_resumed_and_rebuilt(start_server, model, open_console, audit):
    server = start_server(MIDWATCH_SANDBOX_IDLE_MINUTES=1e6, MIDWATCH_RESUME_AFTER_MINUTES=15)
    api = server.member()
    api.add_model(model)
    failing = f"echo '{HOSTILE}'; exit 4"
    lab = api.call("environment/create", name="Lab", kind="cloud", setup_script=failing)["environment_id"]
    page = open_console(api)

    def run(text):
        model.script(Reply(calls=[tool_call("bash", command="true")] * 2), say(f"Done {text}."))
        send(page, text)

    def lay_idle(minutes):
        api.settle(session_id)
        used = workspace.with_name("used")
        os.utime(used, (0, used.stat().st_mtime - minutes * 60))

    choose(page, "Lab")
    run("failing")
    expect(answers(page)).to_have_count(1)
    tool_block(page, "Session setup failed").click()
    expect(transcript(page)).to_contain_text("Starting the runtime → Running the setup script → Failed")
    expect(transcript(page)).to_contain_text(f"exit code 4. {HOSTILE}")
    expect(markup_in(page)).to_have_count(0)
    session_id = session_id_of(page)
    workspace = server.workspace(session_id)

    api.call("environment/update", environment_id=lab, setup_script=f"touch began; {wait_for_file('go')}")
    run("mended")
    expect(turn(page, "mended")).to_contain_text("Running the setup script")
    expect(turn(page, "mended")).not_to_contain_text("Setting up the sandbox")
    eventually((workspace / "began").exists)
    (workspace / "go").touch()
    tool_block(page, "Ran 2 commands").click()
    expect(turn(page, "mended")).to_contain_text("Initialized session")

    lay_idle(20)
    run("later")
    turn(page, "later").get_by_role("button", name="Ran 2 commands").click()
    tool_block(page, "Resumed session").click()
    expect(turn(page, "later")).to_contain_text("Starting the runtime → Ready")

    api.call("environment/update", environment_id=lab, setup_script="true")
    lay_idle(90)
    server.stop()
    server.environment["MIDWATCH_SANDBOX_IDLE_MINUTES"] = 60
    server.start()
    eventually(lambda: not workspace.exists(), "the sandbox to be reclaimed")
    run("much later")
    rebuilt = turn(page, "much later")
    expect(rebuilt.get_by_role("button", name="Ran 2 commands")).to_have_attribute("aria-expanded", "false")
    expect(rebuilt).to_contain_text("Rebuilt session")
    expect(rebuilt.get_by_role("status")).to_contain_text(re.compile(r"reclaimed after 9\d min.*are lost"))
    audit(page, "sandbox cards")


def test_a_lost_runner_leaves_an_unknown_outcome_and_then_cannot_be_reached(api, model, new_runner, page, audit):
    runner = new_runner(api, name=HOSTILE, rules=ALLOW_ALL).start()
    name = f"sleeper-{runner.id}"
    model.script(bash("true"), bash(f"exec -a {name} sleep 600"), say("It was lost."))
    open_session(page, begin(api, runner.id))
    tool_block(page, "Initialized session").click()
    expect(transcript(page)).to_contain_text(f"Connected to the runner {HOSTILE}")
    eventually(lambda: processes_named(name))
    runner.kill()
    runner.start()
    expect(answers(page)).to_have_text("It was lost.")
    page.reload()
    expect(tool_block(page, name)).to_contain_text("Outcome unknown")
    expect(transcript(page)).to_contain_text("was not run again")

    thinking = Hold()
    model.script(Reply(calls=[tool_call("glob", pattern="*")], holds={0: thinking}), say("It is gone."))
    send(page, "Again")
    thinking.wait_until_reached()
    runner.stop()
    runner.await_status("offline")
    thinking.release()
    expect(transcript(page).get_by_role("alert")).to_contain_text(f"Couldn't connect to the runner {HOSTILE}")
    expect(transcript(page).get_by_role("alert")).to_contain_text("is offline")
    expect(markup_in(page)).to_have_count(0)
    audit(page, "runner cards")
