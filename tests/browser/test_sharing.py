"""A share link, from copying it to its end."""

import re

from playwright.sync_api import expect

from tests.browser.console import (
    PLAIN_HOST,
    answers,
    button,
    composer,
    confirm,
    field,
    lose_cookies,
    send,
    sign_in,
    transcript,
)
from tests.browser.session_page import chips, copied_by, header, open_session, question_card, session_id_of, title
from tests.support.script import Hold, bash, call, say


def test_a_link_survives_signing_in_is_read_only_forks_and_ends_when_revoked(server, api, model, open_console):
    url = f"http://{PLAIN_HOST}:{server.port}"
    model.script(bash("echo pool exhausted"), say("The pool [[1: pool exhausted]]"))
    page = open_console(api, url)
    send(page, "Why?")
    expect(chips(page)).to_have_count(1)
    source = session_id_of(page)

    def copy_link():
        expect(button(page, "Copy share link")).to_be_enabled()
        return copied_by(button(page, "Copy share link"))

    expect(button(page, "Remove share")).to_have_count(0)
    link = copy_link()
    expect(page.get_by_text("Share link copied")).to_be_visible()
    assert re.fullmatch(rf"{url}/sessions/{source}#share_token=[\w-]+", link)
    assert copy_link() == link

    colleague = server.member("member", api.account)
    guest = open_console(colleague, url)
    lose_cookies(guest)
    guest.goto(link)
    sign_in(guest, colleague.call("me/get")["email"])
    expect(guest.get_by_text("This is a read-only shared session")).to_be_visible()
    expect(guest).to_have_url(link)
    expect(composer(guest)).to_have_count(0)
    expect(header(guest).get_by_role("button")).to_have_text(["Sandbox", re.compile("Context")])
    expect(transcript(guest).get_by_role("button", name=re.compile("^(Edit|Retry)$"))).to_have_count(0)
    chips(guest).click()
    expect(guest.locator("mark")).to_have_text("pool exhausted")
    guest.keyboard.press("Escape")

    button(guest, "Fork into a new session").click()
    confirm(guest, "Confirm")
    send(guest, "And now?")
    expect(answers(guest)).to_have_count(2)
    fork = session_id_of(guest)
    divider = guest.get_by_role("button", name="Forked from conversation")
    divider.click()
    expect(guest).to_have_url(re.compile(f"^{re.escape(link)}&turn="))

    model.script(call("ask_user", questions=[{"question": "Which region?"}]), say("One two three", holds={2: Hold()}))
    send(page, "Go on")
    expect(transcript(guest)).to_contain_text("Which region?Waiting for an answer")
    expect(question_card(guest)).to_have_count(0)
    send(page, "Never mind")
    expect(answers(guest).last).to_have_text("One two")
    button(page, "Remove share").click()
    expect(page.get_by_text("Share removed")).to_be_visible()
    expect(guest.get_by_text("This link doesn't work")).to_be_visible()
    expect(transcript(guest)).to_have_count(0)
    expect(button(page, "Remove share")).to_have_count(0)

    assert copy_link() != link
    guest.reload()
    expect(guest.get_by_text("This link doesn't work")).to_be_visible()
    open_session(guest, fork)
    divider.click()
    expect(guest.get_by_role("alert")).to_contain_text("no longer shared with you")
    assert session_id_of(guest) == fork


def test_someone_outside_the_team_takes_part_but_does_not_manage_and_forks_into_personal(server, model, open_console):
    owner = server.member(teams=["Payments"])
    owner.add_model(model)
    session_id = owner.new_session(team_id=owner.member.team_ids[0])
    owner.ask("Why?", session_id=session_id)
    outsider = server.member("member", owner.account, teams=["Search"])
    page = open_console(outsider)
    open_session(page, session_id)
    expect(composer(page)).to_be_visible()
    expect(button(page, "Export")).to_be_visible()
    expect(title(page).get_by_role("button")).to_have_count(0)
    expect(header(page).get_by_role("button", name=re.compile("share|Delete"))).to_have_count(0)

    button(page, "Fork").click()
    expect(field(page, "Scope").locator("option:checked")).to_have_text("Personal")
    expect(field(page, "Scope").locator("option")).to_have_text(["Personal", "Search"])
    expect(field(page, "Scope")).to_have_accessible_description(re.compile("You aren't in Payments"))
    field(page, "Scope").select_option(label="Search")
    confirm(page, "Confirm")
    expect(header(page)).to_contain_text("Search")
    assert outsider.get(session_id_of(page))["session"]["is_mine"]
