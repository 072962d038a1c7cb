"""A client of the public API, as one member."""

import json
from contextlib import contextmanager

import httpx2

from tests.support.script import PATIENCE_SECONDS


class Api:
    def __init__(self, url, member=None, account=""):
        self.url, self.member, self.account = url, member, account
        headers = {"Authorization": f"Bearer {member.app_key}"} if member else {}
        self.http = httpx2.Client(
            base_url=f"{url}/safari/", headers=headers, timeout=PATIENCE_SECONDS, trust_env=False, verify=False
        )

    def through(self, server):
        """The same member, at another node."""
        return Api(server.url, self.member, self.account)

    def post(self, route, **body):
        return self.http.post(route, json=body)

    def call(self, route, **body):
        response = self.post(route, **body)
        assert response.is_success, response.text
        return response.json()["data"]

    def error(self, route, **body):
        """The failure's code and message."""
        return failure_of(self.post(route, **body))

    def add_model(self, model, provider="openai-compatible", **fields):
        base_url = model.origin if provider in ("anthropic", "gemini") else model.base_url
        fields = {"model_name": "scripted", "base_url": base_url, "api_key": model.api_key, **fields}
        return self.call("model/create", provider=provider, **fields)["model_id"]

    def new_session(self, **fields):
        return self.call("session/create", app_name="ai-sre", **fields)["session_id"]

    def try_upload(self, session_id, filename, content, **fields):
        fields = {"session_id": session_id, **fields}
        return self.http.post("attachment/upload", data=fields, files={"file": (filename, content)})

    def upload(self, session_id, filename, content, **fields):
        """Gives the part for a message."""
        response = self.try_upload(session_id, filename, content, **fields)
        assert response.is_success, response.text
        return {"type": "file", "file": response.json()["data"]}

    def upload_folder(self, session_id, files):
        """Takes contents by their paths, and gives the parts."""
        return [self.upload(session_id, "unused", content, relative_path=path) for path, content in files.items()]

    def send(self, session_id, query, files=None, **fields):
        parts = [self.upload(session_id, name, content) for name, content in (files or {}).items()]
        return self.call("session/message", session_id=session_id, query=query, parts=parts, **fields)["invocation_id"]

    def get(self, session_id, **fields):
        return self.call("session/get", session_id=session_id, **{"limit": 1000, **fields})

    @contextmanager
    def stream(self, session_id, **fields):
        with self.http.stream("POST", "session/subscribe", json={"session_id": session_id, **fields}) as response:
            assert response.is_success, response.read()
            yield Stream(response.iter_lines())

    def settle(self, session_id):
        """Waits until the session is idle, and gives its events."""
        with self.stream(session_id) as stream:
            stream.to_end()
        return self.get(session_id)["events"]

    def ask(self, query, files=None, session_id=None):
        """A whole turn. Gives the session's events."""
        session_id = session_id or self.new_session()
        self.send(session_id, query, files)
        return self.settle(session_id)


def failure_of(response):
    assert not response.is_success, response.text
    error = response.json()["error"]
    return error["code"], error["message"]


class Stream:
    def __init__(self, lines):
        self.lines = lines
        self.frames = []
        self.done = False

    def _next(self):
        data = next(line for line in self.lines if line.startswith("data: ")).removeprefix("data: ")
        self.done = data == "[DONE]"
        if not self.done:
            self.frames.append(json.loads(data))

    def until(self, condition):
        """Reads until the condition holds of the frames so far."""
        while not condition(self.frames):
            assert not self.done, "the stream ended first"
            self._next()
        return self.frames

    def until_type(self, kind):
        return self.until(lambda frames: any(frame["type"] == kind for frame in frames))

    def until_tokens(self, text):
        return self.until(lambda frames: text in tokens(frames))

    def to_end(self):
        while not self.done:
            self._next()
        return self.frames


def tokens(frames, thought=False):
    """What a client that joins the tokens would show."""
    text = ""
    for frame in frames:
        if frame["type"] == "assistant_reset":
            text = ""
        elif frame["type"] == "assistant_token":
            text += "".join(p["text"] for p in frame["payload"]["parts"] if p.get("thought", False) == thought)
    return text


def parts(events, key):
    return [part[key] for event in events for part in (event["content"] or {}).get("parts", []) if key in part]


def results(events):
    return [found["response"] for found in parts(events, "function_response")]


def of_kind(events, kind):
    return [event for event in events if event["detail"]["kind"] == kind]


def text_of(event):
    return "".join(part["text"] for part in event["content"]["parts"] if "text" in part and not part.get("thought"))


def questions(events):
    return [text_of(event) for event in of_kind(events, "user_message")]


def answers(events):
    return [text_of(event) for event in of_kind(events, "model_message") if event["turn_complete"]]
