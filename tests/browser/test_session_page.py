"""The header, the plan and compaction."""

import json
import re

from playwright.sync_api import expect

from tests.browser.console import answers, button, confirm, dialog, expect_idle, field, send, tool_block, transcript
from tests.browser.session_page import PHONE, expect_to_fit, header, open_session, session_id_of, title, turn
from tests.support.script import Hold, Reply, call, say, tool_call
from tests.support.waiting import eventually

SET_HIDDEN = """hidden => {
    Object.defineProperty(document, 'hidden', { value: hidden, configurable: true })
    Object.defineProperty(document, 'visibilityState', { value: hidden ? 'hidden' : 'visible', configurable: true })
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))
}"""


def test_the_title_arrives_by_itself_and_is_renamed_in_place(page, api, model):
    naming = Hold()
    model.title = say("Checkout pool exhausted", holds={0: naming})
    name = field(page, "Chat name")
    send(page, "Why is checkout slow?")
    expect(title(page)).to_have_text("Why is checkout slow?")
    title(page).get_by_role("button").click()
    naming.release()
    expect(page).to_have_title(re.compile("^Checkout pool exhausted"))
    name.press("Enter")
    expect(title(page)).to_have_text("Checkout pool exhausted")

    page.keyboard.press("Enter")
    page.keyboard.type("Never mind")
    name.press("Escape")
    page.keyboard.press("Enter")
    name.fill("  ")
    name.press("Enter")
    expect(title(page)).to_have_text("Checkout pool exhausted")

    page.keyboard.press("Enter")
    page.keyboard.insert_text("x" * 61)
    name.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(name).to_have_value("x" * 60)
    name.press("Enter")
    expect(page.get_by_role("navigation", name="Chats")).to_contain_text("x" * 60)

    page.route("**/session/rename", lambda route: route.abort(), times=1)
    title(page).get_by_role("button").click()
    name.fill("<b>Pool</b>")
    answers(page).click()
    expect(page.get_by_text("The server can't be reached")).to_be_visible()
    name.focus()
    expect(name).to_have_value("<b>Pool</b>")
    answers(page).click()
    expect(page).to_have_title(re.compile("^<b>Pool</b>"))
    assert api.get(session_id_of(page))["session"]["session_name"] == "<b>Pool</b>"


def test_feedback_is_refilled_and_the_export_downloads(page, api):
    send(page, "Why?")
    expect(answers(page)).to_have_text("Done.")
    session_id = session_id_of(page)
    helpful, unhelpful = button(page, "Helpful"), button(page, "Not helpful")
    helpful.click()
    expect(helpful).to_have_attribute("aria-pressed", "true")
    assert api.get(session_id)["feedback"]["rating"] == "like"

    unhelpful.click()
    expect(dialog(page).get_by_role("checkbox")).to_have_count(4)
    field(page, "Didn't find the root cause").check()
    field(page, "Off-topic").check()
    field(page, "Details (optional)").fill("It was DNS.")
    confirm(page, "Submit")
    given = {"rating": "dislike", "reasons": ["no_root_cause", "off_topic"], "comment": "It was DNS."}
    assert api.get(session_id)["feedback"] == given

    page.reload()
    expect(unhelpful).to_have_attribute("aria-pressed", "true")
    expect(helpful).to_have_attribute("aria-pressed", "false")
    unhelpful.click()
    expect(dialog(page).get_by_role("checkbox", checked=True)).to_have_count(2)
    expect(field(page, "Details (optional)")).to_have_value("It was DNS.")
    confirm(page, "Remove rating")
    assert api.get(session_id)["feedback"]["rating"] == "none"

    def export():
        with page.expect_download() as downloading:
            button(page, "Export").click()
        assert downloading.value.suggested_filename == f"{session_id}.ndjson"
        return downloading.value.path().read_text()

    whole = export()
    assert whole == api.post("session/export", session_id=session_id).text
    assert [json.loads(line)["type"] for line in whole.splitlines()] == ["session_meta", "user_message", "final_answer"]
    expect(page.get_by_text("The export broke off")).to_have_count(0)
    page.route("**/session/export", lambda route: route.fulfill(body=whole + '{"type":"error","content":"…"}\n'))
    export()
    expect(page.get_by_text("The export broke off")).to_be_visible()


def test_the_header_fits_a_phone_with_all_its_marks(server, model, open_console):
    api = server.member(teams=["Payments platform reliability"])
    api.add_model(model)
    session_id = api.new_session(team_id=api.member.team_ids[0], incognito=True)
    api.ask("A question that is far too long to fit into the header of any phone", session_id=session_id)
    api.call("session/archive", session_id=session_id, archived=True)
    page = open_console(api, **PHONE)
    open_session(page, session_id)
    for mark in ("Payments platform reliability", "Incognito", "Archived"):
        expect(header(page).get_by_title(mark)).to_be_in_viewport()
    expect_to_fit(page)

    header(page).get_by_role("button", name="Context").tap()
    expect(page.get_by_text("Total input")).to_be_in_viewport()
    page.touchscreen.tap(200, 500)
    button(page, "More actions").tap()
    expect(page.get_by_role("menuitem")).to_have_text(["Attach an incident", "Export", "Delete"])
    page.get_by_role("menuitem", name="Delete").tap()
    confirm(page, "Delete")
    assert api.error("session/get", session_id=session_id)[0] == "ResourceNotFound"


def test_a_reply_is_read_only_if_the_tab_is_in_view(page, api):
    session_id = api.new_session()

    def is_unread():
        return api.get(session_id, mark_read=False)["session"]["has_unread"]

    api.send(session_id, "Before opening")
    eventually(is_unread)
    with page.expect_response("**/session/read"):
        open_session(page, session_id)
    assert not is_unread()
    with page.expect_response("**/session/read"):
        api.send(session_id, "While watching")
    expect(answers(page)).to_have_count(2)
    assert not is_unread()

    page.evaluate(SET_HIDDEN, True)
    api.send(session_id, "While away")
    eventually(is_unread)
    with page.expect_response("**/session/get"):
        page.evaluate(SET_HIDDEN, True)  # makes it look now
    expect(answers(page)).to_have_count(3)
    assert is_unread()
    with page.expect_response("**/session/read"):
        page.evaluate(SET_HIDDEN, False)
    assert not is_unread()


def test_the_plan_shows_its_progress_and_pauses_with_the_turn(page, model):
    def plan(*statuses):
        steps = zip(["Read logs", "Check deploys", "Query metrics", "Write up"], statuses, strict=True)
        priorities = ["high", "low", "medium", "medium"]
        todos = [{"content": text, "status": status, "priority": priorities.pop(0)} for text, status in steps]
        return call("write_todos", todos=todos)

    first, second = Hold(), Hold()
    model.script(
        plan("in_progress", "pending", "pending", "pending"),
        Reply(holds={0: first}, calls=[tool_call("glob", pattern=f"*.{number}") for number in range(4)]),
        plan("completed", "cancelled", "in_progress", "pending"),
        say("More later.", holds={0: second}),
    )
    send(page, "Investigate")
    badge, steps = tool_block(page, "/ 4"), page.get_by_role("list", name="Plan").get_by_role("listitem")

    def expect_statuses(*statuses):
        for place, status in enumerate(statuses):
            expect(steps.nth(place).get_by_role("img")).to_have_accessible_name(status)

    expect(badge).to_have_text("Step 1 / 4Read logs")
    badge.click()
    expect(steps).to_have_text(["Read logsHigh", "Check deploysLow", "Query metricsMedium", "Write upMedium"])
    first.release()
    expect(badge).to_have_text("Step 3 / 4Query metrics")
    expect(badge.locator("circle").last).to_have_attribute("stroke-dasharray", "0.5 1")
    expect_statuses("Completed", "Cancelled", "In progress", "Pending")
    second.release()
    expect(badge).to_contain_text("Paused")
    expect_statuses("Completed", "Cancelled", "Paused", "Pending")
    expect(tool_block(page, "5 steps")).to_have_attribute("aria-expanded", "false")
    expect(transcript(page)).not_to_contain_text("write_todos")


def test_compaction_shows_its_progress_and_lowers_the_context(server, model, open_console):
    api = server.member()
    api.add_model(model, context_window=50_000)
    summarizing = Hold()
    model.summary = say("The pool was exhausted.", holds={0: summarizing})
    page = open_console(api)
    send(page, "/compact ")
    expect(transcript(page)).to_contain_text("Conversation history is too short to compact.")
    session_id = session_id_of(page)
    for number in range(3):
        api.ask(f"Question {number}. " + "A long log line. " * 800, session_id=session_id)
    context = header(page).get_by_role("button", name="Context")

    def expect_the_server_s_context():
        tokens = api.get(session_id)["session"]["current_context_tokens"]
        context.hover()
        expect(page.get_by_text(f"{tokens:,} of 50,000 tokens")).to_be_visible()
        expect(context).to_have_text(f"Context {round(tokens / 500) if tokens >= 500 else '<1'}%")
        return tokens

    before = expect_the_server_s_context()
    send(page, "/compact the pool")
    progress = transcript(page).get_by_role("status")
    expect(progress).to_have_text(re.compile(r"^Compacting conversation context…\d+s$"))
    expect(progress.get_by_role("progressbar")).to_have_accessible_name("Part 1 of 1")
    summarizing.release()
    expect(turn(page, "/compact the pool")).to_contain_text("Context compacted.")
    expect(progress).to_have_count(0)
    expect_idle(page)
    assert expect_the_server_s_context() < before
    tool_block(page, "Earlier messages summarized").click()
    expect(transcript(page)).to_contain_text("The pool was exhausted.")

    send(page, "/compact ")
    expect(transcript(page)).to_contain_text("Context does not need compaction.")
    expect(answers(page)).to_have_count(3)
