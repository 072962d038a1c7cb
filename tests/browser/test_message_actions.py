"""Copy, Retry, Edit and Fork."""

import re

from playwright.sync_api import expect

from tests.browser.console import (
    answers,
    button,
    composer,
    confirm,
    dialog,
    expect_idle,
    field,
    send,
    tool_block,
    transcript,
)
from tests.browser.session_page import PHONE, copied_by, header, open_session, session_id_of, turn, turns
from tests.support.api import questions
from tests.support.script import Hold, Reply, say, tool_call


def test_retry_and_edit_replace_what_follows_in_every_tab(page, api, model):
    report = [tool_call("write", path="report.md", content="# Cause"), tool_call("present_files", paths=["report.md"])]
    model.script(say("One."), Reply(calls=report + report[1:]), say("Two."), say("Two again."))
    send(page, "first")
    expect(answers(page)).to_have_count(1)
    send(page, "second")
    expect(answers(page)).to_have_count(2)
    other_tab = page.context.new_page()
    open_session(other_tab, session_id_of(page))

    actions = button(turn(page, "first"), "Copy message").locator("..")
    expect(actions).to_have_css("opacity", "0")
    button(turn(page, "first"), "Copy message").focus()
    expect(actions).to_have_css("opacity", "1")
    assert copied_by(button(turn(page, "first"), "Copy message")) == "first"

    expect(tool_block(page, "4 steps")).to_have_attribute("aria-expanded", "false")
    button(page, "Preview report.md").click()
    preview = page.get_by_role("heading", name="Cause")
    expect(preview).to_be_visible()
    button(turn(page, "second"), "Retry").click()
    expect(dialog(page)).to_contain_text("Its reply will be replaced.")
    confirm(page, "Retry")
    expect(answers(page)).to_have_text(["One.", "Two again."])
    expect(preview).to_have_count(0)

    model.script(say("Three so far", holds={1: Hold()}), say("A new start."))
    send(page, "third")
    expect(answers(page).last).to_have_text("Three")
    composer(page).fill("an unsent thought")
    button(turn(page, "first"), "Edit").click()
    expect(turn(page, "third")).to_contain_text("Interrupted")
    expect(composer(page)).to_have_value("first")
    composer(page).fill("first, reworded")
    button(page, "Send rewind").click()
    expect(dialog(page)).to_contain_text("2 later messages will be replaced")
    confirm(page, "Cancel")
    expect(turns(page)).to_have_count(3)
    composer(page).press("Enter")
    confirm(page, "Replace and send")
    for tab in (page, other_tab):
        expect(answers(tab)).to_have_text(["A new start."])
        expect(turns(tab)).to_have_count(1)
    expect(composer(page)).to_have_value("an unsent thought")
    assert questions(api.get(session_id_of(page))["events"]) == ["first, reworded"]


def test_a_running_turn_is_retried_by_touch_and_one_with_nothing_to_lose_needs_no_confirming(api, model, open_console):
    unanswered = Hold()
    model.script(say("A slow start", holds={1: Hold()}), say("Never sent", holds={0: unanswered}), say("At last."))
    session_id = api.new_session()
    api.send(session_id, "Why?")
    page = open_console(api, **PHONE)
    open_session(page, session_id)
    expect(answers(page)).to_have_text("A")
    expect(button(page, "Fork")).to_have_count(0)
    expect(button(page, "Retry").locator("..")).to_have_css("opacity", "1")
    button(page, "Retry").tap()
    confirm(page, "Retry")
    unanswered.wait_until_reached()
    expect(answers(page)).to_have_count(0)
    button(page, "Stop").tap()
    expect(transcript(page)).to_contain_text("Interrupted")
    button(page, "Retry").tap()
    expect(answers(page)).to_have_text(["At last."])
    expect(transcript(page)).not_to_contain_text("Interrupted")


def test_a_fork_ends_at_its_turn_leads_back_and_outlives_its_source(server, model, open_console):
    api = server.member(teams=["Payments"])
    api.add_model(model)
    model.otherwise = say("\n\n".join(f"Line {number}." for number in range(30)))
    source = api.new_session(team_id=api.member.team_ids[0])
    for text in ("first", "second", "third"):
        api.ask(text, session_id=source)
    model.script(say("Still going", holds={1: (running := Hold())}))
    api.send(source, "fourth")
    page = open_console(api)
    open_session(page, source)

    button(turn(page, "second"), "Fork").click()
    expect(field(page, "Scope").locator("option:checked")).to_have_text("Payments")
    expect(field(page, "Environment").locator("option:checked")).to_have_text("Sandbox")
    expect(dialog(page)).to_contain_text("A turn is still running.")
    running.release()
    expect(dialog(page)).not_to_contain_text("A turn is still running.")
    field(page, "Scope").select_option(label="Personal")
    field(page, "Environment").select_option(label="Auto")
    confirm(page, "Confirm")
    divider = page.get_by_role("button", name="Forked from conversation")
    expect(divider).to_be_in_viewport()
    expect(turns(page)).to_have_count(2)
    expect(header(page)).not_to_contain_text("Payments")
    expect_idle(page)
    fork = session_id_of(page)

    divider.click()
    expect(page).to_have_url(re.compile(f"{source}#turn="))
    expect(turn(page, "second")).to_be_focused()
    expect(page.get_by_text("second", exact=True)).to_be_in_viewport()
    page.goto(f"sessions/{source}#turn=inv_rewound")
    expect(page.get_by_text("The linked message is no longer in this chat.")).to_be_visible()

    open_session(page, fork)
    api.call("session/delete", session_id=source)
    divider.click()
    expect(page.get_by_role("alert")).to_contain_text("The original chat was deleted")
    expect(turns(page)).to_have_count(2)
