"""What a reader has begun outlasts a look elsewhere, a Stop and an edit."""

from playwright.sync_api import expect

from tests.browser.console import answers, attach, button, composer, confirm, link, send, staged_files, transcript
from tests.browser.session_page import session_id_of, turn
from tests.support.api import questions
from tests.support.files import present
from tests.support.script import Hold, bash, call, say


def test_staged_files_and_half_an_answer_wait_while_another_page_is_open(page, model):
    asked = [{"question": "Which **region**?", "options": ["eu", "us"]}, {"question": "Since when?"}]
    model.script(call("ask_user", questions=asked))
    send(page, "Why?")
    expect(transcript(page).locator("strong")).to_have_text("region")
    page.get_by_role("radio", name="us").click()
    attach(page, {"keep.log": b"ERROR"})
    expect(staged_files(page)).to_have_count(1)

    link(page, "New chat").click()
    expect(staged_files(page)).to_have_count(0)
    page.go_back()

    expect(staged_files(page)).to_contain_text("keep.log")
    expect(page.get_by_text("Question 2 of 2")).to_be_visible()


def test_a_stopped_replys_quotes_are_checked_and_none_shows_as_markup(page, model):
    text = "True [[1: disk\nfull]] false [[1: on fire]] begun [[1: disk\nand more"
    model.script(bash("echo disk; echo full"), say(text, holds={12: Hold()}))
    send(page, "Why?")
    expect(answers(page)).to_contain_text("begun")
    expect(answers(page)).not_to_contain_text("[[")

    button(page, "Stop").click()

    expect(page.get_by_text("1 of 2 quotes verified")).to_be_visible()
    expect(answers(page)).not_to_contain_text("[[")


def test_editing_a_running_turn_keeps_the_queue(page, api, model):
    model.script(say("Working on it", holds={1: Hold()}), say("For the edit."), say("For the queue."))
    send(page, "first")
    expect(answers(page)).to_have_text("Working")
    send(page, "queued")
    expect(page.get_by_text("1 queued")).to_be_visible()

    button(turn(page, "first"), "Edit").click()
    composer(page).fill("edited")
    button(page, "Send rewind").click()
    confirm(page, "Replace and send")

    expect(answers(page)).to_have_text(["For the edit.", "For the queue."])
    assert questions(api.settle(session_id_of(page))) == ["edited", "queued"]


def test_on_a_phone_back_closes_the_preview_and_stays_in_the_chat(open_console, api, model):
    session_id, _ = present(api, model, {"report.md": "# Cause"})
    page = open_console(api)
    page.locator(f"a[href$='{session_id}']").click()
    page.set_viewport_size({"width": 390, "height": 800})
    button(page, "Preview report.md").click()
    expect(page.get_by_role("heading", name="Cause")).to_be_visible()

    page.evaluate("history.back()")

    expect(page.get_by_role("heading", name="Cause")).to_have_count(0)
    expect(button(page, "Preview report.md")).to_be_visible()
    page.wait_for_url(f"**/{session_id}")
