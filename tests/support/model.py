"""A scripted model: an HTTP server that refuses what real providers refuse."""

import contextlib
import dataclasses
import itertools
import json
import re
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.dialects import dialect_for
from tests.support.script import PATIENCE_SECONDS, Refusal, fail, require, say

API_KEY = "sk-scripted-model-key"
MAY_FOLLOW = {"user": {None, "assistant"}, "assistant": {"user", "tool"}, "tool": {"assistant", "tool"}}


def check_history(messages):
    """The rules of the strictest providers, together."""
    seen, unanswered, previous = set(), [], None
    for message in messages:
        require(previous in MAY_FOLLOW[message.role], f"a {message.role} message can't follow {previous}")
        require(message.text.strip() or message.calls, f"a {message.role} message is empty")
        require("\x00" not in message.text, "a message holds a NUL")
        if message.role == "tool":
            require(message.call_id in unanswered, f"the result {message.call_id} answers no open call")
            unanswered.remove(message.call_id)
        else:
            require(not unanswered, f"the calls {unanswered} have no result")
        for call in message.calls:
            require(re.fullmatch(r"[\w-]{1,40}", call.id, re.ASCII), f"the call id {call.id!r} is not allowed")
            require(re.fullmatch(r"[\w-]{1,64}", call.name, re.ASCII), f"the name {call.name!r} is not allowed")
            require(call.id not in seen, f"the call id {call.id} is used twice")
            try:
                require(isinstance(json.loads(call.arguments), dict), "arguments must be an object")
            except ValueError:
                raise Refusal("arguments must be valid JSON") from None
            seen.add(call.id)
            unanswered.append(call.id)
        previous = message.role
    require(previous in ("user", "tool") and not unanswered, "the conversation must end with the user or all results")


class StreamCut(Exception):
    pass


class ScriptedModel:
    """Gives the replies queued by `script`, then those of `otherwise`. Either may be a function of the request."""

    def __init__(self):
        self.api_key = API_KEY
        self.requests = []
        self.refusals = []
        self.otherwise = say("Done.")
        # Titles and summaries are asked for at times of the server's choosing, so they have replies of their own.
        self.title, self.title_requests = fail(503), []
        self.summary, self.summary_requests = say("Notes so far."), []
        self._script = deque()
        self._demands = {}
        self._holds = []
        self._numbers = itertools.count(1)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.base_url = f"{self.origin}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *replies):
        self._script.extend(replies)

    @property
    def environment(self):
        return {
            "MIDWATCH_MODEL": "scripted",
            "MIDWATCH_MODEL_BASE_URL": self.base_url,
            "MIDWATCH_MODEL_API_KEY": self.api_key,
        }

    def close(self):
        for hold in self._holds:
            hold.release()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, dialect, headers, body):
        try:
            if (key := dialect.key(headers)) != self.api_key:
                return fail(401, f"Incorrect API key provided: {key}", "invalid_api_key")
            request = dialect.read(body)
            check_history(request.messages)
            for message in request.messages:
                demanded = self._demands.get(message.calls[0].id) if message.calls else None
                require(demanded in (None, (message.reasoning, message.signature)), "reasoning was not passed back")
        except Refusal as refusal:
            self.refusals.append(str(refusal))
            return fail(400, str(refusal))
        if request.system.startswith("Write a title"):
            self.title_requests.append(request)
            reply = self.title
        elif request.system.startswith("Summarize"):
            self.summary_requests.append(request)
            reply = self.summary
        else:
            self.requests.append(request)
            reply = self._script.popleft() if self._script else self.otherwise
        reply = reply(request) if callable(reply) else reply
        prefix = f"call_{self._server.server_port}_"
        calls = [dataclasses.replace(call, id=call.id or f"{prefix}{next(self._numbers)}") for call in reply.calls]
        if calls and (reply.reasoning or reply.signature):
            self._demands[calls[0].id] = (reply.reasoning, reply.signature)
        self._holds += reply.holds.values()
        return dataclasses.replace(reply, calls=calls)


def _words(reply):
    for sent, word in enumerate([*re.findall(r"\s*\S+|\s+", reply.text), None]):
        if hold := reply.holds.get(sent):
            hold.reached.set()
            hold.released.wait(PATIENCE_SECONDS * 3)
        if sent == reply.break_after:
            raise StreamCut
        if word is not None:
            yield word


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):  # the client was stopped or killed
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(content := self.rfile.read(length)) < length:
            return
        body, dialect = json.loads(content), dialect_for(self.path)
        reply = self.server.model.answer(dialect, self.headers, body) if dialect else fail(404, "No such route")
        self.send_response(reply.status)
        content_type = "text/event-stream" if reply.status == 200 else "application/json"
        for name, value in {"Content-Type": content_type, "Transfer-Encoding": "chunked", **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            if reply.raw:
                self._chunk(reply.raw)
            elif reply.raw is None:
                for payload in dialect.stream(reply, _words(reply), body.get("model", "gemini")):
                    name = f"event: {payload['type']}\n" if isinstance(payload, dict) and "type" in payload else ""
                    self._chunk(f"{name}data: {payload if isinstance(payload, str) else json.dumps(payload)}\n\n")
        except StreamCut:
            if not reply.break_cleanly:
                self.close_connection = True
                return
        self._chunk("")

    def _chunk(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
