import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from midwatch.console.pages import BUILT
from tests.browser.console import PASSWORD, PLAIN_HOST, button, composer, field

PATIENCE_MS = 30_000
WHOLE_BROWSERS = ["chromium", "chromium-browser", "google-chrome"]

expect.set_options(timeout=PATIENCE_MS)


# Not for the whole session: Playwright keeps an event loop running, which the async tests can't share.
@pytest.fixture(scope="module")
def browser(request):
    assert (BUILT / "index.html").exists(), "The console has not been built. Run `make setup`."
    # The shell is much cheaper: a whole browser draws its own toolbars for each page that a test opens.
    shell = [] if request.node.get_closest_marker("whole_browser") else ["chromium-headless-shell"]
    chromium = next(filter(None, map(shutil.which, shell + WHOLE_BROWSERS)), None)
    assert chromium, "Chromium is not on PATH."
    flags = [
        "--disable-background-networking",
        "--no-proxy-server",
        f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def new_visitor(browser):
    """Opens a page with cookies of its own. An uncaught error or a breach of the security policy fails the test."""
    contexts, problems = [], []

    def note(message):
        # The browser logs each refused or broken request, and the console's handling of those is under test.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            problems.append(message.text)

    def open_page(url, **options):
        context = browser.new_context(base_url=f"{url}/", **{"locale": "en-US", "timezone_id": "UTC", **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda uncaught: problems.append(str(uncaught.error)))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def open_console(new_visitor):
    """Opens the start page, having joined as the member whose client is given. A member can join only once."""

    def open_page(api, url=None, **options):
        page = new_visitor(url or api.url, **options)
        page.goto(f"join#{api.member.invite_url.partition('#')[2]}")
        field(page, "Your name").fill("On call")
        field(page, "Password").fill(PASSWORD)
        button(page, "Join").click()
        expect(composer(page)).to_be_visible()
        return page

    return open_page


@pytest.fixture
def page(open_console, api):
    return open_console(api)
