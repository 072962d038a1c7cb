"""Choosing where a session runs, and what happens when that place goes away."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import answers, button, composer, confirm, dialog, field, send
from tests.browser.environments import HOSTILE, choose, environment_mark, markup_in, option, selector
from tests.browser.session_page import PHONE, expect_to_fit, open_session, session_id_of
from tests.browser.sidebar import new_team
from tests.browser.test_start import choose_team
from tests.support.api import questions
from tests.support.runner import begin

pytestmark = pytest.mark.servers

audit = test_accessibility.audit


def bound_to(api, page):
    bound = api.get(session_id_of(page))["session"]["bound_environment"]
    return bound["kind"], bound["id"]


def test_the_first_message_fixes_the_choice_and_an_offline_runner_holds_the_draft(api, new_runner, open_console, audit):
    payments, search = new_team(api, "Payments"), new_team(api, "Search")
    runner = new_runner(api, name=HOSTILE, team_id=payments).start()
    new_runner(api, name="Unborn")
    api.call("environment/create", name="Lab", kind="cloud", team_id=search)
    page = open_console(api)
    sent = []
    page.on("request", lambda request: request.url.endswith("session/message") and sent.append(request.post_data_json))

    choose(page, "Lab")
    choose_team(page, "Personal", "Payments")
    expect(selector(page)).to_have_text("Auto")
    selector(page).click()
    names = [re.compile(f"^{re.escape(name)}") for name in ("Auto", "Sandbox", HOSTILE, "UnbornNever connected")]
    expect(page.get_by_role("menuitemradio")).to_have_text(names)
    expect(option(page, "Unborn")).to_be_disabled()
    audit(page, "selector")
    option(page, HOSTILE).click()

    def hold_and_release(text):
        composer(page).fill(text)
        runner.stop()
        runner.await_status("offline")
        composer(page).press("Enter")
        expect(page.get_by_text(f"The runner {HOSTILE} is offline")).to_be_visible()
        expect(button(page, "Send")).to_be_disabled()
        page.reload()
        expect(page.get_by_text(f"The runner {HOSTILE} is offline")).to_be_visible()
        tried = len(sent)
        composer(page).press("Enter")
        audit(page, f"blocked at {text}")
        assert len(sent) == tried
        runner.start()
        expect(button(page, "Send")).to_be_enabled()
        expect(page.get_by_text("is offline")).to_have_count(0)
        button(page, "Send").click()

    hold_and_release("first")
    expect(answers(page)).to_have_count(1)
    expect(environment_mark(page)).to_have_text(HOSTILE)
    expect(selector(page)).to_have_count(0)
    assert (sent[-1]["environment_id"], bound_to(api, page)) == (runner.id, ("byoc", runner.id))
    hold_and_release("second")
    expect(answers(page)).to_have_count(2)
    expect(markup_in(page)).to_have_count(0)
    assert not {"environment_id", "environment_kind"} & set(sent[-1])
    assert questions(api.get(session_id_of(page))["events"]) == ["first", "second"]

    page.goto("")
    expect(selector(page)).to_have_text("Auto")
    choose(page, "Sandbox")
    send(page, "third")
    expect(environment_mark(page)).to_have_text("Sandbox")
    assert bound_to(api, page) == ("cloud", "")

    page.goto("")
    choose(page, HOSTILE)
    api.call("environment/delete", environment_id=runner.id)
    selector(page).click()
    expect(page.get_by_text("The environment that you chose is no longer available")).to_be_visible()
    page.get_by_role("menuitem", name="Manage environments").click()
    expect(page).to_have_url(re.compile("/settings/environments$"))


def test_a_fork_suggests_its_sources_environment_and_says_why_it_cannot(server, api, new_runner, open_console, audit):
    payments, _ = new_team(api, "Payments"), new_team(api, "Search")
    runner = new_runner(api, name="payments-prod-eu-west-1", team_id=payments).start()
    lab = api.call("environment/create", name="Lab", kind="cloud")["environment_id"]
    source = begin(api, runner.id, team_id=payments)
    api.settle(source)
    page = open_console(api, **PHONE)

    def expect_suggested(on, label, reason=None):
        expect(field(on, "Environment").locator("option:checked")).to_contain_text(label)
        if reason:
            expect(field(on, "Environment")).to_have_accessible_description(re.compile(reason))

    open_session(page, source)
    button(page, "Fork").tap()
    expect_suggested(page, runner.name)
    field(page, "Scope").select_option(label="Search")
    expect_suggested(page, "Auto", "belongs to another team")
    audit(page, "fork")
    field(page, "Scope").select_option(label="Payments")
    confirm(page, "Confirm")
    expect(page.get_by_role("button", name="Forked from conversation")).to_be_visible()
    expect_to_fit(page)
    assert bound_to(api, page) == ("byoc", runner.id)

    outsider = open_console(server.member("member", api.account))
    open_session(outsider, source)
    composer(outsider).fill("Let me in")
    expect(outsider.get_by_text("belongs to a team that you aren't in")).to_be_visible()
    expect(button(outsider, "Send")).to_be_disabled()
    button(outsider, "Fork into another environment").click()
    expect_suggested(outsider, "Auto", "a team that you aren't in")

    # An admin may use it from outside its team, although their lists leave it out.
    api.call("team/update", team_id=payments, person_ids=[])
    runner.stop()
    runner.await_status("offline")
    open_session(page, source)
    button(page, "Fork into another environment").tap()
    expect_suggested(page, "Auto", "is offline")
    expect(dialog(page).get_by_role("option", name=runner.name)).to_be_disabled()
    api.call("team/update", team_id=payments, person_ids=[api.member.person_id])
    api.call("environment/delete", environment_id=runner.id)
    expect_suggested(page, "Auto", "has been deleted")
    field(page, "Environment").select_option(label="Lab · Sandbox template")
    confirm(page, "Confirm")
    expect(environment_mark(page)).to_have_text("Lab")
    assert bound_to(api, page) == ("cloud", lab)
