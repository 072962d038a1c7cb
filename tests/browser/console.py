"""The console's controls, found as a person finds them: by role and name."""

from playwright.sync_api import expect

PASSWORD = "a long enough password"
PLAIN_HOST = "midwatch.test"
"""The browser resolves this to loopback, but trusts it no more than a LAN address."""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def region(scope, name):
    return scope.get_by_role("region", name=name, exact=True)


def dialog(page):
    """The modal one. A toast has the same role."""
    return page.locator("[role=dialog]:not([aria-modal=false])")


def row(page, text):
    return page.get_by_role("main").get_by_role("listitem").filter(has_text=text)


def transcript(page):
    return page.get_by_role("log")


def answers(page):
    return region(page, "Answer")


def composer(page):
    return field(page, "Message")


def staged_files(page):
    return page.get_by_role("form", name="Write a message").get_by_role("listitem")


def tool_block(page, text):
    return transcript(page).locator("button[aria-expanded]").filter(has_text=text)


def choose_from_menu(page, item, chosen):
    button(page, "Attach").click()
    with page.expect_file_chooser() as choosing:
        page.get_by_role("menuitem", name=item).click()
    choosing.value.set_files(chosen)


def attach(page, files):
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    choose_from_menu(page, "Upload files", chosen)


def send(page, text):
    composer(page).fill(text)
    composer(page).press("Enter")
    expect(composer(page)).to_have_value("")


def expect_idle(page):
    expect(button(page, "Send")).to_be_visible()
    expect(button(page, "Stop")).to_have_count(0)


def confirm(page, name):
    button(dialog(page), name).click()
    expect(dialog(page)).to_have_count(0)


def sign_in(page, email, password=PASSWORD):
    field(page, "Email").fill(email)
    field(page, "Password").fill(password)
    button(page, "Sign in").click()


def lose_cookies(page):
    """Leaves the console first: an open one would notice, and its reload would race with the next navigation."""
    page.goto("about:blank")
    page.context.clear_cookies()
