"""The sidebar's controls."""

import re

from playwright.sync_api import expect

from tests.browser.console import button

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
POLL_MS = 10_000


def chats(page):
    return page.get_by_role("navigation", name="Chats")


def chat_rows(page):
    return chats(page).get_by_role("listitem")


def chat_row(page, name):
    return chat_rows(page).filter(has_text=name)


def expect_chats(page, *names):
    """These and no others, in this order."""
    expect(chat_rows(page)).to_have_text([re.compile(f"^{re.escape(name)}") for name in names])


def next_poll(page):
    """Needs `page.clock.install()` before the page loads. It moves the clock of all the browser's tabs."""
    page.clock.fast_forward(POLL_MS)


def search_box(page):
    return page.get_by_role("searchbox", name="Search chats")


def icon(scope, name):
    return scope.get_by_role("img", name=name, exact=True)


def open_filters(page):
    button(page, "Filter").click()
    return page.get_by_role("dialog", name="Filter")


def choose(panel, group, option):
    panel.get_by_role("group", name=group, exact=True).get_by_role("radio", name=option, exact=True).check()


def named_session(api, name, **fields):
    session_id = api.new_session(**fields)
    api.call("session/rename", session_id=session_id, session_name=name)
    return session_id


def new_team(owner, name, *members):
    person_ids = [each.member.person_id for each in (owner, *members)]
    return owner.call("team/create", team_name=name, person_ids=person_ids)["team_id"]
