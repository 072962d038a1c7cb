"""The skills page, the slash menu and the preview of a .skill file."""

from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import button, composer, confirm, dialog, field, link, region, row
from tests.browser.sidebar import PHONE
from tests.support.files import present
from tests.support.skills import skill_zip, upload_skill

audit = test_accessibility.audit

DROP = """(bytes) => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File([Uint8Array.from(bytes)], 'dropped.skill'))
    document.body.dispatchEvent(new DragEvent('drop', {bubbles: true, cancelable: true, dataTransfer}))
}"""
FILES = {"scripts/check.sh": "#!/bin/sh\necho lagging\n"}


def pick(page, archive):
    with page.expect_file_chooser() as choosing:
        dialog(page).get_by_role("button", name="Choose").click()
    choosing.value.set_files({"name": "picked.zip", "mimeType": "application/zip", "buffer": archive})


def act(page, name, action):
    button(page, f"More for {name}").click()
    page.get_by_role("menuitem", name=action).click()


def test_a_skill_is_uploaded_read_replaced_moved_and_deleted(server, open_console, audit):
    api = server.member(teams=["Payments"])
    page = open_console(api)
    link(page, "Plugins").click()
    expect(region(page, "Your skills")).to_contain_text("No skills of your own yet")

    button(page, "Upload").click()
    pick(page, skill_zip("lag", files={"../escape": ""}))
    button(dialog(page), "Upload").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("'../escape' has .. in its path")
    pick(page, skill_zip("lag"))
    confirm(page, "Upload")
    page.get_by_role("switch", name="Enable lag").click()
    expect(row(page, "What lag is for.")).to_contain_text("Disabled")

    archive = skill_zip("lag", "# Steps\n<img src=x>", FILES, version="1.10")
    page.evaluate(DROP, list(archive))
    button(dialog(page), "Upload").click()
    expect(dialog(page)).to_contain_text("Replace lag?")
    confirm(page, "Replace")
    field(page, "Search skills").fill("lag")
    expect(region(page, "Built in")).to_have_count(0)
    link(page, "lag").click()
    expect(region(page, "SKILL.md")).to_contain_text("<img src=x>")
    button(page, "check.sh").click()
    expect(region(page, "scripts/check.sh")).to_contain_text("echo lagging")
    audit(page, "a skill")
    with page.expect_download() as download:
        act(page, "lag", "Download")
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("lag.zip", archive)

    act(page, "lag", "Replace")
    pick(page, skill_zip("replica-lag", "New steps"))
    confirm(page, "Replace")
    expect(region(page, "SKILL.md")).to_contain_text("New steps")
    act(page, "replica-lag", "Move")
    field(dialog(page), "Scope").select_option(label="Payments")
    confirm(page, "Move")
    assert [skill["team_name"] for skill in api.call("skill/list")["skills"]] == ["Payments"]
    act(page, "replica-lag", "Delete")
    confirm(page, "Delete")
    expect(field(page, "Search skills")).to_have_value("lag")
    expect(region(page, "Your skills")).to_contain_text("None match")


def test_a_member_on_a_phone_saves_a_presented_skill_and_gets_its_command(server, api, model, open_console, audit):
    upload_skill(api, skill_zip("shared-one"))
    member = server.member(account=api.account, role="member", teams=["Payments"])
    files = {"lag.skill": skill_zip("replica-lag", files=FILES)}
    session_id, _ = present(member, model, files, team_id=member.member.team_ids[0])
    page = open_console(member, **PHONE)
    options = page.get_by_role("listbox", name="Commands").get_by_role("option")
    composer(page).fill("/s")
    expect(options).to_contain_text(["What shared-one is for.", "/skill-authoring"])
    composer(page).press("ArrowDown")
    composer(page).press("Tab")
    expect(composer(page)).to_have_value("/skill-authoring ")

    page.goto(f"sessions/{session_id}")
    button(page, "Preview lag.skill").click()
    button(page, "check.sh").click()
    expect(region(page, "Preview")).to_contain_text("echo lagging")
    button(page, "Save Skill").click()
    confirm(page, "Save")
    button(region(page, "Preview"), "Close").first.click()
    composer(page).fill("/")
    expect(options).to_contain_text(["/compact", "/replica-lag", "/shared-one", "/kubernetes"])
    audit(page, "the slash menu")
    composer(page).fill("/LAG")
    options.click()
    expect(composer(page)).to_have_value("/replica-lag ")

    page.goto("plugins/skills")
    expect(page.get_by_role("switch")).to_have_accessible_name("Enable replica-lag")
    audit(page, "the list of skills")
    link(page, "shared-one").click()
    expect(page.get_by_role("main")).to_contain_text("only owners and admins can change it")
