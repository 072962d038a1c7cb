"""The console on the networks that people really have."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.console import (
    PLAIN_HOST,
    answers,
    button,
    composer,
    dialog,
    expect_idle,
    field,
    link,
    region,
    send,
    sign_in,
    tool_block,
    transcript,
)
from tests.conftest import stop_cleanly
from tests.support.proxy import Proxy
from tests.support.script import Hold, bash, say
from tests.support.server import Server

pytestmark = pytest.mark.servers

WORDS = [f"word{number}" for number in range(1, 21)]
WHOLE, FIRST_HALF = " ".join(WORDS), " ".join(WORDS[:10])


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    proxy = Proxy(path="/sre", idle_seconds=5)
    server = Server(tmp_path_factory.mktemp("proxied"), MIDWATCH_PUBLIC_URL=proxy.url).start()
    proxy.target_port = server.port
    yield proxy, server
    proxy.close()
    stop_cleanly(server)


@pytest.fixture
def behind_proxy(proxied, model):
    """The proxy, and the owner of a new account on the server behind it."""
    proxy, server = proxied
    owner = server.member()
    owner.add_model(model)
    return proxy, owner


def test_a_reload_at_word_ten_shows_all_twenty_once(page, model):
    halfway, almost = Hold(), Hold()
    model.script(say(WHOLE, holds={10: halfway, 19: almost}))
    send(page, "Count")
    expect(answers(page)).to_have_text(FIRST_HALF)
    page.reload()
    expect(answers(page)).to_have_text(FIRST_HALF)
    halfway.release()
    expect(answers(page)).to_have_text(" ".join(WORDS[:19]))
    almost.release()
    expect_idle(page)
    expect(answers(page)).to_have_text([WHOLE])


def test_a_run_outlives_a_proxy_s_idle_limit_and_its_cuts(behind_proxy, open_console, model):
    proxy, owner = behind_proxy
    page = open_console(owner, proxy.url)
    halfway, almost = Hold(), Hold()
    model.script(bash("sleep 10; echo woke"), say(WHOLE, holds={10: halfway, 19: almost}))

    def cut_and_resume():
        with page.expect_response("**/session/subscribe"):
            proxy.cut_connections()

    with page.expect_response("**/session/subscribe"):
        send(page, "Wait for it")
    expect(tool_block(page, "Initialized session")).to_be_visible()
    cut_and_resume()
    expect(answers(page)).to_have_text(FIRST_HALF)
    cut_and_resume()
    halfway.release()
    expect(answers(page)).to_have_text(" ".join(WORDS[:19]))
    almost.release()
    expect_idle(page)
    expect(answers(page)).to_have_text([WHOLE])
    tool_block(page, "sleep 10").click()
    expect(field(page, "Output").locator("pre")).to_contain_text("woke")


def test_eight_tabs_each_watch_a_running_turn_and_none_hangs(page, api, model):
    hold = Hold()
    model.script(*[say(WHOLE, holds={10: hold})] * 8)
    tabs = [page, *(page.context.new_page() for _ in range(7))]
    for tab in tabs:
        session_id = api.new_session()
        api.send(session_id, "Count")
        tab.goto(f"sessions/{session_id}")
        expect(answers(tab)).to_have_text(FIRST_HALF)
    assert {tab.evaluate("document.visibilityState") for tab in tabs} == {"visible"}

    send(tabs[-1], "And then?")
    expect(region(tabs[-1], "Queued messages")).to_contain_text("And then?")
    hold.release()
    for tab in tabs[:-1]:
        expect(answers(tab)).to_have_text([WHOLE])
    expect(answers(tabs[-1])).to_have_text([WHOLE, "Done."])


def test_the_console_says_when_it_is_cut_off_and_catches_up_afterwards(behind_proxy, open_console, model):
    proxy, owner = behind_proxy
    page = open_console(owner, proxy.url)
    hold = Hold()
    model.script(say(WHOLE, holds={10: hold}))
    send(page, "Count")
    expect(answers(page)).to_have_text(FIRST_HALF)
    page.route("**/session/subscribe", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    proxy.cut_connections()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    hold.release()
    owner.settle(page.url.rpartition("/")[2])
    page.unroute("**/session/subscribe")
    expect(answers(page)).to_have_text([WHOLE])
    expect(page.get_by_text("Reconnecting")).to_have_count(0)
    expect_idle(page)


def test_sending_and_copying_work_over_plain_http(server, api, open_console):
    page = open_console(api, f"http://{PLAIN_HOST}:{server.port}")
    assert page.evaluate("[crypto.randomUUID, navigator.clipboard, navigator.locks]") == [None] * 3

    def expect_to_paste(text):
        composer(page).press("ControlOrMeta+V")
        expect(composer(page)).to_have_value(text)

    send(page, "Why?")
    button(page, "Copy answer").click()
    expect_to_paste("Done.")

    link(page, "Settings").click()
    link(page, "API keys").click()
    button(page, "New key").click()
    field(page, "Name").fill("Pipeline")
    button(page, "Create").click()
    key = dialog(page).locator("code").inner_text()
    button(page, "Copy").click()
    button(page, "Done").click()
    link(page, "New chat").click()
    expect_to_paste(key)


def test_everything_works_under_a_path(behind_proxy, open_console):
    proxy, owner = behind_proxy
    page = open_console(owner, proxy.url)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    send(page, "Why?")
    expect(page).to_have_url(re.compile(f"^{proxy.url}/sessions/"))
    deep_link = page.url
    page.reload()
    expect(answers(page)).to_have_text("Done.")

    page.get_by_role("button", name="On call").click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page).to_have_url(f"{proxy.url}/login")
    page.goto(deep_link)
    sign_in(page, owner.call("me/get")["email"])
    expect(transcript(page)).to_contain_text("Why?")
    expect(page).to_have_url(deep_link)
    assert [url for url in requested if not url.startswith(f"{proxy.url}/")] == []
