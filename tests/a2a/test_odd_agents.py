"""Agents that are careless with the protocol, or stand behind a proxy. No SDK would answer as they do."""

import base64
import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.a2a import INSTRUCTIONS, delegate
from tests.support.api import of_kind
from tests.support.runner import begin
from tests.support.tasks import await_reports, await_tasks, cast, tasks_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers

TOKEN = "a-service/token+1234567890"


def message(*texts):
    return {"role": "ROLE_AGENT", "parts": [{"text": text} for text in texts]}


def status(state, text=None):
    return {"state": f"TASK_STATE_{state}", "message": text and message(text)}


def task(state, text=None, *parts):
    artifacts = [{"artifactId": "a", "name": "chart", "parts": parts}] if parts else []
    return {"id": "t", "contextId": "c", "status": status(state, text), "artifacts": artifacts}


def update(state, text=None):
    return {"statusUpdate": {"taskId": "t", "contextId": "c", "status": status(state, text)}}


def raw(content, **fields):
    return {"raw": base64.b64encode(content).decode(), **fields}


def error(code, text):
    return {"error": {"code": code, "message": text}}


BEGUN, DONE = {"task": task("WORKING")}, task("COMPLETED", "DNS")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, code, body, kind="application/json"):
        self.send_response(code)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self):
        interface = {"url": self.server.url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
        capabilities = {"streaming": "SendStreamingMessage" in self.server.replies}
        self.answer(200, json.dumps({"name": "Odd", "supportedInterfaces": [interface], "capabilities": capabilities}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.methods.append(request["method"])
        reply = next(self.server.replies.get(request["method"], iter([error(-32601, "Method not found")])))

        def wrapped(each):
            return json.dumps(
                {"jsonrpc": "2.0", "id": request["id"], **(each if "error" in each else {"result": each})}
            )

        match reply:
            case tuple():
                self.answer(*reply)
            case list():
                self.answer(200, "".join(f"data: {wrapped(each)}\n\n" for each in reply), "text/event-stream")
            case _:
                self.answer(200, wrapped(reply))


@pytest.fixture
def delegated(api, model):
    """Takes each method's replies, of which the last repeats: a result, a list to stream, or a status and a body."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.methods = f"http://127.0.0.1:{server.server_port}", []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def start(**replies):
        server.replies = {name: itertools.chain(each, itertools.repeat(each[-1])) for name, each in replies.items()}
        fields = {"instructions": INSTRUCTIONS, "auth_type": "bearer", "auth_config": {"token": TOKEN}}
        api.call("a2a-agent/create", agent_name="metrics", card_url=server.url, **fields)
        cast(model, go=[delegate("Why?")])
        return begin(api, "")

    start.methods = server.methods
    yield start
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("replies", "report"),
    [
        ({"SendStreamingMessage": [[BEGUN, update("WORKING", "DNS"), update("COMPLETED")]]}, "DNS"),
        ({"SendStreamingMessage": [[BEGUN, update("COMPLETED")]], "GetTask": [DONE]}, "DNS"),
        ({"SendStreamingMessage": [[BEGUN, {"message": message("Looking")}, update("COMPLETED", "DNS")]]}, "DNS"),
        ({"SendStreamingMessage": [[BEGUN, error(-32602, "Oops")]], "GetTask": [DONE]}, "DNS"),
        (
            {
                "SendStreamingMessage": [[BEGUN]],
                "GetTask": [task("WORKING"), DONE],
                "SubscribeToTask": [error(-32001, "No queue")],
            },
            "DNS",
        ),
        ({"SendMessage": [BEGUN], "GetTask": [(404, "no route"), (200, "<html>", "text/html"), DONE]}, "DNS"),
        ({"SendMessage": [{"message": message("errors: 12", "5 hosts down")}]}, "errors: 12\n5 hosts down"),
        ({"SendMessage": [{}]}, "Its answer has neither a task nor a message."),
        ({"SendMessage": [(200, "<html>", "text/html")]}, "Its answer is not JSON."),
        ({"SendMessage": [error(-32603, "No model key")]}, "It was not sent again. It failed: No model key"),
        ({"SendMessage": [{"task": task("FAILED", "Timeout", {"text": "So far"})}]}, "It failed. Timeout So far"),
    ],
)
def test_what_it_meant_is_reported(api, delegated, replies, report):
    (reported,) = await_reports(api, delegated(**replies), 1)

    assert (reported["text"] or reported["note"]).endswith(report)
    assert sum(method.startswith("Send") for method in delegated.methods) == 1


def test_a_question_shows_what_it_is_about_and_an_answer_that_it_fails_on_is_sent_once(api, delegated):
    asking = task("INPUT_REQUIRED", "Approve?", {"text": "Plan: restart the database"})
    session_id = delegated(SendMessage=[{"task": asking}, (500, "Broken")], GetTask=[asking])
    (waiting,) = await_tasks(api, session_id, "awaiting_input")
    assert waiting["question"]["questions"][0]["question"] == "Plan: restart the database\n\nApprove?"

    api.call("session/answer", session_id=session_id, call_id=waiting["question"]["call_id"], answers=[["Yes"]])
    eventually(lambda: delegated.methods.count("GetTask") > 4, "the task to be fetched again and again")

    assert delegated.methods.count("SendMessage") == 2
    assert "Broken" in of_kind(api.get(waiting["child_session_id"])["events"], "remote_status")[0]["detail"]["text"]
    api.call("session/interrupt", session_id=session_id)


def test_files_stay_apart_and_their_names_hold_no_secret(api, delegated):
    parts = [
        *(raw(content, mediaType="image/png") for content in (b"\x89PNG 1", b" more", b"\x89PNG 2")),
        raw(b"a,b", mediaType="text/csv"),
        *(raw(b"text", filename=name) for name in ("a.txt", "a-2.txt", "x/a.txt", f"{TOKEN}.txt")),
    ]
    session_id = delegated(SendMessage=[{"task": task("COMPLETED", None, *parts)}])
    await_reports(api, session_id, 1)

    files = [(file["name"], file["size"]) for file in tasks_of(api, session_id)[0]["files"]]
    assert files[:3] == [("chart.png", 11), ("chart-2.png", 6), ("chart.csv", 3)]
    assert ([name for name, _ in files[3:6]], len(files)) == (["a.txt", "a-2.txt", "a-3.txt"], 7)
    assert "1234567890" not in api.post("session/export", session_id=session_id, include_subagents=True).text
