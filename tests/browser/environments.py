"""The controls that choose and show where a session runs."""

from tests.browser.console import region
from tests.browser.session_page import header

HOSTILE = "<img src=x onerror=alert(1)>"


def selector(page):
    return page.get_by_role("form", name="Write a message").get_by_role("button", name="Environment:")


def option(page, name):
    return page.get_by_role("menuitemradio").filter(has=page.get_by_text(name, exact=True))


def choose(page, name):
    selector(page).click()
    option(page, name).click()


def environment_mark(page):
    return header(page).get_by_role("button", name="Environment:")


def approval_card(scope):
    return region(scope, "Approval needed")


def approval_records(scope):
    return scope.get_by_role("group", name="Approval", exact=True)


def markup_in(page):
    return page.locator("img[src=x]")
