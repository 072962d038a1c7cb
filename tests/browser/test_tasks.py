"""Subagents, background commands and monitors: their lines in the conversation, and their panels."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.console import (
    answers,
    button,
    composer,
    confirm,
    dialog,
    expect_idle,
    field,
    link,
    region,
    send,
    tool_block,
)
from tests.browser.session_page import PHONE, chips, question_card, session_id_of, turn
from tests.browser.sidebar import chat_rows, icon
from tests.browser.tasks import conversation, delegate, detail, dispatch_line, fact, group, line, tasks_button
from tests.support.script import Hold, Reply, bash, call, fail, say, tool_call
from tests.support.tasks import cast, tasks_of

pytestmark = pytest.mark.servers

RED, BLUE = "rgb(192, 43, 53)", "rgb(74, 85, 210)"


def ask(question):
    return call("ask_user", questions=[{"question": question, "options": ["EU", "US"]}])


def test_subagents_work_beside_the_conversation_ask_nest_fail_and_stop(page, api, model):
    reading, stuck, nesting = Hold(), Hold(), Hold()
    calls = [delegate(name) for name in ["Read the logs", "Find the region", "Watch the disk", "Check the queue"]]
    cast(
        model,
        Explain=[
            Reply(
                calls=[
                    *calls,
                    tool_call("bash", command="ls"),
                    tool_call("agent_dispatch", agent_name="nobody", prompt="Help"),
                ]
            )
        ],
        logs=[
            bash("echo pool exhausted"),
            say("It is the **pool** [[1: pool exhausted]].", holds={2: reading}),
        ],
        region=[ask("Which region?"), Reply(calls=[delegate("Search the EU")], text="Going on", holds={1: nesting})],
        EU=[ask("Which zone?"), say("Zone b.")],
        disk=[say("Still here", holds={1: stuck})],
        queue=[fail(400, "The queue model is broken")] * 3,
    )
    send(page, "Explain")
    main, panel = conversation(page), detail(page)
    expect(line(main, "Ran 1 command, 1 call failed")).to_have_attribute("aria-expanded", "false")
    expect(dispatch_line(main, "Find the region")).to_have_text(re.compile("Agent.*general.*Awaiting input"))
    expect(main).not_to_contain_text("Which region?")
    expect(dispatch_line(main, "Check the queue").locator("..")).to_contain_text(re.compile("Failed.*is broken"))
    expect(tasks_button(page).get_by_text("3")).to_have_css("background-color", RED)
    expect(icon(chat_rows(page), "Running")).to_be_visible()
    expect(link(page, "1 chat needs you")).to_be_visible()
    expect(composer(page)).not_to_have_attribute("placeholder", re.compile("Answer above"))
    root = session_id_of(page)

    dispatch_line(main, "Read the logs").click()
    expect(answers(panel)).to_have_text("It is")
    assert main.bounding_box()["x"] + main.bounding_box()["width"] <= panel.bounding_box()["x"]
    beside = panel.bounding_box()["width"]
    button(panel, "Expand").click()
    assert panel.bounding_box()["width"] == page.get_by_role("main").bounding_box()["width"] > beside
    button(panel, "Show side by side").click()
    reading.release()
    expect(dispatch_line(main, "Read the logs")).to_have_text(re.compile(r"Completed1 tool call[\d.K]+ tokens\d"))
    chips(panel).click()
    expect(page.locator("mark")).to_have_text("pool exhausted")
    page.keyboard.press("Escape")
    expect(panel.get_by_role("button", name=re.compile("^(Edit|Retry|Fork|Stop Subagent)$"))).to_have_count(0)
    panel.press("Escape")
    expect(dispatch_line(main, "Read the logs")).to_be_focused()

    line(main, "It is the pool.").click()
    chips(main).click()
    expect(page.locator("mark")).to_have_text("pool exhausted")
    page.keyboard.press("Escape")
    expect(button(main, "Edit")).to_have_count(1)

    line(page.get_by_role("main"), "2 tasks · 1 agent needs you").click()
    expect(group(page, "Running")).to_have_text([re.compile("Watch the disk")])
    expect(group(page, "Finished")).to_have_text([re.compile("Read the logs"), re.compile("Check the queue")])
    group(page, "Needs you").filter(has_text="Which region?").get_by_role("radio", name="EU").click()
    expect(group(page, "Running")).to_have_count(2)
    expect(region(page, "Tasks")).to_be_focused()
    composer(page).click()
    nesting.release()
    nested = group(page, "Needs you").filter(has_text="Which zone?")
    expect(nested).to_be_visible()
    expect(composer(page)).to_be_focused()
    expect(dispatch_line(main, "Find the region")).to_contain_text("In progress1 agent needs you")
    line(nested, "Started by Find the region").click()
    page.reload()
    field(question_card(panel), "Your answer").fill("b")
    button(panel, "Confirm").click()
    expect(answers(panel)).to_have_text("Zone b.")
    button(panel, "Back to Find the region").click()
    expect(dispatch_line(panel, "Search the EU")).to_contain_text("Completed")
    page.go_back()
    expect(panel.get_by_role("heading", name="Search the EU")).to_be_visible()
    expect(tasks_button(page).get_by_text("1")).to_have_css("background-color", BLUE)

    child = tasks_of(api, root)[2]["child_session_id"]
    page.goto(f"sessions/{child}")
    expect(answers(panel)).to_have_text("Still")
    assert session_id_of(page) == root
    button(panel, "Stop Subagent").click()
    expect(dispatch_line(main, "Watch the disk")).to_contain_text("Interrupted")
    expect_idle(page)
    expect(icon(chat_rows(page), "Running")).to_have_count(0)
    expect(tasks_button(page)).to_have_text("")


def test_commands_and_monitors_report_stop_and_open_read_only_by_a_link(server, page, api, model, open_console):
    watch = "until [ -e go ]; do sleep 0.05; done; printf '\\e[1m<b>pool</b> at 98%%\\nsecond line\\n'; sleep 600"
    build = "until [ -e end ]; do sleep 0.05; done; echo no space left; exit 3"
    started = [
        tool_call("bash", command="ls", run_in_background="false"),
        tool_call("bash", command=build, run_in_background=True),
    ]
    cast(
        model,
        Build=[
            Reply(calls=started),
            say("Building."),
            Reply(calls=[tool_call("monitor", command=watch, description="Pool use"), delegate("Touch the flag")]),
            say("Watching."),
        ],
        flag=[bash("echo up > go"), call("present_files", paths=["go"]), say("Touched.")],
    )
    send(page, "Build")
    main, panel = conversation(page), detail(page)
    line(main, "Ran 1 command, started 1 background command").click()
    expect_idle(page)
    expect(icon(chat_rows(page), "1 background task")).to_be_visible()
    main.get_by_title("Open task detail").filter(has_text="Started background command").click()
    expect(panel.get_by_role("figure", name="Command")).to_contain_text(build)
    expect(panel).to_contain_text(re.compile(r"In progress.*Last probed \d+s ago"))
    expect(main.get_by_role("figure")).to_have_count(0)

    send(page, "Watch the pool")
    batch = line(main, "<b>pool</b> at 98%").filter(has=icon(page, "Monitor"))
    expect(batch).to_have_text("Pool use<b>pool</b> at 98%")
    batch.click()
    expect(main.get_by_role("figure", name="Output")).to_contain_text("second line")
    expect(icon(chat_rows(page), "2 background tasks")).to_be_visible()
    expect(dispatch_line(main, "Touch the flag")).to_contain_text("Completed")
    expect_idle(page)
    model.script(bash("touch end"), say("It is full [[0: at 98%]], not empty [[0: at 0%]]."))
    send(page, "Finish")
    expect(line(main, "Exit code 3")).to_have_text(re.compile("Failed.*no space left"))
    expect(fact(page, "Exit code")).to_have_text("3")
    expect(fact(page, "Output")).to_have_text("14 B")
    expect(button(panel, "Stop task")).to_have_count(0)
    chips(main).first.click()
    expect(page.locator("mark")).to_have_text("at 98%")
    page.keyboard.press("ArrowRight")
    expect(dialog(page)).to_contain_text("no task reported evidence with these words")
    page.keyboard.press("Escape")

    source = session_id_of(page)
    token = api.call("session/share/enable", session_id=source)["share_token"]
    guest = open_console(server.member("member", api.account), **PHONE)
    guest.goto(f"sessions/{source}#share_token={token}")
    dispatch_line(guest, "Touch the flag").click()
    expect(answers(detail(guest))).to_have_text("Touched.")
    button(detail(guest), "Preview go").click()
    expect(region(guest, "Preview").get_by_text("up")).to_be_visible()
    guest.keyboard.press("Escape")
    expect(button(detail(guest), "Preview go")).to_be_focused()
    button(detail(guest), "All tasks").click()
    expect(group(guest, "Finished").first).to_contain_text("FailedExit code 3")
    line(group(guest, "Running"), "Pool use").click()
    expect(fact(guest, "Deadline")).to_have_text("Persistent")
    expect(button(guest, "Stop task")).to_have_count(0)
    assert detail(guest).bounding_box()["width"] == PHONE["viewport"]["width"]

    line(main, "Started monitor").click()
    button(panel, "Stop task").click()
    for reader in (page, guest):
        entries = detail(reader).get_by_role("list", name="Timeline").get_by_role("listitem")
        expect(entries).to_have_text([re.compile("^Started"), re.compile("second line"), re.compile("^Interrupted")])
    expect(icon(chat_rows(page), "1 background task")).to_have_count(0)
    tool_block(page, "Pool useInterrupted").click()
    expect(button(main, "Open task detail")).to_have_count(2)
    expect(main).not_to_contain_text("(no output)")
    api.call("session/share/revoke", session_id=source)
    expect(guest.get_by_text("This link doesn't work")).to_be_visible()
    expect(detail(guest)).to_have_count(0)


def test_stop_ends_subagents_alone_and_a_rewind_warns_of_the_tasks_that_it_removes(page, api, model):
    names = [f"Look at host {number}" for number in range(9)]
    standing = tool_call("bash", command="sleep 600", run_in_background=True)
    cast(
        model,
        hosts=[Reply(calls=[standing, *map(delegate, names)]), say("Sent.")],
        **{name.split()[-1]: [say("Still here", holds={1: Hold()})] for name in names},
    )
    send(page, "Fan out to the hosts")
    main = conversation(page)
    expect(line(page.get_by_role("main"), "Waiting for subagents · 10 tasks")).to_be_visible()
    expect(tasks_button(page)).to_have_text("9+")
    session_id = session_id_of(page)
    with page.expect_response("**/session/interrupt"):
        button(main, "Edit").click()
    button(page, "Cancel").click()
    send(page, "Any news?")
    expect(answers(main)).to_have_count(2)
    assert "interrupted" not in [task["status"] for task in tasks_of(api, session_id)]

    button(page, "Stop").click()
    expect_idle(page)
    expect(dispatch_line(main, "Interrupted")).to_have_count(9)
    model.script(call("task_stop", task_id=tasks_of(api, session_id)[1]["task_id"]))
    send(page, "Go on")
    expect(line(turn(page, "Go on"), "Interrupted")).to_have_count(9)
    expect(answers(main)).to_have_count(3)
    expect(line(main, "Stopped task")).to_contain_text(names[0])

    warning = "1 unfinished task will be stopped."
    for control, warns in [(button(page, "Delete"), True), (button(turn(page, "Any news?"), "Retry"), False)]:
        control.click()
        expect(button(dialog(page), "Cancel")).to_be_visible()
        expect(dialog(page).get_by_text(warning)).to_have_count(int(warns))
        confirm(page, "Cancel")
    tasks_button(page).click()
    expect(group(page, "Finished")).to_have_count(9)
    button(turn(page, "Fan out to the hosts"), "Retry").click()
    expect(dialog(page)).to_contain_text(warning)
    model.script(say("Never mind."))
    confirm(page, "Retry")
    expect(region(page, "Tasks")).to_contain_text("No tasks")
    expect(icon(chat_rows(page), "1 background task")).to_have_count(0)
