"""Finding a chat in the list, and what its row tells and offers."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from midwatch.ids import now_ms
from midwatch.sessions.models import SessionRow
from tests.browser.console import answers, button, dialog, field, link, transcript
from tests.browser.sidebar import (
    PHONE,
    chat_row,
    chat_rows,
    chats,
    choose,
    expect_chats,
    icon,
    named_session,
    new_team,
    next_poll,
    open_filters,
    search_box,
)
from tests.support.script import Hold, say

HOUR_MS = 3_600_000


def backdate(server, session_id, hours):
    with server.database() as database, database.writing() as tx:
        tx.get_one(SessionRow, session_id).updated_at = moment = now_ms() - int(hours * HOUR_MS)
    return moment


def test_search_finds_names_and_words_inside_and_leads_to_the_turn(page, api, model):
    found = named_session(api, "Checkout outage")
    model.script(say("The <b>Pool</b> on db-2 (primary) is exhausted."), say("\n\n".join(["Nothing new."] * 60)))
    turn = api.ask("Why is it slow?", session_id=found)[0]["invocation_id"]
    api.ask("Anything else?", session_id=found)
    named_session(api, "Pool sizing")
    named_session(api, "Certificate expiry")
    api.call("session/archive", session_id=named_session(api, "Last year's pool trouble"))

    search_box(page).fill("POOL")
    expect_chats(page, "Pool sizing", "Checkout outage")
    expect(chats(page).locator("mark")).to_have_text(["Pool", "Pool"])
    button(page, "Search archived chats too").click()
    expect_chats(page, "Last year's pool trouble", "Pool sizing", "Checkout outage")

    search_box(page).fill('checkout "db-2 (pri"')
    expect_chats(page, "Checkout outage")
    expect(chats(page).locator("mark")).to_have_text(["Checkout", "db-2 (pri"])
    expect(chat_rows(page)).to_contain_text("<b>Pool</b> on db-2")
    search_box(page).press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{api.url}/sessions/{found}#turn={turn}")
    expect(answers(page)).to_have_count(2)
    expect(transcript(page).get_by_text("is exhausted")).to_be_in_viewport()

    search_box(page).fill("%" * 300)
    expect(search_box(page)).to_have_value("%" * 200)
    expect(chats(page).get_by_text("No matching chats found")).to_be_visible()
    search_box(page).press("Escape")
    expect(chat_rows(page)).to_have_count(4)


def test_filters_combine_show_a_dot_and_reset(server, api, open_console):
    teams = {name: new_team(api, name) for name in ["Payments", "Platform", "Search"]}
    api.call("team/create", team_name="Strangers")
    ages = {"Own": 23, "Payments": 25, "Platform": 8 * 24, "Search": 31 * 24}
    for name, hours in ages.items():
        backdate(server, named_session(api, name, team_id=teams.get(name, 0)), hours)
    api.call("session/archive", session_id=named_session(api, "Shelved"))
    named_session(api, "Nightly check", entry_kind="automation")
    page = open_console(api)
    dot = icon(page, "Filters are on")
    expect_chats(page, *ages)
    expect(chats(page).locator("time")).to_have_text(["23h", "1d", "8d", "31d"])
    expect(dot).to_have_count(0)

    panel = open_filters(page)
    for group, option, names in [
        ("Recent activity", "24 hours", ["Own"]),
        ("Recent activity", "7 days", ["Own", "Payments"]),
        ("Recent activity", "30 days", ["Own", "Payments", "Platform"]),
        ("Status", "All", ["Shelved", "Own", "Payments", "Platform"]),
        ("Scope", "Personal", ["Shelved", "Own"]),
        ("Status", "Archived", ["Shelved"]),
        ("Scope", "Team", []),
    ]:
        choose(panel, group, option)
        expect_chats(page, *names)
        expect(dot).to_be_visible()
    expect(chats(page).get_by_text("No matching chats found")).to_be_visible()
    button(panel, "Reset").click()
    expect_chats(page, *ages)
    expect(dot).to_have_count(0)

    choose(panel, "Scope", "Team")
    expect(field(panel, "My teams")).to_be_checked()
    expect(panel.get_by_role("checkbox")).to_have_count(0)
    expect_chats(page, *teams)
    choose(panel, "Teams", "Selected teams")
    expect(panel.get_by_role("checkbox")).to_have_count(3)
    field(panel, "Payments").check()
    field(panel, "Search teams").fill("sEA")
    panel.get_by_role("checkbox").check()
    expect_chats(page, "Payments", "Search")
    button(panel, "Done").click()
    expect(panel).to_have_count(0)
    expect(button(page, "Filter")).to_be_focused()

    # Teams that were left can't be unticked, and must not go on narrowing the list.
    api.call("team/update", team_id=teams["Search"], person_ids=[])
    page.reload()
    expect_chats(page, "Payments")
    expect(dot).to_be_visible()


def test_show_more_goes_past_a_hundred_and_a_failed_list_can_be_retried(server, api, open_console):
    backdate(server, named_session(api, "The oldest"), 1)
    for _ in range(124):
        named_session(api, "Pool")
    page = open_console(api)
    for count in [20, 70, 120]:
        expect(chat_rows(page)).to_have_count(count)
        button(page, "Show more").click()
    expect(chat_rows(page)).to_have_count(125)
    expect(chat_rows(page).last).to_contain_text("The oldest")
    expect(button(page, "Show more")).to_have_count(0)
    expect(chat_rows(page).first).not_to_be_in_viewport()
    choose(open_filters(page), "Scope", "Personal")
    expect(chats(page).get_by_role("status")).to_have_text("More than 20 chats found")
    expect(chat_rows(page).first).to_be_in_viewport()
    page.keyboard.press("Escape")
    chat_rows(page).last.scroll_into_view_if_needed()
    expect(chat_rows(page).first).not_to_be_in_viewport()
    search_box(page).fill("pool")
    expect(chats(page).locator("mark")).to_have_count(20)
    expect(chat_rows(page).first).to_be_in_viewport()

    page.route("**/session/list", lambda route: route.fulfill(status=502, body="Bad Gateway"))
    search_box(page).fill("oldest")
    expect(chats(page).get_by_text("The chats didn't load.")).to_be_visible()
    page.unroute("**/session/list")
    button(chats(page), "Try again").click()
    expect_chats(page, "The oldest")


def test_pin_and_archive_by_pointer_and_keyboard_as_far_as_permitted(server, api, open_console):
    member = server.member("member", api.account)
    own_team, other_team = new_team(api, "Payments", member), new_team(api, "Platform")
    long_name = "Checkout latency after the rollout of the new payment router"
    moment = backdate(server, named_session(api, long_name, team_id=own_team), 3)
    backdate(server, named_session(member, "Middle"), 2)
    backdate(server, named_session(member, "Newest"), 1)
    foreign = named_session(api, "Foreign", team_id=other_team)
    member.call("session/pin", session_id=foreign)
    page = open_console(member, timezone_id="Asia/Tokyo")
    expect_chats(page, "Foreign", "Newest", "Middle", long_name)

    row = chat_row(page, "Foreign")
    expect(button(row, "Unpin")).not_to_be_in_viewport()
    row.hover()
    expect(row.get_by_role("button")).to_have_count(1)
    button(row, "Unpin").click()
    expect_chats(page, "Newest", "Middle", long_name)

    row = chat_row(page, long_name)
    row.hover()
    exact_time = datetime.fromtimestamp(moment // 1000, ZoneInfo("Asia/Tokyo")).strftime("%H:%M:%S")
    expect(page.get_by_role("tooltip")).to_have_text(re.compile(f"^{long_name}Payments.*{exact_time}$"))
    button(row, "Pin").click()
    expect_chats(page, long_name, "Newest", "Middle")
    page.get_by_role("main").hover()
    expect(icon(row, "Pinned")).to_be_in_viewport()
    assert {each["pinned_at"] for each in api.call("session/list", app_name="ai-sre")["sessions"]} == {0}

    search_box(page).focus()
    for key in ["ArrowDown", "ArrowDown", "Tab", "Tab"]:
        page.keyboard.press(key)
    expect(button(chat_row(page, "Newest"), "Archive")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect_chats(page, long_name, "Middle")
    expect(chat_row(page, "Middle").get_by_role("link")).to_be_focused()
    button(page, "Undo").click()
    expect_chats(page, long_name, "Newest", "Middle")

    row.hover()
    button(row, "Archive").click()
    expect_chats(page, "Newest", "Middle")
    choose(open_filters(page), "Status", "Archived")
    expect(icon(row, "Archived")).to_be_visible()
    row.hover()
    button(row, "Unarchive").click()
    button(page, "Reset filters").click()
    expect_chats(page, long_name, "Newest", "Middle")


def test_a_phone_pins_archives_filters_and_keeps_its_search(server, api, open_console):
    backdate(server, named_session(api, "Older"), 1)
    named_session(api, "Newer")
    page = open_console(api, **PHONE)
    button(page, "Open sidebar").tap()
    for name, action, after in [("Older", "Pin", ["Older", "Newer"]), ("Newer", "Archive", ["Older"])]:
        button(chat_row(page, name), "Chat actions").tap()
        page.get_by_role("menuitem", name=action).tap()
        expect_chats(page, *after)
    button(page, "Undo").tap()
    expect_chats(page, "Older", "Newer")

    panel = open_filters(page)
    expect(panel).to_be_in_viewport(ratio=1)
    choose(panel, "Status", "Archived")
    button(panel, "Done").tap()
    button(page, "Reset filters").tap()
    search_box(page).fill("newer")
    expect_chats(page, "Newer")
    chats(page).get_by_role("link").tap()
    expect(dialog(page)).to_have_count(0)
    expect(page.get_by_role("heading", name="Newer", exact=True)).to_be_visible()
    button(page, "Open sidebar").tap()
    expect(search_box(page)).to_have_value("newer")

    link(page, "Settings").tap()
    tabs = page.get_by_role("navigation", name="Settings").get_by_role("link")
    expect(tabs).to_have_count(8)
    boxes = [tab.bounding_box() for tab in tabs.all()]
    assert len({(round(box["width"]), round(box["height"])) for box in boxes}) == 1
    assert max(box["x"] + box["width"] for box in boxes) <= PHONE["viewport"]["width"]


def test_a_row_shows_the_spinner_then_tasks_with_the_unread_dot_then_the_age(page, api, model):
    standing_tasks = 2

    def with_tasks(route):
        # No tool starts a standing task, so the count is put into the server's answer.
        body = route.fetch().json()
        for session in body["data"]["sessions"]:
            session["standing_tasks"] = standing_tasks
        route.fulfill(json=body)

    def expect_indicators(*names):
        next_poll(page)
        for name in names:
            expect(icon(row, name)).to_be_visible()
        expect(row.get_by_role("img")).to_have_count(len(names))
        expect(row.locator("time")).to_have_count(0 if names else 1)

    hold = Hold()
    model.script(say("First."), say("Second reply.", holds={1: hold}))
    session_id = api.new_session()
    api.ask("Watch the queue", session_id=session_id)
    api.send(session_id, "Again")
    hold.wait_until_reached()
    page.clock.install()
    page.route("**/session/list", with_tasks)
    page.reload()
    row = chat_row(page, "Watch the queue")
    expect(row).to_be_visible()
    expect_indicators("Running")

    hold.release()
    with api.stream(session_id) as stream:
        stream.to_end()
    expect_indicators("2 background tasks", "Unread")
    standing_tasks = 0
    expect_indicators("Unread")
    page.unroute_all(behavior="wait")

    row.get_by_role("link").click()
    expect(answers(page)).to_have_count(2)
    button(row, "Archive").click()
    expect(page.get_by_role("main").get_by_text("Archived")).to_be_visible()
    button(page, "Undo").click()
    link(page, "New chat").click()
    expect(row).to_be_visible()
    expect_indicators()
    assert not api.call("session/list", app_name="ai-sre")["sessions"][0]["has_unread"]


def test_a_search_of_teams_shows_its_first_ones(api, open_console):
    for number in range(12):
        new_team(api, f"Payments {number}")
    page = open_console(api)
    panel = open_filters(page)
    choose(panel, "Scope", "Team")
    choose(panel, "Teams", "Selected teams")
    teams = panel.get_by_role("checkbox")
    teams.last.scroll_into_view_if_needed()
    expect(teams.first).not_to_be_in_viewport()
    field(panel, "Search teams").fill("pay")
    expect(teams.first).to_be_in_viewport()
