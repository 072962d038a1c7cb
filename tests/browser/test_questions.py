"""The card on which the agent asks."""

from playwright.sync_api import expect

from tests.browser.console import answers, button, composer, field, region, send, tool_block, transcript
from tests.browser.session_page import PHONE, expect_to_fit, open_session, question_card, session_id_of, turns
from tests.support.api import questions, results
from tests.support.script import Hold, Reply, call, say, tool_call

REGION = {"question": "Which region?", "options": ["eu", "us", "ap"], "required": True}
CHANGES = {"question": "What changed?", "options": ["deploy", "config", "traffic"], "multi": True}
TICKET = {"question": "Which ticket?"}
OTHERS = {"question": "Who else knows?", "options": ["nobody", "support"]}


def ask(*batch):
    return call("ask_user", questions=batch)


def given(page):
    return region(page, "Questions and answers").get_by_role("definition")


def test_a_batch_is_answered_by_keyboard_alone(page, api, model):
    steps = Reply(calls=[tool_call("glob", pattern=f"*.{number}") for number in range(4)])
    model.script(ask(REGION, CHANGES, TICKET, OTHERS), steps)
    send(page, "Why?")
    card = question_card(page)

    def press(*keys, reaching):
        for key in keys:
            page.keyboard.press(key)
        expect(card).to_contain_text(f"Question {reaching} of 4")

    expect(card).to_be_focused()
    expect(button(card, "Skip")).to_have_count(0)
    press("Escape", "Enter", "ArrowLeft", reaching=1)
    press("ArrowRight", reaching=2)
    press("ArrowDown", "ArrowDown", "ArrowDown", "Space", "ArrowUp", "Space", "ArrowUp", "Space", "Space", reaching=2)
    press("Enter", reaching=3)
    press("ArrowLeft", reaching=2)
    expect(card.get_by_role("checkbox", checked=True)).to_have_text(["config", "traffic"])
    press("Enter", reaching=3)
    page.keyboard.type("INC-12")
    field(page, "Your answer").dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    press("ArrowLeft", reaching=3)
    press("Enter", reaching=4)
    press("Escape", reaching=1)
    press("ArrowDown", "ArrowDown", "Enter", reaching=2)
    press("Enter", "Enter", reaching=4)
    page.keyboard.press("Enter")

    expect(answers(page)).to_have_text("Done.")
    expect(composer(page)).to_be_focused()
    expect(tool_block(page, "5 steps")).to_have_attribute("aria-expanded", "false")
    expect(given(page)).to_have_text(["us", "config, traffic", "INC-12", "Skipped"])
    sent = results(api.get(session_id_of(page))["events"])[0]["answers"]
    assert [each["answers"] for each in sent] == [["us"], ["config", "traffic"], ["INC-12"], []]


def test_questions_by_touch_keep_their_answers_through_a_failure_and_can_be_skipped(api, model, open_console):
    taller_than_a_phone = {"question": "Which host?", "options": [f"host-{number}" for number in range(20)]}
    model.script(ask(REGION, CHANGES), ask(taller_than_a_phone))
    session_id = api.new_session()
    api.ask("Why?", session_id=session_id)
    page = open_console(api, **PHONE)
    open_session(page, session_id)
    card = question_card(page)
    expect(button(card, "Next")).to_be_disabled()
    card.get_by_role("radio", name="ap").tap()
    button(card, "Previous question").tap()
    expect(card.get_by_role("radio", checked=True)).to_have_text("ap")
    button(card, "Next question").tap()
    card.get_by_role("checkbox", name="deploy").tap()
    field(page, "Your answer").fill("a feature flag")
    expect_to_fit(page)
    page.route("**/session/answer", lambda route: route.abort(), times=1)
    button(card, "Confirm").tap()
    expect(card.get_by_role("alert")).to_contain_text("can't be reached")
    button(card, "Confirm").tap()
    expect(card.get_by_text("Which host?")).to_be_in_viewport()
    button(card, "Skip").tap()
    expect(answers(page)).to_have_text("Done.")
    expect(given(page)).to_have_text(["ap", "deploy, a feature flag", "Skipped"])


def test_a_new_message_skips_and_of_two_devices_only_the_first_resumes(page, api, model):
    thinking = Hold()
    model.script(Reply(calls=ask(TICKET).calls, holds={0: thinking}), ask(OTHERS), say("Resumed."), say("Noted."))
    send(page, "Why?")
    expect(transcript(page)).to_contain_text("Why?")
    composer(page).fill("Look at the logs")
    thinking.release()
    expect(question_card(page)).to_be_visible()
    expect(composer(page)).to_be_focused()
    page.keyboard.press("Enter")
    expect(question_card(page)).to_contain_text("Who else knows?")
    expect(given(page)).to_have_text(["Skipped by a new message"])

    cut_off = page.context.new_page()
    cut_off.route("**/session/subscribe", lambda route: route.abort())
    open_session(cut_off, session_id_of(page))
    page.get_by_role("radio", name="support").click()
    expect(answers(page)).to_have_text("Resumed.")
    cut_off.get_by_role("radio", name="nobody").click()
    expect(cut_off.get_by_text("your answer went as a message")).to_be_visible()
    cut_off.unroute("**/session/subscribe")
    for tab in (page, cut_off):
        expect(answers(tab)).to_have_text(["Resumed.", "Noted."])
        expect(given(tab)).to_have_text(["Skipped by a new message", "support"])
        expect(question_card(tab)).to_have_count(0)
        expect(turns(tab)).to_have_count(3)
    assert questions(api.get(session_id_of(page))["events"]) == ["Why?", "Look at the logs", "nobody"]
