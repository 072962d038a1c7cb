"""Text from users, tools and models stays text."""

from playwright.sync_api import expect

from tests.browser.console import answers, attach, expect_idle, field, link, send, tool_block, transcript
from tests.support.script import Hold, bash, say


def test_markup_that_a_log_makes_the_model_print_is_neither_fetched_nor_run(page, model, server):
    outside = f"{model.origin}/outside"
    script = "<script>window.ran = true</script>"
    markup = [
        f"![status]({outside}.png?secret=1)",
        f"![reference][picture]\n\n[picture]: {outside}.gif",
        # The security policy allows this one, so only the renderer keeps it out.
        f"![local]({server.url}/outside.png)",
        script,
        f'<img src="{outside}.jpg" onerror="window.ran = true">',
        f'<iframe src="{outside}.html"></iframe>',
        "[run](javascript:window.ran=true)",
        f"[runbook]({outside})",
        "The end.",
    ]
    log = "\n\n".join(markup)
    hold = Hold()
    model.script(bash("cat attachments/*.log"), say(log, holds={len(log.split()): hold}))
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    attach(page, {"<b>app.log": log.encode()})
    send(page, script)

    def expect_only_text():
        expect(answers(page)).to_contain_text("The end.")
        expect(answers(page)).to_contain_text("Image not loaded: status")
        expect(answers(page)).to_contain_text(script)
        expect(page.get_by_role("main").locator("img, script, iframe, b")).to_have_count(0)
        expect(answers(page).locator("a", has_text="run")).to_have_text(["runbook"])

    expect_only_text()
    hold.release()
    expect_idle(page)
    tool_block(page, "cat attachments").click()
    expect(field(page, "Output")).to_contain_text(script)
    expect_only_text()
    expect(link(transcript(page), "runbook")).to_have_attribute("rel", "noreferrer noopener")
    assert page.evaluate("window.ran") is None
    assert [url for url in requested if "outside" in url] == []


def test_shell_text_and_chinese_emphasis_come_through_markdown(page, model):
    model.script(say("**原因：**连接池耗尽，耗时5~10ms到20~30ms。 Set $A and $B for List<String>."))
    send(page, "Why?")
    expect(answers(page).locator("strong")).to_have_text("原因：")
    expect(answers(page)).to_have_text("原因：连接池耗尽，耗时5~10ms到20~30ms。 Set $A and $B for List<String>.")
