"""Plugins → Agents, and a remote agent's task in a chat."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import button, confirm, dialog, field, link, region, row, send
from tests.browser.environments import HOSTILE, markup_in
from tests.browser.session_page import PHONE, open_session
from tests.browser.sidebar import new_team
from tests.browser.tasks import conversation, detail, dispatch_line, line
from tests.browser.test_audit_page import expect_entries
from tests.browser.test_environments_page import expect_names, fits_the_screen, from_menu, refused
from tests.support.a2a import INSTRUCTIONS, delegate
from tests.support.runner import begin
from tests.support.script import say
from tests.support.tasks import await_tasks

pytestmark = pytest.mark.servers

audit = test_accessibility.audit


def identities(page):
    return region(page, "Identity resolution order").get_by_role("definition")


def test_an_agent_is_added_tested_changed_and_deleted(api, page, remote, audit):
    remote.register(api, "taken")
    page.goto("plugins/agents")
    button(page, "Let external agents call Midwatch").click()
    expect(page.get_by_role("main")).to_contain_text(api.call("server/info")["agent_card_url"])
    button(page, "Connect FlashAI observability analysis").click()
    field(page, "FlashAI domain").fill("https://demo.example.com/config?tab=1")
    audit(page, "the page")
    button(page, "Use this template").click()
    expect(field(page, "Name")).to_have_value("flashai-demo")
    expect(field(page, "Card URL")).to_have_value(
        "https://demo.example.com/api/fc-model/a2a/.well-known/agent-card.json"
    )
    expect(dialog(page).get_by_role("switch")).to_have_text(["Skip TLS certificate verification", "Streaming"])
    field(page, "Card URL").fill(remote.url)
    expect(dialog(page).get_by_role("switch")).to_have_text(["Streaming"])
    expect(button(page, "Create")).to_be_disabled()
    field(page, "Scope").select_option(label="Shared")
    expect(identities(page)).to_have_text(["No identity"] * 3)

    field(page, "Name").fill("Taken")
    button(page, "Create").click()
    question = page.get_by_role("dialog", name="Save it with no identity?")
    expect(question).to_be_visible()
    page.keyboard.press("Escape")
    expect(button(page, "Create")).to_be_focused()
    page.keyboard.press("Enter")
    audit(page, "the question")
    button(question, "Save anyway").click()
    expect(refused(page, "Another A2A agent").get_by_label("Name")).to_be_focused()

    field(page, "Name").fill("metrics")
    field(page, "Member authorization").select_option("per_user_oauth")
    expect(identities(page).nth(1)).to_contain_text("Each speaker's own")
    field(page, "Service authorization").select_option("api_key")
    expect(identities(page)).to_contain_text(["never lent the service's", "Service authorization", "by their scope"])
    field(page, "Member authorization").select_option("shared")
    field(page, "Key").fill("service-key")
    field(page, "Header name").fill("X-Key")
    button(page, "Test connection").click()
    expect(region(page, "Connection test")).to_contain_text("JSONRPC")
    expect(dialog(page).get_by_role("list", name="Skills")).to_contain_text("Analyze metrics")
    audit(page, "the form")
    confirm(page, "Create")
    expect(row(page, "flashai-demo")).to_have_count(0)
    expect(row(page, "API key")).to_contain_text("Investigates what Flashcat")
    expect(field(page, "FlashAI domain")).to_be_visible()

    button(page, "metrics").click()
    expect(field(page, "Key")).to_have_attribute("placeholder", "****")
    field(page, "Instructions").fill("---\nsummary: p99 > 1s\n---\nBody")
    expect(dialog(page)).to_contain_text("Summary 8 of 1024 characters")
    expect(dialog(page)).to_contain_text("The summary can't hold < or >.")
    button(page, "Save").click()
    expect(refused(page, "angle brackets").get_by_label("Instructions")).to_be_focused()
    field(page, "Instructions").fill(INSTRUCTIONS)
    field(page, "Card URL").fill(f"{remote.url}/elsewhere")
    button(page, "Save").click()
    expect(field(page, "Key")).to_be_focused()
    field(page, "Card URL").fill(remote.url)
    page.get_by_role("switch", name="Streaming").click()
    confirm(page, "Save")
    (saved,) = (agent for agent in api.call("a2a-agent/list")["items"] if agent["name"] == "metrics")
    assert (saved["streaming"], saved["auth_config"]["header"]) == (False, "X-Key")
    remote.control(reset=True)
    api.call("a2a-agent/test", agent_id=saved["agent_id"])
    assert remote.credentials_seen == {"service-key"}

    page.get_by_role("switch", name="Enable metrics").click()
    expect(row(page, "API key")).to_contain_text("Disabled")
    from_menu(page, "API key", "Audit log")
    expect_entries(page, *(f"A2A agent {done}" for done in ["disabled", "tested", "changed.*Instructions", "added"]))
    page.go_back()
    from_menu(page, "API key", "Delete")
    expect(dialog(page)).to_contain_text("Tasks that it is running will fail")
    confirm(page, "Delete")
    expect_names(page, "taken")


def test_a_member_on_a_phone_only_views_a_shared_agent_but_gives_it_a_key(server, api, open_console, remote, audit):
    member = server.member("member", api.account)
    remote.register(api, HOSTILE, auth_mode="per_user_secret", secret_schema=json.dumps({"header_name": "X-Key"}))
    remote.register(api, "Tickets", team_id=new_team(api, "Payments", member))
    interface = {"url": f"{remote.url}/rpc", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    remote.control(card={"name": HOSTILE, "description": HOSTILE * 3, "supportedInterfaces": [interface]})
    page = open_console(member, **PHONE)
    page.goto("plugins/agents")
    button(page, "Enter key").click()
    field(page, "API key or token").fill("mine")
    confirm(page, "Save")
    expect(row(page, "<img")).to_contain_text("Connected")
    button(page, "Let external agents call Midwatch").click()
    assert fits_the_screen(page)
    audit(page, "the list")

    button(page, "View").click()
    expect(field(page, "Card URL")).to_be_disabled()
    button(page, "Test connection").click()
    expect(region(page, "Connection test")).to_contain_text(HOSTILE)
    expect(markup_in(page)).to_have_count(0)
    assert fits_the_screen(page)
    audit(page, "the read-only form")
    confirm(page, "Close")
    field(page, "Search agents").fill("tick")
    expect_names(page, "Tickets")


def test_a_task_shows_its_trace_its_question_and_its_files(api, model, page, remote, audit):
    remote.register(api)
    model.script(delegate("slow one", "ask", "files", "fail"), say("Asked them."))
    send(page, "Why is it slow?")
    chat = conversation(page)
    expect(dispatch_line(chat, "A2A")).to_contain_text(["In progress", "Awaiting input", "Completed", "Failed"])
    expect(chat).to_contain_text("It failed. The index is missing")
    expect(chat).not_to_contain_text("tokens")
    button(chat, "Preview notes.md").click()
    expect(page.get_by_role("heading", name="Notes", exact=True)).to_be_visible()
    page.keyboard.press("Escape")

    dispatch_line(chat, "Completed").click()
    trace = detail(page).get_by_role("log", name="A2A task's trace")
    expect(button(trace, "Preview p99.csv")).to_be_visible()
    expect(trace.get_by_role("status")).to_have_count(0)  # such as of a workspace that was lost

    dispatch_line(chat, "slow one").click()
    expect(trace).to_contain_text("Reading the metrics")
    expect(button(detail(page), "Stop task")).to_be_visible()
    remote.control(down=True)
    expect(trace).to_contain_text("Midwatch keeps trying")
    audit(page, "an outage")
    remote.control(finish=True)
    remote.control(down=False)
    expect(region(trace, "Answer")).to_contain_text("Done: slow one")
    expect(trace).not_to_contain_text("Midwatch keeps trying")

    dispatch_line(chat, "Awaiting input").click()
    expect(trace).to_contain_text("Which region?")
    field(trace, "Your answer").fill("eu-west")
    field(trace, "Your answer").press("Enter")
    expect(region(trace, "Answer")).to_contain_text("Done: eu-west")
    expect(line(chat, "Done: eu-west")).to_contain_text("A2A")
    audit(page, "an answer")


def test_anyone_in_the_session_continues_or_declines_what_the_agent_asks(
    server, api, model, open_console, remote, audit
):
    member = server.member("member", api.account)
    remote.register(api)
    model.script(delegate("auth one", "auth two"), say("Asked them."))
    session_id = begin(api, "", team_id=new_team(api, "Payments", member))
    await_tasks(api, session_id, "awaiting_authorization", "awaiting_authorization")
    page = open_console(member, **PHONE)
    open_session(page, session_id)
    cards = region(page, "Authorize metrics to continue")
    expect(link(cards.first, "https://example.com/device")).to_have_attribute("href", "https://example.com/device")
    assert fits_the_screen(page)
    audit(page, "the cards")

    button(cards.last, "Decline").click()
    expect(cards).to_have_count(1)
    button(cards, "Continue task").click()
    await_tasks(api, session_id, "completed", "failed")
    dispatch_line(conversation(page), "auth one").click()
    expect(detail(page)).to_contain_text("Resume the agent")
    audit(page, "the trace")
