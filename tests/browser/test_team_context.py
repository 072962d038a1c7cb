"""What a chat shows of knowledge and skills: a proposed change, a mounted team and a loaded skill."""

from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import answers, button, tool_block, transcript
from tests.browser.environments import HOSTILE, approval_card, approval_records, markup_in
from tests.browser.session_page import PHONE, expect_to_fit, open_session
from tests.browser.sidebar import new_team
from tests.support.knowledge import put_knowledge
from tests.support.script import call, say
from tests.support.skills import skill_zip, upload_skill

audit = test_accessibility.audit


def test_a_change_is_a_diff_that_only_an_editor_approves(server, api, model, open_console, audit):
    member = server.member("member", api.account)
    payments = api.call("team/create", team_name="Payments", person_ids=[member.member.person_id])["team_id"]
    put_knowledge(member, {"restart.md": "# Restart\nWait 5 minutes.\n"}, payments)
    put_knowledge(api, {"DUTY.md": "We keep the disks."}, new_team(api, "Storage", member))
    upload_skill(api, skill_zip("tidy", "Be brief.", allowed_tools=["read", "edit"]))
    model.script(
        call("read", path="knowledge/storage/DUTY.md"),
        call("skill", name="tidy"),
        call("read", path="knowledge/payments/restart.md"),
        call("edit", path="knowledge/payments/restart.md", old="5 minutes", new=HOSTILE),
        say("Saved."),
    )
    session_id = member.new_session(team_id=payments)
    page, other = open_console(member, **PHONE), open_console(api)
    member.send(session_id, "Save this")
    for each in (page, other):
        open_session(each, session_id)

    card = approval_card(page)
    expect(card).to_contain_text("Change the knowledge pack Payments: restart.md")
    expect(card.locator("del, ins")).to_have_text(["Wait 5 minutes.", f"Wait {HOSTILE}."])
    expect(transcript(page)).to_contain_text("MCP servers of Storage are now part of this chat")
    expect(tool_block(page, "Use skill")).to_contain_text("tidy")
    expect(transcript(page)).to_contain_text(
        "Loaded the skill tidy · Until the next message, it may use only read edit"
    )
    expect(approval_card(other)).to_contain_text("Only members of the pack's team can approve")
    expect(button(other, "Approve")).to_be_disabled()
    expect(markup_in(page)).to_have_count(0)
    expect_to_fit(page)
    audit(page, "a change")
    button(card, "Approve").click()
    expect(answers(page)).to_have_text("Saved.")
    expect(approval_records(other)).to_contain_text(["restart.md"])
    other.goto("settings/audit?action=approval.granted")
    expect(other.get_by_role("main")).to_contain_text("ApprovedKnowledge change")
