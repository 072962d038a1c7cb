"""A scripted model at work in the real sandbox."""

from playwright.sync_api import expect

from tests.browser.console import (
    answers,
    attach,
    button,
    composer,
    confirm,
    expect_idle,
    field,
    region,
    row,
    send,
    tool_block,
    transcript,
)
from tests.support.script import Hold, Reply, bash, call, fail, say, tool_call

LOG = b"INFO started\nERROR pool exhausted\nINFO retrying\nERROR pool exhausted\nERROR pool exhausted\n"
SCROLL_TO_THE_END = """log => new Promise(scrolled => {
    log.parentElement.addEventListener('scrollend', () => scrolled())
    log.scrollIntoView(false)
})"""


def test_a_model_runs_commands_on_an_uploaded_log(page, model):
    count = "grep -c ERROR attachments/app.log"
    model.script(
        Reply(reasoning="Count them first.", calls=[tool_call("bash", command=count)]),
        call("read", path="attachments/missing.log"),
        lambda request: say(f"**Errors: {request.results[0].split()[-3]}**\n\n```bash\n{count}\n```"),
    )
    attach(page, {"app.log": LOG})
    send(page, "Why is checkout failing?")

    for _ in ("as it streamed", "after a reload"):
        expect(answers(page).locator("strong")).to_have_text("Errors: 3")
        expect(answers(page).locator("pre span[style*=shiki-token]").first).to_be_visible()
        expect_idle(page)
        expect(row(page, "app.log")).to_be_visible()
        expect(page.get_by_role("main").locator("header")).to_contain_text("scripted")
        expect(page.get_by_role("main").locator("header")).to_contain_text("Context")

        expect(tool_block(page, count)).to_have_count(0)
        tool_block(page, "4 steps").click()
        expect(tool_block(page, "Initialized session")).to_be_visible()
        expect(tool_block(page, "missing.log")).to_contain_text("Failed")
        expect(transcript(page)).not_to_contain_text("Count them first.")
        tool_block(page, "Reasoning").click()
        expect(transcript(page)).to_contain_text("Count them first.")
        expect(field(page, "Output")).to_have_count(0)
        tool_block(page, count).click()
        expect(field(page, "Input").locator("pre")).to_have_text(count)
        expect(field(page, "Output").locator("pre")).to_contain_text("3")
        page.reload()


def test_stop_ends_a_command_or_a_reply_and_its_label_lasts(page, model):
    model.script(bash("sleep 600"), say("One two three four", holds={2: Hold()}), say("Hello."))
    interrupted = transcript(page).get_by_text("Interrupted", exact=True)
    send(page, "Wait for it")
    expect(tool_block(page, "Initialized session")).to_be_visible()
    expect(page.get_by_role("navigation", name="Chats").get_by_role("img", name="Running")).to_be_visible()
    expect(button(page, "Send")).to_have_count(0)
    button(page, "Stop").click()
    expect(interrupted).to_have_count(1)

    send(page, "Count")
    expect(answers(page)).to_have_text("One two")
    button(page, "Stop").click()
    expect(interrupted).to_have_count(2)
    send(page, "hi")
    expect(answers(page)).to_have_text(["One two", "Hello."])

    page.reload()
    expect(answers(page)).to_have_text(["One two", "Hello."])
    expect(interrupted).to_have_count(2)
    expect(tool_block(page, "sleep 600")).to_contain_text("Stopped")
    expect_idle(page)


def test_queued_messages_can_be_edited_withdrawn_and_cleared(page, model):
    hold = Hold()
    model.script(say("Still looking", holds={1: hold}))
    model.otherwise = lambda request: say(f"About {request.question.split()[-1]}")
    queue = region(page, "Queued messages")
    send(page, "first")
    expect(answers(page)).to_have_text("Still")
    expect(queue).to_have_count(0)

    send(page, "dropped")
    expect(queue).to_contain_text("1 queued")
    expect(button(queue, "Clear all")).to_have_count(0)
    send(page, "discarded")
    button(queue, "Clear all").click()
    expect(queue).to_have_count(0)

    for text in ("cache", "network", "database"):
        send(page, text)
    button(row(page, "network"), "Remove").click()
    button(row(page, "cache"), "Edit").click()
    field(page, "Queued message").fill("disk")
    field(page, "Queued message").press("Enter")
    expect(queue.get_by_role("listitem")).to_have_text(["disk", "database"])
    page.reload()
    expect(queue.get_by_role("listitem")).to_have_text(["disk", "database"])

    hold.release()
    expect(answers(page)).to_have_text(["Still looking", "About disk", "About database"])
    expect(queue).to_have_count(0)
    assert len(model.requests) == 3


def test_an_edit_that_comes_too_late_keeps_its_text(page, model):
    hold = Hold()
    model.script(say("Still looking", holds={1: hold}))
    send(page, "first")
    expect(answers(page)).to_have_text("Still")
    send(page, "second")
    button(row(page, "second"), "Edit").click()
    field(page, "Queued message").fill("second, with more detail")
    hold.release()
    expect(answers(page)).to_have_count(2)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Too late")
    expect(field(page, "Queued message")).to_have_value("second, with more detail")


def test_the_view_rests_on_the_conclusion_unless_the_reader_scrolls(page, model):
    midway, ending = Hold(), Hold()
    steps = Reply(calls=[tool_call("glob", pattern=f"*.{number}") for number in range(16)])
    details = [f"Detail{number}." for number in range(90)]
    answer = "\n\n".join(["Conclusion.", *details])
    model.script(steps, say(answer, holds={31: ending}), say(answer, holds={31: midway}))
    send(page, "Why?")
    expect(page.get_by_text("Detail29.")).to_be_visible()
    expect(page.get_by_text("Conclusion.")).to_be_in_viewport()
    ending.release()
    expect(tool_block(page, "17 steps")).to_be_in_viewport()
    expect(page.get_by_text("Conclusion.")).to_be_in_viewport()

    send(page, "Again")
    latest = answers(page).nth(1)
    expect(latest.get_by_text("Detail29.")).to_be_visible()
    transcript(page).evaluate(SCROLL_TO_THE_END)
    midway.release()
    expect(latest.get_by_text("Detail89.")).to_be_in_viewport()


def test_a_retry_is_shown_and_the_broken_reply_is_not(page, model):
    model.script(say("A false start here", break_after=3), fail(503, "Overloaded", retry_after="0"), say("The disk."))
    send(page, "Why?")
    expect(answers(page)).to_have_text("The disk.")
    tool_block(page, "Trying again").last.click()
    expect(transcript(page)).to_contain_text("Overloaded")
    expect(transcript(page)).not_to_contain_text("false start")


def test_a_long_session_opens_at_its_end_and_loads_earlier_messages_in_place(page, api):
    session_id = api.new_session()
    for number in range(103):
        api.ask(f"Question {number}.", session_id=session_id)
    page.goto(f"sessions/{session_id}")
    expect(page.get_by_text("Question 102.")).to_be_in_viewport()
    expect(answers(page)).to_have_count(100)

    button(page, "Show earlier messages").click()
    expect(answers(page)).to_have_count(103)
    expect(page.get_by_text("Question 3.")).to_be_in_viewport()
    expect(button(page, "Show earlier messages")).to_have_count(0)
    button(page, "Go to the latest").click()
    expect(page.get_by_text("Question 102.")).to_be_in_viewport()


def test_the_sidebar_shows_more_and_a_deleted_chat_leaves_every_tab(page, api):
    session_id = api.new_session()
    api.ask("The oldest", session_id=session_id)
    for _ in range(20):
        api.ask("A newer one")
    page.reload()
    chats = page.get_by_role("navigation", name="Chats").get_by_role("link")
    expect(chats).to_have_count(20)
    button(page, "Show more").click()
    chats.filter(has_text="The oldest").click()
    other_tab = page.context.new_page()
    other_tab.goto(f"sessions/{session_id}")
    expect(answers(other_tab)).to_have_text("Done.")

    button(page, "Delete").click()
    confirm(page, "Delete")
    expect(button(page, "Try a sample incident")).to_be_visible()
    expect(composer(page)).to_be_visible()
    expect(chats.filter(has_text="The oldest")).to_have_count(0)
    expect(other_tab.get_by_text("This chat isn't available")).to_be_visible()
