"""What a scripted model can be told to do, and the request it sees, in no provider's format."""

import json
import threading
from dataclasses import dataclass, field

PATIENCE_SECONDS = 60


class Hold:
    """Pauses a reply until the test lets it go on."""

    def __init__(self):
        self.reached = threading.Event()
        self.released = threading.Event()

    def wait_until_reached(self):
        assert self.reached.wait(PATIENCE_SECONDS), "the model was never asked"

    def release(self):
        self.released.set()


@dataclass
class Call:
    name: str
    arguments: str
    id: str = ""


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    """The model demands this back with the reply's calls."""
    calls: list[Call] = field(default_factory=list)
    signature: str = ""
    """Opaque, and demanded back too."""
    holds: dict[int, Hold] = field(default_factory=dict)
    """By the number of words of `text` sent so far."""
    break_after: int | None = None
    """The stream stops after this many words."""
    break_cleanly: bool = False
    """As a proxy would: valid HTTP, but no finish reason."""
    index_calls: bool = True
    finish: str = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    raw: str | None = None
    """The whole body, as it is."""


def say(text, **options):
    return Reply(text=text, **options)


def tool_call(name, /, **arguments):
    return Call(name, json.dumps(arguments))


def call(name, /, **arguments):
    return Reply(calls=[tool_call(name, **arguments)])


def bash(command, **arguments):
    return call("bash", command=command, **arguments)


def fail(status, message="It went wrong", code=None, **headers):
    body = json.dumps({"error": {"message": message, "type": "api_error", "code": code}})
    return Reply(status=status, raw=body, headers={name.replace("_", "-"): value for name, value in headers.items()})


@dataclass
class Message:
    role: str
    """user, assistant or tool"""
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    call_id: str = ""
    reasoning: str = ""
    signature: str = ""
    media: list = field(default_factory=list)


@dataclass
class Request:
    system: str
    messages: list[Message]
    tools: list[str]
    body: dict

    @property
    def last(self):
        return self.messages[-1]

    @property
    def question(self):
        return next(message.text for message in reversed(self.messages) if message.role == "user")

    @property
    def media(self):
        return [medium for message in self.messages for medium in message.media]

    @property
    def results(self):
        return [message.text for message in self.messages if message.role == "tool"]


class Refusal(Exception):
    """The request is one that a real provider would answer with 400."""


def require(condition, reason):
    if not condition:
        raise Refusal(reason)
