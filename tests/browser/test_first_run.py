"""What a newcomer meets."""

from playwright.sync_api import expect

from tests.browser.console import (
    PASSWORD,
    answers,
    attach,
    button,
    dialog,
    field,
    link,
    region,
    send,
    tool_block,
    transcript,
)
from tests.support.script import call, fail, say
from tests.support.server import MIDWATCH

SCRIPT_BUDGET_BYTES = 300_000
SCRIPTS = "performance.getEntriesByType('resource').filter(entry => entry.name.endsWith('.js'))"
COUNT_COLOURED_PIXELS = """canvas => {
    const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height)
    const counts = {line: 0, onset: 0}
    for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] > 100 && data[at + 2] > data[at] + 80) counts.line++
        if (data[at + 3] > 100 && data[at] > data[at + 2] + 80) counts.onset++
    }
    return counts
}"""


def test_the_printed_link_and_the_sample_give_a_finding_with_a_chart(start_server, new_visitor):
    server = start_server(command=MIDWATCH)
    page = new_visitor(server.url, timezone_id="Asia/Tokyo")
    page.goto("./")
    expect(page.get_by_role("heading", name="Open the set-up link")).to_be_visible()

    page.goto(server.setup_link)
    profile = {"Account name": "Operations", "Your name": "Owner", "Email": "owner@example.com", "Password": PASSWORD}
    for label, value in profile.items():
        field(page, label).fill(value)
    button(page, "Create account").click()
    expect(page.get_by_text("No model is set up")).to_be_visible()
    assert "token" not in page.url

    button(page, "Try a sample incident").click()
    findings = region(page, "Findings")
    leader = findings.get_by_role("button", name="Most likely")
    expect(leader).to_have_attribute("aria-expanded", "true")
    expect(leader).to_contain_text(answers(page).locator("strong code").first.inner_text())
    expect(findings).to_contain_text("(Asia/Tokyo)")
    chart = findings.locator("canvas").first
    expect(chart).to_be_in_viewport()
    assert min(chart.evaluate(COUNT_COLOURED_PIXELS).values()) > 20

    expect(transcript(page).get_by_text("Built-in analysis", exact=True)).to_be_visible()
    link(page, "Add a model").click()
    expect(page.get_by_text("No models yet")).to_be_visible()


def test_the_first_load_keeps_to_its_budget_of_script(page):
    page.reload()
    # The session's page is fetched ahead, and counts.
    page.wait_for_function(f"() => {SCRIPTS}.some(script => script.name.includes('/SessionPage-'))")
    page.wait_for_load_state("networkidle")
    sizes = page.evaluate(f"{SCRIPTS}.map(script => script.encodedBodySize)")
    assert all(sizes)
    assert 0 < sum(sizes) < SCRIPT_BUDGET_BYTES


def test_a_chinese_phone_runs_the_sample_with_nothing_off_the_screen(server, new_visitor):
    phone = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
    page = new_visitor(server.url, locale="zh-CN", **phone)
    page.goto(server.member().member.invite_url)
    field(page, "密码").fill(PASSWORD)
    button(page, "加入").tap()
    button(page, "试用示例故障").tap()
    expect(region(page, "分析结果").locator("canvas").first).to_be_visible()
    expect(region(page, "回答")).to_contain_text("内置分析")
    assert transcript(page).evaluate("log => log.scrollWidth") <= 360
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    button(page, "打开侧边栏").tap()
    link(page, "新对话").tap()
    expect(dialog(page)).to_have_count(0)
    expect(button(page, "试用示例故障")).to_be_visible()


def test_when_every_model_is_down_the_error_comes_with_built_in_findings(page, model):
    model.otherwise = fail(401, "The key has been revoked")
    button(page, "Try a sample incident").click()
    expect(transcript(page).get_by_role("alert")).to_contain_text("The key has been revoked")
    expect(region(page, "Findings")).to_contain_text("Most likely")
    expect(link(page, "Check the models")).to_be_visible()


def test_without_bubblewrap_the_console_says_why_and_files_can_still_be_read(
    start_server, open_console, model, tmp_path
):
    server = start_server(PATH=tmp_path / "no-programs", **model.environment)
    page = open_console(server.member())
    expect(page.get_by_role("status").filter(has_text="Commands can't run")).to_contain_text("not installed")

    model.script(call("read", path="attachments/app.log"), lambda request: say(request.last.text))
    attach(page, {"app.log": b"ERROR disk full\n"})
    send(page, "What does it say?")
    expect(answers(page)).to_contain_text("ERROR disk full")
    tool_block(page, "Commands can't run").click()
    expect(transcript(page)).to_contain_text("bubblewrap is not installed")
