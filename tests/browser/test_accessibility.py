"""axe-core finds nothing serious or critical on the main pages, in either theme."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.console import button, dialog, link, region, row, send, sign_in, transcript
from tests.browser.sidebar import PHONE, chats, choose, named_session, new_team, open_filters, search_box
from tests.browser.tasks import conversation, delegate, detail, dispatch_line, group, line, tasks_button
from tests.support.script import Reply, call, fail, say, tool_call
from tests.support.tasks import cast

pytestmark = pytest.mark.servers

AXE = Path(__file__).parents[2] / "web" / "node_modules" / "axe-core" / "axe.min.js"
# A frame holds an artifact, which is a model's work and not the console's.
RUN_AXE = """async () => {
    const {violations, passes} = await axe.run({iframes: false, resultTypes: ['violations']})
    return {
        passed: passes.map(rule => rule.id),
        faults: violations.flatMap(rule => rule.nodes
            .filter(node => ['serious', 'critical'].includes(node.impact))
            .map(node => `${rule.id}: ${node.html.slice(0, 200)} ${node.failureSummary}`)),
    }
}"""
REPORT = """# Outage

The **pool** ran out.

| Time | Event |
|---|---|
| 09:26 | Errors |

```python
print("pool", 50)  # its size
```
"""


@pytest.fixture
def audit():
    """Checks the page as it is now. The test fails at its end, with every fault."""
    faults = []

    def check(page, name):
        if not page.evaluate("'axe' in window"):
            page.evaluate(f"() => {{ {AXE.read_text()} }}")
        expect(page.get_by_role("status", name="Loading")).to_have_count(0)
        for theme in ["light", "dark"]:
            # Without motion, no colour is measured halfway through a change.
            page.emulate_media(color_scheme=theme, reduced_motion="reduce")
            result = page.evaluate(RUN_AXE)
            assert "color-contrast" in result["passed"]
            faults.extend(f"{name}, {theme}: {fault}" for fault in result["faults"])

    yield check
    assert not faults, "\n".join(faults)


def test_sign_in_start_sidebar_and_settings(server, api, model, new_visitor, open_console, audit):
    visitor = new_visitor(server.url)
    visitor.goto("login")
    sign_in(visitor, "nobody@example.com")
    expect(visitor.get_by_role("alert")).to_be_visible()
    audit(visitor, "sign-in")

    waiting = named_session(api, "Checkout outage", team_id=new_team(api, "Payments"))
    model.script(call("ask_user", questions=[{"question": "Which region has the full pool?"}]))
    api.ask("Look into it", session_id=waiting)
    api.call("session/pin", session_id=waiting)
    page = open_console(api)
    page.get_by_role("switch", name="Incognito").check()
    expect(link(page, "1 chat needs you")).to_be_visible()
    audit(page, "start")

    search_box(page).fill("pool")
    expect(chats(page).locator("mark")).to_be_visible()
    panel = open_filters(page)
    choose(panel, "Scope", "Team")
    choose(panel, "Teams", "Selected teams")
    audit(page, "filter panel")
    button(panel, "Done").click()

    link(page, "Settings").click()
    for name in ["Profile", "Members", "Teams", "API keys", "Account", "Models"]:
        link(page, name).click()
        expect(region(page, name)).to_be_visible()
        audit(page, name)
    button(row(page, "scripted"), "Edit").click()
    expect(dialog(page)).to_be_visible()
    audit(page, "model dialog")


def test_a_session_and_its_artifacts(page, model, audit):
    todos = [
        {"content": "Read the log", "status": "completed", "priority": "high"},
        {"content": "Confirm the region", "status": "in_progress", "priority": "medium"},
        {"content": "Page the owner", "status": "cancelled", "priority": "low"},
    ]
    model.script(call("triage", paths=["attachments"]), say("Checkout fails first."))
    button(page, "Try a sample incident").click()
    expect(region(page, "Findings").locator("canvas").first).to_be_visible()
    expect(transcript(page)).to_contain_text("Checkout fails first.")
    audit(page, "findings")

    link(page, "New chat").click()
    model.script(
        call("write", path="report.md", content=REPORT),
        call("read", path="report.md"),
        call("publish_artifact", path="report.md", title="Outage report"),
        say("The pool ran out [[2: ran out]], but not the disk [[2: disk full]]."),
        call("write_todos", todos=todos),
        call(
            "ask_user", questions=[{"question": "Where?", "options": ["EU", "US"], "multi": True}, {"question": "Why?"}]
        ),
    )
    expect(button(page, "Try a sample incident")).to_be_visible()
    send(page, "Write it up")
    expect(transcript(page)).to_contain_text("but not the disk")
    send(page, "Go on")
    expect(page.get_by_role("form", name="Question for you")).to_be_visible()
    page.get_by_role("button", name="Step 2 / 3").click()
    expect(page.get_by_text("Page the owner")).to_be_visible()
    audit(page, "question, todos and citations")

    page.get_by_role("button", name="Evidence 1, verified").click()
    expect(page.locator("mark")).to_have_text("ran out")
    audit(page, "evidence")
    page.keyboard.press("Escape")

    for name in ["Not helpful", "Fork"]:
        button(page, name).click()
        expect(page.get_by_role("dialog")).to_be_visible()
        audit(page, name)
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)

    link(page, "Artifacts").click()
    expect(page.get_by_text("Outage report")).to_be_visible()
    audit(page, "artifacts")
    page.get_by_text("Outage report").click()
    expect(page.get_by_role("heading", name="Outage", exact=True)).to_be_visible()
    audit(page, "preview")
    page.set_viewport_size(PHONE["viewport"])
    audit(page, "preview on a phone")
    page.keyboard.press("Escape")
    button(page, "Open sidebar").click()
    expect(search_box(page)).to_be_visible()
    audit(page, "sidebar on a phone")


def test_tasks(page, model, audit):
    watch = tool_call("monitor", command="echo pool at 98%; sleep 600", description="Pool use")
    cast(
        model,
        Explain=[Reply(calls=[watch, delegate("Find the region"), delegate("Check the queue")])],
        region=[call("ask_user", questions=[{"question": "Where?", "options": ["EU", "US"]}])],
        queue=[fail(400)] * 3,
    )
    send(page, "Explain")
    line(conversation(page), "pool at 98%").click()
    tasks_button(page).click()
    for name in ["Needs you", "Running", "Finished"]:
        expect(group(page, name)).to_have_count(1)
    audit(page, "tasks")
    line(group(page, "Running"), "Pool use").click()
    expect(detail(page).get_by_role("list", name="Timeline")).to_be_visible()
    audit(page, "monitor")
    dispatch_line(page, "Find the region").click()
    expect(detail(page).get_by_role("log")).to_contain_text("Where?")
    audit(page, "subagent")
