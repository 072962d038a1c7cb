import re

from playwright.sync_api import expect

from tests.browser.console import button, composer, confirm, dialog, expect_idle, field, link, region, transcript
from tests.support.references import declare, fire
from tests.support.script import Hold, say


def capsules(scope):
    return scope.get_by_role("list", name="References").get_by_role("link")


def test_each_page_gives_a_capsule_that_leads_back_and_is_sent_in_one_click(server, open_console):
    api = server.member()
    alert = fire(api, "500", instance="fd00::7")
    page = open_console(api)
    form = page.get_by_role("form", name="Write a message")
    pages = {
        "analytics?days=7": "On-call analytics Last 7 days",
        "rules?rule=%22500%22": "Rule 500",
        "hosts?host=fd00%3A%3A7": "Host fd00::7",
        f"alerts?alert={alert['alert_id']}": "Alert 500 · fd00::7",
    }

    for address, text in pages.items():
        page.goto(f"incidents/{address}")
        link(page, "Investigate").click()
        expect(capsules(form)).to_have_text([text])
        expect(capsules(form)).to_have_attribute("href", f"/incidents/{address}")
    button(form, "Send").click()

    expect(capsules(transcript(page))).to_have_text(["Alert 500 · fd00::7"])
    (session,) = api.call("session/list", app_name="ai-sre")["sessions"]
    assert session["incident_id"] == alert["incident_id"]


def test_a_message_is_not_sent_before_its_capsule_has_arrived(server, open_console):
    api, held = server.member(), []
    incident_id = declare(api, "Replica lag")
    page = open_console(api)
    page.route("**/reference/get", lambda route: held.append(route))
    with page.expect_request("**/reference/get"):
        page.goto(f"./?ref=incident:{incident_id}")
    composer(page).fill("Why?")
    composer(page).press("Enter")
    expect(button(page, "Send")).to_be_disabled()
    expect(composer(page)).to_have_value("Why?")

    held[0].continue_()
    button(page, "Send").click()

    expect(capsules(transcript(page))).to_have_text(["Incident Replica lag"])
    (session,) = api.call("session/list", app_name="ai-sre")["sessions"]
    assert session["incident_id"] == incident_id


def test_from_investigate_to_a_bound_chat_with_capsules(server, model, open_console):
    api, hold = server.member(teams=["db"]), Hold()
    api.add_model(model)
    fire(api, "DiskFull", instance="fd00::7")
    declare(api, "支付接口 <b>超时</b>")
    incident_id = declare(api, "Replica lag", team_id=api.member.team_ids[0])
    page = open_console(api)
    form, options = page.get_by_role("form", name="Write a message"), page.get_by_role("option")

    page.goto("./?ref=host:fd00::7")
    with page.expect_popup() as opened:
        capsules(form).click()
    expect(opened.value).to_have_url(re.compile(r"/incidents/hosts\?host=fd00"))
    opened.value.close()

    page.goto(f"incidents/{incident_id}")
    link(page, "Investigate").click()
    expect(capsules(form)).to_have_text(["Incident Replica lag"])
    button(page, "Keep them").click()
    page.reload()
    expect(capsules(form)).to_have_text(["Incident Replica lag", "Host fd00::7"])
    expect(button(form, "db")).to_be_visible()
    button(form, "Remove fd00::7").click()
    model.script(say("Looking", holds={0: hold}))
    composer(page).press("Enter")
    expect(capsules(transcript(page))).to_have_text(["Incident Replica lag"])
    expect(link(page, "Replica lag Warning")).to_have_attribute("href", f"/incidents/{incident_id}")
    (session,) = api.call("session/list", app_name="ai-sre")["sessions"]
    assert (session["incident_id"], session["team_name"]) == (incident_id, "db")

    composer(page).press_sequentially("看@")
    expect(options).to_have_count(3)
    composer(page).press("Escape")
    expect(options).to_have_count(0)
    composer(page).fill("ops@")
    composer(page).press("Enter")
    expect(composer(page)).to_have_value("")
    composer(page).press_sequentially("还有@支付")
    expect(options).to_have_text([re.compile("支付接口 <b>超时</b>")])
    composer(page).press("Enter")
    expect(composer(page)).to_have_value("还有")
    composer(page).press("Enter")
    queue = region(page, "Queued messages")
    expect(capsules(queue)).to_have_count(1)
    button(queue, "Edit").last.click()
    page.keyboard.type(" @disk")
    options.filter(has_text="DiskFull").click()
    button(queue, "Save").click()
    expect(button(queue, "Save")).to_have_count(0)
    hold.release()
    expect(capsules(transcript(page))).to_have_count(3)
    expect_idle(page)

    button(transcript(page), "Edit").last.click()
    button(form, "Remove 支付接口 <b>超时</b>").click()
    composer(page).press("Enter")
    confirm(page, "Replace and send")
    expect(capsules(transcript(page))).to_have_text(["Incident Replica lag", re.compile("DiskFull")])

    button(page, "Change the incident").click()
    field(dialog(page), "Search incidents").fill("超时")
    expect(options).to_have_count(1)
    page.keyboard.press("Enter")
    expect(link(page, "支付接口 <b>超时</b> Warning")).to_be_visible()
    button(page, "Change the incident").click()
    confirm(page, "Detach")
    expect(button(page, "Attach an incident")).to_be_visible()


def test_a_search_shows_its_first_incidents_in_a_low_window(server, open_console):
    api = server.member()
    for number in range(8):
        incident_id = declare(api, f"Replica lag {number}")
    page = open_console(api, viewport={"width": 1100, "height": 420})
    page.goto(f"./?ref=incident:{incident_id}")
    expect(capsules(page)).to_have_count(1)
    button(page, "Send").click()
    button(page, "Change the incident").click()
    options = page.get_by_role("option")
    options.last.scroll_into_view_if_needed()
    expect(options.first).not_to_be_in_viewport()
    field(dialog(page), "Search incidents").fill("lag")
    expect(options.first).to_be_in_viewport()
