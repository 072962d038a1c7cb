"""The card on which a person approves a command, with a real runner behind it."""

import pytest
from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import answers, button, composer, expect_idle, field, link, send, tool_block
from tests.browser.environments import HOSTILE, approval_card, approval_records, environment_mark, markup_in
from tests.browser.session_page import PHONE, expect_to_fit, open_session, session_id_of, turns
from tests.browser.sidebar import new_team
from tests.browser.tasks import conversation, delegate, detail, dispatch_line, group, tasks_button
from tests.support.runner import begin
from tests.support.script import Reply, bash, say, tool_call
from tests.support.tasks import await_reports, await_tasks, cast

pytestmark = pytest.mark.servers

audit = test_accessibility.audit

COUNT = "echo ran >> runs"


def runs(runner, session_id):
    path = runner.workspace(session_id) / "runs"
    return path.read_text().count("ran") if path.exists() else 0


def test_a_command_is_denied_approved_remembered_and_passed_over(api, model, new_runner, page, audit):
    runner = new_runner(api, name="prod-eu", rules='permission:\n  "touch *": ask').start()
    disguised = f"touch 'safe\u202e\u200b{HOSTILE}'\nmkdir made"
    first = Reply(calls=[tool_call("bash", command=command) for command in (disguised, "uname")])
    model.script(first, bash(COUNT), bash(COUNT), bash(COUNT), say("Counted."))
    send(page, "Go")
    card = approval_card(page)
    expect(card.get_by_role("figure")).to_have_text(f"touch 'safeU+202EU+200B{HOSTILE}' mkdir made")
    expect(card).to_contain_text("On the runner prod-eu")
    expect(card).to_contain_text("invisible or direction-changing characters")
    expect(card.get_by_role("listitem")).to_contain_text(["Matches the rule touch *", "mkdir made Not a known"])
    assert not {"\u202e", "\u200b"} & set(card.inner_text())
    expect(tool_block(page, "uname")).to_contain_text("Waiting its turn")
    expect(link(page, "1 chat needs you")).to_be_visible()
    expect(composer(page)).to_be_focused()
    expect(composer(page)).to_have_attribute("placeholder", "Decide above, or write to skip it")
    audit(page, "approval")
    session_id = session_id_of(page)

    button(card, "Deny…").click()
    expect(field(page, "Reason (optional)")).to_be_focused()
    page.keyboard.type(f"Not in the freeze {HOSTILE}")
    audit(page, "denying")
    page.keyboard.press("Enter")
    expect(card.get_by_role("figure")).to_have_text(COUNT)
    assert "Not in the freeze" in model.requests[1].messages[-2].text

    # The second click of a pair, as it would land on a card that has just replaced another.
    button(card, "Approve").dispatch_event("click", {"detail": 2})
    page.route("**/session/answer", lambda route: route.abort(), times=1)
    button(card, "Approve").click()
    expect(card.get_by_role("alert")).to_contain_text("can't be reached")
    assert runs(runner, session_id) == 0
    button(card, "Approve").click()
    expect(approval_records(page)).to_have_count(2)
    card.get_by_role("checkbox", name="Don't ask again in this chat for > runs").check()
    assert runs(runner, session_id) == 1
    button(card, "Approve").click()
    expect(answers(page)).to_have_text("Counted.")
    assert [path.name for path in runner.workspace(session_id).iterdir()] == ["runs"]
    assert runs(runner, session_id) == 3
    page.reload()
    expect(approval_records(page)).to_contain_text(
        [f"Not in the freeze {HOSTILE}", "Approved by On call", "Also approved for this chat: > runs"]
    )
    expect(markup_in(page)).to_have_count(0)

    environment_mark(page).click()
    expect(button(page, "Ask again for > runs")).to_be_visible()
    audit(page, "patterns")
    button(page, "Ask again for > runs").click()
    expect(environment_mark(page)).to_have_accessible_name("Environment: prod-eu")
    page.keyboard.press("Escape")
    model.script(bash(COUNT), say("As you wish."))
    send(page, "Once more")
    expect(card).to_be_visible()
    send(page, "Never mind")
    expect(approval_records(page).last).to_contain_text("Skipped by a new message")
    expect(answers(page).last).to_have_text("As you wish.")
    assert runs(runner, session_id) == 3


def test_a_subagents_subagent_asks_in_the_root_and_only_some_may_approve(
    server, api, model, new_runner, open_console, audit
):
    runner = new_runner(api, name="prod-eu").start()
    cast(
        model,
        go=[Reply(calls=[delegate("Survey")])],
        Survey=[Reply(calls=[delegate("Count")])],
        Count=[bash(COUNT), say("Counted.")],
    )
    session_id = begin(api, runner.id, team_id=new_team(api, "Payments"))
    await_tasks(api, session_id, "running", "awaiting_authorization")

    outsider = open_console(server.member("member", api.account))
    open_session(outsider, session_id)
    tasks_button(outsider).click()
    listed = approval_card(group(outsider, "Needs you"))
    expect(listed).to_contain_text("Only the chat's creator, its team, or an owner or admin can approve")
    expect(button(listed, "Approve")).to_be_disabled()
    expect(button(listed, "Deny…")).to_be_enabled()
    audit(outsider, "a subagent's approval")

    runner.stop()
    runner.await_status("offline")
    page = open_console(api, **PHONE)
    open_session(page, session_id)
    card = approval_card(conversation(page))
    expect(conversation(page)).to_contain_text("From its subagent “Count”")
    expect(card).to_contain_text("The runner prod-eu is offline")
    expect(button(card, "Approve")).to_be_disabled()
    expect_to_fit(page)
    audit(page, "on a phone")
    runner.start()
    button(card, "Approve").tap()
    expect(dispatch_line(page, "Survey")).to_contain_text("Completed")
    for tab in (page, outsider):
        expect(approval_card(tab)).to_have_count(0)
    assert runs(runner, session_id) == 1


def test_what_an_unattended_session_needed_is_decided_afterwards(api, model, new_runner, page, audit):
    runner = new_runner(api).start()
    cast(
        model,
        go=[bash(COUNT), bash("mkdir made"), Reply(calls=[delegate("Count")])],
        Count=[bash(f"{COUNT}; {COUNT}"), say("I needed to count.")],
    )
    session_id = begin(api, runner.id, entry_kind="automation")
    await_reports(api, session_id, 1)
    open_session(page, session_id)
    cards, records = approval_card(conversation(page)), approval_records(conversation(page))
    expect(cards).to_contain_text(["went on without doing this"] * 2)
    audit(page, "unattended")
    count = turns(page).count()

    button(cards.last, "Deny…").click()
    button(cards.last, "Deny").click()
    expect(records).to_contain_text(["Denied by On call"])
    page.reload()
    expect(records).to_contain_text(["Denied by On call"])
    expect(turns(page)).to_have_count(count)
    expect_idle(page)

    button(cards, "Approve and continue").click()
    expect(records).to_contain_text(["Approved by On call", "Denied by On call"])
    expect(turns(page)).to_have_count(count + 1)
    api.settle(session_id)
    assert (runs(runner, session_id), (runner.workspace(session_id) / "made").exists()) == (1, False)

    dispatch_line(page, "Count").click()
    button(approval_card(detail(page)), "Approve and continue").click()
    expect(approval_records(detail(page))).to_contain_text("Approved by On call")
    api.settle(session_id)
    assert runs(runner, session_id) == 3
