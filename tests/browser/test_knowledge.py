"""The Knowledge page."""

import base64
import re

from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import button, confirm, dialog, field, link, region
from tests.browser.sidebar import PHONE
from tests.browser.test_attachments import make_folder
from tests.browser.test_environments_page import HOSTILE, fits_the_screen
from tests.knowledge.test_packs import listed, put

audit = test_accessibility.audit


def stored(api, path):
    return base64.b64decode(api.call("knowledge/file/get", rel_path=path)["content_b64"])


def tree_entry(page, name):
    return page.get_by_role("navigation", name="Files").get_by_role("button", name=name)


def expect_saved(page):
    expect(page.get_by_text("Saved by On call")).to_be_visible()


def expect_rows(page, title, rows):
    expect(field(dialog(page), title).get_by_role("listitem")).to_have_text(rows)


def drop(page, path):
    drag = {"x": 700, "y": 300, "data": {"items": [], "files": [str(path)], "dragOperationsMask": 1}}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, **drag})


def test_from_nothing_to_a_folder_of_runbooks(api, page, tmp_path):
    link(page, "Knowledge").click()
    page.get_by_role("link", name="Shared Nothing written yet").click()
    button(page, "Start DUTY.md").click()
    expect(field(page, "Content")).to_have_value(re.compile("^# On duty"))
    field(page, "Content").fill("<b>Slow?</b> 见@runbooks/db.md。")
    page.reload()
    field(page, "Content").press("Control+s")
    expect_saved(page)
    expect(field(page, "Content")).to_be_focused()
    field(page, "Preview").click()
    expect(page.get_by_role("group", name="Preview")).to_contain_text("<b>Slow?</b>")
    expect(link(page, "@runbooks/db.md (missing)")).to_be_visible()

    # Its name is kept, since DUTY.md refers to a file by it.
    unfit = {".git/HEAD": b"x", "graph.png": b"x", "core": bytes(range(32)) * 9, "big.log": b"x" * (2**20 + 1)}
    runbooks = make_folder(tmp_path / "runbooks", {"db.md": "# 主从延迟\r\n".encode("gbk"), **unfit})
    button(page, "Upload").click()
    with page.expect_file_chooser() as choosing:
        page.get_by_role("menuitem", name="Upload folder").click()
    choosing.value.set_files(runbooks)
    expect_rows(page, "Skipped", [re.compile(each) for each in (".gitHidden", "logOver 1 MB", "pngNot text")])
    button(page, "Upload 2 files").click()
    expect_rows(page, "Not uploaded", [re.compile("runbooks/core is a binary file")])
    confirm(page, "Close")
    link(page, "@runbooks/db.md").click()
    expect(page.get_by_role("heading", name="主从延迟")).to_be_visible()

    # This one's is left off, and it holds more than a message's folder may.
    pictures = {f"img/{number}.png": b"x" for number in range(60)}
    drop(page, make_folder(tmp_path / "wiki", {"duty.md": b"@runbooks/db.md @z.md", "z.md": b"z", **pictures}))
    expect_rows(page, "Already there", ["DUTY.mdWill be overwritten"])
    expect_rows(page, "New", ["z.md"])
    confirm(page, "Upload 2 files")

    field(page, "Edit").check()
    field(page, "Content").fill("one\ntwo\n")
    button(page, "Rename").click()
    expect(dialog(page)).to_contain_text("This breaks a reference in:DUTY.md")
    field(page, "Path").fill("../db.md")
    button(page, "Rename anyway").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("starts with a dot")
    field(page, "Path").fill("数据库 #1.md")
    confirm(page, "Rename anyway")
    button(region(page, "数据库 #1.md"), "Save").click()
    expect_saved(page)
    assert stored(api, "数据库 #1.md") == b"one\r\ntwo\r\n"

    tree_entry(page, "z.md").click()
    button(region(page, "z.md"), "Delete file").click()
    confirm(page, "Delete anyway")
    expect(tree_entry(page, "DUTY.md Refers to a missing file")).to_be_visible()
    button(page, "New file").click()
    field(page, "Path").fill("notes/dns")
    confirm(page, "Create")
    expect(field(region(page, "notes/dns.md"), "Content")).to_be_focused()
    assert listed(api) == ["DUTY.md", "notes/dns.md", "数据库 #1.md"]


def test_a_filter_shows_its_first_files(api, page):
    for number in range(40):
        put(api, f"runbook-{number:02}.md", "Restart it.")
    page.goto("knowledge?team=0")
    tree_entry(page, "runbook-39.md").scroll_into_view_if_needed()
    expect(tree_entry(page, "runbook-00.md")).not_to_be_in_viewport()
    page.get_by_role("searchbox", name="Filter files").fill("runbook")
    expect(tree_entry(page, "runbook-00.md")).to_be_in_viewport()


def test_a_conflict_loses_no_edit(api, page, audit):
    put(api, "a.md", "one\n\ntwo\n")
    page.goto("knowledge?team=0&file=a.md")
    field(page, "Edit").check()
    content = field(page, "Content")

    def collide(mine, theirs):
        content.fill(mine)
        put(api, "a.md", theirs)
        button(page, "Save").click()
        expect(region(page, "Conflict")).to_be_focused()

    collide("ONE\n\ntwo\n", "one\n\n<i>2</i>\n")
    expect(region(page, "Their changes").locator("del, ins")).to_have_text(["two", "<i>2</i>"])
    audit(page, "conflict")
    button(page, "Merge both").click()
    expect(content).to_be_focused()
    content.press("Control+s")
    expect_saved(page)
    assert stored(api, "a.md") == b"ONE\n\n<i>2</i>\n"

    collide("mine", "theirs")
    button(page, "Merge both").click()
    expect(content).to_have_value("<<<<<<< mine\nmine\n=======\ntheirs\n>>>>>>> theirs")
    expect(button(page, "Save")).to_be_disabled()

    collide("mine", "newer")
    button(page, "Take theirs").click()
    expect(content).to_have_value("newer")
    button(page, "Undo").click()
    expect(content).to_have_value("mine")

    api.call("knowledge/file/delete", rel_path="a.md")
    button(page, "Save").click()
    expect(region(page, "Conflict")).to_contain_text("deleted or renamed")
    button(page, "Keep mine").click()
    expect_saved(page)
    assert stored(api, "a.md") == b"mine"


def test_an_admin_outside_the_team_reads_and_moves_on_a_phone(server, open_console, audit):
    owner = server.member()
    member = server.member("member", owner.account, teams=[HOSTILE])
    pack_id = member.call("knowledge/pack/ensure", scope="team", scope_id=member.member.team_ids[0])["pack_id"]
    put(member, "DUTY.md", f"{HOSTILE} @gone.md", pack_id=pack_id)
    page = open_console(owner, **PHONE)
    page.goto("knowledge")
    button(page, "All scopes").click()
    page.get_by_role("menuitemradio", name=HOSTILE).click()
    page.get_by_role("searchbox", name="Search teams and file names").fill("duty")
    link(page, "DUTY.md").click()
    expect(page.get_by_text(f"Only members of {HOSTILE} can change it.")).to_be_visible()
    expect(link(page, "gone.md")).to_be_visible()
    expect(button(page, "Save")).to_have_count(0)
    assert fits_the_screen(page)
    audit(page, "read-only")

    link(page, "All files").click()
    button(page, "Move").click()
    field(page, "Scope").select_option(label="Shared")
    confirm(page, "Move")
    expect(button(page, "New file")).to_be_visible()
    assert listed(owner) == ["DUTY.md"]
    button(page, "More actions").click()
    page.get_by_role("menuitem", name="Delete all files").click()
    confirm(page, "Delete all files")
    expect(page.get_by_role("link", name="Shared Nothing written yet")).to_be_visible()
