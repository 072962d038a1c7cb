"""A session of 5,000 events. How fast it is, `benchmarks/long_session.py` measures."""

import pytest
from playwright.sync_api import expect

from tests.support.long_session import seed_long_session, turn_id
from tests.support.script import Hold, say
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers

# Finding by role or text reads the whole page each time, which is slower than anything under test.
LATEST = "[role=log] > :last-child > article:last-child"
NEARBY_TURNS_ARE_RENDERED = """() => [...document.querySelector('[role=log]').children].every((stretch) => {
    const { top, bottom } = stretch.getBoundingClientRect()
    return bottom < -innerHeight || top > 2 * innerHeight || stretch.querySelector('pre span[style]')
})"""


def test_it_opens_at_its_end_and_a_reply_streams_without_moving_a_reader_far_above(page, server, api, model):
    session_id = seed_long_session(server, api, events=5000)
    begun, midway = Hold(), Hold()
    words = " ".join(f"word{number}" for number in range(60))
    model.script(say(f"{words} [[1: pool exhausted on host-1]]"), say(words, holds={5: begun, 30: midway}))
    api.ask("And the first host?", session_id=session_id)
    api.send(session_id, "Go on")

    def question(number):
        return page.locator(f"[data-turn={turn_id(number)}] p").first

    page.goto(f"sessions/{session_id}")
    expect(page.locator(LATEST)).to_contain_text("word4")
    expect(page.locator(LATEST)).to_be_in_viewport()
    assert page.locator("article").count() < 60
    page.locator("article").nth(-2).locator("section button").click()
    expect(page.locator("mark")).to_have_text("pool exhausted on host-1")
    expect(question(1)).to_have_count(0)
    page.keyboard.press("Escape")

    page.goto(f"sessions/{session_id}#turn={turn_id(2)}")
    expect(question(2)).to_be_in_viewport()
    expect(page.locator("article")).to_have_count(1252)
    eventually(lambda: page.evaluate(NEARBY_TURNS_ARE_RENDERED))
    page.mouse.move(700, 300)
    page.mouse.wheel(0, 3000)
    expect(question(2)).not_to_be_in_viewport()
    far_above = page.locator(f"[data-turn={turn_id(600)}]")
    expect(far_above).to_contain_text("Host 600 is short of connections.")
    far_above.evaluate("turn => turn.scrollIntoView()")
    expect(far_above.locator("strong")).to_be_in_viewport()
    eventually(lambda: page.evaluate(NEARBY_TURNS_ARE_RENDERED))
    assert page.locator("article .markdown").count() < 200
    place = question(600).bounding_box()
    begun.release()
    expect(page.locator(LATEST)).to_contain_text("word29")
    assert question(600).bounding_box() == pytest.approx(place, abs=2)

    page.locator("[aria-label='Go to the latest']").click()
    midway.release()
    expect(page.locator(f"{LATEST} [aria-label=Fork]")).to_be_in_viewport()
    expect(page.locator(f"{LATEST} section")).to_have_text(words)
