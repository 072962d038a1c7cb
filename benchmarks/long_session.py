"""Times a session of 5,000 events in Chromium: opening it, and scrolling it while a reply streams.

Run `make test-setup`, then `.venv/bin/python -m benchmarks.long_session`.
"""

import shutil
import statistics
import tempfile
import threading
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.console import PASSWORD
from tests.support.long_session import seed_long_session, turn_id
from tests.support.model import ScriptedModel
from tests.support.script import Hold, say
from tests.support.server import Server

EVENTS = 5000
OPENINGS = 5
WORDS, WORDS_A_SECOND = 400, 50
SCROLL_SECONDS, SCROLL_PX_A_FRAME = 5, 40
SLOW_FRAME_MS = 50
LATEST = "[role=log] > :last-child > article:last-child"

WHEN_SHOWN = """selector => new Promise((resolve) => {
    const look = () => document.querySelector(selector)
        ? requestAnimationFrame(() => resolve(performance.now()))
        : requestAnimationFrame(look)
    look()
})"""
SCROLL = """([seconds, step]) => new Promise((resolve) => {
    const view = document.querySelector('[role=log]').parentElement
    const times = []
    requestAnimationFrame(function frame(now) {
        times.push(now)
        view.scrollTop -= step
        if (now - times[0] < seconds * 1000) requestAnimationFrame(frame)
        else resolve(times.slice(1).map((time, index) => time - times[index]))
    })
})"""


def time_to_show(page, address, selector):
    """From the start of the navigation to the frame after the element appears."""
    page.goto("about:blank")
    page.goto(address, wait_until="commit")
    return page.evaluate(WHEN_SHOWN, selector)


def frames_while_streaming(page, api, model, session_id):
    holds = {word: Hold() for word in range(WORDS)}
    text = "".join(f"**word{word}**\n\n" if word % 40 == 39 else f"word{word} " for word in range(WORDS))
    model.script(say(text, holds=holds))

    def pace():
        for hold in holds.values():
            hold.release()
            time.sleep(1 / WORDS_A_SECOND)

    api.send(session_id, "Go on")
    holds[0].wait_until_reached()
    pacing = threading.Thread(target=pace)
    pacing.start()
    page.evaluate("document.querySelector('[role=log]').scrollIntoView(false)")
    page.mouse.move(700, 300)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    frames = page.evaluate(SCROLL, [SCROLL_SECONDS, SCROLL_PX_A_FRAME])
    metrics = {metric["name"]: metric["value"] for metric in devtools.send("Performance.getMetrics")["metrics"]}
    devtools.detach()
    pacing.join()
    expect(page.locator(LATEST)).to_contain_text(f"word{WORDS - 1}")
    return describe(frames, metrics["TaskDuration"])


def describe(frames, cpu_seconds):
    """Other programs on the machine lengthen the frames, but hardly change the CPU time."""
    slow = sum(frame > SLOW_FRAME_MS for frame in frames)
    median, p95 = statistics.median(frames), statistics.quantiles(frames, n=20)[-1]
    return (
        f"median {median:.1f} ms, 95th percentile {p95:.1f} ms, longest {max(frames):.0f} ms; "
        f"{slow} of {len(frames)} over {SLOW_FRAME_MS} ms; "
        f"{1000 * cpu_seconds / len(frames):.1f} ms of main-thread CPU a frame"
    )


def measure(page, server, model):
    api = server.member()
    api.add_model(model)
    session_id = seed_long_session(server, api, EVENTS)
    api.ask("Compact before the timing starts", session_id=session_id)
    page.goto(api.member.invite_url)
    page.get_by_label("Your name").fill("On call")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Join").click()
    page.get_by_label("Message", exact=True).wait_for()

    address = f"{server.url}/sessions/{session_id}"
    openings = [time_to_show(page, address, f"{LATEST} .markdown") for _ in range(OPENINGS)]
    print(f"Open, median of {OPENINGS}: {statistics.median(openings):.0f} ms")
    print(f"Frames, newest page loaded: {frames_while_streaming(page, api, model, session_id)}")
    whole = time_to_show(page, f"{address}#turn={turn_id(1)}", f"[data-turn={turn_id(1)}] .markdown")
    print(f"Open at the first turn, loading every page: {whole:.0f} ms")
    print(f"Frames, every page loaded: {frames_while_streaming(page, api, model, session_id)}")


def main():
    model = ScriptedModel()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(Path(folder)).start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])
            measure(browser.new_page(), server, model)
        finally:
            server.stop()
            model.close()


if __name__ == "__main__":
    main()
