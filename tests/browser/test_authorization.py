"""The cards on which a member gives their own credential, and OAuth's way back into the console."""

import json
import time

import pytest
from playwright.sync_api import expect

from tests.browser import test_accessibility, test_connections
from tests.browser.console import answers, button, confirm, dialog, field, link, region, row, send, sign_in
from tests.browser.environments import approval_card
from tests.browser.session_page import PHONE, expect_to_fit, open_session
from tests.browser.sidebar import new_team
from tests.browser.tasks import conversation, delegate, dispatch_line
from tests.support.mcp import consent, search, use
from tests.support.script import Reply, say
from tests.support.tasks import await_reports, cast

audit = test_accessibility.audit
proxied = test_connections.proxied
behind_proxy = test_connections.behind_proxy


def card(scope):
    return region(scope, "Authorize Ops to continue")


def records(page):
    return page.get_by_role("group", name="Authorization", exact=True)


def popup_of(control):
    with control.page.context.expect_page() as opening:
        control.click()
    expect(button(opening.value, "Allow")).to_be_visible()
    assert opening.value.evaluate("window.opener") is None
    return opening.value


def allow(popup):
    with popup.expect_event("close"):
        button(popup, "Allow").click(no_wait_after=True)


@pytest.mark.servers
def test_a_subagent_gets_a_key_and_then_an_approval_from_one_member(server, api, model, open_console, new_mcp, audit):
    peer, member = new_mcp(), server.member("member", api.account)
    peer.keys = {"right"}
    schema = json.dumps({"header_name": "X-Key", "help_url": f"{peer.origin}/keys"})
    server_id = peer.register(api, auth_mode="per_user_secret", secret_schema=schema)
    child = [search("Ops restart"), use("restart_service", service="api"), say("Restarted.")]
    cast(model, go=[Reply(calls=[delegate("child")]), say("Asked.")], child=child)
    session_id = member.new_session(team_id=new_team(api, "Payments", member))
    page, other = open_console(member, **PHONE), open_console(api)
    member.send(session_id, "go")
    for each in (page, other):
        open_session(each, session_id)

    def give(key):
        button(card(page), "Enter key").click()
        expect(field(page, "API key or token")).to_be_focused()
        page.keyboard.type(key)
        page.keyboard.press("Enter")

    expect(card(other)).to_contain_text("Waiting for On call")
    expect(card(other).locator("button")).to_have_count(0)
    expect(dispatch_line(conversation(page), "child")).to_contain_text("Awaiting authorization")
    expect(card(page)).to_contain_text(f"Your credential goes to {peer.origin.removeprefix('http://')}")
    expect(link(card(page), "How do I get a key?")).to_be_visible()
    give("wrong")
    expect(card(page)).to_contain_text("The service refused the key")
    audit(page, "a refused key")
    expect_to_fit(page)
    give("right")

    expect(approval_card(other)).to_contain_text("only they can approve it")
    expect(button(other, "Approve")).to_be_disabled()
    member.call("credential/revoke", resource_id=server_id)
    button(approval_card(page), "Approve").click()
    button(card(page), "Decline").click()
    await_reports(member, session_id, 1)
    assert peer.restarted == []
    dispatch_line(conversation(other), "child").click()
    expect(records(other)).to_contain_text(["Authorized by", "Authorized by", "Declined by"])


@pytest.mark.servers
def test_oauth_resumes_a_call_under_a_sub_path(behind_proxy, open_console, model, new_mcp, audit):
    (proxy, owner), peer = behind_proxy, new_mcp(oauth=True)
    peer.register(owner)
    page = open_console(owner, proxy.url)
    model.script(search("Ops whoami"), use("whoami"), say("Known."))
    send(page, "Who am I?")

    popup = popup_of(button(card(page), "Authorize"))
    button(popup, "Deny").click()
    expect(popup.get_by_role("heading")).to_have_text("The authorization didn't go through")
    expect(popup.get_by_role("alert")).to_contain_text("access_denied")
    assert popup.url.startswith(f"{proxy.url}/oauth/")
    audit(popup, "a denial")
    popup.close()

    allow(popup_of(button(card(page), "Authorize")))
    expect(button(card(page), "Continue task")).to_be_visible()
    page.reload()
    expect(button(card(page), "Continue task")).to_be_visible()
    audit(page, "authorized")
    assert len(model.requests) == 1
    button(card(page), "Continue task").click()
    expect(answers(page)).to_have_text("Known.")
    assert "You are ada" in model.requests[-1].last.text
    expect(records(page)).to_contain_text(["Authorized by On call"])


@pytest.mark.servers
def test_oauth_without_a_popup_signed_out_and_too_late(behind_proxy, open_console, model, new_visitor, new_mcp):
    (proxy, api), peer = behind_proxy, new_mcp(oauth=True)
    server_id = peer.register(api, auth_mode="shared")
    page = open_console(api, proxy.url)
    page.goto("plugins/mcp")
    button(page, "Edit").click()
    field(page, "Member authorization").select_option("per_user_oauth")
    expect(dialog(page).get_by_role("switch")).to_have_text(["Allow OAuth over HTTP"])
    button(page, "Test connection").click()
    expect(dialog(page)).to_contain_text("Your own credential is needed")
    confirm(page, "Save")
    page.evaluate("() => { window.open = () => null }")
    button(row(page, "Ops"), "Authorize").click()
    expect(field(page, "Connect from").locator("option")).to_have_text(["Sandbox"])
    button(dialog(page), "Authorize").click()
    expect(dialog(page)).to_contain_text("The window was blocked")
    popup = popup_of(link(page, "Open the authorization page"))
    button(popup, "Allow").click(no_wait_after=True)
    expect(dialog(page)).to_have_count(0)
    expect(row(page, "Ops")).to_contain_text("Connected")

    # The router would rewrite each of these.
    address = consent(api.call("credential/oauth/start", resource_id=server_id)["url"]) + "&n=1e3&q=%22a%22&s=a%20b&e"
    visitor = new_visitor(proxy.url)
    visitor.goto(address)
    with visitor.expect_request("**/credential/oauth/finish") as finishing:
        sign_in(visitor, api.call("me/get")["email"])
    assert finishing.value.post_data_json == {"callback_url": address}
    expect(visitor.get_by_role("heading")).to_have_text("Ops is authorized")

    peer.authority.forget_grants()
    model.script(search("Ops whoami"))
    link(page, "New chat").click()
    send(page, "Who am I?")
    expect(card(page).locator("button")).to_have_text(["Decline", "Authorize"])
    page.clock.set_fixed_time(time.time() + 3600)
    page.reload()
    expect(card(page)).to_contain_text("The authorization link has expired")
    expect(card(page).locator("button")).to_have_text(["Decline"])
