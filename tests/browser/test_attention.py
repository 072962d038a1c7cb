"""How a chat that waits for an answer gets a person's attention."""

import pytest
from playwright.sync_api import expect

from tests.browser.console import PLAIN_HOST, button, composer, link
from tests.browser.sidebar import PHONE, chat_row, expect_chats, icon, named_session, next_poll, search_box
from tests.support.script import call

pytestmark = [pytest.mark.whole_browser, pytest.mark.servers]

# The browser's own notifications, with a record kept. Only its prompt, which no test can click, is stood in for.
WATCH_NOTIFICATIONS = """
window.notifications = []
window.requests = []
window.Notification = class extends Notification {
    constructor(...given) { super(...given); notifications.push(this) }
    close() { this.closed = true; super.close() }
    static async requestPermission() {
        requests.push(window.event?.type)
        await allowNotifications()
        return super.requestPermission()
    }
}"""
# A headless browser's tabs are all visible.
HIDE = """() => {
    Object.defineProperties(document, {hidden: {value: true}, visibilityState: {value: 'hidden'}})
    document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))
}"""


def ask_a_question(api, model, session_id):
    model.script(call("ask_user", questions=[{"question": "Which region?"}]))
    api.ask("Look into it", session_id=session_id)


def notified(*tabs):
    return sorted(body for tab in tabs for body in tab.evaluate("notifications.map(each => each.body)"))


def test_hidden_tabs_notify_once_for_each_question_whatever_the_search(page, api, model):
    context = page.context
    context.expose_function("allowNotifications", lambda: context.grant_permissions(["notifications"]))
    context.add_init_script(WATCH_NOTIFICATIONS)
    page.clock.install()
    outage, private = named_session(api, "Checkout outage"), named_session(api, "Private matter", incognito=True)
    ask_a_question(api, model, outage)
    page.reload()
    expect(icon(chat_row(page, "Checkout outage"), "Needs you")).to_be_visible()
    expect(page).to_have_title("(1) Needs you · New chat · Midwatch")
    assert page.evaluate("[requests, notifications]") == [[], []]

    button(page, "Notify me when a chat needs me").click()
    expect(button(page, "Notify me when a chat needs me")).to_have_count(0)
    page.wait_for_function("() => notifications.length")
    assert page.evaluate("requests") == ["click"]

    tabs = [page, context.new_page(), context.new_page()]
    for tab in tabs:
        if tab is not page:
            tab.goto("./")
        search_box(tab).fill("something else")
        expect_chats(tab)
        expect(link(tab, "1 chat needs you")).to_be_visible()
        tab.evaluate(HIDE)

    # A poll that fails while the tab is hidden must not be the last.
    context.route("**/session/list", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    with page.expect_response(lambda response: response.status == 502):
        next_poll(page)
    context.unroute_all(behavior="wait")

    ask_a_question(api, model, outage)
    ask_a_question(api, model, private)
    next_poll(page)
    for tab in tabs:
        expect(tab).to_have_title("(2) Needs you · New chat · Midwatch")
    api.ask("Never mind", session_id=private)
    next_poll(page)
    for tab in tabs:
        expect(tab).to_have_title("(1) Needs you · New chat · Midwatch")
    assert notified(*tabs) == ["An incognito chat", "Checkout outage", "Checkout outage"]

    still_shown = "notifications.filter(each => !each.closed)"
    [teller] = [tab for tab in tabs for _ in range(tab.evaluate(f"{still_shown}.length"))]
    teller.evaluate(f"{still_shown}[0].dispatchEvent(new Event('click'))")
    expect(teller).to_have_url(f"{api.url}/sessions/{outage}")


def test_no_notification_for_the_chat_in_view_nor_once_they_are_switched_off(api, model, open_console):
    page = open_console(api, permissions=["notifications"])
    page.add_init_script(WATCH_NOTIFICATIONS)
    page.clock.install()
    watched, other = named_session(api, "Watched"), named_session(api, "Other")
    page.goto(f"sessions/{watched}")
    expect(composer(page)).to_be_visible()
    ask_a_question(api, model, watched)
    expect(page).to_have_title("(1) Needs you · Watched · Midwatch")

    link(page, "Settings").click()
    switch = page.get_by_role("switch", name="Tell me when a chat needs an answer, an approval or authorization")
    switch.uncheck()
    ask_a_question(api, model, other)
    next_poll(page)
    expect(link(page, "2 chats need you")).to_be_visible()
    assert notified(page) == []
    switch.check()
    page.wait_for_function("() => notifications.length")
    assert notified(page) == ["Other"]

    for name in ["Other", "Watched"]:
        link(page, "2 chats need you").click()
        expect(page).to_have_title(f"(2) Needs you · {name} · Midwatch")
    for session_id in [watched, other]:
        api.ask("Never mind", session_id=session_id)
    next_poll(page)
    expect(page).to_have_title("Watched · Midwatch")
    expect(icon(page, "Needs you")).to_have_count(0)


def test_a_phone_with_no_notifications_on_plain_http_still_shows_the_question(server, api, model, open_console):
    page = open_console(api, f"http://{PLAIN_HOST}:{server.port}", **PHONE)
    page.add_init_script("delete window.Notification")
    ask_a_question(api, model, named_session(api, "Checkout outage"))
    page.goto("settings")
    expect(page).to_have_title("(1) Needs you · Profile · Midwatch")
    expect(page.get_by_role("switch")).to_be_disabled()
    expect(page.get_by_text("This browser can't show notifications here")).to_be_visible()
    icon(button(page, "Open sidebar"), "Needs you").tap()
    expect(link(page, "1 chat needs you")).to_be_visible()
    expect(button(page, "Notify me when a chat needs me")).to_have_count(0)
