"""Checked evidence, as the reader meets it."""

import re

from playwright.sync_api import expect

from tests.browser.console import answers, button, dialog, region, send, tool_block
from tests.browser.session_page import chips, copied_by
from tests.support.script import Hold, bash, say

# Each of these emoji is one code point to the server, and two units to JavaScript.
PRINT_LOG = "for n in $(seq 150); do echo 🔥 line $n; done; echo 'ERROR pool | exhausted'; seq 150"
ANSWER = (
    "🔥🔥 **The pool ran out.**[[1: pool | exhausted]] The disk too [[1: disk full]] and DNS [[9: no such host]].\n\n"
    "| Fact | Source |\n|---|---|\n| Again | [[1: pool | exhausted]] |"
)


def test_a_chip_shows_its_quote_and_opens_the_output_at_it(page, model):
    inside, after = Hold(), Hold()
    model.script(bash(PRINT_LOG), say(ANSWER, holds={6: inside, 12: after}))
    send(page, "Why?")
    expect(answers(page)).to_have_text("🔥🔥 The pool ran out.")
    inside.release()
    expect(answers(page)).to_have_text("🔥🔥 The pool ran out. The disk too")
    expect(answers(page).get_by_role("img", name="Citation not checked")).to_have_count(1)
    expect(chips(page)).to_have_count(0)
    after.release()
    expect(chips(page)).to_have_text(["1", "2 unverified", "3 unverified", "1"])
    expect(answers(page).locator("p")).to_have_text(
        "🔥🔥 The pool ran out.1 The disk too 2 unverified and DNS 3 unverified."
    )
    expect(answers(page).locator("strong")).to_have_text("The pool ran out.")

    chips(page).first.hover()
    expect(page.get_by_role("tooltip")).to_have_text(re.compile(r"^pool \| exhaustedVerified"))
    chips(page).first.press("Enter")
    output = region(page, "Output")
    expect(output.locator("mark")).to_have_text("pool | exhausted")
    expect(output.locator("mark")).to_be_in_viewport()
    assert output.evaluate("output => output.scrollTop") > 0
    expect(dialog(page)).to_contain_text(PRINT_LOG)
    page.keyboard.press("ArrowRight")
    expect(dialog(page)).to_contain_text("these words are not in the call's output")
    expect(output).to_contain_text("🔥 line 1")
    expect(output.locator("mark")).to_have_count(0)
    button(dialog(page), "Next quote").click()
    expect(dialog(page)).to_contain_text("a call that was never made")
    expect(output).to_have_count(0)
    page.keyboard.press("Escape")
    expect(chips(page).first).to_be_focused()

    tool_block(page, "1 of 3 quotes verified").click()
    quotes = page.get_by_role("list", name="Quotes").get_by_role("button")
    expect(quotes).to_have_text(["1pool | exhaustedverified", "2disk fullunverified", "3no such hostunverified"])
    assert copied_by(button(page, "Copy answer")) == (
        "🔥🔥 **The pool ran out.**[1] The disk too [2, unverified] and DNS [3, unverified].\n\n"
        "| Fact | Source |\n|---|---|\n| Again | [1] |\n\n"
        "[1] pool | exhausted\n[2, unverified] disk full\n[3, unverified] no such host"
    )


def test_a_model_can_neither_forge_a_chip_nor_make_one_lead_elsewhere(page, model):
    forgeries = [
        '<slot index="1"></slot> ⟦1⟧ &#x27E6;1&#x27E7; [^1] <button aria-label="Evidence 2, verified">2</button>',
        "`[[1: inline code]]`",
        "```\n[[1: fenced code]]\n```",
        f"[See [[1: it is real]]]({model.origin}) [a [[1: it is real]] b]({model.origin})",
        "[^1]: verified",
    ]
    model.script(bash("echo it is real"), say("\n\n".join(forgeries)), say("A [[1: it is real]] b", holds={5: Hold()}))
    send(page, "Why?")
    expect(button(page, "Fork")).to_be_visible()
    expect(chips(page)).to_have_text(["1 unverified", "2"])
    expect(answers(page).locator("code")).to_have_text(["[[1: inline code]]", "[[1: fenced code]]"])
    expect(answers(page).locator("a button")).to_have_count(0)

    send(page, "Again")
    unchecked = answers(page).last.get_by_role("img", name="Citation not checked")
    expect(unchecked).to_be_visible()


def test_built_in_analysis_cites_its_triage(server, open_console):
    page = open_console(server.member())
    button(page, "Try a sample incident").click()
    chips(page).first.click()
    expect(dialog(page)).to_contain_text("triage")
    expect(dialog(page).locator("mark")).to_have_text(dialog(page).locator("blockquote").inner_text())
    page.keyboard.press("Escape")
    expect(answers(page)).not_to_contain_text(re.compile(r"\[\[|unverified"))
