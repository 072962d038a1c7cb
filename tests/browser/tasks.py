"""The parts of a session's page that show tasks."""

from tests.browser.console import region
from tests.browser.session_page import header
from tests.support.script import tool_call


def conversation(page):
    return page.get_by_role("log", name="Conversation", exact=True)


def line(scope, text):
    return scope.get_by_role("button").filter(has_text=text)


def dispatch_line(scope, text):
    return scope.locator("button[aria-current]").filter(has_text=text)


def tasks_button(page):
    return header(page).get_by_role("button", name="Tasks")


def group(page, name):
    return region(page, "Tasks").get_by_role("list", name=name, exact=True).locator("> li")


def detail(page):
    return region(page, "Task detail")


def fact(page, name):
    return detail(page).locator(f"dt:text-is('{name}') + dd")


def delegate(prompt):
    return tool_call("agent_dispatch", agent_name="general", prompt=prompt, description=prompt)
