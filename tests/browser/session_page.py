"""The parts of a session's page."""

from playwright.sync_api import expect

from tests.browser.console import composer, transcript
from tests.support.waiting import eventually

PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}


def open_session(page, session_id):
    page.goto(f"sessions/{session_id}")
    expect(transcript(page)).to_be_visible()


def session_id_of(page):
    return page.url.partition("#")[0].rpartition("/")[2]


def header(page):
    return page.get_by_role("main").locator("header")


def title(page):
    return header(page).get_by_role("heading")


def turns(page):
    return transcript(page).get_by_role("article")


def turn(page, text):
    return turns(page).filter(has=page.get_by_text(text, exact=True))


def question_card(page):
    return page.get_by_role("form", name="Question for you")


def chips(scope):
    return scope.get_by_role("button", name="Evidence")


def copied_by(control):
    """Presses it, and pastes as a person does, which also works over plain HTTP."""
    box, earlier = composer(control.page), "What was copied before"
    box.fill(earlier)
    box.press("ControlOrMeta+A")
    box.press("ControlOrMeta+X")
    control.press("Enter")

    def paste():
        box.press("ControlOrMeta+V")
        text = box.input_value()
        box.clear()
        return text != earlier and text

    return eventually(paste, "the clipboard to change")


def expect_to_fit(page):
    assert transcript(page).evaluate("log => log.parentElement.scrollWidth <= log.parentElement.clientWidth")
    for control in header(page).get_by_role("button").all():
        expect(control).to_be_in_viewport(ratio=0.99)
