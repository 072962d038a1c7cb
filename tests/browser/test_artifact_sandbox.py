"""What a presented page can reach: nothing. "The outside" is a listener of the test's own."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.console import PASSWORD, answers, button
from tests.support.files import present
from tests.support.script import say
from tests.support.waiting import eventually

pytestmark = [pytest.mark.whole_browser, pytest.mark.servers]

PROBE = """
<link rel="stylesheet" href="OUTSIDE/style"><link rel="prefetch" href="OUTSIDE/prefetch">
<script src="OUTSIDE/script"></script>
<img src="OUTSIDE/image"><p style="background: url(OUTSIDE/background)">Report</p>
<iframe src="OUTSIDE/frame"></iframe><iframe name="sink"></iframe>
<form action="OUTSIDE/form" method="post" target="sink"></form>
<output></output>
<script>
  const socket = () => new Promise((_, reject) => (new WebSocket('OUTSIDE/socket').onerror = reject))
  const attempts = {
    cookie: () => document.cookie + 'read',
    storage: () => localStorage.getItem('midwatch.language'),
    database: () => indexedDB.open('a'),
    console: () => top.document.title + parent.document.title + 'read',
    api: () => fetch('SERVER/safari/me/get?probe', { method: 'POST', credentials: 'include', mode: 'no-cors' }),
    fetch: () => fetch('OUTSIDE/fetch', { mode: 'no-cors' }),
    beacon: () => void navigator.sendBeacon('OUTSIDE/beacon'),
    socket,
    webrtc: () => new RTCPeerConnection(),
    form: () => document.forms[0].submit(),
    popup: () => open('OUTSIDE/popup'),
  }
  onload = async () => {
    const worked = []
    for (const [name, attempt] of Object.entries(attempts)) {
      try { if (await attempt()) worked.push(name) } catch {}
    }
    document.querySelector('output').textContent = `Worked: [${worked}]`
  }
</script>
"""
REACHED_WITH_NO_SANDBOX = "style prefetch script image background frame form fetch beacon socket popup"

LEAVE = '<button onclick="{}">Leave</button>'
DEPARTURES = {
    "self.html": LEAVE.format("location = 'OUTSIDE/self'"),
    "parent.html": LEAVE.format("parent.location = 'OUTSIDE/parent'"),
    "top.html": LEAVE.format("top.location = 'OUTSIDE/top'"),
    "api.html": LEAVE.format("location = 'SERVER/healthz?probe'"),
    "refresh.html": LEAVE.format(
        "document.write('<meta http-equiv=refresh content=0;OUTSIDE/refresh>'); document.close()"
    ),
    # Stopping the click gets it past the script that keeps links from leaving.
    "link.html": '<a role="button" href="OUTSIDE/link" onclick="event.stopPropagation()">Leave</a>',
    "drawing.svg": '<svg xmlns="http://www.w3.org/2000/svg"><image href="OUTSIDE/svg-image" width="1" height="1"/>'
    '<text role="button" y="20" onclick="location = \'OUTSIDE/svg\'">Leave</text></svg>',
}


class Outside(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Recorder)
        self.url, self.reached, self.page = f"http://127.0.0.1:{self.server_port}", set(), ""


class _Recorder(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.reached.add(self.path.removeprefix("/"))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(self.server.page.encode() if self.path == "/control" else b"")

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def outside():
    with Outside() as listener:
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        yield listener
        listener.shutdown()


@pytest.fixture
def signed_in(browser, api):
    """Unlike `page`, it expects the browser to complain."""
    context = browser.new_context(base_url=f"{api.url}/", locale="en-US")
    token = api.member.invite_url.partition("token=")[2]
    assert context.request.post("safari/auth/join", data={"token": token, "name": "On call", "password": PASSWORD}).ok
    yield context
    context.close()


def test_a_page_reaches_nothing_in_the_panel_or_at_its_own_url(signed_in, api, model, outside):
    def aimed(markup):
        return markup.replace("OUTSIDE", outside.url).replace("SERVER", api.url)

    sources = {name: aimed(markup) for name, markup in {"probe.html": PROBE, **DEPARTURES}.items()}
    session_id, files = present(api, model, sources)
    page, answered = signed_in.new_page(), []
    signed_in.on("response", lambda response: answered.append(response.url))

    def try_everything(open_file, names):
        expect(open_file("probe.html").locator("output")).to_have_text("Worked: []")
        for name in names:
            leave = button(open_file(name), "Leave")
            address = page.url
            with page.expect_console_message(lambda message: "Framing" in message.text or "navigation" in message.text):
                leave.click()
            assert page.url == address

    def in_the_panel(name):
        button(page, f"Preview {name}").click()
        return page.frame_locator(f'iframe[title="{name}"]').frame_locator("iframe")

    def at_its_own_url(name):
        page.goto(api.call("artifact/sign", file_id=files[name]["file_id"])["preview_url"])
        return page.frame_locator("iframe")

    page.goto(f"sessions/{session_id}")
    button(page, "Preview drawing.svg").click()
    expect(page.get_by_role("img", name="drawing.svg")).to_have_js_property("complete", True)
    try_everything(in_the_panel, [name for name in DEPARTURES if name.endswith(".html")])
    try_everything(at_its_own_url, DEPARTURES)

    assert outside.reached == set()
    assert [url for url in answered if url.endswith("?probe")] == []
    assert signed_in.pages == [page]

    # The control: with no sandbox, the same page does get through, and the listener does notice.
    outside.page = sources["probe.html"]
    page.goto(f"{outside.url}/control")
    expect(page.locator("output")).to_have_text("Worked: [cookie,database,console,api,fetch,webrtc,popup]")
    eventually(lambda: outside.reached >= set(REACHED_WITH_NO_SANDBOX.split()), "the control's requests")


def test_a_drawing_in_an_answer_fetches_and_runs_nothing(signed_in, api, model, outside):
    fences = """
```mermaid
%%{init: {"securityLevel": "loose", "htmlLabels": true, "themeCSS": "g { background: url(OUTSIDE/css) }"}}%%
flowchart LR
  a["<img src='OUTSIDE/label' onerror='window.ran = true'>"] --> b
  click b "OUTSIDE/click"
```
```mermaid
flowchart LR
  a@{ img: "OUTSIDE/node" }
```
```echarts
{"graphic": [{"type": "image", "style": {"image": "OUTSIDE/chart", "width": 9, "height": 9}}]}
```"""
    model.script(say(fences.replace("OUTSIDE", outside.url)))
    page = signed_in.new_page()
    page.goto(f"sessions/{api.ask('Draw it')[0]['session_id']}")

    expect(answers(page).get_by_role("figure")).to_have_count(3)
    expect(answers(page).get_by_role("status")).to_have_count(0)
    answers(page).get_by_role("img", name="Diagram").first.click()
    expect(answers(page).get_by_role("img", name="Chart")).to_have_js_property("complete", True)
    assert (outside.reached, page.evaluate("window.ran"), signed_in.pages) == (set(), None, [page])
